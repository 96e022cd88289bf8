//! Finds a few small cases that kill the mutants which the suite let pass.

use std::time::Duration;

use anyhow::Context;

use super::Mutant;
use crate::content::Content;
use crate::judge::{Engine, OpenCase};
use crate::model::{Code, Note, RunError, Stop, StrategyId, Strengthening, Verdict, escaped};
use crate::parallel;
use crate::strategy::Built;
use crate::trial::{Saver, Trials, layout_warning, shrink};
use crate::validate::{Audit, Strengthen, Subject};

/// Inputs are made this many at a time, and each is tried on every survivor.
const BATCH: u64 = 50;
const SHRINK_TIME: Duration = Duration::from_secs(10);
/// A mutant that reads memory which was never set may fail only now and then.
const KILLS_NEEDED: usize = 3;

/// A killer is a new case, with the indexes of the survivors that it kills.
struct Killer {
    case: OpenCase,
    mutants: Vec<usize>,
}

struct Found {
    killers: Vec<Killer>,
    inputs: u64,
}

pub struct Strengthened {
    pub strengthening: Strengthening,
    /// Each survivor that a new case kills has a text here for its finding.
    pub fixes: Vec<Option<String>>,
}

impl Strengthen<'_> {
    /// Writes cases that kill the survivors. `original` is the unmutated source, whose outputs are the answers.
    pub(super) fn against(
        &self,
        subject: Subject<'_>,
        engine: &Engine<'_>,
        original: &Built<'_>,
        survivors: &[Mutant<'_>],
        audit: &mut Audit<'_>,
    ) -> Result<Strengthened, RunError> {
        let trials = Trials::prepare(engine, original, subject.stop)?;
        let Found { killers, inputs } = engine.pool.install(|| self.search(subject, &trials, survivors))?;
        let killers = engine.pool.install(|| {
            without_redundant(killers, |case, mutant| kills(engine, case, &survivors[mutant], subject.stop))
        });
        if (subject.stop)() {
            return Err(RunError::Stopped);
        }
        audit.notes.extend(trials.seed_warning(self.first_seed, subject.stop));
        if !trials.validators.exist() && !killers.is_empty() {
            audit.notes.push(Note::info(
                "there is no --validator, so the new cases are as the generator made them, and not shrunk",
            ));
        }

        audit.notes.extend(layout_warning(subject.problem).filter(|_| !killers.is_empty()));
        let mut fixes = vec![None; survivors.len()];
        let mut strengthening = Strengthening { inputs, ..Strengthening::default() };
        for Killer { case, mutants } in killers {
            let dispute =
                subject.engine.pool.install(|| disagreement(subject, &case, &audit.validation.expected));
            let fix = if let Some(message) = dispute {
                let fix = "find which is right with `docket stress`";
                audit.add_named(Code::DisputedAnswer, vec![case.name.clone()], message, fix);
                "a case that kills it was found, and not written, since its answer is disputed".to_owned()
            } else {
                let path =
                    Saver::new(self.folder, subject.problem).save(&case.name.replace(' ', "-"), &case)?;
                strengthening.killed += mutants.len();
                strengthening.written.push(path.display().to_string());
                format!("the new cases in {} kill it", self.folder.display())
            };
            mutants.into_iter().for_each(|mutant| fixes[mutant] = Some(fix.clone()));
        }
        let spared = survivors.iter().zip(&fixes).filter(|(_, fix)| fix.is_none());
        strengthening.possibly_equivalent = spared.map(|(mutant, _)| mutant.name.clone()).collect();
        Ok(Strengthened { strengthening, fixes })
    }

    /// Generates inputs until every survivor is killed or the count is reached.
    fn search(
        &self,
        subject: Subject<'_>,
        trials: &Trials<'_>,
        survivors: &[Mutant<'_>],
    ) -> Result<Found, RunError> {
        let Subject { status, stop, .. } = subject;
        let (mut alive, mut killers, mut inputs) = (Vec::from_iter(0..survivors.len()), Vec::new(), 0);
        let kills = |case: &OpenCase, mutant: usize| kills(trials.engine, case, &survivors[mutant], stop);
        let make_case = |seed: u64| {
            let mut case = trials.case_of(&format!("seed {seed}"), trials.generate(seed, stop)?)?;
            trials.ensure_legal(&case, stop)?;
            trials.answer(&mut case, stop)?;
            trials.ensure_reference_passes(&case, stop)?;
            Ok::<_, RunError>(case)
        };
        while inputs < self.count && !alive.is_empty() {
            let progress = |alive: &[usize]| {
                status(format!("Strengthening: {inputs} inputs tried, {} survivors left", alive.len()))
            };
            progress(&alive);
            let seeds = self.first_seed + inputs..self.first_seed + self.count.min(inputs + BATCH);
            let batch = parallel::map(seeds, |seed| make_case(seed).map_err(|error| on_seed(seed, error)));
            let batch: Vec<OpenCase> = batch.into_iter().collect::<Result<_, _>>()?;
            let mut caught = parallel::filter_map(&alive, |&mutant| {
                Some((mutant, batch.iter().find(|case| kills(case, mutant))?))
            });
            while let Some(&(mutant, case)) = caught.first() {
                let case =
                    smallest(trials, &survivors[mutant].runner, case, |case| kills(case, mutant), stop)?;
                let mutants = parallel::filter_map(&alive, |&other| {
                    (other == mutant || kills(&case, other)).then_some(other)
                });
                caught.retain(|(other, _)| !mutants.contains(other));
                alive.retain(|other| !mutants.contains(other));
                killers.push(Killer { case, mutants });
                progress(&alive);
            }
            inputs += batch.len() as u64;
        }
        Ok(Found { killers, inputs })
    }
}

fn on_seed(seed: u64, error: RunError) -> RunError {
    match error {
        RunError::Judge(cause) => RunError::Judge(format!("on seed {seed}, {cause}")),
        RunError::Jury(cause) => RunError::Jury(format!("on seed {seed}, {cause}")),
        RunError::Stopped => RunError::Stopped,
    }
    .context("cannot strengthen the suite")
}

/// Returns whether the case kills the mutant every time. A crash can come and go, but a run past the
/// limit is too slow to repeat.
fn kills(engine: &Engine<'_>, case: &OpenCase, mutant: &Mutant<'_>, stop: Stop<'_>) -> bool {
    let mut verdicts = (0..KILLS_NEEDED).map(|_| engine.attempt(&mutant.runner, case, stop).result.verdict);
    let decisive = verdicts.find(|verdict| !verdict.is_failure() || *verdict == Verdict::TimeLimit);
    decisive.is_none_or(Verdict::is_failure)
}

/// Shrinks a case, but only if there is a validator to vouch for the shrunk input.
fn smallest(
    trials: &Trials<'_>,
    runner: &Built<'_>,
    case: &OpenCase,
    still_kills: impl Fn(&OpenCase) -> bool,
    stop: Stop<'_>,
) -> Result<OpenCase, RunError> {
    let tried = || {
        let input = case.input.bytes().context("cannot read an input")?;
        trials.run(runner, &case.name, Content::Bytes(input.into()), stop)
    };
    let mut trial = tried()?;
    let verdict = trial.result.verdict;
    if trials.validators.exist() && verdict.is_failure() && verdict.is_conclusive() {
        shrink(trials, runner, &mut trial, SHRINK_TIME, &|_| {}, stop).context("cannot read an input")?;
        if !still_kills(&trial.case) {
            trial = tried()?;
        }
    }
    Ok(trial.case)
}

/// Drops each case whose mutants are all killed by other cases.
fn without_redundant(
    mut killers: Vec<Killer>,
    kills: impl Fn(&OpenCase, usize) -> bool + Sync,
) -> Vec<Killer> {
    let mut index = 0;
    while index < killers.len() {
        let other_killer = |&mutant: &usize| {
            let mut others = (0..killers.len()).rev().filter(|&other| other != index);
            others.find(|&other| kills(&killers[other].case, mutant)).map(|other| (other, mutant)).ok_or(())
        };
        match parallel::try_map(&killers[index].mutants, other_killer) {
            Ok(moves) => {
                moves.into_iter().for_each(|(other, mutant)| killers[other].mutants.push(mutant));
                killers.remove(index);
            }
            Err(()) => index += 1,
        }
    }
    killers
}

/// Describes how a strategy that should pass differs from the source's answer, if any does.
fn disagreement(subject: Subject<'_>, case: &OpenCase, expected: &[Verdict]) -> Option<String> {
    let mut right = StrategyId::all(expected.len()).filter(|&id| expected[id] == Verdict::Accepted);
    right.find_map(|strategy| {
        let result = subject.attempt(strategy, case).result;
        let name = &subject.engine.workspace.strategies[strategy].name;
        let input = escaped(&case.input.slice(0, 200).ok()?);
        matches!(result.verdict, Verdict::WrongAnswer | Verdict::PartialCredit).then(|| {
            format!("{name} differs from the mutated source on the input `{input}`: {}", result.message)
        })
    })
}
