//! Everything that the service keeps, the submitted files too, in one SQLite file.
//!
//! A write returns only when it is on the disk. Writes take turns on one connection, and reads have
//! their own, so that no status request waits for the disk.

mod damage;
mod queue;
mod schema;
mod students;
mod submissions;

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, Transaction, TransactionBehavior};

use crate::service::blocking::block_in_place;
pub use damage::{Damaged, RESTORE_HINT, is_damage};
pub use queue::{Job, Recorded, Rejudge, Ticket};
pub use students::{IssuedToken, Name};
pub use submissions::{Admission, Filter, Mark, Submission, Waiting};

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
                    let database = Self { _lock: Some(lock), ..Self::open_or_create(folder)? };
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
        if !folder.join(FILE).exists() {
            create(folder, LOCK)?;
            create_database(folder)
                .with_context(|| format!("cannot make a database in {}", folder.display()))?;
        }
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(FILE);
        let shown = folder.display();
        ensure!(path.exists(), "{shown} holds no database; give --data as `docket serve` has it");
        let open = || {
            damage::ensure_not_truncated(&path)?;
            let mut writer = connect(&path)?;
            schema::version(&writer, schema::MIGRATIONS)?;
            writer.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                 PRAGMA journal_size_limit = 16777216;",
            )?;
            schema::migrate(&mut writer, schema::MIGRATIONS)?;
            anyhow::Ok(writer)
        };
        let writer = open().with_context(|| format!("cannot open the database {}", path.display()))?;
        Ok(Self {
            folder: folder.into(),
            readers: Mutex::default(),
            writer: writer.into(),
            is_corrupt: false.into(),
            _lock: None,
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

    /// Writes a consistent snapshot, even during other writes. It never overwrites a file.
    pub fn back_up(&self, copy: &Path) -> anyhow::Result<()> {
        let write = || {
            ensure!(copy.symlink_metadata().is_err(), "it exists already; give a new name");
            let folder = std::path::absolute(copy)?.with_file_name("");
            let temporary = tempfile::Builder::new().prefix(".docket-").tempfile_in(&folder)?;
            let name = temporary.path().as_os_str().as_encoded_bytes();
            self.read(|connection| Ok(connection.execute("VACUUM INTO CAST(? AS TEXT)", [name])?))?;
            temporary.as_file().sync_all()?;
            temporary.persist_noclobber(copy)?;
            Ok(File::open(folder)?.sync_all()?)
        };
        write().with_context(|| format!("cannot write the backup {}", copy.display()))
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

fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
