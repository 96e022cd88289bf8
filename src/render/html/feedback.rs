//! A page for one student. It is made only from what [`Disclosure`] lets through.

use std::borrow::Cow;
use std::io::{self, Write};

use askama::Template;

use super::pane;
use super::{STYLE, paragraph, tally};
use crate::model::{CaseResult, Disclosure, Mark, Report, Run, Score, StepKind, Verdict, printable};
use crate::render::{mark, repeats, stats, style, values};

/// Any further failures are listed without their excerpts.
const MAX_EXPLAINED: usize = 50;

#[derive(Template)]
#[template(path = "feedback.html", config = "src/render/html/askama.toml")]
struct Page<'a> {
    name: &'a str,
    entries: &'a [String],
    notes: &'a [String],
    verdict: Verdict,
    meaning: String,
    is_conclusive: bool,
    has_values: bool,
    is_measured: bool,
    mark: String,
    max_mark: f64,
    /// A mark that is only the judged score needs no explaining.
    explained: Option<&'a Mark>,
    is_late: bool,
    /// If set, the run has only the cases that are not hidden.
    is_held_back: bool,
    score: &'a Score,
    hidden_groups: Vec<&'a str>,
    obstacle: Option<&'a CaseResult>,
    visible: &'a [CaseResult],
    failures: &'a [&'a CaseResult],
    failure_count: usize,
    failure_messages: Vec<Cow<'a, str>>,
    hidden: String,
}

pub fn feedback(report: &Report, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let Disclosure { obstacle, mut visible, mut hidden } = Disclosure::of(report, run);
    if obstacle.is_some() {
        (visible, hidden) = Default::default();
    }
    let groups = report.suite.iter().flat_map(|suite| &suite.groups);
    let failures = visible.iter().filter(|case| case.verdict.is_failure() && case.verdict.is_conclusive());
    let failure_count = failures.clone().count();
    let failures: Vec<&CaseResult> = failures.take(MAX_EXPLAINED).collect();
    let page = Page {
        name: &run.name,
        entries: &run.entries,
        notes: &run.notes,
        verdict: run.verdict,
        meaning: stats::meaning(run.verdict, run.cases.iter().map(|case| case.verdict)),
        is_conclusive: run.is_conclusive(),
        has_values: report.objective.is_some(),
        is_measured: visible.iter().any(|case| case.cpu.is_some()),
        mark: stats::mark(run),
        max_mark: run.max_mark(),
        explained: run
            .mark
            .as_ref()
            .filter(|mark| !mark.is_plain() || (mark.score.is_none() && run.is_conclusive())),
        is_held_back: run
            .mark
            .iter()
            .flat_map(|mark| mark.steps_of(StepKind::Judged))
            .any(|step| step.points.is_none())
            && run.is_conclusive()
            && obstacle.is_none(),
        is_late: run.mark.iter().any(|mark| mark.steps_of(StepKind::Late).next().is_some()),
        score: &run.score,
        hidden_groups: groups.filter(|group| group.hidden).map(|group| &*group.name).collect(),
        obstacle,
        failures: &failures,
        failure_count,
        failure_messages: repeats::messages(&failures),
        visible: &visible,
        hidden: tally(hidden.into_iter()),
    };
    page.write_into(out)
}
