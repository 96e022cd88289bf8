//! Checks the files alone: pairs, encodings, duplicates and answers that are all alike.

use std::io;

use super::{Audit, Subject, grouped};
use crate::check::Task;
use crate::content::{Content, NamedContent};
use crate::model::{Case, CaseFile, CaseId, Code, Digest, MIB, Note, Verdict, escaped, first_few};
use crate::parallel;
use crate::suite::{Parts, PlacedFile};

/// Larger inputs are equal only if their blanks are too.
const LARGEST_TRIMMED: u64 = MIB;
/// Fewer answers could well be equal by chance.
const SMALLEST_CONSTANT_GROUP: usize = 3;

struct Facts {
    input: Result<Digest, String>,
    answer: Result<(), String>,
    encodings: Vec<String>,
    is_unended: bool,
}

pub fn check(subject: Subject<'_>, audit: &mut Audit<'_>) {
    let suite = subject.suite;
    use Code::*;
    let checks = [MissingAnswer, MissingInput, ConflictingAnswers, DuplicateInput, Encoding, ConstantAnswers];
    if subject.problem.model().is_some() {
        return audit.skip(&checks, "unit tests have no inputs or answers");
    }
    (subject.status)("Reading the files".to_owned());
    audit.ran(&checks);
    let facts: Vec<Facts> = parallel::map(&suite.cases, |case| facts_of(subject, case));
    let fault = |id: CaseId| suite.faults.get(&suite.cases[id].name);
    for ((code, cause), cases) in
        grouped(suite.ids().filter_map(|id| fault(id).map(|fault| (id, (fault.code, &fault.message)))))
    {
        audit.add_unusable(
            code,
            &cases,
            cause.clone(),
            "fix what the message names, and the case is made again",
        );
    }
    let failures = |part: fn(&Facts) -> Option<&String>| {
        grouped(
            suite
                .ids()
                .filter(|&id| fault(id).is_none())
                .filter_map(|id| Some((id, part(&facts[id])?.clone()))),
        )
    };
    for (cause, cases) in failures(|facts| facts.answer.as_ref().err()) {
        audit.add_unusable(MissingAnswer, &cases, cause, "add the answer, or remove the input");
    }
    for (cause, cases) in failures(|facts| facts.input.as_ref().err()) {
        audit.add_unusable(MissingInput, &cases, cause, "fix the file, or remove the case");
    }
    if !suite.lone_answers.is_empty() {
        let message = "there is an answer file, and no input".to_owned();
        let fix = "add the input, or remove the answer";
        audit.add_named(MissingInput, suite.lone_answers.clone(), message, fix);
    }
    let encodings = suite.ids().flat_map(|id| facts[id].encodings.iter().map(move |cause| (id, cause)));
    for (cause, cases) in grouped(encodings) {
        let fix = "save it as UTF-8 with LF line ends and no mark; not every judge cleans it as docket does";
        audit.add(Encoding, &cases, cause.clone(), fix);
    }
    let unended: Vec<_> =
        suite.ids().filter(|&id| facts[id].is_unended).map(|id| &suite.cases[id].name).collect();
    if !unended.is_empty() {
        let names = first_few(unended.into_iter());
        audit.notes.push(Note::info(format!("the input's last line has no line break: {names}")));
    }

    // Two inputs are the same only if their specs are too.
    let spec = |id: CaseId| suite.spec(&suite.cases[id]);
    let spec_digest = |id: CaseId| {
        let (spec, parts) = (spec(id)?, suite.parts(&suite.cases[id])?);
        let listed = Vec::from_iter(spec.files.iter().map(|file| (&file.name, file.path.as_os_str())));
        let content = |given: &PlacedFile| suite.open(given.file?).and_then(|content| content.digest()).ok();
        let given = Vec::from_iter(parts.given().map(|given| (&given.name, content(given))));
        Some(Digest::cache_key(&(&spec.arguments, &spec.line, listed, given, spec.rule, &spec.checker_args)))
    };
    let key = |id: CaseId| Some((*facts[id].input.as_ref().ok()?, spec_digest(id)));
    let alike = grouped(suite.ids().filter_map(|id| Some((id, key(id)?))));
    for (_, duplicates) in alike.iter().filter(|(_, cases)| cases.len() > 1) {
        if let Some(difference) = conflict(subject, duplicates) {
            let message = format!("the inputs are equal, and the answers differ: {difference}");
            audit.add_unusable(ConflictingAnswers, duplicates, message, "keep the one whose answer is right");
            continue;
        }
        // A package has no other way to put a case in several groups.
        let folder = |id: CaseId| {
            subject
                .problem
                .cases
                .list
                .as_ref()
                .and(suite.cases[id].name.rsplit_once('/'))
                .map(|(folder, _)| folder)
        };
        let by_folder = grouped(duplicates.iter().map(|&id| (id, folder(id))));
        for (_, duplicates) in by_folder.iter().filter(|(_, duplicates)| duplicates.len() > 1) {
            let fix = "keep one; a case may be in several groups";
            audit.add(DuplicateInput, duplicates, "the inputs are equal".to_owned(), fix);
        }
    }
    let distinct: Vec<CaseId> = alike.iter().map(|(_, cases)| cases[0]).collect();
    constant_answers(subject, &distinct, audit);
}

fn facts_of(subject: Subject<'_>, case: &Case) -> Facts {
    let mut encodings = Vec::new();
    let mut read = |side: &str, file: CaseFile| {
        let opened = subject.suite.open(file).and_then(|content| {
            let allows_crlf = subject.problem.package.as_ref().is_some_and(|package| package.allows_crlf);
            encodings.extend(
                encoding_faults(&content, allows_crlf)?
                    .into_iter()
                    .map(|fault| format!("the {side} {fault}")),
            );
            Ok(content)
        });
        opened.map_err(|error| format!("cannot read {}: {error}", subject.suite.path_of(file).display()))
    };
    let parts = subject.suite.parts(case);
    let input = match parts.and_then(|parts| parts.mistake.clone()) {
        Some(mistake) => Err(mistake),
        None => case.input.map_or(Ok(Content::default()), |file| read("input", file)),
    };
    let answer = match case.answer {
        Some(file) => read("answer", file).map(drop),
        None if !subject.problem.needs_answers() || input.is_err() => Ok(()),
        None if parts.is_some_and(Parts::expects_more) => Ok(()),
        None => Err("there is an input, and no answer file".to_owned()),
    };
    let is_unended =
        input.as_ref().is_ok_and(|input| input.with_final_newline().is_ok_and(|ended| ended.is_some()))
            && encodings.is_empty();
    let digest = |input| {
        let input = subject.engine.cases.of_input(case.name.clone(), input)?.input;
        if input.len() > LARGEST_TRIMMED || subject.problem.raw_input {
            return input.digest();
        }
        let bytes = input.bytes()?;
        Ok(Digest::of(bytes.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)))
    };
    let input = input.and_then(|input| {
        digest(input).map_err(|error: io::Error| format!("cannot read the input: {error}"))
    });
    Facts { input, answer, encodings, is_unended }
}

/// Lists a text's encoding faults. Binary data has none.
fn encoding_faults(content: &Content, allows_crlf: bool) -> io::Result<Vec<&'static str>> {
    let decoded = content.decoded()?;
    let text = decoded.as_ref().unwrap_or(content);
    if text.is_binary()? {
        return Ok(Vec::new());
    }
    let is_utf16 = content.is_utf16()?;
    let faults = [
        (decoded.is_some() && is_utf16, "is UTF-16"),
        (decoded.is_some() && !is_utf16, "starts with a byte-order mark"),
        (!allows_crlf && text.any_chunk(|chunk| chunk.contains(&b'\r'))?, "has CRLF or CR line ends"),
        (!text.is_utf8()?, "is not UTF-8"),
    ];
    Ok(faults.into_iter().filter(|(applies, _)| *applies).map(|(_, fault)| fault).collect())
}

/// Returns the message with which one case's answer fails as an output for another, if any does.
fn conflict(subject: Subject<'_>, duplicates: &[CaseId]) -> Option<String> {
    let mut open = duplicates.iter().filter_map(|&id| subject.engine.cases.open(id).ok());
    let check = &subject.problem.check;
    let are_outputs = !check.is_dialogue() && check.answers_are_outputs;
    let first = open.next().filter(|_| are_outputs)?;
    open.find_map(|other| {
        if let Some(part) = differing_part(subject, first.task(), other.task()) {
            return Some(format!("they expect another {part}"));
        }
        let (ours, theirs) = first.answer.as_ref().zip(other.answer.as_ref())?;
        // A checker that rejects even an equal answer is a finding of its own.
        subject.problem.check.rule.difference(ours, theirs).ok()??;
        let ways = [(&first, theirs), (&other, ours)].into_iter();
        let mut judgements =
            ways.filter_map(|(case, output)| subject.engine.check(case, output, subject.stop).ok());
        judgements.find(|judgement| judgement.verdict != Verdict::Accepted).map(|judgement| judgement.message)
    })
}

fn differing_part(subject: Subject<'_>, one: Task<'_>, other: Task<'_>) -> Option<String> {
    let differ = |ours: &Content, theirs: &Content| {
        subject.problem.check.rule.difference(ours, theirs).is_ok_and(|found| found.is_some())
    };
    let (ours, theirs) = (one.expected, other.expected);
    if one.spec.exit_code.unwrap_or(0) != other.spec.exit_code.unwrap_or(0) {
        return Some("exit code".to_owned());
    } else if ours
        .errors
        .as_ref()
        .zip(theirs.errors.as_ref())
        .is_some_and(|(ours, theirs)| differ(ours, theirs))
    {
        return Some("standard error".to_owned());
    }
    let is_contradicted = |file: &&NamedContent| {
        theirs.files.iter().any(|other| other.name == file.name && differ(&file.content, &other.content))
    };
    let file = ours.files.iter().find(is_contradicted).filter(|_| !subject.problem.check.has_programs())?;
    Some(escaped(file.name.as_bytes()))
}

/// Reports answers that are all equal. `distinct` has one case for each input.
fn constant_answers(subject: Subject<'_>, distinct: &[CaseId], audit: &mut Audit<'_>) {
    let check = &subject.problem.check;
    let answer = |id: &CaseId| subject.suite.open(subject.suite.cases[*id].answer?).ok();
    let constant = |cases: &[CaseId], least: usize| {
        // Printing the answer does not pass a case that also wants a file, a message or a failure.
        let wants_more = |parts: &Parts| {
            let is_said = |file| subject.suite.open(file).is_ok_and(|errors| errors.len() > 0);
            let exit_code = parts.spec.as_ref().and_then(|spec| spec.exit_code);
            exit_code.unwrap_or(0) != 0 || parts.errors.is_some_and(is_said) || !parts.written.is_empty()
        };
        if cases.iter().any(|&id| subject.suite.parts(&subject.suite.cases[id]).is_some_and(wants_more)) {
            return None;
        }
        let mut answers = cases.iter().filter(|id| distinct.binary_search(id).is_ok()).filter_map(answer);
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
        let message = format!("every answer is `{shown}`, so printing that passes");
        return audit.add(Code::ConstantAnswers, distinct, message, fix);
    }
    for group in subject.suite.groups.iter().filter(|group| group.points > 0.0) {
        if let Some(shown) = constant(&group.members, SMALLEST_CONSTANT_GROUP) {
            let name = &group.name;
            let message =
                format!("every answer in the group {name} is `{shown}`, so printing that earns its points");
            audit.add(Code::ConstantAnswers, &group.members, message, fix);
        }
    }
}
