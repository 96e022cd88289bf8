use std::fmt;
use std::io::{self, Read};
use std::str::FromStr;

use serde::Serialize;

use super::serde_as_text;

/// A digest is the first 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("pattern" = "^[0-9a-f]{32}$")))]
pub struct Digest(#[cfg_attr(test, schemars(with = "String"))] [u8; 16]);

impl Digest {
    /// Hashes a list of parts, and where each of them ends.
    pub fn of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
        }
        hasher.finalize().into()
    }

    pub fn of_stream(stream: impl Read) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(stream)?.finalize().into())
    }

    /// Makes a key for this machine's cache. Digests that users store come from `problem::identity`.
    pub fn cache_key(value: &impl Serialize) -> Self {
        let bytes = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), value));
        Self::of([bytes.expect("a key holds its paths as `OsStr`, which need not be UTF-8")])
    }

    pub fn bytes(self) -> [u8; 16] {
        self.0
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        u128::from_str_radix(text, 16)
            .map(|number| Self(number.to_be_bytes()))
            .map_err(|_| format!("`{text:.40}` is not a digest"))
    }
}

serde_as_text!(Digest);
