//! Builds a source, or finds it already built, and decides whose fault a failure is.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::cache::{self, Build};
use super::source::{Source, SourceFile};
use super::template::Values;
use super::toolchain::Toolchain;
use super::{Builder, depfile};
use crate::content::Content;
use crate::model::{BuildError, Digest, MIB, RunError, Size, Stop, Time, readable};
use crate::process::{Bounds, Ending, Finished, Job, Resource, free_bytes, signal_name, stack_bytes};

const MEMORY: u64 = 2048 * MIB;
const FILES: u64 = 512 * MIB;
const OUTPUT: u64 = 16 * MIB;
/// What the JVM or Node.js holds beside its heap.
const RUNTIME_MIB: u64 = 46;

/// Variables that change what a compiler makes, and that it inherits outside the sandbox.
const SEARCH_VARIABLES: [&str; 7] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "JDK_JAVAC_OPTIONS",
    "GOFLAGS",
    "GOAMD64",
];

impl Builder<'_> {
    pub(super) fn build(
        &self,
        source: &Source<'_>,
        toolchain: &Toolchain<'_>,
        stop: Stop<'_>,
    ) -> Result<Build, BuildError> {
        let key = self.key(source, toolchain);
        if let Some(build) = self.cache().find(key, &source.origin) {
            return Ok(build);
        }
        let timed_out = |result: &Result<(Build, Option<Finished>), RunError>| {
            let Ok((_, Some(Finished { exit, .. }))) = result else { return false };
            matches!(exit.ending, Ending::Exceeded(Resource::Cpu | Resource::Wall) | Ending::Starved)
        };
        let (build, finished) = self.retries.run(|| self.compile(source, toolchain, stop), timed_out).0?;
        let mut read = Vec::new();
        if let Some(finished) = finished {
            if finished.exit.ending != Ending::Exited(0) {
                return Err(self.blame(&finished, &build, toolchain, stop));
            }
            make_executable(&build.products()).context("cannot finish the build")?;
            if !source.language.dependencies.0.is_empty() {
                let rules = finished.output.bytes().context("cannot read the compiler's output")?;
                read = depfile::prerequisites(&rules);
                if read.is_empty() || is_beyond_tracking(source, &rules, &read) {
                    return Ok(build);
                }
                // A copy's own files are all in the key.
                read.retain(|path| source.in_place || path.is_absolute());
            }
        }
        Ok(self.cache().keep(key, build, &source.origin, &read, source.read_at))
    }

    pub(super) fn key(&self, source: &Source<'_>, toolchain: &Toolchain<'_>) -> Digest {
        let language = source.language;
        let recipe =
            (&language.compile, &language.flags, added_flags(source).collect::<Vec<_>>(), &language.env);
        let tools: Vec<_> = toolchain.tools.iter().map(|(_, tool)| tool.identity()).collect();
        let surroundings =
            (self.launchers.is_confined(), source.in_place, SEARCH_VARIABLES.map(std::env::var_os));
        let files = Vec::from_iter(source.files.iter().map(SourceFile::digest));
        let units = Vec::from_iter(source.units().map(Path::as_os_str));
        Digest::cache_key(&(
            recipe,
            tools,
            surroundings,
            files,
            units,
            source.main().ok().map(Path::as_os_str),
        ))
    }

    /// Gives no `Finished` for a language without a compiler.
    fn compile(
        &self,
        source: &Source<'_>,
        toolchain: &Toolchain<'_>,
        stop: Stop<'_>,
    ) -> Result<(Build, Option<Finished>), RunError> {
        let no_room = "cannot make a build folder; free some space or set XDG_CACHE_HOME";
        let build = self.cache().start().context(no_room)?;
        if !source.in_place {
            source.copy_to(&build.sources()).context(no_room)?;
        }
        let language = source.language;
        if language.compile.is_empty() {
            return Ok((build, None));
        }
        // Relative names keep messages short, and builds the same wherever the source lies.
        let values = values(source, &build, Path::new(""), MEMORY)?;
        let mut command = toolchain.command(&language.compile, values, self.launchers.is_confined());
        command.words.extend(added_flags(source).map(Into::into));
        command.folder = Some(if source.in_place { source.origin.clone() } else { build.sources() }.into());
        command.readable.extend(source.readable.iter().cloned().chain([build.sources()]).map(Into::into));
        command.writable = Some(build.products().into());
        let finished = self.launchers.run(Job::new(&command, bounds(language.build_time)), stop)?;
        Ok((build, Some(finished)))
    }

    /// A compiler's words cannot say whose fault it was, since a source can make it say anything.
    /// Whether it can build a program that is known to be right does.
    fn blame(
        &self,
        failed: &Finished,
        build: &Build,
        toolchain: &Toolchain<'_>,
        stop: Stop<'_>,
    ) -> BuildError {
        let language = toolchain.language;
        let said = |finished: &Finished| {
            // Where the compiler lists its dependencies, that is all that its output holds.
            let most = if language.dependencies.0.is_empty() { 16 << 10 } else { 0 };
            let output = finished.output.slice(0, most).unwrap_or_default();
            let stderr = build.without_its_paths(&finished.exit.stderr);
            format!("{}\n{}", readable(&stderr).trim_end(), readable(&output)).trim().to_owned()
        };
        let words = said(failed);
        let over = |what: String| format!("the compiler {what}\n{words}").trim_end().to_owned();
        let message = match failed.exit.ending {
            Ending::Starved => {
                return anyhow!("the machine is too busy to compile; try again when it is quieter").into();
            }
            Ending::Exceeded(Resource::Cpu | Resource::Wall) => {
                over(format!("took more than {}", Time(language.build_time)))
            }
            Ending::Exceeded(Resource::Memory) => over(format!("used more than {} of memory", Size(MEMORY))),
            Ending::Exceeded(Resource::Output) => over(format!("printed more than {}", Size(OUTPUT))),
            Ending::Exceeded(Resource::Files) => over(format!("wrote more than {}", Size(FILES))),
            Ending::Signalled(signal) => over(format!("was killed by {}", signal_name(signal))),
            Ending::Exited(code) if words.is_empty() => over(format!("exited with code {code}")),
            Ending::Exited(_) => words,
        };
        let is_full = |folder: &PathBuf| free_bytes(folder).is_some_and(|free| free < FILES);
        let full = [build.products(), std::env::temp_dir()].into_iter().find(is_full);
        if let Some(folder) = full.filter(|_| message.contains("No space left on device")) {
            return anyhow!("the disk that holds {} is full; free some space", folder.display()).into();
        }
        match Source::sample(language)
            .map(|sample| self.retries.run(|| self.compile(&sample, toolchain, stop), |_| false).0)
        {
            Some(Err(error)) => error.into(),
            Some(Ok((_, Some(sample)))) if sample.exit.ending != Ending::Exited(0) => {
                let (name, words) = (&language.name, said(&sample));
                anyhow!("the {name} toolchain cannot build even a trivial program; check its installation and [languages.{name}]\n{words}").into()
            }
            _ => BuildError::Compile(message),
        }
    }
}

pub(super) fn bounds(time: Duration) -> Bounds {
    Bounds { cpu: time, wall: time, memory: MEMORY, output: OUTPUT, files: FILES }
}

fn added_flags<'a>(source: &Source<'a>) -> impl Iterator<Item = &'a String> {
    let sanitize = if source.is_sanitized { source.language.sanitize.0.as_slice() } else { &[] };
    source.language.dependencies.0.iter().chain(sanitize)
}

/// Whether a build hangs on something that no list of files shows: a variable, or the absence of a header.
fn is_beyond_tracking(source: &Source<'_>, rules: &[u8], read: &[PathBuf]) -> bool {
    let holds = |bytes: &[u8], text: &str| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    let probes = |path: &PathBuf| {
        Content::open(&source.origin.join(path)).and_then(|file| Ok(holds(&file.bytes()?, "__has_include")))
    };
    let mut own_files = read.iter().filter(|path| source.in_place && path.is_relative());
    holds(rules, "# env-dep:") || own_files.any(|path| probes(path).unwrap_or(true))
}

/// The placeholders' values, with the source's files below `folder`.
pub fn values(source: &Source<'_>, build: &Build, folder: &Path, memory: u64) -> anyhow::Result<Values> {
    // A name must not pass for an option, or for a file of options.
    let is_odd = |path: &Path| matches!(path.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@'));
    let word = |path: &Path| {
        OsString::from(folder.join(if is_odd(path) { Path::new(".").join(path) } else { path.into() }))
    };
    let main = source.start()?.map(word).into_iter().collect();
    let start_folder = source.main().ok().and_then(Path::parent).unwrap_or(Path::new(""));
    // A runtime must notice that it is out of stack a little before the kernel does. Java takes 1 GiB at most.
    let stack_kib = (stack_bytes(memory) / 1024 * 9 / 10).clamp(256, 1 << 20);
    // And it must collect its garbage before that and its own size together pass the limit.
    let heap_mib = (memory / MIB * 49 / 50).saturating_sub(RUNTIME_MIB).max(16);
    Ok(vec![
        ("{main}", main),
        ("{folder}", vec![folder.join(".").join(start_folder).into()]),
        ("{sources}", source.units().map(word).collect()),
        ("{build}", vec![build.products().into()]),
        ("{class}", source.class.iter().map(Into::into).collect()),
        ("{heap_mib}", vec![heap_mib.to_string().into()]),
        ("{stack_kib}", vec![stack_kib.to_string().into()]),
    ])
}

/// A confined linker cannot change a file's mode.
pub(super) fn make_executable(folder: &Path) -> anyhow::Result<()> {
    for file in cache::files_in(folder).context("cannot list what the compiler made")? {
        fs::set_permissions(folder.join(file), Permissions::from_mode(0o700))?;
    }
    Ok(())
}
