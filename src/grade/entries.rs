//! Finds the files and folders that the class handed in, inside any folders that wrap them all.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::labels::{self, stem};
use super::roster::Roster;
use super::work::Sorter;
use crate::bundle::Entry;
use crate::bundle::archive::MOST_DEPTH;

const PAPERS: [&str; 3] = ["readme", "license", "licence"];

pub fn find(
    path: &Path,
    own: &[PathBuf],
    sorter: &Sorter<'_>,
    roster: Option<&Roster>,
    notes: &mut Vec<String>,
) -> anyhow::Result<Vec<Entry>> {
    let root = path.canonicalize().with_context(|| {
        format!("cannot open {}; give the folder or zip that holds the submissions", path.display())
    })?;
    let own: Vec<PathBuf> = own.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_own =
        |entry: &Entry| entry.path_on_disk().is_some_and(|path| own.iter().any(|own| own.starts_with(path)));
    let mut entries = without_papers(Entry::all_in(&root)?);
    let left_out: Vec<String> =
        entries.extract_if(.., |entry| is_own(entry)).map(|entry| entry.name).collect();
    if !left_out.is_empty() {
        notes.push(format!(
            "not taken as submissions, since this run reads or writes them: {}",
            left_out.join(", ")
        ));
    }
    if let [only] = &entries[..]
        && let Some(inner) = class_in(only, sorter, roster)
    {
        notes.push(format!("took {} as the whole class, and not as one submission", only.name));
        return Ok(inner);
    }
    Ok(entries)
}

fn without_papers(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.retain(|entry| {
        entry.is_folder() || !PAPERS.iter().any(|paper| stem(entry).eq_ignore_ascii_case(paper))
    });
    entries
}

/// A lone folder or zip is either a class of one or a wrapper, and only what it holds can tell.
fn class_in(only: &Entry, sorter: &Sorter<'_>, roster: Option<&Roster>) -> Option<Vec<Entry>> {
    let is_someones = |entry: &Entry| {
        labels::has_id(entry) || roster.is_some_and(|roster| !roster.people_called(stem(entry)).is_empty())
    };
    let mut level = vec![only.clone()];
    for _ in 0..MOST_DEPTH {
        match &level[..] {
            [wrapper] if (wrapper.is_folder() || wrapper.is_zip()) && !is_someones(wrapper) => {
                level = without_papers(wrapper.children().ok()?);
            }
            [entry] if entry.name == only.name => return None,
            _ => break,
        }
    }
    let is_one_persons = level.iter().any(|entry| {
        labels::is_project_part(stem(entry))
            || (entry.is_folder() && sorter.suite.names().has_folder(&entry.name))
            || (!entry.is_folder() && sorter.suite.names().case_of(&entry.name).is_some())
    });
    let could_be_work = |entry: &&Entry| entry.is_folder() || entry.is_zip() || sorter.is_source(&entry.name);
    let is_class =
        level.iter().any(is_someones) || (!is_one_persons && level.iter().filter(could_be_work).count() > 1);
    is_class.then_some(level)
}
