//! Reads an assignment's rules from `[assignment]`, the groups that are marked by hand, and the options.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::Table;
use super::values::Points;
use crate::marks::{Deadline, Opening, Percent, Policy, Rules};
use crate::model::Submitted;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AssignmentTable {
    /// Students see this title in place of the folder's name.
    pub title: Option<String>,
    /// Students see nothing of the assignment before this time. A date alone means the start of that day.
    pub opens: Option<Opening>,
    /// Work that comes after this time is late. A date alone means the end of that day.
    pub due: Option<Deadline>,
    /// Late work loses this percentage of its score for each day begun. Without it, late work does not count.
    pub late_penalty: Option<Percent>,
    /// Say which of a student's submissions counts.
    pub mark: Option<Policy>,
    /// The assignment has this weight in the course's total.
    pub weight: Option<Points>,
    /// Keep the hidden cases' results from each student until their deadline. A course does so by default.
    pub hold_back: Option<bool>,
    /// Take only programs, or only outputs.
    pub submitted: Option<Submitted>,
}

impl AssignmentTable {
    /// Returns the file's rules as these options change them. They are read apart from the problem, which may be broken.
    pub fn laid_over(&self, path: Option<&Path>, is_in_a_course: bool) -> anyhow::Result<Rules> {
        let Table { assignment: file, manual_groups: manual, .. } =
            path.map(Table::read).transpose()?.unwrap_or_default();
        let rules = Rules {
            title: file.title,
            opens: file.opens,
            due: self.due.or(file.due),
            late_penalty: self.late_penalty.or(file.late_penalty),
            mark: self.mark.or(file.mark).unwrap_or_default(),
            weight: file.weight.map_or(1.0, |Points(weight)| weight),
            hold_back: file.hold_back.unwrap_or(is_in_a_course),
            skip_unjudged: false,
            submitted: self.submitted.or(file.submitted),
            manual,
        };
        let check = || {
            let is_in_order = rules.opens.zip(rules.due).is_none_or(|(opens, due)| opens.0 < due.0);
            ensure!(is_in_order, "the assignment is due before it opens; change `opens` or `due`");
            Ok(())
        };
        check().with_context(|| path.unwrap_or(super::DEFAULT_FILE.as_ref()).display().to_string())?;
        Ok(rules)
    }
}
