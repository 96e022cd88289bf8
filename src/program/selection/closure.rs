//! Follows includes, imports and mentions from an entry point to all that it needs.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::File;
use crate::model::SharedSort;
use crate::program::outline::{Definition, Start, Syntax};

/// An import is matched against at most this many files of its name.
const MAX_SAME_NAME: usize = 64;

pub struct Import {
    pub from: usize,
    pub to: usize,
    /// This is the path as the importing file spells it.
    pub written: String,
}

pub struct Closure {
    /// The indexes are sorted.
    pub taken: Vec<usize>,
    pub imports: Vec<Import>,
}

pub struct Project<'a, 'l> {
    pub files: &'a [File<'a, 'l>],
    by_path: HashMap<&'a Path, usize>,
    /// The keys are the files' names in lower case.
    by_name: HashMap<String, Vec<usize>>,
}

#[derive(Default)]
struct Walk<'a> {
    is_taken: Vec<bool>,
    imports: Vec<Import>,
    defined: HashSet<&'a str>,
    mentioned: HashSet<&'a str>,
    /// These mentions are still to be looked up.
    pending: Vec<&'a str>,
}

impl<'a, 'l> Project<'a, 'l> {
    pub fn of(files: &'a [File<'a, 'l>]) -> Self {
        let mut project = Self { files, by_path: HashMap::new(), by_name: HashMap::new() };
        for (index, file) in files.iter().enumerate() {
            project.by_path.insert(file.path, index);
            project.by_name.entry(lowercase_name(file.path)).or_default().push(index);
        }
        project
    }

    pub fn imports_of(&self, from: usize) -> impl Iterator<Item = Import> {
        let resolve = move |written: &String| {
            let to = self.resolve(&self.files[from], written).filter(|&to| to != from)?;
            Some(Import { from, to, written: written.clone() })
        };
        self.files[from].outline.imports.iter().filter_map(resolve)
    }

    /// Looks beside the file and in the folders around it, and then anywhere, as its author's own build may have.
    fn resolve(&self, from: &File<'_, '_>, written: &str) -> Option<usize> {
        let wanted: Vec<String> =
            from.syntax.import_endings().iter().map(|ending| written.replace('\\', "/") + ending).collect();
        let around =
            from.path.ancestors().skip(1).flat_map(|folder| wanted.iter().map(|path| folder.join(path)));
        let near = around.filter_map(|path| self.by_path.get(&*normalized(&path)?).copied()).next();
        // Windows and macOS ignore letter case.
        let anywhere = |wanted: &String| {
            let is_match = |&&index: &&usize| match self.files[index].path {
                path if from.syntax.is_c_family() => {
                    Path::new(&path.to_string_lossy().to_lowercase()).ends_with(wanted.to_lowercase())
                }
                path => path.ends_with(wanted),
            };
            let same_name = self.by_name.get(&lowercase_name(wanted.as_ref()))?.iter().take(MAX_SAME_NAME);
            same_name.filter(is_match).min_by_key(|&&index| self.distance(from.path, index)).copied()
        };
        near.or_else(|| wanted.iter().find_map(anywhere))
    }

    /// Returns a sort key that is least for the file that most likely belongs with the one at `path`.
    fn distance(&self, path: &Path, index: usize) -> impl Ord + use<> {
        let file = &self.files[index];
        let shared = path.iter().zip(file.path).take_while(|(ours, theirs)| ours == theirs).count();
        (file.penalty, file.is_supplied, Reverse(shared), file.path.as_os_str().len())
    }

    pub fn closure(&self, roots: &[usize]) -> Closure {
        let mut walk = Walk { is_taken: vec![false; self.files.len()], ..Walk::default() };
        roots.iter().for_each(|&root| walk.take(self, root));
        if let Some(&root) = roots.first() {
            walk.link(self, &self.files[root]);
        }
        let taken = (0..self.files.len()).filter(|&index| walk.is_taken[index]).collect();
        Closure { taken, imports: walk.imports }
    }
}

impl<'a> Walk<'a> {
    fn take(&mut self, project: &Project<'a, '_>, index: usize) {
        let mut pending = vec![index];
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut self.is_taken[index], true) {
                continue;
            }
            let outline = &project.files[index].outline;
            self.defined.extend(outline.definitions.iter().map(|definition| &*definition.identity));
            self.pending.extend(outline.uses.iter().filter(|name| self.mentioned.insert(name)));
            for import in project.imports_of(index) {
                pending.push(import.to);
                self.imports.push(import);
            }
        }
    }

    fn link(&mut self, project: &Project<'a, '_>, start: &File<'_, '_>) {
        let files = project.files;
        let mut linkable: Vec<usize> =
            (0..files.len()).filter(|&index| can_link(start, &files[index])).collect();
        linkable.order_by_key(|&index| project.distance(start.path, index));
        let mut definers = HashMap::<&str, Vec<(usize, &Definition<'_>)>>::new();
        for &index in &linkable {
            for definition in &files[index].outline.definitions {
                definers.entry(definition.name).or_default().push((index, definition));
            }
        }
        let has_externs = files.iter().any(|file| file.outline.uses.contains("extern"));
        let mut others = linkable.iter();
        loop {
            while let Some(name) = self.pending.pop() {
                for &(index, definition) in definers.get(name).into_iter().flatten() {
                    // A short name such as `n` is in every file, and is seldom another's variable.
                    let is_meant = !definition.is_variable || (has_externs && !self.clashes(&files[index]));
                    if is_meant && !self.defined.contains(&*definition.identity) {
                        self.take(project, index);
                    }
                }
            }
            match others.find(|&&index| self.belongs(project, start, index)) {
                Some(&index) => self.take(project, index),
                None => return,
            }
        }
    }

    fn clashes(&self, file: &File<'_, '_>) -> bool {
        file.outline.definitions.iter().any(|definition| self.defined.contains(&*definition.identity))
    }

    /// Returns whether a file is plainly part of the program. It may hold operators or initialisers, which are
    /// needed without being named.
    fn belongs(&self, project: &Project<'_, '_>, start: &File<'_, '_>, index: usize) -> bool {
        let file = &project.files[index];
        let is_a_part = match start.syntax {
            Syntax::C | Syntax::Cpp => project.imports_of(index).any(|import| self.is_taken[import.to]),
            Syntax::Go | Syntax::Kotlin => {
                file.path.parent() == start.path.parent() && !file.outline.definitions.is_empty()
            }
            _ => return file.is_built_whole() && file.penalty <= start.penalty,
        };
        let includes_a_source =
            || project.imports_of(index).any(|import| project.files[import.to].language.is_some());
        is_a_part
            && file.penalty <= start.penalty
            && file.outline.start == Start::Never
            && !file.outline.uses_a_test_framework()
            && !self.clashes(file)
            && !includes_a_source()
    }
}

/// The linkers of C and Go take only one `main`. C++ can be linked with C.
fn can_link(start: &File<'_, '_>, file: &File<'_, '_>) -> bool {
    let Some((ours, theirs)) = start.language.zip(file.language) else { return false };
    let is_second_main =
        (file.syntax.is_c_family() || file.syntax == Syntax::Go) && file.outline.start == Start::Sure;
    (ours.name == theirs.name || (start.syntax, file.syntax) == (Syntax::Cpp, Syntax::C)) && !is_second_main
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the path without `.` and `..`, or `None` if it leaves the project.
pub fn normalized(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}
