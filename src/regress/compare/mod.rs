//! Compares an old version of a solver with a new one.

mod changes;
mod estimate;
mod git;
mod side;
mod timing;

use anyhow::Context;

use crate::judge::{JudgedSuite, Observe, Setup, SuiteRun, Workspace};
use crate::model::{Note, Report, ReportKind, Status, Stop, StrategyId, SuiteRecord, error_line};
use crate::strategy::Strategy;
use changes::Results;
pub use side::Side;
pub use timing::{Threshold, TimingOptions};

/// Compares the old side with the new. If both are saved reports, the suite is empty and nothing is run.
pub fn compare(
    sides: [Side; 2],
    setup: Setup<'_>,
    timing_options: TimingOptions,
    observe: Observe<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let strategies: Vec<Strategy> = sides.iter().filter_map(Side::strategy).cloned().collect();
    let workspace = Workspace::new(setup, &strategies)?;
    let suite_run = SuiteRun::build(&workspace, observe, stop)?;
    let live = sides.iter().filter(|side| side.strategy().is_some());
    for (id, side) in StrategyId::all(strategies.len()).zip(live) {
        if let Side::Live { strategy, checkout: Some(checkout) } = side {
            checkout
                .ensure_isolated(suite_run.engine.sources_of(id))
                .with_context(|| format!("cannot take {} from git", strategy.name))?;
        }
    }
    let JudgedSuite { engine, mut report } = suite_run.judge(observe, stop);

    let (record, passed_over) = (report.suite.take(), setup.suite.unjudged_names());
    let (mut judged, mut checkouts) = (std::mem::take(&mut report.runs).into_iter(), Vec::new());
    let [mut old, mut new] = sides.map(|side| match side {
        Side::Saved { results: saved, .. } => {
            // What the filter or the shard leaves out has not been removed.
            let is_wanted =
                |name: &str| setup.options.selection.filter.matches(name) && !passed_over.contains(name);
            saved.only(is_wanted)
        }
        Side::Live { checkout, .. } => {
            checkouts.push(checkout);
            Results::new(judged.next().expect("a run for each strategy"), record.as_ref(), false)
        }
    });
    anyhow::ensure!(stop() || !new.run.cases.is_empty(), "the filter selects no case of {}", new.run.name);

    let mut samples = timing::Samples::of_passed(&old.run, &new.run, |id| changes::same_case(&old, &new, id));
    if strategies.len() == 2 {
        samples.repeat(&engine, [&mut old.run, &mut new.run], timing_options, status, stop)?;
        new.run.score = engine.score(&mut new.run.cases, stop);
    }
    report.notes.extend(notes(&old, &new, &samples));
    let mut comparison = changes::classify(&old, &new, setup.problem.is_minimizing);
    let runs = changes::aligned_runs(&old, &new, &comparison.removed);
    // With the new side's digests, this report can be the next one's old side.
    let case_digests: Vec<_> = runs[1].cases.iter().map(|case| new.digest(&case.name)).collect();
    report.suite = record.filter(|_| !new.is_saved).map(|record| SuiteRecord {
        shard: None,
        cases: case_digests.len(),
        case_digests,
        groups: Vec::new(),
        ..record
    });
    samples.conclude(timing_options.threshold, &mut comparison);
    let (runs, comparison) = (runs.into(), Some(comparison));
    Ok(Report { command: ReportKind::Compare, complete: !stop(), runs, comparison, ..report })
}

fn notes(old: &Results, new: &Results, samples: &timing::Samples) -> Vec<Note> {
    let is_saved = old.is_saved || new.is_saved;
    let checks = old.check_digest.zip(new.check_digest);
    let have_run = [old, new].iter().all(|side| side.run.cases.iter().any(|case| case.cpu.is_some()));
    let notes = [
        (
            is_saved && checks.is_none(),
            "the saved report has no digests, so an edited case cannot be told; save one with `docket run --json`",
        ),
        (
            checks.is_some_and(|(old, new)| old != new),
            "the two sides' outputs were checked in different ways",
        ),
        (have_run && old.run.limits != new.run.limits, "the two sides had different limits"),
        (
            is_saved && !samples.is_empty(),
            "a saved report's times are from another moment, so they decide nothing; to check speed, compare with REV:PATH",
        ),
        (
            samples.old_was_flaky,
            "the old side failed a case that it had passed, so its results vary from run to run",
        ),
    ];
    let untried = old.run.cases.first().filter(|_| old.was_never_tried()).map(|case| {
        let cause = error_line(&case.message).or(case.message.lines().next());
        Note::warning(format!(
            "the old side gets only {}, so there is nothing to compare with: {:.300}",
            case.verdict,
            cause.unwrap_or_default()
        ))
    });
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| Note::info(note));
    untried.into_iter().chain(notes).collect()
}
