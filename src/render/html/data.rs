//! The results as the page's script reads them: in columns, with each message and excerpt held once.
//! `model.js` has the same types.

use std::collections::{BTreeMap, HashMap};
use std::io;

use serde::Serialize;

use super::{pane, paragraph};
use crate::model::{CaseResult, Report, ReportKind, Run, Verdict, millis, printable};
use crate::render::{figures, style};

/// Both can stand inside a `<script>` element.
pub struct Embedded {
    pub results: String,
    /// One JSON value a line, so that only those that are looked at are parsed.
    pub details: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    is_class: bool,
    meanings: BTreeMap<Verdict, &'static str>,
    cases: Vec<String>,
    runs: Vec<RunColumns>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RunColumns {
    name: String,
    score: f64,
    mark: String,
    groups: Vec<String>,
    limit_ms: f64,
    verdicts: Vec<Verdict>,
    scores: Vec<f32>,
    cpu_ms: Vec<Option<f32>>,
    memory_kib: Vec<Option<u32>>,
    /// The line of each case's detail.
    details: Vec<usize>,
}

#[derive(Serialize)]
struct Detail {
    message: String,
    /// Their lines.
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
        self.line_of(&Detail { message: paragraph(&case.message), panes })
    }
}

pub fn embedded(report: &Report) -> io::Result<Embedded> {
    let mut details = Details::default();
    let columns = |run: &Run| {
        let (cases, groups) = (run.cases.iter(), run.score.groups.iter());
        Ok(RunColumns {
            name: printable(&run.name),
            score: run.score.score,
            mark: figures::mark(run),
            groups: groups
                .map(|group| {
                    format!("{} {}", printable(&group.name), style::points(group.score, group.max_score))
                })
                .collect(),
            limit_ms: millis(run.limits.time),
            verdicts: cases.clone().map(|case| case.verdict).collect(),
            scores: cases.clone().map(|case| case.score as f32).collect(),
            cpu_ms: cases.clone().map(|case| case.cpu.map(|cpu| millis(cpu) as f32)).collect(),
            memory_kib: cases.clone().map(|case| case.memory_kib).collect(),
            details: cases.map(|case| details.of_case(case)).collect::<io::Result<_>>()?,
        })
    };
    let results = Results {
        is_class: report.command == ReportKind::Grade,
        meanings: report.results().map(|case| (case.verdict, case.verdict.meaning())).collect(),
        cases: report.case_names().map(|name| printable(name)).collect(),
        runs: report.runs.iter().map(columns).collect::<io::Result<_>>()?,
    };
    let mut lines = Vec::from_iter(details.0);
    lines.sort_unstable_by_key(|(_, line)| *line);
    let details = lines.into_iter().map(|(json, _)| json + "\n").collect();
    Ok(Embedded { results: json(&results)?, details })
}

/// Without a `<`, nothing in it can end the element.
fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
