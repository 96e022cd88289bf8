//! The database's version, and the steps from each version to the next. A released step never changes.

use anyhow::{Context, ensure};
use rusqlite::{Connection, TransactionBehavior};

pub const STEPS: &[&str] = &[include_str!("migrations/1.sql")];
/// "dock" in ASCII.
const APPLICATION_ID: i32 = 0x646f_636b;

/// Changes nothing, so that a database which is refused stays as it was.
pub fn version(connection: &Connection, steps: &[&str]) -> anyhow::Result<usize> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let (version, is_new) = (pragma("user_version")?, pragma("schema_version")? == 0);
    let version = usize::try_from(version).unwrap_or(usize::MAX);
    ensure!(
        version <= steps.len(),
        "it has version {version}, from a newer docket, and this one knows up to {}; upgrade docket",
        steps.len()
    );
    ensure!(is_new || pragma("application_id")? == APPLICATION_ID, "it is not docket's; give another --data");
    Ok(version)
}

/// Takes all the steps that are due, or none.
pub fn migrate(connection: &mut Connection, steps: &[&str]) -> anyhow::Result<()> {
    if version(connection, steps)? == steps.len() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (done, step) in steps.iter().enumerate().skip(version(&transaction, steps)?) {
        transaction
            .execute_batch(step)
            .with_context(|| format!("cannot bring it to version {}", done + 1))?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", steps.len() as i64)?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_taken_once_and_whole_and_never_backwards() {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, STEPS).unwrap();
        connection.execute("INSERT INTO students (name) VALUES ('ann')", []).unwrap();
        let later = [STEPS, &["ALTER TABLE students ADD COLUMN year INTEGER DEFAULT 7"]].concat();

        let error = migrate(&mut connection, &[&later[..], &["NONSENSE"]].concat()).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot bring it to version {}", STEPS.len() + 2));
        assert_eq!(version(&connection, STEPS).unwrap(), STEPS.len());

        migrate(&mut connection, &later).unwrap();
        migrate(&mut connection, &later).unwrap();
        let row =
            connection.query_row("SELECT name || year FROM students", [], |row| row.get::<_, String>(0));
        assert_eq!(row.unwrap(), "ann7");
        assert!(migrate(&mut connection, STEPS).unwrap_err().to_string().contains("from a newer docket"));
    }

    #[test]
    fn another_programs_database_is_left_alone() {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.execute("CREATE TABLE theirs (a)", []).unwrap();
        assert!(migrate(&mut connection, STEPS).unwrap_err().to_string().contains("not docket's"));
    }
}
