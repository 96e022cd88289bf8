//! Finds the submissions that are the same but for white space, and lays out sources for tools that find more.

use std::collections::HashMap;
use std::io;

use super::Class;
use crate::model::{Digest, MIB, Note, Run, file_names};
use crate::render::PackedFile;

const LARGEST_SOURCE: u64 = 64 * MIB;

/// Returns a note for each set of copies. The members of a team share their work, which is no copy.
pub fn notes_on_copies(runs: &[Run], teams: &HashMap<String, String>) -> Vec<Note> {
    let owner = |run: &Run| teams.get(&run.name).cloned().unwrap_or_else(|| run.entries.join("/"));
    let mut alike = HashMap::<Digest, Vec<&Run>>::new();
    for run in runs {
        run.text_digest.iter().for_each(|&digest| alike.entry(digest).or_default().push(run));
    }
    let sets = runs.iter().filter_map(|run| alike.remove(&run.text_digest?));
    let copies = sets.filter(|set| set.iter().any(|run| owner(run) != owner(set[0])));
    let names = |set: Vec<&Run>| Vec::from_iter(set.iter().map(|run| &*run.name)).join(", ");
    copies.map(|set| Note::info(format!("identical but for white space: {}", names(set)))).collect()
}

impl Class {
    /// Lists the sources that are graded, in a folder for each student, without the teacher's files.
    pub fn sources(&self) -> impl Iterator<Item = io::Result<PackedFile>> {
        let folders = file_names(self.strategies.iter().map(|strategy| &*strategy.name), "");
        self.provenances.iter().zip(folders).flat_map(|(provenance, folder)| {
            provenance.sources.iter().map(move |file| {
                let content =
                    file.open(LARGEST_SOURCE).map_err(|error| io::Error::other(error.to_string()))?;
                Ok(PackedFile { path: format!("{folder}/{}", file.name), bytes: content.bytes()?.into() })
            })
        })
    }
}
