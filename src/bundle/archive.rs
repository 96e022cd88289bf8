//! Reads each file of a zip when it is needed. Only a package's zip is ever unpacked, so no
//! name in a submission's zip becomes a path on the disk.

use std::io::{self, Read};
use std::sync::Arc;

use anyhow::{Context, ensure};
use zip::ZipArchive;
use zip::unstable::read::ZipIterable;

use crate::content::{Content, Cursor};

pub const MAX_ENTRIES: usize = 200_000;
pub const MAX_DEPTH: usize = 32;
pub const UNPACK_IT: &str = "if you trust it, unpack it and give the folder";

#[derive(Clone, Debug)]
pub struct Archive(ZipArchive<Cursor<Arc<Content>>>);

/// An item holds the metadata of one entry of an archive.
pub struct Item {
    pub index: u32,
    /// The name has `/` between its parts, and may lead outside the archive.
    pub name: Vec<u8>,
    pub size: u64,
    pub is_link: bool,
    pub has_password: bool,
}

impl Item {
    pub fn is_folder(&self) -> bool {
        self.name.ends_with(b"/")
    }

    pub fn is_inside(&self) -> bool {
        !is_absolute(&self.name) && !parts(&self.name).any(|part| part == b"..")
    }
}

impl Archive {
    /// Refuses an archive that could not be read whole. `not_a_zip` is the error for any other format.
    pub fn open(content: Content, not_a_zip: &'static str) -> anyhow::Result<Self> {
        let content = Arc::new(content);
        let cursor = Cursor::new(content.clone());
        // This reads only the end of the archive, so one with millions of entries is refused at once.
        let count = ZipIterable::try_new(cursor.clone(), Default::default()).context(not_a_zip)?.len();
        ensure!(count <= MAX_ENTRIES, "it has {count} entries, and the most is {MAX_ENTRIES}; {UNPACK_IT}");
        let mut archive = Self(ZipArchive::new(cursor).context(not_a_zip)?);
        ensure!(!archive.0.has_duplicate_names(), "it holds two files of the same name; make it again");
        let is_whole = archive.is_whole(&content)?;
        ensure!(is_whole, "it is cut short, or lists more files than it counts; fetch or make it again");
        ensure!(!archive.0.has_overlapping_files()?, "its files overlap, as those of a zip bomb do");
        Ok(archive)
    }

    /// Detects two faults that would silently lose files: some tools wrap the count at 65,536,
    /// and the end of a zip that lies inside one that was cut short passes for the end of the whole.
    fn is_whole(&self, bytes: &Content) -> anyhow::Result<bool> {
        const HEADER_BYTES: u64 = 46;
        if self.0.offset() > 0 && *bytes.slice(0, 4)? == *b"PK\x03\x04" {
            return Ok(false);
        }
        let mut next = self.0.central_directory_start();
        if let Some(last) = self.0.len().checked_sub(1) {
            next = self.0.by_index_data(last)?.central_header_start();
            // These six bytes hold the lengths of the entry's name, extra field and comment.
            let lengths = bytes.slice(next + 28, 6)?;
            let lengths = lengths.as_chunks().0.iter().map(|&length| u64::from(u16::from_le_bytes(length)));
            next += HEADER_BYTES + lengths.sum::<u64>();
        }
        Ok(*bytes.slice(next, 4)? != *b"PK\x01\x02")
    }

    pub fn items(&self) -> impl Iterator<Item = anyhow::Result<Item>> {
        (0..self.0.len()).map(|index| {
            let entry = self.0.by_index_data(index)?;
            Ok(Item {
                index: index as u32,
                name: with_slashes(entry.name_raw()),
                size: entry.size(),
                is_link: entry.is_symlink(),
                has_password: entry.encrypted(),
            })
        })
    }

    pub fn read(&self, index: u32) -> io::Result<Content> {
        let mut archive = self.0.clone();
        let file = archive.by_index(index as usize)?;
        let size = file.size();
        // Reading one extra byte exposes a false size, and lets the reader reach the checksum.
        let content = Content::of_stream(file.take(size.saturating_add(1)))?;
        if content.len() != size {
            return Err(io::Error::other("the archive is damaged: the size is wrong"));
        }
        Ok(content)
    }
}

/// Old Windows tools write `\` between folders. In Shift JIS and Big5 that byte also ends some characters.
fn with_slashes(name: &[u8]) -> Vec<u8> {
    let is_utf8 = str::from_utf8(name).is_ok();
    let slashed = name.iter().scan(false, |is_second_byte, &byte| {
        let is_separator = byte == b'\\' && !*is_second_byte;
        *is_second_byte = !is_utf8 && !*is_second_byte && byte > 0x80;
        Some(if is_separator { b'/' } else { byte })
    });
    slashed.collect()
}

pub fn parts(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|part| !matches!(*part, b"" | b"."))
}

pub fn is_absolute(path: &[u8]) -> bool {
    matches!(path, [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..])
}
