//! The routes that describe the assignments, and the one that changes their rules.

use std::sync::Arc;

use axum::Json;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::extract::JsonBody;
use super::{ApiError, Call, Caller, Reply};
use crate::marks::{Deadline, ManualGroup, Opening, Percent, Policy, Rules};
use crate::model::{Mark, Note, NoteKind};
use crate::service::database::{Refusal, Submission, Subset, with_changes};
use crate::service::marks::{StudentMark, total};
use crate::service::views::{Brief, Viewpoint};
use crate::service::{Assignment, statement};

/// The others are set only in the settings.
const CHANGEABLE_RULES: [&str; 5] = ["due", "late_penalty", "mark", "hold_back", "skip_unjudged"];

/// The staff are warned once this many submissions have been judged, and all have scored 0.
const SUSPICIOUS_ZEROS: u32 = 5;

#[derive(Serialize)]
struct AssignmentView<'a> {
    name: &'a str,
    title: &'a str,
    opens: Option<Opening>,
    open: bool,
    /// A student gets their own deadline.
    due: Option<Deadline>,
    late_penalty: Option<Percent>,
    mark: Policy,
    weight: f64,
    hold_back: bool,
    skip_unjudged: bool,
    manual: &'a [ManualGroup],
    paused: bool,
    /// Only a student gets `own`, and only the staff get `notices`.
    own: Option<OwnView>,
    notices: Vec<Notice>,
}

#[derive(Serialize)]
struct OwnView {
    submissions: usize,
    counted: Option<Brief>,
    mark: Mark,
    held_back: bool,
}

#[derive(Serialize)]
struct Notice {
    text: String,
    /// A rejudge of these results would fix what the notice is about.
    rejudge: Option<Subset>,
}

pub async fn me(call: Call) -> Reply<Json<Value>> {
    let role = match (&call.caller, call.caller.student()) {
        (Caller::Admin, _) => "admin",
        (_, Some(_)) => "student",
        (_, None) => "assistant",
    };
    let mut me = json!({
        "role": role,
        "name": (call.caller != Caller::Admin).then(|| call.caller.name()),
        "course": call.is_of_the_course(),
        "upload_limit": call.api.quotas.upload_bytes,
    });
    if !call.is_of_the_course() {
        let only = details(&call, &call.assignment()?, false)?;
        ["mark", "submitted", "limits", "cases", "hidden_cases"]
            .iter()
            .for_each(|&key| me[key] = only[key].clone());
        (me["deadline"], me["counted"]) = (only["due"].clone(), only["own"]["counted"].clone());
    }
    Ok(Json(me))
}

pub async fn list(call: Call) -> Reply<Json<Value>> {
    let (service, assignments) = (&call.api.service, call.assignments()?);
    let own = call.caller.student().map(|student| service.own_marks(student.id, &assignments)).transpose()?;
    let own_of = |index: usize| own.as_ref().map(|own| &own[index]);
    let views = assignments
        .iter()
        .enumerate()
        .map(|(index, assignment)| view(&call, assignment, own_of(index), true));
    let views = views.collect::<Reply<Vec<_>>>()?;
    // A student's total so far leaves out what they cannot see yet, and what they still have time to start.
    let so_far = views.iter().map(|view| {
        let is_past = view.due.is_some_and(|due| due.0 < Timestamp::now());
        view.own
            .as_ref()
            .filter(|own| own.mark.score.is_some() && (own.submissions > 0 || is_past))
            .map(|own| &own.mark)
    });
    let notes = if own.is_some() { Vec::new() } else { service.course_notes()? };
    let notices = Vec::from_iter(notes.into_iter().map(|note| Notice { text: note.text, rejudge: None }));
    Ok(Json(json!({ "total": total(&assignments, so_far), "assignments": views, "notices": notices })))
}

pub async fn one(call: Call) -> Reply<Json<Value>> {
    Ok(Json(details(&call, &call.assignment()?, true)?))
}

pub async fn change_rules(call: Call, JsonBody(changes): JsonBody<Map<String, Value>>) -> Reply<Json<Value>> {
    if let Some(rule) = changes.keys().find(|rule| !CHANGEABLE_RULES.contains(&rule.as_str())) {
        return Err(ApiError::bad_request(format!(
            "`{rule:.40}` cannot be set here; the choices are {}",
            CHANGEABLE_RULES.join(", ")
        )));
    }
    call.slot()?.change_rules(|assignment| {
        let is_minimizing = assignment.edition()?.problem.is_minimizing;
        let fitting = |rules: Rules| rules.ensure_fit(is_minimizing).map(|()| rules);
        let rules = with_changes(&assignment.rules, changes).and_then(fitting);
        let rules = rules.map_err(|error| Refusal::Invalid(error.to_string()))?;
        call.api.service.database.replace_rules(
            assignment.id,
            &assignment.rules,
            &rules,
            call.caller.name(),
        )?;
        Ok(rules)
    })?;
    one(call).await
}

fn details(call: &Call, assignment: &Arc<Assignment>, has_notices: bool) -> Reply<Value> {
    let (service, student) = (&call.api.service, call.caller.student());
    let own = student.map(|student| service.own_mark(student.id, assignment)).transpose()?;
    let mut details = json!(view(call, assignment, own.as_ref(), has_notices)?);
    details["statement"] = json!(assignment.statement);
    details["statement_html"] = json!(assignment.statement.as_deref().map(statement::html));
    details["submitted"] = json!(assignment.rules.submitted);
    (details["limits"], details["wanted"]) = Default::default();
    (details["cases"], details["hidden_cases"]) = (json!([]), 0.into());
    if let Some(edition) = &assignment.edition {
        let names = edition.suite.cases.iter().map(|case| &case.name);
        let cases = Vec::from_iter(names.filter(|case| student.is_none() || !edition.hidden.contains(*case)));
        // Workers may have languages that this machine lacks.
        let languages = if service.has_cluster { &edition.languages } else { edition.installed_languages() };
        details["wanted"] = edition.wanted(languages).into();
        details["limits"] = json!(edition.problem.limits());
        (details["hidden_cases"], details["cases"]) =
            ((edition.suite.cases.len() - cases.len()).into(), json!(cases));
    }
    Ok(details)
}

fn view<'a>(
    call: &Call,
    assignment: &'a Arc<Assignment>,
    own: Option<&StudentMark>,
    has_notices: bool,
) -> Reply<AssignmentView<'a>> {
    let Rules { opens, due, late_penalty, mark, hold_back, skip_unjudged, ref manual, .. } = assignment.rules;
    let own_view = |own: &StudentMark| {
        let viewpoint =
            Viewpoint { assignment, adjustment: &own.adjustment, audience: call.caller.audience() };
        let is_usable = |one: &&Submission| one.result.as_ref().is_none_or(|result| !result.is_unusable);
        let latest = own.submissions.iter().rfind(is_usable);
        let held_back = viewpoint.holds_back() && latest.is_some();
        // Which submission is the best would tell how each did on the hidden cases.
        let counted = if held_back { latest.filter(|_| mark == Policy::Latest) } else { own.counted() };
        OwnView {
            submissions: own.submissions.len(),
            counted: counted.map(|submission| call.api.service.brief(submission, viewpoint)),
            mark: if held_back { viewpoint.mark(own.mark.clone()) } else { own.mark.clone() },
            held_back,
        }
    };
    Ok(AssignmentView {
        name: &assignment.name,
        title: assignment.title(),
        opens,
        open: assignment.is_open(),
        due: own.map_or(due, |own| assignment.rules.due_for(&own.adjustment)),
        late_penalty,
        mark,
        weight: assignment.weight(),
        hold_back,
        skip_unjudged,
        manual,
        paused: assignment.error.is_some(),
        own: own.map(own_view),
        notices: if own.is_none() && has_notices { notices(call, assignment)? } else { Vec::new() },
    })
}

fn notices(call: &Call, assignment: &Assignment) -> Reply<Vec<Notice>> {
    let plain = |text| Notice { text, rejudge: None };
    let mut notices = Vec::from_iter(
        assignment.error.iter().map(|error| plain(format!("judging waits until this is fixed: {error}"))),
    );
    let Some(edition) = &assignment.edition else { return Ok(notices) };
    notices.extend(
        edition.notes().filter(|note| note.kind == NoteKind::Warning).map(|Note { text, .. }| plain(text)),
    );
    if assignment.weight() != assignment.rules.weight && call.api.service.course.folder.is_some() {
        notices.push(plain("it is left out of the total, since it has no best score".to_owned()));
    }
    let counts = call.api.service.database.count_results(assignment.id, edition.digest)?;
    // A fault in a driver cannot be told from a student's, except by its meeting everyone.
    if counts.tried > 0 && counts.built == 0 && edition.problem.program.folders().next().is_some() {
        notices.push(plain("no submission compiles, so look at the files that you add to each".to_owned()));
    } else if counts.tried >= SUSPICIOUS_ZEROS && counts.scored == 0 {
        notices
            .push(plain("no submission has earned a point, so look at the cases and the checker".to_owned()));
    }
    let fixable = [
        (
            counts.stale,
            "results that are out of date, since the cases or the settings have changed",
            Subset::Stale,
        ),
        (counts.errors, "submissions that could not be judged", Subset::Errors),
    ];
    let fixable = fixable.into_iter().filter(|(count, ..)| *count > 0);
    notices.extend(
        fixable.map(|(count, text, only)| Notice { text: format!("{text}: {count}"), rejudge: Some(only) }),
    );
    Ok(notices)
}
