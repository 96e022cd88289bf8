//! An assignment in one file, for workers: its settings, its cases and its checker, as a gzipped tar.

use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::Path;

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

use crate::config::DEFAULT_CASES;
use crate::model::{Digest, Stop};
use crate::service::Assignment;

pub struct Kit {
    /// The same for the same content, so that a restart makes no worker fetch it again.
    pub digest: Digest,
    pub file: File,
}

impl Kit {
    /// `data` is the server's own folder, which no worker gets.
    pub fn pack(
        Assignment { settings, suite, portable, .. }: &Assignment,
        data: &Path,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let (cases, mut files) = (Path::new(DEFAULT_CASES), portable.files.clone());
        match &settings.package {
            Some(packaged) => files.push((cases.into(), packaged.package.home.folder.clone())),
            None if suite.is_archive() => files.push((cases.into(), suite.root.clone())),
            None => files.extend(suite.case_files().map(|file| (cases.join(file), suite.root.join(file)))),
        }
        let data = data.canonicalize()?;
        let mut tar = tar::Builder::new(GzEncoder::new(tempfile::tempfile_in(&data)?, Compression::fast()));
        tar.mode(tar::HeaderMode::Deterministic);
        for (name, text) in &portable.texts {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o644);
            tar.append_data(&mut header, name, text.as_bytes())?;
        }
        for (place, path) in files {
            let is_wanted = |entry: &walkdir::DirEntry| {
                entry.depth() == 0
                    || !(entry.file_type().is_dir() && (entry.is_hidden() || entry.path() == data))
            };
            // What cannot be reached here, such as a broken link, was of no use here either.
            let entries = WalkDir::new(&path)
                .follow_links(true)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_wanted)
                .flatten();
            for entry in entries.filter(|entry| entry.file_type().is_file() || entry.file_type().is_dir()) {
                ensure!(!stop(), "interrupted");
                let name = if entry.depth() == 0 { place.clone() } else { place.join(entry.relative_path()) };
                tar.append_path_with_name(entry.path(), name)
                    .with_context(|| format!("cannot pack {} for the workers", entry.path().display()))?;
            }
        }
        let mut file = tar.into_inner()?.finish()?;
        file.rewind()?;
        Ok(Self { digest: Digest::of_stream(&file)?, file })
    }

    /// The folder appears whole or not at all, so several workers can share its parent.
    pub fn unpack(mut self, folder: &Path) -> anyhow::Result<()> {
        self.file.rewind()?;
        ensure!(Digest::of_stream(&self.file)? == self.digest, "it is not the one that was asked for");
        self.file.rewind()?;
        let draft = tempfile::Builder::new()
            .prefix(crate::store::UNFINISHED)
            .tempdir_in(folder.with_file_name(""))?;
        tar::Archive::new(GzDecoder::new(BufReader::new(self.file))).unpack(draft.path())?;
        rustix::fs::syncfs(File::open(draft.path())?)?;
        fs::rename(draft.path(), folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error.into()) })
    }
}
