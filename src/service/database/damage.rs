//! Finds damage to the database, so that it never turns into a mark or an empty class.

use std::fmt;
use std::path::Path;

use anyhow::ensure;
use rusqlite::{Connection, ErrorCode};

/// SQLite takes some shorter files for new databases.
const SMALLEST_PAGE: u64 = 512;

pub const RESTORE: &str = "put a copy from `docket backup` in the database's place";

/// Something stored that is not as it was written.
#[derive(Debug)]
pub struct Damaged(pub String);

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Damaged {}

/// Whether SQLite found the file itself to be broken.
pub fn is_corruption(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub fn is_damage(error: &anyhow::Error) -> bool {
    error.is::<Damaged>() || is_corruption(error)
}

/// Must come before SQLite opens the file, since it deletes the log of an empty database.
pub fn ensure_not_emptied(path: &Path) -> anyhow::Result<()> {
    let bytes = path.metadata()?.len();
    ensure!(bytes >= SMALLEST_PAGE, Damaged(format!("it has been cut to {bytes} bytes; {RESTORE}")));
    Ok(())
}

/// Reads every page.
pub fn ensure_sound(connection: &Connection) -> anyhow::Result<()> {
    let found = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    match found.map_err(anyhow::Error::from) {
        Ok(found) if found == "ok" => Ok(()),
        Ok(found) => Err(Damaged(format!("it is damaged ({}); {RESTORE}", found.replace('\n', " "))).into()),
        Err(error) if is_corruption(&error) => {
            Err(Damaged(format!("it is damaged ({error}); {RESTORE}")).into())
        }
        Err(error) => Err(error),
    }
}
