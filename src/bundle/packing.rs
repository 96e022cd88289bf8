//! Tells how an archive was packed, from its name and from its first bytes.

use std::io;

use super::ignored::strip_end;
use crate::content::Content;

const SUPPORTED: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    ".tar.bz2", ".tar.xz", ".tar.zst", ".tar.lz", ".tbz", ".tbz2", ".txz", ".bz2", ".xz", ".zst", ".gz", ".lz", ".lzma",
    ".rar", ".7z", ".zipx", ".alz", ".egg", ".arj", ".cab", ".lzh", ".sit", ".sitx", ".dmg", ".iso",
];
/// These are the formats that people rename to get past an upload form.
const SIGNATURES: [(&[u8], &str); 5] = [
    (b"Rar!\x1a\x07", "RAR"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"\xfd7zXZ\0", "xz"),
    (b"BZh", "bzip2"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
];
pub const PACK_AGAIN: &str = "pack it as a .zip, a .tar or a .tar.gz";

pub enum Packing {
    Zip,
    Tar,
    GzippedTar,
    Unsupported(&'static str),
}

impl Packing {
    /// Detects the format from the bytes, since browsers may decompress a `.tar.gz` and keep its name.
    pub fn of(content: &Content) -> io::Result<Self> {
        let start = content.slice(0, 512)?;
        let other = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature));
        Ok(match other {
            _ if start.starts_with(b"PK\x03\x04") => Self::Zip,
            _ if start.starts_with(b"\x1f\x8b") => Self::GzippedTar,
            _ if start.get(257..262) == Some(b"ustar") => Self::Tar,
            Some((_, format)) => Self::Unsupported(format),
            None => Self::Zip,
        })
    }
}

pub fn is_supported(name: &str) -> bool {
    without_any(name, &SUPPORTED).is_some()
}

/// Returns the name without its extensions, if it is that of an archive of any kind.
pub fn archive_stem(name: &str) -> Option<&str> {
    without_any(name, &SUPPORTED).or_else(|| without_any(name, UNSUPPORTED))
}

fn without_any<'a>(name: &'a str, ends: &[&str]) -> Option<&'a str> {
    ends.iter().find_map(|end| Some(&name[..strip_end(name.as_bytes(), end)?.len()]))
}
