//! Finds the commit that brought a regression, by comparing the commits between a good and a bad one with the good one.
//!
//! It halves one line of history. If that ends at a merge, it goes on in the branch that was merged, against that
//! branch's own base: an old branch lacks later fixes, and would look bad beside a newer commit.

mod commits;
mod range;
mod regression;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::bail;

use super::{CompareOptions, Side, compare};
use crate::judge::Setup;
use crate::model::{Bisection, Commit, Note, Report, ReportKind, Status, Step, StepResult, Stop};
pub use commits::earlier_path;
use range::Range;
use regression::{Reading, Regression};

/// This takes the program as it was at a commit.
pub type CheckOut<'a> = &'a dyn Fn(&Commit) -> anyhow::Result<Side>;

struct Comparer<'a> {
    check_out: CheckOut<'a>,
    setup: Setup<'a>,
    options: CompareOptions,
    status: Status<'a>,
    stop: Stop<'a>,
}

struct Search<'a> {
    comparer: Comparer<'a>,
    regression: Regression,
    steps: Vec<Step>,
    /// This report is of the earliest commit that is known to be bad.
    report: Report,
    /// These reports, by their commits' hashes, have the failing cases with other verdicts.
    other_failures: HashMap<String, Report>,
}

pub fn bisect(
    revisions: [&str; 2],
    check_out: CheckOut<'_>,
    setup: Setup<'_>,
    options: CompareOptions,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let [good, bad] = revisions.map(commits::named);
    let (good, bad) = (good?, bad?);
    let line = commits::line(&good, &bad)?;
    let (baseline, last) = (check_out(&good)?, check_out(&bad)?);
    // A failure shows at once, so no time is spent on repeats unless the ends need them.
    let quick = CompareOptions { budget: Duration::ZERO, ..options };
    let mut comparer = Comparer {
        check_out,
        setup,
        options: if setup.suite.cases.is_empty() { options } else { quick },
        status,
        stop,
    };
    let compare_ends = |comparer: &Comparer<'_>| comparer.compare(&baseline, last.clone(), &bad);
    let failing = |report: &Report| {
        report.comparison.as_ref().map(|found| found.newly_failing.clone()).unwrap_or_default()
    };
    let first = compare_ends(&comparer)?;
    ensure_usable(&first, &good)?;
    if failing(&first).is_empty() {
        comparer.options = options;
    }
    let second = compare_ends(&comparer)?;
    let is_flaky = failing(&first) != failing(&second) && setup.problem.inputs.generator.is_none() && !stop();
    let report = if failing(&second).is_empty() && !failing(&first).is_empty() { first } else { second };

    let (mut report, bisection) = match Regression::of(&report).filter(|_| !stop()) {
        Some(regression) => {
            if let Regression::Fails(_) = regression {
                comparer.options = CompareOptions { least_cases: report.runs[1].cases.len(), ..quick };
            }
            let mut search =
                Search { comparer, regression, steps: Vec::new(), report, other_failures: HashMap::new() };
            let candidates = search.along(&line, &baseline)?;
            search.finish(candidates)
        }
        None => (report, Bisection::default()),
    };
    let flaky = "the bad commit fails only on some runs, so a commit that passed here may be bad too";
    report.notes.extend(is_flaky.then(|| Note::warning(flaky)));
    Ok(Report { command: ReportKind::Bisect, complete: !stop(), bisect: Some(bisection), ..report })
}

fn ensure_usable(report: &Report, good: &Commit) -> anyhow::Result<()> {
    let (old, hash) = (&report.runs[0], good.short_hash());
    let Some(case) = old.cases.first().filter(|_| report.complete) else { return Ok(()) };
    if old.cases.iter().all(|case| case.verdict.is_failure() && case.score == 0.0) {
        bail!(
            "{hash} passes no case, so it cannot be the good commit. On {} it gets {}: {:.1000}",
            case.name,
            case.verdict,
            case.message
        );
    }
    Ok(())
}

impl Comparer<'_> {
    fn compare(&self, baseline: &Side, side: Side, commit: &Commit) -> anyhow::Result<Report> {
        let Self { setup, options, status, stop, .. } = *self;
        let trying = format!("Trying {}", commit.short_hash());
        status(trying.clone());
        compare(
            [baseline.clone(), side],
            setup,
            options,
            &|_| {},
            &|text| status(format!("{trying}. {text}")),
            stop,
        )
    }
}

impl Search<'_> {
    /// Returns the commits that may be the first bad one. The line starts at the baseline and ends at a bad commit.
    fn along(&mut self, line: &[Commit], baseline: &Side) -> anyhow::Result<Vec<Commit>> {
        let mut range = Range::over(line.len());
        while let Some(index) = range.next() {
            let Some(result) = self.try_commit(&line[index], baseline)? else { break };
            range.record(index, result);
        }
        // A failure that no good commit follows is the first, even if a later commit changed its verdict.
        let first = range
            .candidates()
            .find_map(|index| Some((index, self.other_failures.remove(&line[index].hash)?)));
        if let Some((index, report)) = first {
            range.record(index, StepResult::Bad);
            self.report = report;
            let steps = self.steps.iter_mut().filter(|step| step.commit == line[index]);
            steps.for_each(|step| step.result = StepResult::Bad);
        }
        let candidates = &line[range.candidates()];
        let [found] = candidates else { return Ok(candidates.to_vec()) };
        for commits::Branch { base, tip } in
            commits::merged_branches(found, &line[range.candidates().start() - 1])?
        {
            if let Ok(baseline) = (self.comparer.check_out)(&base)
                && self.try_commit(&tip, &baseline)? == Some(StepResult::Bad)
            {
                return self.along(&commits::line(&base, &tip)?, &baseline);
            }
        }
        Ok(candidates.to_vec())
    }

    /// Returns `None` if docket was interrupted.
    fn try_commit(&mut self, commit: &Commit, baseline: &Side) -> anyhow::Result<Option<StepResult>> {
        let Reading { result, reason, .. } = match (self.comparer.check_out)(commit) {
            _ if (self.comparer.stop)() => return Ok(None),
            Err(error) => Reading {
                result: StepResult::Skipped,
                reason: error.root_cause().to_string(),
                fails_otherwise: false,
            },
            Ok(side) => {
                let report = self.comparer.compare(baseline, side, commit)?;
                let Some(reading) = report.complete.then(|| self.regression.read(&report)) else {
                    return Ok(None);
                };
                if reading.result == StepResult::Bad {
                    self.report = report;
                } else if reading.fails_otherwise {
                    self.other_failures.insert(commit.hash.clone(), report);
                }
                reading
            }
        };
        self.steps.push(Step { commit: commit.clone(), result, reason });
        Ok(Some(result))
    }

    fn finish(self, candidates: Vec<Commit>) -> (Report, Bisection) {
        let skipped =
            self.steps.iter().filter(|step| matches!(step.result, StepResult::Skipped | StepResult::Unclear));
        let bisection = Bisection {
            symptom: Some(self.regression.symptom()),
            commit: if let [only] = &candidates[..] { Some(only.hash.clone()) } else { None },
            candidates,
            skipped: skipped.map(|step| step.commit.hash.clone()).collect(),
            steps: self.steps,
        };
        (self.report, bisection)
    }
}
