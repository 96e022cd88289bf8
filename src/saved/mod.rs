//! Reports that were saved as JSON: reading one, and making one of several.

mod merge;

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;

use crate::content::Content;
use crate::model::{Code, Group, MIB, Report, Size, SuiteRecord, Verdict};
pub use merge::merge;

const LARGEST: u64 = 1024 * MIB;
const NO_REPORT: &str = "it is not a whole report; give a file that --json wrote";

pub fn read(path: &Path) -> anyhow::Result<Report> {
    #[derive(Deserialize)]
    struct Format {
        format: u32,
    }

    let read = || {
        let mut content = Content::open(path)?;
        ensure!(content.len() <= LARGEST, "it is larger than {}", Size(LARGEST));
        content.convert(Content::decoded)?;
        let bytes = content.bytes()?;
        let report = serde_json::from_slice::<Report>(&bytes);
        let format = match &report {
            Ok(report) => report.format,
            Err(_) => serde_json::from_slice::<Format>(&bytes).context(NO_REPORT)?.format,
        };
        ensure!(format <= Report::FORMAT, "it is in format {format}, from a newer docket; upgrade this one");
        let mut report = report.context(NO_REPORT)?;
        let problems = report.validation.iter_mut().flat_map(|validation| &mut validation.problems);
        problems.flat_map(|problem| &mut problem.report).for_each(name_strategies);
        check(&report).context("it contradicts itself, so it was changed after docket wrote it")?;
        Ok(report)
    };
    read().with_context(|| format!("cannot read the report {}", path.display()))
}

/// Version 0.1 named a finding's strategy only at the start of its message, and a contest's table needs it.
fn name_strategies(Report { runs, findings, .. }: &mut Report) {
    for finding in findings.iter_mut().flatten().filter(|finding| finding.code == Code::UnexpectedVerdict) {
        let named = runs.iter().find(|run| finding.message.starts_with(&format!("{} ", run.name)));
        finding.strategy = finding.strategy.take().or(named.map(|run| run.name.clone()));
    }
}

pub fn is_report(path: &Path) -> bool {
    Content::open(path).is_ok_and(|file| file.slice(0, 10).is_ok_and(|start| *start == *b"{\"format\":"))
}

/// Checks the invariants on which every renderer relies.
fn check(report: &Report) -> anyhow::Result<()> {
    let problems = report.validation.iter().flat_map(|validation| &validation.problems);
    problems.flat_map(|problem| &problem.report).try_for_each(check)?;
    let Some(first) = report.runs.first() else {
        let needs_runs =
            report.validation.is_none() || report.comparison.is_some() || report.stress.is_some();
        ensure!(!needs_runs, "it has no runs");
        return Ok(());
    };
    ensure!(report.comparison.is_none() || report.runs.len() == 2, "a comparison has two runs");
    let expected =
        report.validation.as_ref().map_or(report.runs.len(), |validation| validation.expected.len());
    ensure!(expected == report.runs.len(), "it has other runs than it expects verdicts of");
    for run in &report.runs {
        let name = &run.name;
        let case_names = run.cases.iter().map(|case| &case.name);
        ensure!(case_names.eq(report.case_names()), "{name} has other cases than the rest");
        ensure!(run.score.groups.len() == first.score.groups.len(), "{name} has other groups than the rest");
        let verdict = Verdict::overall(run.cases.iter().map(|case| case.verdict));
        ensure!(run.verdict == verdict, "{name} is {}, but its cases make it {verdict}", run.verdict);
    }
    let Some(SuiteRecord { shard, cases, case_digests, groups, .. }) = &report.suite else { return Ok(()) };
    let count = first.cases.len();
    let share = shard.map_or(*cases, |shard| cases.saturating_sub(shard.part - 1).div_ceil(shard.of));
    let is_consistent = case_digests.len() == count && (share == count || count == 0);
    ensure!(is_consistent, "it lists {count} cases of {share}");
    let root = groups.last().filter(|last| last.is_root()).map(|_| groups.len() - 1);
    for (index, group) in groups.iter().enumerate() {
        // A name grows with its depth, so this also bounds the depth.
        let is_inside = |parent: usize| {
            let is_around = |outer: &Group| group.name.len() > outer.name.len() && group.name.len() <= 1024;
            root.is_some()
                && Some(index) != root
                && (Some(parent) == root || groups.get(parent).is_some_and(is_around))
        };
        let is_sound = group.members.iter().all(|member| member.0 < count)
            && group.requires.iter().all(|&other| other < groups.len())
            && group.parent().is_none_or(is_inside)
            && root.unwrap_or(groups.len()) == first.score.groups.len();
        ensure!(is_sound, "the group {} is not as the runs have it", group.name);
    }
    Ok(())
}
