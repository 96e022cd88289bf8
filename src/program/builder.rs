//! Chooses how each kind of program is built, and makes a source that has been built into a command.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Context;

use super::build::Recipe;
use super::compile::{self, Compile};
use super::files::{ReadScope, SourceFile};
use super::overlay::Overlay;
use super::source::Source;
use super::{
    Cache, Demand, FileStamp, Identity, Origin, Program, SourceReader, Toolchain, Tools, stem,
    usual_build_line,
};
use crate::bundle::Bundle;
use crate::language::{Language, Languages};
use crate::model::{BuildError, Digest, Limits, MIB, RunError, Stop};
use crate::problem::{Conventions, DeclaredProgram};
use crate::process::{Launchers, Retries};

/// Sanitized programs are slower and larger, which must not turn into a verdict.
const SANITIZER_TIME_FACTOR: f64 = 3.0;
const SANITIZER_MEMORY_FACTOR: u64 = 3;
const SANITIZER_MEMORY_EXTRA: u64 = 128 * MIB;
/// Contest programs leave their memory to the exit, so a leak is no finding.
const SANITIZER_OPTIONS: [(&str, &str); 2] = [
    ("ASAN_OPTIONS", "detect_leaks=0:print_legend=0:quarantine_size_mb=32:color=never"),
    ("UBSAN_OPTIONS", "color=never"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Strategy,
    Jury,
}

pub struct Builder<'a> {
    pub languages: &'a Languages,
    pub launchers: &'a Launchers,
    pub retries: &'a Retries,
    /// These canonical folders hold the suite. No confined program is given their data.
    pub suite: &'a [PathBuf],
    /// A lone source in one of these folders brings the files that it includes or imports from there.
    pub import_roots: &'a [PathBuf],
    pub sanitize: bool,
    /// If set, cases give or take files, so commands work in a private folder too.
    pub uses_files: bool,
    pub reader: SourceReader<'a>,
    /// The settings and the cases' lines know the program by these names, the likeliest first.
    pub program_names: Vec<String>,
    pub conventions: Option<&'a Conventions>,
    pub tools: Tools,
    pub demand: Demand,
    pub cache: OnceLock<Cache>,
}

impl<'a> Builder<'a> {
    pub fn program(&self, origin: &Origin, limits: Limits, stop: Stop<'_>) -> Result<Program, BuildError> {
        let mut program = match origin {
            Origin::Command { words, folder } => self
                .with_supplied_data(Program::plain(self.command_line(words, folder, stop)?, limits), stop)?,
            Origin::Path { path, language, .. } => match self.overlay_at(path, language.as_deref())? {
                Some(overlay) => {
                    Program { notes: overlay.notes.clone(), ..self.overlaid(&overlay, limits, stop)? }
                }
                None => {
                    let program = self.at_path(path, language.as_deref(), Role::Strategy, limits, stop);
                    self.with_supplied_data(program.map_err(|error| with_build_hint(error, path))?, stop)?
                }
            },
            Origin::Submission(bundle) => self.overlaid(&self.reader.submission(bundle)?, limits, stop)?,
        };
        if let Origin::Path { arguments, .. } = origin {
            program.command.words.extend(arguments.iter().map(Into::into));
        }
        Ok(Program { name: self.reader.rules.name.clone().or(program.name), ..program })
    }

    /// Returns `None` for a program that is built as it is: an executable, a package's own, or any if the problem has no say.
    pub(super) fn overlay_at(
        &self,
        path: &Path,
        language: Option<&str>,
    ) -> Result<Option<Overlay<'a>>, BuildError> {
        let is_source = path.is_dir()
            || language.is_some()
            || self.languages.of_file(path).is_some()
            || self.reader.rules.has_own_commands();
        let is_declared = || std::path::absolute(path).is_ok_and(|path| self.declared(&path).is_some());
        if !self.reader.shapes_programs() || !is_source || is_declared() {
            return Ok(None);
        }
        self.reader.at_path(path, language, self.scope()).map(Some).map_err(|error| match error {
            BuildError::Run(error) => error.context(path.display()).into(),
            error => error,
        })
    }

    pub(super) fn overlaid(
        &self,
        overlay: &Overlay<'a>,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        if self.reader.makes_projects() {
            return self.project(overlay, limits, stop);
        }
        self.build_from(&self.source_of(overlay)?, limits, stop)
    }

    pub(super) fn source_of(&self, overlay: &Overlay<'a>) -> Result<Source<'a>, BuildError> {
        self.for_role(Source::of_overlay(overlay, &self.reader)?, Role::Strategy)
    }

    /// Gives the teacher's data to a program that was built without the teacher's code.
    fn with_supplied_data(&self, mut program: Program, stop: Stop<'_>) -> Result<Program, BuildError> {
        if self.reader.unit_tests.is_some() {
            return self.with_tests(program, stop);
        } else if self.reader.shapes_programs() {
            program.supplied = self.reader.without_source()?.data;
        }
        Ok(program)
    }

    pub fn identify(&self, bundle: &Bundle, limits: Limits, stop: Stop<'_>) -> Result<Identity, BuildError> {
        let overlay = self.reader.submission(bundle)?;
        if self.reader.makes_projects() {
            return self.identify_project(&overlay, limits, stop);
        }
        let source = self.source_of(&overlay)?;
        let toolchain = self.toolchain(source.language, stop)?;
        let key = Compile { source: &source, toolchain: &toolchain, is_confined: self.is_confined() }.key();
        let start = source.start()?.map(Path::as_os_str);
        let data: Vec<_> = source.data.iter().map(SourceFile::digest).collect();
        Ok(Identity {
            fingerprint: Digest::cache_key(&(
                key,
                source.language,
                &source.class,
                start,
                data,
                &self.reader.rules.name,
            )),
            source_digest: Some(source.digest()),
            limits: with_allowances(limits, &source),
        })
    }

    /// Builds a checker or an interactor.
    pub fn jury_program(&self, path: &Path, limits: Limits, stop: Stop<'_>) -> Result<Program, BuildError> {
        self.at_path(path, None, Role::Jury, limits, stop)
    }

    fn at_path(
        &self,
        path: &Path,
        language: Option<&str>,
        role: Role,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        let named = || path.display().to_string();
        let path = std::path::absolute(path).with_context(named)?;
        let is_scripted = self.declared(&path).is_some_and(|declared| declared.language.is_none());
        if let Some(conventions) = self.conventions.filter(|_| is_scripted) {
            return self.scripted(&path, conventions, role, limits, stop);
        }
        match self.source(&path, language, role) {
            Ok(Some(source)) => self.build_from(&source, limits, stop),
            Ok(None) => Ok(Program::plain(self.executable(path)?, limits)),
            Err(BuildError::Run(error)) => Err(error.context(named()).into()),
            Err(error) => Err(error),
        }
    }

    pub(super) fn cache(&self) -> &Cache {
        self.cache.get_or_init(Cache::open)
    }

    pub(super) fn is_confined(&self) -> bool {
        self.launchers.is_confined()
    }

    pub(super) fn toolchain<'l>(
        &self,
        language: &'l Language,
        stop: Stop<'_>,
    ) -> Result<Toolchain<'l>, RunError> {
        Toolchain::find(language, &self.tools, &self.languages.folder, stop)
    }

    fn declared(&self, path: &Path) -> Option<&DeclaredProgram> {
        self.conventions?.declared(path)
    }

    pub(super) fn scope(&self) -> ReadScope<'_> {
        let (suite, reserved) = (self.suite, &self.reader.reserved);
        ReadScope { confined: self.is_confined(), suite, reserved, package: None, entry: None }
    }

    /// Returns `None` for a file in no language.
    pub(super) fn source(
        &self,
        path: &Path,
        language: Option<&str>,
        role: Role,
    ) -> Result<Option<Source<'a>>, BuildError> {
        let declared = self.conventions.zip(self.declared(path));
        let scope = declared.map_or(self.scope(), |(conventions, own)| conventions.scope(self.scope(), own));
        let language = language.or(declared.and_then(|(_, own)| own.language.as_deref()));
        let language = language.map(|name| self.languages.named(name)).transpose()?;
        let mut source = match (path.is_dir(), language.or_else(|| self.languages.of_file(path))) {
            (true, _) => Source::of_folder(path, language, self.languages, scope)?,
            (false, Some(language)) => {
                match declared.filter(|(conventions, _)| conventions.include_path.is_some()) {
                    Some((conventions, own)) => Source::with_includes(own, language, conventions, scope)?,
                    None => Source::of_file(path, language, scope)?.with_imports(path, self.import_roots)?,
                }
            }
            (false, None) => return Ok(None),
        };
        if let Some((conventions, own)) = declared {
            if matches!(role, Role::Jury) && path.is_file() {
                conventions.add_named_files(&mut source, path, scope)?;
            }
            conventions.adopt(&mut source, own);
        }
        let source = self.for_role(source, role)?;
        source.start()?;
        Ok(Some(source))
    }

    fn for_role(&self, mut source: Source<'a>, role: Role) -> Result<Source<'a>, BuildError> {
        if role == Role::Jury {
            source.data.clear();
            source.find_testlib();
            return Ok(source);
        }
        if !source.is_packaged {
            self.reader.ensure_allowed(&source.language.name)?;
        }
        source.is_sanitized = self.sanitize && !source.language.sanitize.0.is_empty();
        let Some(conventions) = self.conventions else { return Ok(source) };
        let find_pypy = || self.tools.find("pypy3".as_ref(), &self.languages.folder, &|| false);
        conventions.submit(source, self.languages, self.scope(), || matches!(find_pypy(), Ok(Some(_))))
    }

    pub(super) fn build_from(
        &self,
        source: &Source<'_>,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        let language = source.language;
        let toolchain = self.toolchain(language, stop)?;
        let compile = Compile { source, toolchain: &toolchain, is_confined: self.is_confined() };
        let build = self.build_with(&compile, &|| self.shortcut(&compile, stop), stop)?;
        if language.uses("{class}") && source.class.is_none() && !source.needs_no_start {
            return Err(BuildError::Compile("no class has a `main` method".to_owned()));
        }

        let (is_sanitized, limits) = (source.is_sanitized, with_allowances(limits, source));
        let folder = if source.in_place { source.origin.clone() } else { build.sources() };
        let values = compile::values(source, &build, &folder, limits.memory)?;
        let mut command = toolchain.command(&language.run, values, self.is_confined());
        command.readable.extend([build.sources().into(), build.products().into()]);
        let library_folders =
            source.libraries.iter().filter(|path| path.extension().is_some_and(|end| end == "so"));
        let library_folders = library_folders.map(|path| build.sources().join(path).with_file_name(""));
        let search_path = std::env::join_paths(library_folders).ok().filter(|paths| !paths.is_empty());
        command.env.extend(search_path.map(|paths| ("LD_LIBRARY_PATH".into(), paths)));
        if is_sanitized {
            command.env.extend(SANITIZER_OPTIONS.map(|(name, value)| (name.into(), value.into())));
        }
        let read_in_place = source.units().filter(|_| source.in_place && language.is_interpreted());
        let stamps = read_in_place.map(|unit| FileStamp::of(source.origin.join(unit))).collect();
        let own_sources = build.files_read().filter(|path| !path.starts_with("/usr"));
        Ok(Program {
            command,
            name: source.original_name.as_deref().or(source.main().ok()).and_then(stem),
            limits,
            out_of_memory: language.out_of_memory.clone(),
            is_sanitized,
            source_digest: Some(source.digest()),
            sources: own_sources.map(|path| source.origin.join(path)).collect(),
            files: source.working_files()?,
            supplied: source.supplied_data.clone(),
            stamps,
            build: Some(build),
            ..Program::default()
        })
    }
}

/// Adds to a folder's failure that its build file was not used.
fn with_build_hint(error: BuildError, folder: &Path) -> BuildError {
    let names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let hints = names.filter_map(|name| {
        let line = usual_build_line(name.to_str()?)?;
        Some(format!("its {} was not used; to build with it, give --build '{line}'", name.display()))
    });
    match (error, hints.min()) {
        (BuildError::Compile(message), Some(hint)) => BuildError::Compile(format!("{hint}\n{message}")),
        (BuildError::Run(RunError::Judge(message)), Some(hint)) => {
            RunError::Judge(format!("{message}\n{hint}")).into()
        }
        (error, _) => error,
    }
}

pub(super) fn with_multiplier(limits: Limits, language: Option<&Language>) -> Limits {
    Limits { time: limits.time.mul_f64(language.map_or(1.0, |language| language.time_multiplier)), ..limits }
}

pub(super) fn with_allowances(limits: Limits, source: &Source<'_>) -> Limits {
    let mut limits = with_multiplier(limits, Some(source.language));
    if source.is_sanitized {
        limits.time = limits.time.mul_f64(SANITIZER_TIME_FACTOR);
        limits.memory = limits.memory * SANITIZER_MEMORY_FACTOR + SANITIZER_MEMORY_EXTRA;
    }
    limits
}
