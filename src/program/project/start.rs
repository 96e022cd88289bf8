//! Finds the executable that a build made.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::content::{Content, digest_of};
use crate::model::{SharedSort, first_few};
use crate::program::cache::files_in;
use crate::program::files::{ELF_MAGIC, SourceFile};
use crate::program::selection::penalty;

/// Build tools keep their own trials and intermediate programs in folders of these names.
const TOOL_FOLDERS: [&str; 6] =
    ["CMakeFiles", "deps", "incremental", "examples", "meson-private", "node_modules"];
/// An ELF file's type is at this offset. A program has one of these types, and an object file another.
const ELF_TYPE: usize = 16;
const PROGRAM_TYPES: [u8; 2] = [2, 3];

pub fn is_shared_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}

fn is_program(path: &Path) -> bool {
    let start = Content::open(path)
        .and_then(|file| Ok(file.slice(0, ELF_TYPE + 1)?.into_owned()))
        .unwrap_or_default();
    let is_native =
        start.starts_with(ELF_MAGIC) && start.get(ELF_TYPE).is_some_and(|kind| PROGRAM_TYPES.contains(kind));
    (is_native && !is_shared_library(path)) || start.starts_with(b"#!")
}

/// A script that names no interpreter is for the shell.
pub fn needs_a_shell(path: &Path) -> bool {
    !Content::open(path).and_then(|file| file.is_executable()).unwrap_or(false)
}

/// Of several, it takes one that has one of `names`, or else the one that is no test or tool.
pub fn only_executable(folder: &Path, sources: &[SourceFile], names: &[String]) -> Result<PathBuf, String> {
    let given: HashSet<&Path> = sources.iter().map(|file| &*file.path).collect();
    let is_a_tools = |path: &Path| {
        let mut folders = path.parent().into_iter().flatten().map(|name| name.to_string_lossy());
        let is_cargos = path.starts_with("target") && path.iter().any(|name| name == "build");
        is_cargos || folders.any(|name| name.starts_with('.') || TOOL_FOLDERS.contains(&&*name))
    };
    let mut made = files_in(folder).unwrap_or_default();
    made.retain(|path| !given.contains(&**path) && !is_a_tools(path) && is_program(&folder.join(path)));
    let rank = |path: &PathBuf| {
        let name = Path::new(path.file_name().unwrap_or_default());
        (names.iter().position(|wanted| name == Path::new(wanted)).unwrap_or(usize::MAX), penalty(name))
    };
    let best = made.iter().map(rank).min();
    made.retain(|path| Some(rank(path)) == best);
    made.order_by_key(|path| (path.iter().count(), path.clone()));
    let digest = |path: &PathBuf| digest_of(&folder.join(path)).ok();
    match made.split_first() {
        Some((first, others)) if others.iter().all(|other| digest(other) == digest(first)) => {
            Ok(folder.join(first))
        }
        Some(_) => {
            let names = first_few(made.iter().map(|path| path.to_string_lossy()));
            Err(format!(
                "the build made several executables: {names:.300}; have it make one, or name one with --start"
            ))
        }
        None => {
            Err("the build made no executable; have it make one, or say what to run with --start".to_owned())
        }
    }
}
