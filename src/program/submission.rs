//! Reads the source of a submission. It is built from a copy, without the files around it, and any
//! fault in it is the sender's.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::data::{self, Mentions};
use super::outline::Syntax;
use super::selection::Selection;
use super::source::{MAX_BYTES, Source, SourceFile};
use super::{search_paths, short_path};
use crate::bundle::ignored::strip_end;
use crate::bundle::{Bundle, BundleError, Entry, common_folder};
use crate::content::Content;
use crate::language::Languages;
use crate::model::{BuildError, RunError, Size, Verdict, first_few};
use crate::problem::is_case_file;

/// Linux takes no longer name than this. The limit on a path is well within Linux's own.
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1024;

/// Tools read these from the folders around a source.
const MANIFESTS: [(Syntax, &str); 2] = [(Syntax::Go, "go.mod"), (Syntax::JavaScript, "package.json")];
const BUILD_FILES: [&str; 7] = [
    "Makefile",
    "GNUmakefile",
    "CMakeLists.txt",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

/// A note tells a submission's author and the teacher how the submission was read.
#[derive(Clone)]
pub struct SourceNote {
    pub text: String,
    /// If a verdict is given, the note is shown only when the submission gets it.
    pub verdict: Option<Verdict>,
}

impl From<String> for SourceNote {
    fn from(text: String) -> Self {
        Self { text, verdict: None }
    }
}

impl From<BundleError> for BuildError {
    fn from(error: BundleError) -> Self {
        match error {
            BundleError::Sender(cause) | BundleError::TooLarge(cause) => Self::Compile(cause),
            BundleError::Judge(cause) => Self::Run(RunError::Judge(cause)),
        }
    }
}

impl Languages {
    /// Returns a code file's name without the `.txt` that Notepad adds or that an upload filter requires.
    pub fn code_name<'a>(&self, name: &'a str) -> Option<&'a Path> {
        let is_code = |path: &&Path| self.iter().any(|language| language.is_code(path));
        let bare = strip_end(name.as_bytes(), ".txt").map(|bare| &name[..bare.len()]);
        [name].into_iter().chain(bare).map(Path::new).find(is_code)
    }
}

/// These are a bundle's files, with paths relative to their common folder.
#[derive(Default)]
struct Files<'a> {
    code: Vec<SourceFile>,
    /// The files at these indexes into `code` lost a `.txt` from their names.
    renamed: Vec<usize>,
    unreadable: Vec<BundleError>,
    data: Vec<DataFile<'a>>,
}

struct DataFile<'a> {
    path: &'a Path,
    entry: &'a Entry,
}

impl<'a> Files<'a> {
    fn of(bundle: &'a Bundle, languages: &Languages) -> Result<Self, BuildError> {
        let names: HashSet<&Path> = bundle.files.iter().map(|file| Path::new(&file.name)).collect();
        // The innermost wrapper stays, since it may be the Python package that the files import each other from.
        let top = bundle.top();
        let top = top.parent().filter(|_| names.contains(&*top.join("__init__.py"))).unwrap_or(top);
        let (mut files, mut room) = (Self::default(), MAX_BYTES);
        for file in &bundle.files {
            let own_name = Path::new(&file.name);
            let code_name =
                languages.code_name(&file.name).filter(|name| *name == own_name || !names.contains(name));
            let path = code_name.unwrap_or(own_name).strip_prefix(top).unwrap_or(own_name);
            if code_name.is_none() {
                files.data.extend(can_be_copied(path).then_some(DataFile { path, entry: file }));
                continue;
            }
            match bytes_of(file, room, Content::decoded) {
                Ok(bytes) => {
                    room = room.saturating_sub(bytes.len() as u64);
                    files.renamed.extend((code_name != Some(own_name)).then_some(files.code.len()));
                    files.code.push(SourceFile::new(path.into(), bytes));
                }
                Err(BundleError::TooLarge(_)) => {
                    let message = format!("the source is larger than {}", Size(MAX_BYTES));
                    return Err(BuildError::Compile(message));
                }
                Err(error @ BundleError::Sender(_)) => files.unreadable.push(error),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(files)
    }

    /// Reads a data file, or returns `None` for one such as a video or a link, which must not fail the build.
    fn read_data(&self, index: usize, most: u64) -> Result<Option<Vec<u8>>, BundleError> {
        match bytes_of(self.data[index].entry, most, |_| Ok(None)) {
            Err(BundleError::Sender(_) | BundleError::TooLarge(_)) => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    fn notes(&self, selection: &Selection<'_>, start: &Path) -> Vec<SourceNote> {
        let mut notes: Vec<SourceNote> = selection.notes.iter().cloned().map(SourceNote::from).collect();
        let mut add = |verdict, text| notes.push(SourceNote { text, verdict });
        if !self.renamed.is_empty() {
            let names = first_few(self.renamed.iter().map(|&index| self.code[index].path.to_string_lossy()));
            add(None, format!("read {names:.200} without the `.txt` at the end"));
        }
        if let Some(error) = self.unreadable.first() {
            add(None, format!("left out a file: {error}"));
        }
        let data_names = || self.data.iter().filter_map(|file| file.path.file_name());
        let is_build_file = |name: &&OsStr| BUILD_FILES.iter().any(|known| name.eq_ignore_ascii_case(known));
        if let Some(name) = data_names().find(is_build_file) {
            add(None, format!("{} was not used, since docket builds the sources itself", name.display()));
        }
        if start.extension().is_some_and(|end| end == "C") {
            let path = start.display();
            let text =
                format!("{path} failed as C++, which a capital `.C` means; if it is C, end its name in `.c`");
            add(Some(Verdict::CompileError), text);
        }
        let mut taken = selection.taken.iter().map(|&index| &self.code[index].path);
        let c_file = taken.find(|path| selection.language.name == "cpp" && Syntax::of(path) == Syntax::C);
        if let Some(path) = c_file.map(|path| short_path(path)) {
            add(Some(Verdict::CompileError), format!("{path} was compiled as C++, like the rest"));
        }
        let is_outside = |text: &&String| {
            let name = text.strip_prefix("../").and_then(|inner| Path::new(inner).file_name());
            name.is_some_and(|name| data_names().any(|other| other == name))
        };
        if let Some(path) = selection.literals.iter().find(is_outside) {
            let text =
                format!("`{path:.100}` lies outside the working folder; name the file without the `../`");
            add(Some(Verdict::RuntimeError), text);
        }
        if selection.has_void_main {
            let text = "`void main` leaves the exit code to chance; write `int main`, and return 0";
            add(Some(Verdict::RuntimeError), text.to_owned());
        }
        notes
    }
}

impl<'a> Source<'a> {
    /// Reads the program in a bundle. `reserved` holds the names of the files that cases give or judge.
    pub fn of_bundle(
        bundle: &Bundle,
        languages: &'a Languages,
        reserved: &[PathBuf],
    ) -> Result<Self, BuildError> {
        let rejected = |cause: anyhow::Error| BuildError::Compile(format!("{cause:#}"));
        let files = Files::of(bundle, languages)?;
        let is_renamed = |index| files.renamed.binary_search(&index).is_ok();
        let selection = Selection::among(&files.code, languages, None, &is_renamed);
        let has_start = selection.as_ref().is_ok_and(|found| found.start.is_some());
        if let Some(error) = files.unreadable.first().filter(|_| !has_start) {
            return Err(error.clone().into());
        }
        let selection = selection.map_err(rejected)?;
        let mentions = Mentions::in_literals(&selection.literals);
        let start = selection.start.or(selection.taken.first().copied());
        let start = start.map_or(Path::new(""), |index| &files.code[index].path);
        let data_paths = files.data.iter().map(|file| file.path);

        // A script may find its data from its own place, so the folders between them are kept.
        let is_reached = |path: &&Path| {
            let is_around = path.parent().is_some_and(|folder| start.starts_with(folder));
            let is_manifest =
                |&(syntax, name): &(_, &str)| Syntax::of(start) == syntax && path.ends_with(name);
            (is_around && MANIFESTS.iter().any(is_manifest))
                || (selection.language.uses("{main}") && mentions.names(path) && !is_case_file(path))
        };
        let search_paths: Vec<PathBuf> =
            search_paths::python_roots(&selection, &files.code).iter().map(|root| root.join("_")).collect();
        let taken = selection.taken.iter().map(|&index| &files.code[index].path).chain(&search_paths);
        let root = common_folder(taken.map(PathBuf::as_path).chain(data_paths.clone().filter(is_reached)));

        let mut source = Self::selected(&selection, &files.code, root);
        let mut room =
            MAX_BYTES.saturating_sub(source.files.iter().map(|file| file.bytes.len() as u64).sum());
        for (index, path) in data_paths.clone().enumerate().filter(|(_, path)| !is_case_file(path)) {
            let Ok(inner) = path.strip_prefix(root) else { continue };
            if let Some(bytes) = files.read_data(index, room)? {
                room -= bytes.len() as u64;
                source.files.push(SourceFile::new(inner.into(), bytes));
            }
        }
        // A program may also start or read one of its own sources.
        let unused = (0..files.code.len()).filter(|index| selection.taken.binary_search(index).is_err());
        let mut named: Vec<&SourceFile> = unused.map(|index| &files.code[index]).collect();
        named.retain(|file| mentions.names(&file.path));
        let paths = data_paths.chain(named.iter().map(|file| &*file.path));
        let read = |index: usize, most: u64| match index.checked_sub(files.data.len()) {
            Some(index) => Ok(Some(named[index].bytes.clone()).filter(|bytes| bytes.len() as u64 <= most)),
            None => files.read_data(index, most),
        };
        let data = data::gather(&Vec::from_iter(paths), start, &mentions, reserved, read)?;
        source.notes = files.notes(&selection, start);
        source.notes.extend(data.notes.into_iter().map(SourceNote::from));
        source.data = data.files;
        source.add_if_free(search_paths::additions(&selection, &files.code, root));
        if source.units().count() == 1 {
            source.use_required_file_name();
        }
        let source = source.with_class().map_err(rejected)?;
        ensure_copiable(&source).and_then(|()| source.start()).map_err(rejected)?;
        Ok(source)
    }
}

fn bytes_of(
    file: &Entry,
    most: u64,
    decode: fn(&Content) -> std::io::Result<Option<Content>>,
) -> Result<Vec<u8>, BundleError> {
    let mut content = file.open(most)?;
    let bytes = content.convert(decode).and_then(|_| Ok(content.bytes()?.into_owned()));
    bytes.map_err(|error| BundleError::Judge(format!("cannot read {}: {error}", file.name)))
}

pub(super) fn can_be_copied(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.len() <= LONGEST_PATH && !bytes.contains(&0) && path.iter().all(|name| name.len() <= LONGEST_NAME)
}

/// A zip can hold names that no disk can. Failing to write them would look like this machine's fault.
fn ensure_copiable(source: &Source<'_>) -> anyhow::Result<()> {
    let paths = source.files.iter().map(|file| file.path.as_path());
    let mut taken: HashSet<&Path> = paths.clone().flat_map(|path| path.ancestors().skip(1)).collect();
    for path in paths {
        let shown = path.display().to_string();
        ensure!(can_be_copied(path), "{shown:.100} cannot be a file's name; rename it");
        ensure!(taken.insert(path), "it holds {shown} twice; hand in one");
    }
    Ok(())
}
