//! A source that someone handed in. It is built from a copy and has no neighbours, and whatever is
//! wrong with it is its sender's doing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::Unready;
use super::language::Languages;
use super::source::{MOST_BYTES, Source, is_case_file, language_of};
use crate::bundle::{Bundle, Entry, Flaw};
use crate::content::Content;
use crate::model::Size;
use crate::process::Unfinished;

/// The longest name, and well within the longest path, that Linux takes.
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1024;

impl From<Flaw> for Unready {
    fn from(flaw: Flaw) -> Self {
        match flaw {
            Flaw::Sender(cause) | Flaw::TooLarge(cause) => Self::Rejected(cause),
            Flaw::Judge(cause) => Self::Unfinished(Unfinished::Trouble(cause)),
        }
    }
}

impl<'a> Source<'a> {
    pub fn of_bundle(bundle: &Bundle, languages: &'a Languages) -> Result<Self, Unready> {
        let rejected = |cause: anyhow::Error| Unready::Rejected(format!("{cause:#}"));
        let paths: Vec<PathBuf> = bundle.files.iter().map(|file| PathBuf::from(&file.name)).collect();
        let language = language_of(&paths, languages, "hand in one program").map_err(rejected)?;
        let is_code = |path: &Path| language.is_source(path) || language.is_header(path);
        let (code, data): (Vec<(&Entry, &PathBuf)>, Vec<_>) =
            bundle.files.iter().zip(&paths).partition(|(_, path)| is_code(path));
        let root = common_folder(code.iter().map(|(_, path)| path.as_path()));

        let (mut files, mut room) = (Vec::new(), MOST_BYTES);
        for (file, path) in code.into_iter().chain(data) {
            let Ok(inner) = path.strip_prefix(root) else { continue };
            let is_needed = is_code(path);
            if !is_needed && (is_case_file(path) || !can_be_copied(inner)) {
                continue;
            }
            let content = match file.open(room) {
                Ok(content) => content,
                // A video or a stray link beside the work does not spoil it.
                Err(Flaw::Sender(_) | Flaw::TooLarge(_)) if !is_needed => continue,
                Err(Flaw::TooLarge(_)) => {
                    return Err(Unready::Rejected(format!("the source is larger than {}", Size(MOST_BYTES))));
                }
                Err(flaw) => return Err(flaw.into()),
            };
            room -= content.len();
            let bytes =
                content.bytes().map_err(|error| Flaw::Judge(format!("cannot read {}: {error}", file.name)));
            files.push((inner.to_owned(), Ok(Content::Bytes(bytes?.into_owned()))));
        }
        let read = || {
            let mut source = Self::read(PathBuf::new(), files.into_iter(), language, false, |path| {
                language.is_source(path)
            })?;
            if source.units().count() == 1 {
                source.name_as_the_language_wants();
            }
            let source = source.with_java_names()?;
            ensure_copiable(&source)?;
            source.ensure_main().map(|()| source)
        };
        read().map_err(rejected)
    }
}

fn common_folder<'a>(mut paths: impl Iterator<Item = &'a Path> + Clone) -> &'a Path {
    let folders = paths.next().into_iter().flat_map(|first| first.ancestors().skip(1));
    let mut common = folders.filter(|folder| paths.clone().all(|path| path.starts_with(folder)));
    common.next().unwrap_or(Path::new(""))
}

fn can_be_copied(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.len() <= LONGEST_PATH && !bytes.contains(&0) && path.iter().all(|name| name.len() <= LONGEST_NAME)
}

/// A zip can hold names that no disk can. Failing to write them would look like this machine's trouble.
fn ensure_copiable(source: &Source<'_>) -> anyhow::Result<()> {
    let paths = source.files.iter().map(|file| file.path.as_path());
    let mut taken: HashSet<&Path> = paths.clone().flat_map(|path| path.ancestors().skip(1)).collect();
    for path in paths {
        let shown = path.display().to_string();
        ensure!(can_be_copied(path), "{shown:.100} cannot be a file's name; rename it");
        ensure!(taken.insert(path), "it holds {shown} twice; hand in one");
    }
    Ok(())
}
