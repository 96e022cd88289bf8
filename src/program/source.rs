//! A program's source, read whole: one file with the headers beside it, or a folder.

use std::collections::HashSet;
use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail, ensure};

use super::data::{self, Mentions};
use super::files::{ReadScope, SourceFile, files_in, headers_in, testlib_near};
use super::overlay::SuppliedData;
use super::selection::{Hints, Selection};
use super::submission::{SourceNote, can_be_copied};
use super::{contains, search_paths};
use crate::content::Content;
use crate::language::{Language, Languages};
use crate::model::{Digest, MIB, Size};
use crate::problem::is_case_file;

pub const MAX_BYTES: u64 = 64 * MIB;
pub(super) const MAX_FILES: usize = 10_000;
pub(super) const TESTLIB: &str = "testlib.h";

pub struct Source<'a> {
    pub language: &'a Language,
    pub origin: PathBuf,
    pub read_at: SystemTime,
    pub files: Vec<SourceFile>,
    /// If set, the tools can be pointed at `origin`. If not, they get a copy of `files`.
    pub in_place: bool,
    pub is_sanitized: bool,
    /// These flags follow the language's own.
    pub flags: Vec<String>,
    /// A JVM language runs the `main` of this class.
    pub class: Option<String>,
    /// A confined compiler may read these folders too.
    pub readable: Vec<PathBuf>,
    /// If set, the source is one of a package's own programs.
    pub is_packaged: bool,
    /// If set, the teacher's own words start the program, so it needs no one entry point.
    pub needs_no_start: bool,
    /// A package may name the file or the class to start from.
    pub entry: Option<String>,
    /// A package puts these paths from `files` in the working folder.
    pub working: Vec<PathBuf>,
    /// The program's own data files have the paths that they get in the working folder.
    pub data: Vec<SourceFile>,
    pub supplied_data: SuppliedData,
    /// These paths from `files` are the teacher's jars and compiled libraries.
    pub libraries: Vec<PathBuf>,
    /// A lone unit had this name before it was given the one that its language requires.
    pub original_name: Option<PathBuf>,
    pub notes: Vec<SourceNote>,
    /// These paths from `files` are copies of what the source would find in place, and are not in its digest.
    pub imported: Vec<PathBuf>,
}

impl<'a> Source<'a> {
    pub fn of_file(path: &Path, language: &'a Language, scope: ReadScope<'_>) -> anyhow::Result<Self> {
        let origin = path.parent().unwrap_or(path).canonicalize()?;
        let main = PathBuf::from(path.file_name().unwrap_or_default());
        let headers = headers_in(&origin, language, scope).into_iter().filter(|other| *other != main);
        let paths = [main.clone()].into_iter().chain(headers).collect();
        let mut source = Self::read(origin, paths, language, scope, &|file| file == main)?;
        source.use_required_file_name();
        source.with_class()
    }

    pub fn of_folder(
        path: &Path,
        language: Option<&'a Language>,
        languages: &'a Languages,
        scope: ReadScope<'_>,
    ) -> anyhow::Result<Self> {
        let origin = path.canonicalize()?;
        let mut paths = files_in(&origin, usize::MAX, scope)?;
        let is_small = paths.len() <= MAX_FILES;
        ensure!(is_small, "it holds more than {MAX_FILES} files; give a folder with the program alone");
        let language =
            language.map_or_else(|| language_of(&paths, languages, "choose with --language"), Ok)?;
        ensure!(paths.iter().any(|path| language.is_source(path)), "it holds no {} source", language.name);
        let needs_data = !can_stay_in_place(language, scope);
        let in_suite = |path: &Path| {
            is_case_file(path) || scope.suite.iter().any(|suite| origin.join(path).starts_with(suite))
        };
        paths.retain(|path| language.is_code(path) || !in_suite(path));
        let data: Vec<PathBuf> = paths.iter().filter(|path| !language.is_code(path)).cloned().collect();
        paths.retain(|path| language.is_code(path) || needs_data);
        let mut source = Self::read(origin, paths, language, scope, &|file| language.is_source(file))?;
        source.narrow(languages, &data, scope);
        source.with_class()
    }

    /// Keeps only the program among a folder's sources. Where there is no one program, building it says so.
    fn narrow(&mut self, languages: &'a Languages, data: &[PathBuf], scope: ReadScope<'_>) {
        let language = self.language;
        let (mut code, others): (Vec<_>, Vec<_>) =
            self.files.drain(..).partition(|file| file.is_unit || language.is_header(&file.path));
        let selection =
            Selection::among(&code, languages, &Hints { language: Some(language), ..Hints::default() });
        match selection.ok().and_then(|selection| Some((selection.start?, selection))) {
            // The package format builds all of a program's sources.
            Some((start, _)) if scope.package.is_some() => code[start].is_start = true,
            Some((start, selection)) => {
                let paths: Vec<&Path> = data.iter().map(PathBuf::as_path).collect();
                let read = |index: usize, most| {
                    let content = Content::open(&self.origin.join(paths[index])).ok();
                    let small = content.filter(|content| content.len() <= most);
                    Ok::<_, Infallible>(small.and_then(|content| Some(content.bytes().ok()?.into_owned())))
                };
                let mentions = Mentions::in_literals(&selection.literals);
                let Ok(data) = data::gather(&paths, &code[start].path, &mentions, scope.reserved, read);
                self.data = data.files;
                self.files = Self::selected(&selection, &code, "".as_ref()).files;
                self.files.extend(others);
                // In place, a program finds only what it finds for its author's plainest command.
                if !self.in_place {
                    self.add_if_free(search_paths::additions(&selection, &code, "".as_ref()));
                }
                return;
            }
            None => {}
        }
        self.files = [code, others].concat();
    }

    /// Makes a source of the selected files, and of any headers or modules below `root` that they might load unseen.
    pub(super) fn selected(selection: &Selection<'a>, code: &[SourceFile], root: &Path) -> Self {
        let (language, is_script) = (selection.language, selection.language.uses("{main}"));
        let file = |(index, file): (usize, &SourceFile)| {
            let path = file.path.strip_prefix(root).ok()?;
            let is_taken = selection.taken.binary_search(&index).is_ok();
            let is_start = selection.start == Some(index);
            let is_unit = match is_taken {
                true => !language.is_header(path) && (is_start || !selection.included.contains(&index)),
                false => is_script && selection.start.is_some() && language.is_source(path),
            };
            let is_wanted =
                is_taken || is_unit || language.is_header(path) || (is_script && language.is_source(path));
            is_wanted.then(|| SourceFile { path: path.into(), bytes: file.bytes.clone(), is_unit, is_start })
        };
        Self::in_memory(language, code.iter().enumerate().filter_map(file).collect())
    }

    /// Adds those of these files whose paths are not taken. A new start replaces the old.
    pub(super) fn add_if_free(&mut self, additions: Vec<SourceFile>) {
        let mut files: HashSet<PathBuf> = self.files.iter().map(|file| file.path.clone()).collect();
        let mut folders: HashSet<PathBuf> =
            files.iter().flat_map(|path| path.ancestors().skip(1)).map(Into::into).collect();
        for addition in additions {
            let path = &addition.path;
            let is_taken = || folders.contains(path) || path.ancestors().any(|path| files.contains(path));
            if can_be_copied(path) && !is_taken() {
                folders.extend(path.ancestors().skip(1).map(Into::into));
                files.insert(path.clone());
                if addition.is_start {
                    self.files.iter_mut().for_each(|file| file.is_start = false);
                }
                self.files.push(addition);
            }
        }
    }

    pub fn sample(language: &'a Language) -> Option<Self> {
        let usual_name = || Some(format!("main.{}", language.extensions().first()?));
        let name = language.file_name.clone().or_else(usual_name)?;
        let file = SourceFile::unit(name.into(), language.sample.clone()?.into_bytes());
        Self::in_memory(language, vec![file]).with_class().ok()
    }

    pub(super) fn in_memory(language: &'a Language, files: Vec<SourceFile>) -> Self {
        Self {
            language,
            origin: PathBuf::new(),
            read_at: SystemTime::now(),
            files,
            in_place: false,
            is_sanitized: false,
            flags: Vec::new(),
            class: None,
            readable: Vec::new(),
            is_packaged: false,
            needs_no_start: false,
            entry: None,
            working: Vec::new(),
            data: Vec::new(),
            supplied_data: SuppliedData::default(),
            libraries: Vec::new(),
            original_name: None,
            notes: Vec::new(),
            imported: Vec::new(),
        }
    }

    fn read(
        origin: PathBuf,
        paths: Vec<PathBuf>,
        language: &'a Language,
        scope: ReadScope<'_>,
        is_unit: &dyn Fn(&Path) -> bool,
    ) -> anyhow::Result<Self> {
        let mut source = Self { origin, ..Self::in_memory(language, Vec::new()) };
        source.in_place = can_stay_in_place(language, scope);
        source.entry = scope.entry.map(str::to_owned);
        let mut total = 0;
        for path in paths {
            let failed = || format!("cannot read {}", path.display());
            let mut content = Content::open(&source.origin.join(&path)).with_context(failed)?;
            total += content.len();
            let most = Size(MAX_BYTES);
            ensure!(total <= MAX_BYTES, "it is larger than {most}; give the program's own files alone");
            let is_unit = is_unit(&path);
            if is_unit || language.is_header(&path) {
                // Tools that work in place can read past UTF-8's mark, but not UTF-16.
                let is_utf16 = content.is_utf16().with_context(failed)?;
                source.in_place &= !(content.convert(Content::decoded).with_context(failed)? && is_utf16);
            }
            let bytes = content.bytes().with_context(failed)?.into_owned();
            source.files.push(SourceFile { is_unit, ..SourceFile::new(path, bytes) });
        }
        Ok(source)
    }

    /// Renames the only unit, if its language requires a certain file name.
    pub(super) fn use_required_file_name(&mut self) {
        let unit = self.files.iter_mut().find(|file| file.is_unit);
        if let Some((name, unit)) = self.language.file_name.as_ref().zip(unit) {
            self.original_name = Some(std::mem::replace(&mut unit.path, name.into()));
            self.in_place = false;
        }
    }

    /// Adds `testlib.h` if it is needed. Many problems keep it a folder or two above their checkers.
    pub fn find_testlib(&mut self) {
        let is_mentioned = || self.files.iter().any(|file| contains(&file.bytes, TESTLIB));
        let needs_it = self.language.is_header(TESTLIB.as_ref()) && is_mentioned();
        let has_it = self.files.iter().any(|file| file.path.ends_with(TESTLIB));
        let found = (needs_it && !has_it).then(|| testlib_near(&self.origin)).flatten();
        if let Some(bytes) = found.and_then(|path| fs::read(path).ok()) {
            self.files.push(SourceFile::new(TESTLIB.into(), bytes));
            self.in_place = false;
        }
    }

    pub fn units(&self) -> impl Iterator<Item = &Path> + Clone {
        self.files.iter().filter(|file| file.is_unit).map(|file| file.path.as_path())
    }

    /// Returns a digest of the code that is the same on every machine.
    pub fn digest(&self) -> Digest {
        let code = self.files.iter().filter(|file| file.is_unit || self.language.is_code(&file.path));
        Digest::of(code.filter(|file| !self.imported.contains(&file.path)).map(|file| &file.bytes))
    }
}

impl Language {
    pub(super) fn is_code(&self, path: &Path) -> bool {
        self.is_source(path) || self.is_header(path)
    }
}

/// In place, a program finds the files around it as it does for its author. A cached build is then
/// sound only if the compiler says what it read, or if there is nothing to build.
fn can_stay_in_place(language: &Language, scope: ReadScope<'_>) -> bool {
    !scope.confined
        && scope.package.is_none()
        && (language.is_interpreted() || !language.dependencies.0.is_empty())
}

/// Chooses the language of a folder's files. The error for several languages ends with `fix`.
pub(super) fn language_of<'a>(
    paths: &[PathBuf],
    languages: &'a Languages,
    fix: &str,
) -> anyhow::Result<&'a Language> {
    let languages_among = |keep: &dyn Fn(&Path) -> bool| {
        let mut found: Vec<_> =
            paths.iter().filter(|path| keep(path)).filter_map(|path| languages.of_file(path)).collect();
        found.sort_by_key(|language| &language.name);
        found.dedup_by_key(|language| &language.name);
        found
    };
    // A shell script beside other sources only helps to build or to try them.
    let mut all = languages_among(&|path| path.extension().is_none_or(|end| end != "sh"));
    if all.is_empty() {
        all = languages_among(&|_| true);
    }
    let mains =
        languages_among(&|path| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main")));
    match (all.as_slice(), mains.as_slice()) {
        ([only], _) | (_, [only]) => Ok(only),
        ([], _) => {
            bail!("it holds no source file in a language that docket knows; `docket doctor` lists them")
        }
        _ => {
            let names: Vec<&str> = all.iter().map(|language| language.name.as_str()).collect();
            bail!("it holds {} sources; {fix}", names.join(" and "))
        }
    }
}
