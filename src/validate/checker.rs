//! Tests the checker on the answer files, and on junk.

use super::{Audit, Checked, Subject, grouped};
use crate::content::Content;
use crate::judge::OpenCase;
use crate::model::{CaseId, Code, MIB, Note, RunError, SharedSort, Verdict, first_few};
use crate::parallel;

/// Junk is tried on this many cases, spread over the suite.
const MAX_CASES: usize = 20;
/// A checker reads the input again for each kind of junk, so no more cases are taken once their inputs pass this size.
const ENOUGH_BYTES: u64 = 4 * MIB;
const WORDS: &[u8] = b"?! junk -- #7 {}\n";
const JUNK: [(&str, &[u8]); 5] = [
    ("an empty output", b""),
    ("words and signs", WORDS),
    ("binary data", b"\x00\x01\xfe\xff\x1b\x00\x7f\n"),
    ("nan", b"nan\n"),
    ("a number picked at random", b"-987654321\n"),
];

/// This makes an output from a case's answer, or passes over the case.
type Junk = dyn Fn(Option<&[u8]>) -> Option<Vec<u8>> + Sync;

/// Outcomes list the cases by what the checker does with one kind of junk.
#[derive(Default)]
struct Outcomes {
    accepted: Vec<CaseId>,
    rejected: Vec<CaseId>,
    crashed: Vec<CaseId>,
}

pub fn check(subject: Subject<'_>, audit: &mut Audit<'_>) {
    let Subject { problem, suite, engine, status, stop, .. } = subject;
    let check = &problem.check;
    let has_scorer = check.relative().is_some_and(|values| values.scorer.is_some());
    if check.is_dialogue() {
        let reason = "ready outputs can be tried only where one output is the whole answer";
        return audit.skip(&[Code::WeakChecker], reason);
    } else if check.checkers.is_empty() && !has_scorer {
        let instead =
            if check.relative().is_some() { "each run says its own value" } else { "outputs are compared" };
        return audit.skip(&[Code::WeakChecker], &format!("there is no checker, and {instead}"));
    }
    audit.ran(&[Code::WeakChecker]);
    status("Trying the checker".to_owned());
    let open = |&id: &CaseId| Some((id, engine.cases.open(id).ok().filter(|_| !stop())?));
    let rejection = |id: &CaseId| {
        let (id, case) = open(id)?;
        let cause = match subject.check(&case, case.answer.as_ref()?) {
            Ok(judgement) if judgement.verdict == Verdict::Accepted => return None,
            // A package's main solution need not be the best that its checker can score.
            Ok(judgement) if judgement.verdict == Verdict::PartialCredit && problem.package.is_some() => {
                return None;
            }
            Ok(Checked { verdict, message, .. }) => {
                format!("the checker gives the answer file itself {verdict}: {message}")
            }
            Err(error) => format!("on the answer file itself, {}", error.cause()?),
        };
        Some((id, cause))
    };
    let are_outputs = check.answers_are_outputs && check.relative().is_none();
    let answered = if are_outputs { audit.usable() } else { Vec::new() };
    for (cause, cases) in grouped(parallel::filter_map(&answered, rejection)) {
        let fix = "fix the answer or the checker, and see that --protocol is the checker's";
        audit.add_unusable(Code::WeakChecker, &cases, cause, fix);
    }

    let usable = audit.usable();
    let sample =
        smallest(usable.iter().step_by(usable.len().div_ceil(MAX_CASES).max(1)).filter_map(open).collect());
    let outcomes = |junk: &Junk| {
        let tried = parallel::filter_map(&sample, |(id, case)| {
            let output = junk(case.answer.as_ref().map(Content::bytes).transpose().ok()?.as_deref())?;
            Some((*id, subject.check(case, &Content::Bytes(output))))
        });
        let mut outcomes = Outcomes::default();
        for (id, judgement) in tried {
            match judgement {
                Ok(judgement) if judgement.score > 0.0 => outcomes.accepted.push(id),
                Ok(_) => outcomes.rejected.push(id),
                Err(RunError::Stopped) => {}
                Err(_) => outcomes.crashed.push(id),
            }
        }
        outcomes
    };
    let (mut has_crashed, mut has_rejected) = (false, false);
    for (name, junk) in JUNK {
        let Outcomes { accepted, rejected, crashed } = outcomes(&move |answer| {
            answer
                .is_none_or(|answer| !answer.trim_ascii().eq_ignore_ascii_case(junk.trim_ascii()))
                .then(|| junk.into())
        });
        has_crashed |= !crashed.is_empty();
        has_rejected |= !rejected.is_empty();
        // In a published problem, junk may be a right output for some inputs, or a poor one that scores.
        let is_scored = check.values.is_some() || suite.groups.last().is_some_and(|root| root.is_root());
        let may_be_right = is_scored && !junk.starts_with(b"\0");
        let is_excused = !are_outputs && (accepted.len() < sample.len() || may_be_right);
        if !accepted.is_empty() && is_excused {
            let names = first_few(accepted.iter().map(|&id| &suite.cases[id].name));
            audit.notes.push(Note::info(format!("the checker gives credit for {name}: {names}")));
        } else if !accepted.is_empty() {
            let fix = "have it reject whatever it cannot read as a right output";
            let message = format!("the checker gives credit for {name}");
            return audit.add(Code::WeakChecker, &accepted, message, fix);
        }
    }
    let prints_a_score = |(_, case): &(CaseId, OpenCase)| {
        case.answer.as_ref().is_some_and(|answer| engine.checker_prints_a_score(case, answer, stop))
    };
    if has_crashed && !has_rejected && sample.first().is_some_and(prints_a_score) {
        let message = "the checker prints a score, and never rejects an output with its exit code".to_owned();
        let fix = "give --protocol cms, or have it exit with 1 to reject";
        return audit.add(Code::WeakChecker, &[], message, fix);
    } else if has_crashed {
        audit.notes.push(Note::info(
            "the checker fails on an output that it cannot read, which gives a wrong program JE and not WA",
        ));
    }
    if !outcomes(&|answer| Some([answer?, b"\n", WORDS].concat())).accepted.is_empty() {
        audit.notes.push(Note::info("the checker accepts junk after the end of a right output"));
    }
}

/// Keeps the smallest cases, up to and with the one that makes them enough.
fn smallest(mut cases: Vec<(CaseId, OpenCase)>) -> Vec<(CaseId, OpenCase)> {
    cases.order_by_key(|(_, case)| case.input.len());
    let mut bytes = 0;
    cases.retain(|(_, case)| {
        let is_needed = bytes < ENOUGH_BYTES;
        bytes += case.input.len();
        is_needed
    });
    cases.order_by_key(|(id, _)| id.0);
    cases
}
