//! Tests the inputs with the validator, and the validator with junk.

use super::{Audit, Subject, grouped};
use crate::check::{Inspection, JuryFile, Task};
use crate::content::Content;
use crate::judge::Validators;
use crate::model::{Bound, CaseId, Code, Note, RunError};
use crate::parallel;

/// No problem's input looks like these.
const JUNK: [(&str, &[u8]); 3] = [
    ("an empty file", b""),
    ("words and signs", b"?! junk -- #7 {}\n\n~ NaN 1e999 ;; <junk>\n"),
    ("binary data", b"\x00\x01\xfe\xff\x1b\x00\x7f\n\x80\x00\n"),
];

pub fn check(subject: Subject<'_>, validators: &Validators<'_>, audit: &mut Audit<'_>) {
    let Subject { problem, suite, engine, status, stop, .. } = subject;
    let skipped = &validators.skipped;
    let is_package = problem.package.is_some();
    if !validators.exist() {
        let checks = [Code::InvalidInput, Code::WeakValidator, Code::BoundNotReached];
        let none = if is_package {
            "the package has no input validator"
        } else {
            "there is no validator; give --validator or --problem"
        };
        return audit.skip(&checks, &if skipped.is_empty() { none.to_owned() } else { skipped.join("; ") });
    }
    status("Validating the inputs".to_owned());
    audit.ran(&[Code::InvalidInput]);
    let open = |id: CaseId| {
        let case = &suite.cases[id];
        let read = || suite.open(case.input?).ok();
        let mut open = engine.cases.with_spec(suite.spec(case), case.name.clone(), read()?).ok()?;
        // Other judges will take a package's files as they are.
        if let Some(package) = &problem.package {
            open.input = read()?;
            package.allows_crlf.then(|| open.input.convert(Content::cleaned)).transpose().ok()?;
        }
        Some(open)
    };
    let input = |id: CaseId| open(id).map(|case| case.input);
    let inspect = |id| {
        let case = if stop() { None } else { open(id) }?;
        let failed = |error: RunError| Inspection { objection: error.cause(), bounds: Vec::new() };
        Some((id, subject.inspect(validators, case.task()).unwrap_or_else(failed)))
    };
    let (mut legal, mut illegal, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
    for (id, inspection) in parallel::filter_map(suite.ids(), inspect) {
        if let Some(cause) = inspection.objection {
            illegal.push((id, cause));
        } else {
            legal.push(id);
            bounds.extend(inspection.bounds);
        }
    }
    for (cause, cases) in grouped(illegal) {
        let fix = "fix or remove the input, or the validator if the input is right";
        audit.add_unusable(Code::InvalidInput, &cases, cause, fix);
    }
    if stop() {
        return;
    }
    check_bounds(&bounds, audit);
    audit.bounds = bounds;

    if !skipped.is_empty() {
        // The skipped validators may be there to catch what the others let through.
        return audit.skip(&[Code::InvalidInput, Code::WeakValidator], &skipped.join("; "));
    }
    audit.ran(&[Code::WeakValidator]);
    let empty_case = || engine.cases.of_input("".into(), Content::default()).ok();
    let Some(template) = open(legal.first().copied().unwrap_or(CaseId(0))).or_else(empty_case) else {
        return;
    };
    let accepts = |bytes: Vec<u8>| {
        let input = JuryFile { content: &Content::Bytes(bytes), path: None };
        subject
            .inspect(validators, Task { input, ..template.task() })
            .is_ok_and(|found| found.objection.is_none())
    };
    let has_empty_input = || legal.iter().any(|&id| input(id).is_some_and(|input| input.len() == 0));
    let accepted =
        JUNK.iter().filter(|(_, junk)| accepts(junk.to_vec()) && !(junk.is_empty() && has_empty_input()));
    let accepted: Vec<&str> = accepted.map(|(name, _)| *name).collect();
    // Some published problems do take no input, or any text.
    if is_package && !accepted.is_empty() && !accepted.contains(&JUNK[2].0) {
        audit.notes.push(Note::info(format!("the input validators accept {}", accepted.join(", and "))));
    } else if !accepted.is_empty() {
        let fix = "have it read the whole input strictly, and fail on anything else";
        let message = format!("the validator accepts {}", accepted.join(", and "));
        audit.add(Code::WeakValidator, &[], message, fix);
    } else if let Some(valid) = legal.first().and_then(|&id| input(id)?.bytes().ok().map(Vec::from))
        && accepts([valid, JUNK[1].1.to_vec()].concat())
    {
        audit.notes.push(Note::info("the validator accepts junk after the end of an input"));
    }
}

fn check_bounds(bounds: &[Bound], audit: &mut Audit<'_>) {
    let bounds = grouped(bounds.iter().map(|bound| (bound.is_reached, &*bound.name)));
    if bounds.is_empty() {
        let reason = "the validator reports no bounds, as testlib's do for named variables";
        return audit.skip(&[Code::BoundNotReached], reason);
    }
    let missed: Vec<&str> =
        bounds.into_iter().filter(|(_, reached)| !reached.contains(&true)).map(|(name, _)| name).collect();
    if !missed.is_empty() && !audit.is_whole {
        return audit
            .skip(&[Code::BoundNotReached], "the cases that were left out may reach the other bounds");
    }
    audit.ran(&[Code::BoundNotReached]);
    if !missed.is_empty() {
        let message = format!("no legal case has {}", missed.join("; "));
        audit.add(Code::BoundNotReached, &[], message, "add cases that do");
    }
}
