//! The text and table rows of a validation, which every report format shares.

use std::collections::{BTreeSet, HashSet};

use super::style::{self, count, grouped};
use crate::model::{
    Code, ContestProblem, Finding, Mutation, NotRun, Outcome, Report, Run, Severity, SharedSort, Time,
    Validation, Verdict,
};

const CATCHERS_SHOWN: usize = 12;
pub const UNCAUGHT: &str = "·";

/// Summarises a validation, as in "1 error and 2 warnings in 40 cases; 9 checks run, 3 not".
pub fn summary(report: &Report, validation: &Validation) -> String {
    let errors = count(count_findings(report, Severity::Error), "error");
    let warnings = count(count_findings(report, Severity::Warning), "warning");
    let not_run: BTreeSet<_> = validation.not_run.iter().flat_map(|skipped| &skipped.checks).collect();
    let problems = validation.problems.len();
    let of = if problems == 0 { String::new() } else { format!(" of {}", count(problems, "problem")) };
    let checks = format!("{} run, {} not", count(validation.checked.len(), "check"), grouped(not_run.len()));
    format!("{errors} and {warnings} in {}{of}; {checks}", count(validation.cases, "case"))
}

fn count_findings(report: &Report, severity: Severity) -> usize {
    report.findings().iter().filter(|finding| finding.severity == severity).count()
}

pub const PROBLEM_HEADINGS: [&str; 8] =
    ["Problem", "Result", "Cases", "As expected", "Time limit", "Slowest right", "Errors", "Warnings"];

/// Returns a problem's row in a contest's table. The first cell is the user's text.
pub fn problem_row(ContestProblem { name, report }: &ContestProblem) -> Vec<String> {
    let Some(report @ Report { validation: Some(validation), runs, .. }) = report else {
        return [name, "Refused", "", "", "", "", "1", ""].map(str::to_owned).into();
    };
    let is_unexpected = |run: &&Run| {
        let mut findings = report.findings().iter().filter(|finding| finding.code == Code::UnexpectedVerdict);
        findings.any(|finding| finding.strategy.as_ref() == Some(&run.name))
    };
    let right = runs.iter().zip(&validation.expected).filter(|(_, expected)| **expected == Verdict::Accepted);
    let slowest = right.flat_map(|(run, _)| &run.cases).filter_map(|case| case.cpu).max();
    let result = match report.outcome() {
        Outcome::Success => "Passed",
        Outcome::Failure => "Failed",
        Outcome::Undecided => "Unfinished",
    };
    vec![
        name.clone(),
        result.to_owned(),
        grouped(validation.cases),
        format!("{} of {}", runs.len() - runs.iter().filter(is_unexpected).count(), runs.len()),
        runs.iter().map(|run| run.limits.time).min().map(|time| Time(time).to_string()).unwrap_or_default(),
        slowest.map(style::time).unwrap_or_default(),
        grouped(count_findings(report, Severity::Error)),
        grouped(count_findings(report, Severity::Warning)),
    ]
}

/// Groups the findings that have the same code and the same fix.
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
    let Mutation {
        source,
        sandbox,
        killed,
        survived,
        not_compiled,
        same_code,
        undefined,
        within_bounds,
        strengthening,
    } = mutation;
    let all = killed + survived;
    let confined = if *sandbox { "in the sandbox" } else { "not confined" };
    let mut lines = vec![format!(
        "the suite kills {killed} of {} of {source} ({}%, {confined}). Not counted: {not_compiled} that did not compile, {same_code} with the same code as another",
        count(all, "mutant"),
        100 * killed / all.max(1),
    )];
    if undefined + within_bounds > 0 {
        let holes = survived.saturating_sub(undefined + within_bounds);
        lines.push(format!("of the survivors, {holes} may be holes; a sanitizer kills {undefined}, and the validator's bounds rule out {within_bounds}"));
    }
    if let Some(added) = strengthening {
        let cases = count(added.written.len(), "new case");
        let inputs = count(added.inputs as usize, "generated input");
        let equivalent = format!("still alive after {inputs}: {}", added.possibly_equivalent.len());
        lines.push(format!("wrote {cases}, killing {} more; {equivalent}", added.killed));
    }
    lines
}

/// This table shows which cases catch which of the strategies that should fail.
pub struct Catches<'a> {
    pub wrong: Vec<&'a Run>,
    pub rows: Vec<CatchRow<'a>>,
    pub hidden: usize,
    /// Each total counts the cases that catch one strategy.
    pub totals: Vec<usize>,
}

pub struct CatchRow<'a> {
    pub case: &'a str,
    /// A strategy has a verdict here only if the case catches it.
    pub verdicts: Vec<Option<Verdict>>,
}

impl<'a> Catches<'a> {
    /// When there are too many rows, those that catch a strategy which few others do come first.
    pub fn of(report: &'a Report, validation: &Validation, verbose: bool) -> Option<Self> {
        let expected = report.runs.iter().zip(&validation.expected);
        let wrong: Vec<&Run> =
            expected.filter(|(_, expected)| **expected != Verdict::Accepted).map(|(run, _)| run).collect();
        let unusable: HashSet<_> = validation.unusable.iter().collect();
        let is_catch = |verdict: &Verdict| {
            verdict.is_failure() && verdict.is_conclusive() && *verdict != Verdict::CompileError
        };
        let caught =
            |index: usize| wrong.iter().map(move |run| Some(run.cases[index].verdict).filter(is_catch));
        let cases = report.case_names().enumerate().filter(|(_, name)| !unusable.contains(name));
        let rows = cases.map(|(index, case)| CatchRow { case, verdicts: caught(index).collect() });
        let mut rows = Vec::from_iter(rows.filter(|row| row.verdicts.iter().any(Option::is_some)));
        let total = |run: usize| rows.iter().filter(|row| row.verdicts[run].is_some()).count();
        let totals: Vec<usize> = (0..wrong.len()).map(total).collect();
        let hidden = if verbose { 0 } else { rows.len().saturating_sub(CATCHERS_SHOWN) };
        if hidden > 0 {
            rows.sort_by_cached_key(|row| {
                row.verdicts.iter().zip(&totals).filter_map(|(verdict, &total)| verdict.map(|_| total)).min()
            });
            rows.truncate(CATCHERS_SHOWN);
            rows.order_by(|a, b| alphanumeric_sort::compare_str(a.case, b.case));
        }
        (!wrong.is_empty()).then_some(Self { wrong, rows, hidden, totals })
    }

    /// A package's solution is stopped at its first failure.
    pub fn is_partial(&self) -> bool {
        self.wrong.iter().any(|run| !run.is_conclusive())
    }
}
