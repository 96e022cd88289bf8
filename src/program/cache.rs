//! The cache of finished builds, addressed by content.
//!
//! A build's key covers what is known before it starts. The other files that the compiler read are
//! known only afterwards, so a key's folder holds one entry for each state of those files:
//!
//! ```text
//! KEY/STATE/manifest    the digests of what was read and of what was made
//! KEY/STATE/src/        the copy of the source, if one was made
//! KEY/STATE/out/        what the compiler made
//! ```
//!
//! An entry appears by one rename and never changes, so several dockets share a cache without locks.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::build::Recipe;
use crate::content::Content;
use crate::model::{Digest, MIB};
use crate::process::MOVED_FOLDERS;
use crate::store::{self, UNFINISHED};

const MANIFEST: &str = "manifest";
const LARGEST_FILE: u64 = 1024 * MIB;

pub enum Build {
    Cached(PathBuf),
    Temporary(TempDir),
}

impl Build {
    fn folder(&self) -> &Path {
        match self {
            Self::Cached(folder) => folder,
            Self::Temporary(folder) => folder.path(),
        }
    }

    pub fn sources(&self) -> PathBuf {
        self.folder().join("src")
    }

    /// Lists the files that the compiler read, if the build is cached.
    pub fn files_read(&self) -> impl Iterator<Item = PathBuf> {
        manifest(self.folder()).into_iter().flat_map(|manifest| manifest.read).map(|file| file.path.into())
    }

    pub fn products(&self) -> PathBuf {
        self.folder().join("out")
    }

    /// Shortens each path into a build to the file's own name. A compiler may have written the path
    /// that the build had before it was kept.
    pub fn without_its_paths(&self, mut text: &[u8]) -> Vec<u8> {
        let depth = if matches!(self, Self::Cached(_)) { 2 } else { 1 };
        let builds = self.folder().ancestors().nth(depth).unwrap_or(self.folder()).join("");
        let (builds, mut short) = (builds.as_os_str().as_encoded_bytes(), Vec::new());
        while let Some(start) = memchr::memmem::find(text, builds) {
            let (before, inside) = (&text[..start], &text[start + builds.len()..]);
            let parts = inside.split_inclusive(|&byte| byte == b'/').take(3);
            let mut ends = parts.scan(0, |end, part| {
                *end += part.len();
                Some((*end, part))
            });
            match ends.find(|(_, part)| [&b"src/"[..], b"out/"].contains(part)) {
                Some((end, _)) => {
                    short.extend(before.strip_suffix(MOVED_FOLDERS.as_bytes()).unwrap_or(before));
                    text = &inside[end..];
                }
                None => {
                    short.extend(&text[..start + builds.len()]);
                    text = inside;
                }
            }
        }
        [&short, text].concat()
    }
}

#[derive(Serialize, Deserialize)]
struct FileDigest {
    path: OsString,
    digest: [u8; 32],
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    /// These paths are absolute, or relative to the source's folder so that a copy of it finds the build too.
    read: Vec<FileDigest>,
    made: Vec<FileDigest>,
}

pub struct Cache {
    /// Builds are temporary if there is no folder that can be written.
    pub folder: Option<PathBuf>,
    pruned: Once,
}

impl Cache {
    pub fn open() -> Self {
        Self { folder: store::folder("builds"), pruned: Once::new() }
    }

    pub fn find(&self, key: Digest, origin: &Path) -> Option<Build> {
        let key_folder = self.key_folder(key)?;
        let mut entries = fs::read_dir(&key_folder).ok()?.flatten().map(|entry| entry.path());
        let entry = entries.find(|entry| is_current(entry, origin))?;
        store::mark_as_used(&key_folder);
        store::mark_as_used(&entry);
        Some(Build::Cached(entry))
    }

    pub fn start(&self) -> io::Result<Build> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(UNFINISHED).permissions(Permissions::from_mode(0o700));
        let build = Build::Temporary(match self.folder.as_ref().map(|folder| builder.tempdir_in(folder)) {
            Some(Ok(in_cache)) => in_cache,
            _ => builder.tempdir_in(std::env::temp_dir().canonicalize()?)?,
        });
        fs::create_dir(build.sources())?;
        fs::create_dir(build.products())?;
        Ok(build)
    }

    /// Caches a build, unless a file in `read` changed after the source was read, which leaves its inputs unknown.
    pub fn keep(&self, key: Digest, build: Build, recipe: &dyn Recipe, read: &[PathBuf]) -> Build {
        let (origin, started) = (recipe.origin(), recipe.read_at());
        self.pruned.call_once(|| self.folder.iter().for_each(|folder| store::prune(folder)));
        let kept = || {
            let manifest = Manifest {
                read: digests(origin, read)?,
                made: digests(build.folder(), &files_in(build.folder())?)?,
            };
            let is_changed = |path| changed_at(&origin.join(path)).is_none_or(|changed| changed > started);
            if read.iter().any(is_changed) {
                return None;
            }
            let key_folder = self.key_folder(key)?;
            let state = blake3::hash(&postcard::to_stdvec(&manifest.read).ok()?);
            let entry = key_folder.join(&state.to_hex()[..32]);
            fs::write(build.folder().join(MANIFEST), postcard::to_stdvec(&manifest).ok()?).ok()?;
            fs::create_dir_all(&key_folder).ok()?;
            // If the place is taken, another docket was quicker, or what is there has been damaged.
            if fs::rename(build.folder(), &entry).is_err() && !is_current(&entry, origin) {
                fs::remove_dir_all(&entry).and_then(|()| fs::rename(build.folder(), &entry)).ok()?;
            }
            Some(entry)
        };
        kept().map_or(build, Build::Cached)
    }

    fn key_folder(&self, key: Digest) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(key.to_string()))
    }
}

fn manifest(entry: &Path) -> Option<Manifest> {
    postcard::from_bytes(&fs::read(entry.join(MANIFEST)).ok()?).ok()
}

fn is_current(entry: &Path, origin: &Path) -> bool {
    let matches = |folder: &Path, files: &[FileDigest]| {
        files.iter().all(|file| digest(&folder.join(&file.path)) == Some(file.digest))
    };
    manifest(entry).is_some_and(|manifest| matches(origin, &manifest.read) && matches(entry, &manifest.made))
}

/// Lists the relative paths of the regular files below a folder.
pub fn files_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let entries: Vec<_> = WalkDir::new(folder).into_iter().collect::<Result<_, _>>().ok()?;
    let files = entries.iter().filter(|entry| entry.file_type().is_file());
    Some(files.map(|entry| entry.relative_path().to_owned()).collect())
}

fn digests(folder: &Path, paths: &[PathBuf]) -> Option<Vec<FileDigest>> {
    let of = |path: &PathBuf| Some(FileDigest { path: path.into(), digest: digest(&folder.join(path))? });
    paths.iter().map(of).collect()
}

fn digest(path: &Path) -> Option<[u8; 32]> {
    let content = Content::open(path).ok().filter(|content| content.len() <= LARGEST_FILE)?;
    Some(blake3::Hasher::new().update_reader(content.reader()).ok()?.finalize().into())
}

/// Returns the file's ctime, which cannot be set back as the modification time can.
fn changed_at(path: &Path) -> Option<SystemTime> {
    let file = path.metadata().ok()?;
    SystemTime::UNIX_EPOCH
        .checked_add(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_into_any_build_lose_their_folders() {
        let build = super::Build::Cached("/tmp/c/builds/key/state".into());
        let text = "File \"/tmp/c/builds/key/state/src/a.py\"\n/proc/fs/tmp/c/builds/unfinished-1/src/p/b.go:3 /tmp/c/builds/x";
        assert_eq!(build.without_its_paths(text.as_bytes()), b"File \"a.py\"\np/b.go:3 /tmp/c/builds/x");
    }
}
