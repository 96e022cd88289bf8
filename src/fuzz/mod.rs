//! What `cargo fuzz` runs, from `.fuzz/`. Each target takes any bytes, and asserts what must hold of the result.
//! The tests run them on a few seeds and on mutations of those. An input that once crashed joins the seeds.

mod cases;
mod checks;
mod class;
mod problems;
#[cfg(test)]
mod seeds;

use tempfile::TempDir;

pub use cases::{boards, pairing, shrinker, suites};
pub use checks::{comparers, replies, reports};
pub use class::{names, sheets, sources, tars};
#[cfg(test)]
pub(crate) use problems::read_package;
pub use problems::{packages, polygon, settings, tasks};

/// Parts are set apart by `|`.
fn parts<const N: usize>(data: &[u8]) -> [&[u8]; N] {
    let mut parts = data.splitn(N, |&byte| byte == b'|');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn lines(data: &[u8]) -> impl Iterator<Item = &[u8]> {
    data.split(|&byte| byte == b'\n')
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Files are set apart by `~`, and the first line of each is its name.
fn named_files(data: &[u8]) -> impl Iterator<Item = (String, &[u8])> {
    data.split(|&byte| byte == b'~').map(|file| {
        let name = lines(file).next().unwrap_or_default();
        (text(name), file.get(name.len() + 1..).unwrap_or_default())
    })
}

/// The paths must be the target's own, since one from the input could lead anywhere.
fn folder_of<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }
    folder
}
