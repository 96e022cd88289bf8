//! Chooses what a built project's working folder holds. Each case gets its own folders and copies of the data, and links to the rest.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use walkdir::{DirEntry, WalkDir};

use crate::bundle::ignored::ends_in;
use crate::bundle::{is_for_build_tools, is_generated};
use crate::content::{Content, NamedContent};
use crate::language::Languages;
use crate::model::MIB;
use crate::process::Link;
use crate::program::data::looks_like_a_case;
use crate::program::kinds::FileKind;
use crate::program::overlay::{Overlay, SuppliedData};

pub const LARGEST_COPY: u64 = MIB;
/// Every case pays for each entry, so past this many, whole folders are links.
const MAX_ENTRIES: usize = 200;

#[derive(Default)]
pub struct Contents {
    pub files: Vec<NamedContent>,
    pub links: Vec<Link>,
}

impl Contents {
    pub fn of(folders: &[PathBuf], overlay: &Overlay<'_>, languages: &Languages) -> anyhow::Result<Self> {
        let SuppliedData { support, defaults } = &overlay.data;
        let supplied: HashSet<&Path> =
            support.iter().chain(defaults).map(|file| Path::new(&file.name)).collect();
        let mut contents = Self::default();
        // Of two links that have one name the first is made, and what the compiler made must win.
        for folder in folders.iter().rev() {
            let mut walk = WalkDir::new(folder)
                .min_depth(1)
                .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()))
                .into_iter();
            while let Some(entry) = walk.next() {
                let entry = entry.context("cannot list what the build made")?;
                let (name, has_room) =
                    (entry.relative_path(), contents.files.len() + contents.links.len() < MAX_ENTRIES);
                let (shown, data) = (name.display(), data_in(&entry, languages));
                if entry.file_type().is_dir()
                    && has_room
                    && !is_generated(&entry)
                    && !is_for_build_tools(name)
                {
                    contents
                        .files
                        .push(NamedContent { name: format!("{shown}/"), content: Content::default() });
                } else if data.is_some()
                    && entry.depth() == 1
                    && looks_like_a_case(name)
                    && !supplied.contains(name)
                {
                    continue;
                } else if let Some(content) = data.filter(|content| has_room && content.len() <= LARGEST_COPY)
                {
                    contents.files.push(NamedContent { name: shown.to_string(), content });
                } else {
                    contents.links.push(Link { name: name.into(), target: entry.path().into() });
                    if entry.file_type().is_dir() {
                        walk.skip_current_dir();
                    }
                }
            }
        }
        Ok(contents)
    }
}

/// Returns the content of a file that the program might write to. A link that a build made is never followed.
fn data_in(entry: &DirEntry, languages: &Languages) -> Option<Content> {
    let name = entry.file_name().to_str().filter(|_| entry.file_type().is_file())?;
    let is_data = FileKind::of(name, languages) == FileKind::Data && !ends_in(name.as_bytes(), &[".class"]);
    is_data
        .then(|| Content::open(entry.path()).ok())?
        .filter(|content| content.is_executable().is_ok_and(|is_so| !is_so))
}
