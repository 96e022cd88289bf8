//! The gradebook. A mark that is not known yet is left empty, so that no sum takes it for a zero.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use super::sheet::{heading, name_cell, paragraph, writer};
use crate::model::{MarkStep, Report, Run, StepKind, Verdict};

const OWN_COLUMNS: [&str; 3] = ["name", "verdict", "score"];

/// A column is there only if some mark has a step of its kind.
struct StepColumn {
    heading: &'static str,
    kind: StepKind,
    cell: fn(&MarkStep) -> String,
}

const STEP_COLUMNS: [StepColumn; 3] = [
    StepColumn { heading: "late", kind: StepKind::Late, cell: |step| figure(step.points) },
    StepColumn { heading: "points", kind: StepKind::Adjustment, cell: |step| figure(step.points) },
    StepColumn { heading: "comment", kind: StepKind::Adjustment, cell: |step| paragraph(&step.detail) },
];

pub fn gradebook(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let runs = || report.runs.iter();
    // The service's marks may be from before its groups were changed.
    let mut seen = HashSet::new();
    let groups = runs().flat_map(group_points).map(|group| group.name).filter(|name| seen.insert(*name));
    let groups = Vec::from_iter(groups);
    let is_used = |column: &&StepColumn| runs().any(|run| steps(run, column.kind).next().is_some());
    let columns = Vec::from_iter(STEP_COLUMNS.iter().filter(is_used));
    let own = Vec::from_iter(OWN_COLUMNS.into_iter().chain(columns.iter().map(|column| column.heading)));

    let mut sheet = writer(out);
    let mut headings = Vec::from_iter(own.iter().map(|&name| name.to_owned()));
    let after_score = OWN_COLUMNS.len()..OWN_COLUMNS.len();
    headings.splice(after_score, groups.iter().map(|name| heading(name, &own, " (group)")));
    sheet.write_record(headings)?;
    for run in runs() {
        let has_verdict = run.is_conclusive() || run.verdict == Verdict::JudgeError;
        let verdict = if has_verdict { run.verdict } else { Verdict::Skipped };
        let earned = HashMap::<_, _>::from_iter(group_points(run).map(|it| (it.name, it.points)));
        let of_groups = groups.iter().map(|name| figure(earned.get(name).copied().flatten()));
        let of_steps = columns.iter().map(|column| steps(run, column.kind).map(column.cell).collect());
        let first = [name_cell(&run.name), verdict.to_string(), figure(run.marked())];
        sheet.write_record(first.into_iter().chain(of_groups).chain(of_steps))?;
    }
    sheet.flush()
}

/// A row has a mark for each of a course's assignments.
pub struct CourseRow<'a> {
    pub name: &'a str,
    pub marks: Vec<Option<f64>>,
    pub total: Option<f64>,
}

pub fn course_gradebook(
    assignments: &[&str],
    rows: &mut dyn Iterator<Item = CourseRow<'_>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut sheet, own @ [name, total]) = (writer(out), ["name", "total"]);
    let headings = assignments.iter().map(|assignment| heading(assignment, &own, " (assignment)"));
    sheet.write_record([name.to_owned()].into_iter().chain(headings).chain([total.to_owned()]))?;
    for CourseRow { name, marks, total } in rows {
        sheet.write_record(
            [name_cell(name)].into_iter().chain(marks.into_iter().chain([total]).map(figure)),
        )?;
    }
    sheet.flush()
}

struct GroupPoints<'a> {
    name: &'a str,
    points: Option<f64>,
}

fn group_points(run: &Run) -> impl Iterator<Item = GroupPoints<'_>> {
    let (judged, is_conclusive) = (run.score.groups.iter(), run.is_conclusive());
    let judged = judged
        .map(move |group| GroupPoints { name: &group.name, points: is_conclusive.then_some(group.score) });
    judged.chain(
        steps(run, StepKind::Manual).map(|step| GroupPoints { name: &step.title, points: step.points }),
    )
}

fn steps(run: &Run, kind: StepKind) -> impl Iterator<Item = &MarkStep> {
    run.mark.iter().flat_map(move |mark| mark.steps_of(kind))
}

fn figure(points: Option<f64>) -> String {
    points.map(|points| points.to_string()).unwrap_or_default()
}
