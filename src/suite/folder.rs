//! Lists a suite that is a folder.

use std::path::Path;

use anyhow::bail;
use walkdir::WalkDir;

use super::parts::{folder_entry, is_ignored};
use super::{BROKEN_LINKS, Listing};
use crate::model::{SharedSort, Stop};

/// Lists the files below `folder`, whose canonical path is `root`.
pub fn list(folder: &Path, root: &Path, stop: Stop<'_>) -> anyhow::Result<Listing> {
    let mut listing = Listing::default();
    let (mut loops, mut broken) = (Vec::new(), Vec::new());
    let mut add = |inner: &[u8]| listing.files.push(inner, None);
    let is_wanted = |path: &Path, is_folder| path == folder || !is_ignored(inner(folder, path), is_folder);
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let walk = walk.filter_entry(|entry| is_wanted(entry.path(), entry.file_type().is_dir()));
    for entry in walk.take_while(|_| !stop()) {
        match entry {
            Ok(entry) => {
                let target = entry.path_is_symlink().then(|| entry.path().canonicalize().ok()).flatten();
                let linked =
                    target.map(|target| if target.is_dir() { target } else { target.with_file_name("") });
                listing.linked.extend(linked.filter(|folder| !folder.starts_with(root)));
                if !entry.file_type().is_dir() {
                    add(inner(folder, entry.path()));
                } else if let Some(entry) = folder_entry(inner(folder, entry.path())) {
                    add(&entry);
                }
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                match error.io_error() {
                    _ if !is_wanted(path, path.is_dir()) => {}
                    None if error.loop_ancestor().is_some() => loops.push(path.display().to_string()),
                    // A broken link that is named like a file fails as that file. Any other may be a whole group of cases.
                    Some(_) if path.is_symlink() && !path.exists() && path.extension().is_some() => {
                        broken.push(path.display().to_string());
                        add(inner(folder, path));
                    }
                    Some(cause) if path.is_symlink() => bail!(
                        "the link {} leads nowhere, or into a loop: {cause}; fix or remove it",
                        path.display()
                    ),
                    Some(cause) => bail!("{}: {cause}", path.display()),
                    None => bail!("{error}"),
                }
            }
        }
    }
    listing.note("a loop of links was not followed", loops);
    listing.note(BROKEN_LINKS, broken);
    listing.linked.order();
    listing.linked.dedup();
    Ok(listing)
}

/// Each path is the folder's with names joined to it, and cutting bytes is far quicker than parsing them.
fn inner<'a>(folder: &Path, path: &'a Path) -> &'a [u8] {
    let inner = path.as_os_str().as_encoded_bytes().get(folder.as_os_str().len()..).unwrap_or_default();
    inner.strip_prefix(b"/").unwrap_or(inner)
}
