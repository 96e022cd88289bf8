//! Lists a suite that is a zip. The whole zip is refused if any entry is unsafe or too large.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, bail, ensure};

use super::parts::{folder_entry, is_ignored};
use super::{BROKEN_LINKS, Listing, bytes_as_path};
use crate::bundle::archive::{Archive, Item, MAX_DEPTH, MAX_ENTRIES, UNPACK_IT, is_absolute, parts};
use crate::content::Content;
use crate::model::{MIB, Size, escaped};

const LARGEST_FILE: u64 = 2048 * MIB;
const LARGEST_TOTAL: u64 = 16 * 1024 * MIB;
const LONGEST_LINK: u64 = 4096;
const MAX_LINK_HOPS: usize = 40;

#[derive(Clone)]
enum Node {
    File { entry: u32, size: u64 },
    Link { target: Vec<u8> },
}

struct NamedNode {
    path: Vec<u8>,
    node: Node,
}

pub(super) fn open(path: &Path) -> anyhow::Result<Archive> {
    let not_a_zip = "it is neither a folder nor a zip that can be read; give the one that holds the cases, and choose among them with --filter";
    ensure!(path.is_file(), not_a_zip);
    Archive::open(Content::open(path)?, not_a_zip)
}

pub(super) fn list(archive: &Archive) -> anyhow::Result<Listing> {
    let mut nodes = BTreeMap::new();
    for item in archive.items() {
        if let Some(NamedNode { path, node }) = node(archive, &item?)? {
            let name = escaped(&path);
            ensure!(nodes.insert(path, node).is_none(), "it holds {name} twice; make it again");
        }
    }
    let total: u64 =
        nodes.values().map(|node| if let Node::File { size, .. } = node { *size } else { 0 }).sum();
    ensure!(total <= LARGEST_TOTAL, "it unpacks to more than {}; {UNPACK_IT}", Size(LARGEST_TOTAL));
    follow_links(nodes)
}

/// Writes a zip's files into an empty folder, with its links as copies. No path in a listing leaves the archive.
pub fn unpack(path: &Path, folder: &Path) -> anyhow::Result<()> {
    let archive = open(path)?;
    let files = list(&archive)?.files;
    let mut total = 0;
    for (index, name) in files.iter().enumerate() {
        let Some(entry) = files.entry(index) else {
            bail!("the link {} leads nowhere; fix or remove it", escaped(name))
        };
        let copy = folder.join(bytes_as_path(name));
        let failed = || format!("cannot unpack {}", escaped(name));
        if name.ends_with(b"/") {
            fs::create_dir_all(&copy).with_context(failed)?;
            continue;
        }
        let content = archive.read(entry).with_context(failed)?;
        total += content.len();
        ensure!(total <= LARGEST_TOTAL, "it unpacks to more than {}; {UNPACK_IT}", Size(LARGEST_TOTAL));
        fs::create_dir_all(copy.parent().unwrap_or(folder))
            .and_then(|()| io::copy(&mut content.reader(), &mut fs::File::create_new(&copy)?))
            .with_context(failed)?;
    }
    Ok(())
}

/// Returns `None` for an ignored file, and for a folder that is not a case's own.
fn node(archive: &Archive, item: &Item) -> anyhow::Result<Option<NamedNode>> {
    let name = escaped(&item.name);
    let path = resolve(b"", &item.name).filter(|_| item.is_inside()).with_context(|| {
        format!("{name} lies outside the archive's own folder, so the archive is not safe")
    })?;
    let depth = parts(&path).count();
    ensure!(depth <= MAX_DEPTH, "{name:.100} is more than {MAX_DEPTH} levels deep; {UNPACK_IT}");
    let largest = if item.is_link { LONGEST_LINK } else { LARGEST_FILE };
    ensure!(item.size <= largest, "{name} unpacks to more than {}; {UNPACK_IT}", Size(largest));
    let mut folders = memchr::memchr_iter(b'/', &path).map(|slash| &path[..slash]);
    if path.is_empty() || is_ignored(&path, item.is_folder()) || folders.any(|it| is_ignored(it, true)) {
        return Ok(None);
    }
    if item.is_folder() {
        return Ok(folder_entry(&path)
            .map(|path| NamedNode { path, node: Node::File { entry: item.index, size: 0 } }));
    }
    ensure!(!item.has_password, "{name} has a password; unpack the archive and give the folder");
    if !item.is_link {
        return Ok(Some(NamedNode { path, node: Node::File { entry: item.index, size: item.size } }));
    }
    let folder = &path[..memchr::memrchr(b'/', &path).unwrap_or(0)];
    let target = resolve(folder, &archive.read(item.index)?.bytes()?)
        .with_context(|| format!("the link {name} leads outside the archive, so the archive is not safe"))?;
    Ok(Some(NamedNode { path, node: Node::Link { target } }))
}

/// Returns `None` for a path that leaves the archive.
fn resolve(folder: &[u8], path: &[u8]) -> Option<Vec<u8>> {
    if is_absolute(path) {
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
    let (mut listing, mut broken) = (Listing::default(), Vec::new());
    let mut pending: Vec<(Vec<u8>, &Node, usize)> =
        nodes.iter().map(|(path, node)| (path.clone(), node, 0)).collect();
    while let Some((path, node, hops)) = pending.pop() {
        let target = match node {
            Node::File { entry, .. } => {
                listing.files.push(&path, Some(*entry));
                continue;
            }
            Node::Link { target } if hops < MAX_LINK_HOPS && !target.is_empty() => target,
            Node::Link { .. } => bail!("{:.100} is part of a loop of links; remove it", escaped(&path)),
        };
        let folder = [target, &b"/"[..]].concat();
        let inside = nodes.range(folder.clone()..).take_while(|(inner, _)| inner.starts_with(&folder));
        let before = pending.len();
        for (inner, node) in nodes.get_key_value(target).into_iter().chain(inside) {
            pending.push(([&path, &inner[target.len()..]].concat(), node, hops + 1));
        }
        if pending.len() == before {
            let name = escaped(&path);
            let is_file = bytes_as_path(&path).extension().is_some();
            ensure!(is_file, "the link {name} leads nowhere; fix or remove it");
            listing.files.push(&path, None);
            broken.push(name);
        }
        let count = pending.len() + listing.files.len();
        ensure!(count <= MAX_ENTRIES, "its links, or a loop of them, make more than {MAX_ENTRIES} entries");
    }
    listing.note(BROKEN_LINKS, broken);
    Ok(listing)
}
