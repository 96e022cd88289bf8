//! Carries many files into or out of a private folder, as one tar archive in memory.
//!
//! A supervisor sets no mode or time as it unpacks, since under the broker it would wait for itself.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tar::{EntryType, Header};
use walkdir::WalkDir;

use super::folder;
use crate::model::SharedSort;
use crate::process::{GivenFile, Link, OWN_PREFIX};

pub struct Packer {
    archive: tar::Builder<BufWriter<File>>,
    /// The files that were added hold this many bytes.
    pub bytes: u64,
}

impl Packer {
    pub fn new(file: File) -> Self {
        Self { archive: tar::Builder::new(BufWriter::new(file)), bytes: 0 }
    }

    /// Adds what a folder holds, the oldest first, so that `make` finds up to date in the copy what was so here.
    /// It stops once the archive holds more than `most_bytes`.
    pub fn add_folder(&mut self, root: &Path, most_bytes: u64) -> io::Result<()> {
        let is_kept = |name: &str| !name.starts_with(OWN_PREFIX) && name != ".cache";
        let walk = WalkDir::new(root).min_depth(1).into_iter();
        let mut entries = Vec::new();
        for entry in walk.filter_entry(|entry| is_kept(&entry.relative_path().to_string_lossy())).flatten() {
            entries.push((entry.path().symlink_metadata()?, entry.relative_path().to_owned()));
        }
        entries.order_by_key(|(status, _)| (status.mtime(), status.mtime_nsec()));
        for (status, name) in entries {
            let path = root.join(&name);
            if status.is_dir() {
                self.add(EntryType::Directory, &name, 0, false, io::empty())?;
            } else if status.is_symlink() {
                self.add_link(&Link { name, target: path.read_link()? })?;
            } else if status.is_file() && self.bytes + status.len() > most_bytes {
                self.bytes += status.len();
                break;
            } else if status.is_file() && status.mode() & 0o400 != 0 {
                let file = File::open(path)?.take(status.len());
                self.add(EntryType::Regular, &name, status.len(), status.mode() & 0o100 != 0, file)?;
            }
        }
        Ok(())
    }

    pub fn add_file(&mut self, GivenFile { name, content }: GivenFile<'_>) -> io::Result<()> {
        if name.ends_with('/') {
            return self.add(EntryType::Directory, name.as_ref(), 0, false, io::empty());
        }
        self.add(EntryType::Regular, name.as_ref(), content.len(), content.is_executable()?, content.reader())
    }

    pub fn add_link(&mut self, Link { name, target }: &Link) -> io::Result<()> {
        self.archive.append_link(&mut header(EntryType::Symlink, 0, false), name, target)
    }

    fn add(
        &mut self,
        kind: EntryType,
        name: &Path,
        size: u64,
        is_executable: bool,
        data: impl Read,
    ) -> io::Result<()> {
        self.bytes += size;
        self.archive.append_data(&mut header(kind, size, is_executable), name, data)
    }

    pub fn finish(self) -> io::Result<File> {
        let mut file = self.archive.into_inner()?.into_inner()?;
        file.rewind()?;
        Ok(file)
    }
}

fn header(kind: EntryType, size: u64, is_executable: bool) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_mode(if is_executable { 0o755 } else { 0o644 });
    header
}

/// These links are made only when all else is in place, so that nothing is written through one.
#[derive(Default)]
#[must_use]
pub struct PendingLinks(Vec<Link>);

/// Unpacks on docket's own side. Files that are written in one tick of the clock would lose their order, so each gets a time.
pub fn unpack_in_order(archive: File, root: &Path) -> io::Result<()> {
    let mut time = SystemTime::now() - Duration::from_secs(1);
    let set_time = |path: &Path| {
        time += Duration::from_micros(1);
        File::open(path)?.set_modified(time)
    };
    unpack_with(archive, root, set_time)?.make()
}

pub fn unpack(archive: File, root: &Path) -> io::Result<PendingLinks> {
    unpack_with(archive, root, |_| Ok(()))
}

fn unpack_with(
    archive: File,
    root: &Path,
    mut finish: impl FnMut(&Path) -> io::Result<()>,
) -> io::Result<PendingLinks> {
    let mut links = Vec::new();
    for entry in tar::Archive::new(BufReader::new(archive)).entries()? {
        let entry = entry?;
        let path = root.join(entry.path()?);
        match entry.header().entry_type() {
            EntryType::Directory => fs::create_dir_all(path)?,
            EntryType::Symlink => {
                fs::create_dir_all(path.parent().unwrap_or(root))?;
                links.push(Link {
                    name: path,
                    target: entry.link_name()?.map(PathBuf::from).unwrap_or_default(),
                });
            }
            _ => {
                folder::put(&path, entry.header().mode()? & 0o100 != 0, entry).and_then(|()| finish(&path))?
            }
        }
    }
    Ok(PendingLinks(links))
}

impl PendingLinks {
    pub fn make(self) -> io::Result<()> {
        let mut links = self.0.into_iter().filter(|link| link.name.symlink_metadata().is_err());
        links.try_for_each(|link| symlink(link.target, link.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;

    #[test]
    fn nothing_is_written_through_a_link() {
        let [outside, from, to] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        symlink(outside.path(), from.path().join("out")).unwrap();
        symlink("out/run", from.path().join("kept")).unwrap();
        let mut packer = Packer::new(tempfile::tempfile().unwrap());
        packer.add_folder(from.path(), u64::MAX).unwrap();
        packer.add_file(GivenFile { name: "out/run", content: &Content::Bytes("#!/bin/sh".into()) }).unwrap();
        unpack(packer.finish().unwrap(), to.path()).unwrap().make().unwrap();
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
        assert_eq!(to.path().join("kept").metadata().unwrap().mode() & 0o100, 0o100);
    }
}
