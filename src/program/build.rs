//! Builds a program, or finds it already built, and decides whose fault a failure is.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, bail};

use super::Builder;
use super::cache::{self, Build};
use super::shortcuts::Shortcut;
use crate::model::{BuildError, Digest, MIB, RunError, Size, Stop, Time, readable};
use crate::process::{
    Argument, Bounds, Command, Ending, Finished, Job, Resource, Variable, free_bytes, signal_name,
};

pub const MEMORY: u64 = 2048 * MIB;
const FILES: u64 = 512 * MIB;
const OUTPUT: u64 = 16 * MIB;
pub const NO_ROOM: &str = "cannot make a build folder; free some space or set XDG_CACHE_HOME";

/// A recipe is one way to build a program: with its language's compiler, its own script, or the teacher's line.
pub trait Recipe {
    /// Returns a key that covers everything that goes into the build and is known before it starts.
    fn key(&self) -> Digest;

    /// Returns the folder that the source came from.
    fn origin(&self) -> &Path;

    /// Returns when the source was read. A build is not cached if one of its files has changed since.
    fn read_at(&self) -> SystemTime {
        SystemTime::now()
    }

    /// Puts the source in an empty build, and returns what to run there, if anything.
    fn prepare(&self, build: &Build) -> anyhow::Result<Option<Step>>;

    /// Returns the other files that a successful step read, or `None` if the build cannot be cached.
    fn files_read(&self, build: &Build, finished: Option<&Finished>) -> anyhow::Result<Option<Vec<PathBuf>>>;

    /// Fails if the tools cannot build even a program that is known to be right.
    fn check_tools(&self, _: &Builder<'_>, _: Stop<'_>) -> Result<(), RunError> {
        Ok(())
    }
}

pub struct Step {
    /// Messages refer to the command by this name, such as `compiler`.
    pub name: &'static str,
    pub command: Command,
    pub time: Duration,
    /// If set, the step's standard output is for people, and not a list of dependencies.
    pub shows_output: bool,
    /// If set, what the step prints is enough to explain an exit code.
    pub explains_itself: bool,
    /// The build has failed unless it leaves a file of this name.
    pub product: Option<&'static str>,
    /// If set, the step works in a private copy of the sources, and all that it leaves there is what it made.
    pub is_on_a_copy: bool,
}

pub struct Outcome {
    build: Build,
    ran: Option<StepRun>,
}

struct StepRun {
    step: Step,
    finished: Finished,
}

/// Threads that want the same build take turns, so that the first makes it and the rest find it.
struct Building(Digest);

static BUILDING: Mutex<Vec<Digest>> = Mutex::new(Vec::new());
static BUILT: Condvar = Condvar::new();

impl Building {
    fn wait_for(key: Digest) -> Self {
        let keys = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
        BUILT.wait_while(keys, |keys| keys.contains(&key)).unwrap_or_else(PoisonError::into_inner).push(key);
        Self(key)
    }
}

impl Drop for Building {
    fn drop(&mut self) {
        BUILDING.lock().unwrap_or_else(PoisonError::into_inner).retain(|key| *key != self.0);
        BUILT.notify_all();
    }
}

impl Builder<'_> {
    pub(super) fn build(&self, recipe: &dyn Recipe, stop: Stop<'_>) -> Result<Build, BuildError> {
        self.build_with(recipe, &|| None, stop)
    }

    /// `shortcut` is called only if the build is not in the cache.
    pub(super) fn build_with(
        &self,
        recipe: &dyn Recipe,
        shortcut: &dyn Fn() -> Option<Shortcut>,
        stop: Stop<'_>,
    ) -> Result<Build, BuildError> {
        let key = recipe.key();
        let cached = || self.cache().find(key, recipe.origin());
        if let Some(build) = cached() {
            return Ok(build);
        }
        let _turn = Building::wait_for(key);
        if let Some(build) = cached() {
            return Ok(build);
        }
        let mut shortcut = shortcut();
        let mut outcome = self.run_recipe(recipe, shortcut.as_ref(), stop)?;
        if outcome.has_failed_by_itself() && shortcut.take().is_some() {
            outcome = self.run_recipe(recipe, None, stop)?;
        }
        if let Some(message) = outcome.failure()? {
            // A compiler's output cannot say whose fault it was, since a source can make it print anything.
            recipe.check_tools(self, stop)?;
            return Err(BuildError::Compile(message));
        }
        let Outcome { build, ran } = outcome;
        make_executable(&build.products()).context("cannot finish the build")?;
        Ok(match recipe.files_read(&build, ran.as_ref().map(|ran| &ran.finished))? {
            Some(mut read) => {
                if let Some(Shortcut { shared, .. }) = &shortcut {
                    read.retain(|path| !path.starts_with(&shared.products));
                    read.extend_from_slice(&shared.read);
                }
                self.cache().keep(key, build, recipe, &read)
            }
            None => build,
        })
    }

    /// Runs a recipe. A build that runs out of time is tried once more, alone on the machine.
    pub(super) fn run_recipe(
        &self,
        recipe: &dyn Recipe,
        shortcut: Option<&Shortcut>,
        stop: Stop<'_>,
    ) -> Result<Outcome, RunError> {
        let attempt = || {
            let build = self.cache().start().context(NO_ROOM)?;
            let Some(mut step) = recipe.prepare(&build)? else { return Ok(Outcome { build, ran: None }) };
            let (sources, products) = ([build.sources()], build.products());
            step.command.writable = (!step.is_on_a_copy).then(|| products.clone().into());
            let bounds =
                Bounds { cpu: step.time, wall: step.time, memory: MEMORY, output: OUTPUT, files: FILES };
            if let Some(Shortcut { shared, words, .. }) = shortcut {
                step.command.words.extend_from_slice(words);
                step.command.readable.push(shared.products.clone().into());
            }
            let variable = shortcut.and_then(|shortcut| shortcut.variable.as_ref());
            let variable =
                variable.map(|own| Variable { name: own.name, value: Argument::Private(own.folder) });
            let links = shortcut.map_or(&[][..], |shortcut| &shortcut.links);
            let job = Job { links, variables: variable.as_slice(), ..Job::new(&step.command, bounds) };
            let job = if step.is_on_a_copy {
                Job { copied_from: &sources, copied_to: Some(&products), ..job }
            } else {
                job
            };
            let finished = self.launchers.run(job, stop)?;
            Ok(Outcome { build, ran: Some(StepRun { step, finished }) })
        };
        let timed_out = |outcome: &Result<Outcome, RunError>| {
            let Ok(Outcome { ran: Some(StepRun { finished, .. }), .. }) = outcome else { return false };
            matches!(finished.exit.ending, Ending::Exceeded(Resource::Cpu | Resource::Wall) | Ending::Starved)
        };
        self.retries.run(attempt, timed_out).result
    }
}

impl Outcome {
    /// A step that ran out of time would do so again without its shortcut.
    fn has_failed_by_itself(&self) -> bool {
        let ending = self.ran.as_ref().map_or(Ending::Exited(0), |ran| ran.finished.exit.ending);
        !matches!(
            ending,
            Ending::Exited(0) | Ending::Exceeded(Resource::Cpu | Resource::Wall) | Ending::Starved
        )
    }

    /// Returns why the step failed, if it did, or an error if the machine was at fault.
    pub fn failure(&self) -> anyhow::Result<Option<String>> {
        let Some(StepRun { step, finished }) = &self.ran else { return Ok(None) };
        let Finished { exit, output, .. } = finished;
        let output = output.slice(0, if step.shows_output { 16 << 10 } else { 0 }).unwrap_or_default();
        let stderr = self.build.without_its_paths(&exit.stderr);
        let printed = format!("{}\n{}", readable(&output).trim_end(), readable(&stderr)).trim().to_owned();
        let ended = |how: String| format!("the {} {how}\n{printed}", step.name).trim_end().to_owned();
        let message = match exit.ending {
            Ending::Exited(0) => match step.product {
                Some(name) if !self.build.products().join(name).is_file() => {
                    ended(format!("left no file called `{name}`"))
                }
                _ => return Ok(None),
            },
            Ending::Starved => bail!("the machine is too busy to compile; try again when it is quieter"),
            Ending::Exceeded(Resource::Cpu | Resource::Wall) => {
                ended(format!("took more than {}", Time(step.time)))
            }
            Ending::Exceeded(Resource::Memory) => ended(format!("used more than {} of memory", Size(MEMORY))),
            Ending::Exceeded(Resource::Output) => ended(format!("printed more than {}", Size(OUTPUT))),
            Ending::Exceeded(Resource::Files) => ended(format!("wrote more than {}", Size(FILES))),
            Ending::Signalled(signal) => ended(format!("was killed by {}", signal_name(signal))),
            Ending::Exited(_) if step.explains_itself && !printed.is_empty() => printed,
            Ending::Exited(code) => ended(format!("exited with code {code}")),
        };
        let is_full = |folder: &PathBuf| free_bytes(folder).is_some_and(|free| free < FILES);
        let full = [self.build.products(), std::env::temp_dir()].into_iter().find(is_full);
        match full.filter(|_| message.contains("No space left on device")) {
            Some(folder) => bail!("the disk that holds {} is full; free some space", folder.display()),
            None => Ok(Some(message)),
        }
    }
}

/// Makes every file executable, since a confined linker cannot change a file's mode.
pub fn make_executable(folder: &Path) -> anyhow::Result<()> {
    for file in cache::files_in(folder).context("cannot list what the compiler made")? {
        fs::set_permissions(folder.join(file), Permissions::from_mode(0o700))?;
    }
    Ok(())
}

#[test]
fn a_starved_build_is_never_the_sources_fault() {
    let failure = |name, ending| {
        let step = Step {
            name,
            command: Command::default(),
            time: Duration::from_secs(1),
            shows_output: true,
            explains_itself: false,
            product: None,
            is_on_a_copy: false,
        };
        let exit = crate::process::Exit::timed(ending, Duration::ZERO, Duration::ZERO);
        let finished = Finished { exit, output: Default::default(), stderr: None, taken: Vec::new() };
        Outcome { build: Build::Cached("none".into()), ran: Some(StepRun { step, finished }) }.failure().ok()
    };
    assert_eq!(failure("build script", Ending::Starved), None);
    assert_eq!(
        failure("build script", Ending::Exited(2)),
        Some(Some("the build script exited with code 2".into()))
    );
}
