//! Finds the folder of the suite that a case's line means, and the files in it that the line names.

use std::collections::BTreeSet;

use globset::GlobBuilder;

use super::visibility::{SuiteFile, SuiteFiles, folders_of};
use crate::model::{glob_matcher, shell};
use crate::problem::ShellLine;

/// The suite's folder `prefix`, which is empty or ends in `/`, is in the working folder under `name`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Mount {
    pub prefix: String,
    pub name: String,
}

impl Mount {
    pub fn place(&self, path: &str) -> Option<String> {
        Some(format!("{}/{}", self.name, path.strip_prefix(&self.prefix)?))
    }

    fn inner(&self, word: &str) -> Option<String> {
        Some(format!("{}{}", self.prefix, word.strip_prefix(&self.name)?.strip_prefix('/')?))
    }
}

pub struct Mentions<'a> {
    /// The words have no `./` at their start.
    words: Vec<String>,
    pub mount: Mount,
    pub files: Vec<SuiteFile<'a>>,
}

impl<'a> Mentions<'a> {
    /// `path` is that of the line's own file.
    pub fn of(line: &ShellLine, path: &str, suite_name: &str, suite: &SuiteFiles<'a>) -> Self {
        let words = shell::words(&format!("{}\n{}", line.setup, line.text));
        let words = Vec::from_iter(words.iter().map(|word| word.trim_start_matches("./").to_owned()));
        let mount = mount(path, &words, suite_name, suite);
        Self { files: named(&words, &mount, suite), words, mount }
    }

    pub fn count(&self, path: &str) -> usize {
        self.words.iter().filter(|word| *word == path).count()
    }

    pub fn has_any_in(&self, folder: &str) -> bool {
        self.words.iter().any(|word| word.starts_with(folder))
    }
}

/// A zip, or a folder of several suites, has the line's folder further down. The folder may also have been renamed.
fn mount(path: &str, words: &[String], suite_name: &str, suite: &SuiteFiles<'_>) -> Mount {
    let mount_of = |prefix: &str| {
        let name = prefix.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty());
        Mount { prefix: prefix.to_owned(), name: name.unwrap_or(suite_name).to_owned() }
    };
    let is_mentioned =
        |mount: &Mount| words.iter().any(|word| *word == mount.name || mount.inner(word).is_some());
    let renamed = |word: &String| {
        let (name, rest) =
            word.split_once('/').filter(|(name, _)| !matches!(*name, "" | "..") && !name.contains('$'))?;
        let prefix = folders_of(path).find(|prefix| suite.get(&format!("{prefix}{rest}")).is_some())?;
        Some(Mount { prefix: prefix.to_owned(), name: name.to_owned() })
    };
    let mentioned = folders_of(path).map(mount_of).find(is_mentioned);
    mentioned.or_else(|| words.iter().find_map(renamed)).unwrap_or_else(|| mount_of(""))
}

fn named<'a>(words: &[String], mount: &Mount, suite: &SuiteFiles<'a>) -> Vec<SuiteFile<'a>> {
    let mut targets = words.windows(2).filter(|pair| pair[0] == "cd");
    let entered = targets.find_map(|pair| mount.inner(&format!("{}/", pair[1].trim_end_matches('/'))));
    let inner = |word: &String| mount.inner(word).or_else(|| Some(format!("{}{word}", entered.as_ref()?)));
    let mut named = Vec::new();
    for path in BTreeSet::from_iter(words.iter().filter_map(inner)) {
        let start = path.split(['*', '?', '[']).next().unwrap_or_default();
        let glob = || GlobBuilder::new(&path).literal_separator(true).build().ok();
        match (start != path).then(glob).flatten().and_then(|glob| glob_matcher(&glob).ok()) {
            Some(glob) => named.extend(suite.starting_with(start).filter(|file| glob.is_match(file.path))),
            None => named.extend(suite.get(&path)),
        }
        let folder = format!("{}/", path.trim_end_matches('/'));
        if folder != "/" && !suite.case_folders.contains(&*folder) {
            named.extend(suite.starting_with(&folder));
        }
    }
    named
}
