//! The staff's downloads, which are those of `docket grade`.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::extract::SheetBody;
use super::{ApiError, Call, HTML, JSON, Reply, rendered};
use crate::bundle::Entry;
use crate::grade::{Class, Column, NamedEntry, PlatformId, Roster, Worksheet, ensure_scalable};
use crate::marks::{Deadline, Policy};
use crate::model::{Note, Report, Run};
use crate::render::{self, CourseRow};
use crate::service::class::MismatchedRuns;
use crate::service::database::Person;
use crate::service::{Assignment, block_in_place};

const CSV: &str = "text/csv; charset=utf-8";
const ZIP: &str = "application/zip";

/// These parameters override the stored rules, for one download.
#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleParams {
    mark: Option<Policy>,
    deadline: Option<Deadline>,
    skip_unjudged: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnParam {
    column: Option<String>,
}

type RuleQuery = Result<Query<RuleParams>, QueryRejection>;

impl RuleParams {
    fn applied_to(&self, assignment: &Assignment) -> Assignment {
        let mut rules = assignment.rules.clone();
        rules.mark = self.mark.unwrap_or(rules.mark);
        rules.due = self.deadline.or(rules.due);
        rules.skip_unjudged = self.skip_unjudged.unwrap_or(rules.skip_unjudged);
        Assignment { rules, ..assignment.clone() }
    }
}

pub async fn gradebook(call: Call, query: RuleQuery) -> Reply {
    let params = query?.0;
    if !call.is_of_the_course() {
        let report = class(&call, &params, MismatchedRuns::Kept)?.report;
        return attachment("gradebook.csv", CSV, |out| {
            out.write_all(render::BYTE_ORDER_MARK).and_then(|()| render::gradebook(&report, out))
        });
    }
    let assignments =
        Vec::from_iter(call.fresh_assignments()?.iter().map(|one| params.applied_to(one).into()));
    let rows = block_in_place(|| call.api.service.course_rows(&assignments))?;
    let names = Vec::from_iter(assignments.iter().map(|assignment| &*assignment.name));
    let mut rows = rows.iter().map(|row| CourseRow {
        name: &row.name,
        marks: row.marks.iter().map(|mark| mark.as_ref()?.score).collect(),
        total: row.total,
    });
    attachment("gradebook.csv", CSV, |out| {
        out.write_all(render::BYTE_ORDER_MARK).and_then(|()| render::course_gradebook(&names, &mut rows, out))
    })
}

pub async fn page(call: Call, query: RuleQuery) -> Reply {
    let report = class(&call, &query?.0, MismatchedRuns::Aligned)?.report;
    rendered(HTML, |out| Ok(render::html(&report, out)?))
}

pub async fn json(call: Call, query: RuleQuery) -> Reply {
    let report = class(&call, &query?.0, MismatchedRuns::Aligned)?.report;
    rendered(JSON, |out| Ok(render::json(&report, out)?))
}

pub async fn fill(
    call: Call,
    query: Result<Query<ColumnParam>, QueryRejection>,
    SheetBody(text): SheetBody,
) -> Reply<Json<Value>> {
    let (assignment, asked) = (call.assignment()?, query?.0.column.filter(|column| !column.is_empty()));
    let edition = assignment.edition()?;
    let column = Column { asked: asked.as_deref(), title: Some(assignment.title()) };
    let sheet = ensure_scalable(&edition.problem, &edition.suite.groups)
        .and_then(|()| Worksheet::parse(&text, column));
    let sheet =
        sheet.map_err(|error| ApiError::bad_request(format!("cannot fill in the sheet: {error:#}")))?;
    let class = class(&call, &RuleParams::default(), MismatchedRuns::Kept)?;
    let runs = class.runs_of(&sheet.roster)?;
    let filled = sheet.fill(&runs).map_err(anyhow::Error::from)?;
    let listed: HashSet<&String> = runs.iter().flatten().map(|run| &run.name).collect();
    let is_left_out = |run: &&Run| !run.entries.is_empty() && !listed.contains(&run.name);
    let left_out = Vec::from_iter(class.report.runs.iter().filter(is_left_out).map(|run| &run.name));
    let stale = Vec::from_iter(class.report.runs.iter().filter(|run| run.is_stale()).map(|run| &run.name));
    let own_notes = [
        Note::warning("handed in work, but have no row in the sheet").about(&left_out),
        Note::warning("judged on other cases or settings than today's, until a rejudge").about(&stale),
    ];
    let notes = Vec::from_iter(filled.notes.into_iter().chain(own_notes.into_iter().flatten()));
    Ok(Json(json!({ "csv": String::from_utf8_lossy(&filled.csv), "notes": notes })))
}

/// Packs everyone's feedback. With Moodle's worksheet as the body, the pages get the names that Moodle imports.
pub async fn feedback(call: Call, SheetBody(text): SheetBody) -> Reply {
    let class = class(&call, &RuleParams::default(), MismatchedRuns::Aligned)?;
    let mut participants = HashMap::new();
    if !text.is_empty() {
        let roster = Roster::of_moodle(&text).map_err(|error| ApiError::bad_request(format!("{error:#}")))?;
        for (person, run) in roster.people.iter().zip(class.runs_of(&roster)?) {
            if let (Some(PlatformId::Moodle(id)), Some(run)) = (&person.platform_id, run) {
                participants.insert(run.name.clone(), id.clone());
            }
        }
    }
    attachment("feedback.zip", ZIP, |out| render::feedback_zip(&class.report, &participants, out))
}

/// Packs the sources that count, in a folder for each student.
pub async fn sources(call: Call) -> Reply {
    let (service, assignment) = (&call.api.service, call.assignment()?);
    let edition = assignment.edition()?;
    let marks = service.class_marks(&assignment, &service.database.students()?)?;
    let uploads = marks.iter().filter_map(|own| own.counted()).map(|counted| {
        let upload = service.database.upload(counted.id)?;
        anyhow::Ok(NamedEntry { name: upload.name, entry: Entry::uploaded(upload.file_name, &upload.bytes) })
    });
    let uploads = uploads.collect::<anyhow::Result<_>>()?;
    attachment("sources.zip", ZIP, |out| {
        render::zip(&mut Class::of_uploads(uploads, edition.submitted, edition.setup()).sources(), out)
    })
}

/// The report has a run for each of the students.
struct ClassReport {
    students: Vec<Person>,
    report: Report,
}

fn class(call: &Call, params: &RuleParams, mismatched: MismatchedRuns) -> Reply<ClassReport> {
    let (service, assignment) = (&call.api.service, params.applied_to(&*call.fresh_assignment()?));
    let students = service.database.students()?;
    Ok(ClassReport {
        report: block_in_place(|| service.class(&assignment, &students, mismatched))?,
        students,
    })
}

impl ClassReport {
    /// Finds the run of each person on a platform's sheet.
    fn runs_of(&self, roster: &Roster) -> Reply<Vec<Option<&Run>>> {
        let found =
            roster.identify(&Vec::from_iter(self.students.iter().map(|student| &student.identity)), true);
        let runs =
            Vec::from_iter(found.iter().map(|one| one.is_sure.then(|| &self.report.runs[one.candidates[0]])));
        let nobody = "the sheet names none of the students here; under blind marking it has no names, so reveal them in Moodle first";
        if runs.iter().any(Option::is_some) { Ok(runs) } else { Err(ApiError::bad_request(nobody)) }
    }
}

fn attachment(
    name: &str,
    kind: &'static str,
    render: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Reply {
    let file = rendered(kind, |out| Ok(render(out)?))?;
    Ok(([(header::CONTENT_DISPOSITION, format!("attachment; filename={name}"))], file).into_response())
}
