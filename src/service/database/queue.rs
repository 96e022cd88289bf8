//! The queue of submissions to judge, in a fair order.
//!
//! Students take turns. A submission's turn is one after its sender's last in the queue, and never before the
//! next turn of all, so it waits for at most two submissions of each other student. Rejudges go last.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::submissions::select;
use super::{AssignmentId, Database, PersonId, Submission, id_list, now_ms};
use crate::model::{Digest, Report, Run, Verdict};

/// A ticket is the right to store one result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub String);

pub struct Job {
    pub id: i64,
    pub ticket: Ticket,
    pub assignment: AssignmentId,
    pub name: String,
    /// The server has crashed this many times while judging the job.
    pub crashes: u32,
}

/// A rejudge covers all of an assignment's submissions, unless its fields narrow it.
#[derive(Clone, Copy, Default)]
pub struct Rejudge {
    pub id: Option<i64>,
    pub person: Option<PersonId>,
    pub only: Option<Subset>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subset {
    Stale,
    Errors,
}

pub struct ResultCounts {
    pub stale: u32,
    pub errors: u32,
    /// This many current results are of work that was tried. Some of those were built, and some earned points.
    pub tried: u32,
    pub built: u32,
    pub scored: u32,
}

pub struct Recorded {
    pub id: i64,
    pub wait: Duration,
}

pub struct QueueHead {
    pub total_length: u32,
    pub submissions: Vec<Submission>,
}

const JOBS: &str = "SELECT submission, ticket, name, crashes, assignment
                    FROM queue CROSS JOIN submissions ON submissions.id = submission JOIN people ON people.id = person";
const REPLACE_RESULT: &str = "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";

fn jobs(connection: &Connection, rest: &str, values: impl rusqlite::Params) -> anyhow::Result<Vec<Job>> {
    let job = |row: &Row<'_>| {
        Ok(Job {
            id: row.get(0)?,
            ticket: Ticket(row.get(1)?),
            name: row.get(2)?,
            crashes: row.get(3)?,
            assignment: row.get(4)?,
        })
    };
    let mut query = connection.prepare_cached(&format!("{JOBS} {rest}"))?;
    Ok(query.query_map(values, job)?.collect::<Result<_, _>>()?)
}

fn count(connection: &Connection, query: &str, values: impl rusqlite::Params) -> anyhow::Result<u32> {
    Ok(connection.prepare_cached(query)?.query_row(values, |row| row.get(0))?)
}

/// Returns the queue's length without rejudges, which must not lock students out.
pub(super) fn length(connection: &Connection) -> anyhow::Result<u32> {
    count(connection, "SELECT count(*) FROM queue WHERE is_out IN (0, 1) AND is_rejudge = 0", [])
}

pub(super) fn length_for(
    connection: &Connection,
    person: PersonId,
    assignment: AssignmentId,
) -> anyhow::Result<u32> {
    let query = "SELECT count(*) FROM submissions JOIN queue ON submission = id WHERE person = ? AND assignment = ? AND NOT is_rejudge";
    count(connection, query, [person, assignment])
}

pub(super) fn enqueue(connection: &Connection, id: i64, person: PersonId) -> anyhow::Result<()> {
    let mut statement = connection.prepare_cached(
        "INSERT INTO queue (submission, joined_ms, is_rejudge, turn) VALUES (?1, ?2, 0, 1 + max(
             coalesce((SELECT max(turn) FROM queue WHERE is_out = 1 AND is_rejudge = 0),
                      (SELECT min(turn) - 1 FROM queue WHERE is_out = 0 AND is_rejudge = 0), 0),
             coalesce((SELECT max(turn) FROM submissions JOIN queue ON submission = id WHERE person = ?3), 0)))",
    )?;
    statement.execute(params![id, now_ms(), person])?;
    Ok(())
}

impl Database {
    /// Takes the next jobs of these assignments. Those of any other wait, and keep their places.
    pub fn take(&self, limit: u32, assignments: &[AssignmentId]) -> anyhow::Result<Vec<Job>> {
        self.write(|transaction| {
            let next = "WHERE is_out = 0 AND assignment IN (SELECT value FROM json_each(?))
                        ORDER BY is_rejudge, turn, submission LIMIT ?";
            let taken = jobs(transaction, next, params![id_list(assignments), limit])?;
            for job in &taken {
                let update = "UPDATE queue SET is_out = 1 WHERE submission = ?";
                transaction.prepare_cached(update)?.execute([job.id])?;
            }
            Ok(taken)
        })
    }

    /// Returns a job to the queue, where it keeps its place and its ticket.
    pub fn requeue(&self, ticket: &Ticket) -> anyhow::Result<()> {
        self.execute("UPDATE queue SET is_out = 0 WHERE ticket = ?", params![ticket.0]).map(drop)
    }

    /// Requeues the jobs that were running when the server crashed.
    pub fn recover(&self) -> anyhow::Result<()> {
        self.execute("UPDATE queue SET is_out = 0, crashes = crashes + 1 WHERE is_out = 1", &[]).map(drop)
    }

    pub fn running_jobs(&self) -> anyhow::Result<Vec<Job>> {
        self.read(|connection| jobs(connection, "WHERE is_out = 1", []))
    }

    pub fn job(&self, ticket: &Ticket) -> anyhow::Result<Option<Job>> {
        self.read(|connection| Ok(jobs(connection, "WHERE ticket = ?", [&ticket.0])?.pop()))
    }

    /// Stores a result in exchange for its ticket. Returns `None` if the ticket has been used or replaced.
    pub fn record(
        &self,
        ticket: &Ticket,
        report: &Report,
        run: &Run,
        edition: Digest,
    ) -> anyhow::Result<Option<Recorded>> {
        let text = serde_json::to_string(report)?;
        let (verdict, edition) = (run.verdict.to_string(), edition.to_string());
        let (score, max_score) = (run.score.score, Some(run.score.max_score).filter(|max| max.is_finite()));
        let is_passed = run.score.graded.unwrap_or(run.verdict) == Verdict::Accepted;
        let open_verdict = report.open_verdict(run).map(|verdict| verdict.to_string());
        self.write(|transaction| {
            let mut redeem = transaction
                .prepare_cached("DELETE FROM queue WHERE ticket = ? RETURNING submission, joined_ms")?;
            let redeemed: Option<(i64, i64)> =
                redeem.query_row([&ticket.0], |row| row.try_into()).optional()?;
            let Some((id, joined)) = redeemed else { return Ok(None) };
            let row = params![
                id,
                verdict,
                score,
                max_score,
                run.is_conclusive(),
                is_passed,
                edition,
                open_verdict,
                run.unusable
            ];
            transaction.prepare_cached(REPLACE_RESULT)?.execute(row)?;
            transaction.prepare_cached("REPLACE INTO reports VALUES (?, ?)")?.execute(params![id, text])?;
            let wait = Duration::from_millis((now_ms() - joined).try_into().unwrap_or(0));
            Ok(Some(Recorded { id, wait }))
        })
    }

    /// Queues submissions again, and returns how many. A running one gets a new ticket, since it may be using old cases.
    pub fn rejudge(
        &self,
        assignment: AssignmentId,
        which: Rejudge,
        edition: Digest,
    ) -> anyhow::Result<usize> {
        let [stale, errors] = [Subset::Stale, Subset::Errors].map(|subset| which.only == Some(subset));
        self.write(|transaction| {
            Ok(transaction.execute(
                "INSERT INTO queue (submission, joined_ms, is_rejudge, turn)
                 SELECT id, ?1, 1, 0 FROM submissions LEFT JOIN results ON submission = id
                 WHERE assignment = ?7 AND (?2 IS NULL OR id = ?2) AND (?3 IS NULL OR person = ?3)
                   AND (NOT ?4 OR edition != ?5) AND (NOT ?6 OR NOT is_settled)
                 ON CONFLICT DO UPDATE SET ticket = lower(hex(randomblob(16))), is_out = 0, crashes = 0",
                params![now_ms(), which.id, which.person, stale, edition.to_string(), errors, assignment],
            )?)
        })
    }

    pub fn queue_head(&self, limit: u32) -> anyhow::Result<QueueHead> {
        let order = "WHERE submissions.id IN (SELECT submission FROM queue ORDER BY is_out DESC, is_rejudge, turn, submission LIMIT ?)
                     ORDER BY is_out DESC, is_rejudge, turn, submissions.id";
        self.read(|connection| {
            let total_length = count(connection, "SELECT count(*) FROM queue", [])?;
            Ok(QueueHead { total_length, submissions: select(connection, order, [limit])? })
        })
    }

    pub fn queue_length(&self) -> anyhow::Result<u32> {
        self.read(length)
    }

    /// Returns how many submissions wait ahead of this one.
    pub fn ahead_of(&self, id: i64) -> anyhow::Result<u32> {
        let query = "SELECT count(*) FROM queue WHERE is_out = 0 AND (is_rejudge, turn, submission) <
                     (SELECT is_rejudge, turn, submission FROM queue WHERE submission = ? AND is_out = 0)";
        self.read(|connection| count(connection, query, [id]))
    }

    pub fn count_results(&self, assignment: AssignmentId, edition: Digest) -> anyhow::Result<ResultCounts> {
        let query = "SELECT count(*) FILTER (WHERE edition != ?1), count(*) FILTER (WHERE NOT is_settled), count(*) FILTER (WHERE is_tried),
                            count(*) FILTER (WHERE is_tried AND verdict != 'CE'), count(*) FILTER (WHERE is_tried AND score != 0)
                     FROM (SELECT *, edition = ?1 AND is_settled AND NOT is_unusable AS is_tried FROM submissions JOIN results ON submission = id)
                     WHERE assignment = ?2 AND id NOT IN (SELECT submission FROM queue)";
        let counts = |row: &Row<'_>| {
            let [stale, errors, tried, built, scored] = [0, 1, 2, 3, 4].map(|column| row.get(column));
            Ok(ResultCounts { stale: stale?, errors: errors?, tried: tried?, built: built?, scored: scored? })
        };
        self.read(|connection| {
            Ok(connection.query_row(query, params![edition.to_string(), assignment], counts)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Limits, Score};
    use crate::service::database::{Name, NewSubmission};

    fn send(database: &Database, names: &str) {
        for name in names.split(' ') {
            let assignment = database.configure("", None).unwrap().id;
            let person = database.person_called_or_new(&Name(name.into())).unwrap().id;
            let new = NewSubmission { assignment, person, file_name: "a.py", idempotency_key: None };
            database.add(new, || Ok(Vec::new()), |_| Ok::<_, ()>(())).unwrap();
        }
    }

    fn finish(database: &Database, job: &Job, score: f64) -> bool {
        let score = Score { score, max_score: 100.0, graded: None, groups: Vec::new() };
        let run = Run::new(job.name.clone(), score, Limits::default(), Vec::new());
        let report = Report::new(vec![run.clone()], true, Default::default(), Vec::new());
        database.record(&job.ticket, &report, &run, Digest::of([""])).unwrap().is_some()
    }

    fn drain(database: &Database, count: usize) -> String {
        let next = |_| {
            let job = database.take(1, &[1]).unwrap().remove(0);
            assert!(finish(database, &job, 0.0));
            job.name
        };
        (0..count).map(next).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn students_take_turns_and_rejudges_wait() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::claim(folder.path()).unwrap();
        send(&database, "old a a a a a");
        assert_eq!(drain(&database, 2), "old a");
        database.rejudge(1, Rejudge { id: Some(1), ..Rejudge::default() }, Digest::of([""])).unwrap();
        send(&database, "b b c");
        assert_eq!(database.ahead_of(9).unwrap(), 2);
        assert_eq!(drain(&database, 8), "a b c a b a a old");
    }

    #[test]
    fn a_ticket_buys_one_result_and_a_rejudge_takes_it_back() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::claim(folder.path()).unwrap();
        let score = || database.submission(1).unwrap().unwrap().result.unwrap().score;
        let rejudge = || {
            database.rejudge(1, Rejudge::default(), Digest::of([""])).unwrap();
            database.take(9, &[1]).unwrap().remove(0)
        };
        send(&database, "a");
        let first = database.take(9, &[1]).unwrap().remove(0);
        assert_eq!([finish(&database, &first, 1.0), finish(&database, &first, 2.0)], [true, false]);
        let (overtaken, last) = (rejudge(), rejudge());
        assert!(!finish(&database, &overtaken, 3.0));
        assert_eq!(score(), 1.0);
        assert!(finish(&database, &last, 4.0));
        assert_eq!(score(), 4.0);
    }
}
