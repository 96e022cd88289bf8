//! A validation in words and rows, for every form of the report.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::style::{self, count, grouped};
use crate::model::{
    Code, ContestProblem, Finding, Mutation, NotRun, Outcome, Report, Run, Severity, SharedSort, Time,
    Validation, Verdict,
};

const CATCHERS_SHOWN: usize = 12;

/// Such as "1 error and 2 warnings in 40 cases; 3 checks not run".
pub fn in_brief(report: &Report, validation: &Validation) -> String {
    let (errors, warnings) = (
        count(having(report, Severity::Error), "error"),
        count(having(report, Severity::Warning), "warning"),
    );
    let not_run =
        validation.not_run.iter().flat_map(|skipped| &skipped.checks).collect::<BTreeSet<_>>().len();
    let problems = validation.problems.len();
    let of = if problems == 0 { String::new() } else { format!(" of {}", count(problems, "problem")) };
    let checks = format!("{} run, {} not", count(validation.checked.len(), "check"), grouped(not_run));
    format!("{errors} and {warnings} in {}{of}; {checks}", count(validation.cases, "case"))
}

fn having(report: &Report, severity: Severity) -> usize {
    report.findings().iter().filter(|finding| finding.severity == severity).count()
}

pub const PROBLEM_HEADINGS: [&str; 8] =
    ["Problem", "Result", "Cases", "As expected", "Time limit", "Slowest right", "Errors", "Warnings"];

/// A contest's table has one of these for each problem. The first cell is the user's text.
pub fn problem_row(ContestProblem { name, report }: &ContestProblem) -> Vec<String> {
    let Some(report @ Report { validation: Some(validation), runs, .. }) = report else {
        return [name, "Refused", "", "", "", "", "1", ""].map(str::to_owned).into();
    };
    let is_unexpected = |run: &&Run| {
        let mut findings = report.findings().iter().filter(|finding| finding.code == Code::UnexpectedVerdict);
        findings
            .any(|finding| finding.message.strip_prefix(&run.name).is_some_and(|rest| rest.starts_with(' ')))
    };
    let right = runs.iter().zip(&validation.expected).filter(|(_, expected)| **expected == Verdict::Accepted);
    let result = match report.outcome() {
        Outcome::Success => "Passed",
        Outcome::Failure => "Failed",
        Outcome::Undecided => "RunError",
    };
    vec![
        name.clone(),
        result.to_owned(),
        grouped(validation.cases),
        format!("{} of {}", runs.len() - runs.iter().filter(is_unexpected).count(), runs.len()),
        runs.iter().map(|run| run.limits.time).min().map(|time| Time(time).to_string()).unwrap_or_default(),
        right
            .flat_map(|(run, _)| &run.cases)
            .filter_map(|case| case.cpu)
            .max()
            .map(style::time)
            .unwrap_or_default(),
        grouped(having(report, Severity::Error)),
        grouped(having(report, Severity::Warning)),
    ]
}

/// Those of one code that have one fix.
pub fn kinds(report: &Report) -> Vec<Vec<&Finding>> {
    let mut kinds: Vec<Vec<&Finding>> = Vec::new();
    for finding in report.findings() {
        match kinds.iter_mut().find(|kind| (kind[0].code, &kind[0].fix) == (finding.code, &finding.fix)) {
            Some(kind) => kind.push(finding),
            None => kinds.push(vec![finding]),
        }
    }
    kinds
}

pub fn checks(skipped: &NotRun) -> String {
    skipped.checks.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub fn mutation(mutation: &Mutation) -> Vec<String> {
    let Mutation { source, sandbox, killed, survived, not_compiled, same_code, strengthening } = mutation;
    let (all, confined) = (killed + survived, if *sandbox { "in the sandbox" } else { "not confined" });
    let mut lines = vec![format!(
        "the suite kills {killed} of {} of {source} ({}%, {confined}). Not counted: {not_compiled} that did not compile, {same_code} with the same code as another",
        count(all, "mutant"),
        100 * killed / all.max(1),
    )];
    lines.extend(strengthening.iter().map(|added| {
        let (cases, left) = (count(added.written.len(), "new case"), added.possibly_equivalent.len());
        format!(
            "wrote {cases}, killing {} more; possibly equivalent, after {}: {left}",
            added.killed,
            count(added.inputs as usize, "generated input")
        )
    }));
    lines
}

/// Which cases catch which of the strategies that should fail.
pub struct Catches<'a> {
    pub wrong: Vec<&'a Run>,
    /// A case's name, and the verdict of each strategy that it catches.
    pub rows: Vec<(&'a Arc<str>, Vec<Option<Verdict>>)>,
    pub hidden: usize,
    /// For each strategy, how many cases catch it.
    pub totals: Vec<usize>,
}

impl<'a> Catches<'a> {
    /// When there are too many rows, those that catch a strategy which few others do come first.
    pub fn of(report: &'a Report, validation: &Validation, is_whole: bool) -> Option<Self> {
        let expected = report.runs.iter().zip(&validation.expected);
        let wrong: Vec<&Run> =
            expected.filter(|(_, expected)| **expected != Verdict::Accepted).map(|(run, _)| run).collect();
        let unusable: HashSet<_> = validation.unusable.iter().collect();
        let caught = |index: usize| {
            wrong
                .iter()
                .map(|run| {
                    Some(run.cases[index].verdict).filter(|verdict| {
                        verdict.is_failure() && verdict.is_conclusive() && *verdict != Verdict::CompileError
                    })
                })
                .collect()
        };
        let rows = report.case_names().enumerate().filter(|(_, name)| !unusable.contains(name));
        let mut rows: Vec<(_, Vec<_>)> = rows.map(|(index, name)| (name, caught(index))).collect();
        rows.retain(|(_, verdicts)| verdicts.iter().any(Option::is_some));
        let totals: Vec<usize> = (0..wrong.len())
            .map(|run| rows.iter().filter(|(_, verdicts)| verdicts[run].is_some()).count())
            .collect();
        let hidden = if is_whole { 0 } else { rows.len().saturating_sub(CATCHERS_SHOWN) };
        if hidden > 0 {
            rows.sort_by_cached_key(|(_, verdicts)| {
                verdicts
                    .iter()
                    .zip(&totals)
                    .filter(|(verdict, _)| verdict.is_some())
                    .map(|(_, total)| *total)
                    .min()
            });
            rows.truncate(CATCHERS_SHOWN);
            rows.order_by(|a, b| alphanumeric_sort::compare_str(a.0, b.0));
        }
        (!wrong.is_empty()).then_some(Self { wrong, rows, hidden, totals })
    }
}

pub fn catch(verdict: &Option<Verdict>) -> String {
    verdict.map_or_else(|| "·".to_owned(), |verdict| verdict.to_string())
}
