//! Makes the database of a server for one problem into one assignment of a course.

use std::path::Path;

use anyhow::{Context, ensure};
use rusqlite::{Transaction, params};

use super::changes::{self, ADMINISTRATOR, Subject};
use super::{AssignmentId, Database, FILE, assignments, back_up, people};

/// Each statement copies one table. `?1` is the assignment, `?2` is added to each submission's id, and `ids` maps people.
const COPIES: [&str; 7] = [
    "INSERT INTO submissions SELECT id + ?2, ?1, ours, file_name, size, digest, received_ms, NULL
     FROM old.submissions JOIN ids ON theirs = person",
    "INSERT INTO files SELECT submission + ?2, bytes FROM old.files",
    "INSERT INTO reports SELECT submission + ?2, report FROM old.reports",
    "INSERT INTO results SELECT submission + ?2, verdict, score, max_score, is_settled, is_passed, edition, open_verdict, is_unusable
     FROM old.results",
    "INSERT INTO queue (submission, joined_ms, is_rejudge, turn) SELECT submission + ?2, joined_ms, is_rejudge, turn FROM old.queue",
    "REPLACE INTO adjustments SELECT ours, ?1, adjustment FROM old.adjustments JOIN ids ON theirs = person",
    "INSERT INTO changes (at_ms, author, assignment, person, text) SELECT at_ms, author, ?1, ours, text
     FROM old.changes LEFT JOIN ids ON theirs = person WHERE assignment IS NOT NULL ORDER BY id",
];

impl Database {
    /// Imports the submissions in `source` as the assignment `name`, and returns how many. The source is only read, unless it is
    /// this database's own folder.
    pub fn import(&self, source: &Path, name: &str) -> anyhow::Result<usize> {
        let is_used = self.used_assignments()?.iter().any(|used| used == name);
        ensure!(!is_used, "{name} has submissions already; import into an assignment that has none");
        if source.canonicalize().ok() == Some(self.folder.canonicalize()?) {
            ensure_one_problem(self)?;
            return self.write(|transaction| rename(transaction, name));
        }
        let folder = tempfile::Builder::new().prefix(".docket-").tempdir_in(&self.folder)?;
        back_up(source, &folder.path().join(FILE))?;
        ensure_one_problem(&Self::open(folder.path())?)?;
        let path = std::path::absolute(folder.path().join(FILE))?;
        // SQLite attaches a database only outside a transaction.
        let writer = self.writer.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        writer.execute("ATTACH CAST(? AS TEXT) AS old", [path.as_os_str().as_encoded_bytes()])?;
        drop(writer);
        self.write(|transaction| copy(transaction, assignments::find_or_add(transaction, name)?))
    }
}

fn ensure_one_problem(source: &Database) -> anyhow::Result<()> {
    let used = source.used_assignments()?;
    ensure!(!used.is_empty(), "it has no submissions");
    ensure!(used.iter().any(String::is_empty), "it is a course's; give the data of a server for one problem");
    Ok(())
}

fn rename(transaction: &Transaction<'_>, name: &str) -> anyhow::Result<usize> {
    let (own, unused) =
        (assignments::find_or_add(transaction, "")?, assignments::find_or_add(transaction, name)?);
    for table in ["adjustments WHERE assignment", "changes WHERE assignment", "assignments WHERE id"] {
        transaction.execute(&format!("DELETE FROM {table} = ?"), [unused])?;
    }
    Ok(transaction.execute("UPDATE assignments SET name = ? WHERE id = ?", params![name, own]).and_then(
        |_| {
            transaction.query_row("SELECT count(*) FROM submissions WHERE assignment = ?", [own], |row| {
                row.get::<_, u32>(0)
            })
        },
    )? as usize)
}

fn copy(transaction: &Transaction<'_>, assignment: AssignmentId) -> anyhow::Result<usize> {
    transaction.execute("CREATE TEMP TABLE ids (theirs INTEGER PRIMARY KEY, ours INTEGER)", [])?;
    let mut query =
        transaction.prepare("SELECT id, name, other_names, identifiers FROM old.people ORDER BY place")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let (id, identity): (i64, _) = (row.get(0)?, people::identity(row)?);
        let known = people::called(transaction, &identity.name).context("cannot tell who is who")?;
        let known = known.filter(|known| known.identity.agrees_with(&identity));
        let mut person = known.map_or_else(|| people::add(transaction, &identity), Ok)?;
        person.identity.absorb(&identity);
        people::store(transaction, person.id, &person.identity)?;
        // A person keeps the first token that they come with.
        let list = "UPDATE people SET (token_hash, is_assistant) = (SELECT token_hash, is_assistant FROM old.people WHERE id = ?1),
                    place = (SELECT coalesce(max(place), 0) + 1 FROM main.people)
                    WHERE id = ?2 AND place IS NULL AND (SELECT place FROM old.people WHERE id = ?1) IS NOT NULL";
        transaction.execute(list, [id, person.id])?;
        transaction.execute("INSERT INTO ids VALUES (?, ?)", [id, person.id])?;
    }
    let last_id = "SELECT coalesce(max(seq), 0) FROM main.sqlite_sequence WHERE name = 'submissions'";
    let values: [i64; 2] = [assignment, transaction.query_row(last_id, [], |row| row.get(0))?];
    let mut counts = Vec::new();
    for sql in COPIES {
        let mut statement = transaction.prepare(sql)?;
        let used = &values[..statement.parameter_count()];
        counts.push(statement.execute(rusqlite::params_from_iter(used))?);
    }
    let subject = Subject { assignment: Some(assignment), person: None };
    changes::record(transaction, ADMINISTRATOR, subject, &format!("imported submissions: {}", counts[0]))?;
    Ok(counts[0])
}
