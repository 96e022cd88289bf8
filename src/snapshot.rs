//! Looks at files to see whether they have changed.
//!
//! It asks the system for no events. So an editor may save by renaming, and the files may lie on a
//! network or in a container's mount, where no events come.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::bundle::ignored::is_ignored_name;
use crate::content::Content;
use crate::language::Languages;
use crate::model::MIB;

/// A source's imports are looked for down to each of these depths in turn.
const NEIGHBOUR_DEPTHS: [usize; 2] = [1, 8];
const MAX_INCLUDES: usize = 200;
const MAX_NEIGHBOURS: usize = 5_000;

pub type Snapshot = BTreeMap<PathBuf, State>;

/// The state of an absent file is `None`.
pub type State = Option<Stamp>;

#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    inode: u64,
    size: u64,
    /// No tool can set this time back. It is in seconds and nanoseconds.
    ctime: [i64; 2],
}

/// Lists the files that a program may be built from.
pub fn possible_sources(program: &Path, languages: &Languages) -> Vec<PathBuf> {
    if program.is_dir() {
        return files_in(program, usize::MAX).take(MAX_NEIGHBOURS).collect();
    }
    let Some(language) = languages.of_file(program) else { return Vec::new() };
    // A C source is made only of itself and headers, so the programs beside it do not matter.
    let is_part =
        |path: &PathBuf| language.is_header(path) || (language.uses("{main}") && language.is_source(path));
    let folder = Path::new(".").join(program.parent().unwrap_or(program));
    let neighbours =
        NEIGHBOUR_DEPTHS.into_iter().flat_map(|depth| files_in(&folder, depth).take(MAX_NEIGHBOURS));
    neighbours.filter(is_part).chain(included_by(program)).collect()
}

/// Finds headers by reading the source, since a failed build does not list them. They need not exist yet.
fn included_by(source: &Path) -> Vec<PathBuf> {
    let (mut found, mut next) = (vec![source.to_owned()], 0);
    while let Some(file) = found.get(next).filter(|_| next < MAX_INCLUDES).cloned() {
        let text = Content::open(&file).and_then(|content| content.readable_start(MIB as usize));
        let lines = text.iter().flat_map(|text| text.lines());
        for line in lines.filter(|line| line.trim_start().starts_with("#include")) {
            let header = line.split('"').nth(1).map(|name| file.with_file_name(name));
            let header = header.map(|path| path.canonicalize().unwrap_or(path));
            found.extend(header.filter(|header| !found.contains(header)));
        }
        next += 1;
    }
    found
}

pub fn files_in(path: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(entry.is_hidden()
                || is_ignored_name(entry.file_name().as_encoded_bytes(), entry.file_type().is_dir()))
    };
    let walk = WalkDir::new(path).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_wanted);
    walk.flatten().filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path)
}

pub fn with_state(path: PathBuf) -> (PathBuf, State) {
    let stamp = |file: Metadata| Stamp {
        inode: file.ino(),
        size: file.len(),
        ctime: [file.ctime(), file.ctime_nsec()],
    };
    let state = path.metadata().ok().map(stamp);
    (path, state)
}
