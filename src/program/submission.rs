//! A source that someone handed in. It is built from a copy and has no neighbours, and whatever is
//! wrong with it is its sender's doing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::data::{self, Mentions};
use super::outline::Syntax;
use super::search_paths;
use super::selection::Selection;
use super::source::{MAX_BYTES, Source, SourceFile};
use crate::bundle::litter::strip_end;
use crate::bundle::{Bundle, BundleError, Entry, common_folder};
use crate::content::Content;
use crate::language::Languages;
use crate::model::{BuildError, RunError, Size, Verdict, first_few};
use crate::problem::is_case_file;

/// The longest name, and well within the longest path, that Linux takes.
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

/// Something that a submission's author and the teacher should know of the way in which it was read.
#[derive(Clone)]
pub struct SourceNote {
    pub text: String,
    /// It is worth telling only if the submission gets this.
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
    /// Gives the name of a source or a header without the `.txt` that Notepad adds, or that a platform's filter calls for.
    pub fn code_name<'a>(&self, name: &'a str) -> Option<&'a Path> {
        let is_code =
            |path: &&Path| self.iter().any(|language| language.is_source(path) || language.is_header(path));
        let bare = strip_end(name.as_bytes(), ".txt").map(|bare| &name[..bare.len()]);
        [name].into_iter().chain(bare).map(Path::new).find(is_code)
    }
}

/// A bundle's files, by their paths below the folders that wrap them all.
#[derive(Default)]
struct Files<'a> {
    code: Vec<SourceFile>,
    /// These are indexes into `code`.
    renamed: Vec<usize>,
    unreadable: Vec<BundleError>,
    data: Vec<(&'a Path, &'a Entry)>,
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
                files.data.extend(can_be_copied(path).then_some((path, file)));
                continue;
            }
            match bytes_of(file, room, Content::decoded) {
                Ok(bytes) => {
                    room = room.saturating_sub(bytes.len() as u64);
                    files.renamed.extend((code_name != Some(own_name)).then_some(files.code.len()));
                    files.code.push(SourceFile::new(path.into(), bytes));
                }
                Err(BundleError::TooLarge(_)) => {
                    return Err(BuildError::Compile(format!(
                        "the source is larger than {}",
                        Size(MAX_BYTES)
                    )));
                }
                Err(error @ BundleError::Sender(_)) => files.unreadable.push(error),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(files)
    }

    /// A video or a stray link beside the work does not spoil it.
    fn read_data(&self, index: usize, most: u64) -> Result<Option<Vec<u8>>, BundleError> {
        match bytes_of(self.data[index].1, most, |_| Ok(None)) {
            Err(BundleError::Sender(_) | BundleError::TooLarge(_)) => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    fn notes(&self, selection: &Selection<'_>) -> Vec<SourceNote> {
        let is_build_file = |path: &&Path| {
            BUILD_FILES
                .iter()
                .any(|name| path.file_name().is_some_and(|ours| ours.eq_ignore_ascii_case(name)))
        };
        let build_file =
            self.data.iter().map(|(path, _)| *path).find(is_build_file).and_then(Path::file_name);
        let renamed: Vec<_> =
            self.renamed.iter().map(|&index| self.code[index].path.to_string_lossy()).collect();
        let start = selection.start.or(selection.taken.first().copied()).map(|index| &self.code[index].path);
        let taken = || selection.taken.iter().map(|&index| &self.code[index].path);
        let is_outside = |text: &str| {
            let name = text.strip_prefix("../").and_then(|inner| Path::new(inner).file_name());
            name.is_some() && self.data.iter().any(|(path, _)| path.file_name() == name)
        };
        let always = [
            (!renamed.is_empty())
                .then(|| format!("read {:.200} without the `.txt` at the end", first_few(renamed.iter()))),
            self.unreadable.first().map(|error| format!("left out a file: {error}")),
            build_file.map(|name| {
                format!("{} was not used, since docket builds the sources itself", name.display())
            }),
        ];
        let likely = [
            start.filter(|path| path.extension().is_some_and(|end| end == "C")).map(|path| SourceNote {
                text: format!(
                    "{} failed as C++, which a capital `.C` means; if it is C, end its name in `.c`",
                    path.display()
                ),
                verdict: Some(Verdict::CompileError),
            }),
            (selection.language.name == "cpp")
                .then(|| taken().find(|path| Syntax::of(path) == Syntax::C))
                .flatten()
                .map(|path| SourceNote {
                    text: format!("{:.100} was compiled as C++, like the rest", path.display().to_string()),
                    verdict: Some(Verdict::CompileError),
                }),
            selection.literals.iter().find(|text| is_outside(text)).map(|text| SourceNote {
                text: format!(
                    "`{text:.100}` lies outside the working folder; name the file without the `../`"
                ),
                verdict: Some(Verdict::RuntimeError),
            }),
            selection.has_void_main.then(|| SourceNote {
                text: "`void main` leaves the exit code to chance; write `int main`, and return 0".to_owned(),
                verdict: Some(Verdict::RuntimeError),
            }),
        ];
        let always = selection.notes.iter().cloned().chain(always.into_iter().flatten());
        always.map(SourceNote::from).chain(likely.into_iter().flatten()).collect()
    }
}

impl<'a> Source<'a> {
    /// `reserved` are the names of the files that cases give or judge.
    pub fn of_bundle(
        bundle: &Bundle,
        languages: &'a Languages,
        reserved: &[PathBuf],
    ) -> Result<(Self, Vec<SourceNote>), BuildError> {
        let rejected = |cause: anyhow::Error| BuildError::Compile(format!("{cause:#}"));
        let files = Files::of(bundle, languages)?;
        let selection = Selection::among(&files.code, languages, None, &|index| {
            files.renamed.binary_search(&index).is_ok()
        });
        if let Some(error) =
            files.unreadable.first().filter(|_| !selection.as_ref().is_ok_and(|found| found.start.is_some()))
        {
            return Err(error.clone().into());
        }
        let selection = selection.map_err(rejected)?;
        let (mut notes, mentions) = (files.notes(&selection), Mentions::in_literals(&selection.literals));
        let start = selection
            .start
            .or(selection.taken.first().copied())
            .map_or(Path::new(""), |index| &files.code[index].path);

        // A script may find its data from its own place, so the folders between them are kept.
        let is_reached = |path: &&Path| {
            let is_around = path.parent().is_some_and(|folder| start.starts_with(folder));
            let is_manifest = is_around
                && MANIFESTS
                    .iter()
                    .any(|&(syntax, name)| Syntax::of(start) == syntax && path.ends_with(name));
            is_manifest || (selection.language.uses("{main}") && mentions.names(path) && !is_case_file(path))
        };
        let search_paths: Vec<PathBuf> =
            search_paths::python_roots(&selection, &files.code).iter().map(|root| root.join("_")).collect();
        let taken = selection
            .taken
            .iter()
            .map(|&index| &*files.code[index].path)
            .chain(search_paths.iter().map(PathBuf::as_path));
        let root = common_folder(taken.chain(files.data.iter().map(|(path, _)| *path).filter(is_reached)));

        let mut source = Self::selected(&selection, &files.code, root);
        let mut room =
            MAX_BYTES.saturating_sub(source.files.iter().map(|file| file.bytes.len() as u64).sum());
        for (index, (path, _)) in files.data.iter().enumerate().filter(|(_, (path, _))| !is_case_file(path)) {
            let Ok(inner) = path.strip_prefix(root) else { continue };
            if let Some(bytes) = files.read_data(index, room)? {
                room -= bytes.len() as u64;
                source.files.push(SourceFile::new(inner.into(), bytes));
            }
        }
        // A program may also start or read one of its own sources.
        let named: Vec<&SourceFile> = files
            .code
            .iter()
            .enumerate()
            .filter(|(index, file)| {
                selection.taken.binary_search(index).is_err() && mentions.names(&file.path)
            })
            .map(|(_, file)| file)
            .collect();
        let paths = files.data.iter().map(|(path, _)| *path).chain(named.iter().map(|file| &*file.path));
        let read = |index: usize, most: u64| match index.checked_sub(files.data.len()) {
            Some(index) => Ok(Some(named[index].bytes.clone()).filter(|bytes| bytes.len() as u64 <= most)),
            None => files.read_data(index, most),
        };
        let data = data::gather(&Vec::from_iter(paths), start, &mentions, reserved, read)?;
        notes.extend(data.notes.into_iter().map(SourceNote::from));
        source.data = data.files;
        source.add_if_free(search_paths::additions(&selection, &files.code, root));
        if source.units().count() == 1 {
            source.name_as_the_language_wants();
        }
        let source = source.with_class().map_err(rejected)?;
        ensure_copiable(&source).and_then(|()| source.start()).map_err(rejected)?;
        Ok((source, notes))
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
