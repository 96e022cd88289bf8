//! The targets for what programs print.

use std::collections::HashSet;

use super::{parts, text};
use crate::check::{Reply, TestReport, data_in, find_misuse, value_in, without_figures};
use crate::content::Content;
use crate::model::Verdict;
use crate::problem::{CheckerScore, Mode, Protocol, Rule, Tolerance};

/// The first byte chooses the rule.
pub fn comparers(data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let [answer, output] = parts(data).map(|bytes| Content::Bytes(bytes.into()));
    let (mode, has) = (Mode::ALL[usize::from(choice) % Mode::ALL.len()], |bit: u8| choice & bit != 0);
    let passes = |rule: Rule, output: &Content| rule.difference(&answer, output).unwrap().is_none();
    let lenient = match mode {
        Mode::Exact => Rule::plain(mode),
        _ => Rule::plain(mode).with_leniency(crate::problem::Leniency {
            ignore_case: has(16),
            absolute: has(4).then_some(Tolerance(1e-3)),
            relative: has(8).then_some(Tolerance(1e-6)),
        }),
    };
    assert!(passes(lenient, &answer), "an answer fails against itself");
    assert!(passes(lenient, &output) || !passes(Rule::plain(mode), &output), "leniency fails an output");
    let [exact, by_lines, by_tokens] =
        [Mode::Exact, Mode::Lines, Mode::Tokens].map(|mode| passes(Rule::plain(mode), &output));
    assert!(
        exact == (answer.bytes().unwrap() == output.bytes().unwrap())
            && (by_lines || !exact)
            && (by_tokens || !by_lines)
    );
    lenient.excerpts(&answer, &answer, &output).unwrap();
}

/// The first byte is the exit code, and the second chooses what a score is worth.
pub fn replies(data: &[u8]) {
    let Some((&[code, worth], data)) = data.split_first_chunk() else { return };
    let [stdout, stderr, feedback @ ..] = parts::<8>(data).map(text);
    let reply = Reply {
        code: code.into(),
        stdout,
        stderr,
        feedback: feedback.map(|said| Some(said).filter(|said| !said.is_empty())),
    };
    let open = |is_required| CheckerScore::Unbounded { is_required };
    let worths = [
        CheckerScore::Share,
        CheckerScore::Ignored,
        CheckerScore::PassOrFail,
        CheckerScore::UpTo(5.0),
        open(true),
        open(false),
        CheckerScore::UpTo(0.0),
    ];
    for protocol in Protocol::ALL {
        let Ok(judgement) = protocol.read(&reply, worths[usize::from(worth) % worths.len()]) else {
            continue;
        };
        assert!((0.0..=1.0).contains(&judgement.score) && judgement.value.is_none_or(f64::is_finite));
        assert_eq!(judgement.verdict == Verdict::Accepted, judgement.score == 1.0);
        assert!(judgement.score == 0.0 || [0, 7, 42].contains(&code), "a failure earns credit");
    }
}

/// The input is read as a report of unit tests, as a scorer's figures, and as a checker's message.
pub fn reports(data: &[u8]) {
    let printed = text(data);
    for report in [TestReport::read(&printed), TestReport::read_printed(&printed)] {
        let mut names = HashSet::new();
        for (name, result) in report.numbered() {
            assert!(!name.contains(char::is_control) && result.message.chars().count() <= 2000);
            assert!(names.insert(name), "two tests have one name");
        }
    }
    assert!(value_in(data).into_iter().chain(data_in(data).into_values()).all(f64::is_finite));
    without_figures(&printed);
    let [stdout, stderr] = parts(data).map(text);
    let reply = Reply { stdout, stderr, ..Reply::default() };
    find_misuse(&reply, &|_| false, true);
}
