//! An assignment's rules, and the changes to them that one student has.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::{Deadline, Opening};
use crate::model::{Signature, Submitted, choose, deserialize_as_typed, did_you_mean};

const MAX_POINTS: f64 = 1e6;
const MAX_COMMENT_CHARS: usize = 5_000;

/// The service stores these as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub title: Option<String>,
    pub opens: Option<Opening>,
    pub due: Option<Deadline>,
    /// Without a penalty, late work does not count.
    pub late_penalty: Option<Percent>,
    pub mark: Policy,
    pub weight: f64,
    /// If set, students learn nothing of the hidden cases' results until their deadline has passed.
    pub hold_back: bool,
    /// If set, unjudged submissions are ignored. Otherwise they withhold a mark that they might change.
    pub skip_unjudged: bool,
    pub submitted: Option<Submitted>,
    pub manual: Vec<ManualGroup>,
}

impl Default for Rules {
    fn default() -> Self {
        let (title, opens, due, late_penalty, mark, hold_back, skip_unjudged, submitted, manual) =
            Default::default();
        Self {
            title,
            opens,
            due,
            late_penalty,
            mark,
            weight: 1.0,
            hold_back,
            skip_unjudged,
            submitted,
            manual,
        }
    }
}

/// A manual group has no cases, and is marked by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManualGroup {
    pub name: String,
    pub points: f64,
}

/// The policy says which of a student's submissions counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    #[default]
    Best,
    Latest,
}

impl FromStr for Policy {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "a way to choose a mark", &[("best", Self::Best), ("latest", Self::Latest)])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percent(pub f64);

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = text.trim_end_matches(['%', ' ']).parse().ok();
        let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
        percent.map(Self).ok_or_else(|| format!("`{text:.40}` is not a percentage from 0 to 100"))
    }
}

deserialize_as_typed!(Policy, Percent);

/// An adjustment is all that has been decided by hand for one student's work. The service stores it as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    pub due: Option<Signed<Deadline>>,
    pub points: Option<Signed<f64>>,
    pub comment: Option<Signed<String>>,
    pub groups: BTreeMap<String, Signed<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signed<T> {
    pub value: T,
    pub signature: Option<Signature>,
}

impl Rules {
    /// Fails if a penalty would be a reward.
    pub fn ensure_fit(&self, is_minimizing: bool) -> anyhow::Result<()> {
        ensure!(
            !is_minimizing || self.late_penalty.is_none(),
            "fewer points are better in this problem, so a late penalty would help; drop `late_penalty`"
        );
        Ok(())
    }

    pub fn check_manual_points(&self, name: &str, points: f64) -> anyhow::Result<()> {
        ensure!(
            !self.manual.is_empty(),
            "no group is marked by hand; give [groups.{name:.40}] `manual = true`"
        );
        let Some(group) = self.manual.iter().find(|group| group.name == name) else {
            let hint = did_you_mean(name, self.manual.iter().map(|group| &*group.name));
            anyhow::bail!("`{name:.40}` is not a group that is marked by hand; {hint}");
        };
        ensure!(
            (0.0..=group.points).contains(&points),
            "{name} takes 0 to {} points, and not {points}",
            group.points
        );
        Ok(())
    }
}

impl Adjustment {
    pub fn check(&self) -> anyhow::Result<()> {
        let is_sane = self.points.iter().all(|points| points.value.abs() <= MAX_POINTS);
        ensure!(is_sane, "an adjustment is at most {MAX_POINTS} points either way");
        let is_short = self.comment.iter().all(|comment| comment.value.chars().count() <= MAX_COMMENT_CHARS);
        ensure!(is_short, "a comment has at most {MAX_COMMENT_CHARS} characters");
        Ok(())
    }
}
