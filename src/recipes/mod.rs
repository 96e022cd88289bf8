//! Makes the cases that a problem describes: each input from its generator, checked by the validators, and answered by a
//! right solution. Every step is cached under all that it depends on, so only what has changed is done again.

mod cache;
mod files;
mod maker;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::judge::{Engine, Setup, Workspace, thread_pool};
use crate::model::{Limits, MIB, RunError, Status, Stop, unless_stopped};
use crate::options::RunOptions;
use crate::parallel;
use crate::problem::{Cases, InputOrigin, Problem, ProblemLimits, Recipe, TimeLimit};
use crate::program::Origin;
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;
use cache::Cache;
pub use files::{Difference, differences, leftovers};
use maker::Maker;

/// Generators and the answering solution get at least this much. Whether that keeps to the real limits is for judging to say.
const LEAST_LIMITS: Limits =
    Limits { time: Duration::from_secs(60), memory: 2048 * MIB, output: Some(1024 * MIB) };

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Judging,
    /// `validate` checks the inputs and the answers itself, and says more of them.
    Validating,
    /// Every case is made, whatever files there are.
    Building,
}

pub struct Request<'a> {
    pub purpose: Purpose,
    /// This gives the strategies that answer a suite that is no package. It is called only if some case needs an answer.
    pub references: &'a dyn Fn() -> anyhow::Result<Vec<Strategy>>,
    pub status: Status<'a>,
    pub stop: Stop<'a>,
}

/// A job is a recipe that has to be followed.
struct Job<'a> {
    recipe: &'a Recipe,
    /// The input is this file in the suite, which only lacks its answer.
    existing: Option<PathBuf>,
}

/// Returns the problem with its selected cases made. A case that cannot be made has a fault, which keeps it from being judged.
pub fn make_cases(problem: &Problem, options: &RunOptions, request: &Request<'_>) -> anyhow::Result<Problem> {
    let Request { purpose, status, stop, .. } = *request;
    let jobs = jobs(&problem.cases, options, purpose);
    if jobs.is_empty() {
        return Ok(problem.clone());
    }
    status("Building the programs that make the cases".to_owned());
    let references = references(problem, &jobs, request)?;
    let calls = jobs.iter().filter(|job| job.existing.is_none()).filter_map(|job| match &job.recipe.origin {
        InputOrigin::Generated { call, .. } => Some(&*call.program),
        InputOrigin::File(_) => None,
    });
    let generators: BTreeSet<&Path> = calls.collect();
    let RunOptions { jobs: threads, sandbox, sandbox_read, secrets, .. } = options.clone();
    let options = &RunOptions {
        jobs: threads,
        sandbox,
        sandbox_read,
        secrets,
        validates_inputs: true,
        ..RunOptions::default()
    };
    let generous = &for_making(problem, generators.first().copied(), references.len(), purpose);
    let suite = Suite::default();
    let workspace = Workspace::new(Setup { problem: generous, options, suite: &suite }, &references)?;

    let build = |path| Ok::<_, RunError>((path, workspace.build_generator(path, stop)?));
    let (engine, generators) = thread_pool(threads + 1)?
        .join(|| Engine::build(&workspace, stop), || parallel::try_map(generators, build));
    let engine = &engine?;
    let maker =
        generators.and_then(|built| Maker::new(engine, BTreeMap::from_iter(built), Cache::open()?, stop));
    let made = unless_stopped(maker)?.map(|maker| engine.pool.install(|| maker.make(&jobs, status)));
    let mut problem = problem.clone();
    problem.cases.made = made.unwrap_or_default();
    Ok(problem)
}

fn jobs<'a>(cases: &'a Cases, options: &RunOptions, purpose: Purpose) -> Vec<Job<'a>> {
    let trusts_files = cases.description.trusts_files && purpose != Purpose::Building;
    let existing =
        |path: &String| Some(cases.folder().join(path)).filter(|path| trusts_files && path.exists());
    let job = |recipe: &'a Recipe| {
        let input = existing(&recipe.input);
        let is_whole = input.is_some() && recipe.answer.as_ref().is_none_or(|path| existing(path).is_some());
        (!is_whole).then_some(Job { recipe, existing: input })
    };
    let selected =
        cases.description.recipes.iter().filter(|recipe| options.selection.filter.matches(&recipe.name));
    selected.filter_map(job).collect()
}

/// The first gives the answers, and the others must agree with it.
fn references(problem: &Problem, jobs: &[Job<'_>], request: &Request<'_>) -> anyhow::Result<Vec<Strategy>> {
    let Some(job) = jobs.iter().find(|job| job.recipe.answer.is_some()) else { return Ok(Vec::new()) };
    let lacking = || format!("{} has no answer yet", job.recipe.name);
    let Some(package) = &problem.package else {
        let mut all = (request.references)().with_context(lacking)?;
        all.truncate(if request.purpose == Purpose::Validating { 1 } else { usize::MAX });
        return Ok(all);
    };
    let path = problem.cases.description.solution.clone().unwrap_or_default();
    ensure!(path.exists(), "{}, and the package has no main solution to give it; add one", lacking());
    let name = path.strip_prefix(&package.conventions.folder).unwrap_or(&path).display().to_string();
    Ok(vec![Strategy { name, kind: Kind::Program(Origin::at(path, None)) }])
}

/// Raises the limits, and leaves out the programs that would be built for nothing.
fn for_making(problem: &Problem, generator: Option<&Path>, references: usize, purpose: Purpose) -> Problem {
    let raised = |own: Limits| Limits {
        time: LEAST_LIMITS.time.max(own.time * 2),
        memory: LEAST_LIMITS.memory.max(own.memory),
        output: LEAST_LIMITS.output.max(own.output),
    };
    let Limits { time, memory, output } = raised(problem.limits());
    let mut problem =
        Problem { limits: ProblemLimits { time: TimeLimit::Fixed(time), memory, output }, ..problem.clone() };
    problem.check.limits = raised(problem.check.limits);
    problem.check.values = None;
    if problem.package.is_some() {
        problem.file_io = problem.cases.description.file_io.clone();
    }
    // With a generator of its own, the problem is confined even if it has no other program.
    problem.inputs.generator = generator.map(Into::into);
    if references < 2 && problem.check.interactor.is_none() {
        problem.check.checkers.clear();
    }
    if purpose == Purpose::Validating {
        problem.inputs.validators.clear();
        problem.built_in = None;
    }
    problem
}
