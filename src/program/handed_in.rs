//! A source that someone handed in. It is built from a copy and has no neighbours, and whatever is
//! wrong with it is its sender's doing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::Unready;
use super::language::Languages;
use super::source::{MOST_BYTES, Source, SourceFile, is_case_file, language_of};
use super::start::is_test;
use crate::bundle::{Bundle, Entry, Flaw};
use crate::content::Content;
use crate::model::{Size, some_of};
use crate::process::Unfinished;

/// The longest name, and well within the longest path, that Linux takes.
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1024;

/// Sources in such folders are no part of the program, unless there are no others.
const ASIDES: [&str; 8] = ["test", "tests", "old", "backup", "example", "examples", "sample", "samples"];
const HEADER_FOLDERS: [&str; 3] = ["include", "inc", "headers"];

/// What a teacher should know of the way in which this source is read, if that took a choice.
pub fn doubt_about(bundle: &Bundle, languages: &Languages) -> Result<Option<String>, Unready> {
    let source = Source::of_bundle(bundle, languages)?;
    let start = source.start().ok().flatten();
    let unused = start.iter().flat_map(|_| source.roots()).filter(|root| Some(*root) != start);
    let (kept, asides) = without_asides(bundle, languages);
    let is_foreign = |file: &&Entry| {
        languages.of_file(file.name.as_ref()).is_some_and(|other| other.name != source.language.name)
    };
    let left_out = kept.into_iter().filter(is_foreign).chain(asides).map(|file| Path::new(&file.name));
    let others: Vec<String> =
        unused.chain(left_out).map(|path| format!("{:.60}", path.display().to_string())).collect();
    let taken = start
        .map_or_else(|| format!("its {} sources", source.language.name), |path| path.display().to_string());
    Ok((!others.is_empty()).then(|| format!("ran {taken}, and not {}", some_of(others.iter()))))
}

/// Sets the sources of tests, drafts and examples apart from the other files.
fn without_asides<'a>(bundle: &'a Bundle, languages: &Languages) -> (Vec<&'a Entry>, Vec<&'a Entry>) {
    let is_source = |file: &Entry| languages.of_file(file.name.as_ref()).is_some();
    let is_aside = |file: &Entry| {
        let mut folders = file.name.rsplit('/').skip(1);
        is_test(file.name.as_ref())
            || folders.any(|folder| ASIDES.iter().any(|aside| folder.eq_ignore_ascii_case(aside)))
    };
    let has_others = bundle.files.iter().any(|file| is_source(file) && !is_aside(file));
    bundle.files.iter().partition(|file| !(has_others && is_source(file) && is_aside(file)))
}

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
        let (wanted, _) = without_asides(bundle, languages);
        let paths: Vec<PathBuf> = wanted.iter().map(|file| PathBuf::from(&file.name)).collect();
        let language = language_of(&paths, languages, "hand in one program").map_err(rejected)?;
        let is_code = |path: &Path| language.is_source(path) || language.is_header(path);
        let (code, data): (Vec<(&Entry, &PathBuf)>, Vec<_>) =
            wanted.into_iter().zip(&paths).partition(|(_, path)| is_code(path));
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
            let mut source = source.with_java_names()?;
            ensure_copiable(&source)?;
            source.start()?;
            source.lift_headers();
            Ok(source)
        };
        read().map_err(rejected)
    }

    /// Its own build would have told the compiler to look in `include`. docket's looks in the source's folder.
    fn lift_headers(&mut self) {
        let taken: HashSet<_> = self.files.iter().filter_map(|file| file.path.iter().next()).collect();
        let lifted = |file: &SourceFile| {
            let path = HEADER_FOLDERS.iter().find_map(|folder| file.path.strip_prefix(folder).ok())?;
            let is_free = self.language.is_header(path) && !taken.contains(path.iter().next()?);
            // Not a copy, so that `#pragma once` still holds.
            let bytes =
                format!("#include \"{}{}\"\n", "../".repeat(path.iter().count() - 1), file.path.display())
                    .into_bytes();
            is_free.then(|| SourceFile { path: path.into(), bytes, is_unit: false })
        };
        let lifted: Vec<SourceFile> = self.files.iter().filter_map(lifted).collect();
        let count = self.files.len();
        self.files.extend(lifted);
        if ensure_copiable(self).is_err() {
            self.files.truncate(count);
        }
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
