//! Puts the shards of a run together again, exactly as if it had been judged whole.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::judge::score;
use crate::model::{CaseId, Group, Report, Run, Shard, SharedSort, SuiteRecord, first_few};
use crate::statistics::ranking;

struct Part<'a> {
    path: &'a Path,
    shard: Shard,
    suite: SuiteRecord,
    report: Report,
}

/// Reads a lone whole report as it is. Several reports must be all the shards of one run, each once.
pub fn merge(paths: &[PathBuf]) -> anyhow::Result<Report> {
    let mut reports = paths.iter().map(|path| super::read(path)).collect::<anyhow::Result<Vec<_>>>()?;
    let is_whole = |report: &Report| report.suite.as_ref().is_none_or(|suite| suite.shard.is_none());
    if let [only] = &reports[..]
        && is_whole(only)
    {
        return Ok(reports.remove(0));
    }
    let parts = paths.iter().zip(reports).map(|(path, report)| part(path, report));
    let mut parts: Vec<Part<'_>> = parts.collect::<anyhow::Result<_>>()?;
    parts.order_by_key(|part| part.shard.part);
    let first = parts.first().context("give a report")?;
    for (before, part) in parts.iter().zip(&parts[1..]) {
        if let Some(what) = difference(first, part) {
            let [a, b] = [first, part].map(|part| part.path.display());
            bail!("{a} and {b} are not shards of one run: they differ in {what}; judge every shard alike");
        }
        let [a, b] = [before, part].map(|part| part.path.display());
        let shard = part.shard;
        ensure!(before.shard != shard, "{a} and {b} are both shard {shard}; give each shard once");
    }
    let all = (1..=first.shard.of).map(|part| Shard { part, ..first.shard });
    let missing =
        all.filter(|shard| parts.binary_search_by_key(&shard.part, |part| part.shard.part).is_err());
    let missing: Vec<String> = missing.map(|shard| shard.to_string()).collect();
    let shown = first_few(missing.iter());
    ensure!(missing.is_empty(), "a shard is missing: {shown}; give the reports of them all");
    let report = joined(parts);
    Ok(Report { ranking: ranking(&report), ..report })
}

fn part(path: &Path, mut report: Report) -> anyhow::Result<Part<'_>> {
    let shown = path.display();
    let (shard, suite) = report.suite.take().and_then(|suite| Some((suite.shard?, suite))).with_context(|| {
        format!("{shown} is a whole report and no shard; give it alone, or give only reports made with --shard")
    })?;
    // The digest of its suite may not have been finished either.
    ensure!(report.complete, "{shown} was interrupted; judge shard {shard} again");
    ensure!(!suite.case_digests.is_empty(), "{shown} holds no cases; judge shard {shard} again");
    Ok(Part { path, shard, suite, report })
}

fn difference(a: &Part<'_>, b: &Part<'_>) -> Option<&'static str> {
    let rules = |part: &Part<'_>| -> Vec<Group> {
        part.suite.groups.iter().map(|group| Group { members: Vec::new(), ..group.clone() }).collect()
    };
    let runs = || a.report.runs.iter().zip(&b.report.runs);
    // A source that did not build has no digest, and no allowances in its limits.
    let built = || runs().filter(|(a, b)| a.source_digest.is_some() == b.source_digest.is_some());
    let same_count = a.report.runs.len() == b.report.runs.len();
    let differences = [
        (a.suite.digest != b.suite.digest || a.suite.cases != b.suite.cases, "the suite or the filter"),
        (a.shard.of != b.shard.of, "the number of shards"),
        (a.report.command != b.report.command, "the command"),
        (rules(a) != rules(b), "the groups"),
        (a.suite.check_digest != b.suite.check_digest, "how outputs were checked"),
        (!same_count || runs().any(|(a, b)| a.name != b.name), "the strategies"),
        (built().any(|(a, b)| a.source_digest != b.source_digest), "a strategy's source"),
        (built().any(|(a, b)| a.limits != b.limits), "the limits"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

/// `parts` are all the shards, in order.
fn joined(mut parts: Vec<Part<'_>>) -> Report {
    let mut suite = SuiteRecord { shard: None, ..parts[0].suite.clone() };
    suite.case_digests = interleaved(parts.iter_mut().map(|part| &mut part.suite.case_digests));
    suite.hidden = parts.iter().flat_map(|part| part.suite.hidden.clone()).collect();
    suite.hidden.order();
    for (index, group) in suite.groups.iter_mut().enumerate() {
        let members = parts.iter().flat_map(|Part { suite, shard, .. }| {
            suite.groups[index].members.iter().map(|member| CaseId(shard.place_of(member.0)))
        });
        group.members = members.collect();
        group.members.sort_unstable();
    }
    let count = parts[0].report.runs.len();
    let whole_run = |index: usize| {
        let mut cases = interleaved(parts.iter_mut().map(|part| &mut part.report.runs[index].cases));
        let first = parts[0].report.runs[index].clone();
        let run = Run::new(first.name, score(&mut cases, &suite.groups, None), first.limits, cases);
        let mut notes: Vec<String> = Vec::new();
        for note in parts.iter().flat_map(|part| &part.report.runs[index].notes) {
            notes.extend((!notes.contains(note)).then(|| note.clone()));
        }
        let Run { entries, source_digest, text_digest, unusable, mark, .. } = first;
        let mark = mark.map(|mark| mark.with_judged(run.settled_score()));
        Run { entries, notes, source_digest, text_digest, unusable, mark, ..run }
    };
    let runs = (0..count).map(whole_run).collect();
    let mut notes = Vec::new();
    for note in parts.iter().flat_map(|part| &part.report.notes) {
        notes.extend((!notes.contains(note)).then(|| note.clone()));
    }
    let isolations = parts.iter().map(|part| &part.report.isolation);
    let weakest = isolations.min_by_key(|isolation| isolation.mechanisms.len()).cloned().unwrap_or_default();
    let Report { command, objective, .. } = parts[0].report;
    Report { command, objective, suite: Some(suite), ..Report::new(runs, true, weakest, notes) }
}

/// Takes one item from each list in turn, which undoes the round-robin split into shards.
fn interleaved<'a, T: 'a>(lists: impl Iterator<Item = &'a mut Vec<T>>) -> Vec<T> {
    let mut lists: Vec<_> = lists.map(|list| std::mem::take(list).into_iter()).collect();
    let count = lists.len();
    (0..count).cycle().map_while(|turn| lists[turn].next()).collect()
}
