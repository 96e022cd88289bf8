//! Consistent copies of the database, which can be made during other writes.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, ensure};
use rusqlite::Connection;

/// Copies a folder's database as it is, without upgrading it. It never overwrites a file.
pub fn back_up(folder: &Path, copy: &Path) -> anyhow::Result<()> {
    write(&super::connect_to_existing(folder)?, copy)
}

/// Keeps a copy that the older docket can still open.
pub(super) fn before_upgrade(connection: &Connection, folder: &Path, version: usize) -> anyhow::Result<()> {
    let numbered = (2..).map(|number| format!("docket-v{version}-{number}.db"));
    let mut paths =
        [format!("docket-v{version}.db")].into_iter().chain(numbered).map(|name| folder.join(name));
    let copy = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    write(connection, &copy).context("it must be upgraded, and no copy can be made first")?;
    tracing::info!("upgrading the database; the old one is kept as {}", copy.display());
    Ok(())
}

fn write(connection: &Connection, copy: &Path) -> anyhow::Result<()> {
    let write = || {
        ensure!(copy.symlink_metadata().is_err(), "it exists already; give a new name");
        let folder = std::path::absolute(copy)?.with_file_name("");
        let temporary = tempfile::Builder::new().prefix(".docket-").tempfile_in(&folder)?;
        let name = temporary.path().as_os_str().as_encoded_bytes();
        connection.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
        temporary.as_file().sync_all()?;
        temporary.persist_noclobber(copy)?;
        Ok(File::open(folder)?.sync_all()?)
    };
    write().with_context(|| format!("cannot write the backup {}", copy.display()))
}
