//! The staff's routes that show marks as JSON, and the one that changes a mark by hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::extract::JsonBody;
use super::{ApiError, Call, Reply};
use crate::marks::{Adjustment, Deadline, Signed};
use crate::model::Signature;
use crate::service::database::{Person, Refusal};
use crate::service::marks::StudentMark;
use crate::service::views::{Audience, Viewpoint};
use crate::service::{Assignment, block_in_place};

/// A part that is left out stays as it is, and one that is `null` is removed.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AdjustmentChange {
    #[serde(deserialize_with = "present")]
    due: Option<Option<Deadline>>,
    #[serde(deserialize_with = "present")]
    points: Option<Option<f64>>,
    #[serde(deserialize_with = "present")]
    comment: Option<Option<String>>,
    groups: BTreeMap<String, Option<f64>>,
}

fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

pub async fn of_course(call: Call) -> Reply<Json<Value>> {
    let assignments = call.fresh_assignments()?;
    let rows = block_in_place(|| call.api.service.course_rows(&assignments))?;
    let names = Vec::from_iter(assignments.iter().map(|assignment| &assignment.name));
    Ok(Json(json!({ "assignments": names, "students": rows })))
}

pub async fn of_assignment(call: Call) -> Reply<Json<Value>> {
    let (service, assignment) = (&call.api.service, call.fresh_assignment()?);
    let students = service.database.students()?;
    let marks = block_in_place(|| service.class_marks(&assignment, &students))?;
    let rows = Vec::from_iter(
        students.iter().zip(&marks).map(|(student, own)| row(&call, &assignment, student, own)),
    );
    Ok(Json(json!({ "students": rows, "changes": service.database.changes(Some(assignment.id))? })))
}

pub async fn adjust(call: Call, JsonBody(change): JsonBody<AdjustmentChange>) -> Reply<Json<Value>> {
    let (service, assignment) = (&call.api.service, call.assignment()?);
    let student = service.database.known_person(&call.name()?)?;
    if student.is_assistant {
        return Err(ApiError::bad_request(format!("{} is an assistant, and has no marks", student.name())));
    }
    let signature = Signature { by: call.caller.name().to_owned(), at: Timestamp::now() };
    service.database.adjust(assignment.id, student.id, &signature.by, |adjustment| {
        let checked = change.apply(adjustment, &assignment, &signature);
        Ok(checked.map_err(|error| Refusal::Invalid(error.to_string()))?)
    })?;
    Ok(Json(row(&call, &assignment, &student, &service.own_mark(student.id, &assignment)?)))
}

impl AdjustmentChange {
    fn apply(
        self,
        adjustment: &mut Adjustment,
        assignment: &Assignment,
        signature: &Signature,
    ) -> anyhow::Result<()> {
        /// A value that is given again keeps its first signature.
        fn set<T: PartialEq>(part: &mut Option<Signed<T>>, change: Option<Option<T>>, signature: &Signature) {
            if let Some(new) = change.filter(|new| new.as_ref() != part.as_ref().map(|old| &old.value)) {
                *part = new.map(|value| Signed { value, signature: Some(signature.clone()) });
            }
        }

        let Self { due, points, comment, groups } = self;
        set(&mut adjustment.due, due, signature);
        set(&mut adjustment.points, points, signature);
        set(
            &mut adjustment.comment,
            comment.map(|text| text.filter(|text| !text.trim().is_empty())),
            signature,
        );
        for (name, points) in groups {
            points.iter().try_for_each(|&points| assignment.rules.check_manual_points(&name, points))?;
            let mut part = adjustment.groups.remove(&name);
            set(&mut part, Some(points), signature);
            adjustment.groups.extend(part.map(|part| (name, part)));
        }
        adjustment.check()
    }
}

fn row(call: &Call, assignment: &Arc<Assignment>, student: &Person, own: &StudentMark) -> Value {
    let viewpoint = Viewpoint { assignment, adjustment: &own.adjustment, audience: Audience::Staff };
    let Adjustment { due, points, comment, groups } = &own.adjustment;
    json!({
        "name": student.name(),
        "submissions": own.submissions.len(),
        "counted": own.counted().map(|submission| call.api.service.brief(submission, viewpoint)),
        "mark": own.mark,
        "due": due.as_ref().map(|due| due.value),
        "points": points.as_ref().map(|points| points.value),
        "comment": comment.as_ref().map(|comment| &comment.value),
        "groups": BTreeMap::from_iter(groups.iter().map(|(name, points)| (name, points.value))),
    })
}
