//! Lays the teacher's files over an author's.

mod driver;
mod language;
mod placing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::kinds::{FileKind, usual_build_line};
use super::reader::SourceReader;
use super::short_path;
use super::submission::SourceNote;
use super::supplied::{self, Owner, Supplied, SuppliedFile};
use crate::bundle::{Bundle, Entry, common_folder};
use crate::content::{NamedContent, decode};
use crate::language::Language;
use crate::model::{BuildError, first_few};
pub use driver::{Selected, is_driver};
pub use language::driven_languages;

#[derive(Clone)]
pub struct OwnedFile {
    pub entry: Entry,
    pub owner: Owner,
}

/// An overlay is all the files that one program is made of.
#[derive(Clone, Default)]
pub struct Overlay<'a> {
    /// The keys are the entries' names.
    pub files: BTreeMap<String, OwnedFile>,
    /// Some of these folders may be empty.
    pub folders: Vec<PathBuf>,
    /// The teacher's files lie in this folder, where the author would have built the program.
    pub root: PathBuf,
    /// Where the teacher has no say, the language is left to be found from the files.
    pub language: Option<&'a Language>,
    /// The user named this one of the author's files.
    pub named: Option<String>,
    pub notes: Vec<SourceNote>,
    pub data: SuppliedData,
}

/// These files of the teacher's go in the working folder.
#[derive(Clone, Default)]
pub struct SuppliedData {
    pub support: Vec<Arc<NamedContent>>,
    pub defaults: Vec<Arc<NamedContent>>,
}

impl<'a> Overlay<'a> {
    pub fn plain(bundle: &Bundle) -> Self {
        let own =
            |entry: &Entry| (entry.name.clone(), OwnedFile { entry: entry.clone(), owner: Owner::Author });
        Self {
            files: bundle.files.iter().map(own).collect(),
            folders: bundle.folders.iter().map(PathBuf::from).collect(),
            ..Self::default()
        }
    }

    /// Adds the teacher's files. Unless it is `known`, the root is found from the files that the author has.
    pub fn with_supplied(
        mut self,
        known_root: Option<&Path>,
        supplied: &Supplied,
        reader: &SourceReader<'a>,
    ) -> Result<Self, BuildError> {
        self.language = language::choose(&self, supplied, reader)?;
        if reader.rules.build.is_some() {
            self.drop_txt_from_build_files();
        }
        let supplied_files = Vec::from_iter(supplied.of(self.language));
        let expected = placing::Expected { supplied: &supplied_files, model: &supplied.model_names, reader };
        self.root = known_root.map_or_else(|| expected.root_of(&self), Path::to_owned);
        expected.rename_strays(&mut self);
        self.folders.extend(supplied.folders.iter().map(|folder| self.root.join(folder)));
        self.note_what_is_left_out(reader);
        let (had_code, mut replaced) = (self.own_code(reader).next().is_some(), Vec::new());
        for file in supplied_files {
            replaced.extend(self.lay(file).then_some(&file.entry.name));
        }
        if !replaced.is_empty() {
            let names = first_few(replaced.iter());
            self.notes
                .push(format!("the teacher's {names} replaced a different file of the same name").into());
        }
        if had_code && self.own_code(reader).next().is_none() {
            let message = "each of its sources has the name of one of the teacher's, which replaces it; put the work in a file of its own";
            return Err(BuildError::Compile(message.to_owned()));
        }
        Ok(self)
    }

    /// Notepad adds this ending to a name that has none.
    fn drop_txt_from_build_files(&mut self) {
        let is_free = |name: &&str| usual_build_line(name).is_some() && !self.files.contains_key(*name);
        for name in Vec::from_iter(
            self.files.keys().filter_map(|name| name.strip_suffix(".txt")).filter(is_free).map(str::to_owned),
        ) {
            self.rename(&format!("{name}.txt"), name);
        }
    }

    /// A project is only what lies in its root.
    fn note_what_is_left_out(&mut self, reader: &SourceReader<'_>) {
        let top = common_folder(self.files.keys().map(Path::new));
        let shown = |path: &Path| short_path(path.strip_prefix(top).unwrap_or(path));
        let outside = self.own_code(reader).map(Path::new).filter(|path| !path.starts_with(&self.root));
        let outside = Vec::from_iter(outside.filter(|_| reader.makes_projects()).map(shown));
        if !outside.is_empty() {
            let note =
                format!("took the folder {}, and not {}", shown(&self.root), first_few(outside.iter()));
            self.notes.push(note.into());
        }
    }

    /// Returns whether the file replaced one of the author's that differs from it.
    fn lay(&mut self, file: &SuppliedFile) -> bool {
        if matches!(file.kind, FileKind::Data | FileKind::SharedLibrary) || file.entry.name.ends_with(".sh") {
            let data =
                if file.owner == Owner::Support { &mut self.data.support } else { &mut self.data.defaults };
            data.insert(0, file.opened.clone());
        }
        let name = self.root.join(&file.entry.name).display().to_string();
        if self.files.get(&name).is_some_and(|other| other.owner > file.owner) {
            return false;
        }
        // A file of the author's cannot keep the name of a folder that the teacher's lies in, nor the reverse.
        let folder = format!("{name}/");
        let inside = self
            .files
            .range(folder.clone()..)
            .map(|(name, _)| name)
            .take_while(|name| name.starts_with(&folder));
        let around = name.match_indices('/').map(|(slash, _)| name[..slash].to_owned());
        for in_the_way in Vec::from_iter(inside.cloned().chain(around)) {
            self.files.remove(&in_the_way);
        }
        let laid = OwnedFile { entry: file.entry.renamed(name.clone()), owner: file.owner };
        let before = self.files.insert(name, laid);
        before
            .is_some_and(|before| before.owner == Owner::Author && !is_same_text(&before.entry, &file.entry))
    }

    /// Lists the names of the author's sources and headers.
    pub fn own_code(&self, reader: &SourceReader<'_>) -> impl Iterator<Item = &str> + Clone {
        let own = self.files.iter().filter(|(_, file)| file.owner == Owner::Author);
        own.map(|(name, _)| name.as_str()).filter(|name| reader.languages.code_name(name).is_some())
    }

    pub fn rename(&mut self, old: &str, new: String) {
        if let Some(OwnedFile { entry, owner }) = self.files.remove(old) {
            self.named = self.named.take().map(|named| if named == old { new.clone() } else { named });
            self.files.insert(new.clone(), OwnedFile { entry: entry.renamed(new), owner });
        }
    }
}

/// Returns a file's text, or none if it cannot be read, which building it will then report.
pub fn text_of(entry: &Entry) -> String {
    let content = entry.open(supplied::MAX_BYTES / 32).ok();
    content.and_then(|content| Some(decode(&content.bytes().ok()?).into_owned())).unwrap_or_default()
}

/// A file that was only saved again, on another system, is not a different one.
fn is_same_text(ours: &Entry, theirs: &Entry) -> bool {
    let digest = |entry: &Entry| entry.open(supplied::MAX_BYTES).ok()?.digest().ok();
    let is_alike = || {
        let [ours, theirs] = [ours, theirs].map(text_of);
        !ours.is_empty()
            && ours.trim_end().lines().map(str::trim_end).eq(theirs.trim_end().lines().map(str::trim_end))
    };
    digest(ours) == digest(theirs) || is_alike()
}
