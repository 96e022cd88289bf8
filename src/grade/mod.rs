//! Turns a class's submissions into strategies, one for each row of the gradebook.
//!
//! `entries` finds what was handed in, `labels` reads who sent each entry, `work` says what it holds,
//! `matching` finds the sender on the `roster`, and `rows` gives everyone a row. Each ambiguity on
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
use crate::model::{BuildError, Group, Note, Report, ReportKind, RunError, shell};
use crate::parallel;
use crate::problem::{Check, Problem};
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
use work::{Classifier, Work};

pub struct Class {
    pub strategies: Vec<Strategy>,
    /// There is one for each strategy.
    provenances: Vec<Provenance>,
    notes: Vec<Note>,
}

/// A provenance records which entries a strategy came from, and how they were read.
struct Provenance {
    entries: Vec<String>,
    notes: Vec<SourceNote>,
    has_unused_outputs: bool,
}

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
        let classifier = Classifier::new(setup, submitted);
        let mut notes = roster.map(|roster| roster.notes.clone()).unwrap_or_default();
        let context = Context { roster, cases: setup.suite.names(), languages: &setup.problem.languages };
        let found = Finder { classifier: &classifier, context }.find(path, own, &mut notes)?;
        let shown = path.display();
        ensure!(!found.is_empty(), "{shown} holds no submissions; give the folder or archive that does");

        let by_sender = labels::by_sender(found, context, &mut notes);
        let submission = |labels::SenderFiles { sender, entries, contents, note }| {
            let stopped = BuildError::Run(RunError::Stopped);
            let mut work = if stop() { stopped.into() } else { classifier.classify(contents) };
            work.notes.splice(..0, note.map(SourceNote::from));
            Submission { sender, entries, work }
        };
        let submissions: Vec<Submission> =
            thread_pool(setup.options.jobs)?.install(|| parallel::map(by_sender, submission));
        let rows = rows::arrange(submissions, roster, &mut notes);
        Ok(Self::of_rows(rows, notes, setup.suite))
    }

    /// Creates a class of one student, whose name is known.
    pub fn of_one(name: &str, entry: Entry, submitted: Option<Submitted>, setup: Setup<'_>) -> Self {
        let entries = vec![entry.name.clone()];
        let work = Classifier::new(setup, submitted).classify(vec![entry]);
        let row = rows::Row { name: name.to_owned(), entries, work };
        Self::of_rows(vec![row], Vec::new(), setup.suite)
    }

    fn of_rows(rows: Vec<rows::Row>, notes: Vec<String>, suite: &Suite) -> Self {
        let mut notes = Vec::from_iter(notes.into_iter().map(Note::info));
        notes.extend(notes::on_work(&rows));
        let judged = suite.cases.len() + suite.other_shards.len();
        let size = suite.size();
        if judged < size {
            let text = format!("the filter leaves {judged} of {size} cases, so these are not whole marks");
            notes.push(Note::info(text));
        }
        let split = |rows::Row { name, entries, work: Work { kind, has_unused_outputs, notes } }| {
            (Strategy { name, kind }, Provenance { entries, notes, has_unused_outputs })
        };
        let (strategies, provenances) = rows.into_iter().map(split).unzip();
        Self { strategies, provenances, notes }
    }

    /// Turns the report of judging `strategies` into a grading report.
    pub fn annotate(self, report: &mut Report) {
        report.command = ReportKind::Grade;
        for (run, Provenance { entries, notes, .. }) in report.runs.iter_mut().zip(&self.provenances) {
            let occurs = |verdict| run.cases.iter().any(|case| case.verdict == verdict);
            let relevant = notes.iter().filter(|note| note.verdict.is_none_or(occurs));
            run.notes = relevant.map(|note| note.text.clone()).collect();
            run.entries.clone_from(entries);
        }
        report.notes.splice(..0, self.notes.into_iter().chain(notes::with_names(&report.runs)));
        // This note comes later, because the teacher gets it once for the class, with the option that changes it.
        for (run, Provenance { has_unused_outputs, .. }) in report.runs.iter_mut().zip(self.provenances) {
            let note = "graded the program, and not the outputs beside it";
            run.notes.extend(has_unused_outputs.then(|| note.to_owned()));
        }
        let has_programs = self.strategies.iter().any(|strategy| strategy.origin().is_some());
        if has_programs && !report.isolation.sandbox {
            let text = "the programs were not confined, so any of them could read the answers";
            report.notes.push(Note::info(text));
        }
    }
}

/// Refuses unit tests that can only be the submission's own, with which a student would set their own mark.
pub fn ensure_teachers_tests(problem: &Problem) -> anyhow::Result<()> {
    let line = problem.check.unit_tests.as_deref().filter(|_| problem.program.support.is_none());
    let is_outside = |line: &str| {
        line.contains("PROGRAM")
            || shell::words(line)
                .iter()
                .any(|word| word.starts_with('/') && !word.starts_with("/dev/") && !word.contains("/bin/"))
    };
    if line.is_some_and(|line| !is_outside(line)) {
        bail!(
            "each submission would be graded by its own tests; put yours in a folder, and give that as --support"
        )
    }
    Ok(())
}

/// Warns if each submission says itself how good its output is. The teacher's own driver may be what says it.
pub fn own_values_warning(problem: &Problem) -> Option<Note> {
    let warning = "a program can print its own value, so a student can claim any mark; give --scorer";
    let Check { checkers, interactor, .. } = &problem.check;
    let has_jury = !checkers.is_empty() || interactor.is_some();
    problem
        .check
        .relative()
        .filter(|values| values.scorer.is_none() && !has_jury)
        .map(|_| Note::warning(warning))
}

/// Refuses a filter that cuts into a group: a case that is not run earns nothing, and a mark would not show why.
pub fn ensure_complete_groups(groups: &[Group]) -> anyhow::Result<()> {
    if let Some(Group { name, .. }) = groups.iter().find(|group| group.members.len() < group.size) {
        bail!(
            "the filter leaves out cases of the group {name}, so there are no whole marks; drop the filter, or change the group"
        )
    }
    Ok(())
}
