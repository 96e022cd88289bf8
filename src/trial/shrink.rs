//! Makes a failing input smaller for as long as it fails in the same way.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::text::TextShrinker;
use super::{Hit, Trial, Trials, search};
use crate::content::Content;
use crate::model::{Digest, Status, Stop, Verdict, readable};
use crate::process::Ending;
use crate::strategy::Built;

/// Shrinks `best` in place, and returns whether it finished. Only the budget can make the result vary.
pub fn shrink(
    trials: &Trials<'_>,
    runner: &Built<'_>,
    best: &mut Trial,
    budget: Duration,
    status: Status<'_>,
    stop: Stop<'_>,
) -> std::io::Result<bool> {
    let (started, name, kind) = (Instant::now(), best.case.name.clone(), kind_of(best));
    let limits = trials.engine.limits(runner);
    let is_slow = kind.verdict == Verdict::TimeLimit;
    let stop = || stop() || started.elapsed() >= budget;
    // A smaller input that takes far longer has confused a program, and is not worth waiting for.
    let max_seconds = if is_slow { f64::INFINITY } else { 2.0 + 20.0 * best.seconds };
    let mut input = best.case.input.bytes()?.into_owned();
    let text = TextShrinker::new(&input, trials.validators.exist());
    let passed = Mutex::new(HashSet::new());
    let passed = || passed.lock().unwrap_or_else(PoisonError::into_inner);

    let fails_alike = |candidate: Vec<u8>, stop: Stop<'_>| {
        let (digest, started) = (Digest::of([&candidate]), Instant::now());
        if passed().contains(&digest) {
            return None;
        }
        let is_too_long = || started.elapsed().as_secs_f64() > max_seconds;
        let trial = trials.run(runner, &name, Content::Bytes(candidate), &|| stop() || is_too_long()).ok()?;
        // Shrinking a slow input to the very limit would give one that passes half of the time.
        let is_near_limit = is_slow
            && trial.result.cpu.is_some_and(|cpu| (limits.time..limits.time.mul_f64(1.4)).contains(&cpu));
        if kind_of(&trial) == kind && !is_near_limit {
            return Some(trial);
        }
        passed().extend((!stop()).then_some(digest));
        None
    };
    loop {
        let before = input.clone();
        let (mut pass, mut from) = (0, 0);
        while let Some(candidates) = match trials.problem().built_in {
            Some(problem) => problem.smaller(&input, pass),
            None => text.smaller(&input, pass),
        } {
            status(format!("Shrinking: {} bytes", input.len()));
            // Each step is shorter, or earlier in the alphabet, so the steps come to an end.
            let probe = |index: u64, stop: Stop<'_>| {
                let candidate = (candidates.make)(index as usize);
                ((candidate.len(), &candidate) < (input.len(), &input))
                    .then(|| fails_alike(candidate, stop))?
            };
            match search::first(&trials.engine.pool, from..candidates.count as u64, &|| false, &stop, probe) {
                Some(Hit { index, value }) => {
                    input = (candidates.make)(index as usize);
                    (*best, from) = (value, index);
                }
                None if stop() => return Ok(false),
                None => (pass, from) = (pass + 1, 0),
            }
        }
        if input == before {
            return Ok(true);
        }
    }
}

#[derive(PartialEq)]
struct FailureKind {
    verdict: Verdict,
    /// A crash is known by its pass, its signal or exit code, its exception, and the line in its traceback.
    pass: Option<usize>,
    ending: Option<Ending>,
    exception: Option<String>,
    line: Option<String>,
}

fn kind_of(Trial { result, exit, pass, .. }: &Trial) -> FailureKind {
    let crash = exit.as_ref().filter(|_| result.verdict == Verdict::RuntimeError);
    let stderr = crash.map(|exit| readable(&exit.stderr)).unwrap_or_default();
    let mut words = stderr.rsplit(|c: char| !c.is_ascii_alphanumeric());
    let exception = words.find(|word| word.ends_with("Error") || word.ends_with("Exception"));
    let line = stderr.rsplit_once("\", line ").and_then(|(_, rest)| rest.split([',', '\n']).next());
    let [exception, line] = [exception, line].map(|text| text.map(str::to_owned));
    let (pass, ending) = crash.map(|exit| (*pass, exit.ending)).unzip();
    FailureKind { verdict: result.verdict, pass, ending, exception, line }
}
