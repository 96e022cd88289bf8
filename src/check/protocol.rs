//! How checkers and interactors are called, and what their replies mean.

use std::ops::RangeInclusive;

use super::Judgement;
use crate::model::{CheckerFeedback, Verdict};
use crate::problem::{CheckerScore, Protocol};

/// A slot is one of a program's positional arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Input,
    /// A checker reads this file, and a testlib interactor writes it.
    Output,
    Answer,
    FeedbackFolder,
}

pub const FEEDBACK_FOLDER: &str = "feedback/";
pub const FEEDBACK_FILES: [&str; 6] = [
    "feedback/judgemessage.txt",
    "feedback/teammessage.txt",
    "feedback/judgeerror.txt",
    "feedback/score.txt",
    "feedback/score_multiplier.txt",
    "feedback/nextpass.in",
];

/// These are places in [`FEEDBACK_FILES`].
pub const JUDGE_MESSAGE: usize = 0;
pub const TEAM_MESSAGE: usize = 1;
const MESSAGES: RangeInclusive<usize> = 0..=2;
const SCORE: usize = 3;
const SCORE_MULTIPLIER: usize = 4;
const NEXT_INPUT: usize = 5;

const OWN_FAILURE: &str = "reported a failure of its own";
/// testlib's `quitp` exits with this code.
const TESTLIB_POINTS: i32 = 7;

#[derive(Default)]
pub struct Reply {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The files' contents are in the order of [`FEEDBACK_FILES`].
    pub feedback: [Option<String>; 6],
}

impl Reply {
    pub fn wants_another_pass(&self) -> bool {
        self.feedback[NEXT_INPUT].is_some()
    }
}

impl Protocol {
    /// Lists the arguments. Where the output is not among them, it goes to standard input.
    pub fn slots(self) -> [Slot; 3] {
        match self {
            Self::Testlib => [Slot::Input, Slot::Output, Slot::Answer],
            Self::Kattis => [Slot::Input, Slot::Answer, Slot::FeedbackFolder],
            Self::Cms => [Slot::Input, Slot::Answer, Slot::Output],
        }
    }

    /// Reads a reply as a verdict, or returns what the program did wrong.
    pub fn read(self, reply: &Reply, scoring: CheckerScore) -> Result<Judgement, String> {
        let message = self.message(reply);
        let gives_values = scoring == CheckerScore::Value;
        match self {
            Self::Testlib if gives_values && reply.code == TESTLIB_POINTS => {
                valued(testlib_points(reply), message)
            }
            Self::Testlib
                if matches!(scoring, CheckerScore::Unbounded { .. }) && reply.code == TESTLIB_POINTS =>
            {
                let points = number(testlib_points(reply), 0.0..=f64::MAX, "a number of 0 or more")?;
                Ok(if points > 0.0 { unbounded(points, message) } else { Judgement::scored(0.0, message) })
            }
            Self::Cms if gives_values && reply.code == 0 => valued(&reply.stdout, message),
            Self::Testlib => Ok(Judgement::scored(testlib(reply, scoring)?, message)),
            Self::Kattis => kattis(reply, scoring, message),
            Self::Cms => {
                // CMS shows a contestant the first line alone. The rest may give the answer away.
                let first = message.lines().next().unwrap_or_default().to_owned();
                Ok(Judgement::scored(cms(reply)?, message).with_team_message(first))
            }
        }
    }

    pub fn message(self, reply: &Reply) -> String {
        let files = reply.feedback[MESSAGES].iter().flatten().map(|text| text.trim());
        let files: Vec<&str> = files.filter(|text| !text.is_empty()).collect();
        match (self, reply.stderr.trim()) {
            (Self::Kattis, _) if !files.is_empty() => files.join("\n"),
            (Self::Cms, stderr) => stderr.lines().map(translated).collect::<Vec<_>>().join("\n"),
            (Self::Testlib, "") => reply.stdout.trim().to_owned(),
            (_, stderr) => stderr.to_owned(),
        }
    }
}

fn testlib(reply: &Reply, scoring: CheckerScore) -> Result<f64, String> {
    match (reply.code, scoring) {
        (0, _) => Ok(1.0),
        (1 | 2 | 8, _) => Ok(0.0),
        (TESTLIB_POINTS, CheckerScore::OutOf(0.0)) => {
            Ok(f64::from(number(testlib_points(reply), 0.0..=f64::MAX, "a number of 0 or more")? > 0.0))
        }
        (TESTLIB_POINTS, CheckerScore::OutOf(most)) => {
            let points =
                number(testlib_points(reply), 0.0..=most + 1e-6, &format!("a number from 0 to {most}"))?;
            Ok(if points >= most - 1e-6 { 1.0 } else { points / most })
        }
        (TESTLIB_POINTS, _) => share(testlib_points(reply)).map_err(with_objective_hint),
        (3, _) => Err(OWN_FAILURE.to_owned()),
        (code, _) => Err(unexpected(code, "testlib", "0, 1, 2, 7 or 8")),
    }
}

fn testlib_points(reply: &Reply) -> &str {
    reply.stderr.lines().find_map(|line| line.trim_start().strip_prefix("points ")).unwrap_or_default()
}

fn with_objective_hint(cause: String) -> String {
    format!("{cause}; if its scores are values, give --objective min or max")
}

fn valued(text: &str, message: String) -> Result<Judgement, String> {
    let value = Some(number(text, f64::MIN..=f64::MAX, "a finite number")?);
    Ok(Judgement { value, ..Judgement::scored(1.0, message) })
}

fn kattis(reply: &Reply, scoring: CheckerScore, message: String) -> Result<Judgement, String> {
    let (points, multiplier) =
        (reply.feedback[SCORE].as_deref(), reply.feedback[SCORE_MULTIPLIER].as_deref());
    let has_score = points.or(multiplier).is_some() && scoring != CheckerScore::Ignored;
    let fault = match reply.code {
        43 if reply.wants_another_pass() => "rejected the output, and yet wrote nextpass.in",
        43 if has_score && !matches!(scoring, CheckerScore::Share | CheckerScore::Value) => {
            "rejected the output, and yet gave it a score"
        }
        43 => return Ok(Judgement::scored(0.0, message)),
        42 if reply.wants_another_pass() => return Ok(Judgement::scored(1.0, message)),
        42 => match (scoring, points, multiplier) {
            (CheckerScore::Unbounded { is_required: true }, None, None) => {
                "wrote no score.txt, and the case has no score of its own"
            }
            _ if !has_score => return Ok(Judgement::scored(1.0, message)),
            (_, Some(_), Some(_)) => "wrote both score.txt and score_multiplier.txt",
            (CheckerScore::Share, ..) => {
                let share = share(points.or(multiplier).unwrap_or_default()).map_err(with_objective_hint)?;
                return Ok(Judgement::scored(share, message));
            }
            (CheckerScore::Value, ..) => return valued(points.or(multiplier).unwrap_or_default(), message),
            (CheckerScore::UpTo(_), _, Some(multiplier)) => {
                return Ok(partial_credit(share(multiplier)?, message));
            }
            (CheckerScore::UpTo(most), Some(points), _) => {
                // The maximum is a quotient, which a checker prints rounded.
                let points = number(points, 0.0..=most + 1e-6, &format!("a number from 0 to {most}"))?;
                return Ok(partial_credit(if points >= most - 1e-6 { 1.0 } else { points / most }, message));
            }
            (CheckerScore::Unbounded { is_required }, Some(points), _) => {
                let (least, what) =
                    if is_required { (0.0, "a number of 0 or more") } else { (f64::MIN, "a number") };
                let points = number(points, least..=f64::MAX, what)?;
                return Ok(unbounded(points, message));
            }
            (CheckerScore::Unbounded { .. }, ..) => {
                "wrote score_multiplier.txt for a case that has no maximum score"
            }
            _ => {
                "gave a score to a case that can only pass or fail; see `type` or `validation` in problem.yaml"
            }
        },
        code => return Err(unexpected(code, "kattis", "42 or 43")),
    };
    Err(fault.to_owned())
}

/// Accepts an output with points that have no maximum.
fn unbounded(points: f64, message: String) -> Judgement {
    let message = format!("scores {points}\n{message}").trim_end().to_owned();
    let remarks = Some(CheckerFeedback { points: Some(points), ..CheckerFeedback::default() }.into());
    Judgement { remarks, value: Some(points), ..Judgement::scored(1.0, message) }
}

/// Never returns `WA`: in a package, an output that earns nothing may still be right.
fn partial_credit(share: f64, message: String) -> Judgement {
    let verdict = if share < 1.0 { Verdict::PartialCredit } else { Verdict::Accepted };
    Judgement { verdict, ..Judgement::scored(share, message) }
}

fn cms(reply: &Reply) -> Result<f64, String> {
    match reply.code {
        // The IOI's testlib gives 0 with these words where the usual one exits with 3.
        0 if reply.stderr.starts_with("Judge Failure") => Err(OWN_FAILURE.to_owned()),
        0 => share(&reply.stdout),
        code => Err(unexpected(code, "cms", "0")),
    }
}

fn translated(line: &str) -> &str {
    match line.trim().strip_prefix("translate:") {
        Some("success") => "output is correct",
        Some("partial") => "output is partially correct",
        Some("wrong") => "output is not correct",
        other => other.unwrap_or(line),
    }
}

fn unexpected(code: i32, protocol: &str, known: &str) -> String {
    format!("exited with {code}, where --protocol {protocol} expects {known}")
}

fn share(text: &str) -> Result<f64, String> {
    number(text, 0.0..=1.0, "a number from 0 to 1")
}

fn number(text: &str, range: RangeInclusive<f64>, what: &str) -> Result<f64, String> {
    let word = text.split_whitespace().next().ok_or("gave no score")?;
    let score = word.parse().ok().filter(|score| range.contains(score));
    score.ok_or_else(|| format!("gave the score `{word:.40}`, which is not {what}"))
}

#[cfg(test)]
mod tests {
    use super::Protocol::*;
    use super::*;

    #[test]
    fn each_reply_is_a_score_or_the_programs_own_fault() {
        let printed = |code, stdout: &str, stderr: &str| Reply {
            code,
            stdout: stdout.into(),
            stderr: stderr.into(),
            ..Reply::default()
        };
        let scored = |code, score: Option<&str>, multiplier: Option<&str>| Reply {
            code,
            feedback: [None, None, None, score, multiplier, None].map(|text| text.map(str::to_owned)),
            ..Reply::default()
        };
        for (protocol, reply, score) in [
            (Testlib, printed(0, "", "ok"), Some(1.0)),
            (Testlib, printed(2, "", ""), Some(0.0)),
            (Testlib, printed(8, "", ""), Some(0.0)),
            (Testlib, printed(7, "", "points 0.25 near"), Some(0.25)),
            (Testlib, printed(7, "", "points 25"), None),
            (Testlib, printed(7, "", "points nan"), None),
            (Testlib, printed(7, "", ""), None),
            (Testlib, printed(3, "", "FAIL"), None),
            (Testlib, printed(42, "", ""), None),
            (Kattis, scored(42, None, None), Some(1.0)),
            (Kattis, scored(42, Some("0.5\n"), None), Some(0.5)),
            (Kattis, scored(42, None, Some("0")), Some(0.0)),
            (Kattis, scored(42, None, Some("-0.1")), None),
            (Kattis, scored(42, Some(""), None), None),
            (Kattis, scored(42, Some("1"), Some("1")), None),
            (Kattis, scored(43, Some("1"), None), Some(0.0)),
            (Kattis, scored(0, None, None), None),
            (Cms, printed(0, "1.0\n", ""), Some(1.0)),
            (Cms, printed(0, "0.3", ""), Some(0.3)),
            (Cms, printed(0, "", "1.0"), None),
            (Cms, printed(0, "inf", ""), None),
            (Cms, printed(1, "1.0", ""), None),
        ] {
            let found = protocol.read(&reply, CheckerScore::Share).ok().map(|judgement| judgement.score);
            assert_eq!(found, score, "{protocol:?} {} {}", reply.code, reply.stderr);
        }
    }

    #[test]
    fn a_packages_case_says_what_a_score_means() {
        let (required, optional) =
            (CheckerScore::Unbounded { is_required: true }, CheckerScore::Unbounded { is_required: false });
        for (scoring, code, points, multiplier, expected) in [
            (CheckerScore::UpTo(8.0), 42, Some("2"), None, "PC 0.25 None"),
            (CheckerScore::UpTo(8.0), 42, Some("0"), None, "PC 0 None"),
            (CheckerScore::UpTo(100.0 / 3.0), 42, Some("33.333333"), None, "AC 1 None"),
            (CheckerScore::UpTo(8.0), 42, None, Some("0.5"), "PC 0.5 None"),
            (CheckerScore::UpTo(8.0), 42, None, None, "AC 1 None"),
            (CheckerScore::UpTo(8.0), 42, Some("8.1"), None, "JE"),
            (CheckerScore::UpTo(8.0), 43, Some("1"), None, "JE"),
            (required, 42, Some("1e9"), None, "AC 1 Some(1000000000.0)"),
            (required, 42, Some("-1"), None, "JE"),
            (required, 42, Some("inf"), None, "JE"),
            (required, 42, None, None, "JE"),
            (required, 42, None, Some("1"), "JE"),
            (optional, 42, Some("-1"), None, "AC 1 Some(-1.0)"),
            (optional, 42, None, None, "AC 1 None"),
            (CheckerScore::PassOrFail, 42, Some("1"), None, "JE"),
            (CheckerScore::Ignored, 42, Some("junk"), None, "AC 1 None"),
            (CheckerScore::Ignored, 43, Some("1"), None, "WA 0 None"),
        ] {
            let feedback = [None, None, None, points, multiplier, None].map(|text| text.map(str::to_owned));
            let read = Kattis.read(&Reply { code, feedback, ..Reply::default() }, scoring);
            let found =
                read.map_or("JE".to_owned(), |it| format!("{} {} {:?}", it.verdict, it.score, it.value));
            assert_eq!(found, expected, "{scoring:?} {code} {points:?} {multiplier:?}");
        }
    }
}
