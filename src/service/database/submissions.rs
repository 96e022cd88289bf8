//! Submissions, their files and their results.

use anyhow::bail;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Damaged, Database, Ticket, now_ms, queue};
use crate::model::{Digest, Report, Run, Verdict};
use crate::service::edition::Upload;

pub struct Submission {
    pub id: i64,
    pub name: String,
    pub file_name: String,
    pub size: i64,
    pub received: Timestamp,
    /// A submission has a ticket only while it is in the queue.
    pub ticket: Option<Ticket>,
    pub mark: Option<Mark>,
}

pub struct Mark {
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: Option<f64>,
    pub is_settled: bool,
    pub is_passed: bool,
    pub edition: Digest,
}

impl Submission {
    pub fn settled(&self) -> Option<&Mark> {
        self.mark.as_ref().filter(|mark| mark.is_settled)
    }
}

#[derive(Default)]
pub struct Filter<'a> {
    pub name: Option<&'a str>,
    pub before_id: Option<i64>,
    pub limit: Option<u32>,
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
    "SELECT id, name, file_name, size, received_ms, ticket, verdict, score, max_score, is_settled, is_passed, edition
     FROM submissions LEFT JOIN queue ON queue.submission = id LEFT JOIN results ON results.submission = id";

pub(super) fn select(
    connection: &Connection,
    rest: &str,
    values: impl rusqlite::Params,
) -> anyhow::Result<Vec<Submission>> {
    connection.prepare_cached(&format!("{SELECT} {rest}"))?.query_and_then(values, submission)?.collect()
}

fn submission(row: &Row<'_>) -> anyhow::Result<Submission> {
    let mark = |verdict: String| {
        anyhow::Ok(Mark {
            verdict: serde_json::from_value(verdict.into())?,
            score: row.get(7)?,
            max_score: row.get(8)?,
            is_settled: row.get(9)?,
            is_passed: row.get(10)?,
            edition: row.get::<_, String>(11)?.parse().map_err(anyhow::Error::msg)?,
        })
    };
    Ok(Submission {
        id: row.get(0)?,
        name: row.get(1)?,
        file_name: row.get(2)?,
        size: row.get(3)?,
        received: Timestamp::from_millisecond(row.get(4)?)?,
        ticket: row.get::<_, Option<String>>(5)?.map(Ticket),
        mark: row.get::<_, Option<String>>(6)?.map(mark).transpose()?,
    })
}

fn digest_of(file_name: &str, bytes: &[u8]) -> String {
    Digest::of([file_name.as_bytes(), bytes]).to_string()
}

/// This many submissions are queued: in all, and of one student's own.
pub struct Waiting {
    pub all: u32,
    pub own: u32,
}

impl Database {
    /// Stores a submission and queues it, in one step. `read` is called only in its turn, so that waiting uploads
    /// cost no memory. `admit` is asked unless this is a repeat.
    pub fn add<E>(
        &self,
        key: Option<&str>,
        read: impl FnOnce() -> anyhow::Result<Upload>,
        admit: impl FnOnce(Waiting) -> Result<(), E>,
    ) -> anyhow::Result<Admission<E>> {
        let received = now_ms();
        self.write(|transaction| {
            let Upload { name, file_name, bytes } = read()?;
            let digest = digest_of(&file_name, &bytes);
            let earlier = "SELECT id, digest = ?3 FROM submissions WHERE name = ?1 AND idempotency_key = ?2";
            let mut earlier = transaction.prepare_cached(earlier)?;
            match earlier.query_row(params![name, key, digest], |row| row.try_into()).optional()? {
                Some((id, true)) => return Ok(Admission::Repeated(id)),
                Some((_, false)) => return Ok(Admission::KeyTaken),
                None => {}
            }
            let (all, own) = (queue::length(transaction)?, queue::length_for(transaction, &name)?);
            if let Err(refusal) = admit(Waiting { all, own }) {
                return Ok(Admission::Refused(refusal));
            }
            let id = transaction
                .prepare_cached(
                    "INSERT INTO submissions (name, file_name, size, digest, received_ms, idempotency_key)
                     VALUES (?, ?, ?, ?, ?, ?)",
                )?
                .insert(params![name, file_name, bytes.len() as i64, digest, received, key])?;
            transaction.execute("INSERT INTO files VALUES (?, ?)", params![id, bytes])?;
            queue::enqueue(transaction, id, &name)?;
            Ok(Admission::New(id))
        })
    }

    pub fn submission(&self, id: i64) -> anyhow::Result<Option<Submission>> {
        self.read(|connection| Ok(select(connection, "WHERE id = ?", [id])?.pop()))
    }

    /// Lists the matching submissions, newest first.
    pub fn submissions(&self, filter: &Filter<'_>) -> anyhow::Result<Vec<Submission>> {
        let whose = if filter.name.is_some() { "name = ?1" } else { "?1 IS NULL" };
        let values =
            params![filter.name, filter.before_id.unwrap_or(i64::MAX), filter.limit.map_or(-1, i64::from)];
        self.read(|connection| {
            select(connection, &format!("WHERE {whose} AND id < ?2 ORDER BY id DESC LIMIT ?3"), values)
        })
    }

    pub fn upload(&self, id: i64) -> anyhow::Result<Upload> {
        let query = "SELECT name, file_name, bytes, digest FROM submissions JOIN files ON submission = id WHERE id = ?";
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
        let query = "SELECT CAST(report AS BLOB), score FROM results WHERE submission = ?";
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
