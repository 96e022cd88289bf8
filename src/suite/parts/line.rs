//! Decides which of a suite's files the working folder of a case's line holds. It never holds an answer.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::sync::Arc;

use anyhow::ensure;
use globset::GlobBuilder;

use super::drafts::Draft;
use super::names::{Part, part_name};
use super::read::MAX_GIVEN;
use super::{Parts, PlacedFile};
use crate::bundle::ignored::{ends_in, is_source_or_document};
use crate::model::CaseFile;
use crate::problem::{Layout, ShellLine};
use crate::suite::layout::{Side, is_packed};
use crate::suite::pairing::folded;
use crate::suite::store::Store;

/// A folder with one of these files holds other work than the cases' data.
const DOCKETS_FILES: [&str; 2] = ["config.toml", "docket.db"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The file is an answer, or another part that says what a case expects.
    Secret,
    Input,
    /// The file is given only to a line that names it: it may be a solution, or a copy of an answer.
    Private,
    Shared,
}

#[derive(Clone, Copy)]
struct SuiteFile {
    file: CaseFile,
    kind: Kind,
}

/// The suite's folder `prefix`, which is empty or ends in `/`, is in the working folder under `name`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Mount {
    prefix: String,
    name: String,
}

impl Mount {
    fn place(&self, path: &str) -> Option<String> {
        Some(format!("{}/{}", self.name, path.strip_prefix(&self.prefix)?))
    }

    fn inner(&self, word: &str) -> Option<String> {
        Some(format!("{}{}", self.prefix, word.strip_prefix(&self.name)?.strip_prefix('/')?))
    }
}

pub struct Lines<'a> {
    suite_name: &'a str,
    files: BTreeMap<&'a str, SuiteFile>,
    /// Each of these folders holds cases, or leads to one that does.
    case_folders: HashSet<&'a str>,
    shared: HashMap<(Mount, String), Arc<[PlacedFile]>>,
    /// Some line names each of these files.
    pub named: HashSet<CaseFile>,
    /// These cases' lines name an answer, which they are not given.
    pub naming_answers: Vec<String>,
}

impl<'a> Lines<'a> {
    pub fn new(
        store: &'a Store,
        layout: &Layout,
        drafts: &BTreeMap<Vec<u8>, Draft>,
        suite_name: &'a str,
    ) -> Self {
        let paths = store.all().filter_map(|file| Some((str::from_utf8(store.inner(file)).ok()?, file)));
        let mut files = BTreeMap::from_iter(
            paths.map(|(path, file)| (path, SuiteFile { file, kind: kind_by_name(path, layout, drafts) })),
        );
        let of_cases = files.iter().filter(|(path, it)| it.kind == Kind::Secret && !path.ends_with('/'));
        let case_folders = HashSet::from_iter(of_cases.flat_map(|(path, _)| folders_of(path)));
        // A folder that has sources and no cases may be a class's, so only a line that names its files gets them.
        let is_work =
            |path: &&&str| is_private(path) || DOCKETS_FILES.iter().any(|name| path.ends_with(name));
        let work_folders = files.keys().filter(is_work).flat_map(|path| folders_of(path));
        let mut work_folders: HashSet<&str> = work_folders.filter(|it| !case_folders.contains(it)).collect();
        work_folders.extend(DOCKETS_FILES.iter().any(|name| files.contains_key(name)).then_some(""));
        for (path, SuiteFile { kind, .. }) in &mut files {
            let mut folders = folders_of(path);
            let is_in_work = folders.next().is_some_and(|own| work_folders.contains(own))
                || folders.any(|folder| !folder.is_empty() && work_folders.contains(folder));
            if *kind == Kind::Shared && is_in_work {
                *kind = Kind::Private;
            }
        }
        let (shared, named, naming_answers) = Default::default();
        Self { suite_name, files, case_folders, shared, named, naming_answers }
    }

    /// Adds to a case's parts what its line needs. `path` is that of the line's own file.
    pub fn complete(
        &mut self,
        path: &str,
        draft: &Draft,
        line: &mut ShellLine,
        parts: &mut Parts,
        store: &Store,
    ) -> anyhow::Result<()> {
        let words = words_of(&format!("{}\n{}", line.setup, line.text));
        let mount = self.mount(path, &words);
        let mut named = self.named_by(&words, &mount);
        self.named.extend(named.iter().map(|(_, it)| it.file));
        let input = draft.first(Part::Input);
        line.reads_input = named.iter().all(|(_, it)| Some(it.file) != input);
        let starts_a_script = named.iter().any(|(_, it)| matches!(it.kind, Kind::Private | Kind::Shared));
        let own_input = input.and_then(|file| {
            Some((str::from_utf8(store.inner(file)).ok()?, SuiteFile { file, kind: Kind::Input }))
        });
        named.retain(|(_, it)| Some(it.file) != input);

        let mut given = BTreeMap::from_iter(parts.given.drain(..).map(|file| (file.name.clone(), file)));
        let has_own_files = !given.is_empty();
        let mut give = |file: PlacedFile| _ = given.entry(file.name.clone()).or_insert(file);
        give(PlacedFile::new(format!("{}/", mount.name), None));
        for (inner, SuiteFile { file, kind }) in named.into_iter().chain(own_input) {
            let Some(name) = mount.place(inner) else { continue };
            let mentions = words.iter().filter(|word| word.trim_start_matches("./") == name).count();
            match kind {
                // A line that names one file twice tests whether the program notices, so any file will do.
                Kind::Secret if mentions > 1 && !draft.every_file().any(|own| own == file) => {
                    give(PlacedFile::new(name, None))
                }
                Kind::Secret if mentions > 0 && part_name(inner.as_bytes()).is_none() => {
                    self.naming_answers.push(path.to_owned())
                }
                Kind::Secret => {}
                _ => give(PlacedFile { name, file: Some(file), is_input: kind == Kind::Input }),
            }
        }
        // OSTEP's runner makes this folder, and looks there for the file that `.other` describes.
        let results = format!("{}-out/", mount.name);
        if words.iter().any(|word| word.trim_start_matches("./").starts_with(&results)) {
            give(PlacedFile::new(results.clone(), None));
        }
        if let Some(other) = draft.first(Part::Other) {
            let name = String::from_utf8_lossy(store.inner(other));
            let name = name.rsplit('/').next().unwrap_or_default();
            parts.written.push(PlacedFile::new(format!("{results}{name}"), Some(other)));
        }

        let local = words.iter().filter_map(|word| word.strip_prefix("./").or(word.strip_prefix("../")));
        let is_free = |name: &&str| {
            !name.is_empty() && !name.contains('/') && *name != mount.name && !given.contains_key(*name)
        };
        let uses_variable =
            ["$PROGRAM", "${PROGRAM"].iter().any(|it| line.text.contains(it) || line.setup.contains(it));
        line.program_names = local.filter(is_free).filter(|_| !uses_variable).map(str::to_owned).collect();
        ensure!(
            uses_variable || !line.program_names.is_empty() || starts_a_script || has_own_files,
            "it does not start the program; write $PROGRAM where the program goes"
        );
        parts.shared = self.shared_with(path, mount);
        parts.given = given.into_values().collect();
        ensure!(
            parts.given().count() <= MAX_GIVEN,
            "more than {MAX_GIVEN} files beside it would be copied for it; move those that it does not need out of the suite"
        );
        Ok(())
    }

    /// Finds the folder that the line means. A zip, or a folder of several suites, has it further down.
    fn mount(&self, path: &str, words: &[String]) -> Mount {
        let words = words.iter().map(|word| word.trim_start_matches("./"));
        let mount_of = |prefix: &str| {
            let name = prefix.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty());
            Mount { prefix: prefix.to_owned(), name: name.unwrap_or(self.suite_name).to_owned() }
        };
        let is_mentioned =
            |mount: &Mount| words.clone().any(|word| word == mount.name || mount.inner(word).is_some());
        let renamed = |word: &str| {
            let (name, rest) = word
                .split_once('/')
                .filter(|(name, _)| !matches!(*name, "" | "..") && !name.contains('$'))?;
            let prefix =
                folders_of(path).find(|prefix| self.files.contains_key(&*format!("{prefix}{rest}")))?;
            Some(Mount { prefix: prefix.to_owned(), name: name.to_owned() })
        };
        let mentioned = folders_of(path).map(mount_of).find(is_mentioned);
        mentioned.or_else(|| words.clone().find_map(renamed)).unwrap_or_else(|| mount_of(""))
    }

    fn named_by(&self, words: &[String], mount: &Mount) -> Vec<(&'a str, SuiteFile)> {
        let enters = words.iter().any(|word| word == "cd");
        let inner = |word: &String| {
            let word = word.trim_start_matches("./");
            mount.inner(word).or_else(|| enters.then(|| format!("{}{word}", mount.prefix)))
        };
        let mut named = Vec::new();
        for path in BTreeSet::from_iter(words.iter().filter_map(inner)) {
            let start = path.split(['*', '?', '[']).next().unwrap_or_default();
            let glob = || GlobBuilder::new(&path).literal_separator(true).build().ok();
            match (start != path).then(glob).flatten().map(|glob| glob.compile_matcher()) {
                Some(glob) => named.extend(self.starting_with(start).filter(|(path, _)| glob.is_match(path))),
                None => named.extend(self.files.get_key_value(&*path).map(|(path, file)| (*path, *file))),
            }
            let folder = format!("{}/", path.trim_end_matches('/'));
            if folder != "/" && !self.case_folders.contains(&*folder) {
                named.extend(self.starting_with(&folder));
            }
        }
        named
    }

    fn starting_with(&self, start: &str) -> impl Iterator<Item = (&'a str, SuiteFile)> {
        let from = self.files.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        from.take_while(move |(path, _)| path.starts_with(start)).map(|(path, file)| (*path, *file))
    }

    /// Lists the files of no case. Those beside other cases, which may be hidden ones, are left out.
    fn shared_with(&mut self, path: &str, mount: Mount) -> Arc<[PlacedFile]> {
        let own = folders_of(path).next().unwrap_or_default();
        let key = (mount, own.to_owned());
        if let Some(known) = self.shared.get(&key) {
            return known.clone();
        }
        let is_near = |path: &str| {
            folders_of(path).find(|it| self.case_folders.contains(it)).is_none_or(|it| own.starts_with(it))
        };
        let shared =
            self.starting_with(&key.0.prefix).filter(|(path, it)| it.kind == Kind::Shared && is_near(path));
        let shared: Arc<[PlacedFile]> = shared
            .filter_map(|(path, it)| Some(PlacedFile::new(key.0.place(path)?, Some(it.file))))
            .collect();
        self.shared.insert(key, shared.clone());
        shared
    }
}

fn kind_by_name(path: &str, layout: &Layout, drafts: &BTreeMap<Vec<u8>, Draft>) -> Kind {
    let readings = layout.readings(path.as_bytes());
    let is_on = |side| readings.iter().any(|it| it.role.side == side && !it.role.has_no_mark());
    let name_starts = path.rfind('/').map_or(0, |slash| slash + 1);
    let mut stems = path.match_indices('.').map(|(dot, _)| dot).filter(|&dot| dot > name_starts);
    let has_a_cases_name = stems.any(|dot| drafts.contains_key(&*folded(&path.as_bytes()[..dot])));
    match part_name(path.as_bytes()) {
        Some(name) if drafts.contains_key(&*folded(name.case)) || name.part == Part::Errors => Kind::Secret,
        _ if is_on(Side::Answer) => Kind::Secret,
        _ if is_on(Side::Input) => Kind::Input,
        _ if has_a_cases_name || is_private(path) => Kind::Private,
        _ => Kind::Shared,
    }
}

/// A shell script is likelier to help a line than to be a solution.
fn is_private(path: &str) -> bool {
    let path = path.as_bytes();
    (is_source_or_document(path) && !ends_in(path, &[".sh"])) || is_packed(path)
}

/// Lists the folders around a path, from the innermost to the empty one. The others end in `/`.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}

/// Lists whatever in a script could be a path. A quoted word may be one path, or a script for another shell.
fn words_of(script: &str) -> Vec<String> {
    let is_separator = |sign: char| sign.is_whitespace() || ";|&<>()=\"'`".contains(sign);
    let plain = script.split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned);
    let quoted =
        shlex::split(script).unwrap_or_default().into_iter().filter(|word| word.contains(is_separator));
    plain.chain(quoted).collect()
}
