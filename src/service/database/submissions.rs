//! Submissions, their files and their results.

use anyhow::bail;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::changes::{self, Subject};
use super::{AssignmentId, Damaged, Database, PersonId, Ticket, id_list, now_ms, queue};
use crate::model::{Digest, Report, Run, Verdict};
use crate::service::edition::Upload;

pub struct Submission {
    pub id: i64,
    pub assignment: AssignmentId,
    pub person: PersonId,
    pub name: String,
    pub file_name: String,
    pub size: i64,
    pub received: Timestamp,
    /// A submission has a ticket only while it is in the queue.
    pub ticket: Option<Ticket>,
    pub result: Option<StoredResult>,
}

/// This is as much of a result as lists and marks need.
pub struct StoredResult {
    pub verdict: Verdict,
    /// This is the verdict on the cases that were not hidden.
    pub open_verdict: Option<Verdict>,
    pub score: f64,
    pub max_score: Option<f64>,
    pub is_settled: bool,
    pub is_passed: bool,
    pub is_unusable: bool,
    pub edition: Digest,
}

impl Submission {
    pub fn settled(&self) -> Option<&StoredResult> {
        self.result.as_ref().filter(|result| result.is_settled)
    }
}

#[derive(Default)]
pub struct Filter<'a> {
    pub assignments: &'a [AssignmentId],
    pub people: Option<&'a [PersonId]>,
    pub before_id: Option<i64>,
    pub limit: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct NewSubmission<'a> {
    pub assignment: AssignmentId,
    pub person: PersonId,
    pub file_name: &'a str,
    pub idempotency_key: Option<&'a str>,
}

pub enum Admission<E> {
    New(i64),
    /// The same file came with the same key before.
    Repeated(i64),
    /// A different file came with the same key before.
    KeyTaken,
    Refused(E),
}

const SELECT: &str =
    "SELECT submissions.id, assignment, person, name, file_name, size, received_ms, ticket,
            verdict, open_verdict, score, max_score, is_settled, is_passed, is_unusable, edition
     FROM submissions CROSS JOIN people ON people.id = person
     LEFT JOIN queue ON queue.submission = submissions.id LEFT JOIN results ON results.submission = submissions.id";

pub(super) fn select(
    connection: &Connection,
    rest: &str,
    values: impl rusqlite::Params,
) -> anyhow::Result<Vec<Submission>> {
    connection.prepare_cached(&format!("{SELECT} {rest}"))?.query_and_then(values, submission)?.collect()
}

fn submission(row: &Row<'_>) -> anyhow::Result<Submission> {
    let verdict = |column: usize| {
        let text: Option<String> = row.get(column)?;
        anyhow::Ok(text.map(|text| serde_json::from_value(text.into())).transpose()?)
    };
    let result = |own_verdict: Verdict| {
        anyhow::Ok(StoredResult {
            verdict: own_verdict,
            open_verdict: verdict(9)?,
            score: row.get(10)?,
            max_score: row.get(11)?,
            is_settled: row.get(12)?,
            is_passed: row.get(13)?,
            is_unusable: row.get(14)?,
            edition: row.get::<_, String>(15)?.parse().map_err(anyhow::Error::msg)?,
        })
    };
    Ok(Submission {
        id: row.get(0)?,
        assignment: row.get(1)?,
        person: row.get(2)?,
        name: row.get(3)?,
        file_name: row.get(4)?,
        size: row.get(5)?,
        received: Timestamp::from_millisecond(row.get(6)?)?,
        ticket: row.get::<_, Option<String>>(7)?.map(Ticket),
        result: verdict(8)?.map(result).transpose()?,
    })
}

/// Deletes the submissions that have this value in `column`, with all that belongs to them.
pub(super) fn delete(connection: &Connection, column: &str, value: i64) -> anyhow::Result<()> {
    for table in ["files", "queue", "results", "reports"] {
        let delete = format!(
            "DELETE FROM {table} WHERE submission IN (SELECT id FROM submissions WHERE {column} = ?)"
        );
        connection.execute(&delete, [value])?;
    }
    Ok(connection.execute(&format!("DELETE FROM submissions WHERE {column} = ?"), [value]).map(drop)?)
}

fn digest_of(file_name: &str, bytes: &[u8]) -> String {
    Digest::of([file_name.as_bytes(), bytes]).to_string()
}

/// This many submissions are queued: in all, and of one student's own in one assignment.
pub struct Waiting {
    pub all: u32,
    pub own: u32,
}

impl Database {
    /// Stores a submission and queues it, in one step. `read` is called only in its turn, so that waiting uploads
    /// cost no memory. `admit` is asked unless this is a repeat.
    pub fn add<E>(
        &self,
        new: NewSubmission<'_>,
        read: impl FnOnce() -> anyhow::Result<Vec<u8>>,
        admit: impl FnOnce(Waiting) -> Result<(), E>,
    ) -> anyhow::Result<Admission<E>> {
        let received = now_ms();
        self.write(|transaction| {
            let (NewSubmission { assignment, person, file_name, idempotency_key: key }, bytes) = (new, read()?);
            let digest = digest_of(file_name, &bytes);
            let earlier = "SELECT id, digest = ? FROM submissions WHERE person = ? AND assignment = ? AND idempotency_key = ?";
            let mut earlier = transaction.prepare_cached(earlier)?;
            match earlier.query_row(params![digest, person, assignment, key], |row| row.try_into()).optional()? {
                Some((id, true)) => return Ok(Admission::Repeated(id)),
                Some((_, false)) => return Ok(Admission::KeyTaken),
                None => {}
            }
            let (all, own) = (queue::length(transaction)?, queue::length_for(transaction, person, assignment)?);
            if let Err(refusal) = admit(Waiting { all, own }) {
                return Ok(Admission::Refused(refusal));
            }
            let id = transaction
                .prepare_cached(
                    "INSERT INTO submissions (assignment, person, file_name, size, digest, received_ms, idempotency_key)
                     VALUES (?, ?, ?, ?, ?, ?, ?)",
                )?
                .insert(params![assignment, person, file_name, bytes.len() as i64, digest, received, key])?;
            transaction.execute("INSERT INTO files VALUES (?, ?)", params![id, bytes])?;
            queue::enqueue(transaction, id, person)?;
            Ok(Admission::New(id))
        })
    }

    pub fn submission(&self, id: i64) -> anyhow::Result<Option<Submission>> {
        self.read(|connection| Ok(select(connection, "WHERE submissions.id = ?", [id])?.pop()))
    }

    /// Lists the matching submissions, newest first.
    pub fn submissions(&self, filter: &Filter<'_>) -> anyhow::Result<Vec<Submission>> {
        let whose = if filter.people.is_some() {
            "person IN (SELECT value FROM json_each(?1))"
        } else {
            "?1 IS NULL"
        };
        // The sign keeps SQLite from an index that would make it sort many rows to return a few.
        let which = match filter {
            Filter { assignments: [_], people: None, .. } => "assignment = ?2 ->> 0",
            _ => "+assignment IN (SELECT value FROM json_each(?2))",
        };
        let (before, limit) = (filter.before_id.unwrap_or(i64::MAX), filter.limit.map_or(-1, i64::from));
        let values = params![filter.people.map(id_list), id_list(filter.assignments), before, limit];
        let rest = format!(
            "WHERE {whose} AND {which} AND submissions.id < ?3 ORDER BY submissions.id DESC LIMIT ?4"
        );
        self.read(|connection| select(connection, &rest, values))
    }

    pub fn delete_submission(&self, submission: &Submission, by: &str) -> anyhow::Result<()> {
        let Submission { id, assignment, person, file_name, .. } = submission;
        self.write(|transaction| {
            delete(transaction, "id", *id)?;
            let subject = Subject { assignment: Some(*assignment), person: Some(*person) };
            changes::record(transaction, by, subject, &format!("deleted submission {id}, {file_name}"))
        })
    }

    pub fn upload(&self, id: i64) -> anyhow::Result<Upload> {
        let query =
            "SELECT name, file_name, bytes, digest FROM submissions JOIN files ON submission = submissions.id
                     JOIN people ON people.id = person WHERE submissions.id = ?";
        let found: Option<(String, String, Vec<u8>, String)> = self.read(|connection| {
            Ok(connection.prepare_cached(query)?.query_row([id], |row| row.try_into()).optional()?)
        })?;
        match found {
            Some((name, file_name, bytes, digest)) if digest == digest_of(&file_name, &bytes) => {
                Ok(Upload { name, file_name, bytes })
            }
            _ => bail!(Damaged(format!(
                "the stored file of submission {id} is damaged; ask for it again, or restore a backup"
            ))),
        }
    }

    /// Returns a submission's report. The score is stored twice, and the result is damaged unless both agree.
    pub fn report(&self, id: i64) -> anyhow::Result<Option<Report>> {
        let query = "SELECT CAST(report AS BLOB), score FROM results JOIN reports USING (submission) WHERE submission = ?";
        let found: Option<(Vec<u8>, f64)> = self.read(|connection| {
            Ok(connection.prepare_cached(query)?.query_row([id], |row| row.try_into()).optional()?)
        })?;
        let Some((json, score)) = found else { return Ok(None) };
        let agrees = |run: &Run| (run.score.score - score).abs() <= 1e-9 * score.abs();
        match serde_json::from_slice::<Report>(&json) {
            Ok(report) if report.runs.iter().all(agrees) => Ok(Some(report)),
            _ => bail!(Damaged(format!("the result of submission {id} is damaged; rejudge it"))),
        }
    }
}
