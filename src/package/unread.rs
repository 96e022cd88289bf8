//! Recognises the formats that docket does not read, whose cases would otherwise be judged by the wrong rules in silence.

use std::fs;
use std::path::{Path, PathBuf};

use super::{MAX_IN_CONTEST, is_package};
use crate::bundle::archive::{Archive, parts};
use crate::content::Content;
use crate::model::Note;

/// Each of these files describes a problem for the judge beside it.
const MANIFESTS: [(&str, &str); 6] = [
    ("task.yaml", "CMS"),
    ("task.yml", "CMS"),
    ("init.yml", "DMOJ"),
    ("init.yaml", "DMOJ"),
    ("problem.conf", "UOJ"),
    ("problem.xml", "PCMS"),
];

/// Looks in the suite, beside it, and in its folders.
pub fn warning(suite: &Path) -> Option<Note> {
    let entries = fs::read_dir(suite).into_iter().flatten().flatten().take(MAX_IN_CONTEST);
    let below =
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
    let folders = [suite.to_owned()]
        .into_iter()
        .chain(suite.file_name().map(|_| suite.with_file_name("")))
        .chain(below);
    let in_folder = |folder: PathBuf| {
        MANIFESTS
            .into_iter()
            .find_map(|(name, judge)| Some((folder.join(name), judge)).filter(|(path, _)| path.is_file()))
    };
    let (path, judge) =
        folders.filter(|folder| !is_package(folder)).find_map(in_folder).or_else(|| in_zip(suite))?;
    Some(Note::warning(format!(
        "docket does not read {judge}'s {}, so its limits and checker were not used; give them as options or in config.toml",
        path.display()
    )))
}

fn in_zip(zip: &Path) -> Option<(PathBuf, &'static str)> {
    let archive = Archive::open(Content::open(zip).ok()?, "").ok()?;
    archive.items().flatten().find_map(|item| {
        let last = parts(&item.name).last()?;
        MANIFESTS
            .into_iter()
            .find(|(name, _)| name.as_bytes() == last)
            .map(|(name, judge)| (name.into(), judge))
    })
}
