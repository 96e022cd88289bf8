//! The results as the page's script reads them: in columns, with each message and excerpt held once.
//! `model.js` has the same types.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use serde::Serialize;

use super::{pane, paragraph, side};
use crate::model::{CaseResult, GroupResult, Objective, Report, ReportKind, Run, Verdict, millis, printable};
use crate::render::{changes, mark, stats, style, values};

/// Both fields are safe inside a `<script>` element.
pub struct Embedded {
    pub results: String,
    /// This holds one JSON value a line, so that the page parses only those that it shows.
    pub details: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    is_class: bool,
    meanings: BTreeMap<Verdict, &'static str>,
    cases: Vec<String>,
    objective: Option<Objective>,
    /// This column, like each run's values, is empty unless outputs have values.
    best: Vec<Option<f64>>,
    data_names: Vec<String>,
    data_left_out: usize,
    changes: Vec<Change>,
    runs: Vec<RunColumns>,
}

#[derive(Serialize)]
struct Change {
    title: &'static str,
    cases: Vec<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RunColumns {
    name: String,
    side: Option<&'static str>,
    score: Option<f64>,
    mark: String,
    /// This says how the mark came about, unless it is only the judged score.
    explanation: Option<String>,
    groups: Vec<String>,
    limit_ms: f64,
    verdicts: Vec<Verdict>,
    scores: Vec<f32>,
    values: Vec<Option<f64>>,
    /// Each of the data's names has a column.
    data: Vec<Vec<Option<f64>>>,
    cpu_ms: Vec<Option<f32>>,
    memory_kib: Vec<Option<u32>>,
    /// Each case's [`Detail`] is on this line of [`Embedded::details`].
    details: Vec<usize>,
}

#[derive(Serialize)]
struct Detail {
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    titles: Vec<String>,
    /// Each pane is on this line of [`Embedded::details`].
    panes: Vec<usize>,
}

#[derive(Default)]
struct Details(HashMap<String, usize>);

impl Details {
    fn line_of(&mut self, value: &impl Serialize) -> io::Result<usize> {
        let next = self.0.len();
        Ok(*self.0.entry(json(value)?).or_insert(next))
    }

    fn of_case(&mut self, case: &CaseResult) -> io::Result<usize> {
        let panes = case.excerpts.iter().flat_map(|excerpts| pane::panes(excerpts));
        let panes = panes.map(|pane| self.line_of(&pane)).collect::<io::Result<_>>()?;
        let titles = case.excerpts.iter().flat_map(|excerpts| pane::titles(excerpts)).collect();
        let description = case.description.as_deref().map(printable);
        self.line_of(&Detail { message: paragraph(&case.message), description, titles, panes })
    }
}

pub fn embedded(report: &Report) -> io::Result<Embedded> {
    let mut details = Details::default();
    let group_points = |GroupResult { name, score, max_score, .. }: &GroupResult| {
        format!("{} {}", printable(name), style::points(*score, *max_score))
    };
    let (data_names, has_values) = (values::data_names(report), report.objective.is_some());
    let best_of = |index: usize| report.runs.iter().rev().find_map(|run| run.cases[index].best);
    let columns = |(index, run): (usize, &Run)| {
        let cases = run.cases.iter();
        Ok(RunColumns {
            name: printable(&run.name),
            side: side(report, index),
            score: run.marked(),
            mark: stats::mark(run),
            explanation: run.mark.as_ref().and_then(mark::explanation).map(|text| printable(&text)),
            groups: run.score.groups.iter().map(group_points).collect(),
            limit_ms: millis(run.limits.time),
            verdicts: cases.clone().map(|case| case.verdict).collect(),
            scores: cases.clone().map(|case| case.score as f32).collect(),
            values: cases.clone().filter(|_| has_values).map(|case| case.value).collect(),
            data: data_names
                .iter()
                .map(|&name| cases.clone().map(|case| case.data.get(name).copied()).collect())
                .collect(),
            cpu_ms: cases.clone().map(|case| case.cpu.map(|cpu| millis(cpu) as f32)).collect(),
            memory_kib: cases.clone().map(|case| case.memory_kib).collect(),
            details: cases.map(|case| details.of_case(case)).collect::<io::Result<_>>()?,
        })
    };
    let change = |changes::Change { title, names, .. }| {
        let names: HashSet<_> = names.iter().collect();
        let cases = report.case_names().enumerate().filter(|(_, name)| names.contains(name));
        Change { title, cases: cases.map(|(index, _)| index).collect() }
    };
    let results = Results {
        is_class: report.command == ReportKind::Grade,
        meanings: report.results().map(|case| (case.verdict, case.verdict.meaning())).collect(),
        cases: report.case_names().map(|name| printable(name)).collect(),
        objective: report.objective,
        best: (0..report.case_names().len()).filter(|_| has_values).map(best_of).collect(),
        data_names: data_names.iter().map(|name| printable(name)).collect(),
        data_left_out: values::count_data_names(report) - data_names.len(),
        changes: report.comparison.iter().flat_map(changes::changes).map(change).collect(),
        runs: report.runs.iter().enumerate().map(columns).collect::<io::Result<_>>()?,
    };
    let mut lines = Vec::from_iter(details.0);
    lines.sort_unstable_by_key(|(_, line)| *line);
    let details = lines.into_iter().map(|(json, _)| json + "\n").collect();
    Ok(Embedded { results: json(&results)?, details })
}

/// Escapes every `<`, so that nothing in the JSON can end its `<script>` element.
fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
