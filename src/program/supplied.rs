//! Reads the files that a problem adds to each program: drivers, headers, libraries and data.

use std::sync::Arc;

use anyhow::{Context, ensure};

use super::kinds::FileKind;
use crate::bundle::{Bundle, Entry};
use crate::content::{Content, NamedContent};
use crate::language::{Language, Languages};
use crate::model::{Digest, MIB, Size};
use crate::problem::Problem;

pub const MAX_BYTES: u64 = 256 * MIB;

/// Where two files have one name, the later owner's wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Defaults,
    Author,
    Support,
}

pub struct SuppliedFile {
    /// The entry has the name that the file gets in a program.
    pub entry: Entry,
    pub owner: Owner,
    /// A file in a language's own folder is for that language alone.
    pub only_for: Option<String>,
    pub kind: FileKind,
    pub opened: Arc<NamedContent>,
}

#[derive(Default)]
pub struct Supplied {
    pub files: Vec<SuppliedFile>,
    /// These are the folders for every language, of which some may be empty.
    pub folders: Vec<String>,
    /// The model solution has sources and headers of these names, which its tests may know it by.
    pub model_names: Vec<String>,
}

impl Supplied {
    pub fn read(problem: &Problem) -> anyhow::Result<Self> {
        let Problem { program, languages, .. } = problem;
        let mut supplied = Self::default();
        for (folder, owner) in [(&program.defaults, Owner::Defaults), (&program.support, Owner::Support)] {
            let Some(folder) = folder else { continue };
            let shown = || folder.display().to_string();
            let Bundle { files, folders } =
                Bundle::of_folder(&folder.canonicalize()?, true, &|_| true).with_context(shown)?;
            supplied.files.extend(read(files, owner, languages).with_context(shown)?);
            let is_common =
                |name: &String| name.split('/').next().is_some_and(|first| languages.called(first).is_err());
            supplied.folders.extend(folders.into_iter().filter(is_common));
        }
        if let Some(model) = problem.model() {
            let names = match model.is_dir() {
                true => Vec::from_iter(
                    Bundle::of_folder(model, true, &|_| true)?.files.into_iter().map(|file| file.name),
                ),
                false => Vec::from_iter(model.file_name().map(|name| name.to_string_lossy().into_owned())),
            };
            supplied
                .model_names
                .extend(names.into_iter().filter(|name| FileKind::of(name, languages) == FileKind::Code));
        }
        Ok(supplied)
    }

    /// Lists the files for one language. Of two that have one name, the later wins.
    pub fn of<'a>(&'a self, language: Option<&Language>) -> impl Iterator<Item = &'a SuppliedFile> + Clone {
        let name = language.map(|language| &language.name);
        self.files.iter().filter(move |file| file.only_for.is_none() || file.only_for.as_ref() == name)
    }

    /// The digest is the same on every machine.
    pub fn digest(&self) -> anyhow::Result<Option<Digest>> {
        let line = |SuppliedFile { entry, owner, only_for, opened, .. }: &SuppliedFile| {
            let owner = if *owner == Owner::Support { "support" } else { "defaults" };
            let (language, content) = (only_for.as_deref().unwrap_or_default(), opened.content.digest()?);
            Ok(format!("{owner} {language} {content} {}", entry.name))
        };
        let lines = self.files.iter().map(line).collect::<anyhow::Result<Vec<_>>>()?;
        Ok((!lines.is_empty()).then(|| Digest::of(lines)))
    }
}

fn read(entries: Vec<Entry>, owner: Owner, languages: &Languages) -> anyhow::Result<Vec<SuppliedFile>> {
    let (mut files, mut total) = (Vec::new(), 0);
    for entry in entries {
        let in_own_folder =
            entry.name.split_once('/').and_then(|(first, rest)| Some((languages.called(first).ok()?, rest)));
        let name = in_own_folder.map_or(&*entry.name, |(_, rest)| rest).to_owned();
        let content = entry.path_on_disk().map(Content::open).transpose();
        let content = content.with_context(|| format!("cannot read {}", entry.name))?.unwrap_or_default();
        total += content.len();
        ensure!(
            total <= MAX_BYTES,
            "it is larger than {}; keep larger data elsewhere, and name it in `sandbox_read`",
            Size(MAX_BYTES)
        );
        files.push(SuppliedFile {
            entry: entry.renamed(name.clone()),
            owner,
            only_for: in_own_folder.map(|(language, _)| language.name.clone()),
            kind: FileKind::of(&name, languages),
            opened: NamedContent { name, content }.into(),
        });
    }
    files.sort_by_key(|file| file.only_for.is_some());
    Ok(files)
}
