//! The digests that users store, in saved reports and in the service's database.
//!
//! Each is the hash of a text that is spelled out here, so renaming a field or a variant changes none.
//! The texts are version 1, and never change: stored results would turn stale. To cover a new fact, hash
//! it onto the digest only where it is not at its default, as `of_check` does with the passes.

use std::fmt::Display;
use std::path::Path;

use serde::Serialize;

use super::{
    CaseSpec, CheckerScore, Mode, NamedFile, Problem, ProgramRules, Protocol, Rule, Spacing, Tolerance,
    Values,
};
use crate::model::{Digest, SuiteRecord};

/// Identifies how cases are run and checked. `arguments` are the checker's, `sources` are the digests of the
/// problem's programs, and `supplied` is that of the files that it adds to each program.
pub fn of_check(
    problem: &Problem,
    sanitize: bool,
    arguments: &[String],
    sources: &[Option<Digest>],
    supplied: Option<Digest>,
) -> Digest {
    let Problem { check, raw_input, file_io, program, .. } = problem;
    let protocol = match check.protocol {
        Protocol::Testlib => "Testlib",
        Protocol::Kattis => "Kattis",
        Protocol::Cms => "Cms",
    };
    let file_io = file_io.as_ref().map(|files| {
        let [input, output] =
            [&files.input, &files.output].map(|name| quoted(name.as_deref().unwrap_or_default()));
        format!("FileIo {{ input: {input}, output: {output} }}")
    });
    let one_pass = Digest::of([format!(
        "({}, {protocol}, {}, ({}, {}), {}, {raw_input}, {}, {sanitize})",
        rule(&check.rule),
        words(arguments),
        !check.checkers.is_empty(),
        check.interactor.is_some(),
        list(sources.iter().map(|source| optional(source.map(digest)))),
        optional(file_io),
    )]);
    let ignored = Vec::from_iter(check.ignore.iter().map(ToString::to_string));
    let later_facts = [
        (check.passes != 1).then(|| check.passes.to_string()),
        (!ignored.is_empty()).then(|| format!("ignore {}", words(&ignored))),
        supplied.map(|files| format!("supplied {}", digest(files))),
        check.unit_tests.as_ref().map(|line| format!("unit tests {}", quoted(line))),
        (!program.ok_exit.is_empty()).then(|| format!("ok exit {}", list(program.ok_exit.iter()))),
        check.names_pipes.then(|| "named pipes".to_owned()),
        check.relative().map(|Values { objective, scorer, tester, allows_zero, .. }| {
            format!("values {} {} {} {allows_zero}", objective.name(), scorer.is_some(), tester.is_some())
        }),
    ];
    later_facts.into_iter().flatten().fold(one_pass, with_fact)
}

fn with_fact(earlier: Digest, fact: String) -> Digest {
    Digest::of([format!("({}, {fact})", digest(earlier))])
}

/// Identifies what a case has beside its input and its answer. `files` are the digests of its files.
pub fn of_case_spec(spec: &CaseSpec, files: &[Digest]) -> Digest {
    let file = |(NamedFile { name, .. }, content): (&NamedFile, &Digest)| {
        format!("({}, {})", quoted(name), digest(*content))
    };
    let by_name =
        spec.checker_args.by_name.iter().map(|(name, own)| format!("{}: {}", quoted(name), words(own)));
    let score = match spec.checker_score {
        CheckerScore::Share => "Share".to_owned(),
        CheckerScore::Ignored => "Ignored".to_owned(),
        CheckerScore::Value => "Value".to_owned(),
        CheckerScore::PassOrFail => "PassOrFail".to_owned(),
        CheckerScore::OutOf(points) => format!("OutOf({points:?})"),
        CheckerScore::UpTo(points) => format!("UpTo({points:?})"),
        CheckerScore::Unbounded { is_required } => format!("Open {{ is_required: {is_required} }}"),
    };
    let line =
        spec.line.as_ref().map(|line| format!("line {} after {}", quoted(&line.text), quoted(&line.setup)));
    let later_facts = [line, spec.exit_code.map(|code| format!("exit code {code}"))];
    let first = Digest::of([format!(
        "({}, {}, {}, Arguments {{ for_all: {}, by_name: {{{}}} }}, {}, {score})",
        words(&spec.arguments),
        list(spec.files.iter().zip(files).map(file)),
        optional(spec.rule.as_ref().map(rule)),
        words(&spec.checker_args.for_all),
        Vec::from_iter(by_name).join(", "),
        optional(spec.only_checker.as_deref().map(quoted)),
    )]);
    later_facts.into_iter().flatten().fold(first, with_fact)
}

/// A file that comes from a suite is one of these to its case.
#[derive(Clone, Copy)]
pub enum CasePart<'a> {
    Given(&'a str),
    Errors,
    Written(&'a str),
}

/// Adds one of a case's further files to the digest of its spec.
pub fn with_case_part(earlier: Digest, part: CasePart<'_>, content: Digest) -> Digest {
    let part = match part {
        CasePart::Given(name) => format!("given {}", quoted(name)),
        CasePart::Errors => "errors".to_owned(),
        CasePart::Written(name) => format!("written {}", quoted(name)),
    };
    with_fact(earlier, format!("{part} {}", digest(content)))
}

/// Identifies a program that has its own build script, from the path and the bytes of each of its files.
pub fn of_scripted_source<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Digest {
    Digest::of([list(files.map(|(path, bytes)| format!("({path:?}, Hash(\"{}\"))", blake3::hash(bytes))))])
}

/// Identifies all that a mark depends on, apart from the machine. The groups and the limits are written as in report format 1.
pub fn of_assignment(problem: &Problem, suite: Option<&SuiteRecord>, submitted: impl Serialize) -> Digest {
    let suite = suite.map(|SuiteRecord { digest, check_digest, groups, .. }| (digest, check_digest, groups));
    let first =
        Digest::of(serde_json::to_vec(&(suite, problem.limits(), &problem.language_settings, submitted)));
    let ProgramRules { languages, main, name, build, build_time, start, .. } = &problem.program;
    let text =
        |what: &str, text: &Option<String>| text.as_ref().map(|text| format!("{what} {}", quoted(text)));
    let list = |what: &str, list: &[String]| (!list.is_empty()).then(|| format!("{what} {}", words(list)));
    let later_facts = [
        list("languages", languages),
        text("main", main),
        text("name", name),
        text("build", build),
        build_time.map(|time| format!("build time {}", time.as_millis())),
        list("start", start),
    ];
    later_facts.into_iter().flatten().fold(first, with_fact)
}

/// Adds to an assignment's digest the checkers and the like that are executables, which have no digest of a source.
pub fn with_executables(assignment: Digest, files: &[Digest]) -> Digest {
    files.iter().fold(assignment, |earlier, &file| with_fact(earlier, format!("executable {}", digest(file))))
}

fn rule(rule: &Rule) -> String {
    let mode = match rule.mode {
        Mode::Tokens => "Tokens",
        Mode::Lines => "Lines",
        Mode::Exact => "Exact",
        Mode::Kattis => "Kattis",
        Mode::Trailing => "Trailing",
        Mode::Numbers => "Numbers",
    };
    let spacing = match rule.spacing {
        Spacing::None => "None",
        Spacing::LineBreaks => "LineBreaks",
        Spacing::All => "All",
    };
    let tolerance =
        |given: Option<Tolerance>| optional(given.map(|Tolerance(error)| format!("Tolerance({error:?})")));
    format!(
        "Rule {{ mode: {mode}, spacing: {spacing}, ignore_case: {}, absolute: {}, relative: {} }}",
        rule.ignore_case,
        tolerance(rule.absolute),
        tolerance(rule.relative),
    )
}

fn digest(digest: Digest) -> String {
    format!("Digest({})", list(digest.bytes().iter()))
}

/// Strings, paths and real numbers are written as Rust literals.
fn quoted(text: &str) -> String {
    format!("{text:?}")
}

fn words(words: &[String]) -> String {
    list(words.iter().map(|word| quoted(word)))
}

fn list(items: impl Iterator<Item = impl Display>) -> String {
    format!("[{}]", Vec::from_iter(items.map(|item| item.to_string())).join(", "))
}

fn optional(value: Option<String>) -> String {
    value.map_or("None".to_owned(), |value| format!("Some({value})"))
}

#[cfg(test)]
mod tests {
    /// The standard library does not promise to keep its literals as they are.
    #[test]
    fn literals_are_written_as_in_version_1() {
        let written = super::quoted("é예 e\u{301}\u{a0}\u{1}\0\t\n'\"\\");
        assert_eq!(written, r#""é예 e\u{301}\u{a0}\u{1}\0\t\n'\"\\""#);
        assert_eq!(format!("{:?}", [1.0, 1e-4, 1e-5, 1e16]), "[1.0, 0.0001, 1e-5, 1e16]");
    }
}
