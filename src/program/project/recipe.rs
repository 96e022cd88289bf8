//! The recipe that copies a project, and runs the teacher's build line in the copy.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use super::cargo::Dependencies;
use super::tools;
use crate::bundle::ignored::ends_in;
use crate::bundle::{BundleError, Entry, is_for_build_tools};
use crate::content::{Content, digest_of};
use crate::language::Language;
use crate::model::{BuildError, Digest, Size, Stop, shell};
use crate::process::Finished;
use crate::program::build::{NO_ROOM, Recipe, Step, make_executable};
use crate::program::cache::{self, Build};
use crate::program::compile::SEARCH_VARIABLES;
use crate::program::files::{ELF_MAGIC, SourceFile};
use crate::program::kinds::FileKind;
use crate::program::overlay::{Overlay, OwnedFile};
use crate::program::submission::can_be_copied;
use crate::program::supplied::{MAX_BYTES, Owner};
use crate::program::tool::Tool;
use crate::program::{Builder, contains};

const BUILD_TIME: Duration = Duration::from_secs(120);
const LEFTOVER_ENDINGS: [&str; 8] = [".o", ".a", ".gch", ".class", ".pyc", ".exe", ".tap", "CMakeCache.txt"];
/// Executables for Linux and macOS start with these bytes.
const LEFTOVER_STARTS: [&[u8]; 3] = [ELF_MAGIC, b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
/// Outside the sandbox, a build inherits these beside the compilers' own.
const BUILD_VARIABLES: [&str; 8] =
    ["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS", "RUSTFLAGS"];

pub struct Project<'a> {
    pub files: Vec<SourceFile>,
    /// A build may write in these folders without making them.
    pub folders: BTreeSet<PathBuf>,
    pub line: Option<&'a str>,
    pub time: Duration,
    pub language: Option<&'a Language>,
    /// These paths from `files` are the teacher's jars.
    pub jars: Vec<PathBuf>,
    pub tools: Vec<Tool>,
    pub is_confined: bool,
}

impl<'a> Project<'a> {
    pub fn new(overlay: &Overlay<'a>, builder: &Builder<'a>, stop: Stop<'_>) -> Result<Self, BuildError> {
        let (rules, languages) = (builder.reader.rules, builder.languages);
        let (mut files, mut jars, mut room) = (Vec::<SourceFile>::new(), Vec::new(), MAX_BYTES);
        let mut folders = BTreeSet::new();
        for OwnedFile { entry, owner } in overlay.files.values() {
            let kind = FileKind::of(&entry.name, languages);
            let name = languages
                .code_name(&entry.name)
                .filter(|name| !overlay.files.contains_key(&*name.to_string_lossy()));
            let Ok(path) = name.unwrap_or(entry.name.as_ref()).strip_prefix(&overlay.root) else { continue };
            let Some(bytes) = bytes_of(entry, kind, room)? else { continue };
            if can_be_copied(path) && (*owner != Owner::Author || !is_left_over(path, kind, &bytes)) {
                room = room.saturating_sub(bytes.len() as u64);
                jars.extend((kind == FileKind::Jar && *owner != Owner::Author).then(|| path.to_owned()));
                folders.extend(path.ancestors().skip(1));
                files.push(SourceFile::new(path.into(), bytes));
            }
        }
        // A zip can hold a file and a folder of one name, which no disk can.
        files.retain(|file| !folders.contains(&*file.path));
        let paths: BTreeSet<&Path> = files.iter().map(|file| &*file.path).collect();
        let is_free =
            |folder: &&Path| can_be_copied(folder) && folder.ancestors().all(|path| !paths.contains(path));
        let inner = overlay.folders.iter().filter_map(|folder| folder.strip_prefix(&overlay.root).ok());
        Ok(Self {
            folders: inner.filter(is_free).map(Path::to_owned).collect(),
            files,
            line: rules.build.as_deref(),
            time: rules.build_time.unwrap_or(BUILD_TIME),
            language: overlay.language,
            jars,
            tools: tools::needed(overlay.language, builder, stop)?,
            is_confined: builder.is_confined(),
        })
    }

    /// Returns a digest of the files that is the same on every machine.
    pub fn source_digest(&self) -> Digest {
        Digest::of(self.files.iter().map(|file| file.digest().bytes()))
    }

    pub fn key_without_files(&self) -> Digest {
        let tools = Vec::from_iter(self.tools.iter().map(Tool::identity));
        let inherited = Vec::from_iter(SEARCH_VARIABLES.iter().chain(&BUILD_VARIABLES).map(std::env::var_os));
        let environment = (self.is_confined, inherited, self.variables(&[]), &self.jars);
        let line = self.line.unwrap_or_default();
        let mut words = shell::words(line);
        words.retain(|word| word.starts_with('/') && shell::redirected(line).all(|target| target != word));
        let scripts = words.iter().map(|path| digest_of(path.as_ref()).ok());
        Digest::cache_key(&(self.line, Vec::from_iter(scripts), self.time, tools, environment))
    }

    /// Lists the variables for a command whose project lies in `folders`, of which the first has the jars.
    pub fn variables(&self, folders: &[PathBuf]) -> Vec<(OsString, OsString)> {
        let of_language = self.language.iter().flat_map(|language| &language.env);
        let plain = of_language
            .filter(|(name, value)| !value.contains('{') && (self.is_confined || *name != "GOPROXY"));
        let mut variables = Vec::from_iter(plain.map(|(name, value)| (name.into(), value.into())));
        variables.extend(
            [("CARGO_TARGET_DIR", "target"), ("PYTHONDONTWRITEBYTECODE", "1")]
                .map(|(name, value)| (name.into(), value.into())),
        );
        variables.extend(self.is_confined.then(|| ("CARGO_NET_OFFLINE".into(), "true".into())));

        let jars =
            folders.first().into_iter().flat_map(|folder| self.jars.iter().map(|jar| folder.join(jar)));
        let class_path =
            std::env::join_paths([".".into()].into_iter().chain(jars)).ok().filter(|_| !self.jars.is_empty());
        // A build records where it made its shared libraries, and that folder is gone.
        let files = folders
            .iter()
            .flat_map(|folder| cache::files_in(folder).into_iter().flatten().map(|file| folder.join(file)));
        let libraries =
            files.filter(|file| super::start::is_shared_library(file)).map(|file| file.with_file_name(""));
        let library_path =
            std::env::join_paths(BTreeSet::from_iter(libraries)).ok().filter(|paths| !paths.is_empty());
        variables.extend(class_path.map(|paths| ("CLASSPATH".into(), paths)));
        variables.extend(library_path.map(|paths| ("LD_LIBRARY_PATH".into(), paths)));
        variables
    }
}

/// Returns whether the author's own build or tests made this file. It would be taken for what this run made.
fn is_left_over(path: &Path, kind: FileKind, bytes: &[u8]) -> bool {
    let is_named = |endings: &[&str]| ends_in(path.as_os_str().as_encoded_bytes(), endings);
    let is_product = is_named(&LEFTOVER_ENDINGS)
        || LEFTOVER_STARTS.iter().any(|start| bytes.starts_with(start))
        || (is_named(&[".d"]) && contains(bytes, ".o:"))
        || (is_named(&[".xml"]) && contains(bytes, "<testsuite"));
    is_product && kind != FileKind::Code && !is_for_build_tools(path)
}

/// Reads a file as a Linux tool needs it. Returns `None` for one, such as a link, that a submission may not have.
fn bytes_of(entry: &Entry, kind: FileKind, room: u64) -> Result<Option<Vec<u8>>, BuildError> {
    let mut content = match entry.open(room) {
        Ok(content) => content,
        Err(BundleError::TooLarge(_)) => {
            return Err(BuildError::Compile(format!("its files are larger than {}", Size(MAX_BYTES))));
        }
        Err(BundleError::Sender(_)) if entry.refusal().is_some() => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    let mut read = || {
        let is_script = content.slice(0, 2)?.starts_with(b"#!") || entry.name.ends_with(".sh");
        match kind {
            _ if is_for_build_tools(entry.name.as_ref()) => false,
            _ if is_script || kind == FileKind::BuildFile => content.convert(Content::cleaned)?,
            FileKind::Code => content.convert(Content::decoded)?,
            _ => false,
        };
        std::io::Result::Ok(content.bytes()?.into_owned())
    };
    Ok(Some(read().with_context(|| format!("cannot read {}", entry.name))?))
}

impl Recipe for Project<'_> {
    fn key(&self) -> Digest {
        Digest::cache_key(&(self.source_digest(), &self.folders, self.key_without_files()))
    }

    fn origin(&self) -> &Path {
        Path::new("")
    }

    fn prepare(&self, build: &Build) -> anyhow::Result<Option<Step>> {
        let folder = if self.line.is_some() { build.sources() } else { build.products() };
        self.files.iter().try_for_each(|file| file.copy_to(&folder)).context(NO_ROOM)?;
        self.folders
            .iter()
            .try_for_each(|inner| std::fs::create_dir_all(folder.join(inner)))
            .context(NO_ROOM)?;
        let Some(line) = self.line else { return Ok(None) };
        Dependencies::of(self).and_then(|earlier| earlier.copy_to(&folder));
        // An archive seldom says which of its files are scripts.
        make_executable(&folder)?;
        let command = self.command(["/bin/sh", "-c", line].map(Into::into).into(), &[folder]);
        Ok(Some(Step {
            name: "build",
            command,
            time: self.time,
            shows_output: true,
            explains_itself: false,
            product: None,
            is_on_a_copy: true,
        }))
    }

    fn files_read(&self, build: &Build, finished: Option<&Finished>) -> anyhow::Result<Option<Vec<PathBuf>>> {
        // What the build made holds the sources too, so the cache need not keep them twice.
        if finished.is_some() {
            std::fs::remove_dir_all(build.sources())
                .and_then(|()| std::fs::create_dir(build.sources()))
                .context(NO_ROOM)?;
        }
        Ok(Some(Vec::new()))
    }
}
