//! Looks for an input on which a strategy differs from a reference, and makes it small.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::content::Content;
use crate::judge::{Engine, Setup, Workspace, score};
use crate::model::{
    CaseResult, Counterexample, Failure, MIB, Note, Report, ReportKind, Run, RunError, Status, Stop,
    StrategyId, Stress, Time, Verdict,
};
use crate::strategy::Strategy;
use crate::trial::{self, Hit, Saver, Trial, Trials};

const STRATEGY: StrategyId = StrategyId(0);
const REFERENCE: StrategyId = StrategyId(1);
/// A right answer can be empty, but not this many in a row.
const MIN_EMPTY_ANSWERS: u64 = 10;

pub struct StressOptions<'a> {
    pub first_seed: u64,
    pub count: u64,
    pub duration: Option<Duration>,
    pub shrink_time: Duration,
    pub save: Option<&'a Path>,
}

struct Outcome {
    result: CaseResult,
    inputs: u64,
    counterexample: Option<Counterexample>,
    notes: Vec<Note>,
    save_error: Option<anyhow::Error>,
}

impl Outcome {
    fn new(name: &str, failure: Failure, inputs: u64) -> Self {
        let result = CaseResult::failed(&name.into(), failure);
        Self { result, inputs, counterexample: None, notes: Vec::new(), save_error: None }
    }
}

pub struct StressOutcome {
    pub report: Report,
    /// A counterexample that could not be saved is still in the report.
    pub save_error: Option<anyhow::Error>,
}

/// Tests the first of `strategies` against the second, which is the reference.
pub fn stress(
    strategies: &[Strategy],
    setup: Setup<'_>,
    search: &StressOptions<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<StressOutcome> {
    let workspace = Workspace::new(setup, strategies)?;
    let engine = Engine::build(&workspace, stop)?;
    let trials = Trials::prepare(&engine, &engine.runners[REFERENCE], stop);
    let outcome = match (&trials, engine.build_failure(&engine.runners[STRATEGY])) {
        (Err(error), _) => Outcome::new("build", error.clone().into(), 0),
        (_, Some(failure)) => Outcome::new("build", failure, 0),
        (Ok(trials), None) => run_search(trials, search, status, stop)?,
    };

    let Outcome { result, inputs, counterexample, notes, save_error } = outcome;
    let mut cases = vec![result];
    let (score, limits) = (score(&mut cases, &[], None), engine.limits(&engine.runners[STRATEGY]));
    let run = Run::new(strategies[STRATEGY].name.clone(), score, limits, cases);
    let mut report = engine.report(vec![run], stop);
    let skipped = engine.validators().into_iter().flat_map(|validators| &validators.skipped);
    report.notes.extend(skipped.map(|cause| Note::warning(format!("not run: {cause}"))).chain(notes));
    let only_legal = "under --objective, only an illegal output is a counterexample; `compare --generator` weighs the values";
    report.notes.extend(setup.problem.check.relative().map(|_| Note::info(only_legal)));
    let reference = strategies[REFERENCE].name.clone();
    report.stress = Some(Stress { reference, first_seed: search.first_seed, inputs, counterexample });
    report.command = ReportKind::Stress;
    Ok(StressOutcome { report, save_error })
}

fn run_search(
    trials: &Trials<'_>,
    search: &StressOptions<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Outcome> {
    let (started, agreed) = (Instant::now(), AtomicU64::new(0));
    let is_time_up =
        || agreed.load(Relaxed) > 0 && search.duration.is_some_and(|duration| started.elapsed() >= duration);
    let has_answers = AtomicBool::new(trials.problem().check.has_programs());
    let probe = |index: u64, stop: Stop<'_>| {
        let seed = search.first_seed + index;
        let run = |input| trials.run(&trials.engine.runners[STRATEGY], &format!("seed {seed}"), input, stop);
        match trials.generate(seed, stop).and_then(run) {
            Ok(trial) if trial.result.verdict == Verdict::Accepted => {
                has_answers.fetch_or(trial.case.answer.is_some_and(|answer| answer.len() > 0), Relaxed);
                status(format!("Searching: {} inputs agree", agreed.fetch_add(1, Relaxed) + 1));
                None
            }
            Ok(Trial { result: CaseResult { verdict: Verdict::Skipped, .. }, .. })
            | Err(RunError::Stopped) => None,
            failed => Some(failed),
        }
    };
    let mut outcome = match trial::first(&trials.engine.pool, 0..search.count, &is_time_up, stop, probe) {
        None if agreed.load(Relaxed) >= MIN_EMPTY_ANSWERS && !has_answers.load(Relaxed) => {
            let cause = "neither program printed anything, so nothing was compared; if they write a file, give --file-io";
            Outcome::new("every seed", Verdict::JudgeError.because(cause), agreed.into_inner())
        }
        None => {
            let inputs = agreed.into_inner();
            let name =
                format!("seeds {} to {}", search.first_seed, search.first_seed + inputs.saturating_sub(1));
            let verdict = if stop() { Verdict::Skipped } else { Verdict::Accepted };
            let mut outcome = Outcome::new(&name, verdict.because(""), inputs);
            outcome.result.score = if verdict == Verdict::Accepted { 1.0 } else { 0.0 };
            outcome
        }
        Some(Hit { index, value: Err(error) }) => {
            return Ok(Outcome::new(&format!("seed {}", search.first_seed + index), error.into(), index + 1));
        }
        Some(Hit { index, value: Ok(trial) }) => shrink_and_save(trials, trial, index, search, status, stop)?,
    };
    outcome.notes.extend(trials.seed_warning(search.first_seed, stop));
    Ok(outcome)
}

/// Shrinks and saves an input on which the strategy failed. One on which something else failed is only shown.
fn shrink_and_save(
    trials: &Trials<'_>,
    mut trial: Trial,
    index: u64,
    search: &StressOptions<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Outcome> {
    let (seed, generated_bytes) = (search.first_seed + index, trial.case.input.len());
    let (mut notes, mut saved) = (Vec::new(), None);
    if trial.result.verdict.is_conclusive() {
        let runner = &trials.engine.runners[STRATEGY];
        let is_done = trial::shrink(trials, runner, &mut trial, search.shrink_time, status, stop)?;
        if !is_done && !stop() {
            notes.push(Note::info(format!(
                "shrinking stopped after {}; a longer --shrink-time may give a smaller input",
                Time(search.shrink_time)
            )));
        }
        if !trials.validators.exist() && (trial.case.input.len() != generated_bytes || is_done) {
            let note = "there is no --validator, so the shrunk input may be outside the problem's rules";
            notes.push(Note::info(note));
        }
        if trial.case.answer.as_ref().is_some_and(|answer| answer.len() == 0) {
            notes.push(Note::warning("the reference printed nothing, which may be the real fault"));
        }
        let again = || trials.engine.attempt(runner, &trial.case, stop).result.verdict;
        if !trials.problem().check.is_dialogue() && trials.engine.pool.install(again) == Verdict::Accepted {
            let note = "the strategy passed this input on another try, so its results vary from run to run";
            notes.push(Note::info(note));
        }
        notes.extend(search.save.and_then(|_| trial::layout_warning(trials.problem())));
        let name = format!("seed-{seed}");
        saved = search.save.map(|folder| Saver::new(folder, trials.problem()).save(&name, &trial.case));
    }
    let text = |content: &Content| content.readable_start(MIB as usize);
    let counterexample = Some(Counterexample {
        seed,
        generated_bytes,
        bytes: trial.case.input.len(),
        input: text(&trial.case.input)?,
        answer: trial.case.answer.as_ref().map(text).transpose()?,
        output: trial.output.as_ref().map(text).transpose()?,
        saved: saved.as_ref().and_then(|saved| saved.as_ref().ok()).map(|path| path.display().to_string()),
    });
    let save_error = saved.and_then(Result::err);
    Ok(Outcome { result: trial.result, inputs: index + 1, counterexample, notes, save_error })
}
