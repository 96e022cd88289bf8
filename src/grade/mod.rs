//! Turns a class's submissions into strategies, one for each row of the gradebook.
//!
//! `entries` finds what was handed in, `labels` reads who sent each entry, `work` says what it holds,
//! and `rows` sets that against the `roster`. Whatever was in doubt on the way becomes a note.

mod entries;
mod labels;
mod names;
mod roster;
mod rows;
mod work;

use std::path::Path;

use anyhow::{bail, ensure};

use crate::bundle::Entry;
use crate::config::Settings;
use crate::judge::thread_pool;
use crate::model::{Group, Purpose, Report, some_of};
use crate::parallel;
use crate::program::Unready;
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;
use entries::Finder;
pub use entries::OwnFiles;
use labels::Sender;
#[cfg(any(test, fuzzing))]
pub use labels::by_sender;
pub use roster::Roster;
pub use work::Submitted;
use work::{Sorter, Work};

pub struct Class {
    pub strategies: Vec<Strategy>,
    /// For each strategy, the files and folders that it came from.
    entries: Vec<Vec<String>>,
    notes: Vec<String>,
}

/// What one sender handed in.
struct Submission {
    sender: Sender,
    entries: Vec<String>,
    work: Work,
}

impl Class {
    pub fn find(
        path: &Path,
        roster: Option<&Roster>,
        submitted: Option<Submitted>,
        own: &OwnFiles,
        settings: &Settings,
        suite: &Suite,
    ) -> anyhow::Result<Self> {
        let sorter = Sorter::new(settings, suite, submitted);
        let mut notes = roster.map(|roster| roster.notes.clone()).unwrap_or_default();
        let found = Finder { sorter: &sorter, roster }.find(path, own, &mut notes)?;
        ensure!(
            !found.is_empty(),
            "{} holds no submissions; give the folder or zip that does",
            path.display()
        );

        let parcels = labels::by_sender(found, roster, suite.names(), &mut notes);
        let submission = |labels::Parcel { sender, entries, contents }| Submission {
            sender,
            entries,
            work: sorter.sort(contents),
        };
        let submissions: Vec<Submission> =
            thread_pool(settings.jobs)?.install(|| parallel::map(parcels, submission));
        let rows = rows::arrange(submissions, roster, &mut notes);
        Ok(Self::of_rows(rows, notes, suite))
    }

    /// A class of one, who is known by name.
    pub fn of_one(
        name: &str,
        entry: Entry,
        submitted: Option<Submitted>,
        settings: &Settings,
        suite: &Suite,
    ) -> Self {
        let (entries, sorter) = (vec![entry.name.clone()], Sorter::new(settings, suite, submitted));
        let row = rows::Row { name: name.to_owned(), entries, work: sorter.sort(vec![entry]) };
        Self::of_rows(vec![row], Vec::new(), suite)
    }

    fn of_rows(rows: Vec<rows::Row>, mut notes: Vec<String>, suite: &Suite) -> Self {
        notes.extend(notes_on_work(&rows));
        let judged = suite.cases.len() + suite.other_shards.len();
        if judged < suite.size() {
            notes.push(format!(
                "the filter leaves {judged} of {} cases, so these are not whole marks",
                suite.size()
            ));
        }
        let split = |row: rows::Row| (Strategy { name: row.name, kind: row.work.kind }, row.entries);
        let (strategies, entries) = rows.into_iter().map(split).unzip();
        Self { strategies, entries, notes }
    }

    /// Makes the report of judging `strategies` that of a grading.
    pub fn sign(self, report: &mut Report) {
        report.command = Purpose::Grade;
        report.runs.iter_mut().zip(self.entries).for_each(|(run, entries)| run.entries = entries);
        report.notes.splice(..0, self.notes);
        let has_programs = self.strategies.iter().any(|strategy| strategy.origin().is_some());
        if has_programs && !report.isolation.sandbox {
            report
                .notes
                .push("the programs were not confined, so any of them could read the answers".to_owned());
        }
    }
}

/// A case that is not run earns nothing, and a mark would not show why.
pub fn ensure_whole(groups: &[Group]) -> anyhow::Result<()> {
    if let Some(Group { name, .. }) = groups.iter().find(|group| group.members.len() < group.size) {
        bail!(
            "the filter leaves out cases of the group {name}, so there are no whole marks; drop the filter, or change the group"
        )
    }
    Ok(())
}

/// A zero or a full mark that the teacher might not expect is never left to be found in the table.
fn notes_on_work(rows: &[rows::Row]) -> Vec<String> {
    let named = |what: &str, is_so: &dyn Fn(&rows::Row) -> bool| {
        let names: Vec<&str> = rows.iter().filter(|row| is_so(row)).map(|row| &*row.name).collect();
        (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
    };
    let has_programs = rows.iter().any(|row| matches!(row.work.kind, Kind::Program(_)));
    let absent: Vec<&str> = rows
        .iter()
        .filter(|row| row.entries.is_empty() && row.work.is_absent())
        .map(|row| &*row.name)
        .collect();
    let kinds = [
        (!absent.is_empty()).then(|| format!("handed in nothing: {}", some_of(absent.iter()))),
        named("graded by their outputs, with no program run (--submitted programs refuses that)", &|row| {
            has_programs && matches!(row.work.kind, Kind::Outputs(_))
        }),
        named(
            "graded by their programs, though they hold outputs too (--submitted outputs takes those)",
            &|row| row.work.has_unused_outputs,
        ),
    ];
    let unusable = rows.iter().filter(|row| !row.entries.is_empty()).filter_map(|row| match &row.work.kind {
        Kind::Unusable(Unready::Absent(why) | Unready::Rejected(why)) => {
            Some(format!("{} gets 0: {why}", row.name))
        }
        _ => None,
    });
    let doubts =
        rows.iter().flat_map(|row| row.work.doubts.iter().map(|doubt| format!("{}: {doubt}", row.name)));
    kinds.into_iter().flatten().chain(doubts).chain(unusable).collect()
}
