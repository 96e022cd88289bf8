//! Finds a package's own programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::reader::{Entry, Reader};
use crate::package::languages::{identify, language_of_code};
use crate::problem::is_case_file;

/// Among the cases, any program is taken for a generator. Elsewhere its name must say so. A folder that holds cases is never one.
pub fn is_generator(path: &Path, is_among_cases: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_so = name.split(['_', '-', '.']).any(|word| word.starts_with("gen")) || name == "makefile";
    let is_case = |file: walkdir::DirEntry| is_case_file(file.path());
    let holds_cases = || WalkDir::new(path).max_depth(8).into_iter().flatten().take(10_000).any(is_case);
    let is_code = || name.ends_with(".h") || name == "makefile" || identify(path).is_some();
    (is_among_cases || is_named_so) && is_code() && !holds_cases()
}

/// Lists the programs in the folder that has one of these names. With `is_one`, the folder is itself the program.
pub fn find(reader: &mut Reader<'_>, names: &[&str], is_one: bool) -> anyhow::Result<Vec<PathBuf>> {
    let Some(folder) = reader.folder_named("", names)? else { return Ok(Vec::new()) };
    let entries = reader.entries(&folder)?;
    // A draft put it in a folder inside that one.
    let paths = match entries.iter().any(|entry| !entry.is_folder) && is_one {
        true => vec![folder],
        false => entries.into_iter().map(|entry| entry.path).collect(),
    };
    let mut found = Vec::new();
    for path in paths {
        let real = reader.real(&path);
        match identify(&real) {
            Some(declared) => {
                reader.programs.push(declared);
                found.push(real);
            }
            None if path.ends_with(".h") || path.ends_with(".hpp") => {}
            None => reader.stray(&path, NO_PROGRAM),
        }
    }
    // The default validator must not stand in for one that is there and cannot be read.
    let has_stray = reader.strays.last().is_some_and(|stray| stray.path.starts_with(names[0]));
    if is_one && found.is_empty() && has_stray {
        anyhow::bail!("{} holds no source that docket can tell the language of", reader.shown(names[0]));
    }
    Ok(found)
}

pub const NO_PROGRAM: &str = "is no source of a program, so it is not run";

/// Lists the folders of files to include, by docket's name for their language.
pub fn included(reader: &mut Reader<'_>) -> anyhow::Result<BTreeMap<String, Vec<PathBuf>>> {
    let Some(folder) = reader.folder_named("", &["include"])? else { return Ok(BTreeMap::new()) };
    let folders = reader.entries(&folder)?.into_iter().filter(|entry| entry.is_folder);
    // Reversed, so that `cpp` has the last word over `cppgmp`.
    let by_language =
        |entry: Entry| (language_of_code(&entry.name).to_owned(), vec![reader.real(&entry.path)]);
    Ok(folders.rev().map(by_language).collect())
}
