//! Gradescope's `results.json`, for one student. A hidden case gives only its verdict and its points, to the staff.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;

use super::html::pane_titles;
use super::style::paragraph;
use crate::model::{
    CaseResult, Disclosure, Excerpt, Mark, Report, Run, SharedSort, StepKind, Verdict, printable, rounded,
};

const NO_MARK: &str = "There is no mark yet, through no fault of yours. Tell your teacher.";

/// Without any score, Gradescope reports that the autograder failed, and gives no zero.
#[derive(Serialize)]
struct Results {
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    output: String,
    output_format: &'static str,
    stdout_visibility: &'static str,
    tests: Vec<Test>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    name_format: &'static str,
    #[serde(flatten)]
    points: Option<Points>,
    status: &'static str,
    output: String,
    output_format: &'static str,
    visibility: &'static str,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Points {
    score: f64,
    max_score: f64,
}

pub fn gradescope(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let [run] = &report.runs[..] else {
        return Err(io::Error::other(format!(
            "it is for one submission, and there are {}",
            report.runs.len()
        )));
    };
    let Disclosure { obstacle, visible, .. } = Disclosure::of(report, run);
    let (hidden_names, shares, score) = (report.hidden_cases(), shares(report, run), score(run));
    let test = |case: &CaseResult, name, output, visibility| Test {
        name,
        name_format: "text",
        points: shares.get(&case.name).copied(),
        status: if case.verdict == Verdict::Accepted { "passed" } else { "failed" },
        output,
        output_format: "text",
        visibility,
    };
    let shown = visible.iter().map(|case| {
        let output = if obstacle.is_some() { case.verdict.meaning().to_owned() } else { details(case) };
        test(case, printable(&case.name), output, "visible")
    });
    let mut hidden = Vec::from_iter(run.cases.iter().filter(|case| hidden_names.contains(&case.name)));
    hidden.order_by_key(|case| case.verdict);
    let hidden = hidden.into_iter().zip(1..).map(|(case, number): (_, usize)| {
        test(case, format!("Hidden case {number}"), case.verdict.meaning().to_owned(), "hidden")
    });

    // A step's points would tell what the hidden cases earned.
    let steps = run.mark.iter().flat_map(|mark| &mark.steps).filter(|step| step.kind != StepKind::Judged);
    let lines = score.is_none().then(|| NO_MARK.to_owned()).into_iter();
    let lines = lines.chain(steps.map(|step| format!("{}: {}", step.title, step.detail)));
    let lines = lines.chain(run.notes.iter().cloned()).chain(obstacle.map(|case| case.message.clone()));
    let results = Results {
        score,
        output: paragraph(&Vec::from_iter(lines).join("\n")),
        output_format: "text",
        stdout_visibility: "hidden",
        tests: shown.chain(hidden).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &results)?;
    writeln!(out)
}

/// A group that is still to be marked by hand counts for nothing, since Gradescope has its own rubric for that.
fn score(run: &Run) -> Option<f64> {
    let Some(Mark { mut steps, max_score, .. }) = run.mark.clone() else { return run.settled_score() };
    steps.retain(|step| step.kind != StepKind::Manual || step.points.is_some());
    Mark::new(steps, max_score).score
}

/// Divides each outermost group's points among its cases, since Gradescope knows no groups.
fn shares<'a>(report: &Report, run: &'a Run) -> HashMap<&'a Arc<str>, Points> {
    let mut shares = HashMap::<_, Points>::new();
    if run.settled_score().is_none() || !run.score.max_score.is_finite() {
        return shares;
    }
    let mut divide = |cases: Vec<&'a CaseResult>, whole: Points| {
        let earned: f64 = cases.iter().map(|case| case.score).sum();
        for case in &cases {
            let share = shares.entry(&case.name).or_default();
            share.score =
                rounded(share.score + if earned > 0.0 { whole.score * case.score / earned } else { 0.0 });
            share.max_score = rounded(share.max_score + whole.max_score / cases.len() as f64);
        }
    };
    let groups = report.suite.as_ref().map_or(&[][..], |suite| &suite.groups);
    for (group, result) in groups.iter().zip(&run.score.groups) {
        if group.parent().is_none_or(|parent| groups[parent].is_root()) {
            let cases = group.members.iter().map(|&case| &run.cases[case]).collect();
            divide(cases, Points { score: result.score, max_score: result.max_score });
        }
    }
    if run.score.groups.is_empty() {
        divide(run.cases.iter().collect(), Points { score: run.score.score, max_score: run.score.max_score });
    }
    shares
}

fn details(case: &CaseResult) -> String {
    let lines = [Some(case.verdict.meaning()), case.description.as_deref(), Some(&case.message)];
    let mut lines =
        Vec::from_iter(lines.into_iter().flatten().filter(|line| !line.is_empty()).map(paragraph));
    if let Some(excerpts) = &case.excerpts {
        let texts = [&excerpts.input, &excerpts.answer, &excerpts.output].map(|excerpt| {
            let Excerpt { before, marked, after, more, .. } = excerpt;
            [before.as_str(), marked.as_deref().unwrap_or_default(), after, if *more { "\n…" } else { "" }]
                .concat()
        });
        let panes = pane_titles(excerpts).into_iter().zip(texts);
        lines.extend(panes.map(|(title, text)| format!("\n{title}:\n{}", paragraph(&text))));
    }
    lines.join("\n")
}
