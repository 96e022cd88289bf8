//! Reads untrusted folders and archives within limits, and never through a link.

pub mod archive;
mod entry;
mod folder;
pub mod ignored;
pub mod names;
pub mod packing;
mod sent;
mod tarball;

use std::path::Path;

use crate::model::SharedSort;
use archive::MAX_DEPTH;
pub use entry::Entry;
pub use folder::{is_for_build_tools, is_generated};
use packing::PACK_AGAIN;
pub use sent::SentBundle;
#[cfg(any(test, fuzzing))]
pub use tarball::Tarball;

const MAX_ARCHIVE_LEVELS: usize = 3;
/// Each archive takes time to read, and may hold more archives.
const MAX_ARCHIVES: usize = 16;

/// A folder that holds one of these files, or has one of these prefixes, holds a tool's generated sources.
const TOOL_FILES: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
const TOOL_FOLDERS: [&str; 3] = ["site-packages", "CMakeFiles", "cmake-build-"];

/// A `Judge` error is this machine's fault. The other errors are the sender's.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum BundleError {
    Sender(String),
    TooLarge(String),
    Judge(String),
}

impl std::fmt::Display for BundleError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Sender(cause) | Self::TooLarge(cause) | Self::Judge(cause)) = self;
        f.write_str(cause)
    }
}

/// A bundle holds all the files that one person submitted, each named by its whole path.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    pub files: Vec<Entry>,
    /// A build may need even those of these folders that hold no file.
    pub folders: Vec<String>,
}

impl Bundle {
    /// Archives are opened only while what lies outside them is not enough, since one that lies beside
    /// the work is a backup or a library.
    pub fn gather(
        entries: Vec<Entry>,
        most_files: usize,
        is_enough: &dyn Fn(&Self) -> bool,
    ) -> Result<Self, BundleError> {
        let (mut bundle, mut room, mut opened) = (Self::default(), most_files, 0);
        let mut pending = entries;
        for level in 0..=MAX_ARCHIVE_LEVELS {
            while let Some(entry) = pending.pop() {
                let too_many =
                    || BundleError::TooLarge(format!("it holds more than {most_files} files and folders"));
                room = room.checked_sub(1).ok_or_else(too_many)?;
                if entry.is_folder() {
                    pending.extend(expand(&entry)?);
                    bundle.folders.push(entry.name);
                } else {
                    bundle.files.push(entry);
                }
            }
            if level == MAX_ARCHIVE_LEVELS || is_enough(&bundle) {
                break;
            }
            for archive in bundle.files.extract_if(.., |file| file.is_archive()) {
                opened += 1;
                if opened > MAX_ARCHIVES {
                    return Err(BundleError::TooLarge(format!("it holds more than {MAX_ARCHIVES} archives")));
                }
                pending.extend(expand(&archive)?);
            }
        }
        bundle.files.order_by(|a, b| a.name.cmp(&b.name));
        let unsupported = bundle.files.iter().find(|file| file.is_unsupported_archive());
        let Some(Entry { name, .. }) = unsupported.filter(|_| !is_enough(&bundle)) else { return Ok(bundle) };
        Err(BundleError::Sender(format!("{name:.100} is an unsupported kind of archive; {PACK_AGAIN}")))
    }

    /// Returns the deepest folder that holds all the files.
    pub fn top(&self) -> &Path {
        common_folder(self.files.iter().map(|file| Path::new(&file.name)))
    }
}

pub fn common_folder<'a>(mut paths: impl Iterator<Item = &'a Path> + Clone) -> &'a Path {
    let folders = paths.next().into_iter().flat_map(|first| first.ancestors().skip(1));
    let mut common = folders.filter(|folder| paths.clone().all(|path| path.starts_with(folder)));
    common.next().unwrap_or(Path::new(""))
}

fn is_tool_folder(name: &str) -> bool {
    TOOL_FOLDERS.iter().any(|prefix| name.starts_with(prefix))
}

/// Lists a folder's or an archive's entries under their whole paths, without tools' folders.
fn expand(parent: &Entry) -> Result<Vec<Entry>, BundleError> {
    let name = &parent.name;
    if name.matches('/').count() >= MAX_DEPTH {
        return Err(BundleError::TooLarge(format!("{name:.100} is more than {MAX_DEPTH} levels deep")));
    }
    let mut children = parent.children()?;
    if name.contains('/') && children.iter().any(|child| TOOL_FILES.contains(&&*child.name)) {
        return Ok(Vec::new());
    }
    children.retain(|child| !(child.is_folder() && is_tool_folder(&child.name)));
    children.iter_mut().for_each(|child| child.name = [name, "/", &child.name].concat());
    Ok(children)
}
