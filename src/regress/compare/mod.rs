//! Compares an old version of a solver with a new one.

mod changes;
mod estimate;
mod generated;
pub(super) mod git;
mod quality;
mod side;
mod timing;

use std::time::Duration;

use anyhow::{Context, ensure};

use crate::judge::{Engine, JudgedSuite, Observe, Setup, SuiteRun, Workspace, score};
use crate::model::{
    Best, CaseId, Comparison, Note, Objective, Report, ReportKind, Status, Stop, StrategyId, SuiteRecord,
    error_line,
};
use crate::problem::Problem;
use crate::strategy::Strategy;
use changes::Results;
use quality::ValueSamples;
pub use side::Side;
pub use timing::Threshold;

const REPORTED_CONFIDENCE: f64 = 0.95;
const CHANGE_CONFIDENCE: f64 = 0.99;
/// Each look at the data is one more chance for noise to pass for a result, so stopping early asks for more.
const STOP_CONFIDENCE: f64 = 0.999;

#[derive(Clone, Copy)]
pub struct CompareOptions {
    pub threshold: Threshold,
    /// Repeats and generated cases may take this long.
    pub budget: Duration,
    pub first_seed: u64,
    /// Cases are generated until there are this many, however long that takes.
    pub least_cases: usize,
}

/// Returns whether a comparison of two programs adds cases from the problem's generator.
pub fn generates(problem: &Problem) -> bool {
    problem.check.relative().is_some() && problem.inputs.generator.is_some()
}

/// Compares the old side with the new. If both are saved reports, the suite is empty and nothing is run.
pub fn compare(
    sides: [Side; 2],
    setup: Setup<'_>,
    options: CompareOptions,
    observe: Observe<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Report> {
    let objective = objective(&sides, setup)?;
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
    let is_live = strategies.len() == 2;
    let is_relative = setup.problem.check.relative().is_some();
    let generates = is_live && generates(setup.problem);
    ensure!(
        stop() || generates || !new.run.cases.is_empty(),
        "the filter selects no case of {}",
        new.run.name
    );

    let mut values = objective.map(|objective| first_values(objective, setup, &mut old, &mut new));
    let mut samples = timing::Samples::of_passed(&old.run, &new.run, |id| changes::same_case(&old, &new, id));
    if let Some(values) = values.as_mut().filter(|_| generates) {
        let is_decided = old.was_never_tried() || changes::classify(&old, &new, None).is_regression();
        if !is_decided {
            report.notes.extend(generated::add_cases(
                &engine,
                [&mut old, &mut new],
                values,
                options,
                status,
                stop,
            )?);
        }
        ensure!(stop() || !new.run.cases.is_empty(), "no case was generated; give a longer --duration");
        samples = timing::Samples::of_passed(&old.run, &new.run, |id| changes::same_case(&old, &new, id));
    } else if is_live {
        samples.repeat(&engine, [&mut old.run, &mut new.run], values.as_mut(), options, status, stop)?;
    }
    score_again(&engine, objective, &mut old, &mut new, stop);
    report.notes.extend(notes(&old, &new, &samples, values.as_ref()));
    let of_points = if setup.problem.is_minimizing { Objective::Min } else { Objective::Max };
    let mut comparison = Comparison {
        ignores_speed: is_relative,
        values: values.as_ref().map(ValueSamples::conclude),
        ..changes::classify(&old, &new, objective.is_none().then_some(of_points))
    };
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
    samples.conclude(options.threshold, &mut comparison);
    let (runs, comparison) = (runs.into(), Some(comparison));
    Ok(Report { command: ReportKind::Compare, complete: !stop(), objective, runs, comparison, ..report })
}

/// Returns the objective that the settings and any saved reports agree on.
fn objective(sides: &[Side; 2], setup: Setup<'_>) -> anyhow::Result<Option<Objective>> {
    let (mut agreed, is_run) =
        (setup.problem.check.objective(), sides.iter().any(|side| side.strategy().is_some()));
    for side in sides {
        let Side::Saved { file, results } = side else { continue };
        ensure!(
            results.objective.is_some() || setup.problem.check.relative().is_none(),
            "{} has no values; judge both sides with --objective",
            file.display()
        );
        let Some(saved) = results.objective else { continue };
        ensure!(
            agreed.map_or(!is_run, |agreed| agreed == saved),
            "{} was judged with --objective {}; judge both sides with that",
            file.display(),
            saved.name()
        );
        agreed = Some(saved);
    }
    Ok(agreed)
}

fn first_values(
    objective: Objective,
    setup: Setup<'_>,
    old: &mut Results,
    new: &mut Results,
) -> ValueSamples {
    let are_points = setup.problem.check.values.as_ref().is_some_and(|values| !values.is_relative);
    // A report of version 0.1 has a package's values only as its checker's points.
    for case in old.run.cases.iter_mut().chain(&mut new.run.cases).filter(|_| are_points) {
        case.value = case.value.or(case.points());
    }
    let mut values = ValueSamples::new(objective, are_points);
    for id in CaseId::all(new.run.cases.len()) {
        if let Some(before) = changes::same_case(old, new, id) {
            values.add(id, [&old.run.cases[before], &new.run.cases[id]]);
        }
    }
    values
}

/// Repeats and new cases change a side's score, and so do the other side's values.
fn score_again(
    engine: &Engine<'_>,
    objective: Option<Objective>,
    old: &mut Results,
    new: &mut Results,
    stop: Stop<'_>,
) {
    if let Some(mut best) = engine.known_best.clone().or(objective.map(Best::new)) {
        let unedited = CaseId::all(new.run.cases.len()).filter_map(|id| changes::same_case(old, new, id));
        best.add_results(unedited.map(|id| &old.run.cases[id]).chain(&new.run.cases));
        [&mut old.run, &mut new.run].into_iter().for_each(|run| best.relate(&mut run.cases));
    }
    for Results { run, is_saved, .. } in [old, new] {
        if !*is_saved {
            run.score = engine.score(&mut run.cases, stop);
        } else if objective.is_some() && run.score.groups.is_empty() && run.score.graded.is_none() {
            run.score = score(&mut run.cases, &[], None);
        }
    }
}

fn notes(
    old: &Results,
    new: &Results,
    samples: &timing::Samples,
    values: Option<&ValueSamples>,
) -> Vec<Note> {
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
            is_saved && !samples.is_empty() && values.is_none(),
            "a saved report's times are from another moment, so they decide nothing; to check speed, compare with REV:PATH",
        ),
        (
            values.is_some_and(ValueSamples::lack_ratios),
            "some values are 0 or negative, so a ratio above 1 means only that values rose",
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
