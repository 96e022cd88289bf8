//! A class: a strategy for each row of the gradebook, and what the report is to say of each.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::ensure;

use super::entries::Finder;
use super::labels::{self, SenderFiles};
use super::rows::{self, Row, Submission};
use super::work::{Classifier, Work};
use super::{Adjustments, Context, OwnFiles, PlatformId, Roster, notes, notes_on_copies};
use crate::bundle::Entry;
use crate::judge::{Setup, thread_pool};
use crate::marks::{Adjustment, Rules, Sent, WorkResult};
use crate::model::{
    BuildError, CaseResult, Digest, Note, Report, ReportKind, Run, RunError, Stop, Submitted, Verdict,
};
use crate::parallel;
use crate::program::SourceNote;
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;

/// These are what the teacher gives to have a class graded.
pub struct ClassFiles<'a> {
    pub submissions: &'a Path,
    pub roster: Option<&'a Roster>,
    pub rules: &'a Rules,
    pub adjustments: &'a Adjustments,
    pub own: OwnFiles,
    /// If set, the submissions are one student's, unless they are clearly several people's.
    pub expects_one: bool,
}

/// The entry is all that the student of this name sent.
pub struct NamedEntry {
    pub name: String,
    pub entry: Entry,
}

pub struct Class {
    pub strategies: Vec<Strategy>,
    /// There is one for each strategy.
    pub(super) provenances: Vec<Provenance>,
    notes: Vec<Note>,
    rules: Rules,
    /// These rows are of members of these teams.
    teams: HashMap<String, String>,
}

/// A provenance records which entries a strategy came from, and how they were read.
pub(super) struct Provenance {
    entries: Vec<String>,
    notes: Vec<SourceNote>,
    has_unused_outputs: bool,
    language: Option<String>,
    pub sources: Vec<Entry>,
    text_digest: Option<Digest>,
    sent: Sent,
    adjustment: Adjustment,
}

impl Class {
    pub fn find(files: &ClassFiles<'_>, setup: Setup<'_>, stop: Stop<'_>) -> anyhow::Result<Self> {
        let ClassFiles { submissions: path, roster, rules, .. } = *files;
        let classifier = Classifier::new(setup, rules.submitted);
        let mut notes = roster.map(|roster| roster.notes.clone()).unwrap_or_default();
        let context = Context { roster, cases: setup.suite.names(), languages: &setup.problem.languages };
        let finder = Finder { classifier: &classifier, context };
        let found = finder.find(path, &files.own, &mut notes)?;
        let shown = path.display();
        ensure!(!found.is_empty(), "{shown} holds no submissions; give the folder or archive that does");

        let by_sender = match files.expects_one && finder.are_one_persons(&found) {
            true => vec![SenderFiles::of_one(path, found)],
            false => labels::by_sender(found, context, &mut notes),
        };
        let submission = |SenderFiles { sender, entries, contents, note, uploads }| {
            let stopped = BuildError::Run(RunError::Stopped);
            let mut work = if stop() { stopped.into() } else { classifier.classify(contents) };
            work.notes.splice(..0, note.map(SourceNote::from));
            Submission { sender, entries, work, uploads }
        };
        let submissions: Vec<Submission> =
            thread_pool(setup.options.jobs)?.install(|| parallel::map(by_sender, submission));
        let mut rows = rows::arrange(submissions, roster, &mut notes);
        let adjustments =
            files.adjustments.for_rows(&Vec::from_iter(rows.iter().map(|row| &*row.name)), roster)?;
        for (row, adjustment) in rows.iter_mut().zip(&adjustments) {
            let counts = |sent| rules.lateness(sent, adjustment).is_none_or(|late| late.counts());
            let earlier = |files: &SenderFiles| files.uploads.before_the_last(context);
            let first = (!counts(row.uploads.sent())).then(|| row.uploads.before_the_last(context)).flatten();
            if let Some(in_time) =
                std::iter::successors(first, earlier).find(|files| counts(files.uploads.sent()))
            {
                let Submission { entries, mut work, uploads, .. } = submission(in_time);
                work.notes.push("left out what came too late to count".to_owned().into());
                (row.entries, row.work, row.uploads) = (entries, work, uploads);
            }
        }

        let mut class = Self { rules: rules.clone(), ..Self::of_rows(rows, notes, setup.suite) };
        let people = roster
            .iter()
            .flat_map(|roster| roster.people.iter().zip(0..).map(|(one, at)| (roster.name_of(at), one)));
        let people: HashMap<_, _> = people.collect();
        for ((strategy, provenance), adjustment) in
            class.strategies.iter().zip(&mut class.provenances).zip(adjustments)
        {
            provenance.adjustment = adjustment;
            let Some(person) = people.get(&strategy.name) else { continue };
            if provenance.sent == Sent::Unknown {
                provenance.sent = person.sent;
            }
            let has_known_days =
                matches!(provenance.sent, Sent::Late { days: Some(_) }) && rules.minds_lateness();
            ensure!(
                !has_known_days || provenance.adjustment.due.is_none() || rules.due.is_some(),
                "how late {} was after their extension depends on the deadline; give --deadline",
                strategy.name
            );
            // Only a team's own entries name it. Any other group on a roster is a tutorial's, whose members may copy.
            let team = person
                .team
                .clone()
                .filter(|team| provenance.entries.iter().any(|entry| entry.starts_with(team)));
            class.teams.extend(team.map(|team| (strategy.name.clone(), team)));
        }
        class.notes.extend(class.notes_on_lateness());
        Ok(class)
    }

    /// Creates a class from files that were uploaded to the service.
    pub fn of_uploads(uploads: Vec<NamedEntry>, submitted: Option<Submitted>, setup: Setup<'_>) -> Self {
        let mut classifier = Classifier::new(setup, submitted);
        classifier.refuses_blanks = true;
        let row = |NamedEntry { name, entry }| Row {
            name,
            entries: vec![entry.name.clone()],
            work: classifier.classify(vec![entry]),
            uploads: Default::default(),
        };
        Self::of_rows(uploads.into_iter().map(row).collect(), Vec::new(), setup.suite)
    }

    fn of_rows(rows: Vec<Row>, notes: Vec<String>, suite: &Suite) -> Self {
        let mut notes = Vec::from_iter(notes.into_iter().map(Note::info));
        notes.extend(notes::on_work(&rows));
        let judged = suite.cases.len() + suite.other_shards.len();
        let size = suite.size();
        if judged < size {
            let text = format!("the filter leaves {judged} of {size} cases, so these are not whole marks");
            notes.push(Note::info(text));
        }
        let split = |Row { name, entries, work, uploads }| {
            let Work { kind, has_unused_outputs, notes, language, sources, text_digest } = work;
            let (sent, adjustment) = (uploads.sent(), Adjustment::default());
            let provenance = Provenance {
                entries,
                notes,
                has_unused_outputs,
                language,
                sources,
                text_digest,
                sent,
                adjustment,
            };
            (Strategy { name, kind }, provenance)
        };
        let (strategies, provenances) = rows.into_iter().map(split).unzip();
        Self { strategies, provenances, notes, rules: Rules::default(), teams: HashMap::new() }
    }

    /// Lists the languages of the programs that were handed in.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.provenances.iter().filter_map(|provenance| provenance.language.as_deref())
    }

    fn notes_on_lateness(&self) -> Option<Note> {
        let named = |is_wanted: fn(Sent) -> bool| {
            let rows = self.strategies.iter().zip(&self.provenances);
            let rows =
                rows.filter(|(_, provenance)| !provenance.entries.is_empty() && is_wanted(provenance.sent));
            Vec::from_iter(rows.map(|(strategy, _)| &*strategy.name))
        };
        if self.rules.minds_lateness() {
            let note = Note::info("taken to be in time, since docket cannot tell when it was sent");
            let has_no_deadline = |sent| matches!(sent, Sent::At(_));
            let undated = if self.rules.due.is_none() { named(has_no_deadline) } else { Vec::new() };
            let warning = Note::warning("no late penalty can apply without a deadline, so give --deadline");
            return warning.about(&undated).or(note.about(&named(|sent| sent == Sent::Unknown)));
        }
        let late = named(|sent| matches!(sent, Sent::Late { .. }));
        (!late.is_empty())
            .then(|| Note::info(format!("marked late, and graded all the same: {}", late.join(", "))))
    }

    /// Turns the report of judging `strategies` into a grading report.
    pub fn annotate(self, report: &mut Report) {
        report.command = ReportKind::Grade;
        let hidden: HashSet<_> = report.hidden_cases().into_iter().cloned().collect();
        for ((run, provenance), strategy) in
            report.runs.iter_mut().zip(&self.provenances).zip(&self.strategies)
        {
            let Provenance { entries, notes, text_digest, sent, adjustment, .. } = provenance;
            // A note that a hidden case alone brought about would tell its verdict while that is held back.
            let is_shown =
                |case: &&CaseResult| case.verdict == Verdict::CompileError || !hidden.contains(&case.name);
            let occurs = |verdict| run.cases.iter().filter(is_shown).any(|case| case.verdict == verdict);
            let relevant = notes.iter().filter(|note| note.verdict.is_none_or(occurs));
            run.notes = relevant.map(|note| note.text.clone()).collect();
            (run.entries, run.text_digest) = (entries.clone(), *text_digest);
            let is_refused =
                matches!(strategy.kind, Kind::Unusable(BuildError::Missing(_) | BuildError::Compile(_)));
            run.unusable = !entries.is_empty()
                && (is_refused || run.cases.iter().all(|case| case.verdict == Verdict::Missing));
            let (score, max_score) = (run.settled_score(), run.score.max_score);
            let work = WorkResult { score, max_score, sent: *sent, is_absent: entries.is_empty() };
            run.mark = Some(self.rules.mark(work, adjustment)).filter(|mark| !mark.is_plain());
        }
        report.notes.splice(..0, self.notes.into_iter().chain(notes::with_names(&report.runs)));
        report.notes.extend(notes_on_copies(&report.runs, &self.teams));
        let is_unmarked = |run: &&Run| run.is_conclusive() && run.marked().is_none();
        let unmarked = Vec::from_iter(report.runs.iter().filter(is_unmarked).map(|run| &*run.name));
        let text = "no mark until --adjust gives points for each group that is marked by hand";
        report.notes.extend(Note::warning(text).about(&unmarked));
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

/// Returns Moodle's number for each run that has one, from the roster or else from the name of its entry.
pub fn moodle_participants(report: &Report, roster: Option<&Roster>) -> HashMap<String, String> {
    let mut senders = HashMap::<String, Vec<&Run>>::new();
    for run in &report.runs {
        let id = run.entries.first().and_then(|entry| labels::moodle_participant(entry));
        id.into_iter().for_each(|id| senders.entry(id).or_default().push(run));
    }
    // A number that several rows share is their team's.
    let own =
        senders.into_iter().filter(|(_, runs)| runs.len() == 1).map(|(id, runs)| (runs[0].name.clone(), id));
    let listed = roster.iter().flat_map(|roster| {
        roster.people.iter().enumerate().filter_map(|(index, person)| match &person.platform_id {
            Some(PlatformId::Moodle(id)) => Some((roster.name_of(index), id.clone())),
            _ => None,
        })
    });
    own.chain(listed).collect()
}
