//! Turns a class's submissions into strategies, one for each row of the gradebook.
//!
//! `entries` finds what was handed in, `labels` reads who sent each entry, `work` says what it holds,
//! `matching` finds the sender on the `roster`, and `rows` gives everyone a row. Each ambiguity on
//! the way becomes a note. A platform's `worksheet` is a roster that takes the marks back.

mod adjustments;
mod class;
mod copies;
mod entries;
mod labels;
mod lookalikes;
mod matching;
mod names;
mod notes;
mod roster;
mod rows;
mod work;
mod worksheet;

use anyhow::{bail, ensure};

use crate::model::{Group, Note, shell};
use crate::problem::{Check, Problem};
pub use adjustments::Adjustments;
pub use class::{Class, ClassFiles, NamedEntry, moodle_participants};
pub use copies::notes_on_copies;
pub use entries::OwnFiles;
pub use labels::Context;
#[cfg(any(test, fuzzing))]
pub use labels::by_sender;
pub use names::plain_words;
pub use roster::{Identifier, Identity, PlatformId, Roster};
pub use work::accepted;
pub use worksheet::{Column, Worksheet};

/// Refuses unit tests that can only be the submission's own, with which a student would set their own mark.
pub fn ensure_teachers_tests(problem: &Problem) -> anyhow::Result<()> {
    let line = problem.check.unit_tests.as_deref().filter(|_| problem.program.support.is_none());
    let is_outside = |line: &str| {
        line.contains("PROGRAM")
            || shell::words(line)
                .iter()
                .any(|word| word.starts_with('/') && !word.starts_with("/dev/") && !word.contains("/bin/"))
    };
    if line.is_some_and(|line| !is_outside(line)) {
        bail!(
            "each submission would be graded by its own tests; put yours in a folder, and give that as --support"
        )
    }
    Ok(())
}

/// Warns if each submission says itself how good its output is. The teacher's own driver may be what says it.
pub fn own_values_warning(problem: &Problem) -> Option<Note> {
    let warning = "a program can print its own value, so a student can claim any mark; give --scorer";
    let Check { checkers, interactor, .. } = &problem.check;
    let has_jury = !checkers.is_empty() || interactor.is_some();
    problem
        .check
        .relative()
        .filter(|values| values.scorer.is_none() && !has_jury)
        .map(|_| Note::warning(warning))
}

/// Refuses a filter that cuts into a group: a case that is not run earns nothing, and a mark would not show why.
pub fn ensure_complete_groups(groups: &[Group]) -> anyhow::Result<()> {
    if let Some(Group { name, .. }) = groups.iter().find(|group| group.members.len() < group.size) {
        bail!(
            "the filter leaves out cases of the group {name}, so there are no whole marks; drop the filter, or change the group"
        )
    }
    Ok(())
}

/// Refuses a problem whose scores are no share of a best one, and so cannot be scaled to a platform's points.
pub fn ensure_scalable(problem: &Problem, groups: &[Group]) -> anyhow::Result<()> {
    let best = groups.last().filter(|last| last.is_root()).map(|root| root.points);
    let best = best.or_else(|| groups.iter().map(|group| group.points).reduce(|sum, points| sum + points));
    ensure!(
        !problem.is_minimizing && best.is_none_or(|best| best.is_finite() && best > 0.0),
        "this problem has no best score to scale its marks by; give it groups with points"
    );
    Ok(())
}
