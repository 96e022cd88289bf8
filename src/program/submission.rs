//! Reads the source of a submission. It is built from a copy, without the files around it, and any
//! fault in it is the sender's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::data::{self, Mentions};
use super::files::SourceFile;
use super::kinds::{FileKind, usual_build_line};
use super::outline::Syntax;
use super::overlay::{Overlay, OwnedFile, Selected};
use super::reader::SourceReader;
use super::selection::{Hints, Selection};
use super::source::{MAX_BYTES, Source};
use super::supplied::Owner;
use super::{search_paths, short_path};
use crate::bundle::ignored::strip_end;
use crate::bundle::{BundleError, Entry, common_folder};
use crate::content::Content;
use crate::language::Languages;
use crate::model::{BuildError, MIB, RunError, Size, Verdict, first_few};
use crate::problem::is_case_file;

/// Linux takes no longer name than this. The limit on a path is well within Linux's own.
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1024;

/// Tools read these from the folders around a source.
const MANIFESTS: [(Syntax, &str); 2] = [(Syntax::Go, "go.mod"), (Syntax::JavaScript, "package.json")];
/// The teacher's larger data is only in the working folder, so that the builds do not each keep a copy.
const LARGEST_SUPPLIED: u64 = MIB;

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

/// These are an overlay's files, with paths relative to their common folder.
#[derive(Default)]
struct Files<'a> {
    code: Vec<SourceFile>,
    /// Each file of `code` has its owner here.
    owners: Vec<Owner>,
    /// The files at these indexes into `code` lost a `.txt` from their names.
    renamed: Vec<usize>,
    unreadable: Vec<BundleError>,
    data: Vec<DataFile<'a>>,
}

struct DataFile<'a> {
    path: &'a Path,
    entry: &'a Entry,
    owner: Owner,
    is_library: bool,
}

impl<'a> Files<'a> {
    fn of(overlay: &'a Overlay<'_>, languages: &Languages) -> Result<Self, BuildError> {
        let names: HashSet<&Path> = overlay.files.keys().map(Path::new).collect();
        // The innermost wrapper stays, since it may be the Python package that the files import each other from.
        let top = common_folder(overlay.files.keys().map(Path::new));
        let top = top.parent().filter(|_| names.contains(&*top.join("__init__.py"))).unwrap_or(top);
        let (mut files, mut room) = (Self::default(), MAX_BYTES);
        for &OwnedFile { entry: ref file, owner } in overlay.files.values() {
            let own_name = Path::new(&file.name);
            let code_name =
                languages.code_name(&file.name).filter(|name| *name == own_name || !names.contains(name));
            let path = code_name.unwrap_or(own_name).strip_prefix(top).unwrap_or(own_name);
            if code_name.is_none() {
                let is_library = owner != Owner::Author && FileKind::of(&file.name, languages).is_library();
                files.data.extend(can_be_copied(path).then_some(DataFile {
                    path,
                    entry: file,
                    owner,
                    is_library,
                }));
                continue;
            }
            match bytes_of(file, room, Content::decoded) {
                Ok(bytes) => {
                    room = room.saturating_sub(bytes.len() as u64);
                    files.renamed.extend((code_name != Some(own_name)).then_some(files.code.len()));
                    files.owners.push(owner);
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
        let own_names = self
            .data
            .iter()
            .filter(|file| file.owner == Owner::Author)
            .filter_map(|file| file.path.file_name());
        if let Some(name) =
            own_names.into_iter().find(|name| usual_build_line(&name.to_string_lossy()).is_some())
        {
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
    pub fn of_overlay(overlay: &Overlay<'a>, reader: &SourceReader<'a>) -> Result<Self, BuildError> {
        let rejected = |cause: anyhow::Error| BuildError::Compile(format!("{cause:#}"));
        let files = Files::of(overlay, reader.languages)?;
        let hints = Hints { renamed: files.renamed.clone(), ..Hints::default() };
        let selected = overlay.select(&files.code, &files.owners, hints, reader);
        let is_own_start = |start: usize| files.owners[start] == Owner::Author;
        let has_start = selected.as_ref().is_ok_and(|found| found.selection.start.is_some_and(is_own_start));
        if let Some(error) = files.unreadable.first().filter(|_| !has_start) {
            return Err(error.clone().into());
        }
        let Selected { selection, class, notes } = selected?;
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
        let libraries = files.data.iter().filter(|file| file.is_library).map(|file| file.path);
        let reached = data_paths.clone().filter(is_reached).chain(libraries.clone());
        let root = common_folder(taken.map(PathBuf::as_path).chain(reached));

        let mut source = Self::selected(&selection, &files.code, root);
        let mut room =
            MAX_BYTES.saturating_sub(source.files.iter().map(|file| file.bytes.len() as u64).sum());
        for (index, path) in data_paths.clone().enumerate().filter(|(_, path)| !is_case_file(path)) {
            let Ok(inner) = path.strip_prefix(root) else { continue };
            let DataFile { owner, is_library, .. } = files.data[index];
            let is_large_data = owner != Owner::Author && !is_library && !mentions.names(path);
            if let Some(bytes) =
                files.read_data(index, if is_large_data { LARGEST_SUPPLIED.min(room) } else { room })?
            {
                room -= bytes.len() as u64;
                source.files.push(SourceFile::new(inner.into(), bytes));
            }
        }
        // A program may also start or read one of its own sources.
        let unused = (0..files.code.len()).filter(|index| selection.taken.binary_search(index).is_err());
        let mut named: Vec<&SourceFile> = unused.map(|index| &files.code[index]).collect();
        named.retain(|file| mentions.names(&file.path));
        let own_data =
            Vec::from_iter((0..files.data.len()).filter(|&index| files.data[index].owner == Owner::Author));
        let paths =
            own_data.iter().map(|&index| files.data[index].path).chain(named.iter().map(|file| &*file.path));
        let read = |index: usize, most: u64| match index.checked_sub(own_data.len()) {
            Some(index) => Ok(Some(named[index].bytes.clone()).filter(|bytes| bytes.len() as u64 <= most)),
            None => files.read_data(own_data[index], most),
        };
        let data = data::gather(&Vec::from_iter(paths), start, &mentions, &reader.reserved, read)?;
        source.notes = [overlay.notes.clone(), notes, files.notes(&selection, start)].concat();
        source.notes.extend(data.notes.into_iter().map(SourceNote::from));
        source.data = data.files;
        source.supplied_data = overlay.data.clone();
        source.libraries =
            libraries.filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())).collect();
        source.entry = class;
        source.needs_no_start = reader.makes_projects();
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
