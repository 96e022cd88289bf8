//! The recipe that builds a source with its language's compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, anyhow};

use super::build::{MEMORY, NO_ROOM, Recipe, Step};
use super::cache::Build;
use super::files::SourceFile;
use super::source::Source;
use super::toolchain::Toolchain;
use super::{Builder, contains, depfile};
use crate::content::Content;
use crate::language::Values;
use crate::model::{Digest, MIB, RunError, Stop};
use crate::process::{Finished, stack_bytes};

/// The JVM and Node.js use this much memory beside their heap.
const RUNTIME_MIB: u64 = 46;

/// These variables change what a compiler makes, and it inherits them outside the sandbox.
pub const SEARCH_VARIABLES: [&str; 7] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "JDK_JAVAC_OPTIONS",
    "GOFLAGS",
    "GOAMD64",
];

pub struct Compile<'a> {
    pub source: &'a Source<'a>,
    pub toolchain: &'a Toolchain<'a>,
    pub is_confined: bool,
}

impl Compile<'_> {
    /// Returns a key for all that goes into a build but its source.
    pub fn conditions(&self) -> Digest {
        let (source, language) = (self.source, self.source.language);
        let command =
            (&language.compile, &language.flags, Vec::from_iter(added_flags(source)), &language.env);
        let tools = Vec::from_iter(self.toolchain.tools.iter().map(|(_, tool)| tool.identity()));
        Digest::cache_key(&(command, tools, self.is_confined, SEARCH_VARIABLES.map(std::env::var_os)))
    }
}

impl Recipe for Compile<'_> {
    fn key(&self) -> Digest {
        let source = self.source;
        let files = Vec::from_iter(source.files.iter().map(SourceFile::digest));
        let units = Vec::from_iter(source.units().map(Path::as_os_str));
        let main = source.main().ok().map(Path::as_os_str);
        Digest::cache_key(&(self.conditions(), source.in_place, files, units, main, &source.libraries))
    }

    fn origin(&self) -> &Path {
        &self.source.origin
    }

    fn read_at(&self) -> SystemTime {
        self.source.read_at
    }

    fn prepare(&self, build: &Build) -> anyhow::Result<Option<Step>> {
        let (source, language) = (self.source, self.source.language);
        if !source.in_place {
            source.files.iter().try_for_each(|file| file.copy_to(&build.sources())).context(NO_ROOM)?;
        }
        if language.compile.is_empty() {
            return Ok(None);
        }
        // Relative names keep messages short, and builds the same wherever the source lies.
        let values = values(source, build, Path::new(""), MEMORY)?;
        let mut command = self.toolchain.command(&language.compile, values, self.is_confined);
        command.words.extend(added_flags(source).map(Into::into));
        command.folder = Some(if source.in_place { source.origin.clone() } else { build.sources() }.into());
        command.readable.extend(source.readable.iter().cloned().chain([build.sources()]).map(Into::into));
        Ok(Some(Step {
            name: "compiler",
            command,
            time: language.build_time,
            shows_output: language.dependencies.0.is_empty(),
            explains_itself: true,
            product: None,
            is_on_a_copy: false,
        }))
    }

    fn files_read(&self, _: &Build, finished: Option<&Finished>) -> anyhow::Result<Option<Vec<PathBuf>>> {
        let source = self.source;
        let Some(finished) = finished.filter(|_| !source.language.dependencies.0.is_empty()) else {
            return Ok(Some(Vec::new()));
        };
        let rules = finished.output.bytes().context("cannot read the compiler's output")?;
        let mut read = depfile::prerequisites(&rules);
        let is_tracked = !read.is_empty() && !has_untracked_inputs(source, &rules, &read);
        // A copy's own files are all in the key.
        read.retain(|path| source.in_place || path.is_absolute());
        Ok(is_tracked.then_some(read))
    }

    fn check_tools(&self, builder: &Builder<'_>, stop: Stop<'_>) -> Result<(), RunError> {
        let Some(sample) = Source::sample(self.toolchain.language) else { return Ok(()) };
        let Some(output) =
            builder.run_recipe(&Compile { source: &sample, ..*self }, None, stop)?.failure()?
        else {
            return Ok(());
        };
        let name = &sample.language.name;
        Err(anyhow!("the {name} toolchain cannot build even a trivial program; check its installation and [languages.{name}]\n{output}").into())
    }
}

fn added_flags<'a>(source: &'a Source<'_>) -> impl Iterator<Item = &'a String> {
    let sanitize = if source.is_sanitized { source.language.sanitize.0.as_slice() } else { &[] };
    source.language.dependencies.0.iter().chain(sanitize).chain(&source.flags)
}

/// Returns whether a build depends on something that no list of files shows: a variable, or the absence of a header.
fn has_untracked_inputs(source: &Source<'_>, rules: &[u8], read: &[PathBuf]) -> bool {
    let probes = |file: Content| Ok(contains(&file.bytes()?, "__has_include"));
    let may_probe = |path| Content::open(&source.origin.join(path)).and_then(probes).unwrap_or(true);
    let mut own_files = read.iter().filter(|path| source.in_place && path.is_relative());
    contains(rules, "# env-dep:") || own_files.any(may_probe)
}

/// Returns the values of the placeholders, with the source's files below `folder`.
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
    // A runtime must collect its garbage before the heap and its own size together pass the limit.
    let heap_mib = (memory / MIB * 49 / 50).saturating_sub(RUNTIME_MIB).max(16);
    let is_jar = |path: &&PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar"));
    let jars = source.libraries.iter().filter(is_jar).flat_map(|jar| [":".into(), word(jar)]);
    let links_objects = source.language.is_header("a.h".as_ref());
    let objects = source.libraries.iter().filter(|path| links_objects && !is_jar(path)).map(PathBuf::as_path);
    Ok(vec![
        ("{main}", main),
        ("{jars}", vec![jars.collect()]),
        ("{folder}", vec![folder.join(".").join(start_folder).into()]),
        ("{sources}", source.units().chain(objects).map(word).collect()),
        ("{build}", vec![build.products().into()]),
        ("{class}", source.class.iter().map(Into::into).collect()),
        ("{heap_mib}", vec![heap_mib.to_string().into()]),
        ("{stack_kib}", vec![stack_kib.to_string().into()]),
    ])
}
