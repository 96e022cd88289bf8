//! Assignments and their rules. A rule is what was last said of it, in the settings or on the page.

use rusqlite::{Connection, params};
use serde_json::{Map, Value};

use super::Database;
use super::changes::{self, Subject};
use crate::marks::{Deadline, Rules, show_time};
use crate::model::Digest;

const SETTINGS: &str = "the settings";

pub type AssignmentId = i64;

pub struct StoredAssignment {
    pub id: AssignmentId,
    /// There are no rules until the settings have once been read.
    pub rules: Option<Rules>,
}

impl Database {
    /// Finds or adds an assignment. Each rule that `configured` changes replaces the stored one, and the others stay.
    pub fn configure(&self, name: &str, configured: Option<&Rules>) -> anyhow::Result<StoredAssignment> {
        self.write(|transaction| {
            let id = find_or_add(transaction, name)?;
            let [before, rules] = stored(transaction, id)?;
            let Some(configured) = configured.filter(|&now| Some(now) != before.as_ref()) else {
                return Ok(StoredAssignment { id, rules });
            };
            let changed = differences(&before.unwrap_or_default(), configured)?;
            let merged = with_changes(&rules.clone().unwrap_or_default(), changed)?;
            let update = "UPDATE assignments SET configured = ? WHERE id = ?";
            transaction.execute(update, params![serde_json::to_string(configured)?, id])?;
            store(transaction, id, rules.as_ref().unwrap_or(&merged), &merged, SETTINGS)?;
            Ok(StoredAssignment { id, rules: Some(merged) })
        })
    }

    pub fn replace_rules(&self, id: AssignmentId, old: &Rules, new: &Rules, by: &str) -> anyhow::Result<()> {
        self.write(|transaction| store(transaction, id, old, new, by))
    }

    /// Takes the results that version 0.1 stored under `old` to be of the edition `new`, so that an upgrade makes none stale.
    pub fn rename_edition(&self, id: AssignmentId, old: Digest, new: Digest) -> anyhow::Result<()> {
        let update = "UPDATE results SET edition = ? WHERE edition = ? AND submission IN (SELECT id FROM submissions WHERE assignment = ?)";
        if old == new {
            Ok(())
        } else {
            self.execute(update, params![new.to_string(), old.to_string(), id]).map(drop)
        }
    }

    /// Lists the names of the assignments that have submissions.
    pub fn used_assignments(&self) -> anyhow::Result<Vec<String>> {
        let query = "SELECT name FROM assignments WHERE EXISTS (SELECT * FROM submissions WHERE assignment = assignments.id)";
        self.read(|connection| {
            Ok(connection
                .prepare_cached(query)?
                .query_map([], |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        })
    }
}

pub(super) fn find_or_add(connection: &Connection, name: &str) -> anyhow::Result<AssignmentId> {
    connection.execute("INSERT OR IGNORE INTO assignments (name) VALUES (?)", [name])?;
    Ok(connection.query_row("SELECT id FROM assignments WHERE name = ?", [name], |row| row.get(0))?)
}

/// Returns what the settings last said, and the rules that hold.
fn stored(connection: &Connection, id: AssignmentId) -> anyhow::Result<[Option<Rules>; 2]> {
    let query = "SELECT configured, rules FROM assignments WHERE id = ?";
    let texts: [Option<String>; 2] =
        connection.query_row(query, [id], |row| Ok([row.get(0)?, row.get(1)?]))?;
    let [configured, rules] = texts.map(|text| text.map(|text| serde_json::from_str(&text)).transpose());
    Ok([configured?, rules?])
}

fn store(
    connection: &Connection,
    id: AssignmentId,
    old: &Rules,
    new: &Rules,
    by: &str,
) -> anyhow::Result<()> {
    connection
        .execute("UPDATE assignments SET rules = ? WHERE id = ?", params![serde_json::to_string(new)?, id])?;
    for (rule, value) in differences(old, new)? {
        let time = value.as_str().and_then(|text| text.parse().ok()).filter(|_| rule != "title");
        let text = match time {
            Some(Deadline(time)) => format!("set {rule} to {}", show_time(time)),
            None if value.is_null() => format!("removed {rule}"),
            None => format!("set {rule} to {value}"),
        };
        changes::record(connection, by, Subject { assignment: Some(id), person: None }, &text)?;
    }
    Ok(())
}

fn fields(rules: &Rules) -> anyhow::Result<Map<String, Value>> {
    Ok(serde_json::from_value(serde_json::to_value(rules)?)?)
}

fn differences(old: &Rules, new: &Rules) -> anyhow::Result<Map<String, Value>> {
    let (old, mut new) = (fields(old)?, fields(new)?);
    new.retain(|rule, value| old.get(rule) != Some(value));
    Ok(new)
}

/// Returns the rules with these of their fields replaced.
pub fn with_changes(rules: &Rules, changed: Map<String, Value>) -> anyhow::Result<Rules> {
    let mut all = fields(rules)?;
    all.extend(changed);
    Ok(serde_json::from_value(all.into())?)
}
