//! Looks for an input on which a strategy differs from a reference, and makes it small.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::config::Settings;
use crate::content::Content;
use crate::judge::{Judging, Workspace, score};
use crate::model::{
    CaseResult, Counterexample, Failure, MIB, Note, Purpose, Report, Run, RunError, Status, Stop, Stress,
    Time, Verdict,
};
use crate::strategy::Strategy;
use crate::suite::Suite;
use crate::trial::{self, Saver, Trial, Trials};

const STRATEGY: usize = 0;
const REFERENCE: usize = 1;
/// A right answer can be empty, but not this many in a row.
const FEWEST_SILENT: u64 = 10;

pub struct Search<'a> {
    pub first_seed: u64,
    pub count: u64,
    pub duration: Option<Duration>,
    pub shrink_time: Duration,
    pub save: Option<&'a Path>,
}

/// What a search came to.
struct Found {
    result: CaseResult,
    inputs: u64,
    counterexample: Option<Counterexample>,
    notes: Vec<Note>,
    /// A case that could not be saved must still be shown.
    unsaved: Option<anyhow::Error>,
}

impl Found {
    fn only(name: &str, failure: Failure, inputs: u64) -> Self {
        let result = CaseResult::failed(&name.into(), failure);
        Self { result, inputs, counterexample: None, notes: Vec::new(), unsaved: None }
    }
}

/// `strategies` are the one to try, and the reference. Also gives the error of saving, if there was one.
pub fn stress(
    strategies: &[Strategy; 2],
    settings: &Settings,
    search: &Search<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<(Report, Option<anyhow::Error>)> {
    let no_suite = Suite::default();
    let workspace = Workspace::new(settings, &no_suite, strategies)?;
    let judging = Judging::prepare(&workspace, &|_| {}, stop)?;
    let trials = Trials::prepare(&judging, settings, REFERENCE, stop)
        .and_then(|trials| trials.ensure_reference().map(|()| trials));
    let found = match (&trials, judging.build_failure(STRATEGY)) {
        (Err(error), _) => Found::only("build", error.clone().into(), 0),
        (_, Some(failure)) => Found::only("build", failure, 0),
        (Ok(trials), None) => look(trials, settings, search, status, stop)?,
    };

    let Found { result, inputs, counterexample, notes, unsaved } = found;
    let mut cases = vec![result];
    let run = Run::new(
        strategies[STRATEGY].name.clone(),
        score(&mut cases, &[], None),
        judging.limits(STRATEGY),
        cases,
    );
    let mut report = judging.report(vec![run], stop);
    report.notes.extend(notes);
    let stress = Stress {
        reference: strategies[REFERENCE].name.clone(),
        first_seed: search.first_seed,
        inputs,
        counterexample,
    };
    Ok((Report { command: Purpose::Stress, stress: Some(stress), ..report }, unsaved))
}

fn look(
    trials: &Trials<'_>,
    settings: &Settings,
    search: &Search<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Found> {
    let (started, agreed) = (Instant::now(), AtomicU64::new(0));
    let is_time_up =
        || agreed.load(Relaxed) > 0 && search.duration.is_some_and(|duration| started.elapsed() >= duration);
    let has_answers = AtomicBool::new(settings.check.jury().next().is_some());
    let probe = |index: u64, stop: Stop<'_>| {
        let seed = search.first_seed + index;
        match trials
            .generate(seed, stop)
            .and_then(|input| trials.run(STRATEGY, &format!("seed {seed}"), input, stop))
        {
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
    let mut found = match trial::first(&trials.judging.pool, 0..search.count, &is_time_up, stop, probe) {
        None if agreed.load(Relaxed) >= FEWEST_SILENT && !has_answers.load(Relaxed) => {
            let cause = "neither program printed anything, so nothing was compared; if they write a file, give --file-io";
            Found::only("every seed", Verdict::JudgeError.because(cause), agreed.into_inner())
        }
        None => {
            let inputs = agreed.into_inner();
            let name =
                format!("seeds {} to {}", search.first_seed, search.first_seed + inputs.saturating_sub(1));
            let mut found = Found::only(
                &name,
                if stop() { Verdict::Skipped } else { Verdict::Accepted }.because(""),
                inputs,
            );
            found.result.score = if stop() { 0.0 } else { 1.0 };
            found
        }
        Some((index, Err(error))) => {
            return Ok(Found::only(&format!("seed {}", search.first_seed + index), error.into(), index + 1));
        }
        Some((index, Ok(trial))) => explain(trials, trial, index, settings, search, status, stop)?,
    };
    found.notes.extend(trials.seed_warning(search.first_seed, stop));
    Ok(found)
}

/// Shrinks and saves an input on which the strategy failed. One on which something else failed is only shown.
fn explain(
    trials: &Trials<'_>,
    mut trial: Trial,
    index: u64,
    settings: &Settings,
    search: &Search<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Found> {
    let (seed, generated_bytes) = (search.first_seed + index, trial.case.input.len());
    let (mut notes, mut saved) = (Vec::new(), None);
    if trial.result.verdict.is_settled() {
        let is_done;
        (trial, is_done) = trial::shrink(trials, STRATEGY, trial, search.shrink_time, status, stop)?;
        if !is_done && !stop() {
            notes.push(Note::info(format!(
                "shrinking stopped after {}; a longer --shrink-time may give a smaller input",
                Time(search.shrink_time)
            )));
        }
        if !trials.is_validated() && (trial.case.input.len() != generated_bytes || is_done) {
            notes.push(Note::info(
                "there is no --validator, so the shrunk input may be outside the problem's rules",
            ));
        }
        if trial.case.answer.as_ref().is_some_and(|answer| answer.len() == 0) {
            notes.push(Note::warning("the reference printed nothing, which may be the real fault"));
        }
        let again = || trials.judging.attempt(STRATEGY, &trial.case, stop).result.verdict;
        if !settings.check.is_dialogue() && trials.judging.pool.install(again) == Verdict::Accepted {
            notes.push(Note::info(
                "the strategy passed this input on another try, so its results vary from run to run",
            ));
        }
        notes.extend(search.save.and_then(|_| trial::layout_warning(settings)));
        saved =
            search.save.map(|folder| Saver::new(folder, settings).save(&format!("seed-{seed}"), &trial.case));
    }
    let text = |content: &Content| content.readable_start(MIB as usize);
    let counterexample = Counterexample {
        seed,
        generated_bytes,
        bytes: trial.case.input.len(),
        input: text(&trial.case.input)?,
        answer: trial.case.answer.as_ref().map(text).transpose()?,
        output: trial.output.as_ref().map(text).transpose()?,
        saved: saved.as_ref().and_then(|saved| saved.as_ref().ok()).map(|path| path.display().to_string()),
    };
    let unsaved = saved.and_then(Result::err);
    Ok(Found {
        result: trial.result,
        inputs: index + 1,
        counterexample: Some(counterexample),
        notes,
        unsaved,
    })
}
