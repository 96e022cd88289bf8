//! The one line that every form of a report leads or ends with. It holds no text of the user's.

use super::style::{count, grouped};
use super::{bisection, changes, findings};
use crate::model::{Outcome, Report, ReportKind, Run, Stress, Verdict};

pub struct Conclusion {
    pub outcome: Outcome,
    pub headline: &'static str,
    pub detail: String,
}

impl Conclusion {
    pub fn of(report: &Report) -> Self {
        let outcome = report.outcome();
        let [success, failure, undecided] = match report.command {
            ReportKind::Run => ["Passed", "Failed", "Could not judge"],
            ReportKind::Grade => ["Graded", "Graded", "Could not grade"],
            ReportKind::Compare => ["No regression", "Regression", "Could not compare"],
            ReportKind::Bisect => ["Found", "Not found", "Could not compare"],
            ReportKind::Validate => ["Passed", "Failed", "Could not finish"],
            ReportKind::Stress => ["No counterexample", "Failed", "Could not judge"],
        };
        let headline = match outcome {
            _ if !report.complete => "Interrupted",
            _ if report.runs.iter().any(Run::is_stale) => "Out of date",
            Outcome::Success if report.command == ReportKind::Grade && unmarked(report) > 0 => "Judged",
            Outcome::Success => success,
            Outcome::Failure => failure,
            Outcome::Undecided => undecided,
        };
        let mut detail = match (&report.comparison, &report.stress, &report.validation) {
            (Some(comparison), ..) => match &report.bisect {
                Some(search) => bisection::summary(search, comparison),
                None => changes::summary(comparison),
            },
            (_, Some(stress), _) => of_stress(stress, report.verdict()),
            (.., Some(validation)) => findings::summary(report, validation),
            _ => of_suite(report, outcome),
        };
        if let Some(shard) = report.suite.as_ref().and_then(|suite| suite.shard) {
            detail += &format!(" in shard {shard}");
        }
        Self { outcome, headline, detail }
    }
}

fn of_suite(report: &Report, outcome: Outcome) -> String {
    let all = count(report.results().count(), if report.runs.len() > 1 { "result" } else { "case" });
    let share = |matches: fn(Verdict) -> bool| {
        let matching = report.results().filter(|case| matches(case.verdict)).count();
        format!("{} of {all}", grouped(matching))
    };
    let students = count(report.runs.len(), "student");
    let stale = report.runs.iter().filter(|run| run.is_stale()).count();
    match (report.command, outcome) {
        _ if !report.complete => share(|verdict| verdict == Verdict::Skipped) + " not run",
        _ if stale > 0 => format!("{} of {students} to rejudge", grouped(stale)),
        (ReportKind::Grade, Outcome::Undecided) => {
            let inconclusive = report.runs.iter().filter(|run| !run.is_conclusive());
            format!("{} of {students}", grouped(inconclusive.count()))
        }
        (ReportKind::Grade, _) if unmarked(report) > 0 => {
            format!("{} of {students} still to mark by hand", grouped(unmarked(report)))
        }
        (ReportKind::Grade, _) => format!("{students} on {}", count(report.case_names().len(), "case")),
        (_, Outcome::Success) => share(|verdict| verdict == Verdict::Accepted) + " accepted",
        (_, Outcome::Failure) => share(Verdict::is_failure),
        (_, Outcome::Undecided) => share(|verdict| verdict == Verdict::JudgeError),
    }
}

fn unmarked(report: &Report) -> usize {
    report.runs.iter().filter(|run| run.marked().is_none()).count()
}

fn of_stress(Stress { first_seed, inputs, .. }: &Stress, verdict: Verdict) -> String {
    let tried = count(*inputs as usize, "input");
    let last_seed = first_seed.saturating_add(inputs.saturating_sub(1));
    match inputs {
        0 => "no input was tried".to_owned(),
        _ if verdict.is_failure() => format!("{verdict} on seed {last_seed}, after {tried}"),
        _ => format!("{tried}, from seeds {first_seed} to {last_seed}"),
    }
}
