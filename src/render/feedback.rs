//! A student's feedback on the terminal.

use std::collections::BTreeMap;
use std::fmt;

use super::stats::{self, distinct_failures};
use super::style::{self, BOLD, WARNING, more, paint};
use super::table::Table;
use super::values;
use super::{mark, repeats};
use crate::model::{Note, Outcome, Run, StepKind, Verdict, printable};

const FAILURES_SHOWN: usize = 3;
const VALUES_SHOWN: usize = 5;
const MESSAGE_LINES: usize = 12;

pub struct Feedback<'a> {
    /// The run holds only the cases that may be shown.
    pub run: &'a Run,
    pub hidden: &'a BTreeMap<Verdict, usize>,
    pub obstacle: Option<&'a str>,
    /// If set, the run has nothing of the hidden cases, and so no whole score.
    pub is_held_back: bool,
    pub verbose: bool,
}

impl fmt::Display for Feedback<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = self.run;
        let most_lines = style::limit(MESSAGE_LINES, self.verbose);
        if let Some(message) = self.obstacle {
            f.write_str(&style::indented(message, false, most_lines))?;
        } else {
            let failures: Vec<_> = distinct_failures(run).collect();
            let shown = &failures[..failures.len().min(style::limit(FAILURES_SHOWN, self.verbose))];
            for (case, message) in shown.iter().zip(repeats::messages(shown)) {
                let name = paint(BOLD, printable(&case.name));
                writeln!(f, "{} {name}{}", style::verdict(case.verdict), style::description(case))?;
                f.write_str(&style::indented(&message, case.cpu.is_some(), most_lines))?;
            }
            f.write_str(&more(failures.len() - shown.len(), "more failure"))?;
            self.totals(f)?;
        }
        f.write_str(&super::summary::notes(&Vec::from_iter(run.notes.iter().map(Note::info))))?;
        for step in run.mark.iter().flat_map(|mark| &mark.steps).filter(|step| step.kind != StepKind::Judged)
        {
            let points = mark::points(step);
            let points = if points.is_empty() { points } else { format!(" ({points})") };
            writeln!(
                f,
                "{} {}{points}",
                paint(WARNING, format_args!("{}:", printable(&step.title))),
                printable(&step.detail)
            )?;
        }
        if self.is_held_back {
            let mut judged = run.mark.iter().flat_map(|mark| mark.steps_of(StepKind::Judged));
            return judged
                .try_for_each(|step| writeln!(f, "{} {}", paint(BOLD, "Mark:"), printable(&step.detail)));
        }
        let points =
            || run.marked().map_or("no mark yet".to_owned(), |mark| style::points(mark, run.max_mark()));
        let (outcome, mark) = match run.verdict {
            verdict if !verdict.is_conclusive() => {
                (Outcome::Undecided, "there is no mark yet, through no fault of yours".to_owned())
            }
            Verdict::Accepted => (Outcome::Success, points()),
            _ => (Outcome::Failure, points()),
        };
        let hidden = self.hidden.iter().flat_map(|(&verdict, &count)| std::iter::repeat_n(verdict, count));
        let meaning = stats::meaning(run.verdict, run.cases.iter().map(|case| case.verdict).chain(hidden));
        let verdict = format!("{} ({meaning}):", run.verdict);
        writeln!(f, "{} {mark}", paint(style::of_outcome(outcome), verdict))
    }
}

impl Feedback<'_> {
    fn totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let valued = Vec::from_iter(
            self.run.cases.iter().filter_map(|case| Some((&case.name, values::against_best(case)?))),
        );
        let most = style::limit(VALUES_SHOWN, self.verbose);
        valued.iter().take(most).try_for_each(|(name, value)| {
            writeln!(f, "{} {value}", paint(BOLD, format_args!("{}:", printable(name))))
        })?;
        f.write_str(&more(valued.len().saturating_sub(most), "more value"))?;
        let groups = &self.run.score.groups;
        if !groups.is_empty() && self.run.verdict.is_conclusive() {
            let mut table = Table::new(["Group", "Verdict", "Accepted", "Points"], 2);
            for group in groups {
                let passed = format!("{} of {}", group.accepted, group.cases);
                let points = style::points(group.score, group.max_score);
                table.row([style::name(&group.name, 32), style::verdict(group.verdict), passed, points]);
            }
            write!(f, "{table}")?;
        }
        let shown = stats::verdicts_of(self.run, style::verdict);
        let hidden =
            self.hidden.iter().map(|(&verdict, count)| format!("{count} {}", style::verdict(verdict)));
        let tallies = [("Cases", shown), ("Hidden cases", Vec::from_iter(hidden).join(", "))];
        let mut tallies = tallies.into_iter().filter(|(_, tally)| !tally.is_empty());
        tallies.try_for_each(|(title, tally)| writeln!(f, "{title}: {tally}"))
    }
}
