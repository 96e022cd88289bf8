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

/// A new case, and the survivors that it answers for, as indexes.
struct Killer {
    case: OpenCase,
    victims: Vec<usize>,
}

pub struct Strengthened {
    pub strengthening: Strengthening,
    /// Each survivor's finding gets one of these.
    pub fixes: Vec<String>,
}

impl Strengthen<'_> {
    /// `original` is the source itself, which gives the answers.
    pub(super) fn against(
        &self,
        subject: Subject<'_>,
        engine: &Engine<'_>,
        original: &Built<'_>,
        survivors: &[Mutant<'_>],
        audit: &mut Audit<'_>,
    ) -> Result<Strengthened, RunError> {
        let trials = Trials::prepare(engine, original, subject.stop)?;
        let (killers, inputs) = engine.pool.install(|| self.search(subject, &trials, survivors))?;
        let killers = engine.pool.install(|| {
            fewest(killers, |case, victim| kills(engine, case, &survivors[victim], subject.stop))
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
        for Killer { case, victims } in killers {
            let fix =
                match subject.engine.pool.install(|| dissent(subject, &case, &audit.validation.expected)) {
                    Some(message) => {
                        audit.add_named(
                            Code::DisputedAnswer,
                            vec![case.name.clone()],
                            message,
                            "find which is right with `docket stress`",
                        );
                        "a case that kills it was found, and not written, since its answer is disputed"
                            .to_owned()
                    }
                    None => {
                        let path = Saver::new(self.folder, subject.problem)
                            .save(&case.name.replace(' ', "-"), &case)?
                            .display()
                            .to_string();
                        strengthening.killed += victims.len();
                        strengthening.written.push(path);
                        format!("the new cases in {} kill it", self.folder.display())
                    }
                };
            victims.into_iter().for_each(|victim| fixes[victim] = Some(fix.clone()));
        }
        let spared = survivors.iter().zip(&fixes).filter(|(_, fix)| fix.is_none());
        strengthening.possibly_equivalent = spared.map(|(mutant, _)| mutant.name.clone()).collect();
        let equivalent =
            format!("possibly equivalent to the source: none of {inputs} generated inputs kills it");
        Ok(Strengthened {
            strengthening,
            fixes: fixes.into_iter().map(|fix| fix.unwrap_or_else(|| equivalent.clone())).collect(),
        })
    }

    /// Also gives how many inputs were made.
    fn search(
        &self,
        subject: Subject<'_>,
        trials: &Trials<'_>,
        survivors: &[Mutant<'_>],
    ) -> Result<(Vec<Killer>, u64), RunError> {
        let Subject { status, stop, .. } = subject;
        let (mut alive, mut killers, mut inputs) = (Vec::from_iter(0..survivors.len()), Vec::new(), 0);
        let kills = |case: &OpenCase, victim: usize| kills(trials.engine, case, &survivors[victim], stop);
        let made = |seed: u64| {
            let mut case = trials.case_of(&format!("seed {seed}"), trials.generate(seed, stop)?)?;
            trials
                .ensure_legal(&case, stop)
                .and_then(|()| trials.answer(&mut case, stop))
                .and_then(|()| trials.ensure_fair(&case, stop))?;
            Ok::<_, RunError>(case)
        };
        while inputs < self.count && !alive.is_empty() {
            let progress = |alive: &[usize]| {
                status(format!("Strengthening: {inputs} inputs tried, {} survivors left", alive.len()))
            };
            progress(&alive);
            let seeds = self.first_seed + inputs..self.first_seed + self.count.min(inputs + BATCH);
            let batch = parallel::map(seeds, |seed| made(seed).map_err(|error| on_seed(seed, error)));
            let batch: Vec<OpenCase> = batch.into_iter().collect::<Result<_, _>>()?;
            let mut caught = parallel::filter_map(&alive, |&victim| {
                Some((victim, batch.iter().find(|case| kills(case, victim))?))
            });
            while let Some(&(victim, case)) = caught.first() {
                let case =
                    smallest(trials, &survivors[victim].runner, case, |case| kills(case, victim), stop)?;
                let victims = parallel::filter_map(&alive, |&other| {
                    (other == victim || kills(&case, other)).then_some(other)
                });
                caught.retain(|(other, _)| !victims.contains(other));
                alive.retain(|other| !victims.contains(other));
                killers.push(Killer { case, victims });
                progress(&alive);
            }
            inputs += batch.len() as u64;
        }
        Ok((killers, inputs))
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

/// Every time. A crash can come and go, but a run past the limit is too dear to repeat.
fn kills(engine: &Engine<'_>, case: &OpenCase, mutant: &Mutant<'_>, stop: Stop<'_>) -> bool {
    let mut verdicts = (0..KILLS_NEEDED).map(|_| engine.attempt(&mutant.runner, case, stop).result.verdict);
    let decisive = verdicts.find(|verdict| !verdict.is_failure() || *verdict == Verdict::TimeLimit);
    decisive.is_none_or(Verdict::is_failure)
}

/// Only a validator can vouch for a shrunk input.
fn smallest(
    trials: &Trials<'_>,
    runner: &Built<'_>,
    case: &OpenCase,
    still_kills: impl Fn(&OpenCase) -> bool,
    stop: Stop<'_>,
) -> Result<OpenCase, RunError> {
    let tried = || {
        trials.run(
            runner,
            &case.name,
            Content::Bytes(case.input.bytes().context("cannot read an input")?.into()),
            stop,
        )
    };
    let trial = tried()?;
    if trials.validators.exist() && trial.result.verdict.is_failure() && trial.result.verdict.is_conclusive()
    {
        let (shrunk, _) =
            shrink(trials, runner, trial, SHRINK_TIME, &|_| {}, stop).context("cannot read an input")?;
        return if still_kills(&shrunk.case) { Ok(shrunk.case) } else { Ok(tried()?.case) };
    }
    Ok(trial.case)
}

/// Drops each case whose victims all fall to the others.
fn fewest(mut killers: Vec<Killer>, kills: impl Fn(&OpenCase, usize) -> bool + Sync) -> Vec<Killer> {
    let mut index = 0;
    while index < killers.len() {
        let heir = |&victim: &usize| {
            (0..killers.len())
                .rev()
                .find(|&other| other != index && kills(&killers[other].case, victim))
                .map(|heir| (heir, victim))
        };
        match parallel::try_map(&killers[index].victims, |victim| heir(victim).ok_or(())).ok() {
            Some(heirs) => {
                heirs.into_iter().for_each(|(heir, victim)| killers[heir].victims.push(victim));
                killers.remove(index);
            }
            None => index += 1,
        }
    }
    killers
}

/// What a strategy that should pass says against the source's answer, if any does.
fn dissent(subject: Subject<'_>, case: &OpenCase, expected: &[Verdict]) -> Option<String> {
    let mut right = StrategyId::all(expected.len()).filter(|&run| expected[run] == Verdict::Accepted);
    right.find_map(|run| {
        let result = subject.engine.attempt(&subject.engine.runners[run], case, subject.stop).result;
        let name = &subject.engine.workspace.strategies[run].name;
        let input = escaped(&case.input.slice(0, 200).ok()?);
        matches!(result.verdict, Verdict::WrongAnswer | Verdict::PartialCredit).then(|| {
            format!("{name} differs from the mutated source on the input `{input}`: {}", result.message)
        })
    })
}
