//! The checker against the answer files, and against junk.

use super::{Audit, Subject, grouped};
use crate::content::Content;
use crate::judge::OpenCase;
use crate::model::{CaseId, Code, Note, RunError, Verdict, first_few};
use crate::parallel;

/// Junk is tried on this many cases, spread over the suite.
const MAX_CASES: usize = 20;
const WORDS: &[u8] = b"?! junk -- #7 {}\n";
const JUNK: [(&str, &[u8]); 5] = [
    ("an empty output", b""),
    ("words and signs", WORDS),
    ("binary data", b"\x00\x01\xfe\xff\x1b\x00\x7f\n"),
    ("nan", b"nan\n"),
    ("a number picked at random", b"-987654321\n"),
];

/// The indexes of the cases on which a checker does each thing with one kind of junk.
#[derive(Default)]
struct Reception {
    accepted: Vec<CaseId>,
    rejected: Vec<CaseId>,
    crashed: Vec<CaseId>,
}

pub fn check(subject: Subject<'_>, audit: &mut Audit<'_>) {
    let check = &subject.problem.check;
    if check.is_dialogue() {
        return audit.skip(
            &[Code::WeakChecker],
            "ready outputs can be tried only where one output is the whole answer",
        );
    } else if check.checkers.is_empty() {
        return audit.skip(&[Code::WeakChecker], "there is no checker, and outputs are compared");
    }
    audit.ran(&[Code::WeakChecker]);
    (subject.status)("Trying the checker".to_owned());
    let open =
        |&index: &CaseId| Some((index, subject.engine.cases.open(index).ok().filter(|_| !(subject.stop)())?));
    let rejection = |(index, case): (CaseId, OpenCase)| match subject.engine.check(
        &case,
        case.answer.as_ref()?,
        subject.stop,
    ) {
        Ok(judgement) if judgement.verdict == Verdict::Accepted => None,
        Ok(judgement) => Some((
            index,
            format!("the checker gives the answer file itself {}: {}", judgement.verdict, judgement.message),
        )),
        Err(error) => Some((index, format!("on the answer file itself, {}", error.cause()?))),
    };
    let answered = if check.answers_are_outputs { audit.usable() } else { Vec::new() };
    for (cause, cases) in grouped(parallel::filter_map(&answered, |index| rejection(open(index)?))) {
        audit.add_unusable(
            Code::WeakChecker,
            &cases,
            cause,
            "fix the answer or the checker, and see that --protocol is the checker's",
        );
    }

    let usable = audit.usable();
    let sample: Vec<(CaseId, OpenCase)> =
        usable.iter().step_by(usable.len().div_ceil(MAX_CASES).max(1)).filter_map(open).collect();
    let reception = |junk: &(dyn Fn(&[u8]) -> Option<Vec<u8>> + Sync)| {
        let tried = parallel::filter_map(&sample, |(index, case)| {
            let output = junk(&case.answer.as_ref()?.bytes().ok()?)?;
            Some((*index, subject.engine.check(case, &Content::Bytes(output), subject.stop)))
        });
        let mut reception = Reception::default();
        for (index, judgement) in tried {
            match judgement {
                Ok(judgement) if judgement.score > 0.0 => reception.accepted.push(index),
                Ok(_) => reception.rejected.push(index),
                Err(RunError::Stopped) => {}
                Err(_) => reception.crashed.push(index),
            }
        }
        reception
    };
    let (mut has_crashed, mut has_rejected) = (false, false);
    for (name, junk) in JUNK {
        let Reception { accepted, rejected, crashed } = reception(&|answer| {
            (!answer.trim_ascii().eq_ignore_ascii_case(junk.trim_ascii())).then(|| junk.into())
        });
        has_crashed |= !crashed.is_empty();
        has_rejected |= !rejected.is_empty();
        // In a published problem, it may be a right output for some inputs, or a poor one that scores.
        let is_open =
            subject.suite.groups.last().is_some_and(|root| root.is_root()) && !junk.starts_with(b"\0");
        if !check.answers_are_outputs && !accepted.is_empty() && (accepted.len() < sample.len() || is_open) {
            let names = first_few(accepted.iter().map(|&index| &subject.suite.cases[index].name));
            audit.notes.push(Note::info(format!("the checker gives credit for {name}: {names}")));
        } else if !accepted.is_empty() {
            audit.add(
                Code::WeakChecker,
                &accepted,
                format!("the checker gives credit for {name}"),
                "have it reject whatever it cannot read as a right output",
            );
            return;
        }
    }
    let prints_a_score = |(_, case): &(CaseId, OpenCase)| {
        case.answer
            .as_ref()
            .is_some_and(|answer| subject.engine.checker_prints_a_score(case, answer, subject.stop))
    };
    if has_crashed && !has_rejected && sample.first().is_some_and(prints_a_score) {
        let message = "the checker prints a score, and never rejects an output with its exit code".to_owned();
        return audit.add(
            Code::WeakChecker,
            &[],
            message,
            "give --protocol cms, or have it exit with 1 to reject",
        );
    } else if has_crashed {
        audit.notes.push(Note::info(
            "the checker fails on an output that it cannot read, which gives a wrong program JE and not WA",
        ));
    }
    if !reception(&|answer| Some([answer, b"\n", WORDS].concat())).accepted.is_empty() {
        audit.notes.push(Note::info("the checker accepts junk after the end of a right output"));
    }
}
