//! Finds damage to the database, so that it never turns into a mark or an empty class.

use std::fmt;
use std::path::Path;

use anyhow::ensure;
use rusqlite::{Connection, ErrorCode};

/// SQLite takes some shorter files for new databases.
const MIN_PAGE_BYTES: u64 = 512;

pub const RESTORE_HINT: &str = "put a copy from `docket backup` in the database's place";

/// This error means that stored data is not as it was written.
#[derive(Debug)]
pub struct Damaged(pub String);

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Damaged {}

/// Returns whether SQLite found the file itself to be corrupt.
pub fn is_corruption(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub fn is_damage(error: &anyhow::Error) -> bool {
    error.is::<Damaged>() || is_corruption(error)
}

/// Fails if the file is truncated. This must run before SQLite opens it, since SQLite deletes an empty database's log.
pub fn ensure_not_truncated(path: &Path) -> anyhow::Result<()> {
    let bytes = path.metadata()?.len();
    ensure!(bytes >= MIN_PAGE_BYTES, Damaged(format!("it has been cut to {bytes} bytes; {RESTORE_HINT}")));
    Ok(())
}

/// Checks the database's integrity, which reads every page.
pub fn check_integrity(connection: &Connection) -> anyhow::Result<()> {
    let found = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    let cause = match found.map_err(anyhow::Error::from) {
        Ok(found) if found == "ok" => return Ok(()),
        Ok(found) => found.replace('\n', " "),
        Err(error) if is_corruption(&error) => error.to_string(),
        Err(error) => return Err(error),
    };
    Err(Damaged(format!("it is damaged ({cause}); {RESTORE_HINT}")).into())
}
