//! A suite that is a zip. It is never unpacked: each file is read when its case is judged, so no
//! name in the archive ever becomes a path on the disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use zip::ZipArchive;
use zip::unstable::read::ZipIterable;

use super::litter::is_litter;
use super::{BROKEN_LINKS, Listed, Listing};
use crate::content::{Content, FileCursor};
use crate::model::{MIB, Size, escaped};

const MOST_ENTRIES: usize = 200_000;
const MOST_DEPTH: usize = 32;
const LARGEST_FILE: u64 = 2048 * MIB;
const LARGEST_TOTAL: u64 = 16 * 1024 * MIB;
const LONGEST_LINK: u64 = 4096;
const MOST_LINK_HOPS: usize = 40;
const UNPACK_IT: &str = "if you trust it, unpack it and give the folder";

pub struct Archive(ZipArchive<FileCursor<Arc<File>>>);

#[derive(Clone)]
enum Node {
    File {
        entry: u32,
        size: u64,
    },
    /// The path in the archive that it leads to.
    Link(Vec<u8>),
}

impl Archive {
    pub(super) fn open(path: &Path) -> anyhow::Result<(Self, Listing)> {
        let not_a_zip = "it is neither a folder nor a zip that can be read; give the one that holds the cases, and choose among them with --filter";
        ensure!(path.is_file(), not_a_zip);
        let file = FileCursor::new(Arc::new(File::open(path)?));
        // This reads only the end of the archive, so one with millions of entries is refused at once.
        let count = ZipIterable::try_new(file.clone(), Default::default()).context(not_a_zip)?.len();
        ensure!(count <= MOST_ENTRIES, "it has {count} entries, and the most is {MOST_ENTRIES}; {UNPACK_IT}");
        let mut archive = Self(ZipArchive::new(file).context(not_a_zip)?);
        ensure!(!archive.0.has_duplicate_names(), "it holds two files of the same name; make it again");
        ensure!(
            archive.is_whole(&Content::open(path)?)?,
            "it is cut short, or lists more files than it counts; fetch or make it again"
        );

        let mut nodes = BTreeMap::new();
        for index in 0..archive.0.len() {
            if let Some((path, node)) = archive.node(index)? {
                let name = escaped(&path);
                ensure!(nodes.insert(path, node).is_none(), "it holds {name} twice; make it again");
            }
        }
        let total: u64 =
            nodes.values().map(|node| if let Node::File { size, .. } = node { *size } else { 0 }).sum();
        ensure!(total <= LARGEST_TOTAL, "it unpacks to more than {}; {UNPACK_IT}", Size(LARGEST_TOTAL));
        ensure!(!archive.0.has_overlapping_files()?, "its files overlap, as those of a zip bomb do");
        Ok((archive, follow_links(nodes)?))
    }

    /// Either fault would lose cases in silence: the count wraps at 65,536 in the hands of some tools,
    /// and the end of a zip that lies inside one that was cut short passes for the end of the whole.
    fn is_whole(&self, bytes: &Content) -> anyhow::Result<bool> {
        const HEADER_BYTES: usize = 46;
        if self.0.offset() > 0 && *bytes.slice(0, 4)? == *b"PK\x03\x04" {
            return Ok(false);
        }
        let mut next = self.0.central_directory_start();
        if let Some(last) = self.0.len().checked_sub(1) {
            next = self.0.by_index_data(last)?.central_header_start();
            // The lengths of its name, its extra field and its comment.
            let lengths = bytes.slice(next + 28, 6)?;
            next += HEADER_BYTES as u64
                + lengths
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&length| u64::from(u16::from_le_bytes(length)))
                    .sum::<u64>();
        }
        Ok(*bytes.slice(next, 4)? != *b"PK\x01\x02")
    }

    /// Gives `None` for a folder and for litter.
    fn node(&mut self, index: usize) -> anyhow::Result<Option<(Vec<u8>, Node)>> {
        let entry = self.0.by_index_data(index)?;
        let (raw_name, size, is_link) = (entry.name_raw(), entry.size(), entry.is_symlink());
        let name = escaped(raw_name);
        let slashed = with_slashes(raw_name);
        let path = resolve(b"", &slashed).filter(|_| !parts(&slashed).any(|part| part == b".."));
        let path = path.with_context(|| {
            format!("{name} lies outside the archive's own folder, so the archive is not safe")
        })?;
        ensure!(
            parts(&path).count() <= MOST_DEPTH,
            "{name:.100} is more than {MOST_DEPTH} levels deep; {UNPACK_IT}"
        );
        ensure!(size <= LARGEST_FILE, "{name} unpacks to more than {}; {UNPACK_IT}", Size(LARGEST_FILE));
        if slashed.ends_with(b"/")
            || path.is_empty()
            || path.rsplit(|&byte| byte == b'/').enumerate().any(|(up, part)| is_litter(part, up > 0))
        {
            return Ok(None);
        }
        ensure!(!entry.encrypted(), "{name} has a password; unpack the archive and give the folder");
        if !is_link {
            return Ok(Some((path, Node::File { entry: index as u32, size })));
        }
        let mut target = Vec::new();
        self.0.by_index(index)?.take(LONGEST_LINK).read_to_end(&mut target)?;
        let folder = &path[..memchr::memrchr(b'/', &path).unwrap_or(0)];
        let target = resolve(folder, &target).with_context(|| {
            format!("the link {name} leads outside the archive, so the archive is not safe")
        })?;
        Ok(Some((path, Node::Link(target))))
    }

    pub fn read(&self, entry: u32) -> io::Result<Content> {
        let mut archive = self.0.clone();
        let file = archive.by_index(entry as usize)?;
        let size = file.size();
        // One byte more than it claims shows a lie, and lets the reader reach the checksum.
        let content = Content::of_stream(file.take(size + 1))?;
        if content.len() == size {
            Ok(content)
        } else {
            Err(io::Error::other("the archive is damaged: the size is wrong"))
        }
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

fn parts(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|part| !matches!(*part, b"" | b"."))
}

/// Gives `None` for a path that leaves the archive.
fn resolve(folder: &[u8], path: &[u8]) -> Option<Vec<u8>> {
    if matches!(path, [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]) {
        return None;
    }
    let mut resolved: Vec<&[u8]> = parts(folder).collect();
    for part in parts(path) {
        if part == b".." {
            resolved.pop()?;
        } else {
            resolved.push(part);
        }
    }
    Some(resolved.join(&b'/'))
}

/// Lists each link as the file, or the folder of files, that it leads to.
fn follow_links(nodes: BTreeMap<Vec<u8>, Node>) -> anyhow::Result<Listing> {
    let mut listing = Listing::default();
    let mut pending: Vec<(Vec<u8>, &Node, usize)> =
        nodes.iter().map(|(path, node)| (path.clone(), node, 0)).collect();
    while let Some((path, node, hops)) = pending.pop() {
        let target = match node {
            Node::File { entry, .. } => {
                listing.files.push(Listed { path, entry: Some(*entry) });
                continue;
            }
            Node::Link(target) if hops < MOST_LINK_HOPS && !target.is_empty() => target,
            Node::Link(_) => bail!("{:.100} is part of a loop of links; remove it", escaped(&path)),
        };
        let folder = [target, &b"/"[..]].concat();
        let inside = nodes.range(folder.clone()..).take_while(|(inner, _)| inner.starts_with(&folder));
        let before = pending.len();
        pending.extend(
            nodes
                .get_key_value(target)
                .into_iter()
                .chain(inside)
                .map(|(inner, node)| ([&path, &inner[target.len()..]].concat(), node, hops + 1)),
        );
        if pending.len() == before {
            ensure!(
                super::bytes_as_path(&path).extension().is_some(),
                "the link {} leads nowhere; mend or remove it",
                escaped(&path)
            );
            listing.files.push(Listed { path, entry: None });
        }
        ensure!(
            pending.len() + listing.files.len() <= MOST_ENTRIES,
            "its links, or a loop of them, make more than {MOST_ENTRIES} entries"
        );
    }
    let broken = listing.files.iter().filter(|file| file.entry.is_none()).map(|file| escaped(&file.path));
    listing.note(BROKEN_LINKS, broken.collect());
    Ok(listing)
}
