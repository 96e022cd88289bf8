//! Writes the class's sources, for the tools that look for copying.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::print_labelled;
use crate::grade::Class;
use crate::model::first_few;
use crate::render::{Destination, PackedFile};

/// Checks that the folder can be written, and that no file in it is one of the submissions.
pub fn check(folder: &Path, submissions: &Path) -> anyhow::Result<()> {
    Destination::check_folder(folder)?;
    let overlaps = submissions
        .canonicalize()
        .is_ok_and(|inner| folder.canonicalize().is_ok_and(|outer| inner.starts_with(outer)));
    ensure!(!overlaps, "{} holds the submissions; give --export a folder of its own", folder.display());
    Ok(())
}

pub fn write(class: &Class, folder: &Path) -> anyhow::Result<()> {
    let mut written = HashSet::<PathBuf>::new();
    for file in class.sources() {
        let PackedFile { path, bytes } =
            file.with_context(|| format!("cannot export to {}", folder.display()))?;
        let path = folder.join(path);
        // A zip can hold a name that no disk can, which must not cost the class its marks.
        match fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, bytes)) {
            Ok(()) => drop(written.insert(path)),
            Err(error) => {
                print_labelled("warning:", &format!("cannot write {:.300}: {error}", path.to_string_lossy()))
            }
        }
    }
    let present = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let others = present.filter(|entry| !entry.file_type().is_dir() && !written.contains(entry.path()));
    let others = Vec::from_iter(others.map(|entry| entry.relative_path().display().to_string()));
    if !others.is_empty() {
        let names = first_few(others.iter());
        print_labelled(
            "warning:",
            &format!("{} also holds files that are not of this grading: {names}", folder.display()),
        );
    }
    Ok(())
}
