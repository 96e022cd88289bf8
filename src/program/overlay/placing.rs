//! Puts an author's files where the teacher's expect them, however they were wrapped or named.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Overlay, text_of};
use crate::bundle::common_folder;
use crate::program::kinds::{FileKind, usual_build_line};
use crate::program::outline::{Outline, Syntax};
use crate::program::reader::SourceReader;
use crate::program::selection::{normalized, penalty};
use crate::program::supplied::{Owner, SuppliedFile};

/// These are the names that the teacher's side knows.
pub struct Expected<'a, 'l> {
    pub supplied: &'a [&'a SuppliedFile],
    pub model: &'a [String],
    pub reader: &'a SourceReader<'l>,
}

/// The folder with the greatest evidence is the root.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    known_files: usize,
    is_outermost_with_a_build_file: bool,
    known_folders: usize,
    is_around_the_code: bool,
}

impl Expected<'_, '_> {
    fn names(&self) -> impl Iterator<Item = &Path> + Clone {
        self.supplied.iter().map(|file| &file.entry.name).chain(self.model).map(Path::new)
    }

    pub fn root_of(&self, overlay: &Overlay<'_>) -> PathBuf {
        let code = overlay.own_code(self.reader).map(Path::new);
        let all = overlay.files.keys().map(Path::new);
        let common = if code.clone().next().is_some() {
            common_folder(code.clone())
        } else {
            common_folder(all.clone())
        };
        let is_package =
            |folder: &&Path| overlay.files.contains_key(&folder.join("__init__.py").display().to_string());
        let around = common.ancestors().find(|folder| !is_package(folder)).unwrap_or(common);
        let mut roots =
            BTreeMap::from([(around, Evidence { is_around_the_code: true, ..Evidence::default() })]);

        let files: HashSet<&Path> = self.names().collect();
        let folders: HashSet<&Path> = self
            .names()
            .filter_map(|name| {
                name.ancestors().nth(name.iter().count().checked_sub(1)?).filter(|top| *top != name)
            })
            .collect();
        // A folder of drafts, or of headers alone, is not where the program is built.
        let could_be_root = |root: &Path, file: &Path| {
            common.starts_with(root)
                || (penalty(&root.strip_prefix(common).unwrap_or(root).join("_")) == 0
                    && self.reader.languages.of_file(file).is_some())
        };
        for path in all.clone() {
            for root in path.ancestors().skip(1).filter(|root| could_be_root(root, path)) {
                let inner = path.strip_prefix(root).unwrap_or(path);
                if files.contains(inner) {
                    roots.entry(root).or_default().known_files += 1;
                } else if common.starts_with(root)
                    && inner.ancestors().skip(1).any(|folder| folders.contains(folder))
                {
                    roots.entry(root).or_default().known_folders = 1;
                }
            }
        }
        let build_files = all.filter(|path| usual_build_line(&path.to_string_lossy()).is_some());
        let rank = |root: &&Path| (penalty(&root.join("_")), root.iter().count());
        // A draft with a build file must not stand in for the work beside it.
        let least = code.map(|path| penalty(&path.with_file_name("_"))).min();
        let is_current = |root: &&Path| least.is_none_or(|least| rank(root).0 <= least);
        if let Some(root) = build_files.filter_map(Path::parent).filter(is_current).min_by_key(rank) {
            roots.entry(root).or_default().is_outermost_with_a_build_file =
                self.reader.rules.has_own_commands();
        } else if let Some(root) =
            common.ancestors().find(|folder| folder.ends_with("src")).and_then(Path::parent)
        {
            // The teacher's Cargo.toml or pom.xml belongs beside `src`.
            let has_manifest = self.names().any(|name| name == "Cargo.toml" || name == "pom.xml");
            roots.entry(root).or_default().known_folders |= usize::from(has_manifest);
        }
        roots.into_iter().max_by(|a, b| a.1.cmp(&b.1)).map_or(around, |(root, _)| root).to_owned()
    }

    /// Moves a file to the place of the starter file or the model's file that it plainly stands for.
    pub fn rename_strays(&self, overlay: &mut Overlay<'_>) {
        let root = overlay.root.clone();
        let placed = |name: &Path| root.join(name).display().to_string();
        let known: HashSet<String> = self.names().map(placed).collect();
        let starters =
            self.supplied.iter().filter(|file| file.owner == Owner::Defaults && file.kind == FileKind::Code);
        for wanted in starters.map(|file| &file.entry.name).chain(self.model).map(Path::new) {
            let has_its_name = |name: &&str| {
                let own = self.reader.languages.code_name(name).and_then(Path::file_name);
                !known.contains(*name)
                    && own
                        .zip(wanted.file_name())
                        .is_some_and(|(own, wanted)| own.eq_ignore_ascii_case(wanted))
            };
            let strays =
                Vec::from_iter(overlay.own_code(self.reader).filter(has_its_name).map(str::to_owned));
            if let ([stray], false) = (&strays[..], overlay.files.contains_key(&placed(wanted))) {
                overlay.rename(stray, placed(wanted));
            }
        }
        let own = Vec::from_iter(overlay.own_code(self.reader).map(str::to_owned));
        if let [lone] = &own[..]
            && let Some(name) = self.name_for_lone_file(lone, &text_of(&overlay.files[lone].entry))
        {
            overlay.rename(lone, placed(&name));
        }
    }

    /// A lone file is often named after its author, though the teacher's code imports it by another name.
    fn name_for_lone_file(&self, name: &str, text: &str) -> Option<PathBuf> {
        let own = self.reader.languages.code_name(name)?;
        let is_open = |wanted: &Path| {
            let is_supported =
                |file: &&SuppliedFile| file.owner == Owner::Support && Path::new(&file.entry.name) == wanted;
            wanted.extension() == own.extension() && !self.supplied.iter().any(is_supported)
        };
        let only = |names: BTreeSet<PathBuf>| names.first().filter(|_| names.len() == 1).cloned();
        let code = self.supplied.iter().filter(|file| file.kind == FileKind::Code);
        // Only Python's imports are matched with what the file defines. Any other may be meant for a default file.
        let is_missing = |name: &PathBuf| {
            Syntax::of(name) == Syntax::Python
                || self.supplied.iter().all(|file| Path::new(&file.entry.name) != name)
        };
        let imported = code
            .flat_map(|file| imports_meant_for(text, file))
            .filter(|name| is_open(name) && is_missing(name));
        only(imported.collect())
            .or_else(|| only(self.model.iter().map(PathBuf::from).filter(|name| is_open(name)).collect()))
    }
}

/// Lists the files that one of the teacher's imports, and that could have the author's `text`.
fn imports_meant_for(text: &str, importer: &SuppliedFile) -> Vec<PathBuf> {
    let (path, code) = (Path::new(&importer.entry.name), text_of(&importer.entry));
    let syntax = Syntax::of(path);
    let is_meant = |import: &&String| match syntax {
        Syntax::Python => names_taken_from(&import.replace('/', "."), &code).any(|name| {
            [format!("def {name}("), format!("class {name}("), format!("class {name}:")]
                .iter()
                .any(|start| text.lines().any(|line| line.starts_with(start)))
        }),
        Syntax::C | Syntax::Cpp => code.contains(&format!("\"{import}\"")),
        Syntax::JavaScript => import.starts_with('.'),
        _ => true,
    };
    let file = |import: &String| {
        let ending = syntax
            .import_endings()
            .iter()
            .find(|ending| ending.is_empty() == Path::new(import).extension().is_some())?;
        normalized(&path.with_file_name(format!("{import}{ending}")))
    };
    Outline::of(path, &code).imports.iter().filter(is_meant).filter_map(file).collect()
}

/// Lists the names that Python code takes from a module, as `from module import name` or as `module.name`.
fn names_taken_from<'a>(module: &str, code: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_in_name = |sign: char| sign.is_alphanumeric() || sign == '_';
    let (from, dotted) = (format!("from {module} import"), format!("{module}."));
    let listed = code.split(&from).skip(1).flat_map(move |rest| {
        let end = if rest.trim_start().starts_with('(') { ')' } else { '\n' };
        rest.split(end).next().unwrap_or_default().split(move |sign| !is_in_name(sign))
    });
    let attributes =
        code.split(&dotted).skip(1).filter_map(move |rest| rest.split(|sign| !is_in_name(sign)).next());
    Vec::from_iter(listed.chain(attributes).filter(|name| !name.is_empty())).into_iter()
}
