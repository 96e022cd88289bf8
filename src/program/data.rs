//! Chooses which of a program's own data files lie in its working folder, and under which names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::source::{MAX_BYTES, SourceFile};
use crate::model::{SharedSort, Size, first_few};
use crate::problem::{MAX_WORKING_FILES, is_case_file};

/// Each run gets fresh copies, so of the files that the source does not name it gets only a few small ones.
const MAX_UNNAMED: usize = 16;
const LARGEST_UNNAMED: u64 = 64 << 10;
/// Many programs read `input.txt` if there is one, and standard input otherwise.
const CASE_WORDS: [&str; 10] =
    ["in", "inp", "input", "stdin", "out", "output", "stdout", "expected", "sample", "test"];

/// How plainly a program's quoted texts name a file, from the plainest to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Whole,
    /// A name may be put together from a folder or an extension.
    Part,
    None,
}

/// The parts of all the paths that a program's quoted texts could be.
pub struct Mentions(HashSet<String>);

impl Mentions {
    pub fn in_literals(literals: &[String]) -> Self {
        let mut parts = HashSet::new();
        for part in
            literals.iter().flat_map(|literal| literal.split(['/', '\\'])).filter(|part| part.len() <= 255)
        {
            parts.extend(
                part.rfind('.').map(|dot| part[dot..].to_owned()).into_iter().chain([part.to_owned()]),
            );
        }
        Self(parts)
    }

    fn of(&self, path: &Path) -> Naming {
        let has = |part: &std::ffi::OsStr| self.0.contains(&*part.to_string_lossy());
        let extension = path.extension().map(|end| format!(".{}", end.display()));
        if path.file_name().is_some_and(has) {
            Naming::Whole
        } else if path.iter().any(has)
            || path.file_stem().is_some_and(has)
            || extension.is_some_and(|end| self.0.contains(&end))
        {
            Naming::Part
        } else {
            Naming::None
        }
    }

    pub fn names(&self, path: &Path) -> bool {
        self.of(path) == Naming::Whole
    }
}

pub struct Data {
    /// Their paths are those in the working folder.
    pub files: Vec<SourceFile>,
    pub notes: Vec<String>,
}

/// `reserved` are the names of the files that cases give or judge. `read` gives the file at an index
/// into `paths`, unless it is larger than so many bytes.
pub fn gather<E>(
    paths: &[&Path],
    start: &Path,
    mentions: &Mentions,
    reserved: &[PathBuf],
    read: impl Fn(usize, u64) -> Result<Option<Vec<u8>>, E>,
) -> Result<Data, E> {
    let mut order: Vec<(Naming, usize)> = paths.iter().map(|path| mentions.of(path)).zip(0..).collect();
    order.order();
    let (mut files, mut room, mut unnamed) = (Vec::<SourceFile>::new(), MAX_BYTES, 0);
    let (mut stand_ins, mut surplus) = (Vec::new(), Vec::new());
    for (naming, index) in order {
        let path = paths[index];
        let shown = (naming == Naming::Whole).then(|| format!("{:.100}", path.display().to_string()));
        let mut names = names_for(path, start, naming);
        let is_reserved = |name: &PathBuf| reserved.iter().any(|other| overlap(name, other));
        if looks_like_a_case(path) || names.iter().any(is_reserved) {
            stand_ins.extend(shown);
            continue;
        }
        unnamed += usize::from(naming == Naming::None);
        names.retain(|name| files.iter().all(|file| !overlap(name, &file.path)));
        let most =
            if naming == Naming::None { LARGEST_UNNAMED.min(room) } else { room / names.len().max(1) as u64 };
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
    let notes = [(stand_ins, "it could stand in for a file of a case"), (surplus, &limit)].into_iter();
    let note = |(names, why): (Vec<String>, &str)| {
        (!names.is_empty())
            .then(|| format!("left {} out of the working folder, since {why}", first_few(names.iter())))
    };
    Ok(Data { files, notes: notes.filter_map(note).collect() })
}

/// Its author may have run the program from any folder around its start, and Java finds resources from their own folder.
fn names_for(path: &Path, start: &Path, naming: Naming) -> Vec<PathBuf> {
    let resources = path.ancestors().find(|folder| folder.ends_with("resources"));
    let folders = resources
        .into_iter()
        .chain(start.ancestors().skip(1))
        .chain(path.parent().filter(|_| naming == Naming::Whole));
    let mut names: Vec<PathBuf> = Vec::new();
    for name in folders.filter_map(|folder| path.strip_prefix(folder).ok()) {
        if names.iter().all(|other| !overlap(name, other)) && (names.is_empty() || naming != Naming::None) {
            names.push(name.into());
        }
    }
    names
}

/// Whether one is the other, or lies in it.
fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

fn looks_like_a_case(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    is_case_file(path) || name.split(|c: char| !c.is_alphabetic()).any(|word| CASE_WORDS.contains(&word))
}
