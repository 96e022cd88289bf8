//! One file or folder, on the disk or in an archive. Both are opened a level at a time, and alike.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use flate2::bufread::GzDecoder;

use super::archive::{self, Archive, MAX_DEPTH, MAX_ENTRIES};
use super::litter::is_litter;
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
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    File(PathBuf),
    Folder(PathBuf),
    Uploaded(Arc<[u8]>),
    PackedFile {
        pack: Arc<Pack>,
        index: u32,
        size: u64,
    },
    PackedFolder(Arc<[Entry]>),
    /// Why it is not read.
    Refused(&'static str),
}

#[derive(Debug)]
enum Pack {
    Zip {
        archive: Archive,
        /// Damage to the zip that holds everyone's work is nobody's doing.
        is_senders: bool,
    },
    Tar(Tarball),
}

/// What is left of a path in an archive, and what lies at its end.
type Packed<'a> = (&'a [String], Option<Place>);

impl Entry {
    /// What a folder or an archive that the user named holds. Only this path may be a link.
    pub fn all_in(path: &Path) -> anyhow::Result<Vec<Self>> {
        let listed = || {
            if path.is_dir() {
                return Ok(of_folder(path)?);
            }
            of_archive(Content::open(path)?, false)
        };
        listed().with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn uploaded(name: String, bytes: &[u8]) -> Self {
        Self { name, place: Place::Uploaded(bytes.into()) }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.place, Place::Folder(_) | Place::PackedFolder(_))
    }

    /// Whether its name is that of an archive that docket opens.
    pub fn is_archive(&self) -> bool {
        !self.is_folder() && packing::is_supported(&self.name)
    }

    pub fn is_unsupported_archive(&self) -> bool {
        !self.is_folder() && !self.is_archive() && packing::archive_stem(&self.name).is_some()
    }

    pub fn path_on_disk(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) | Place::Folder(path) => Some(path),
            _ => None,
        }
    }

    /// Why it is never read, if it is not. The words follow its name.
    pub fn refusal(&self) -> Option<&'static str> {
        if let Place::Refused(why) = self.place { Some(why) } else { None }
    }

    pub fn renamed(&self, name: String) -> Self {
        Self { name, place: self.place.clone() }
    }

    /// What a folder or an archive holds, without litter.
    pub fn children(&self) -> Result<Vec<Self>, BundleError> {
        match &self.place {
            Place::PackedFolder(children) => Ok(children.to_vec()),
            Place::Folder(path) => of_folder(path).map_err(|error| self.unreadable(&error, true)),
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
        let content = match &self.place {
            Place::File(path) => {
                let file =
                    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(path);
                file.and_then(Content::of_file).map_err(|error| self.unreadable(&error, false))?
            }
            Place::Uploaded(bytes) => Content::Bytes(bytes.to_vec()),
            Place::PackedFile { size, .. } if *size > most => return Err(too_large()),
            Place::PackedFile { pack, index, .. } => match &**pack {
                Pack::Zip { archive, is_senders } => {
                    archive.read(*index).map_err(|error| self.unreadable(&error, *is_senders))?
                }
                Pack::Tar(tarball) => tarball.file(*index).map_err(|error| self.unreadable(&error, false))?,
            },
            Place::Refused(why) => return Err(BundleError::Sender(format!("{} {why}", self.name))),
            Place::Folder(_) | Place::PackedFolder(_) => {
                return Err(BundleError::Sender(format!("{} is a folder", self.name)));
            }
        };
        if content.len() > most { Err(too_large()) } else { Ok(content) }
    }

    /// What the system refuses is this machine's fault, unless the sender made the path too long for it.
    fn unreadable(&self, error: &io::Error, is_senders: bool) -> BundleError {
        let message = format!("cannot read {}: {error}", self.name);
        match error.raw_os_error() {
            Some(libc::ENAMETOOLONG) => BundleError::Sender(message),
            None if is_senders => BundleError::Sender(message),
            _ => BundleError::Judge(message),
        }
    }
}

fn is_wanted(name: &[u8], is_folder: bool) -> bool {
    !name.starts_with(b".") && !is_litter(name, is_folder)
}

fn of_folder(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut found = Vec::new();
    for (count, entry) in fs::read_dir(folder)?.enumerate() {
        if count == MAX_ENTRIES {
            return Err(io::Error::other(format!("it holds more than {MAX_ENTRIES} entries")));
        }
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let place = match () {
            () if !is_wanted(name.as_encoded_bytes(), kind.is_dir()) => continue,
            () if kind.is_dir() => Place::Folder(folder.join(&name)),
            () if kind.is_file() => Place::File(folder.join(&name)),
            () if kind.is_symlink() => Place::Refused(LINK),
            () => Place::Refused("is not a regular file"),
        };
        found.push((name, place));
    }
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let legacy = names::legacy_of(found.iter().map(|(name, _)| name.as_encoded_bytes()));
    let entry = |(name, place): (std::ffi::OsString, _)| Entry {
        name: names::decoded(name.as_encoded_bytes(), legacy),
        place,
    };
    Ok(found.into_iter().map(entry).collect())
}

fn of_archive(content: Content, is_senders: bool) -> anyhow::Result<Vec<Entry>> {
    let untar = |stream: &mut dyn io::Read| {
        let most = if is_senders { LARGEST_ARCHIVE } else { LARGEST_CLASS_TAR };
        let is_kept = |path: &[u8]| archive::parts(path).all(|part| part == b".." || is_wanted(part, true));
        Tarball::read(stream, most, &is_kept).map(|(tarball, items)| (Pack::Tar(tarball), items))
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
            (Pack::Zip { archive, is_senders }, items)
        }
    };
    let pack = Arc::new(pack);
    let legacy = names::legacy_of(items.iter().map(|item| &item.name[..]));
    let mut paths = Vec::new();
    for item in &items {
        // Cut off, a path that is too deep is still found to be so when its files are gathered.
        let parts = archive::parts(&item.name).filter(|part| *part != b"..").take(2 * MAX_DEPTH);
        let parts: Vec<String> = parts.map(|part| names::decoded(part, legacy)).collect();
        let place = match () {
            () if item.is_folder() => None,
            () if !item.is_inside() => Some(Place::Refused("lies outside its archive's own folder")),
            () if item.is_link => Some(Place::Refused(LINK)),
            () if item.has_password => Some(Place::Refused("has a password")),
            () => Some(Place::PackedFile { pack: pack.clone(), index: item.index, size: item.size }),
        };
        paths.push((parts, place));
    }
    Ok(tree(paths.iter().map(|(parts, place)| (&parts[..], place.clone())).collect()))
}

fn tree(paths: Vec<Packed<'_>>) -> Vec<Entry> {
    let (mut entries, mut folders) = (Vec::new(), BTreeMap::<&String, Vec<Packed<'_>>>::new());
    for (parts, place) in paths {
        match (parts, place) {
            ([], _) => {}
            ([name], Some(place)) => entries.push(Entry { name: name.clone(), place }),
            ([name, rest @ ..], place) => folders.entry(name).or_default().push((rest, place)),
        }
    }
    let folder = |(name, inside): (&String, _)| Entry {
        name: name.clone(),
        place: Place::PackedFolder(tree(inside).into()),
    };
    entries.extend(folders.into_iter().map(folder));
    entries.retain(|entry| is_wanted(entry.name.as_bytes(), entry.is_folder()));
    entries.order_by(|a, b| a.name.cmp(&b.name));
    entries
}
