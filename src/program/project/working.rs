//! Chooses what a built project's working folder holds. Each case gets its own copy of the data, and links to the rest.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use walkdir::WalkDir;

use crate::content::{Content, NamedContent};
use crate::model::MIB;
use crate::problem::MAX_WORKING_FILES;
use crate::process::Link;
use crate::program::data::looks_like_a_case;
use crate::program::kinds::FileKind;
use crate::program::overlay::{Overlay, SuppliedData};
use crate::program::reader::SourceReader;
use crate::program::source::SourceFile;

const LARGEST_COPY: usize = MIB as usize;

#[derive(Default)]
pub struct Contents {
    pub files: Vec<Arc<NamedContent>>,
    pub links: Vec<Link>,
}

impl Contents {
    pub fn of(
        folders: &[PathBuf],
        sources: &[SourceFile],
        overlay: &Overlay<'_>,
        reader: &SourceReader<'_>,
    ) -> anyhow::Result<Self> {
        let SuppliedData { support, defaults } = &overlay.data;
        let supplied: HashSet<&Path> =
            support.iter().chain(defaults).map(|file| Path::new(&file.name)).collect();
        let is_data = |file: &&SourceFile| {
            FileKind::of(&file.path.to_string_lossy(), reader.languages) == FileKind::Data
        };
        let (left_out, data): (Vec<_>, Vec<_>) = sources
            .iter()
            .filter(is_data)
            .partition(|file| looks_like_a_case(&file.path) && !supplied.contains(&*file.path));
        let left_out: HashSet<&Path> =
            left_out.iter().map(|file| &*file.path).filter(|path| path.iter().count() == 1).collect();
        let small = data.iter().filter(|file| file.bytes.len() <= LARGEST_COPY);
        let copied: HashSet<&Path> = small.map(|file| &*file.path).take(MAX_WORKING_FILES).collect();
        let real_folders: HashSet<&Path> = copied.iter().flat_map(|path| path.ancestors().skip(1)).collect();

        let mut contents = Self::default();
        // Of two links that have one name the first is made, and what the compiler made must win.
        for folder in folders.iter().rev() {
            let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
            while let Some(entry) = walk.next() {
                let entry = entry.context("cannot list what the build made")?;
                let (name, kind) = (entry.relative_path(), entry.file_type());
                if kind.is_dir() && real_folders.contains(name) {
                    continue;
                } else if kind.is_dir() {
                    walk.skip_current_dir();
                }
                let shown = name.display();
                if kind.is_file() && copied.contains(name) {
                    let content =
                        Content::open(entry.path()).with_context(|| format!("cannot read {shown}"))?;
                    contents.files.push(NamedContent { name: shown.to_string(), content }.into());
                } else if kind.is_dir()
                    && entry.path().read_dir().is_ok_and(|mut inside| inside.next().is_none())
                {
                    contents
                        .files
                        .push(NamedContent { name: format!("{shown}/"), content: Content::default() }.into());
                } else if !left_out.contains(name) {
                    contents.links.push(Link { name: name.into(), target: entry.path().into() });
                }
            }
        }
        Ok(contents)
    }
}
