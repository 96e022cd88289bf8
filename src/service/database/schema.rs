//! The database's version, and the migrations between versions. A released migration never changes.

use anyhow::{Context, ensure};
use rusqlite::{Connection, TransactionBehavior};

pub const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];
/// The application id spells "dock" in ASCII.
const APPLICATION_ID: i32 = 0x646f_636b;

/// Returns the schema's version. It only reads, so that a database which is refused stays as it was.
pub fn version(connection: &Connection, migrations: &[&str]) -> anyhow::Result<usize> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let (version, is_new) = (pragma("user_version")?, pragma("schema_version")? == 0);
    let version = usize::try_from(version).unwrap_or(usize::MAX);
    ensure!(
        version <= migrations.len(),
        "it has version {version}, from a newer docket, and this one knows up to {}; upgrade docket",
        migrations.len()
    );
    ensure!(is_new || pragma("application_id")? == APPLICATION_ID, "it is not docket's; give another --data");
    Ok(version)
}

/// Applies all the pending migrations in one transaction.
pub fn migrate(connection: &mut Connection, migrations: &[&str]) -> anyhow::Result<()> {
    if version(connection, migrations)? == migrations.len() {
        return Ok(());
    }
    // A table that others refer to can be rebuilt only while references are not enforced.
    connection.pragma_update(None, "foreign_keys", false)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (done, migration) in migrations.iter().enumerate().skip(version(&transaction, migrations)?) {
        let failure = || format!("cannot bring it to version {}", done + 1);
        transaction.execute_batch(migration).with_context(failure)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_taken_once_and_whole_and_never_backwards() {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, MIGRATIONS).unwrap();
        connection.execute("INSERT INTO people (name) VALUES ('ann')", []).unwrap();
        let later = [MIGRATIONS, &["ALTER TABLE people ADD COLUMN year INTEGER DEFAULT 7"]].concat();

        let error = migrate(&mut connection, &[&later[..], &["NONSENSE"]].concat()).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot bring it to version {}", MIGRATIONS.len() + 2));
        assert_eq!(version(&connection, MIGRATIONS).unwrap(), MIGRATIONS.len());

        migrate(&mut connection, &later).unwrap();
        migrate(&mut connection, &later).unwrap();
        let row = connection.query_row("SELECT name || year FROM people", [], |row| row.get::<_, String>(0));
        assert_eq!(row.unwrap(), "ann7");
        let error = migrate(&mut connection, MIGRATIONS).unwrap_err();
        assert!(error.to_string().contains("from a newer docket"));
    }

    #[test]
    fn another_programs_database_is_left_alone() {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.execute("CREATE TABLE theirs (a)", []).unwrap();
        assert!(migrate(&mut connection, MIGRATIONS).unwrap_err().to_string().contains("not docket's"));
    }
}
