//! Chooses which of a program's own data files lie in its working folder, and under which names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::files::SourceFile;
use super::short_path;
use super::source::MAX_BYTES;
use crate::model::{SharedSort, Size, first_few};
use crate::problem::{MAX_WORKING_FILES, is_case_file};

/// Each run gets fresh copies, so of the files that the source does not name it gets only a few small ones.
const MAX_UNNAMED: usize = 16;
const LARGEST_UNNAMED: u64 = 64 << 10;
/// Many programs read `input.txt` if there is one, and standard input otherwise.
const CASE_WORDS: [&str; 10] =
    ["in", "inp", "input", "stdin", "out", "output", "stdout", "expected", "sample", "test"];

/// A mention ranks how clearly a program's string literals name a file, the clearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mention {
    Whole,
    /// A name may be put together from a folder or an extension.
    Part,
    None,
}

/// This set holds the parts of every path that a program's string literals could be.
pub struct Mentions(HashSet<String>);

impl Mentions {
    pub fn in_literals(literals: &[String]) -> Self {
        let mut parts = HashSet::new();
        let all = literals.iter().flat_map(|literal| literal.split(['/', '\\']));
        for part in all.filter(|part| part.len() <= 255) {
            parts.extend(part.rfind('.').map(|dot| part[dot..].to_owned()));
            parts.insert(part.to_owned());
        }
        Self(parts)
    }

    fn of(&self, path: &Path) -> Mention {
        let has = |part: &std::ffi::OsStr| self.0.contains(&*part.to_string_lossy());
        let extension = path.extension().map(|end| format!(".{}", end.display()));
        let has_extension = extension.is_some_and(|end| self.0.contains(&end));
        if path.file_name().is_some_and(has) {
            Mention::Whole
        } else if path.iter().any(has) || path.file_stem().is_some_and(has) || has_extension {
            Mention::Part
        } else {
            Mention::None
        }
    }

    pub fn names(&self, path: &Path) -> bool {
        self.of(path) == Mention::Whole
    }
}

pub struct Data {
    /// The files have the paths that they get in the working folder.
    pub files: Vec<SourceFile>,
    pub notes: Vec<String>,
}

/// Chooses the data files among `paths`. `reserved` holds the names of the files that cases give or judge.
/// `read` returns the file at an index into `paths`, unless it is larger than the given size.
pub fn gather<E>(
    paths: &[&Path],
    start: &Path,
    mentions: &Mentions,
    reserved: &[PathBuf],
    read: impl Fn(usize, u64) -> Result<Option<Vec<u8>>, E>,
) -> Result<Data, E> {
    let mut order: Vec<(Mention, usize)> = paths.iter().map(|path| mentions.of(path)).zip(0..).collect();
    order.order();
    let (mut files, mut room, mut unnamed) = (Vec::<SourceFile>::new(), MAX_BYTES, 0);
    let (mut case_like, mut surplus) = (Vec::new(), Vec::new());
    for (mention, index) in order {
        let path = paths[index];
        let shown = (mention == Mention::Whole).then(|| short_path(path));
        let mut names = names_for(path, start, mention);
        let is_reserved = |name: &PathBuf| reserved.iter().any(|other| overlap(name, other));
        if looks_like_a_case(path) || names.iter().any(is_reserved) {
            case_like.extend(shown);
            continue;
        }
        unnamed += usize::from(mention == Mention::None);
        names.retain(|name| files.iter().all(|file| !overlap(name, &file.path)));
        let share = room / names.len().max(1) as u64;
        let most = if mention == Mention::None { LARGEST_UNNAMED.min(room) } else { share };
        let fits = files.len() + names.len() <= MAX_WORKING_FILES && unnamed <= MAX_UNNAMED;
        match if fits { read(index, most)? } else { None } {
            Some(bytes) => {
                room -= (bytes.len() * names.len()) as u64;
                files.extend(names.into_iter().map(|name| SourceFile::new(name, bytes.clone())));
            }
            None => surplus.extend(shown),
        }
    }
    let limit =
        format!("a working folder takes only {MAX_WORKING_FILES} files and {}, and no link", Size(MAX_BYTES));
    let note = |names: Vec<String>, why: &str| {
        (!names.is_empty())
            .then(|| format!("left {} out of the working folder, since {why}", first_few(names.iter())))
    };
    let notes = [note(case_like, "it could stand in for a file of a case"), note(surplus, &limit)];
    Ok(Data { files, notes: notes.into_iter().flatten().collect() })
}

/// Lists the paths that a file gets in the working folder. The author may have run the program from any
/// folder around its entry point, and Java finds resources from their own folder.
fn names_for(path: &Path, start: &Path, mention: Mention) -> Vec<PathBuf> {
    let resources = path.ancestors().find(|folder| folder.ends_with("resources"));
    let own_folder = path.parent().filter(|_| mention == Mention::Whole);
    let folders = resources.into_iter().chain(start.ancestors().skip(1)).chain(own_folder);
    let mut names: Vec<PathBuf> = Vec::new();
    for name in folders.filter_map(|folder| path.strip_prefix(folder).ok()) {
        if names.iter().all(|other| !overlap(name, other)) && (names.is_empty() || mention != Mention::None) {
            names.push(name.into());
        }
    }
    names
}

/// Returns whether either path equals or contains the other.
pub fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

pub fn looks_like_a_case(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    is_case_file(path) || name.split(|c: char| !c.is_alphabetic()).any(|word| CASE_WORDS.contains(&word))
}
