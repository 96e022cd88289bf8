//! Replaces a file whole or not at all.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut temp_file = temp_file_beside(path)?;
    if let Ok(old) = path.metadata() {
        temp_file.as_file().set_permissions(old.permissions())?;
    }
    write(temp_file.as_file_mut())?;
    temp_file.as_file().sync_data()?;
    temp_file.persist(path)?;
    Ok(())
}

pub fn temp_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    tempfile::Builder::new().prefix(".docket-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}
