//! A program's source, read whole: one file with the headers beside it, or a folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail, ensure};
use walkdir::WalkDir;

use super::java;
use super::language::{Language, Languages};
use crate::content::{Content, legacy_text};
use crate::model::{Digest, MIB, Size};

pub const MOST_BYTES: u64 = 64 * MIB;
pub(super) const MOST_FILES: usize = 10_000;
/// Such files in a source folder are cases that were not selected, and no part of the program.
const CASE_EXTENSIONS: [&str; 3] = ["in", "out", "ans"];
const TESTLIB: &str = "testlib.h";

pub struct Source<'a> {
    pub language: &'a Language,
    /// The folder that it was read from.
    pub origin: PathBuf,
    pub read_at: SystemTime,
    pub files: Vec<SourceFile>,
    /// Whether the tools can be pointed at `origin`. If not, they get a copy of `files`.
    pub in_place: bool,
    pub is_sanitized: bool,
    /// Java's class with `main`.
    pub class: Option<String>,
    /// Folders that a confined compiler may read too.
    pub readable: Vec<PathBuf>,
    /// Whether it is one of a package's own programs.
    pub is_packaged: bool,
    /// The file or the class to start from, where a package names it.
    pub entry: Option<String>,
    /// Those of `files` that a package wants in the working folder.
    pub working: Vec<PathBuf>,
    /// What a lone unit was called, if it has been named as its language wants.
    pub own_name: Option<PathBuf>,
}

#[derive(Clone)]
pub struct SourceFile {
    /// Relative to the source's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Whether it is given to the compiler, as a header or a data file is not.
    pub is_unit: bool,
}

/// What may be read on a source's behalf.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    /// docket reads with the user's rights, so for a confined program it follows no links.
    pub confined: bool,
    /// The suite's folders, from which only source files are taken.
    pub suite: &'a [PathBuf],
    /// The package that the source is a part of. It is then built from a copy, and may link to the package's files.
    pub package: Option<&'a Path>,
    pub entry: Option<&'a str>,
}

impl Reach<'_> {
    fn follows(&self, link: &Path) -> bool {
        let is_inside = |package| link.canonicalize().is_ok_and(|target| target.starts_with(package));
        (!self.confined || self.package.is_some_and(is_inside)) && link.is_file()
    }
}

impl<'a> Source<'a> {
    pub fn of_file(path: &Path, language: &'a Language, reach: Reach<'_>) -> anyhow::Result<Self> {
        let origin = path.parent().unwrap_or(path).canonicalize()?;
        let main = PathBuf::from(path.file_name().unwrap_or_default());
        let headers = headers_in(&origin, language, reach).into_iter().filter(|other| *other != main);
        let files = [main.clone()].into_iter().chain(headers).map(|path| opened(&origin, path));
        let in_place = can_stay_in_place(language, reach);
        let mut source = Self::read(origin.clone(), files, language, in_place, |file| file == main)?;
        source.name_as_the_language_wants();
        source.entry = reach.entry.map(str::to_owned);
        source.with_java_names()
    }

    pub fn of_folder(
        path: &Path,
        language: Option<&'a Language>,
        languages: &'a Languages,
        reach: Reach<'_>,
    ) -> anyhow::Result<Self> {
        let origin = path.canonicalize()?;
        let mut paths = files_in(&origin, usize::MAX, reach)?;
        ensure!(
            paths.len() <= MOST_FILES,
            "it holds more than {MOST_FILES} files; give a folder with the program alone"
        );
        let language =
            language.map_or_else(|| language_of(&paths, languages, "choose with --language"), Ok)?;
        ensure!(paths.iter().any(|path| language.is_source(path)), "it holds no {} source", language.name);
        let is_code = |path: &Path| language.is_source(path) || language.is_header(path);
        let needs_data = !can_stay_in_place(language, reach);
        let in_suite = |path: &Path| {
            is_case_file(path) || reach.suite.iter().any(|suite| origin.join(path).starts_with(suite))
        };
        paths.retain(|path| is_code(path) || (needs_data && !in_suite(path)));
        let files = paths.into_iter().map(|path| opened(&origin, path));
        let source =
            Self::read(origin.clone(), files, language, !needs_data, |file| language.is_source(file))?;
        Self { entry: reach.entry.map(str::to_owned), ..source }.with_java_names()
    }

    /// The language's own sample, if it has one.
    pub fn sample(language: &'a Language) -> Option<Self> {
        let path = language
            .file_name
            .clone()
            .or_else(|| Some(format!("main.{}", language.extensions().first()?)))?
            .into();
        let files = vec![SourceFile { path, bytes: language.sample.clone()?.into_bytes(), is_unit: true }];
        Self::in_memory(language, files).with_java_names().ok()
    }

    pub(super) fn in_memory(language: &'a Language, files: Vec<SourceFile>) -> Self {
        let (origin, read_at) = (PathBuf::new(), SystemTime::now());
        Self {
            language,
            origin,
            read_at,
            files,
            in_place: false,
            is_sanitized: false,
            class: None,
            readable: Vec::new(),
            is_packaged: false,
            entry: None,
            working: Vec::new(),
            own_name: None,
        }
    }

    pub(super) fn read(
        origin: PathBuf,
        opened: impl Iterator<Item = (PathBuf, io::Result<Content>)>,
        language: &'a Language,
        mut in_place: bool,
        is_unit: impl Fn(&Path) -> bool,
    ) -> anyhow::Result<Self> {
        let (read_at, mut files, mut total) = (SystemTime::now(), Vec::new(), 0);
        for (path, content) in opened {
            let failed = || format!("cannot read {}", path.display());
            let mut content = content.with_context(failed)?;
            total += content.len();
            ensure!(
                total <= MOST_BYTES,
                "it is larger than {}; give the program's own files alone",
                Size(MOST_BYTES)
            );
            let is_unit = is_unit(&path);
            if is_unit || language.is_header(&path) {
                // Tools that work in place can read past UTF-8's mark, but not UTF-16.
                let is_utf16 = matches!(content.slice(0, 1).with_context(failed)?.first(), Some(0xFE | 0xFF));
                in_place &= !(content.mend(Content::decoded).with_context(failed)? && is_utf16);
            }
            files.push(SourceFile {
                bytes: content.bytes().with_context(failed)?.into_owned(),
                path,
                is_unit,
            });
        }
        Ok(Self { origin, read_at, in_place, ..Self::in_memory(language, files) })
    }

    /// For a source of one unit.
    pub(super) fn name_as_the_language_wants(&mut self) {
        if let Some((name, unit)) =
            self.language.file_name.as_ref().zip(self.files.iter_mut().find(|file| file.is_unit))
        {
            self.own_name = Some(std::mem::replace(&mut unit.path, name.into()));
            self.in_place = false;
        }
    }

    /// Names each Java file after its public class, as the compiler demands, and finds the class to run.
    pub(super) fn with_java_names(mut self) -> anyhow::Result<Self> {
        if !self.language.uses("{class}") {
            return Ok(self);
        }
        let mut classes = Vec::new();
        let is_alone = self.files.len() == 1;
        for (index, file) in self.files.iter_mut().filter(|file| file.is_unit).enumerate() {
            // The compiler refuses even a comment that was saved in a Windows code page.
            file.bytes = legacy_text(&file.bytes).into_owned().into_bytes();
            let outline = java::Outline::of(&file.bytes);
            let name = outline.file_stem().map(|stem| file.path.with_file_name(format!("{stem}.java")));
            // A folder for each, so that two files with one public class meet in the compiler and not on the disk.
            if let Some(name) = name.filter(|name| *name != file.path) {
                file.path = if is_alone { name } else { Path::new(&format!("{index}.renamed")).join(name) };
            }
            classes.extend(outline.main_classes);
        }
        let is_main = |class: &&String| class.rsplit('.').next() == Some("Main");
        self.class = match (self.entry.as_ref().or(classes.iter().find(is_main)), classes.as_slice()) {
            (Some(class), _) | (None, [class]) => Some(class.clone()),
            (None, []) => None,
            (None, [first, ..]) if is_alone => Some(first.clone()),
            (None, _) => bail!("{} each have a `main`; call the one to run Main", classes.join(" and ")),
        };
        self.in_place = false;
        Ok(self)
    }

    /// testlib's own checkers, and many problems' too, keep its header a folder or two above them.
    pub fn find_testlib(&mut self) {
        let needs_it = self.language.is_header(TESTLIB.as_ref()) && self.mentions(TESTLIB);
        let has_it = self.files.iter().any(|file| file.path.ends_with(TESTLIB));
        let found = (needs_it && !has_it).then(|| testlib_near(&self.origin)).flatten();
        if let Some(bytes) = found.and_then(|path| fs::read(path).ok()) {
            self.files.push(SourceFile { path: TESTLIB.into(), bytes, is_unit: false });
            self.in_place = false;
        }
    }

    fn mentions(&self, text: &str) -> bool {
        self.files.iter().any(|file| memchr::memmem::find(&file.bytes, text.as_bytes()).is_some())
    }

    pub fn units(&self) -> impl Iterator<Item = &Path> + Clone {
        self.files.iter().filter(|file| file.is_unit).map(|file| file.path.as_path())
    }

    /// The same on every machine.
    pub fn digest(&self) -> Digest {
        let code = self.files.iter().filter(|file| file.is_unit || self.language.is_header(&file.path));
        Digest::of(code.map(|file| &file.bytes))
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|file| file.copy_to(folder))
    }
}

impl Languages {
    /// The headers that go into the sandbox with one of the problem's own programs: those beside it, and any `testlib.h` near it.
    pub fn headers_of(&self, program: &Path) -> (Vec<PathBuf>, Option<PathBuf>) {
        let Ok(program) = std::path::absolute(program) else { return Default::default() };
        let reach = Reach { confined: true, suite: &[], package: None, entry: None };
        let folder = program.parent().filter(|_| program.is_file()).unwrap_or(&program);
        let beside =
            self.of_file(&program).into_iter().flat_map(|language| headers_in(folder, language, reach));
        (
            beside.map(|name| folder.join(name)).collect(),
            folder.canonicalize().ok().and_then(|folder| testlib_near(&folder)),
        )
    }
}

fn testlib_near(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().take(3).map(|folder| folder.join(TESTLIB)).find(|path| path.is_file())
}

/// A folder that cannot be listed has none, though it may still hold a source that can be read.
fn headers_in(folder: &Path, language: &Language, reach: Reach<'_>) -> Vec<PathBuf> {
    let mut files = files_in(folder, 1, reach).unwrap_or_default();
    files.retain(|name| language.is_header(name) && is_at_hand(&folder.join(name)));
    files
}

impl SourceFile {
    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(&self.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &self.bytes)
    }
}

fn opened(folder: &Path, path: PathBuf) -> (PathBuf, io::Result<Content>) {
    let content = Content::open(&folder.join(&path));
    (path, content)
}

pub fn is_case_file(path: &Path) -> bool {
    path.extension().is_some_and(|ours| CASE_EXTENSIONS.iter().any(|known| ours.eq_ignore_ascii_case(known)))
}

/// In place, a program finds the files around it as it does for its author. A cached build is then
/// sound only if the compiler says what it read, or if there is nothing to build.
fn can_stay_in_place(language: &Language, reach: Reach<'_>) -> bool {
    !reach.confined
        && reach.package.is_none()
        && (language.is_interpreted() || !language.dependencies.0.is_empty())
}

/// A header that merely lies beside a source must not stop it from being built.
fn is_at_hand(header: &Path) -> bool {
    fs::File::open(header).and_then(|file| file.metadata()).is_ok_and(|file| file.len() <= MOST_BYTES / 8)
}

/// Relative paths in order, without hidden files and tools' litter. Stops just past the limit.
pub(super) fn files_in(folder: &Path, depth: usize, reach: Reach<'_>) -> anyhow::Result<Vec<PathBuf>> {
    let is_litter = |entry: &walkdir::DirEntry| {
        entry.is_hidden() || ["__MACOSX", "__pycache__"].iter().any(|name| entry.file_name() == *name)
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name();
    let mut paths = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_litter(entry)) {
        let entry = entry?;
        if entry.file_type().is_file() || (entry.file_type().is_symlink() && reach.follows(entry.path())) {
            paths.push(entry.relative_path().to_owned());
        }
        if depth > 1 && paths.len() > MOST_FILES {
            break;
        }
    }
    Ok(paths)
}

/// `mend` is what to say if there are several.
pub(super) fn language_of<'a>(
    paths: &[PathBuf],
    languages: &'a Languages,
    mend: &str,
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
            bail!("it holds {} sources; {mend}", names.join(" and "))
        }
    }
}
