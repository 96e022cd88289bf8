//! What has been decided by hand for a student's work on an assignment.

use std::collections::{BTreeSet, HashMap};

use rusqlite::{Connection, OptionalExtension, params};

use super::changes::{self, Subject};
use super::{AssignmentId, Database, PersonId};
use crate::marks::{Adjustment, Signed, show_time};

impl Database {
    /// Returns an assignment's adjustments, by person.
    pub fn adjustments_in(&self, assignment: AssignmentId) -> anyhow::Result<HashMap<PersonId, Adjustment>> {
        self.read(|connection| {
            select(connection, "SELECT person, adjustment FROM adjustments WHERE assignment = ?", assignment)
        })
    }

    /// Returns a person's adjustments, by assignment.
    pub fn adjustments_of(&self, person: PersonId) -> anyhow::Result<HashMap<AssignmentId, Adjustment>> {
        self.read(|connection| of_person(connection, person))
    }

    /// Changes an adjustment, and records each difference.
    pub fn adjust(
        &self,
        assignment: AssignmentId,
        person: PersonId,
        by: &str,
        change: impl FnOnce(&mut Adjustment) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.write(|transaction| {
            let query = "SELECT adjustment FROM adjustments WHERE person = ? AND assignment = ?";
            let stored: Option<String> =
                transaction.query_row(query, [person, assignment], |row| row.get(0)).optional()?;
            let old: Adjustment = serde_json::from_str(stored.as_deref().unwrap_or("{}"))?;
            let mut new = old.clone();
            change(&mut new)?;
            store(transaction, assignment, person, &new)?;
            let subject = Subject { assignment: Some(assignment), person: Some(person) };
            differences(&old, &new)
                .iter()
                .try_for_each(|text| changes::record(transaction, by, subject, text))
        })
    }
}

/// Gives one person another's adjustments. Where both have a part of one, the later decision holds.
pub(super) fn merge(connection: &Connection, from: PersonId, into: PersonId) -> anyhow::Result<()> {
    fn later<T>(ours: Option<Signed<T>>, theirs: Option<Signed<T>>) -> Option<Signed<T>> {
        theirs
            .into_iter()
            .chain(ours)
            .max_by_key(|signed| signed.signature.as_ref().map(|signature| signature.at))
    }

    let mut kept = of_person(connection, into)?;
    for (assignment, theirs) in of_person(connection, from)? {
        let Adjustment { due, points, comment, mut groups } = kept.remove(&assignment).unwrap_or_default();
        for (name, given) in theirs.groups {
            let chosen = later(groups.remove(&name), Some(given));
            groups.extend(chosen.map(|points| (name, points)));
        }
        let (due, points, comment) =
            (later(due, theirs.due), later(points, theirs.points), later(comment, theirs.comment));
        store(connection, assignment, into, &Adjustment { due, points, comment, groups })?;
    }
    Ok(())
}

fn of_person(connection: &Connection, person: PersonId) -> anyhow::Result<HashMap<AssignmentId, Adjustment>> {
    select(connection, "SELECT assignment, adjustment FROM adjustments WHERE person = ?", person)
}

fn select(connection: &Connection, query: &str, id: i64) -> anyhow::Result<HashMap<i64, Adjustment>> {
    let entry =
        |row: &rusqlite::Row<'_>| anyhow::Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?)?));
    connection.prepare_cached(query)?.query_and_then([id], entry)?.collect()
}

fn store(
    connection: &Connection,
    assignment: AssignmentId,
    person: PersonId,
    adjustment: &Adjustment,
) -> anyhow::Result<()> {
    let values = params![person, assignment, serde_json::to_string(adjustment)?];
    Ok(connection.execute("REPLACE INTO adjustments VALUES (?, ?, ?)", values).map(drop)?)
}

fn differences(old: &Adjustment, new: &Adjustment) -> Vec<String> {
    let describe = |what: &str, value: &dyn Fn(&Adjustment) -> Option<String>| {
        let now = value(new);
        (value(old) != now)
            .then(|| now.map_or(format!("removed {what}"), |now| format!("set {what} to {now}")))
    };
    let own = [
        describe("the extension", &|it| Some(show_time(it.due.as_ref()?.value.0))),
        describe("the adjustment", &|it| Some(format!("{:+}", it.points.as_ref()?.value))),
        describe("the comment", &|it| Some(format!("“{}”", it.comment.as_ref()?.value))),
    ];
    let groups = BTreeSet::from_iter(old.groups.keys().chain(new.groups.keys())).into_iter();
    let groups = groups.map(|name| describe(name, &|it| Some(it.groups.get(name)?.value.to_string())));
    own.into_iter().chain(groups).flatten().collect()
}
