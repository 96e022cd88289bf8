//! A bundle as it is sent to a worker. A file that cannot be read here fails there in the same way.

use serde::{Deserialize, Serialize};

use super::{Bundle, BundleError, Entry};
use crate::model::MIB;
use crate::transfer::{Blob, FileSource, FileStore, Offer};

/// Judging reads few of a bundle's files, but sending reads them all, so an archive that unpacks without end is cut off.
const MAX_BYTES: u64 = 4096 * MIB;

#[derive(Serialize, Deserialize)]
pub struct SentBundle {
    files: Vec<SentEntry>,
    folders: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct SentEntry {
    name: String,
    content: SentContent,
}

#[derive(Serialize, Deserialize)]
enum SentContent {
    Read(Blob),
    Refused(String),
    Unread(BundleError),
}

impl SentBundle {
    /// No judging reads a file of more than `largest` bytes, so such a file stays here.
    pub fn of(bundle: &Bundle, largest: u64, offer: &Offer) -> anyhow::Result<Self> {
        let mut total = 0;
        let mut send = |entry: &Entry| {
            let content = match entry.refusal().map_or_else(|| Ok(entry.open(largest)), Err) {
                Ok(Ok(content)) => {
                    total += content.len();
                    anyhow::ensure!(
                        total <= MAX_BYTES,
                        "it is larger than 4GiB, which is the most that workers are sent"
                    );
                    SentContent::Read(offer.add(&content, entry.path_on_disk().map(Into::into).as_slice())?)
                }
                Ok(Err(error)) => SentContent::Unread(error),
                Err(why) => SentContent::Refused(why.to_owned()),
            };
            Ok(SentEntry { name: entry.name.clone(), content })
        };
        let files = bundle.files.iter().map(&mut send).collect::<anyhow::Result<_>>()?;
        Ok(Self { files, folders: bundle.folders.clone() })
    }

    pub fn fetch(self, store: &FileStore, source: &dyn FileSource) -> anyhow::Result<Bundle> {
        let mut blobs = self.files.iter().filter_map(|file| match &file.content {
            SentContent::Read(blob) => Some(blob),
            _ => None,
        });
        store.fetch(&mut blobs, source)?;
        let entry = |SentEntry { name, content }| {
            Ok(match content {
                SentContent::Read(Blob::Text(text)) => Entry::uploaded(name, text.as_bytes()),
                SentContent::Read(blob) => Entry::on_disk(name, store.path(&blob)?),
                SentContent::Refused(why) => Entry::refused(name, why),
                SentContent::Unread(error) => Entry::unread(name, error),
            })
        };
        Ok(Bundle {
            files: self.files.into_iter().map(entry).collect::<anyhow::Result<_>>()?,
            folders: self.folders,
        })
    }
}
