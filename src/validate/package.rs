//! Checks what only a package has: stray files, and inputs and outputs on which to try its validators.

use std::path::Path;

use anyhow::Context;

use super::{Audit, Checked, Subject};
use crate::check::{JuryFile, Task};
use crate::content::Content;
use crate::judge::Validators;
use crate::model::{Code, Finding, Note, RunError, Verdict};
use crate::parallel;
use crate::problem::{Example, ExampleKind, Package};

pub fn check(subject: Subject<'_>, package: &Package, validators: &Validators<'_>, audit: &mut Audit<'_>) {
    audit.ran(&[Code::InvalidPackage, Code::StrayFile]);
    audit.findings.extend_from_slice(&package.findings);
    if !subject.solutions.iter().flatten().any(|submission| submission.is_accepted()) {
        audit.notes.push(Note::warning(
            "no accepted submission was run, so nothing shows that the problem can be solved",
        ));
    }
    (subject.status)("Trying the validators on the package's own examples".to_owned());
    let try_example = |example: &Example| {
        check_example(subject, package, validators, example).unwrap_or_else(|error| {
            let is_input = matches!(example.kind, ExampleKind::InvalidInput | ExampleKind::ValidInput);
            let code = if is_input { Code::InvalidPackage } else { Code::WeakChecker };
            finding(example, code, error.cause()?)
        })
    };
    audit.findings.extend(parallel::filter_map(&package.examples, |example| {
        (!(subject.stop)()).then(|| try_example(example))?
    }));
}

fn finding(example: &Example, code: Code, message: String) -> Option<Finding> {
    let fix = "fix the validator, or the example if the validator is right";
    Some(Finding::new(code, vec![example.name.clone()], message, fix))
}

fn check_example(
    subject: Subject<'_>,
    package: &Package,
    validators: &Validators<'_>,
    example: &Example,
) -> Result<Option<Finding>, RunError> {
    let Example { kind, name, spec, input, answer, output } = example;
    let engine = subject.engine;
    let open = |file: &Path| {
        let read = || {
            let mut content = Content::open(&package.conventions.folder.join(file))?;
            package.allows_crlf.then(|| content.convert(Content::cleaned)).transpose().map(|_| content)
        };
        read().with_context(|| format!("cannot read {}", file.display()))
    };
    let mut case =
        engine.cases.with_spec(Some(spec), name.clone(), open(input)?).context("cannot read the input")?;
    let is_sample = subject.suite.cases.iter().any(|ours| ours.name == *name);
    if !is_sample {
        let inspection = subject.inspect(
            validators,
            Task { input: JuryFile { content: &open(input)?, path: None }, ..case.task() },
        );
        // Whatever else a validator does, it has not found the input valid.
        let objection = match inspection {
            Err(RunError::Judge(cause) | RunError::Jury(cause)) => Some(cause),
            inspection => inspection?.objection,
        };
        match (kind, objection) {
            (ExampleKind::InvalidInput, None) if validators.exist() && validators.skipped.is_empty() => {
                let message = "every input validator accepts this invalid input".to_owned();
                return Ok(finding(example, Code::WeakValidator, message));
            }
            (ExampleKind::InvalidInput, _) => return Ok(None),
            (_, Some(cause)) => return Ok(finding(example, Code::InvalidInput, cause)),
            (ExampleKind::ValidInput, None) => return Ok(None),
            (_, None) => {}
        }
    }
    // The checks of the checker are then listed as not run.
    if !subject.problem.check.reads_answers() {
        return Ok(None);
    }
    engine.cases.set_answer(&mut case, open(answer)?).context("cannot read the answer")?;
    let mut tried = open(output)?;
    if output == answer {
        tried.convert(Content::cleaned).context("cannot read the answer")?;
    }
    let Checked { verdict, message, .. } = match subject.check(&case, &tried) {
        Err(RunError::Jury(_)) if *kind == ExampleKind::FailingOutput => return Ok(None),
        judgement => judgement?,
    };
    let extension = output.extension().unwrap_or_default().display();
    let message = match (kind, verdict == Verdict::WrongAnswer) {
        (ExampleKind::ValidOutput, true) => {
            format!("the output validator rejects its .{extension} file, which should be accepted: {message}")
        }
        (ExampleKind::InvalidOutput, false) => "the output validator accepts this invalid output".to_owned(),
        (ExampleKind::FailingOutput, _) => {
            format!("the checker should report a failure of its own, and gives {verdict}")
        }
        _ => return Ok(None),
    };
    Ok(finding(example, Code::WeakChecker, message))
}
