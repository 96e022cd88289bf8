//! The record of every change that was made by hand.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use serde::Serialize;

use super::{AssignmentId, Database, PersonId, now_ms};

/// The administrator's token and the commands belong to no stored person.
pub const ADMINISTRATOR: &str = "the administrator";

#[derive(Serialize)]
pub struct Change {
    pub at: Timestamp,
    pub by: String,
    /// The change was to this student's mark or record.
    pub name: Option<String>,
    pub text: String,
}

/// A subject is what a change was made to.
#[derive(Clone, Copy, Default)]
pub(super) struct Subject {
    pub assignment: Option<AssignmentId>,
    pub person: Option<PersonId>,
}

pub(super) fn record(connection: &Connection, by: &str, subject: Subject, text: &str) -> anyhow::Result<()> {
    let insert = "INSERT INTO changes (at_ms, author, assignment, person, text) VALUES (?, ?, ?, ?, ?)";
    connection.execute(insert, params![now_ms(), by, subject.assignment, subject.person, text])?;
    Ok(())
}

impl Database {
    /// Lists the changes to one assignment, or without one, those to people. The newest comes first.
    pub fn changes(&self, assignment: Option<AssignmentId>) -> anyhow::Result<Vec<Change>> {
        let query = "SELECT at_ms, author, name, text FROM changes LEFT JOIN people ON people.id = person
                     WHERE assignment IS ? ORDER BY changes.id DESC";
        let change = |row: &Row<'_>| {
            let at = Timestamp::from_millisecond(row.get(0)?)?;
            anyhow::Ok(Change { at, by: row.get(1)?, name: row.get(2)?, text: row.get(3)? })
        };
        self.read(|connection| {
            connection.prepare_cached(query)?.query_and_then([assignment], change)?.collect()
        })
    }

    /// Returns a number that grows with every change, even one that another process makes.
    pub fn last_change(&self) -> anyhow::Result<i64> {
        let query = "SELECT coalesce(max(id), 0) FROM changes";
        self.read(|connection| Ok(connection.prepare_cached(query)?.query_row([], |row| row.get(0))?))
    }
}
