//! Turns scores into marks, for `grade`, the service's page and every download alike.
//!
//! A mark is the judged score, plus the groups that are marked by hand, less a share of both for lateness,
//! plus any adjustment. `rules` holds what the teacher decides, and `choice` picks one of several submissions.

mod choice;
mod lateness;
mod rules;
#[cfg(test)]
mod tests;
mod time;

use crate::model::{Mark, MarkStep, StepKind, rounded};
pub use choice::Attempt;
pub use lateness::{Lateness, Sent};
pub use rules::{Adjustment, ManualGroup, Percent, Policy, Rules, Signed};
pub use time::{Deadline, Opening, show_time};

/// A result is what became of the work that counts for a student.
#[derive(Clone, Copy)]
pub struct WorkResult {
    /// There is no score until the work has been judged.
    pub score: Option<f64>,
    pub max_score: f64,
    pub sent: Sent,
    /// If set, there is nothing to mark by hand either.
    pub is_absent: bool,
}

impl Rules {
    pub fn mark(&self, work: WorkResult, adjustment: &Adjustment) -> Mark {
        let lateness = self.lateness(work.sent, adjustment);
        let needs_marking = !work.is_absent && lateness.is_none_or(|late| late.counts());
        let out_of = |most: f64| if most.is_finite() { format!("out of {most}") } else { String::new() };
        let detail = if work.is_absent { "nothing counts".to_owned() } else { out_of(work.max_score) };
        let mut steps = vec![MarkStep::new(StepKind::Judged, "Judged", detail, work.score)];
        steps.extend(self.manual.iter().map(|group| {
            let given = adjustment.groups.get(&group.name);
            let mut points = given.map(|given| given.value).or((!needs_marking).then_some(0.0));
            let mut detail = format!("marked by hand, {}", out_of(group.points));
            // The group may have been worth more when it was marked.
            if let Some(too_many) = points.take_if(|points| *points > group.points) {
                detail += &format!("; to be marked again, since it was given {too_many}");
            }
            let signature = given.and_then(|given| given.signature.clone());
            MarkStep { signature, ..MarkStep::new(StepKind::Manual, &group.name, detail, points) }
        }));
        steps.extend(adjustment.due.iter().map(|Signed { value, signature }| {
            let is_void = self.due.is_some_and(|due| due >= *value);
            let remark = if is_void { ", which is no later than everyone's deadline" } else { "" };
            let detail = format!("until {}{remark}", show_time(value.0));
            MarkStep {
                signature: signature.clone(),
                ..MarkStep::new(StepKind::Extension, "Extension", detail, Some(0.0))
            }
        }));
        steps.extend(lateness.map(|late| late.step()));
        steps.extend(adjustment.step());
        let by_hand: f64 = self.manual.iter().map(|group| group.points).sum();
        Mark::new(steps, rounded(work.max_score + by_hand))
    }
}

impl Adjustment {
    fn step(&self) -> Option<MarkStep> {
        let Self { points, comment, .. } = self;
        let title = if points.is_some() { "Adjustment" } else { comment.as_ref().map(|_| "Comment")? };
        let signatures = points.iter().map(|it| &it.signature).chain(comment.iter().map(|it| &it.signature));
        let signature = signatures.flatten().max_by_key(|signature| signature.at).cloned();
        let detail = comment.as_ref().map(|comment| comment.value.clone()).unwrap_or_default();
        let points = points.as_ref().map_or(0.0, |points| points.value);
        Some(MarkStep { signature, ..MarkStep::new(StepKind::Adjustment, title, detail, Some(points)) })
    }
}

/// A weighted mark is one assignment's part in a total.
pub struct Weighted<'a> {
    pub mark: &'a Mark,
    pub weight: f64,
}

/// Returns the weighted mean of the marks, in percent. There is none while one that has weight is missing.
pub fn total<'a>(marks: impl Iterator<Item = Weighted<'a>>) -> Option<f64> {
    let (mut sum, mut weights) = (0.0, 0.0);
    for Weighted { mark, weight } in marks.filter(|one| one.weight > 0.0) {
        sum += weight * 100.0 * mark.score? / mark.max_score;
        weights += weight;
    }
    Some(rounded(sum / weights)).filter(|total| total.is_finite())
}
