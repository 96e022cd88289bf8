//! What the files say by themselves: pairs, encodings, duplicates and answers that are all alike.

use std::io;

use super::{Audit, Bench, by_cause};
use crate::content::Content;
use crate::model::{Case, CaseFile, Code, Digest, MIB, Note, Verdict, escaped, some_of};
use crate::parallel;

/// Larger inputs are equal only if their blanks are too.
const LARGEST_TRIMMED: u64 = MIB;
/// Fewer could well be alike by chance.
const SMALLEST_CONSTANT_GROUP: usize = 3;

struct Facts {
    input: Result<Digest, String>,
    answer: Result<(), String>,
    encodings: Vec<String>,
    is_unended: bool,
}

pub fn check(bench: Bench<'_>, audit: &mut Audit<'_>) {
    (bench.status)("Reading the files".to_owned());
    use Code::*;
    audit.ran(&[MissingAnswer, MissingInput, ConflictingAnswers, DuplicateInput, Encoding, ConstantAnswers]);
    let facts: Vec<Facts> = parallel::map(&bench.suite.cases, |case| facts_of(bench, case));
    let failures = |part: fn(&Facts) -> Option<&String>| {
        by_cause(facts.iter().enumerate().filter_map(|(index, facts)| Some((index, part(facts)?.clone()))))
    };
    for (cause, cases) in failures(|facts| facts.answer.as_ref().err()) {
        audit.condemn(MissingAnswer, &cases, cause, "add the answer, or remove the input");
    }
    for (cause, cases) in failures(|facts| facts.input.as_ref().err()) {
        audit.condemn(MissingInput, &cases, cause, "mend the file, or remove the case");
    }
    if !bench.suite.lone_answers.is_empty() {
        let message = "there is an answer file, and no input".to_owned();
        audit.add_named(
            MissingInput,
            bench.suite.lone_answers.clone(),
            message,
            "add the input, or remove the answer",
        );
    }
    let encodings = facts
        .iter()
        .enumerate()
        .flat_map(|(index, facts)| facts.encodings.iter().map(move |cause| (index, cause)));
    for (cause, cases) in by_cause(encodings) {
        audit.add(
            Encoding,
            &cases,
            cause.clone(),
            "save it as UTF-8 with LF line ends and no mark; not every judge cleans it as docket does",
        );
    }
    let unended: Vec<_> = bench
        .suite
        .cases
        .iter()
        .zip(&facts)
        .filter(|(_, facts)| facts.is_unended)
        .map(|(case, _)| &case.name)
        .collect();
    audit.notes.extend((!unended.is_empty()).then(|| {
        Note::info(format!("the input's last line has no line break: {}", some_of(unended.into_iter())))
    }));

    // An input is the same only under the same terms.
    let spec = |index: usize| bench.suite.spec(&bench.suite.cases[index]);
    let put = |index| {
        spec(index).map(|spec| {
            Digest::cache_key(&(
                &spec.arguments,
                Vec::from_iter(spec.files.iter().map(|(name, path)| (name, path.as_os_str()))),
                spec.rule,
                &spec.checker_args,
            ))
        })
    };
    let alike = by_cause(
        facts
            .iter()
            .enumerate()
            .filter_map(|(index, facts)| Some((index, (*facts.input.as_ref().ok()?, put(index))))),
    );
    for (_, twins) in alike.iter().filter(|(_, cases)| cases.len() > 1) {
        if let Some(words) = conflict(bench, twins) {
            let message = format!("the inputs are equal, and the answers differ: {words}");
            audit.condemn(ConflictingAnswers, twins, message, "keep the one whose answer is right");
            continue;
        }
        // A package has no other way to put a case in several groups.
        let folder = |index: usize| {
            spec(index).and_then(|_| bench.suite.cases[index].name.rsplit_once('/')).map(|(folder, _)| folder)
        };
        for (_, twins) in by_cause(twins.iter().map(|&index| (index, folder(index))))
            .iter()
            .filter(|(_, twins)| twins.len() > 1)
        {
            audit.add(
                DuplicateInput,
                twins,
                "the inputs are equal".to_owned(),
                "keep one; a case may be in several groups",
            );
        }
    }
    let distinct: Vec<usize> = alike.iter().map(|(_, cases)| cases[0]).collect();
    constant_answers(bench, &distinct, audit);
}

fn facts_of(bench: Bench<'_>, case: &Case) -> Facts {
    let mut encodings = Vec::new();
    let mut read = |side: &str, file: CaseFile| {
        let opened = bench.suite.open(file).and_then(|content| {
            encodings
                .extend(encoding_faults(&content)?.into_iter().map(|fault| format!("the {side} {fault}")));
            Ok(content)
        });
        opened.map_err(|error| format!("cannot read {}: {error}", bench.suite.path_of(file).display()))
    };
    let input = read("input", case.input);
    let answer = match case.answer {
        Some(file) => read("answer", file).map(drop),
        None if bench.settings.check.interactor.is_some() => Ok(()),
        None => Err("there is an input, and no answer file".to_owned()),
    };
    let is_unended = input.as_ref().is_ok_and(|input| input.ended().is_ok_and(|ended| ended.is_some()))
        && encodings.is_empty();
    let digest = |input| {
        let input = bench.judging.cases.of_input(case.name.clone(), input)?.input;
        if input.len() > LARGEST_TRIMMED || bench.settings.raw_input {
            return input.digest();
        }
        Ok(Digest::of(
            input.bytes()?.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end),
        ))
    };
    let input = input.and_then(|input| {
        digest(input).map_err(|error: io::Error| format!("cannot read the input: {error}"))
    });
    Facts { input, answer, encodings, is_unended }
}

/// Binary data has none.
fn encoding_faults(content: &Content) -> io::Result<Vec<&'static str>> {
    let decoded = content.decoded()?;
    let text = decoded.as_ref().unwrap_or(content);
    if text.is_binary()? {
        return Ok(Vec::new());
    }
    let is_utf16 = matches!(content.slice(0, 1)?.first(), Some(0xFE | 0xFF));
    let faults = [
        (decoded.is_some() && is_utf16, "is UTF-16"),
        (decoded.is_some() && !is_utf16, "starts with a byte-order mark"),
        (text.any_chunk(|chunk| chunk.contains(&b'\r'))?, "has CRLF or CR line ends"),
        (!text.is_utf8()?, "is not UTF-8"),
    ];
    Ok(faults.into_iter().filter(|(is_so, _)| *is_so).map(|(_, fault)| fault).collect())
}

/// How one's answer fails as an output for another, if any does.
fn conflict(bench: Bench<'_>, twins: &[usize]) -> Option<String> {
    let mut open = twins.iter().filter_map(|&index| bench.judging.cases.open(index).ok());
    // A package's answer file need not be an output.
    let check = &bench.settings.check;
    let are_outputs = !check.is_dialogue() && (bench.settings.package.is_none() || check.checkers.is_empty());
    let first = open.next().filter(|_| are_outputs)?;
    open.find_map(|other| {
        let (ours, theirs) = first.answer.as_ref().zip(other.answer.as_ref())?;
        // A checker that rejects even an equal answer is a finding of its own.
        bench.settings.check.rule.difference(ours, theirs).ok()??;
        let ways = [(&first, theirs), (&other, ours)].into_iter();
        let mut judgements =
            ways.filter_map(|(case, output)| bench.judging.check(case, output, bench.stop).ok());
        judgements.find(|judgement| judgement.verdict != Verdict::Accepted).map(|judgement| judgement.message)
    })
}

/// `distinct` has one case for each input.
fn constant_answers(bench: Bench<'_>, distinct: &[usize], audit: &mut Audit<'_>) {
    let check = &bench.settings.check;
    let answer = |index: &usize| bench.suite.open(bench.suite.cases[*index].answer?).ok();
    let constant = |cases: &[usize], least: usize| {
        let mut answers =
            cases.iter().filter(|index| distinct.binary_search(index).is_ok()).filter_map(answer);
        // A checker may have no use for the answer files.
        let first = answers.next().filter(|first| first.len() > 0 || check.jury().next().is_none())?;
        let count = answers.try_fold(1, |count, other| {
            check.rule.difference(&first, &other).ok()?.is_none().then_some(count + 1)
        })?;
        let shown = escaped(first.slice(0, 40).ok()?.trim_ascii());
        (count >= least && !check.is_dialogue()).then_some(shown)
    };
    let mend = "add cases with other answers";
    if let Some(shown) = constant(distinct, 2) {
        return audit.add(
            Code::ConstantAnswers,
            distinct,
            format!("every answer is `{shown}`, so printing that passes"),
            mend,
        );
    }
    for group in bench.suite.groups.iter().filter(|group| group.points > 0.0) {
        if let Some(shown) = constant(&group.members, SMALLEST_CONSTANT_GROUP) {
            let message = format!(
                "every answer in the group {} is `{shown}`, so printing that earns its points",
                group.name
            );
            audit.add(Code::ConstantAnswers, &group.members, message, mend);
        }
    }
}
