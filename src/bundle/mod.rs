//! Files that someone else made, in folders and archives: read within limits, and never through a link.

pub mod archive;
mod entry;
pub mod litter;
pub mod names;
pub mod packing;
mod tarball;

use std::path::Path;

use archive::MAX_DEPTH;

use crate::model::SharedSort;
pub use entry::Entry;

const MAX_ARCHIVE_LEVELS: usize = 3;
/// Each costs time to read, and may hold as many again.
const MAX_ARCHIVES: usize = 16;

/// A folder that holds such a file, or whose name starts so, is a tool's and holds sources that nobody wrote.
const TOOL_MARKS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
const TOOL_FOLDERS: [&str; 3] = ["site-packages", "CMakeFiles", "cmake-build-"];

/// Why something that was handed in cannot be read.
#[derive(Clone, Debug)]
pub enum BundleError {
    Sender(String),
    /// The sender's doing too.
    TooLarge(String),
    /// This machine's fault.
    Judge(String),
}

impl std::fmt::Display for BundleError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Sender(cause) | Self::TooLarge(cause) | Self::Judge(cause)) = self;
        f.write_str(cause)
    }
}

/// All the files that one person handed in, each named by its whole path.
#[derive(Debug, Default)]
pub struct Bundle {
    pub files: Vec<Entry>,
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
                if entry.is_folder() { pending.extend(inside(&entry)?) } else { bundle.files.push(entry) }
            }
            if level == MAX_ARCHIVE_LEVELS || is_enough(&bundle) {
                break;
            }
            for archive in bundle.files.extract_if(.., |file| file.is_archive()) {
                opened += 1;
                if opened > MAX_ARCHIVES {
                    return Err(BundleError::TooLarge(format!("it holds more than {MAX_ARCHIVES} archives")));
                }
                pending.extend(inside(&archive)?);
            }
        }
        bundle.files.order_by(|a, b| a.name.cmp(&b.name));
        match bundle.files.iter().find(|file| file.is_unsupported_archive()).filter(|_| !is_enough(&bundle)) {
            Some(file) => Err(BundleError::Sender(format!(
                "{:.100} is an unsupported kind of archive; {}",
                file.name,
                packing::PACK_AGAIN
            ))),
            None => Ok(bundle),
        }
    }

    /// Gives the folders that wrap all of its files.
    pub fn top(&self) -> &Path {
        common_folder(self.files.iter().map(|file| Path::new(&file.name)))
    }
}

pub fn common_folder<'a>(mut paths: impl Iterator<Item = &'a Path> + Clone) -> &'a Path {
    let folders = paths.next().into_iter().flat_map(|first| first.ancestors().skip(1));
    let mut common = folders.filter(|folder| paths.clone().all(|path| path.starts_with(folder)));
    common.next().unwrap_or(Path::new(""))
}

fn inside(parent: &Entry) -> Result<Vec<Entry>, BundleError> {
    if parent.name.matches('/').count() >= MAX_DEPTH {
        return Err(BundleError::TooLarge(format!(
            "{:.100} is more than {MAX_DEPTH} levels deep",
            parent.name
        )));
    }
    let mut children = parent.children()?;
    if parent.name.contains('/') && children.iter().any(|child| TOOL_MARKS.contains(&&*child.name)) {
        return Ok(Vec::new());
    }
    children.retain(|child| {
        !(child.is_folder() && TOOL_FOLDERS.iter().any(|start| child.name.starts_with(start)))
    });
    children.iter_mut().for_each(|child| child.name = [&parent.name, "/", &child.name].concat());
    Ok(children)
}
