//! The solutions, and what their tags ask of them.

use std::collections::BTreeSet;

use super::programs::declare;
use super::testsets::Test;
use super::xml::Element;
use crate::model::choose;
use crate::package::draft::{Draft, Exception};
use crate::problem::VerdictClass::{self, Accepted, Crash, Large, Partial, Slow, Wrong};
use crate::problem::{Expectation, Subset};

const NOT_RUN: &str = "do-not-run";

/// A tag permits some verdicts on any test, and requires one of some others on at least one.
#[derive(Clone, Copy)]
struct Tag {
    permitted: &'static [VerdictClass],
    required: &'static [VerdictClass],
}

#[rustfmt::skip]
const TAGS: [(&str, Tag); 12] = [
    ("main", Tag { permitted: &[Accepted], required: &[] }),
    ("accepted", Tag { permitted: &[Accepted], required: &[] }),
    ("rejected", Tag { permitted: &VerdictClass::ALL, required: &[Wrong, Partial, Slow, Crash] }),
    ("wrong-answer", Tag { permitted: &[Accepted, Wrong], required: &[Wrong, Partial] }),
    ("presentation-error", Tag { permitted: &[Accepted, Wrong], required: &[Wrong] }),
    ("time-limit-exceeded", Tag { permitted: &[Accepted, Slow], required: &[Slow] }),
    ("time-limit-exceeded-or-accepted", Tag { permitted: &[Accepted, Slow], required: &[] }),
    ("time-limit-exceeded-or-memory-limit-exceeded", Tag { permitted: &[Accepted, Slow, Large], required: &[Slow, Large] }),
    ("memory-limit-exceeded", Tag { permitted: &[Accepted, Large], required: &[Large] }),
    ("runtime-error", Tag { permitted: &[Accepted, Crash], required: &[Crash] }),
    ("failed", Tag { permitted: &VerdictClass::ALL, required: &[Wrong, Slow, Crash] }),
    (NOT_RUN, Tag { permitted: &VerdictClass::ALL, required: &[] }),
];

pub fn read(root: &Element<'_>, tests: &[Test<'_>], draft: &mut Draft<'_>) -> anyhow::Result<()> {
    for element in root.all("assets/solutions/solution") {
        let (overall, source) = (expectation(element)?, element.child("source")?);
        let Some(path) = source.check(draft.solution_source(source.required("path")?))? else { continue };
        declare(&path, source, draft);
        let exceptions = element.all("extra-tags/extra-tag").into_iter().map(|tag| exception(tag, tests));
        let solution = draft.solution(path, overall, exceptions.collect::<anyhow::Result<_>>()?, &[]);
        if element.get("tag") != Some(NOT_RUN) {
            draft.add_solution(solution, element.get("tag") == Some("main"));
        }
    }
    Ok(())
}

fn expectation(element: &Element<'_>) -> anyhow::Result<Expectation> {
    let Tag { permitted, required } =
        element.check(choose(element.required("tag")?, "a solution's tag", &TAGS))?;
    Ok(Expectation::of(permitted, required))
}

fn exception(tag: &Element<'_>, tests: &[Test<'_>]) -> anyhow::Result<Exception> {
    let (group, testset) = (tag.get("group"), tag.get("testset"));
    let is_member = |test: &&Test<'_>| {
        group.is_none_or(|name| test.group == Some(name)) && testset.is_none_or(|name| test.testset == name)
    };
    let cases: BTreeSet<_> = tests.iter().filter(is_member).map(|test| test.name.clone()).collect();
    let name = group.map_or_else(
        || format!("the testset {}", testset.unwrap_or_default()),
        |name| format!("the group {name}"),
    );
    if cases.is_empty() {
        return Err(tag.mistake(format!("{name} has no tests")));
    }
    Ok(Exception { cases: Subset::Listed { name, cases: cases.into() }, expectation: expectation(tag)? })
}
