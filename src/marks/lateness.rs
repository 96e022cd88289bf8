//! How late a piece of work is, and what that costs.

use jiff::Timestamp;

use super::{Adjustment, Deadline, Percent, Rules};
use crate::model::{MarkStep, StepKind};

const DAY_MS: u64 = 24 * 60 * 60 * 1000;

/// This is what is known of when work was handed in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sent {
    #[default]
    Unknown,
    At(Timestamp),
    /// A course platform says this, by its own deadline.
    InTime,
    /// A course platform says this, and may say how many days had begun.
    Late {
        days: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lateness {
    /// This many days had begun since the deadline. If that is unknown, one is charged.
    days: Option<u64>,
    per_day: Option<Percent>,
}

impl Rules {
    /// Returns a student's own deadline. An extension never makes it earlier, even after the class's has moved or gone.
    pub fn due_for(&self, adjustment: &Adjustment) -> Option<Deadline> {
        self.due.map(|due| adjustment.due.as_ref().map_or(due, |own| own.value.max(due)))
    }

    pub fn minds_lateness(&self) -> bool {
        self.due.is_some() || self.late_penalty.is_some()
    }

    pub fn lateness(&self, sent: Sent, adjustment: &Adjustment) -> Option<Lateness> {
        let own_due = self.due_for(adjustment);
        let days = match sent {
            Sent::At(time) => Some(days_begun(own_due?.0, time)),
            Sent::Late { .. }
                if self.due.is_none() && (adjustment.due.is_some() || self.late_penalty.is_none()) =>
            {
                return None;
            }
            Sent::Late { days } if own_due == self.due => days,
            // Only the days that surely lie beyond the extension are charged.
            Sent::Late { days } => Some(days?.saturating_sub(days_begun(self.due?.0, own_due?.0))),
            Sent::Unknown | Sent::InTime => return None,
        };
        (days != Some(0)).then_some(Lateness { days, per_day: self.late_penalty })
    }
}

impl Lateness {
    /// Returns the percentage of the score that is lost.
    pub fn percent(self) -> f64 {
        self.per_day.map_or(100.0, |Percent(each)| (each * self.days.unwrap_or(1) as f64).min(100.0))
    }

    pub fn counts(self) -> bool {
        self.percent() < 100.0
    }

    pub(super) fn step(self) -> MarkStep {
        let detail = match (self.days, self.per_day) {
            (_, None) => "after the deadline, so it does not count".to_owned(),
            (None, Some(Percent(each))) => format!("by an unknown time, so one day is charged, at {each}%"),
            (Some(1), Some(Percent(each))) => format!("1 day begun, at {each}% a day"),
            (Some(days), Some(Percent(each))) => format!("{days} days begun, at {each}% a day"),
        };
        MarkStep { percent: Some(self.percent()), ..MarkStep::new(StepKind::Late, "Late", detail, None) }
    }
}

fn days_begun(from: Timestamp, to: Timestamp) -> u64 {
    u64::try_from(to.as_millisecond() - from.as_millisecond()).unwrap_or(0).div_ceil(DAY_MS)
}
