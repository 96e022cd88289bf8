//! Makes one sender's entries into the files that they meant to hand in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::{Batch, Context, Label, Sender, blackboard, canvas};
use crate::bundle::packing::archive_stem;
use crate::bundle::{Bundle, Entry};
use crate::grade::work::MAX_FILES;
use crate::model::{MIB, SharedSort, first_few};
use crate::program::is_entry_point;

/// The entries of one sender.
pub struct Parcel {
    pub sender: Sender,
    /// As they are called in the download.
    pub entries: Vec<String>,
    /// As their sender called them.
    pub contents: Vec<Entry>,
    /// This says what was renamed or left out, for the sender and the teacher.
    pub note: Option<String>,
}

pub struct File {
    /// This is its name in the download, or that of the folder around it.
    entry: String,
    pub own: Entry,
    sent: Option<[u32; 6]>,
    /// It came out of an archive.
    was_packed: bool,
}

pub(super) fn of(
    sender: &Sender,
    batch: &Batch,
    members: &[(&Entry, Label)],
    context: Context<'_>,
) -> Vec<Parcel> {
    let mut files: Vec<File> = members.iter().flat_map(|(entry, label)| files_in(entry, label)).collect();
    // One who only typed a comment still has a row.
    if !files.iter().all(|file| blackboard::is_receipt(&file.entry)) {
        files.retain(|file| !blackboard::is_receipt(&file.entry));
    }
    let note = match batch {
        Batch::Canvas => canvas::restore_names(&mut files, context),
        _ => keep_the_latest(&mut files, context),
    };
    let parcel = |chosen: Vec<&File>| {
        let mut entries: Vec<String> = chosen.iter().map(|file| file.entry.clone()).collect();
        let mut seen = BTreeSet::new();
        entries.retain(|entry| seen.insert(entry.clone()));
        let contents = chosen.iter().map(|file| file.own.clone()).collect();
        Parcel { sender: sender.clone(), entries, contents, note: note.clone() }
    };
    versions(&files).into_iter().map(parcel).collect()
}

fn files_in(entry: &Entry, label: &Label) -> Vec<File> {
    let own = match &*label.own_name {
        "" => {
            entry.children().ok().filter(|inside| !inside.is_empty()).unwrap_or_else(|| vec![entry.clone()])
        }
        name => vec![entry.renamed(name.to_owned())],
    };
    own.into_iter()
        .map(|own| File { entry: entry.name.clone(), own, sent: label.sent, was_packed: false })
        .collect()
}

/// A later upload replaces a file of its name, and a later program replaces an earlier one, with all that it was packed with.
/// The rest is kept, since people send their files one at a time, or only the one that they fixed.
fn keep_the_latest(files: &mut Vec<File>, context: Context<'_>) -> Option<String> {
    let uploads = files.iter().map(|file| file.sent).collect::<Option<BTreeSet<_>>>()?.len();
    if uploads < 2 {
        return None;
    }
    *files = files.drain(..).flat_map(|file| unpacked(file, context)).collect();
    files.order_by_key(|file| Reverse(file.sent));
    let programs: BTreeSet<_> =
        files.iter().filter(|file| is_whole_program(&file.own, context)).map(|file| file.sent).collect();
    let (mut latest, mut left_out) = (HashMap::new(), Vec::new());
    files.retain(|file| {
        let is_of_an_earlier_program = programs.contains(&file.sent)
            && programs.last() != Some(&file.sent)
            && (file.was_packed || is_whole_program(&file.own, context));
        let is_latest = !is_of_an_earlier_program
            && *latest.entry(file.own.name.clone()).or_insert(file.sent) == file.sent;
        left_out.extend((!is_latest).then(|| file.own.name.clone()));
        is_latest
    });
    let note = format!("graded the latest files of {uploads} uploads");
    Some(if left_out.is_empty() {
        note
    } else {
        format!("{note}, and not the earlier {:.200}", first_few(left_out.iter()))
    })
}

/// Gives what an archive holds, without the folders that wrap it all. One that cannot be opened is left to be refused.
fn unpacked(file: File, context: Context<'_>) -> Vec<File> {
    let holds_code =
        |bundle: &Bundle| bundle.files.iter().any(|file| context.languages.code_name(&file.name).is_some());
    let bundle =
        file.own.is_archive().then(|| Bundle::gather(vec![file.own.clone()], MAX_FILES, &holds_code));
    let Some(Ok(bundle)) = bundle else { return vec![file] };
    let top = bundle.top().as_os_str().len() + 1;
    let inner = |own: &Entry| {
        let own = own.renamed(own.name.get(top..).unwrap_or(&own.name).to_owned());
        File { entry: file.entry.clone(), own, sent: file.sent, was_packed: true }
    };
    Some(Vec::from_iter(bundle.files.iter().map(inner)))
        .filter(|files| !files.is_empty())
        .unwrap_or(vec![file])
}

/// Gives all the files once, unless one is there in several versions. Each version then goes with the other files.
fn versions(files: &[File]) -> Vec<Vec<&File>> {
    let mut by_name = BTreeMap::<&str, Vec<&File>>::new();
    files.iter().for_each(|file| by_name.entry(&file.own.name).or_default().push(file));
    let mut by_name = Vec::from_iter(by_name.into_values());
    by_name.order_by_key(|versions| Reverse(versions.len()));
    let chosen =
        |version: usize| by_name.iter().map(|versions| versions[version.min(versions.len() - 1)]).collect();
    (0..by_name.first().map_or(0, Vec::len)).map(chosen).collect()
}

pub fn is_whole_program(file: &Entry, context: Context<'_>) -> bool {
    let name = context.languages.code_name(&file.name).unwrap_or(Path::new(""));
    archive_stem(&file.name).is_some()
        || text_of(file, context).is_some_and(|text| is_entry_point(name, &text))
}

/// Only code is read.
pub fn text_of(file: &Entry, context: Context<'_>) -> Option<String> {
    context.languages.code_name(&file.name)?;
    Some(String::from_utf8_lossy(&file.open(MIB).ok()?.bytes().ok()?).into_owned())
}
