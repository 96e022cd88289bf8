//! Puts small faults into a right program, to see which of them the suite lets pass.

mod edits;
mod strengthen;

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Context;

use super::{Audit, Bench, MutationPlan};
use crate::judge::{Judged, Judging, Workspace};
use crate::model::{BuildError, Code, Digest, Mutation, Note, RunError, Status, Stop, Verdict};
use crate::parallel;
use crate::program::{Origin, Program, Variants};
use edits::Grammar;

const MOST_MUTANTS: usize = 2_000;

struct Mutant {
    /// Its place, and its difference from the source.
    name: String,
    run: usize,
}

pub fn check(bench: Bench<'_>, plan: &MutationPlan<'_>, audit: &mut Audit<'_>) -> Result<(), RunError> {
    let Bench { suite, status, stop, .. } = bench;
    let workspace = Workspace::new(plan.settings, suite, std::slice::from_ref(&plan.source))?;
    let (builder, name) = (workspace.builder(), &plan.source.name);
    let mut judging = Judging::for_variants(&workspace, stop)?;
    let Some(Origin::Path { path, language }) = plan.source.origin() else {
        return Err(RunError::Judge(format!(
            "cannot mutate {name}: it is no source; give a source file or folder"
        )));
    };
    status("Building the source to mutate".to_owned());
    let (variants, original) =
        Variants::new(&builder, (path, language.as_deref()), plan.settings.limits, stop).map_err(
            |error| match error {
                BuildError::Compile(words) | BuildError::Missing(words) => {
                    RunError::Judge(format!("cannot mutate {name}: it does not compile{ALONE}\n{words}"))
                }
                BuildError::Run(error) => error.context(format_args!("cannot mutate {name}")),
            },
        )?;
    let grammar = Grammar::of(variants.language());
    let grammar = grammar
        .with_context(|| format!("cannot mutate {name}: only C, C++, Python, Java and Rust can be"))?;
    let (original_code, original) = (original.code, judging.enter(original.program));
    // A source that disputes an answer may be the one that is wrong, and it would then write wrong answers.
    let disputed = audit.findings.iter().filter(|finding| finding.code == Code::DisputedAnswer);
    let disputed: HashSet<_> = disputed.flat_map(|finding| &finding.cases).collect();
    let to_pass = (0..suite.cases.len())
        .filter(|&index| audit.is_usable[index] || disputed.contains(&suite.cases[index].name));
    let mut hunt = Hunt::new(&judging, original, to_pass.collect(), name, stop)?;
    hunt.0.retain(|(index, ..)| audit.is_usable[*index]);
    if hunt.0.is_empty() {
        return Err(RunError::Judge(format!("cannot mutate {name}: the suite has no sound case")));
    }

    let mut mutation =
        Mutation { source: name.clone(), sandbox: plan.settings.is_confined(), ..Mutation::default() };
    let built =
        judging.pool.install(|| build(&variants, grammar, path, name, &mut audit.notes, (status, stop)))?;
    let (mut mutants, mut codes) = (Vec::new(), HashSet::from([original_code]));
    for (name, variant) in built {
        match variant {
            Some((code, program)) if codes.insert(code) => {
                mutants.push(Mutant { name, run: judging.enter(program) })
            }
            Some(_) => mutation.same_code += 1,
            None => mutation.not_compiled += 1,
        }
    }
    if mutants.is_empty() {
        return Err(RunError::Judge(format!("cannot mutate {name}: there is nothing in it to change")));
    }

    let (count, judged) = (mutants.len(), AtomicUsize::new(0));
    let survivor = |mutant: Mutant| {
        status(format!("Judging mutants: {} of {count}", judged.fetch_add(1, Relaxed) + 1));
        hunt.kills(&judging, mutant.run, stop).map(|is_killed| (!is_killed).then_some(mutant))
    };
    let survivors = judging.pool.install(|| parallel::try_map(mutants, survivor))?;
    let survivors: Vec<Mutant> = survivors.into_iter().flatten().collect();
    (mutation.killed, mutation.survived) = (count - survivors.len(), survivors.len());
    let mut mends = vec![
        "add a case that tells it from the source, or let --strengthen look for one"
            .to_owned();
        survivors.len()
    ];
    let mut outcome = Ok(());
    if let Some(strengthen) = &plan.strengthen {
        let found = strengthen.against(bench, (&judging, plan.settings), original, &survivors, audit);
        outcome = found.map(|(strengthening, new_mends)| {
            (mutation.strengthening, mends) = (Some(strengthening), new_mends)
        });
    }
    audit.ran(&[Code::SurvivingMutant]);
    survivors
        .into_iter()
        .zip(mends)
        .for_each(|(mutant, mend)| audit.add(Code::SurvivingMutant, &[], mutant.name, &mend));
    audit.validation.mutation = Some(mutation);
    outcome
}

/// Why a program that works for its author may not here.
const ALONE: &str = " (a lone file gets only the headers beside it; for more, give a folder)";

type Built = (String, Option<(Digest, Program)>);

/// Each edit's name, and its code and program if it compiles.
fn build(
    variants: &Variants<'_>,
    grammar: Grammar,
    source: &Path,
    name: &str,
    notes: &mut Vec<Note>,
    (status, stop): (Status<'_>, Stop<'_>),
) -> Result<Vec<Built>, RunError> {
    let mut edits = Vec::new();
    let is_folder = source.is_dir();
    for (index, path, text) in variants.own_files(is_folder) {
        // A lone source may be built under another name.
        let file = source.file_name().filter(|_| !is_folder).unwrap_or(path.as_os_str()).display();
        let found = grammar.edits(text).with_context(|| format!("cannot mutate {file}"))?;
        edits.extend(found.into_iter().map(|edit| {
            (index, text, format!("{file}:{}:{}: {}", edit.line, edit.column, edit.difference), edit)
        }));
    }
    let step = edits.len().div_ceil(MOST_MUTANTS).max(1);
    notes.extend((step > 1).then(|| {
        Note::info(format!("{name} has {} possible mutants, so one in {step} was tried", edits.len()))
    }));
    let (count, done) = (edits.len().div_ceil(step), AtomicUsize::new(0));
    parallel::try_map(edits.into_iter().step_by(step), |(index, text, name, edit)| {
        status(format!("Building mutants: {} of {count}", done.fetch_add(1, Relaxed) + 1));
        let changed = [&text[..edit.range.start], edit.text.as_bytes(), &text[edit.range.end..]].concat();
        match if stop() {
            Err(RunError::Stopped.into())
        } else {
            variants.build(Some((index, changed)), stop)
        } {
            Ok(variant) => Ok((name, Some((variant.code, variant.program)))),
            Err(BuildError::Compile(_) | BuildError::Missing(_)) => Ok((name, None)),
            Err(BuildError::Run(error)) => Err(error),
        }
    })
}

/// The cases, with what each costs and how many mutants it has killed so far.
struct Hunt(Vec<(usize, Duration, AtomicUsize)>);

impl Hunt {
    /// Refuses a source that fails by itself, since every mutant of it would be killed.
    fn new(
        judging: &Judging<'_>,
        original: usize,
        cases: Vec<usize>,
        name: &str,
        stop: Stop<'_>,
    ) -> Result<Self, RunError> {
        let timed = |index: usize| {
            let judged = judging.attempt(original, &judging.cases.open(index)?, stop);
            let result = judged.result;
            if let Some(error) = judged.error {
                return Err(error.context(format_args!("cannot judge {name} on {}", result.name)));
            }
            match result.verdict {
                Verdict::Accepted => Ok((index, result.wall.unwrap_or_default(), AtomicUsize::new(0))),
                Verdict::JudgeError => Err(RunError::Judge(format!(
                    "cannot judge {name} on {}: {}",
                    result.name, result.message
                ))),
                verdict => {
                    let hint = if verdict == Verdict::RuntimeError { ALONE } else { "" };
                    Err(RunError::Judge(format!(
                        "cannot mutate {name}: it must pass the suite itself, and gets {verdict} on {}{hint}\n{}",
                        result.name, result.message
                    )))
                }
            }
        };
        let timed: Vec<_> = judging.pool.install(|| parallel::map(cases, timed));
        timed.into_iter().collect::<Result<_, _>>().map(Self)
    }

    /// Tries first the cases that have killed the most for their time.
    fn kills(&self, judging: &Judging<'_>, run: usize, stop: Stop<'_>) -> Result<bool, RunError> {
        let mut order = Vec::from_iter(&self.0);
        order.sort_by_cached_key(|(_, cost, kills)| *cost / (kills.load(Relaxed) as u32 + 1));
        for (index, _, kills) in order {
            if is_kill(judging.attempt(run, &judging.cases.open(*index)?, stop))? {
                kills.fetch_add(1, Relaxed);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A checker that breaks on a mutant's output has not accepted it. Any other judge error says nothing of the suite.
fn is_kill(Judged { result, error, .. }: Judged) -> Result<bool, RunError> {
    match (result.verdict, error) {
        (Verdict::Skipped, _) => Err(RunError::Stopped),
        (_, Some(RunError::Jury(_))) => Ok(true),
        (Verdict::JudgeError, _) => {
            Err(RunError::Judge(format!("cannot judge a mutant: {}", result.message)))
        }
        (verdict, _) => Ok(verdict.is_failure()),
    }
}
