//! Makes one sender's entries into the files that they meant to hand in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Batch, Context, Label, Sender, blackboard, canvas};
use crate::bundle::ignored::ends_in;
use crate::bundle::packing::archive_stem;
use crate::bundle::{Bundle, Entry};
use crate::content::decode;
use crate::grade::work::MAX_FILES;
use crate::marks::Sent;
use crate::model::{MIB, SharedSort, first_few};
use crate::program::is_entry_point;

const DOCUMENTS: &[&str] = &[".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".md", ".rst", ".tex"];

pub struct SenderFiles {
    pub sender: Sender,
    /// The entries have their names from the download.
    pub entries: Vec<String>,
    /// The contents have the names that their sender gave them.
    pub contents: Vec<Entry>,
    /// The note tells the sender and the teacher what was renamed or left out.
    pub note: Option<String>,
    pub uploads: Uploads,
}

impl SenderFiles {
    /// Takes all that a folder holds as one person's work, under the folder's name.
    pub fn of_one(folder: &Path, contents: Vec<Entry>) -> Self {
        let name = folder.file_stem().map_or("submission".into(), |name| name.to_string_lossy().into_owned());
        let entries = contents.iter().map(|entry| entry.name.clone()).collect();
        Self {
            sender: Sender { name, ..Sender::default() },
            entries,
            contents,
            note: None,
            uploads: Uploads::default(),
        }
    }
}

/// These are a sender's files but for documents, including those that later ones replaced. All versions share them.
#[derive(Clone, Default)]
pub struct Uploads(Arc<[File]>);

impl Uploads {
    /// Returns when the last was sent.
    pub fn sent(&self) -> Sent {
        let times = self.0.iter().map(|file| file.sent).collect::<Option<Vec<_>>>();
        match times.and_then(|times| times.into_iter().max()) {
            Some(last) => Sent::At(last),
            None => self.0.iter().filter_map(|file| file.is_late).max().map_or(Sent::Unknown, |is_late| {
                if is_late { Sent::Late { days: None } } else { Sent::InTime }
            }),
        }
    }

    /// Returns the work as it stood before the last upload, if there was an earlier one.
    pub fn before_the_last(&self, context: Context<'_>) -> Option<SenderFiles> {
        let Sent::At(last) = self.sent() else { return None };
        let earlier = self.0.iter().filter(|file| file.sent < Some(last)).cloned().collect();
        arrange(&Sender::default(), &Batch::Alone(0), earlier, context).pop()
    }
}

#[derive(Clone)]
pub struct File {
    /// This is the file's name in the download, or that of the folder around it.
    entry: String,
    pub own: Entry,
    sent: Option<Timestamp>,
    is_late: Option<bool>,
    was_packed: bool,
}

pub(super) fn arrange(
    sender: &Sender,
    batch: &Batch,
    mut files: Vec<File>,
    context: Context<'_>,
) -> Vec<SenderFiles> {
    // A sender who only typed a comment still has a row.
    if !files.iter().all(|file| blackboard::is_receipt(&file.entry)) {
        files.retain(|file| !blackboard::is_receipt(&file.entry));
    }
    // A report that comes late does not make the program late.
    let uploads =
        Uploads(files.iter().filter(|file| !ends_in(file.own.name.as_bytes(), DOCUMENTS)).cloned().collect());
    let note = match batch {
        Batch::Canvas => canvas::restore_names(&mut files, context),
        _ => keep_the_latest(&mut files, context),
    };
    let sender_files = |chosen: Vec<&File>| {
        let mut entries: Vec<String> = chosen.iter().map(|file| file.entry.clone()).collect();
        let mut seen = BTreeSet::new();
        entries.retain(|entry| seen.insert(entry.clone()));
        let contents = chosen.iter().map(|file| file.own.clone()).collect();
        SenderFiles {
            sender: sender.clone(),
            entries,
            contents,
            note: note.clone(),
            uploads: uploads.clone(),
        }
    };
    versions(&files).into_iter().map(sender_files).collect()
}

pub(super) fn in_entry(entry: &Entry, label: &Label) -> Vec<File> {
    let Label { sent, is_late, .. } = *label;
    let file = |own| File { entry: entry.name.clone(), own, sent, is_late, was_packed: false };
    if !label.own_name.is_empty() {
        return vec![file(entry.renamed(label.own_name.clone()))];
    }
    let children = entry.children().ok().filter(|children| !children.is_empty());
    children.unwrap_or_else(|| vec![entry.clone()]).into_iter().map(file).collect()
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
    let is_program: Vec<bool> = files.iter().map(|file| is_whole_program(&file.own, context)).collect();
    let programs: BTreeSet<_> =
        files.iter().zip(&is_program).filter_map(|(file, is)| is.then_some(file.sent)).collect();
    let mut latest = HashMap::new();
    let mut left_out = Vec::new();
    for (file, is_program) in std::mem::take(files).into_iter().zip(is_program) {
        let is_superseded = programs.contains(&file.sent)
            && programs.last() != Some(&file.sent)
            && (file.was_packed || is_program);
        if !is_superseded && *latest.entry(file.own.name.clone()).or_insert(file.sent) == file.sent {
            files.push(file);
        } else {
            left_out.push(file.own.name);
        }
    }
    let mut note = format!("graded the latest files of {uploads} uploads");
    if !left_out.is_empty() {
        note += &format!(", and not the earlier {:.200}", first_few(left_out.iter()));
    }
    Some(note)
}

/// Returns what an archive holds, without the folders that wrap it all. One that cannot be opened is refused later.
fn unpacked(file: File, context: Context<'_>) -> Vec<File> {
    let holds_code =
        |bundle: &Bundle| bundle.files.iter().any(|file| context.languages.code_name(&file.name).is_some());
    let bundle =
        file.own.is_archive().then(|| Bundle::gather(vec![file.own.clone()], MAX_FILES, &holds_code));
    let Some(Ok(bundle)) = bundle else { return vec![file] };
    let top = bundle.top().as_os_str().len() + 1;
    let inner = |own: &Entry| {
        let own = own.renamed(own.name.get(top..).unwrap_or(&own.name).to_owned());
        File { entry: file.entry.clone(), own, was_packed: true, ..file }
    };
    if bundle.files.is_empty() { vec![file] } else { bundle.files.iter().map(inner).collect() }
}

/// Returns all the files as one set, unless one is there in several versions. Each version then goes with the other files.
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
        || source_text(file, context).is_some_and(|text| is_entry_point(name, &text))
}

/// Returns a file's text, if it is source code.
pub fn source_text(file: &Entry, context: Context<'_>) -> Option<String> {
    context.languages.code_name(&file.name)?;
    Some(decode(&file.open(MIB).ok()?.bytes().ok()?).into_owned())
}
