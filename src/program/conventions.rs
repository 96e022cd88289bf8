//! Applies a package's rules to programs: it fills in constants, adds the package's files to each submission,
//! and may refuse a language or a long source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::data::overlap;
use super::files::{ELF_MAGIC, ReadScope, SourceFile, files_in};
use super::includes::named_files;
use super::overlay::is_driver;
use super::source::{MAX_BYTES, MAX_FILES, Source};
use super::{contains, is_entry_point};
use crate::content::{Content, NamedContent};
use crate::language::{Languages, asks_for_python2};
use crate::model::{BuildError, Size};
use crate::problem::{Conventions, DeclaredProgram, MAX_WORKING_FILES};

impl Conventions {
    fn fill_in(&self, file: &mut SourceFile) {
        if !self.constants.0.is_empty() && !file.bytes.contains(&0) {
            file.bytes = self.constants.fill_in(&file.bytes);
        }
    }

    pub(super) fn scope<'a>(&'a self, scope: ReadScope<'a>, declared: &'a DeclaredProgram) -> ReadScope<'a> {
        ReadScope { suite: &[], package: Some(&self.folder), entry: declared.entry.as_deref(), ..scope }
    }

    /// Marks a source as one of the package's own programs, and fills in the constants.
    pub(super) fn adopt(&self, source: &mut Source<'_>, declared: &DeclaredProgram) {
        source.is_packaged = true;
        source.flags.clone_from(&declared.flags);
        source.files.iter_mut().for_each(|file| self.fill_in(file));
        let is_data = |file: &&SourceFile| {
            !file.is_unit && !source.language.is_header(&file.path) && !file.bytes.starts_with(ELF_MAGIC)
        };
        source.working = source.files.iter().filter(is_data).map(|file| file.path.clone()).collect();
    }

    /// Gives a lone source the files beside it that it names, such as a generator's list of words.
    pub(super) fn add_named_files(
        &self,
        source: &mut Source<'_>,
        path: &Path,
        scope: ReadScope<'_>,
    ) -> anyhow::Result<()> {
        for name in named_files(path).into_iter().take(MAX_WORKING_FILES) {
            let full = path.with_file_name("").join(&name);
            if full != path && source.files.iter().all(|file| !file.path.ends_with(&name)) {
                let read = self.read(&full, scope)?.into_iter();
                source.files.extend(read.map(|file| SourceFile { path: name.clone(), ..file }));
            }
        }
        Ok(())
    }

    /// Reads one of the package's files, or all that are in one of its folders, and fills in the constants.
    pub(super) fn read(&self, path: &Path, scope: ReadScope<'_>) -> anyhow::Result<Vec<SourceFile>> {
        let (folder, paths) = match path.parent().zip(path.file_name()).filter(|_| path.is_file()) {
            Some((folder, name)) => (folder, vec![name.into()]),
            None => (path, files_in(path, usize::MAX, ReadScope { package: Some(&self.folder), ..scope })?),
        };
        let (shown, mut total) = (folder.strip_prefix(&self.folder).unwrap_or(folder).display(), 0);
        ensure!(paths.len() <= MAX_FILES, "{shown} holds more than {MAX_FILES} files");
        let read = |path: PathBuf| {
            let unreadable = || format!("cannot read {shown}/{}", path.display());
            let content = Content::open(&folder.join(&path)).with_context(unreadable)?;
            total += content.len();
            ensure!(total <= MAX_BYTES, "{shown} is larger than {}", Size(MAX_BYTES));
            let bytes = content.bytes().with_context(unreadable)?.into_owned();
            let mut file = SourceFile::new(path, bytes);
            self.fill_in(&mut file);
            Ok(file)
        };
        paths.into_iter().map(read).collect()
    }

    pub(super) fn included(
        &self,
        language: Option<&str>,
        scope: ReadScope<'_>,
    ) -> anyhow::Result<Vec<SourceFile>> {
        let paths = language.and_then(|name| self.included.get(name)).unwrap_or(&self.included_otherwise);
        let read: anyhow::Result<Vec<_>> = paths.iter().map(|path| self.read(path, scope)).collect();
        Ok(read?.concat())
    }

    /// Fails if the package has drivers, and none in this language. A program without one would escape their tests.
    fn ensure_driven(
        &self,
        language: &str,
        languages: &Languages,
        scope: ReadScope<'_>,
    ) -> Result<(), BuildError> {
        let mut driven = BTreeSet::new();
        for folder in self.included.values().flatten().chain(&self.included_otherwise) {
            for SourceFile { path, bytes, .. } in self.read(folder, scope)? {
                let text = String::from_utf8_lossy(&bytes);
                let its_language = languages
                    .of_file(&path)
                    .filter(|_| is_driver(&path, &text) || is_entry_point(&path, &text));
                driven.extend(its_language.map(|language| &*language.name));
            }
        }
        if driven.is_empty() || driven.contains(language) {
            return Ok(());
        }
        let driven = Vec::from_iter(driven).join(", ");
        Err(BuildError::Compile(format!("there is no driver for {language}, only for {driven}")))
    }

    /// Turns a solution's source into what the package would judge.
    pub(super) fn submit<'a>(
        &self,
        mut source: Source<'a>,
        languages: &'a Languages,
        scope: ReadScope<'_>,
        has_pypy: impl Fn() -> bool,
    ) -> Result<Source<'a>, BuildError> {
        let units = || source.files.iter().filter(|file| file.is_unit);
        let is_py2 = source.language.name == "python" && units().any(|file| asks_for_python2(&file.bytes));
        let wants_numpy = units().any(|file| contains(&file.bytes, "numpy"));
        let name = if is_py2 { "python2" } else { &source.language.name };
        let is_allowed = self.languages.is_empty() || self.languages.iter().any(|allowed| allowed == name);
        if !source.is_packaged && !is_allowed {
            let allowed = self.languages.join(", ");
            return Err(BuildError::Compile(format!("the problem does not allow {name}, only {allowed}")));
        }
        let code = source.files.iter().filter(|file| file.is_unit || source.language.is_header(&file.path));
        let size: u64 = code.map(|file| file.bytes.len() as u64).sum();
        if let Some(most) = self.max_source_bytes.filter(|&most| size > most) {
            let message = format!("the source has {size} bytes, and the problem allows {}", Size(most));
            return Err(BuildError::Compile(message));
        }
        if !source.is_packaged && !self.included.contains_key(name) {
            self.ensure_driven(name, languages, scope)?;
        }
        let included = self.included(Some(name), scope)?;
        // Contests' time limits are set for PyPy, which has no NumPy.
        let uses_pypy = name == "python" && self.prefers_pypy && !wants_numpy && has_pypy();
        source.language = languages.named(if uses_pypy { "pypy3" } else { name })?;
        source.flags.extend(self.cpp_flags.iter().filter(|_| name == "cpp").cloned());
        if included.is_empty() {
            return Ok(source);
        }
        source.with_included(included, self).map_err(|cause| BuildError::Compile(format!("{cause:#}")))
    }
}

impl Source<'_> {
    fn with_included(
        mut self,
        mut included: Vec<SourceFile>,
        conventions: &Conventions,
    ) -> anyhow::Result<Self> {
        included.iter_mut().for_each(|file| file.is_unit = self.language.is_source(&file.path));
        // The name that the language wants may be that of the package's driver.
        let unit = self.files.iter_mut().find(|file| file.is_unit);
        if let Some((name, unit)) = self.original_name.take().zip(unit) {
            unit.path = name;
        }
        let stem = |file: &SourceFile| file.path.with_extension("").display().to_string();
        let is_named_driver = |file: &&SourceFile| file.is_unit && conventions.drivers.contains(&stem(file));
        let is_main = |file: &&SourceFile| {
            let is_usual = ["main", "__main__"].iter().any(|name| stem(file).eq_ignore_ascii_case(name));
            (file.is_unit && is_usual) || is_named_driver(file)
        };
        if let Some(driver) = included.iter().find(is_named_driver) {
            if self.language.uses("{class}") {
                self.entry = Some(stem(driver));
            } else if let Some(name) =
                conventions.module_name.as_ref().filter(|_| self.language.uses("{main}"))
            {
                self.rename_start(
                    driver
                        .path
                        .with_file_name(name)
                        .with_extension(driver.path.extension().unwrap_or_default()),
                );
            }
        }
        if self.entry.is_none() && self.language.uses("{main}") {
            let start = match included.iter().find(is_main) {
                Some(driver) => Some(&*driver.path),
                None => self.start()?,
            };
            self.entry = start.map(|path| path.display().to_string());
        }
        if included.iter().any(|file| is_main(&file)) {
            self.files.iter_mut().for_each(|file| file.is_start = false);
        }
        let clashes = |ours: &Path| included.iter().any(|file| overlap(&file.path, ours));
        self.files.retain(|file| !clashes(&file.path));
        self.data.retain(|file| !clashes(&file.path));
        self.data.truncate(MAX_WORKING_FILES.saturating_sub(included.len()));
        self.working.extend(included.iter().map(|file| file.path.clone()));
        self.files.extend(included);
        self.in_place = false;
        self.with_class()
    }

    /// Gives the file that would start the program this path, unless another file has it.
    fn rename_start(&mut self, path: PathBuf) {
        let start =
            self.main().ok().filter(|_| self.files.iter().all(|file| file.path != path)).map(Path::to_owned);
        if let Some(file) = self.files.iter_mut().find(|file| Some(&file.path) == start.as_ref()) {
            self.original_name = Some(std::mem::replace(&mut file.path, path));
        }
    }

    pub(super) fn working_files(&self) -> anyhow::Result<Vec<NamedContent>> {
        working_files(self.files.iter().filter(|file| self.working.contains(&file.path)).chain(&self.data))
    }
}

pub(super) fn working_files<'a>(
    files: impl Iterator<Item = &'a SourceFile>,
) -> anyhow::Result<Vec<NamedContent>> {
    let files: Vec<_> = files
        .map(|file| NamedContent {
            name: file.path.display().to_string(),
            content: Content::Bytes(file.bytes.clone()),
        })
        .collect();
    ensure!(
        files.len() <= MAX_WORKING_FILES,
        "it would have {} data files and included files in its working folder, and docket takes {MAX_WORKING_FILES}",
        files.len()
    );
    Ok(files)
}
