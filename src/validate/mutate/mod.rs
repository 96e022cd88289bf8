//! Puts small faults into a right program, to see which of them the suite lets pass.

mod edits;
mod narrowing;
mod ranges;
mod strengthen;
mod survivors;

use std::cmp::Ordering;
use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Context;

use super::{Audit, MutationPlan, Subject};
use crate::judge::{Engine, Judged, Setup, Workspace};
use crate::model::{
    BuildError, CaseId, CaseResult, Code, Mutation, Note, RunError, SharedSort, Stop, Verdict,
};
use crate::parallel;
use crate::program::{Origin, Prepared, SourceFile, Variant, Variants};
use crate::strategy::Built;
use edits::{Edit, Grammar};
use strengthen::Strengthened;
use survivors::{Source, Suspicion, suspicions};

const MAX_MUTANTS: usize = 2_000;

struct Mutant<'a> {
    /// The name holds the mutant's position, and its difference from the source.
    name: String,
    edit: Edit,
    /// The edit has been made in this file.
    file: SourceFile,
    runner: Built<'a>,
}

pub fn check(subject: Subject<'_>, plan: &MutationPlan<'_>, audit: &mut Audit<'_>) -> Result<(), RunError> {
    let Subject { problem, suite, status, stop, .. } = subject;
    let workspace =
        Workspace::new(Setup { problem, options: &plan.options, suite }, std::slice::from_ref(&plan.source))?;
    let (builder, name) = (workspace.builder(), &plan.source.name);
    let engine = Engine::without_strategies(&workspace, stop)?;
    let Some(Origin::Path { path, language, arguments }) = plan.source.origin() else {
        return Err(RunError::Judge(format!(
            "cannot mutate {name}: it is no source; give a source file or folder"
        )));
    };
    if !arguments.is_empty() {
        return Err(RunError::Judge(format!("cannot mutate {name}: it has `args`; give the source's path")));
    }
    status("Building the source to mutate".to_owned());
    let Prepared { variants, original } =
        Variants::prepare(&builder, path, language.as_deref(), problem.limits(), stop).map_err(|error| {
            match error {
                BuildError::Compile(output) | BuildError::Missing(output) => RunError::Judge(format!(
                    "cannot mutate {name}: it does not compile{LONE_FILE_HINT}\n{output}"
                )),
                BuildError::Run(error) => error.context(format_args!("cannot mutate {name}")),
            }
        })?;
    let grammar = Grammar::of(variants.language());
    let grammar = grammar
        .with_context(|| format!("cannot mutate {name}: only C, C++, Python, Java and Rust can be"))?;
    let (original_code, original) = (original.code, &Ok(workspace.runner_of(original.program, stop)?));
    // A source that disputes an answer may be the one that is wrong, and it would then write wrong answers.
    let disputed = audit.findings.iter().filter(|finding| finding.code == Code::DisputedAnswer);
    let disputed: HashSet<_> = disputed.flat_map(|finding| &finding.cases).collect();
    let to_pass = suite.ids().filter(|&id| audit.is_usable[id] || disputed.contains(&suite.cases[id].name));
    let mut probes = Probes::new(&engine, original, to_pass.collect(), name, stop)?;
    probes.0.retain(|probe| audit.is_usable[probe.case]);
    if probes.0.is_empty() {
        return Err(RunError::Judge(format!("cannot mutate {name}: the suite has no valid case")));
    }

    let mut mutation =
        Mutation { source: name.clone(), sandbox: plan.options.is_confined(), ..Mutation::default() };
    let built = engine.pool.install(|| build(&variants, grammar, path, name, &mut audit.notes, subject))?;
    let (mut mutants, mut codes) = (Vec::new(), HashSet::from([original_code]));
    for Candidate { name, edit, file, variant } in built {
        match variant {
            Some(Variant { code, program }) if codes.insert(code) => {
                mutants.push(Mutant { name, edit, file, runner: Ok(workspace.runner_of(program, stop)?) })
            }
            Some(_) => mutation.same_code += 1,
            None => mutation.not_compiled += 1,
        }
    }
    if mutants.is_empty() {
        return Err(RunError::Judge(format!("cannot mutate {name}: there is nothing in it to change")));
    }

    let (count, judged) = (mutants.len(), AtomicUsize::new(0));
    let is_killed = |mutant: &Mutant<'_>| {
        status(format!("Judging mutants: {} of {count}", judged.fetch_add(1, Relaxed) + 1));
        probes.kills(&engine, &mutant.runner, stop)
    };
    let killed = engine.pool.install(|| parallel::try_map(&mutants, is_killed))?;
    let survivors = Vec::from_iter(
        mutants.into_iter().zip(killed).filter_map(|(mutant, is_killed)| (!is_killed).then_some(mutant)),
    );
    (mutation.killed, mutation.survived) = (count - survivors.len(), survivors.len());
    let source = Source {
        path,
        language: language.as_deref(),
        can_be_sanitized: !variants.language().sanitize.0.is_empty(),
    };
    let suspicions = suspicions(subject, plan, &source, &probes, &survivors, audit)?;
    let mut ranked = Vec::from_iter(suspicions.into_iter().zip(survivors));
    ranked.order_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    let (suspicions, survivors): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
    mutation.undefined = suspicions.iter().filter(|&&suspicion| suspicion == Suspicion::Undefined).count();
    mutation.within_bounds = suspicions.iter().filter(|&&suspicion| suspicion > Suspicion::Undefined).count();
    let (mut fixes, mut outcome) =
        (Vec::from_iter(suspicions.iter().map(|suspicion| suspicion.advice())), Ok(()));
    if let Some(strengthen) = &plan.strengthen {
        let found = strengthen.against(subject, &engine, original, &survivors, audit);
        outcome = found.map(|Strengthened { strengthening, fixes: found }| {
            let equivalent = format!(
                "possibly equivalent to the source: none of {} generated inputs kills it",
                strengthening.inputs
            );
            for ((fix, found), suspicion) in fixes.iter_mut().zip(found).zip(&suspicions) {
                *fix = found
                    .or((*suspicion < Suspicion::Undefined).then(|| equivalent.clone()))
                    .unwrap_or(fix.clone());
            }
            mutation.strengthening = Some(strengthening);
        });
    }
    audit.ran(&[Code::SurvivingMutant]);
    for (survivor, fix) in survivors.into_iter().zip(&fixes) {
        audit.add(Code::SurvivingMutant, &[], survivor.name, fix);
    }
    audit.validation.mutation = Some(mutation);
    outcome
}

/// This hint says why a program that works for its author may not work here.
const LONE_FILE_HINT: &str = " (a lone file gets only the headers beside it; for more, give a folder)";

/// A candidate is one edit of the source, with its program if it compiles.
struct Candidate {
    name: String,
    edit: Edit,
    file: SourceFile,
    variant: Option<Variant>,
}

fn build(
    variants: &Variants<'_>,
    grammar: Grammar,
    source: &Path,
    name: &str,
    notes: &mut Vec<Note>,
    Subject { status, stop, .. }: Subject<'_>,
) -> Result<Vec<Candidate>, RunError> {
    let mut edits = Vec::new();
    let is_folder = source.is_dir();
    for own @ SourceFile { path, bytes, .. } in variants.own_files(is_folder) {
        // A lone source may be built under another name.
        let file = source.file_name().filter(|_| !is_folder).unwrap_or(path.as_os_str()).display();
        let found = grammar.edits(bytes).with_context(|| format!("cannot mutate {file}"))?;
        edits.extend(
            found.into_iter().map(|edit| {
                (own, format!("{file}:{}:{}: {}", edit.line, edit.column, edit.difference), edit)
            }),
        );
    }
    let step = edits.len().div_ceil(MAX_MUTANTS).max(1);
    notes.extend((step > 1).then(|| {
        Note::info(format!("{name} has {} possible mutants, so one in {step} was tried", edits.len()))
    }));
    let (count, done) = (edits.len().div_ceil(step), AtomicUsize::new(0));
    parallel::try_map(edits.into_iter().step_by(step), |(own, name, edit)| {
        status(format!("Building mutants: {} of {count}", done.fetch_add(1, Relaxed) + 1));
        let mut file = own.clone();
        file.bytes.splice(edit.range.clone(), edit.text.bytes());
        if stop() {
            return Err(RunError::Stopped);
        }
        match variants.build(Some(&file), stop) {
            Ok(variant) => Ok(Candidate { name, edit, file, variant: Some(variant) }),
            Err(BuildError::Compile(_) | BuildError::Missing(_)) => {
                Ok(Candidate { name, edit, file, variant: None })
            }
            Err(BuildError::Run(error)) => Err(error),
        }
    })
}

struct Probes(Vec<Probe>);

struct Probe {
    case: CaseId,
    cost: Duration,
    /// The case has killed this many mutants so far.
    kills: AtomicUsize,
}

impl Probes {
    /// Times the source on each case. It refuses a source that fails, since every mutant would be killed.
    fn new(
        engine: &Engine<'_>,
        original: &Built<'_>,
        cases: Vec<CaseId>,
        name: &str,
        stop: Stop<'_>,
    ) -> Result<Self, RunError> {
        let timed = |id: CaseId| {
            let Judged { result, error, .. } = engine.attempt(original, &engine.cases.open(id)?, stop);
            let CaseResult { name: case, verdict, message, wall, .. } = result;
            if let Some(error) = error {
                return Err(error.context(format_args!("cannot judge {name} on {case}")));
            }
            let hint = if verdict == Verdict::RuntimeError { LONE_FILE_HINT } else { "" };
            match verdict {
                Verdict::Accepted => Ok(Probe { case: id, cost: wall.unwrap_or_default(), kills: 0.into() }),
                Verdict::JudgeError => {
                    Err(RunError::Judge(format!("cannot judge {name} on {case}: {message}")))
                }
                _ => Err(RunError::Judge(format!(
                    "cannot mutate {name}: it must pass the suite itself, and gets {verdict} on {case}{hint}\n{message}"
                ))),
            }
        };
        let timed: Vec<_> = engine.pool.install(|| parallel::map(cases, timed));
        timed.into_iter().collect::<Result<_, _>>().map(Self)
    }

    fn cases(&self) -> impl Iterator<Item = CaseId> {
        self.0.iter().map(|probe| probe.case)
    }

    /// Tries first the cases that have killed the most for their time.
    fn kills(&self, engine: &Engine<'_>, mutant: &Built<'_>, stop: Stop<'_>) -> Result<bool, RunError> {
        let mut order = Vec::from_iter(&self.0);
        order.sort_by_cached_key(|Probe { cost, kills, .. }| *cost / (kills.load(Relaxed) as u32 + 1));
        for Probe { case, kills, .. } in order {
            if is_kill(engine.attempt(mutant, &engine.cases.open(*case)?, stop))? {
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
