//! What the files say by themselves: pairs, encodings, duplicates and answers that are all alike.

use std::io;

use super::{Audit, Subject, grouped};
use crate::content::Content;
use crate::model::{Case, CaseFile, CaseId, Code, Digest, MIB, Note, Verdict, escaped, first_few};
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

pub fn check(subject: Subject<'_>, audit: &mut Audit<'_>) {
    (subject.status)("Reading the files".to_owned());
    use Code::*;
    audit.ran(&[MissingAnswer, MissingInput, ConflictingAnswers, DuplicateInput, Encoding, ConstantAnswers]);
    let facts: Vec<Facts> = parallel::map(&subject.suite.cases, |case| facts_of(subject, case));
    let failures = |part: fn(&Facts) -> Option<&String>| {
        grouped(
            subject.suite.ids().zip(&facts).filter_map(|(index, facts)| Some((index, part(facts)?.clone()))),
        )
    };
    for (cause, cases) in failures(|facts| facts.answer.as_ref().err()) {
        audit.add_unusable(MissingAnswer, &cases, cause, "add the answer, or remove the input");
    }
    for (cause, cases) in failures(|facts| facts.input.as_ref().err()) {
        audit.add_unusable(MissingInput, &cases, cause, "fix the file, or remove the case");
    }
    if !subject.suite.lone_answers.is_empty() {
        let message = "there is an answer file, and no input".to_owned();
        audit.add_named(
            MissingInput,
            subject.suite.lone_answers.clone(),
            message,
            "add the input, or remove the answer",
        );
    }
    let encodings = subject
        .suite
        .ids()
        .zip(&facts)
        .flat_map(|(index, facts)| facts.encodings.iter().map(move |cause| (index, cause)));
    for (cause, cases) in grouped(encodings) {
        audit.add(
            Encoding,
            &cases,
            cause.clone(),
            "save it as UTF-8 with LF line ends and no mark; not every judge cleans it as docket does",
        );
    }
    let unended: Vec<_> = subject
        .suite
        .cases
        .iter()
        .zip(&facts)
        .filter(|(_, facts)| facts.is_unended)
        .map(|(case, _)| &case.name)
        .collect();
    audit.notes.extend((!unended.is_empty()).then(|| {
        Note::info(format!("the input's last line has no line break: {}", first_few(unended.into_iter())))
    }));

    // An input is the same only under the same terms.
    let spec = |index: CaseId| subject.suite.spec(&subject.suite.cases[index]);
    let put = |index| {
        spec(index).map(|spec| {
            Digest::cache_key(&(
                &spec.arguments,
                Vec::from_iter(spec.files.iter().map(|file| (&file.name, file.path.as_os_str()))),
                spec.rule,
                &spec.checker_args,
            ))
        })
    };
    let alike = grouped(
        subject
            .suite
            .ids()
            .zip(&facts)
            .filter_map(|(index, facts)| Some((index, (*facts.input.as_ref().ok()?, put(index))))),
    );
    for (_, twins) in alike.iter().filter(|(_, cases)| cases.len() > 1) {
        if let Some(words) = conflict(subject, twins) {
            let message = format!("the inputs are equal, and the answers differ: {words}");
            audit.add_unusable(ConflictingAnswers, twins, message, "keep the one whose answer is right");
            continue;
        }
        // A package has no other way to put a case in several groups.
        let folder = |index: CaseId| {
            spec(index)
                .and_then(|_| subject.suite.cases[index].name.rsplit_once('/'))
                .map(|(folder, _)| folder)
        };
        for (_, twins) in grouped(twins.iter().map(|&index| (index, folder(index))))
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
    let distinct: Vec<CaseId> = alike.iter().map(|(_, cases)| cases[0]).collect();
    constant_answers(subject, &distinct, audit);
}

fn facts_of(subject: Subject<'_>, case: &Case) -> Facts {
    let mut encodings = Vec::new();
    let mut read = |side: &str, file: CaseFile| {
        let opened = subject.suite.open(file).and_then(|content| {
            encodings
                .extend(encoding_faults(&content)?.into_iter().map(|fault| format!("the {side} {fault}")));
            Ok(content)
        });
        opened.map_err(|error| format!("cannot read {}: {error}", subject.suite.path_of(file).display()))
    };
    let input = read("input", case.input);
    let answer = match case.answer {
        Some(file) => read("answer", file).map(drop),
        None if subject.problem.check.interactor.is_some() => Ok(()),
        None => Err("there is an input, and no answer file".to_owned()),
    };
    let is_unended = input.as_ref().is_ok_and(|input| input.ended().is_ok_and(|ended| ended.is_some()))
        && encodings.is_empty();
    let digest = |input| {
        let input = subject.engine.cases.of_input(case.name.clone(), input)?.input;
        if input.len() > LARGEST_TRIMMED || subject.problem.raw_input {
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
fn conflict(subject: Subject<'_>, twins: &[CaseId]) -> Option<String> {
    let mut open = twins.iter().filter_map(|&index| subject.engine.cases.open(index).ok());
    let check = &subject.problem.check;
    let are_outputs = !check.is_dialogue() && check.answers_are_outputs;
    let first = open.next().filter(|_| are_outputs)?;
    open.find_map(|other| {
        let (ours, theirs) = first.answer.as_ref().zip(other.answer.as_ref())?;
        // A checker that rejects even an equal answer is a finding of its own.
        subject.problem.check.rule.difference(ours, theirs).ok()??;
        let ways = [(&first, theirs), (&other, ours)].into_iter();
        let mut judgements =
            ways.filter_map(|(case, output)| subject.engine.check(case, output, subject.stop).ok());
        judgements.find(|judgement| judgement.verdict != Verdict::Accepted).map(|judgement| judgement.message)
    })
}

/// `distinct` has one case for each input.
fn constant_answers(subject: Subject<'_>, distinct: &[CaseId], audit: &mut Audit<'_>) {
    let check = &subject.problem.check;
    let answer = |index: &CaseId| subject.suite.open(subject.suite.cases[*index].answer?).ok();
    let constant = |cases: &[CaseId], least: usize| {
        let mut answers =
            cases.iter().filter(|index| distinct.binary_search(index).is_ok()).filter_map(answer);
        // A checker may have no use for the answer files.
        let first = answers.next().filter(|first| first.len() > 0 || !check.has_programs())?;
        let count = answers.try_fold(1, |count, other| {
            check.rule.difference(&first, &other).ok()?.is_none().then_some(count + 1)
        })?;
        let shown = escaped(first.slice(0, 40).ok()?.trim_ascii());
        (count >= least && !check.is_dialogue()).then_some(shown)
    };
    let fix = "add cases with other answers";
    if let Some(shown) = constant(distinct, 2) {
        return audit.add(
            Code::ConstantAnswers,
            distinct,
            format!("every answer is `{shown}`, so printing that passes"),
            fix,
        );
    }
    for group in subject.suite.groups.iter().filter(|group| group.points > 0.0) {
        if let Some(shown) = constant(&group.members, SMALLEST_CONSTANT_GROUP) {
            let message = format!(
                "every answer in the group {} is `{shown}`, so printing that earns its points",
                group.name
            );
            audit.add(Code::ConstantAnswers, &group.members, message, fix);
        }
    }
}
