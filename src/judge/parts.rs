//! Checks every part of what a run produced, and says which of them differ.

use super::case::CaseJudge;
use super::verdict::abridged;
use crate::check::{Judgement, Task};
use crate::content::Content;
use crate::model::{Excerpts, RunError, Stop, Verdict, escaped, readable};
use crate::problem::CaseSpec;
use crate::process::{Ending, Exit};
use crate::strategy::Effects;

/// A message describes this many of the parts that differ, and counts the rest.
const MOST_DESCRIBED: usize = 4;

#[derive(Clone, Copy)]
pub struct Produced<'a> {
    pub exit: &'a Exit,
    pub output: &'a Content,
    pub effects: &'a Effects,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Output,
    Errors,
    /// This is the expected file at this index.
    File(usize),
}

/// A text is one part of a case that is compared or checked.
pub struct Text<'a> {
    pub name: String,
    pub part: Part,
    pub answer: &'a Content,
    /// There is none for a file that was not written.
    pub actual: Option<&'a Content>,
    pub is_for_checker: bool,
}

pub struct Compared {
    pub judgement: Judgement,
    /// These show the first text that differs.
    pub excerpts: Option<Excerpts>,
}

impl CaseJudge<'_> {
    /// The part that earns the least decides.
    pub fn check_parts(
        &self,
        task: Task<'_>,
        produced: Produced<'_>,
        stop: Stop<'_>,
    ) -> Result<Compared, RunError> {
        let mut judgements = Vec::from_iter(wrong_exit_code(task.spec, produced.exit));
        let has_wrong_code = !judgements.is_empty();
        let mut excerpts = None;
        for Text { name, part, answer, actual, is_for_checker } in texts(task, produced) {
            let Some(actual) = actual else {
                judgements.push(Judgement::scored(0.0, format!("did not write the {name}")));
                continue;
            };
            let task = Task { answer: Some(answer), ..task };
            let judgement =
                if is_for_checker { self.check(task, actual, stop)? } else { self.compare(task, actual)? };
            if judgement.verdict.is_failure() && excerpts.is_none() {
                let part = (part != Part::Output).then(|| name.clone());
                excerpts = self.excerpts(task, actual).map(|excerpts| Excerpts { part, ..excerpts });
            }
            judgements.push(labelled(judgement, &name));
        }
        let mut judgement = combined(judgements);
        if has_wrong_code && task.expected.errors.is_none() {
            judgement = judgement.with_last_line(&abridged(&readable(&produced.exit.stderr)));
        }
        Ok(Compared { judgement, excerpts })
    }
}

/// A checker judges the standard output, or the files of a case that expects none.
pub fn texts<'a>(task: Task<'a>, Produced { output, effects, .. }: Produced<'a>) -> Vec<Text<'a>> {
    let text = |name: &str, part, answer, actual, is_for_checker| Text {
        name: name.to_owned(),
        part,
        answer,
        actual,
        is_for_checker,
    };
    let output = task.answer.map(|answer| text("standard output", Part::Output, answer, Some(output), true));
    let errors = task
        .expected
        .errors
        .iter()
        .map(|answer| text("standard error", Part::Errors, answer, effects.errors.as_ref(), false));
    let files =
        task.expected.files.iter().zip(&effects.files).enumerate().map(|(index, (expected, written))| {
            let name = format!("file {}", escaped(expected.name.as_bytes()));
            text(&name, Part::File(index), &expected.content, written.as_ref(), task.answer.is_none())
        });
    output.into_iter().chain(errors).chain(files).collect()
}

pub fn wrong_exit_code(spec: &CaseSpec, exit: &Exit) -> Option<Judgement> {
    let (expected, Ending::Exited(code)) = (spec.exit_code?, exit.ending) else { return None };
    (code != expected).then(|| Judgement::scored(0.0, format!("exit code: expected {expected}, got {code}")))
}

fn labelled(judgement: Judgement, name: &str) -> Judgement {
    if judgement.verdict == Verdict::Accepted {
        return judgement;
    }
    judgement
        .reworded(|message| if message.is_empty() { name.to_owned() } else { format!("{name}: {message}") })
}

fn combined(judgements: Vec<Judgement>) -> Judgement {
    let wrong = Vec::from_iter(judgements.iter().filter(|judgement| judgement.verdict != Verdict::Accepted));
    let least = judgements.iter().min_by(|a, b| a.score.total_cmp(&b.score));
    let Some(least) = least.filter(|_| wrong.len() > 1) else {
        return least.cloned().unwrap_or_else(|| Judgement::scored(1.0, String::new()));
    };
    let joined = |message: fn(&Judgement) -> &str| {
        let first_lines = wrong.iter().map(|judgement| message(judgement).lines().next().unwrap_or_default());
        let mut parts = Vec::from_iter(first_lines.take(MOST_DESCRIBED).map(str::to_owned));
        parts.extend(
            (wrong.len() > MOST_DESCRIBED).then(|| format!("and {} more", wrong.len() - MOST_DESCRIBED)),
        );
        parts.join("; ")
    };
    Judgement {
        message: joined(|judgement| &judgement.message),
        remark: None,
        remarks: None,
        ..least.clone()
    }
    .with_team_message(joined(Judgement::team_message))
}

/// Says how the program was started, so that its author can do the same.
pub fn invocation(spec: &CaseSpec) -> String {
    let arguments = || shlex::try_join(spec.arguments.iter().map(String::as_str)).unwrap_or_default();
    let text = match &spec.line {
        Some(line) => format!("command: {}", line.text.replace('\n', "; ")),
        None if spec.arguments.is_empty() => return String::new(),
        None => format!("arguments: {}", arguments()),
    };
    let text = escaped(text.as_bytes());
    text.char_indices().nth(300).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}
