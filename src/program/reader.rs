//! Reads a program as its problem has it: with the teacher's files, and in a language that is taken.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Context;

use super::authored::Authored;
use super::files::{ReadScope, SourceFile, files_in};
use super::kinds::FileKind;
use super::overlay::{Overlay, driven_languages, text_of};
use super::selection::{Hints, Selection, is_test};
use super::source::Source;
use super::submission::SourceNote;
use super::supplied::{Owner, Supplied};
use crate::bundle::ignored::is_source_or_document;
use crate::bundle::packing::archive_stem;
use crate::bundle::{Bundle, Entry};
use crate::language::{Language, Languages};
use crate::model::{BuildError, Digest, RunError};
use crate::problem::{Problem, ProgramRules};
use crate::suite::is_in_a_cases_folder;

const MAX_BLANK_BYTES: u64 = 4096;

/// A reading is what is known of a submitted program before it is built.
pub struct Reading {
    pub notes: Vec<SourceNote>,
    pub language: Option<String>,
    pub authored: Authored,
}

pub struct SourceReader<'a> {
    problem: &'a Problem,
    pub languages: &'a Languages,
    pub(super) rules: &'a ProgramRules,
    pub(super) unit_tests: Option<&'a str>,
    /// Cases give or judge files of these names, so no program's own may have one.
    pub(super) reserved: Vec<PathBuf>,
    supplied: OnceLock<Result<Supplied, RunError>>,
}

impl<'a> SourceReader<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            languages: &problem.languages,
            rules: &problem.program,
            unit_tests: problem.check.unit_tests.as_deref(),
            reserved: problem.reserved_names(),
            supplied: OnceLock::new(),
        }
    }

    fn supplied(&self) -> Result<&Supplied, RunError> {
        self.supplied.get_or_init(|| Ok(Supplied::read(self.problem)?)).as_ref().map_err(Clone::clone)
    }

    /// Returns `None` if the problem adds no files to a program.
    pub fn supplied_digest(&self) -> Result<Option<Digest>, RunError> {
        Ok(self.supplied()?.digest()?)
    }

    /// Lists the tests that the model or the defaults have, though there is a folder for those that must not be changed.
    pub fn tests_not_supplied(&self) -> Option<Vec<String>> {
        let Supplied { files, model_names, .. } =
            self.supplied().ok().filter(|_| self.rules.support.is_some())?;
        let is_supplied =
            |name: &String| files.iter().any(|file| file.owner == Owner::Support && file.entry.name == *name);
        let names = model_names.iter().chain(files.iter().map(|file| &file.entry.name));
        Some(names.filter(|name| is_test(name.as_ref()) && !is_supplied(name)).cloned().collect())
    }

    /// Returns whether a program stays a whole folder, in which the teacher's own commands run.
    pub(super) fn makes_projects(&self) -> bool {
        self.rules.has_own_commands() || self.unit_tests.is_some()
    }

    /// Returns whether the problem has a say in which files a program is made of.
    pub fn shapes_programs(&self) -> bool {
        self.makes_projects() || self.rules.folders().next().is_some() || self.rules.main.is_some()
    }

    pub(super) fn is_file_io(&self, name: &str) -> bool {
        self.problem.file_io.as_ref().is_some_and(|files| files.names().any(|own| own == name))
    }

    pub(super) fn ensure_allowed(&self, language: &str) -> Result<(), BuildError> {
        if self.rules.allows(language) {
            return Ok(());
        }
        let allowed = self.rules.languages.join(", ");
        Err(BuildError::Compile(format!("the problem does not allow {language}, only {allowed}")))
    }

    /// Lists the languages in which a submission is taken.
    pub fn taken_languages(&self) -> Result<Vec<&'a Language>, RunError> {
        let driven = driven_languages(self.supplied()?, self);
        let is_taken = |language: &&Language| {
            self.rules.allows(&language.name) && (driven.is_empty() || driven.contains(&&*language.name))
        };
        Ok(self.languages.iter().filter(is_taken).collect())
    }

    /// Returns whether a file could be the work that a student was asked for.
    pub fn could_be_work(&self, name: &str) -> bool {
        match self.languages.code_name(name) {
            Some(code) => self.shapes_programs() || self.languages.of_file(code).is_some(),
            None => {
                let is_paper = is_source_or_document(name.as_bytes()) && !name.ends_with(".sh");
                self.rules.has_own_commands() && !is_paper && archive_stem(name).is_none()
            }
        }
    }

    /// Reads a submission, or returns the reason why it is not one program.
    pub fn read(&self, bundle: &Bundle) -> Result<Reading, BuildError> {
        let overlay = self.submission(bundle)?;
        let authored = |built| Ok::<_, RunError>(Authored::of(&overlay, built, self.supplied()?, self));
        if !self.makes_projects() {
            let source = Source::of_overlay(&overlay, self)?;
            let (language, authored) = (Some(source.language.name.clone()), authored(Some(&source))?);
            return Ok(Reading { notes: source.notes, language, authored });
        }
        // The teacher's commands see all of a project, so only the notes that explain a verdict hold.
        let is_compiled =
            self.rules.build.is_none() && overlay.language.is_some_and(|language| !language.is_interpreted());
        let source = is_compiled.then(|| Source::of_overlay(&overlay, self).ok()).flatten();
        let explanations =
            source.into_iter().flat_map(|source| source.notes).filter(|note| note.verdict.is_some());
        let notes = overlay.notes.iter().cloned().chain(explanations).collect();
        Ok(Reading {
            notes,
            language: overlay.language.map(|language| language.name.clone()),
            authored: authored(None)?,
        })
    }

    /// Returns whether a submission has nothing but white space in the files that could be its work.
    pub fn is_blank(&self, bundle: &Bundle) -> bool {
        let is_blank = |file: &Entry| file.open(MAX_BLANK_BYTES).is_ok() && text_of(file).trim().is_empty();
        bundle.files.iter().filter(|file| self.could_be_work(&file.name)).all(is_blank)
    }

    pub(super) fn submission(&self, bundle: &Bundle) -> Result<Overlay<'a>, BuildError> {
        let overlay = Overlay::plain(bundle);
        if !self.shapes_programs() && self.rules.languages.is_empty() {
            return Ok(overlay);
        }
        overlay.with_supplied(None, self.supplied()?, self)
    }

    /// Reads a source file or a folder that the user named.
    pub(super) fn at_path(
        &self,
        path: &Path,
        language: Option<&str>,
        scope: ReadScope<'_>,
    ) -> Result<Overlay<'a>, BuildError> {
        let language = language.map(|name| self.languages.named(name)).transpose()?;
        let path = path.canonicalize().context("cannot open it")?;
        let (bundle, named) = match path.file_name().filter(|_| !path.is_dir()) {
            None => (self.folder(&path, scope)?, None),
            Some(name) => (self.file(&path, language, scope)?, Some(name.to_string_lossy().into_owned())),
        };
        let root = (named.is_some() || self.rules.has_own_commands()).then_some(Path::new(""));
        Overlay { language, named, ..Overlay::plain(&bundle) }.with_supplied(root, self.supplied()?, self)
    }

    /// Makes an overlay of the teacher's files alone, for a program that has no source.
    pub(super) fn without_source(&self) -> Result<Overlay<'a>, BuildError> {
        Overlay::default().with_supplied(Some(Path::new("")), self.supplied()?, self)
    }

    pub(super) fn folder(&self, folder: &Path, scope: ReadScope<'_>) -> anyhow::Result<Bundle> {
        let teachers =
            self.rules.folders().flat_map(Path::canonicalize).filter(|theirs| !folder.starts_with(theirs));
        let teachers = Vec::from_iter(teachers);
        let is_wanted = |path: &Path| {
            let is_in = |folders: &[PathBuf]| folders.iter().any(|folder| path.starts_with(folder));
            !is_in(&teachers) && (!is_in(scope.suite) || is_for_building(path, self.languages))
        };
        Bundle::of_folder(folder, !scope.confined, &is_wanted)
    }

    /// A lone file brings the headers and the modules beside it that it uses, and no other program.
    fn file(
        &self,
        path: &Path,
        language: Option<&'a Language>,
        scope: ReadScope<'_>,
    ) -> anyhow::Result<Bundle> {
        let folder = path.parent().unwrap_or(path);
        let entry = |name: &Path| Entry::on_disk(name.display().to_string(), folder.join(name));
        let own = Path::new(path.file_name().unwrap_or_default());
        let mut entries = vec![entry(own)];
        let Some(language) = language.or_else(|| self.languages.of_file(path)) else {
            return Ok(Bundle { files: entries, folders: Vec::new() });
        };
        let is_importable = |name: &&PathBuf| {
            *name != own
                && (language.is_header(name) || (language.uses("{main}") && language.is_source(name)))
        };
        entries.extend(
            files_in(folder, 1, scope)
                .unwrap_or_default()
                .iter()
                .filter(is_importable)
                .map(|name| entry(name)),
        );
        let files = Vec::from_iter(
            entries.iter().map(|entry| SourceFile::new((&entry.name).into(), text_of(entry).into())),
        );
        let hints = Hints { language: Some(language), start: Some(0), ..Hints::default() };
        let taken = Selection::among(&files, self.languages, &hints)?.taken;
        Ok(Bundle {
            files: taken.into_iter().map(|index| entries[index].clone()).collect(),
            folders: Vec::new(),
        })
    }
}

/// Returns whether a file that lies in the suite's folder is a project's own all the same, as its tests' sources are.
pub fn is_for_building(path: &Path, languages: &Languages) -> bool {
    matches!(FileKind::of(&path.to_string_lossy(), languages), FileKind::Code | FileKind::BuildFile)
        && !is_in_a_cases_folder(path.as_os_str().as_encoded_bytes())
}
