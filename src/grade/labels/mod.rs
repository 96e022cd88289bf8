//! Reads who sent an entry from its name. Each learning platform's way of naming has a module here.

mod blackboard;
mod brightspace;
mod canvas;
mod classroom;
mod files;
mod moodle;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::roster::Roster;
use crate::bundle::Entry;
use crate::bundle::packing::archive_stem;
use crate::language::Languages;
use crate::model::first_few;
use crate::suite::CaseNames;
pub use files::{SenderFiles, Uploads, is_whole_program};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sender {
    pub name: String,
    /// The id is the platform's, not the roster's.
    pub id: Option<String>,
    /// The roster may know the sender by one of these instead, of which the first is the likeliest.
    pub aliases: Vec<String>,
    pub could_be_a_team: bool,
}

/// The context holds what is known of the assignment and the class before any name is read.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub roster: Option<&'a Roster>,
    pub cases: &'a CaseNames,
    pub languages: &'a Languages,
}

struct Label {
    sender: Sender,
    /// The file's original name is empty for a folder that the platform made to hold one upload.
    own_name: String,
    sent: Option<Timestamp>,
    /// A platform that gives no time may say this instead.
    is_late: Option<bool>,
    is_a_guess: bool,
    /// Entries go together only where this and the sender are the same.
    batch: Batch,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Batch {
    Moodle,
    Canvas,
    /// The string is the assignment's title.
    Blackboard(String),
    /// The string is the assignment's number.
    Brightspace(String),
    /// The string is Drive's number for a second file of the same name.
    Classroom(String),
    /// The entry at this index stands alone.
    Alone(usize),
}

impl Label {
    fn new(name: &str, id: Option<&str>, own_name: &str, batch: Batch) -> Self {
        let sender = Sender { name: name.trim().to_owned(), id: id.map(str::to_owned), ..Sender::default() };
        Self { sender, own_name: own_name.to_owned(), sent: None, is_late: None, is_a_guess: false, batch }
    }
}

impl Context<'_> {
    /// Returns a file's name without its extension, or without both of those in `a.tar.gz`, `a.py.txt` and `a.py.py`.
    pub fn stem<'e>(&self, entry: &'e Entry) -> &'e str {
        if entry.is_folder() {
            return &entry.name;
        }
        let name =
            self.languages.code_name(&entry.name).and_then(|name| name.to_str()).unwrap_or(&entry.name);
        let plain = name.rsplit_once('.').map(|(stem, extension)| {
            stem.rsplit_once('.').filter(|(_, inner)| *inner == extension).map_or(stem, |(stem, _)| stem)
        });
        archive_stem(name).or(plain).unwrap_or(name)
    }

    fn is_listed(&self, name: &str) -> bool {
        self.roster.is_some_and(|roster| !roster.people_called(name).is_empty())
    }

    fn could_be_a_name(&self, text: &str) -> bool {
        !is_project_part(text) && self.cases.case_of(text).is_none()
    }
}

/// Returns whether a project's own files and folders are called this, as no student is.
pub fn is_project_part(stem: &str) -> bool {
    let parts = ["main", "__main__", "index", "solution", "src", "include", "makefile", "output"];
    parts.iter().any(|part| stem.eq_ignore_ascii_case(part))
}

/// Reads a time, from the year down to the second. No platform says its zone, so this machine's is taken.
fn local_time([year, month, day, hour, minute, second]: [u32; 6]) -> Option<Timestamp> {
    let text = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
    TimeZone::system().to_timestamp(text.parse().ok()?).ok()
}

/// Returns the number by which Moodle knows the sender of an entry that it named.
pub fn moodle_participant(entry: &str) -> Option<String> {
    moodle::label(entry)?.sender.id
}

/// Returns a key that identifies the entry's sender, if a platform named the entry.
pub fn platform_sender(entry: &Entry) -> Option<String> {
    let name = &entry.name;
    let label = || moodle::label(name).or_else(|| brightspace::label(entry)).or_else(|| canvas::label(name));
    blackboard::Name::of(name).map(|name| name.head.to_owned()).or_else(|| Some(label()?.sender.name))
}

pub fn by_sender(mut entries: Vec<Entry>, context: Context<'_>, notes: &mut Vec<String>) -> Vec<SenderFiles> {
    brightspace::drop_index(&mut entries);
    let trusts_canvas = canvas::is_trusted(&entries, context);
    let blackboard = blackboard::Reader::new(&entries, context);
    let classroom = classroom::Reader::new(&entries, context);
    let mut batches = BTreeMap::<_, Vec<(&Entry, Label)>>::new();
    for (index, entry) in entries.iter().enumerate() {
        let found = || {
            moodle::label(&entry.name)
                .or_else(|| blackboard.label(entry))
                .or_else(|| brightspace::label(entry))
                .or_else(|| canvas::label(&entry.name).filter(|_| trusts_canvas && !entry.is_folder()))
                .or_else(|| classroom.label(entry, index))
        };
        let stem = context.stem(entry);
        let label =
            (!context.is_listed(stem)).then(found).flatten().filter(|label| !label.sender.name.is_empty());
        let label = label.unwrap_or_else(|| Label::new(stem, None, &entry.name, Batch::Alone(index)));
        batches.entry((label.sender.clone(), label.batch.clone())).or_default().push((entry, label));
    }
    let (mut all, mut guessed) = (Vec::new(), Vec::new());
    for ((sender, batch), members) in batches {
        if matches!(batch, Batch::Classroom(_)) && members.len() > 1 {
            let entries: Vec<&str> = members.iter().map(|(entry, _)| &*entry.name).collect();
            notes.push(format!("taken together as the work of one {}: {}", sender.name, entries.join(", ")));
        }
        let guesses = members.iter().filter(|(_, label)| label.is_a_guess);
        guessed.extend(guesses.map(|(entry, _)| entry.name.clone()));
        let files = members.iter().flat_map(|(entry, label)| files::in_entry(entry, label)).collect();
        all.extend(files::arrange(&sender, &batch, files, context));
    }
    if !guessed.is_empty() {
        notes.push(format!(
            "either side of ` - ` could be the name, and the last was taken (--roster would tell): {}",
            first_few(guessed.iter())
        ));
    }
    all
}
