//! The inputs against the validator, and the validator against junk.

use super::{Audit, Subject, grouped};
use crate::check::{Inspection, JuryFile, Task};
use crate::content::Content;
use crate::judge::{OpenCase, Validators};
use crate::model::{CaseId, Code, Note};
use crate::parallel;

/// No problem's input looks like these.
const JUNK: [(&str, &[u8]); 3] = [
    ("an empty file", b""),
    ("words and signs", b"?! junk -- #7 {}\n\n~ NaN 1e999 ;; <junk>\n"),
    ("binary data", b"\x00\x01\xfe\xff\x1b\x00\x7f\n\x80\x00\n"),
];

pub fn check(subject: Subject<'_>, validators: &Validators<'_>, audit: &mut Audit<'_>) {
    let (skipped, is_package) = (&validators.skipped, subject.problem.package.is_some());
    if !validators.exist() {
        let checks = [Code::InvalidInput, Code::WeakValidator, Code::BoundNotReached];
        let none = if is_package {
            "the package has no input validator"
        } else {
            "there is no validator; give --validator or --problem"
        };
        return audit.skip(&checks, &if skipped.is_empty() { none.to_owned() } else { skipped.join("; ") });
    }
    (subject.status)("Validating the inputs".to_owned());
    audit.ran(&[Code::InvalidInput]);
    let open = |index: CaseId| {
        let case = &subject.suite.cases[index];
        let read = || subject.suite.open(case.input).ok();
        let mut open =
            subject.engine.cases.with_spec(subject.suite.spec(case), case.name.clone(), read()?).ok()?;
        // Other judges will take a package's files as they are.
        if is_package {
            open.input = read()?;
        }
        Some(open)
    };
    let input = |index: CaseId| open(index).map(|case| case.input);
    let inspect = |case: &OpenCase| {
        validators
            .inspect(case.task(), subject.stop)
            .unwrap_or_else(|error| Inspection { objection: error.cause(), bounds: Vec::new() })
    };
    let inspected = |index| (!(subject.stop)()).then(|| Some((index, inspect(&open(index)?))))?;
    let all = parallel::filter_map(subject.suite.ids(), inspected);
    let (legal, illegal): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(_, found)| found.objection.is_none());
    for (cause, cases) in
        grouped(illegal.into_iter().filter_map(|(index, found)| Some((index, found.objection?))))
    {
        audit.add_unusable(
            Code::InvalidInput,
            &cases,
            cause,
            "fix or remove the input, or the validator if the input is right",
        );
    }
    if (subject.stop)() {
        return;
    }
    bounds(&legal, audit);

    if !skipped.is_empty() {
        // What the others let through, these may be there to catch.
        return audit.skip(&[Code::InvalidInput, Code::WeakValidator], &skipped.join("; "));
    }
    audit.ran(&[Code::WeakValidator]);
    let Some(like) = open(legal.first().map_or(CaseId(0), |(index, _)| *index))
        .or_else(|| subject.engine.cases.of_input("".into(), Content::default()).ok())
    else {
        return;
    };
    let accepts = |bytes: Vec<u8>| {
        let input = JuryFile { content: &Content::Bytes(bytes), path: None };
        validators
            .inspect(Task { input, ..like.task() }, subject.stop)
            .is_ok_and(|found| found.objection.is_none())
    };
    let has_empty_input =
        || legal.iter().any(|(index, _)| input(*index).is_some_and(|input| input.len() == 0));
    let accepted =
        JUNK.iter().filter(|(_, junk)| accepts(junk.to_vec()) && !(junk.is_empty() && has_empty_input()));
    let accepted: Vec<&str> = accepted.map(|(name, _)| *name).collect();
    // Some published problems do take no input, or any text.
    if is_package && !accepted.is_empty() && !accepted.contains(&JUNK[2].0) {
        audit.notes.push(Note::info(format!("the input validators accept {}", accepted.join(", and "))));
    } else if !accepted.is_empty() {
        let fix = "have it read the whole input strictly, and fail on anything else";
        audit.add(
            Code::WeakValidator,
            &[],
            format!("the validator accepts {}", accepted.join(", and ")),
            fix,
        );
    } else if let Some(sound) =
        legal.first().and_then(|(index, _)| input(*index)?.bytes().ok().map(Vec::from))
        && accepts([sound, JUNK[1].1.to_vec()].concat())
    {
        audit.notes.push(Note::info("the validator accepts junk after the end of an input"));
    }
}

fn bounds(legal: &[(CaseId, Inspection)], audit: &mut Audit<'_>) {
    let bounds =
        legal.iter().flat_map(|(_, found)| &found.bounds).map(|bound| (bound.is_reached, &*bound.name));
    let bounds = grouped(bounds);
    if bounds.is_empty() {
        return audit.skip(
            &[Code::BoundNotReached],
            "the validator reports no bounds, as testlib's do for named variables",
        );
    }
    audit.ran(&[Code::BoundNotReached]);
    let missed: Vec<&str> =
        bounds.into_iter().filter(|(_, reached)| !reached.contains(&true)).map(|(name, _)| name).collect();
    if !missed.is_empty() {
        audit.add(
            Code::BoundNotReached,
            &[],
            format!("no legal case has {}", missed.join("; ")),
            "add cases that do",
        );
    }
}
