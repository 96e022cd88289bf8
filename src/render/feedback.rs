//! What a student reads on the terminal of their own submission.

use std::collections::BTreeMap;
use std::fmt;

use super::figures::{self, worth_telling};
use super::repeats;
use super::style::{self, BOLD, WARNING, more, paint};
use super::table::Table;
use crate::model::{Note, Outcome, Run, Verdict, printable};

const FAILURES_SHOWN: usize = 3;
const MESSAGE_LINES: usize = 12;

pub struct Feedback<'a> {
    /// With only the cases that may be shown.
    pub run: &'a Run,
    /// How many of the others got each verdict.
    pub hidden: &'a BTreeMap<Verdict, usize>,
    pub obstacle: Option<&'a str>,
    pub is_late: bool,
    pub verbose: bool,
}

impl fmt::Display for Feedback<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { run, verbose, .. } = *self;
        let (most, most_lines) =
            if verbose { (usize::MAX, usize::MAX) } else { (FAILURES_SHOWN, MESSAGE_LINES) };
        let message = |f: &mut fmt::Formatter<'_>, text: &str, has_run| {
            style::message(text, has_run, most_lines).iter().try_for_each(|line| writeln!(f, "    {line}"))
        };
        if let Some(words) = self.obstacle {
            message(f, words, false)?;
        } else {
            let failures: Vec<_> = worth_telling(run).collect();
            let shown = &failures[..failures.len().min(most)];
            for (case, words) in shown.iter().zip(repeats::messages(shown)) {
                writeln!(f, "{} {}", style::verdict(case.verdict), paint(BOLD, printable(&case.name)))?;
                message(f, &words, case.cpu.is_some())?;
            }
            f.write_str(&more(failures.len().saturating_sub(most), "more failure"))?;
            self.totals(f)?;
        }
        f.write_str(&super::summary::notes(&Vec::from_iter(run.notes.iter().map(Note::info))))?;
        if self.is_late {
            writeln!(f, "{} it came after the deadline, so it does not count", paint(WARNING, "Late:"))?;
        }
        let (outcome, mark) = match run.verdict {
            verdict if !verdict.is_conclusive() => {
                (Outcome::Undecided, "there is no mark yet, through no fault of yours".to_owned())
            }
            Verdict::Accepted => (Outcome::Success, style::points(run.score.score, run.score.max_score)),
            _ => (Outcome::Failure, style::points(run.score.score, run.score.max_score)),
        };
        writeln!(
            f,
            "{} {mark}",
            paint(style::of_outcome(outcome), format_args!("{} ({}):", run.verdict, run.verdict.meaning()))
        )
    }
}

impl Feedback<'_> {
    fn totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups = &self.run.score.groups;
        if !groups.is_empty() && self.run.verdict.is_conclusive() {
            let mut table = Table::new(["Group", "Verdict", "Accepted", "Points"], 2);
            for group in groups {
                let (passed, points) = (
                    format!("{} of {}", group.accepted, group.cases),
                    style::points(group.score, group.max_score),
                );
                table.row([style::name(&group.name, 32), style::verdict(group.verdict), passed, points]);
            }
            write!(f, "{table}")?;
        }
        let shown = figures::verdicts_of(self.run, style::verdict);
        let hidden: Vec<String> = self
            .hidden
            .iter()
            .map(|(&verdict, count)| format!("{count} {}", style::verdict(verdict)))
            .collect();
        let tallies = [("Cases", shown), ("Hidden cases", hidden.join(", "))].into_iter();
        tallies
            .filter(|(_, tally)| !tally.is_empty())
            .try_for_each(|(which, tally)| writeln!(f, "{which}: {tally}"))
    }
}
