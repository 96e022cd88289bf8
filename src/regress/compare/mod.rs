//! Sets an old version of a solver against a new one.

mod changes;
mod estimate;
mod git;
mod side;
mod timing;

use super::Status;
use crate::config::Settings;
use crate::judge::{Judging, Observe, Workspace};
use crate::model::{Purpose, Report, Stop, Verdict};
use crate::strategy::Strategy;
use crate::suite::Suite;
use changes::Results;
pub use side::Side;
pub use timing::{Pace, Threshold};

/// Where both sides are saved reports, `suite` is empty and nothing is run.
pub fn compare(
    sides: [Side; 2],
    settings: &Settings,
    suite: &Suite,
    pace: Pace,
    (observe, status): (Observe<'_>, Status<'_>),
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let strategies: Vec<Strategy> = sides.iter().filter_map(Side::strategy).cloned().collect();
    let workspace = Workspace::new(settings, suite, &strategies)?;
    let mut judging = Judging::prepare(&workspace, observe, stop)?;
    let mut report = judging.judge_suite(observe, stop);

    let (record, passed_over) = (report.suite.take(), suite.passed_over());
    let (mut judged, mut checkouts) = (std::mem::take(&mut report.runs).into_iter(), Vec::new());
    let [mut old, mut new] = sides.map(|side| match side {
        Side::Saved { results: saved, .. } => {
            // What the filter or the shard leaves out has not been removed.
            let is_wanted =
                |name: &str| settings.selection.filter.matches(name) && !passed_over.contains(name);
            saved.only(is_wanted)
        }
        Side::Live { checkout, .. } => {
            checkouts.push(checkout);
            Results::new(judged.next().expect("a run for each strategy"), record.as_ref(), false)
        }
    });
    anyhow::ensure!(stop() || !new.run.cases.is_empty(), "the filter selects no case of {}", new.run.name);

    let mut samples =
        timing::Samples::of_passed(&old.run, &new.run, |index| changes::same_case(&old, &new, index));
    if strategies.len() == 2 {
        samples.repeat(&judging, [&mut old.run, &mut new.run], settings.jobs, pace, status, stop)?;
    }
    report.notes.extend(notes(&old, &new, &samples));
    let (runs, mut comparison) = changes::between(old, new);
    samples.conclude(pace.threshold, &mut comparison);
    Ok(Report {
        command: Purpose::Compare,
        complete: !stop(),
        runs: runs.into(),
        comparison: Some(comparison),
        ..report
    })
}

fn notes(old: &Results, new: &Results, samples: &timing::Samples) -> Vec<String> {
    let is_saved = old.is_saved || new.is_saved;
    let checks = old.check_digest.zip(new.check_digest);
    let have_run = [old, new].iter().all(|side| side.run.cases.iter().any(|case| case.cpu.is_some()));
    let notes = [
        (
            old.run.verdict == Verdict::CompileError,
            "the old side does not compile, so there is little to compare with",
        ),
        (
            is_saved && checks.is_none(),
            "the saved report has no digests, so an edited case cannot be told; save it again",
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
    notes.into_iter().filter(|(is_so, _)| *is_so).map(|(_, note)| note.to_owned()).collect()
}
