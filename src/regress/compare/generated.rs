//! Adds cases from the generator, until it is clear which side's values are better.

use std::collections::HashSet;
use std::time::Instant;

use super::CompareOptions;
use super::changes::Results;
use super::quality::ValueSamples;
use crate::judge::{Engine, OpenCase};
use crate::model::{CaseResult, Note, RunError, Status, Stop, Verdict, unless_stopped};
use crate::parallel;
use crate::trial::Trials;

/// Fewer cases say too little of how the differences scatter.
const MIN_CASES: usize = 20;
const MAX_SEEDS: u64 = 100_000;
/// A generator that gives nothing new for this many seeds on end is taken to have no more.
const MAX_REPEATS: usize = 200;
const CASES_PER_THREAD: u64 = 4;

/// Runs both sides on new inputs, and adds the results to theirs. It stops at a new failure.
pub fn add_cases(
    engine: &Engine<'_>,
    [old, new]: [&mut Results; 2],
    values: &mut ValueSamples,
    options: CompareOptions,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Option<Note>> {
    let Some(trials) = unless_stopped(Trials::prepare(engine, &engine.runners[0], stop))? else {
        return Ok(None);
    };
    let started = Instant::now();
    // An input that came twice would count as two witnesses.
    let digests = engine.setup().suite.ids().filter_map(|id| engine.cases.open(id).ok()?.input.digest().ok());
    let mut seen: HashSet<_> = digests.collect();
    let (mut next_look, mut repeats) = (MIN_CASES, 0);
    let batch = engine.setup().options.jobs as u64 * CASES_PER_THREAD;
    for first in (options.first_seed..options.first_seed + MAX_SEEDS).step_by(batch as usize) {
        let has_enough = new.run.cases.len() >= options.least_cases;
        let is_over = || stop() || (has_enough && started.elapsed() >= options.budget);
        if has_enough && values.count() >= next_look {
            next_look = values.count() + values.count() / 4;
            if values.is_clear() {
                break;
            }
        }
        if is_over() || repeats >= MAX_REPEATS {
            break;
        }
        status(format!("Comparing on generated cases: {} so far", values.generated));
        let make = |seed| Some((seed, (!is_over()).then(|| legal_case(&trials, seed, stop))?));
        let mut cases = Vec::new();
        for (seed, case) in engine.pool.install(|| parallel::filter_map(first..first + batch, make)) {
            let Some(case) = unless_stopped(case.map_err(|error| error.context(format!("seed {seed}"))))?
            else {
                break;
            };
            let is_new = seen.insert(case.input.digest()?) && !new.has(&case.name);
            repeats = if is_new { 0 } else { repeats + 1 };
            cases.extend(is_new.then_some((seed, case)));
        }
        let run = |(seed, case)| (!is_over()).then(|| run_both(engine, &case, seed, stop));
        let mut has_failed = false;
        for [before, after] in engine.pool.install(|| parallel::filter_map(cases, run)) {
            let verdicts = [before.verdict, after.verdict];
            if verdicts.contains(&Verdict::Skipped) {
                break;
            }
            has_failed |=
                verdicts.contains(&Verdict::JudgeError) || (before.value.is_some() && after.value.is_none());
            values.generated += usize::from(values.add(new.next_id(), [&before, &after]));
            old.push(before);
            new.push(after);
        }
        if has_failed {
            break;
        }
    }
    let has_no_more =
        "the generator gives no more new inputs; it may ignore its seed, which is its first argument";
    Ok((repeats >= MAX_REPEATS).then(|| Note::warning(has_no_more)))
}

fn legal_case(trials: &Trials<'_>, seed: u64, stop: Stop<'_>) -> Result<OpenCase, RunError> {
    let case = trials.case_of(&format!("seed {seed}"), trials.generate(seed, stop)?)?;
    trials.ensure_legal(&case, stop).map(|()| case)
}

/// The sides take turns to go first.
fn run_both(engine: &Engine<'_>, case: &OpenCase, seed: u64, stop: Stop<'_>) -> [CaseResult; 2] {
    let first = (seed % 2) as usize;
    let mut results = [first, 1 - first].map(|side| engine.attempt(&engine.runners[side], case, stop).result);
    results.rotate_left(first);
    results
}
