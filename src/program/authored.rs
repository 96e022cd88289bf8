//! Tells which of a submission's sources are its author's own work, for finding copies.

use std::collections::HashSet;
use std::path::Path;

use super::kinds::FileKind;
use super::overlay::{Overlay, text_of};
use super::reader::SourceReader;
use super::source::{MAX_BYTES, Source};
use super::supplied::Supplied;
use crate::bundle::{Entry, common_folder};
use crate::model::{Digest, SharedSort};

#[derive(Default)]
pub struct Authored {
    /// The names are relative to the folder that holds all the files.
    pub files: Vec<Entry>,
    /// The digest ignores the files' names and their white space. There is none without files.
    pub digest: Option<Digest>,
}

impl Authored {
    /// Leaves out the teacher's files, even under other names, and any that `built` does not use.
    pub(super) fn of(
        overlay: &Overlay<'_>,
        built: Option<&Source<'_>>,
        supplied: &Supplied,
        reader: &SourceReader<'_>,
    ) -> Self {
        let theirs = supplied.files.iter().filter(|file| file.kind == FileKind::Code);
        let theirs: HashSet<Digest> = theirs.map(|file| without_spaces(&text_of(&file.entry))).collect();
        let used: Option<HashSet<Digest>> = built.map(|source| {
            let code = source
                .files
                .iter()
                .filter(|file| reader.languages.code_name(&file.path.to_string_lossy()).is_some());
            code.map(|file| without_spaces(&String::from_utf8_lossy(&file.bytes))).collect()
        });
        let (mut files, mut digests, mut room) = (Vec::new(), Vec::new(), MAX_BYTES as usize);
        for entry in overlay.own_code(reader).map(|name| &overlay.files[name].entry) {
            let text = text_of(entry);
            let Some(left) = room.checked_sub(text.len()) else { break };
            room = left;
            let digest = without_spaces(&text);
            // Only code that is not ASCII can have been decoded in another way for the build.
            let is_used = !text.is_ascii() || used.as_ref().is_none_or(|used| used.contains(&digest));
            if is_used && !text.trim().is_empty() && !theirs.contains(&digest) {
                files.push(entry);
                digests.push(digest.to_string());
            }
        }
        digests.order();
        let top = common_folder(files.iter().map(|file| Path::new(&file.name)));
        let relative = |file: &&Entry| {
            let name = reader.languages.code_name(&file.name).and_then(|name| name.strip_prefix(top).ok());
            file.renamed(name.map_or(file.name.clone(), |name| name.display().to_string()))
        };
        Self {
            files: files.iter().map(relative).collect(),
            digest: (!files.is_empty()).then(|| Digest::of(digests)),
        }
    }
}

fn without_spaces(text: &str) -> Digest {
    Digest::of([String::from_iter(text.split_whitespace())])
}
