//! A folder of files, as it is sent to a worker.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Blob, FileSource, FileStore, Offer};

#[derive(Default, Serialize, Deserialize)]
pub struct Tree(Vec<Node>);

#[derive(Serialize, Deserialize)]
struct Node {
    /// A name need not be UTF-8.
    path: OsString,
    /// A folder has no content.
    content: Option<Blob>,
    is_executable: bool,
}

impl Tree {
    /// Puts the file at `path`, or an empty folder for a folder, at `place` in the tree.
    pub fn add(&mut self, place: PathBuf, path: &Path, offer: &Offer) -> anyhow::Result<()> {
        let status = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let content = (!status.is_dir()).then(|| offer.add_file(path.to_owned())).transpose()?;
        self.0.push(Node {
            path: place.into(),
            content,
            is_executable: status.permissions().mode() & 0o100 != 0,
        });
        Ok(())
    }

    /// Fetches the files that the store lacks, and lays all of them out in a new folder.
    pub fn unpack(&self, store: &FileStore, source: &dyn FileSource) -> anyhow::Result<TempDir> {
        store.fetch(&mut self.0.iter().flat_map(|node| &node.content), source)?;
        let folder = store.temp_folder()?;
        for node in &self.0 {
            let place = Path::new(&node.path);
            ensure!(is_below(place), "{} lies outside the folder that was sent", place.display());
            node.make(&folder.path().join(place), store)
                .with_context(|| format!("cannot unpack {}", place.display()))?;
        }
        Ok(folder)
    }
}

impl Node {
    fn make(&self, path: &Path, store: &FileStore) -> io::Result<()> {
        let Some(blob) = &self.content else { return fs::create_dir_all(path) };
        fs::create_dir_all(path.with_file_name(""))?;
        // A link shares its mode with the store's file, and a file can have only so many links.
        let may_link = !self.is_executable && matches!(blob, Blob::Offered { .. });
        if path.exists() || (may_link && fs::hard_link(store.path(blob)?, path).is_ok()) {
            return Ok(());
        }
        let mut file = fs::File::create_new(path)?;
        io::copy(&mut store.open(blob)?.reader(), &mut file)?;
        file.set_permissions(Permissions::from_mode(if self.is_executable { 0o700 } else { 0o600 }))
    }
}

/// Returns whether a path from another machine stays inside the folder that it is joined to.
pub fn is_below(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
