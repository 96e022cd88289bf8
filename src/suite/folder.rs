//! Lists a suite that is a folder.

use std::path::Path;

use anyhow::bail;
use walkdir::WalkDir;

use super::litter::is_litter;
use super::{Listed, Listing};
use crate::model::{Stop, some_of};

/// `root` is `folder`'s canonical path.
pub fn list(folder: &Path, root: &Path, stop: Stop<'_>) -> anyhow::Result<Listing> {
    let mut listing = Listing::default();
    let mut loops = Vec::new();
    let mut add = |path: &Path| {
        let path = path.strip_prefix(folder).unwrap_or(path).as_os_str().as_encoded_bytes().to_vec();
        listing.files.push(Listed { path, entry: None });
    };
    let is_wanted = |path: &Path| {
        path == folder || !path.file_name().is_some_and(|name| is_litter(name.as_encoded_bytes()))
    };
    let walk =
        WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| is_wanted(entry.path()));
    for entry in walk.take_while(|_| !stop()) {
        match entry {
            Ok(entry) => {
                let target = entry.path_is_symlink().then(|| entry.path().canonicalize().ok()).flatten();
                let folder =
                    target.map(|target| if target.is_dir() { target } else { target.with_file_name("") });
                listing.linked.extend(folder.filter(|folder| !folder.starts_with(root)));
                if !entry.file_type().is_dir() {
                    add(entry.path());
                }
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                match error.io_error() {
                    _ if !is_wanted(path) => {}
                    None if error.loop_ancestor().is_some() => loops.push(path.display().to_string()),
                    // A broken link that is named like a file fails as that file. Any other may be a whole group of cases.
                    Some(_) if path.is_symlink() && !path.exists() && path.extension().is_some() => add(path),
                    Some(cause) if path.is_symlink() => bail!(
                        "the link {} leads nowhere, or into a loop: {cause}; mend or remove it",
                        path.display()
                    ),
                    Some(cause) => bail!("{}: {cause}", path.display()),
                    None => bail!("{error}"),
                }
            }
        }
    }
    if !loops.is_empty() {
        loops.sort();
        listing.notes.push(format!("a loop of links was not followed: {}", some_of(loops.iter())));
    }
    listing.linked.sort();
    listing.linked.dedup();
    Ok(listing)
}
