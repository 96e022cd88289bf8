//! Writes new cases: each input from a seed, checked, and answered by a reference.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::content::Content;
use crate::judge::{Engine, Setup, Workspace};
use crate::model::{CaseResult, Note, RunError, Status, Stop, StrategyId, Verdict};
use crate::parallel;
use crate::strategy::Strategy;
use crate::trial::{Saver, Trials, layout_warning};

const BATCH: u64 = 64;
/// A generator that gives nothing new for this many seeds on end is taken to have no more.
const MAX_REPEATS: u64 = 200;

pub struct GenerateOptions<'a> {
    pub folder: &'a Path,
    pub first_seed: u64,
    pub count: u64,
    pub overwrite: bool,
    /// This function replaces the generator, and its inputs are trusted to be valid.
    pub maker: Option<&'a (dyn Fn(u64) -> Vec<u8> + Sync)>,
}

pub struct Written {
    pub last_seed: u64,
    pub notes: Vec<Note>,
}

/// Writes cases whose answers come from the first of `references`. No other may contradict it.
/// All the cases are made before any is put in the folder, so a failure leaves it as it was.
pub fn generate(
    references: &[Strategy],
    setup: Setup<'_>,
    request: &GenerateOptions<'_>,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Written> {
    let (workspace, problem) = (Workspace::new(setup, references)?, setup.problem);
    let engine = Engine::build(&workspace, stop)?;
    let trials = Trials::prepare(&engine, &engine.runners[0], stop).map_err(as_error)?;
    let make_case = |seed: u64| {
        let input = request
            .maker
            .map_or_else(|| trials.generate(seed, stop), |make| Ok(Content::Bytes(make(seed))))?;
        let mut case = trials.case_of(&format!("seed-{seed}"), input)?;
        if request.maker.is_none() || !trials.validators.programs.is_empty() {
            trials.ensure_legal(&case, stop)?;
        }
        trials.answer(&mut case, stop).and_then(|()| trials.ensure_reference_passes(&case, stop))?;
        for strategy in StrategyId::all(references.len()).skip(1) {
            let CaseResult { verdict, message, .. } =
                engine.attempt(&engine.runners[strategy], &case, stop).result;
            if matches!(verdict, Verdict::WrongAnswer | Verdict::PartialCredit) {
                return Err(RunError::Judge(format!(
                    "{} and {} should both be right, and differ ({message}); choose one with -s",
                    references[0].name, references[strategy].name
                )));
            }
        }
        Ok(case)
    };

    let target = Saver::new(request.folder, problem);
    // Drafts are on the same disk, so that they can be renamed into place. A suite ignores this name.
    let nearest = request.folder.ancestors().find(|above| above.is_dir()).unwrap_or(Path::new("."));
    let drafts = tempfile::Builder::new().prefix(".docket-").tempdir_in(nearest)?;
    let mut has_answers = problem.check.is_dialogue();
    let (mut seen, mut names) = (HashSet::new(), Vec::new());
    let (mut next, mut last_seed) = (request.first_seed, request.first_seed);
    while (names.len() as u64) < request.count {
        status(format!("Generating: {} of {}", names.len(), request.count));
        ensure!(
            next - last_seed <= MAX_REPEATS,
            "the generator gave only {} different inputs, so nothing was written; it has no more, or ignores its seed (its first argument)",
            names.len()
        );
        let seeds = next..next + BATCH.min(request.count - names.len() as u64);
        let batch = engine.pool.install(|| parallel::map(seeds.clone(), make_case));
        next = seeds.end;
        for (seed, case) in seeds.zip(batch) {
            let case = case
                .map_err(as_error)
                .with_context(|| format!("nothing was written, since seed {seed} failed"))?;
            if seen.insert(case.input.digest()?) {
                if let Some(file) = target.existing_files(&case.name).next().filter(|_| !request.overwrite) {
                    bail!(
                        "{} is there already, so nothing was written; give another --seed or --out, or --overwrite",
                        file.display()
                    );
                }
                Saver::new(drafts.path(), problem).save(&case.name, &case)?;
                has_answers |= case.answer.is_some_and(|answer| answer.len() > 0);
                names.push(case.name);
                last_seed = seed;
            }
        }
    }
    fs::create_dir_all(request.folder)
        .with_context(|| format!("cannot make {}", request.folder.display()))?;
    for name in &names {
        // An old `.ans` would outrank the new `.out`.
        let moved = |file: String| fs::rename(drafts.path().join(&file), request.folder.join(file));
        let is_drafted = |file: &String| drafts.path().join(file).exists();
        let placed = target.existing_files(name).try_for_each(fs::remove_file).and_then(|()| {
            ["out", "in"]
                .map(|end| format!("{name}.{end}"))
                .into_iter()
                .filter(is_drafted)
                .try_for_each(moved)
        });
        placed.with_context(|| format!("cannot write {name} in {}", request.folder.display()))?;
    }

    let repeats = last_seed - request.first_seed + 1 - request.count;
    let notes = [
        request.maker.is_none().then(|| trials.seed_warning(request.first_seed, stop)).flatten(),
        (!trials.validators.exist())
            .then(|| Note::info("there is no --validator, so the inputs were not checked")),
        (!has_answers).then(|| {
            Note::warning(format!("{} printed nothing, so every answer is empty", references[0].name))
        }),
        layout_warning(problem),
        (repeats > 0).then(|| Note::info(format!("seeds that repeated an input were skipped: {repeats}"))),
    ];
    Ok(Written { last_seed, notes: notes.into_iter().flatten().collect() })
}

fn as_error(error: RunError) -> anyhow::Error {
    anyhow::anyhow!(error.cause().unwrap_or("interrupted".to_owned()))
}
