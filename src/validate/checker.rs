//! The checker against the answer files, and against junk.

use super::{Audit, Bench, by_cause};
use crate::content::Content;
use crate::judge::OpenCase;
use crate::model::{Code, Note, RunError, Verdict, some_of};
use crate::parallel;

/// Junk is tried on this many cases, spread over the suite.
const MOST_CASES: usize = 20;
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
    accepted: Vec<usize>,
    rejected: Vec<usize>,
    crashed: Vec<usize>,
}

pub fn check(bench: Bench<'_>, audit: &mut Audit<'_>) {
    let (check, is_packages_check) =
        (&bench.settings.check, bench.settings.package.as_ref().is_some_and(|packaged| packaged.checks));
    if check.is_dialogue() {
        return audit.skip(
            &[Code::WeakChecker],
            "ready outputs can be tried only where one output is the whole answer",
        );
    } else if check.checkers.is_empty() {
        return audit.skip(&[Code::WeakChecker], "there is no checker, and outputs are compared");
    }
    audit.ran(&[Code::WeakChecker]);
    (bench.status)("Trying the checker".to_owned());
    let open =
        |&index: &usize| Some((index, bench.judging.cases.open(index).ok().filter(|_| !(bench.stop)())?));
    let rejection = |(index, case): (usize, OpenCase)| match bench.judging.check(
        &case,
        case.answer.as_ref()?,
        bench.stop,
    ) {
        Ok(judgement) if judgement.verdict == Verdict::Accepted => None,
        Ok(judgement) => Some((
            index,
            format!("the checker gives the answer file itself {}: {}", judgement.verdict, judgement.message),
        )),
        Err(error) => Some((index, format!("on the answer file itself, {}", error.cause()?))),
    };
    // A package's answer file need not be an output.
    let answered = if is_packages_check { Vec::new() } else { audit.usable() };
    for (cause, cases) in by_cause(parallel::filter_map(&answered, |index| rejection(open(index)?))) {
        audit.condemn(
            Code::WeakChecker,
            &cases,
            cause,
            "mend the answer or the checker, and see that --protocol is the checker's",
        );
    }

    let usable = audit.usable();
    let sample: Vec<(usize, OpenCase)> =
        usable.iter().step_by(usable.len().div_ceil(MOST_CASES).max(1)).filter_map(open).collect();
    let reception = |junk: &(dyn Fn(&[u8]) -> Option<Vec<u8>> + Sync)| {
        let tried = parallel::filter_map(&sample, |(index, case)| {
            let output = junk(&case.answer.as_ref()?.bytes().ok()?)?;
            Some((*index, bench.judging.check(case, &Content::Bytes(output), bench.stop)))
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
            bench.suite.groups.last().is_some_and(|root| root.is_root()) && !junk.starts_with(b"\0");
        if is_packages_check && !accepted.is_empty() && (accepted.len() < sample.len() || is_open) {
            let names = some_of(accepted.iter().map(|&index| &bench.suite.cases[index].name));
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
    let prints_a_score = |(_, case): &(usize, OpenCase)| {
        case.answer
            .as_ref()
            .is_some_and(|answer| bench.judging.checker_prints_a_score(case, answer, bench.stop))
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
