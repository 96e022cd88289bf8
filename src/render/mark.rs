//! The steps of a mark, as people read them.

use super::style;
use crate::marks::show_time;
use crate::model::{Mark, MarkStep, StepKind};

/// Returns what a step adds or takes away. A step that only explains has no figure.
pub fn points(step: &MarkStep) -> String {
    match (step.points, step.kind) {
        (None, _) => "not yet".to_owned(),
        (Some(0.0), StepKind::Extension | StepKind::Adjustment) => String::new(),
        (Some(points @ 0.0), _) | (Some(points), StepKind::Judged) => style::score(points),
        (Some(points), _) if points < 0.0 => format!("−{}", style::score(-points)),
        (Some(points), _) => format!("+{}", style::score(points)),
    }
}

pub fn signature(step: &MarkStep) -> Option<String> {
    step.signature.as_ref().map(|signature| format!("{}, {}", signature.by, show_time(signature.at)))
}

/// Says on one line how a mark came about, unless it is only the judged score.
pub fn explanation(mark: &Mark) -> Option<String> {
    let step = |step: &MarkStep| {
        let detail = if step.detail.is_empty() { String::new() } else { format!(" ({})", step.detail) };
        format!("{} {}", step.title, points(step)).trim_end().to_owned() + &detail
    };
    (!mark.is_plain()).then(|| Vec::from_iter(mark.steps.iter().map(step)).join(", "))
}
