//! Everything that the service keeps, the submitted files too, in one SQLite file.
//!
//! A write returns only when it is on the disk. Writes take turns on one connection, and reads have
//! their own, so that no status request waits for the disk.

mod adjustments;
mod assignments;
mod backup;
mod changes;
mod damage;
mod import;
mod people;
mod queue;
mod schema;
mod submissions;
mod tokens;

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, Transaction, TransactionBehavior};

use crate::service::blocking::block_in_place;
pub use assignments::{AssignmentId, with_changes};
pub use backup::back_up;
pub use changes::ADMINISTRATOR;
pub use damage::{Damaged, RESTORE_HINT, is_damage};
pub use people::{Name, Person, PersonId, Refusal};
pub use queue::{Job, Recorded, Rejudge, Subset, Ticket};
pub use submissions::{Admission, Filter, NewSubmission, Submission, Waiting};
pub use tokens::{Enrolment, IssuedToken, TokenOwner};

const FILE: &str = "docket.db";
const LOCK: &str = "lock";
/// A write waits this long for another process's, since `docket tokens` works beside the server.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_IDLE_READERS: usize = 16;

pub struct Database {
    folder: PathBuf,
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
    is_corrupt: AtomicBool,
    _lock: Option<File>,
}

impl Database {
    /// Opens and locks the database for a server. A folder may have only one server.
    pub fn claim(folder: &Path) -> anyhow::Result<Self> {
        let lock = create(folder, LOCK)?;
        // A server that has just been killed may not have let go yet.
        for _ in 0..20 {
            match lock.try_lock() {
                Ok(()) => {
                    ensure_created(folder)?;
                    let database = Self::open_with(folder, Some(lock))?;
                    let unusable = || format!("cannot use the database {}", folder.join(FILE).display());
                    database.read(damage::check_integrity).with_context(unusable)?;
                    return Ok(database);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(25)),
                Err(TryLockError::Error(error)) => {
                    let hint = "give --data a folder on a local disk";
                    return Err(error).context(format!("cannot lock {}; {hint}", folder.display()));
                }
            }
        }
        bail!("another docket is already serving from {}; stop it, or give another --data", folder.display())
    }

    pub fn open_or_create(folder: &Path) -> anyhow::Result<Self> {
        ensure_created(folder)?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        Self::open_with(folder, None)
    }

    fn open_with(folder: &Path, lock: Option<File>) -> anyhow::Result<Self> {
        let mut writer = connect_to_existing(folder)?;
        let mut prepare = || {
            let version = schema::version(&writer, schema::MIGRATIONS)?;
            writer.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216;",
            )?;
            if version < schema::MIGRATIONS.len() {
                let own_lock = lock.is_none().then(|| create(folder, LOCK)).transpose()?;
                let is_served = own_lock.as_ref().is_some_and(|lock| lock.try_lock().is_err());
                ensure!(
                    !is_served,
                    "an older docket is serving from it; stop that first, since it must be upgraded"
                );
                damage::check_integrity(&writer)?;
                backup::before_upgrade(&writer, folder, version)?;
                schema::migrate(&mut writer, schema::MIGRATIONS)?;
            }
            Ok(writer.pragma_update(None, "foreign_keys", true)?)
        };
        prepare().with_context(|| format!("cannot open the database {}", folder.join(FILE).display()))?;
        Ok(Self {
            folder: folder.into(),
            readers: Mutex::default(),
            writer: writer.into(),
            is_corrupt: false.into(),
            _lock: lock,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns whether any read or write has met a corrupt page.
    pub fn is_corrupt(&self) -> bool {
        self.is_corrupt.load(Relaxed)
    }

    fn note_corruption(&self, error: &anyhow::Error) {
        self.is_corrupt.fetch_or(damage::is_corruption(error), Relaxed);
    }

    pub fn server_id(&self) -> anyhow::Result<String> {
        self.read(|connection| Ok(connection.query_row("SELECT id FROM server", [], |row| row.get(0))?))
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let idle = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        block_in_place(|| {
            let reader = idle().pop();
            let reader = reader.map_or_else(|| connect(&self.folder.join(FILE)), Ok)?;
            let outcome = work(&reader);
            let mut idle = idle();
            if idle.len() < MAX_IDLE_READERS {
                idle.push(reader);
            }
            outcome
        })
        .inspect_err(|error| self.note_corruption(error))
    }

    /// Runs one statement in its own transaction, and returns how many rows it changed.
    fn execute(&self, sql: &str, values: &[&dyn ToSql]) -> anyhow::Result<usize> {
        self.write(|transaction| Ok(transaction.execute(sql, values)?))
    }

    fn write<T>(&self, work: impl FnOnce(&Transaction<'_>) -> anyhow::Result<T>) -> anyhow::Result<T> {
        block_in_place(|| {
            let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
        .inspect_err(|error| self.note_corruption(error))
    }
}

/// Returns whether a write failed on a full or failing disk, a quota or a limit on file size.
pub fn is_out_of_space(error: &anyhow::Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    let kind = error.downcast_ref().map(std::io::Error::kind);
    matches!(code, Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
        || matches!(kind, Some(StorageFull | QuotaExceeded | FileTooLarge))
}

/// Connects to a folder's database, which must be docket's, and of a version that this one knows.
fn connect_to_existing(folder: &Path) -> anyhow::Result<Connection> {
    let path = folder.join(FILE);
    ensure!(path.exists(), "{} holds no database; give --data as `docket serve` has it", folder.display());
    let open = || {
        damage::ensure_not_truncated(&path)?;
        let connection = connect(&path)?;
        schema::version(&connection, schema::MIGRATIONS).map(|_| connection)
    };
    open().with_context(|| format!("cannot open the database {}", path.display()))
}

fn ensure_created(folder: &Path) -> anyhow::Result<()> {
    if !folder.join(FILE).exists() {
        create(folder, LOCK)?;
        create_database(folder).with_context(|| format!("cannot make a database in {}", folder.display()))?;
    }
    Ok(())
}

fn connect(path: &Path) -> anyhow::Result<Connection> {
    // The path is made absolute, since SQLite takes a name that starts with `file:` for a URI.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// Creates the database atomically, so that an empty file can only mean damage.
fn create_database(folder: &Path) -> anyhow::Result<()> {
    let log = format!("{FILE}-wal");
    ensure!(
        !folder.join(&log).exists() || folder.join(FILE).exists(),
        Damaged(format!("{FILE} is gone, and {log} is left; {RESTORE_HINT}, or delete the log"))
    );
    let temporary = tempfile::Builder::new().prefix(".docket-").tempfile_in(folder)?;
    schema::migrate(&mut connect(temporary.path())?, schema::MIGRATIONS)?;
    match temporary.persist_noclobber(folder.join(FILE)) {
        // Another process created the database first.
        Err(failure) if failure.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
        Err(failure) => Err(failure.error.into()),
        Ok(_) => Ok(File::open(folder)?.sync_all()?),
    }
}

/// Creates a folder and a file in it. Both are private, since they hold people's work and marks.
fn create(folder: &Path, name: &str) -> anyhow::Result<File> {
    let create = || {
        crate::store::private(folder)?;
        let file = File::options().append(true).create(true).mode(0o600).open(folder.join(name))?;
        // Without a sync of its parent, a power cut could lose the new folder and all the submissions in it.
        let _ = File::open(folder.join("..")).and_then(|parent| parent.sync_all());
        File::open(folder)?.sync_all().map(|()| file)
    };
    create().with_context(|| {
        format!("cannot keep data in {}; give --data a folder that can be written", folder.display())
    })
}

/// Returns ids as a JSON array, which a statement takes as `IN (SELECT value FROM json_each(?))`.
fn id_list(ids: &[i64]) -> String {
    format!("{ids:?}")
}

fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
