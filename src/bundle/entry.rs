//! A file or folder, on the disk or in an archive. Folders are listed one level at a time.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use flate2::bufread::GzDecoder;

use super::archive::{self, Archive, MAX_DEPTH, MAX_ENTRIES};
use super::ignored::is_ignored_name;
use super::packing::{self, PACK_AGAIN, Packing};
use super::tarball::Tarball;
use super::{BundleError, names};
use crate::content::Content;
use crate::model::{MIB, SharedSort, Size};

const LARGEST_ARCHIVE: u64 = 1024 * MIB;
const LARGEST_CLASS_TAR: u64 = 16 * 1024 * MIB;
const LINK: &str = "is a link, and links are never followed";

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    location: Location,
}

#[derive(Clone, Debug)]
enum Location {
    File(PathBuf),
    Folder(PathBuf),
    Uploaded(Arc<[u8]>),
    PackedFile {
        pack: Arc<Pack>,
        index: u32,
        size: u64,
    },
    PackedFolder(Arc<[Entry]>),
    Refused(Cow<'static, str>),
    /// The machine that sent the entry could not read it.
    Unread(BundleError),
}

/// Damage to one student's zip is that student's fault, and damage to a whole class's zip is a judge error.
#[derive(Debug)]
enum Pack {
    Zip { archive: Archive, is_one_students: bool },
    Tar(Tarball),
}

struct PackedPath<'a> {
    parts: &'a [String],
    /// A folder has no location.
    location: Option<Location>,
}

impl Entry {
    /// Lists a folder or an archive that the user named. Only this path may be a link.
    pub fn all_in(path: &Path) -> anyhow::Result<Vec<Self>> {
        let entries = if path.is_dir() {
            of_folder(path).map_err(Into::into)
        } else {
            Content::open(path).map_err(Into::into).and_then(|content| of_archive(content, false))
        };
        entries.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Makes an entry of a file of the user's own, whose path is canonical.
    pub fn on_disk(name: String, path: PathBuf) -> Self {
        Self { name, location: Location::File(path) }
    }

    pub fn uploaded(name: String, bytes: &[u8]) -> Self {
        Self { name, location: Location::Uploaded(bytes.into()) }
    }

    pub(super) fn refused(name: String, why: String) -> Self {
        Self { name, location: Location::Refused(why.into()) }
    }

    pub(super) fn unread(name: String, error: BundleError) -> Self {
        Self { name, location: Location::Unread(error) }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.location, Location::Folder(_) | Location::PackedFolder(_))
    }

    /// Returns whether the entry is named as an archive that docket opens.
    pub fn is_archive(&self) -> bool {
        !self.is_folder() && packing::is_supported(&self.name)
    }

    pub fn is_unsupported_archive(&self) -> bool {
        !self.is_folder() && !self.is_archive() && packing::archive_stem(&self.name).is_some()
    }

    pub fn path_on_disk(&self) -> Option<&Path> {
        match &self.location {
            Location::File(path) | Location::Folder(path) => Some(path),
            _ => None,
        }
    }

    /// Returns the reason why the entry is never read, as a phrase to follow its name.
    pub fn refusal(&self) -> Option<&str> {
        if let Location::Refused(why) = &self.location { Some(why) } else { None }
    }

    pub fn renamed(&self, name: String) -> Self {
        Self { name, location: self.location.clone() }
    }

    /// Lists a folder or an archive, without the files that are ignored.
    pub fn children(&self) -> Result<Vec<Self>, BundleError> {
        match &self.location {
            Location::PackedFolder(children) => Ok(children.to_vec()),
            Location::Folder(path) => of_folder(path).map_err(|error| self.unreadable(&error, true)),
            _ => of_archive(self.open(LARGEST_ARCHIVE)?, true).map_err(|cause| {
                match cause.downcast_ref::<io::Error>().filter(|error| error.raw_os_error().is_some()) {
                    Some(error) => self.unreadable(error, false),
                    None => BundleError::Sender(format!("{}: {cause}", self.name)),
                }
            }),
        }
    }

    /// Reads a file of at most `most` bytes.
    pub fn open(&self, most: u64) -> Result<Content, BundleError> {
        let too_large = || BundleError::TooLarge(format!("{} is larger than {}", self.name, Size(most)));
        let content = match &self.location {
            Location::File(path) => {
                let file =
                    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(path);
                file.and_then(Content::of_file).map_err(|error| self.unreadable(&error, false))?
            }
            Location::Uploaded(bytes) => Content::Bytes(bytes.to_vec()),
            Location::PackedFile { size, .. } if *size > most => return Err(too_large()),
            Location::PackedFile { pack, index, .. } => match &**pack {
                Pack::Zip { archive, is_one_students } => {
                    archive.read(*index).map_err(|error| self.unreadable(&error, *is_one_students))?
                }
                Pack::Tar(tarball) => tarball.file(*index).map_err(|error| self.unreadable(&error, false))?,
            },
            Location::Refused(why) => return Err(BundleError::Sender(format!("{} {why}", self.name))),
            Location::Unread(BundleError::TooLarge(_)) => return Err(too_large()),
            Location::Unread(error) => return Err(error.clone()),
            Location::Folder(_) | Location::PackedFolder(_) => {
                return Err(BundleError::Sender(format!("{} is a folder", self.name)));
            }
        };
        if content.len() > most { Err(too_large()) } else { Ok(content) }
    }

    /// Treats a system error as a judge error, unless the sender made the path too long.
    fn unreadable(&self, error: &io::Error, is_one_students: bool) -> BundleError {
        let message = format!("cannot read {}: {error}", self.name);
        match error.raw_os_error() {
            Some(libc::ENAMETOOLONG) => BundleError::Sender(message),
            None if is_one_students => BundleError::Sender(message),
            _ => BundleError::Judge(message),
        }
    }
}

fn is_wanted(name: &[u8], is_folder: bool) -> bool {
    !name.starts_with(b".") && !is_ignored_name(name, is_folder)
}

fn of_folder(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut found = Vec::new();
    for (count, entry) in fs::read_dir(folder)?.enumerate() {
        if count == MAX_ENTRIES {
            return Err(io::Error::other(format!("it holds more than {MAX_ENTRIES} entries")));
        }
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let location = match () {
            () if !is_wanted(name.as_encoded_bytes(), kind.is_dir()) => continue,
            () if kind.is_dir() => Location::Folder(folder.join(&name)),
            () if kind.is_file() => Location::File(folder.join(&name)),
            () if kind.is_symlink() => Location::Refused(LINK.into()),
            () => Location::Refused("is not a regular file".into()),
        };
        found.push((name, location));
    }
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let legacy = names::legacy_of(found.iter().map(|(name, _)| name.as_encoded_bytes()));
    let decoded = |name: &OsStr| names::decoded(name.as_encoded_bytes(), legacy);
    Ok(found.into_iter().map(|(name, location)| Entry { name: decoded(&name), location }).collect())
}

fn of_archive(content: Content, is_one_students: bool) -> anyhow::Result<Vec<Entry>> {
    let untar = |stream: &mut dyn io::Read| {
        let most = if is_one_students { LARGEST_ARCHIVE } else { LARGEST_CLASS_TAR };
        let is_kept = |path: &[u8]| archive::parts(path).all(|part| part == b".." || is_wanted(part, true));
        Tarball::read(stream, most, &is_kept).map(|tar| (Pack::Tar(tar.tarball), tar.items))
    };
    let (pack, items) = match Packing::of(&content)? {
        Packing::Tar => untar(&mut content.reader())?,
        Packing::GzippedTar => untar(&mut GzDecoder::new(content.reader()))?,
        Packing::Unsupported(format) => {
            bail!("it is in the {format} format, which is unsupported; {PACK_AGAIN}")
        }
        Packing::Zip => {
            let archive =
                Archive::open(content, "it is neither a folder nor a zip or a tar that can be read")?;
            let items = archive.items().collect::<anyhow::Result<_>>()?;
            (Pack::Zip { archive, is_one_students }, items)
        }
    };
    let pack = Arc::new(pack);
    let legacy = names::legacy_of(items.iter().map(|item| &item.name[..]));
    let mut paths = Vec::new();
    for item in &items {
        // A path that is truncated here is still deep enough for `Bundle::gather` to refuse it.
        let parts = archive::parts(&item.name).filter(|part| *part != b"..").take(2 * MAX_DEPTH);
        let parts: Vec<String> = parts.map(|part| names::decoded(part, legacy)).collect();
        let location = match () {
            () if item.is_folder() => None,
            () if !item.is_inside() => {
                Some(Location::Refused("lies outside its archive's own folder".into()))
            }
            () if item.is_link => Some(Location::Refused(LINK.into())),
            () if item.has_password => Some(Location::Refused("has a password".into())),
            () => Some(Location::PackedFile { pack: pack.clone(), index: item.index, size: item.size }),
        };
        paths.push((parts, location));
    }
    Ok(tree(paths.iter().map(|(parts, location)| PackedPath { parts, location: location.clone() }).collect()))
}

fn tree(paths: Vec<PackedPath<'_>>) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut folders = BTreeMap::<&String, Vec<PackedPath<'_>>>::new();
    for PackedPath { parts, location } in paths {
        match (parts, location) {
            ([], _) => {}
            ([name], Some(location)) => entries.push(Entry { name: name.clone(), location }),
            ([name, parts @ ..], location) => {
                folders.entry(name).or_default().push(PackedPath { parts, location })
            }
        }
    }
    for (name, inside) in folders {
        entries.push(Entry { name: name.clone(), location: Location::PackedFolder(tree(inside).into()) });
    }
    entries.retain(|entry| is_wanted(entry.name.as_bytes(), entry.is_folder()));
    entries.order_by(|a, b| a.name.cmp(&b.name));
    entries
}
