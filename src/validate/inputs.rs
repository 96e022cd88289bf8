//! The inputs against the validator, and the validator against junk.

use rayon::prelude::*;

use super::{Audit, Bench, by_cause};
use crate::check::Inspection;
use crate::content::Content;
use crate::judge::of_unfinished;
use crate::model::{Code, Verdict};
use crate::trial::Trials;

/// No problem's input looks like these.
const JUNK: [(&str, &[u8]); 3] = [
    ("an empty file", b""),
    ("words and signs", b"?! junk -- #7 {}\n\n~ NaN 1e999 ;; <junk>\n"),
    ("binary data", b"\x00\x01\xfe\xff\x1b\x00\x7f\n\x80\x00\n"),
];

pub fn check(bench: Bench<'_>, trials: &Trials<'_>, audit: &mut Audit<'_>) {
    if !trials.is_validated() {
        let checks = [Code::InvalidInput, Code::WeakValidator, Code::BoundNotReached];
        return audit.skip(&checks, "there is no validator; give --validator or --problem");
    }
    (bench.status)("Validating the inputs".to_owned());
    audit.ran(&[Code::InvalidInput, Code::WeakValidator]);
    let input = |index: usize| {
        let case = &bench.suite.cases[index];
        Some(trials.case_of(&case.name, bench.suite.open(case.input).ok()?).ok()?.input)
    };
    let inspect = |input: &Content| {
        trials.inspect(input, bench.stop).unwrap_or_else(|unfinished| {
            let (verdict, cause) = of_unfinished(&unfinished);
            Inspection {
                objection: (verdict != Verdict::Skipped).then(|| cause.to_owned()),
                bounds: Vec::new(),
            }
        })
    };
    let all = (0..bench.suite.cases.len()).into_par_iter().filter(|_| !(bench.stop)());
    let (legal, illegal): (Vec<_>, Vec<_>) = all
        .filter_map(|index| Some((index, inspect(&input(index)?))))
        .partition(|(_, found)| found.objection.is_none());
    for (cause, cases) in
        by_cause(illegal.into_iter().filter_map(|(index, found)| Some((index, found.objection?))))
    {
        audit.condemn(
            Code::InvalidInput,
            &cases,
            cause,
            "mend or remove the input, or the validator if the input is right",
        );
    }
    if (bench.stop)() {
        return;
    }
    bounds(&legal, audit);

    let accepts = |bytes: Vec<u8>| {
        trials.inspect(&Content::Bytes(bytes), bench.stop).is_ok_and(|found| found.objection.is_none())
    };
    let has_empty_input =
        || legal.iter().any(|(index, _)| input(*index).is_some_and(|input| input.len() == 0));
    let accepted =
        JUNK.iter().filter(|(_, junk)| accepts(junk.to_vec()) && !(junk.is_empty() && has_empty_input()));
    let accepted: Vec<&str> = accepted.map(|(name, _)| *name).collect();
    if !accepted.is_empty() {
        let mend = "have it read the whole input strictly, and fail on anything else";
        audit.add(
            Code::WeakValidator,
            &[],
            format!("the validator accepts {}", accepted.join(", and ")),
            mend,
        );
    } else if let Some(sound) =
        legal.first().and_then(|(index, _)| input(*index)?.bytes().ok().map(Vec::from))
        && accepts([sound, JUNK[1].1.to_vec()].concat())
    {
        audit.notes.push("the validator accepts junk after the end of an input".to_owned());
    }
}

fn bounds(legal: &[(usize, Inspection)], audit: &mut Audit<'_>) {
    let bounds = legal
        .iter()
        .flat_map(|(_, found)| &found.bounds)
        .map(|bound| (usize::from(bound.is_reached), &*bound.name));
    let bounds = by_cause(bounds);
    if bounds.is_empty() {
        return audit.skip(
            &[Code::BoundNotReached],
            "the validator reports no bounds, as testlib's do for named variables",
        );
    }
    audit.ran(&[Code::BoundNotReached]);
    let missed: Vec<&str> =
        bounds.into_iter().filter(|(_, reached)| !reached.contains(&1)).map(|(name, _)| name).collect();
    if !missed.is_empty() {
        audit.add(
            Code::BoundNotReached,
            &[],
            format!("no legal case has {}", missed.join("; ")),
            "add cases that do",
        );
    }
}
