//! The files of a source, and how they are found on disk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::source::{MAX_BYTES, MAX_FILES, TESTLIB};
use crate::language::{Language, Languages};
use crate::model::Digest;

/// Linux's executables, libraries and object files all start with these bytes.
pub const ELF_MAGIC: &[u8] = b"\x7fELF";

#[derive(Clone)]
pub struct SourceFile {
    /// The path is relative to the source's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// If set, the file is given to the compiler, as a header or a data file is not.
    pub is_unit: bool,
    pub is_start: bool,
}

/// A scope limits what may be read on a source's behalf.
#[derive(Clone, Copy, Default)]
pub struct ReadScope<'a> {
    /// docket reads with the user's rights, so for a confined program it follows no links.
    pub confined: bool,
    /// Only source files are taken from these folders of the suite.
    pub suite: &'a [PathBuf],
    /// A source that is part of a package is built from a copy, and may link to the package's files.
    pub package: Option<&'a Path>,
    pub entry: Option<&'a str>,
    /// Cases give or judge files of these names.
    pub reserved: &'a [PathBuf],
}

impl ReadScope<'_> {
    fn follows(&self, link: &Path) -> bool {
        let is_inside = |package| link.canonicalize().is_ok_and(|target| target.starts_with(package));
        (!self.confined || self.package.is_some_and(is_inside)) && link.is_file()
    }
}

/// These headers go into the sandbox with one of the problem's own programs.
#[derive(Default)]
pub struct Headers {
    pub beside: Vec<PathBuf>,
    pub testlib: Option<PathBuf>,
}

impl Languages {
    pub fn headers_of(&self, program: &Path) -> Headers {
        let Ok(program) = std::path::absolute(program) else { return Default::default() };
        let scope = ReadScope { confined: true, ..ReadScope::default() };
        let folder = program.parent().filter(|_| program.is_file()).unwrap_or(&program);
        let beside =
            self.of_file(&program).into_iter().flat_map(|language| headers_in(folder, language, scope));
        Headers {
            beside: beside.map(|name| folder.join(name)).collect(),
            testlib: folder.canonicalize().ok().and_then(|folder| testlib_near(&folder)),
        }
    }
}

pub(super) fn testlib_near(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().take(3).map(|folder| folder.join(TESTLIB)).find(|path| path.is_file())
}

/// Lists a folder's headers, or none if it cannot be listed, since its source may still be readable.
pub(super) fn headers_in(folder: &Path, language: &Language, scope: ReadScope<'_>) -> Vec<PathBuf> {
    let mut files = files_in(folder, 1, scope).unwrap_or_default();
    files.retain(|name| language.is_header(name) && is_usable_header(&folder.join(name)));
    files
}

impl SourceFile {
    pub fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self { path, bytes, is_unit: false, is_start: false }
    }

    pub fn unit(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self { is_unit: true, ..Self::new(path, bytes) }
    }

    pub fn digest(&self) -> Digest {
        Digest::of([self.path.as_os_str().as_encoded_bytes(), &self.bytes])
    }

    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(&self.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &self.bytes)
    }
}

/// Returns whether a header is readable and small. One that merely lies beside a source must not fail its build.
fn is_usable_header(header: &Path) -> bool {
    fs::File::open(header).and_then(|file| file.metadata()).is_ok_and(|file| file.len() <= MAX_BYTES / 8)
}

/// Lists relative paths in order, without hidden or ignored files. A deep walk stops just past `MAX_FILES`.
pub(super) fn files_in(folder: &Path, depth: usize, scope: ReadScope<'_>) -> anyhow::Result<Vec<PathBuf>> {
    let is_ignored_name = |entry: &walkdir::DirEntry| {
        entry.is_hidden() || ["__MACOSX", "__pycache__"].iter().any(|name| entry.file_name() == *name)
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name();
    let mut paths = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_ignored_name(entry)) {
        let entry = entry?;
        if entry.file_type().is_file() || (entry.file_type().is_symlink() && scope.follows(entry.path())) {
            paths.push(entry.relative_path().to_owned());
        }
        if depth > 1 && paths.len() > MAX_FILES {
            break;
        }
    }
    Ok(paths)
}
