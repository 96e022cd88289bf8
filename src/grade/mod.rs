//! Turns a class's submissions into strategies, one for each row of the gradebook.
//!
//! `entries` finds what was handed in, `labels` reads who sent each entry, `work` says what it holds,
//! `matching` finds the sender on the `roster`, and `rows` gives everyone a row. Whatever was in doubt on
//! the way becomes a note.

mod entries;
mod labels;
mod lookalikes;
mod matching;
mod names;
mod notes;
mod roster;
mod rows;
mod work;

use std::path::Path;

use anyhow::{bail, ensure};

use crate::bundle::Entry;
use crate::judge::{Setup, thread_pool};
use crate::model::{BuildError, Group, Note, Report, ReportKind, RunError};
use crate::parallel;
use crate::program::SourceNote;
use crate::strategy::Strategy;
use crate::suite::Suite;
use entries::Finder;
pub use entries::OwnFiles;
pub use labels::Context;
use labels::Sender;
#[cfg(any(test, fuzzing))]
pub use labels::by_sender;
pub use roster::Roster;
pub use work::Submitted;
use work::{Sorter, Work};

pub struct Class {
    pub strategies: Vec<Strategy>,
    /// There is one for each strategy.
    readings: Vec<Reading>,
    notes: Vec<Note>,
}

/// Where a strategy came from, and how it was read.
struct Reading {
    entries: Vec<String>,
    notes: Vec<SourceNote>,
    has_unused_outputs: bool,
}

/// What one sender handed in.
#[derive(Clone)]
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
        setup: Setup<'_>,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> anyhow::Result<Self> {
        let sorter = Sorter::new(setup, submitted);
        let mut notes = roster.map(|roster| roster.notes.clone()).unwrap_or_default();
        let context = Context { roster, cases: setup.suite.names(), languages: &setup.problem.languages };
        let found = Finder { sorter: &sorter, context }.find(path, own, &mut notes)?;
        ensure!(
            !found.is_empty(),
            "{} holds no submissions; give the folder or archive that does",
            path.display()
        );

        let parcels = labels::by_sender(found, context, &mut notes);
        let submission = |labels::Parcel { sender, entries, contents, note }| {
            let mut work =
                if stop() { BuildError::Run(RunError::Stopped).into() } else { sorter.sort(contents) };
            work.notes.splice(..0, note.map(SourceNote::from));
            Submission { sender, entries, work }
        };
        let submissions: Vec<Submission> =
            thread_pool(setup.options.jobs)?.install(|| parallel::map(parcels, submission));
        let rows = rows::arrange(submissions, roster, &mut notes);
        Ok(Self::of_rows(rows, notes, setup.suite))
    }

    /// A class of one, who is known by name.
    pub fn of_one(name: &str, entry: Entry, submitted: Option<Submitted>, setup: Setup<'_>) -> Self {
        let (entries, sorter) = (vec![entry.name.clone()], Sorter::new(setup, submitted));
        let row = rows::Row { name: name.to_owned(), entries, work: sorter.sort(vec![entry]) };
        Self::of_rows(vec![row], Vec::new(), setup.suite)
    }

    fn of_rows(rows: Vec<rows::Row>, notes: Vec<String>, suite: &Suite) -> Self {
        let mut notes = Vec::from_iter(notes.into_iter().map(Note::info));
        notes.extend(notes::on_work(&rows));
        let judged = suite.cases.len() + suite.other_shards.len();
        if judged < suite.size() {
            notes.push(Note::info(format!(
                "the filter leaves {judged} of {} cases, so these are not whole marks",
                suite.size()
            )));
        }
        let split = |rows::Row { name, entries, work: Work { kind, has_unused_outputs, notes } }| {
            (Strategy { name, kind }, Reading { entries, notes, has_unused_outputs })
        };
        let (strategies, readings) = rows.into_iter().map(split).unzip();
        Self { strategies, readings, notes }
    }

    /// Makes the report of judging `strategies` that of a grading.
    pub fn annotate(self, report: &mut Report) {
        report.command = ReportKind::Grade;
        let mut own_notes = Vec::new();
        for (run, Reading { entries, notes, has_unused_outputs }) in report.runs.iter_mut().zip(self.readings)
        {
            let is_due = |note: &SourceNote| {
                note.verdict.is_none_or(|verdict| run.cases.iter().any(|case| case.verdict == verdict))
            };
            (run.entries, run.notes) =
                (entries, notes.into_iter().filter(is_due).map(|note| note.text).collect());
            own_notes.extend(run.notes.iter().map(|note| (run.name.clone(), note.clone())));
            // The teacher is told this once for the whole class, with the option that changes it.
            run.notes.extend(
                has_unused_outputs.then(|| "graded the program, and not the outputs beside it".to_owned()),
            );
        }
        report.notes.splice(
            ..0,
            self.notes.into_iter().chain(notes::with_names(own_notes).into_iter().map(Note::info)),
        );
        let has_programs = self.strategies.iter().any(|strategy| strategy.origin().is_some());
        if has_programs && !report.isolation.sandbox {
            report
                .notes
                .push(Note::info("the programs were not confined, so any of them could read the answers"));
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
