//! A tar can only be read from end to end, so its files are copied into one file without a name.
//! As with a zip, no name in it becomes a path on the disk.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read};

use anyhow::{Context, ensure};

use super::archive::{Item, MAX_ENTRIES, UNPACK_IT, parts};
use crate::content::Content;
use crate::model::Size;

/// The `tar` crate holds an entry's names and attributes in memory, so they must be bounded.
const LONGEST_HEADERS: u64 = 256 << 10;
const MAX_NAME_BYTES: usize = 64 << 20;
const DAMAGED: &str = "it is cut short or damaged, or is not a tar; fetch or make it again";

#[derive(Debug)]
pub struct Tarball {
    files: Content,
    spans: Vec<Span>,
}

pub struct ListedTarball {
    pub tarball: Tarball,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: u64,
    size: u64,
}

/// This reader fails when the stream or the allowance ends, since either would pass for the archive's end.
struct LimitedReader<'a> {
    stream: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&mut self.stream).take(self.allowance.get()).read(buffer)?;
        self.allowance.set(self.allowance.get() - count as u64);
        if count == 0 && !buffer.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(count) }
    }
}

impl Tarball {
    /// Reads at most `most` bytes of the stream, and keeps the files whose paths are wanted.
    pub fn read(
        stream: &mut dyn Read,
        most: u64,
        is_wanted: &dyn Fn(&[u8]) -> bool,
    ) -> anyhow::Result<ListedTarball> {
        let mut stream = stream.take(most.saturating_add(LONGEST_HEADERS));
        let allowance = Cell::new(LONGEST_HEADERS);
        let mut archive = tar::Archive::new(LimitedReader { stream: &mut stream, allowance: &allowance });
        let mut files = BufWriter::new(tempfile::tempfile()?);
        let (mut spans, mut items) = (Vec::<Span>::new(), BTreeMap::<Vec<u8>, Item>::new());
        let (mut total, mut kept, mut name_bytes) = (0_u64, 0, 0);
        for (count, entry) in archive.entries()?.enumerate() {
            let mut entry = entry.context(DAMAGED)?;
            let name = entry.path_bytes().into_owned();
            let (kind, size) = (entry.header().entry_type(), entry.size());
            (total, name_bytes) = (total.saturating_add(size), name_bytes + name.len());
            ensure!(total <= most, "it holds more than {}, unpacked; {UNPACK_IT}", Size(most));
            ensure!(
                count < MAX_ENTRIES && name_bytes <= MAX_NAME_BYTES,
                "it has more than {MAX_ENTRIES} entries, or their names are too long; {UNPACK_IT}"
            );
            allowance.set(size + LONGEST_HEADERS);
            let is_file = kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse();
            let mut span = None;
            if is_file && is_wanted(&name) {
                io::copy(&mut entry, &mut files).context(DAMAGED)?;
                span = Some(Span { start: kept, size });
                kept += size;
            } else {
                io::copy(&mut entry, &mut io::sink()).context(DAMAGED)?;
            }
            allowance.set(LONGEST_HEADERS);
            // A file that was given to `tar` twice is stored as a hard link to its first copy.
            let target = entry.link_name_bytes().filter(|_| kind.is_hard_link());
            let first_copy = target.and_then(|target| items.get(&key(&target)).filter(|item| !item.is_link));
            let span = span.or(first_copy.map(|item| spans[item.index as usize]));
            if span.is_some() || kind.is_symlink() || kind.is_hard_link() {
                let (index, is_link) = (spans.len() as u32, span.is_none());
                let span = span.unwrap_or_default();
                spans.push(span);
                // A later entry replaces an earlier one of its name, as when `tar` unpacks them.
                items.insert(key(&name), Item { index, name, size: span.size, is_link, has_password: false });
            }
        }
        // Only the end of the stream has gzip's checksum.
        io::copy(&mut stream, &mut io::sink()).context(DAMAGED)?;
        let files = Content::of_file(files.into_inner().map_err(io::IntoInnerError::into_error)?)?;
        Ok(ListedTarball { tarball: Self { files, spans }, items: items.into_values().collect() })
    }

    pub fn file(&self, index: u32) -> io::Result<Content> {
        let Span { start, size } = self.spans[index as usize];
        Content::of_stream(self.files.reader_at(start).take(size))
    }
}

fn key(name: &[u8]) -> Vec<u8> {
    parts(name).collect::<Vec<_>>().join(&b'/')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tar_of(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut builder = tar::Builder::new(Vec::new());
        for (name, bytes) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            builder.append_data(&mut header, name, *bytes).unwrap();
        }
        builder.into_inner().unwrap()
    }

    fn texts(mut tar: &[u8], most: u64) -> Result<Vec<String>, String> {
        let tar = Tarball::read(&mut tar, most, &|_| true).map_err(|error| error.to_string())?;
        let text = |item: &Item| tar.tarball.file(item.index).unwrap().readable_start(9).unwrap();
        Ok(tar.items.iter().map(text).collect())
    }

    #[test]
    fn the_last_entry_of_a_name_counts() {
        let tar = tar_of(&[("a", b"old"), ("b", b"other"), ("./a", b"new")]);
        assert_eq!(texts(&tar, 100).unwrap(), ["new", "other"]);
    }

    #[test]
    fn a_tar_that_is_cut_anywhere_before_its_end_is_refused() {
        let tar = tar_of(&[("a", b"one"), ("b", b"two")]);
        for length in (0..2560).step_by(64) {
            assert_eq!(texts(&tar[..length], 100), Err(DAMAGED.to_owned()), "{length}");
        }
    }

    #[test]
    fn sizes_and_names_are_bounded() {
        let tar = tar_of(&[("a", &[0; 600]), ("b", &[0; 600])]);
        assert!(texts(&tar, 1024).unwrap_err().starts_with("it holds more than 1KiB"));
        assert!(texts(&tar_of(&[(&"a".repeat(1 << 20), b"")]), 1 << 30).is_err());
    }
}
