//! Finds the files and folders that the class handed in, inside any folders that wrap or divide it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context as _;

use super::labels::{self, Context};
use super::work::Classifier;
use crate::bundle::Entry;
use crate::bundle::archive::MAX_DEPTH;

const DOCUMENTS: [&str; 3] = ["readme", "license", "licence"];
/// Folders may divide the class this many times: into downloads, and those into sections.
const MAX_DIVISIONS: usize = 2;

/// The run's own files may lie among the submissions.
pub struct OwnFiles {
    pub read: Vec<PathBuf>,
    pub written: Vec<PathBuf>,
}

pub struct Finder<'a> {
    pub classifier: &'a Classifier<'a>,
    pub context: Context<'a>,
}

impl Finder<'_> {
    pub fn find(&self, path: &Path, own: &OwnFiles, notes: &mut Vec<String>) -> anyhow::Result<Vec<Entry>> {
        let root = path.canonicalize().with_context(|| {
            format!("cannot open {}; give the folder or archive that holds the submissions", path.display())
        })?;
        let [read, written] = [&own.read, &own.written]
            .map(|paths| Vec::from_iter(paths.iter().flat_map(|path| path.canonicalize())));
        let is_own = |path: &Path| {
            read.iter().any(|own| own.starts_with(path)) || written.iter().any(|own| own == path)
        };
        let mut entries = self.without_documents(Entry::all_in(&root)?);
        let own_entries = entries.extract_if(.., |entry| entry.path_on_disk().is_some_and(is_own));
        let left_out: Vec<String> = own_entries.map(|entry| entry.name).collect();
        if !left_out.is_empty() {
            let names = left_out.join(", ");
            notes.push(format!("not taken as submissions, since this run reads or writes them: {names}"));
        }
        if let [only] = &entries[..]
            && let Some(inner) = self.inside(only).filter(|inner| self.is_class(inner))
        {
            notes.push(format!("took {} as the whole class, and not as one submission", only.name));
            entries = inner;
        }
        for _ in 0..MAX_DIVISIONS {
            let before = notes.len();
            let opened = |entry: Entry| {
                let section = self.inside(&entry).filter(|inner| self.senders_among(inner) > 1);
                let Some(inner) = section else { return vec![entry] };
                let reason = "since it holds several people's names";
                notes.push(format!("took {} as a part of the class, {reason}", entry.name));
                inner
            };
            entries = entries.into_iter().flat_map(opened).collect();
            if notes.len() == before {
                break;
            }
        }
        Ok(entries)
    }

    /// Lists what a folder or an archive holds, past any wrappers, unless it is known to be one person's.
    fn inside(&self, entry: &Entry) -> Option<Vec<Entry>> {
        let is_wrapper =
            |entry: &Entry| (entry.is_folder() || entry.is_archive()) && self.sender_of(entry).is_none();
        let mut level = is_wrapper(entry).then(|| vec![entry.clone()])?;
        for _ in 0..MAX_DEPTH {
            let [only] = &level[..] else { break };
            // An archive in an archive is read whole to be opened, which is left until it is needed.
            if !is_wrapper(only) || !(only.is_folder() || only.path_on_disk().is_some()) {
                break;
            }
            level = self.without_documents(only.children().ok()?);
        }
        Some(level)
    }

    /// A lone folder is either a class of one or a wrapper, and only what it holds can tell.
    fn is_class(&self, entries: &[Entry]) -> bool {
        let cases = self.classifier.suite.names();
        let names_a_case = |entry: &Entry| {
            if entry.is_folder() {
                cases.has_folder(&entry.name)
            } else {
                cases.case_of(&entry.name).is_some()
            }
        };
        let is_one_persons = entries
            .iter()
            .any(|entry| labels::is_project_part(self.context.stem(entry)) || names_a_case(entry));
        let could_be_work = |entry: &&Entry| {
            entry.is_folder() || entry.is_archive() || self.classifier.is_source(&entry.name)
        };
        self.senders_among(entries) > 0
            || (!is_one_persons && entries.iter().filter(could_be_work).count() > 1)
    }

    /// Returns whether several entries could be the files of one submission, of which at most one is a whole program.
    pub fn are_one_persons(&self, entries: &[Entry]) -> bool {
        let is_whole = |entry: &&Entry| entry.is_folder() || labels::is_whole_program(entry, self.context);
        let is_project = entries.iter().any(|entry| labels::is_project_part(self.context.stem(entry)));
        entries.len() > 1
            && self.senders_among(entries) == 0
            && (is_project || entries.iter().filter(is_whole).count() <= 1)
    }

    fn senders_among(&self, entries: &[Entry]) -> usize {
        entries.iter().filter_map(|entry| self.sender_of(entry)).collect::<HashSet<_>>().len()
    }

    /// Returns a sender only if a platform or the roster confirms it. `1.out` is not from the student whose id is 1.
    fn sender_of(&self, entry: &Entry) -> Option<String> {
        let listed = || {
            let person = self.context.roster?.people_called(self.context.stem(entry)).first()?;
            (entry.is_folder() || self.classifier.suite.names().case_of(&entry.name).is_none())
                .then(|| person.to_string())
        };
        labels::platform_sender(entry).or_else(listed)
    }

    fn without_documents(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        let is_document = |stem: &str| DOCUMENTS.iter().any(|name| stem.eq_ignore_ascii_case(name));
        entries.retain(|entry| entry.is_folder() || !is_document(self.context.stem(entry)));
        entries
    }
}
