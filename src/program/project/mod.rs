//! Builds a program that stays a whole folder, in which the teacher's own commands build, start or test it.

mod cargo;
mod recipe;
mod start;
mod tools;
mod working;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::build::Recipe;
use super::builder::{with_allowances, with_multiplier};
use super::cache::Build;
use super::compile::Compile;
use super::overlay::{Overlay, SuppliedData};
use super::source::Source;
use super::toolchain::command_using;
use super::{Builder, Identity, Program, stem};
use crate::language::Language;
use crate::model::{BuildError, Digest, Limits, Stop};
use crate::process::Command;
use cargo::Dependencies;
use recipe::Project;
pub use start::needs_a_shell;

impl<'a> Builder<'a> {
    pub(super) fn project(
        &self,
        overlay: &Overlay<'a>,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        let project = Project::new(overlay, self, stop)?;
        let compiled = match self
            .source_to_compile(overlay)?
            .map(|source| self.build_from(&source, limits, stop))
        {
            // Tests import what they need, so it is no fault if nothing in a script's folder can start.
            Some(Err(BuildError::Compile(_))) if overlay.language.is_some_and(Language::is_interpreted) => {
                None
            }
            compiled => compiled.transpose()?,
        };
        let copy = self.build_project(&project, stop)?;
        let compiled_folder = compiled.as_ref().and_then(|program| Some(program.build.as_ref()?.products()));
        let folders = Vec::from_iter([copy.products()].into_iter().chain(compiled_folder));

        let is_tested = self.reader.unit_tests.is_some();
        let mut program = compiled.unwrap_or_else(|| Program {
            limits: with_multiplier(limits, overlay.language),
            out_of_memory: overlay
                .language
                .map(|language| language.out_of_memory.clone())
                .unwrap_or_default(),
            ..Program::default()
        });
        if !self.reader.rules.start.is_empty() {
            program.command.words = self.start_words(&folders, stop)?;
        } else if self.reader.rules.build.is_some() {
            match start::only_executable(&copy.products(), &project.files, &self.program_names) {
                Ok(executable) => {
                    (program.name, program.command.words) = (stem(&executable), vec![executable.into()])
                }
                Err(_) if is_tested => {}
                Err(message) => return Err(BuildError::Compile(message)),
            }
        }
        let command = project.command(std::mem::take(&mut program.command.words), &folders);
        program.command = Command {
            env: [program.command.env, command.env].concat(),
            readable: [program.command.readable, command.readable].concat(),
            ..command
        };
        let working::Contents { files, links } = match is_tested {
            true => working::Contents::default(),
            false => working::Contents::of(&folders, overlay, self.languages)?,
        };
        // A case may expect a file that the teacher gave, changed. It is then left out above, as if it were the author's.
        let supplied = overlay.data.support.iter().chain(&overlay.data.defaults);
        let small = supplied.filter(|file| file.content.len() <= working::LARGEST_COPY);
        Ok(Program {
            source_digest: Some(project.source_digest()),
            files,
            links,
            supplied: SuppliedData { support: Vec::new(), defaults: small.cloned().collect() },
            folders: if is_tested { folders } else { Vec::new() },
            copy: Some(copy),
            ..program
        })
    }

    fn build_project(&self, project: &Project<'_>, stop: Stop<'_>) -> Result<Build, BuildError> {
        let Some(dependencies) = Dependencies::of(project) else { return self.build(project, stop) };
        // Of two revisions, the second waits for what the first is compiling.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        self.build(project, stop).inspect(|build| dependencies.remember(&build.products()))
    }

    /// Gives the teacher's tests to a program that has no source, which they can then only start.
    pub(super) fn with_tests(&self, mut program: Program, stop: Stop<'_>) -> Result<Program, BuildError> {
        let project = Project { line: None, ..Project::new(&self.reader.without_source()?, self, stop)? };
        let copy = self.build(&project, stop)?;
        let folders = vec![copy.products()];
        let Command { env, readable, .. } = project.command(Vec::new(), &folders);
        program.command.env.extend(env);
        program.command.readable.extend(readable);
        Ok(Program { folders, copy: Some(copy), ..program })
    }

    pub(super) fn identify_project(
        &self,
        overlay: &Overlay<'a>,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Identity, BuildError> {
        let project = Project::new(overlay, self, stop)?;
        let source = self.source_to_compile(overlay)?;
        let toolchain = source.as_ref().map(|source| self.toolchain(source.language, stop)).transpose()?;
        let compile = source.as_ref().zip(toolchain.as_ref());
        let compile = compile
            .map(|(source, toolchain)| Compile { source, toolchain, is_confined: self.is_confined() }.key());
        let rules = self.reader.rules;
        Ok(Identity {
            fingerprint: Digest::cache_key(&(
                project.key(),
                compile,
                overlay.language,
                &rules.start,
                &rules.main,
                &self.program_names,
            )),
            source_digest: Some(project.source_digest()),
            limits: source
                .map_or(with_multiplier(limits, overlay.language), |source| with_allowances(limits, &source)),
        })
    }

    /// Returns what the language's own compiler builds, unless one of the teacher's lines does the building.
    fn source_to_compile(&self, overlay: &Overlay<'a>) -> Result<Option<Source<'a>>, BuildError> {
        let (rules, tests) = (self.reader.rules, self.reader.unit_tests);
        let builds_itself = rules.build.is_some() || tests.is_some_and(tools::has_a_compiler);
        let Some(language) = overlay.language.filter(|_| !builds_itself) else { return Ok(None) };
        if language.is_interpreted() {
            return Ok(self.source_of(overlay).ok().filter(|_| rules.start.is_empty()));
        }
        let source = self.source_of(overlay)?;
        // A test script may build a library in its own way. The linker would want a `main`.
        let is_started = tests.is_none_or(|line| line.contains("PROGRAM") || line.contains("./main"));
        let can_be_built = language.uses("{class}") || source.files.iter().any(|file| file.is_start);
        Ok((is_started || can_be_built).then_some(source))
    }

    /// The first word is a file of the build's, or else a tool.
    fn start_words(&self, folders: &[PathBuf], stop: Stop<'_>) -> Result<Vec<OsString>, BuildError> {
        let mut words = Vec::from_iter(self.reader.rules.start.iter().map(OsString::from));
        let first = Path::new(&words[0]);
        let mut own = folders.iter().rev().map(|folder| folder.join(first)).filter(|path| path.is_file());
        let is_local = first.is_relative() && self.reader.rules.start[0].contains('/');
        let tool =
            if is_local { None } else { self.tools.find(first.as_os_str(), &self.languages.folder, stop)? };
        words[0] = match (tool, own.next()) {
            (Some(tool), _) => tool.path.into(),
            (None, Some(path)) => {
                let shell = needs_a_shell(&path).then(|| OsString::from("/bin/sh"));
                return Ok(shell.into_iter().chain([path.into()]).chain(words.drain(1..)).collect());
            }
            (None, None) if is_local => {
                return Err(BuildError::Compile(format!("there is no {} to start", first.display())));
            }
            (None, None) => return Err(tools::missing(&first.to_string_lossy()).into()),
        };
        Ok(words)
    }
}

impl Project<'_> {
    /// Returns a command that finds the project's tools, and its libraries in `folders`.
    fn command(&self, words: Vec<OsString>, folders: &[PathBuf]) -> Command {
        let mut command = command_using(words, self.tools.iter(), self.is_confined);
        command.readable.extend(folders.iter().map(Into::into));
        command.env.extend(self.variables(folders));
        command
    }
}
