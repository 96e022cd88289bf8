//! Makes a bundle of a folder that the user named, which unlike a submission may have links.

use std::path::Path;

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

use super::ignored::is_system_litter;
use super::{Bundle, Entry, TOOL_FILES, is_tool_folder};

const MAX_FILES: usize = 10_000;

/// Returns whether a relative path is a build tool's settings or a vendored package, which is checked file by file.
/// Any other hidden file may be a solution, or an editor's.
pub fn is_for_build_tools(path: &Path) -> bool {
    path.iter().any(|name| name == ".cargo" || name == ".mvn" || name == "vendor")
}

impl Bundle {
    /// Lists the files that `is_wanted` takes. It gets each path below the canonical `folder`.
    pub fn of_folder(
        folder: &Path,
        follows_links: bool,
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> anyhow::Result<Self> {
        let is_kept = |entry: &DirEntry| {
            let is_litter = entry.is_hidden() || is_system_litter(entry.file_name().as_encoded_bytes());
            is_for_build_tools(entry.relative_path())
                || !(is_litter || (entry.file_type().is_dir() && is_generated(entry)))
        };
        let walk = WalkDir::new(folder).min_depth(1).follow_links(follows_links).sort_by_file_name();
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in walk.into_iter().filter_entry(is_kept) {
            let entry = entry?;
            if entry.file_type().is_dir() && is_wanted(entry.path()) {
                folders.extend(entry.relative_path().to_str().map(str::to_owned));
            } else if entry.file_type().is_file() && is_wanted(entry.path()) {
                let name = entry.relative_path().to_str().map(str::to_owned);
                let name = name.with_context(|| {
                    format!("the name of {} is not UTF-8; rename it", entry.path().display())
                })?;
                files.push(Entry::on_disk(name, entry.path().canonicalize()?));
                ensure!(
                    files.len() <= MAX_FILES,
                    "it holds more than {MAX_FILES} files; give a folder with fewer"
                );
            }
        }
        Ok(Self { files, folders })
    }
}

/// CMake may have been run in the folder of sources itself.
pub fn is_generated(folder: &DirEntry) -> bool {
    let holds = |name: &&str| folder.path().join(name).exists();
    is_tool_folder(&folder.file_name().to_string_lossy())
        || TOOL_FILES.iter().any(holds)
        || (holds(&"CMakeCache.txt") && !holds(&"CMakeLists.txt"))
}
