//! Makes a bundle of a folder that the user named, which unlike a submission may have links.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

use super::ignored::{is_ignored_name, is_system_litter};
use super::{Bundle, Entry, TOOL_FILES, is_tool_folder};

const MAX_FILES: usize = 10_000;

/// Returns whether a build reads this hidden folder. Any other may hold a solution, or an editor's files.
pub fn is_build_settings(name: &OsStr) -> bool {
    name == ".cargo" || name == ".mvn"
}

impl Bundle {
    /// Lists the files that `is_wanted` takes. It gets each path below the canonical `folder`.
    pub fn of_folder(
        folder: &Path,
        follows_links: bool,
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> anyhow::Result<Self> {
        let is_kept = |entry: &DirEntry| {
            let name = entry.file_name();
            let is_generated = || {
                is_tool_folder(&name.to_string_lossy())
                    || is_ignored_name(name.as_encoded_bytes(), true) && name != "node_modules"
                    || TOOL_FILES.iter().chain(&["CMakeCache.txt"]).any(|file| {
                        entry.path().join(file).exists() && !entry.path().join("CMakeLists.txt").exists()
                    })
            };
            (!entry.is_hidden() || is_build_settings(name))
                && !is_system_litter(name.as_encoded_bytes())
                && !(entry.file_type().is_dir() && is_generated())
        };
        let walk = WalkDir::new(folder).min_depth(1).follow_links(follows_links).sort_by_file_name();
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(is_kept) {
            let entry = entry?;
            if entry.file_type().is_file() && is_wanted(entry.path()) {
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
        Ok(Self { files })
    }
}
