//! An assignment in one file, for workers: a gzipped tar of the problem, as JSON, and of the files that it names.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::model::{Digest, Filter, Stop};
use crate::options::{RunOptions, Selection};
use crate::problem::{Inputs, Package, Problem};
use crate::service::Assignment;

const MANIFEST: &str = "manifest.json";
const CASES: &str = "cases";

pub struct Kit {
    /// The same content gives the same digest, so that a restart makes no worker fetch it again.
    pub digest: Digest,
    pub file: File,
}

/// A manifest has all that a submission's result depends on. The problem's paths are relative to the kit.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub problem: Problem,
    filter: Filter,
    sanitize: bool,
    /// Programs can name these only in full, so every machine must have them in the same place.
    sandbox_read: Vec<PathBuf>,
}

impl Manifest {
    /// Reads the manifest of a kit that has been unpacked in `folder`.
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice::<Self>(&fs::read(folder.join(MANIFEST))?)?);
        let mut manifest = read().context("cannot read the problem; run the same docket as the server")?;
        manifest.problem.paths_mut().into_iter().for_each(|path| *path = folder.join(&path));
        manifest.problem.languages.folder = folder.into();
        Ok(manifest)
    }

    pub fn run_options(&self) -> RunOptions {
        let selection = Selection { filter: self.filter.clone(), ..Selection::default() };
        RunOptions {
            selection,
            sanitize: self.sanitize,
            sandbox_read: self.sandbox_read.clone(),
            keeps_times: true,
            ..RunOptions::default()
        }
    }
}

/// The contents are a manifest, and the file or folder that goes to each place in the kit.
struct Contents {
    manifest: Manifest,
    files: BTreeMap<PathBuf, PathBuf>,
}

impl Contents {
    fn of(Assignment { problem: original, options, suite, .. }: &Assignment) -> Self {
        let mut problem = Problem { inputs: Inputs::default(), ..original.clone() };
        let (cases, package) =
            (Path::new(CASES), original.conventions().map(|conventions| &conventions.folder));
        let mut files = BTreeMap::new();
        match package {
            None if !suite.is_archive() => {
                files.extend(suite.case_files().map(|file| (cases.join(file), suite.root.join(file))))
            }
            _ => files.extend([(cases.into(), package.unwrap_or(&suite.root).clone())]),
        }
        if let Some((own, list)) = problem.package.as_mut().zip(problem.cases.list.as_mut()) {
            *own = Package { conventions: own.conventions.clone(), ..Package::default() };
            // Links are packed as what they lead to.
            list.linked.clear();
            list.folder = own
                .conventions
                .folder
                .join(list.folder.strip_prefix(&original.cases.path).unwrap_or(&list.folder));
        }
        for (number, path) in problem.paths_mut().into_iter().enumerate() {
            let inner = package.and_then(|package| path.strip_prefix(package).ok());
            *path = match inner.filter(|inner| inner.components().all(|part| part != Component::ParentDir)) {
                _ if *path == original.cases.path => cases.into(),
                Some(inner) => cases.join(inner),
                None => {
                    let (outer, headers) =
                        (PathBuf::from(format!("programs/{number}")), original.languages.headers_of(path));
                    let place = |folder: &Path, file: &Path| {
                        folder.join(file.file_name().unwrap_or("program".as_ref()))
                    };
                    let beside = headers.beside.into_iter().chain([path.clone()]);
                    files.extend(beside.map(|file| (place(&outer.join("source"), &file), file)));
                    files.extend(headers.testlib.map(|file| (place(&outer, &file), file)));
                    place(&outer.join("source"), path)
                }
            };
        }
        let sandbox_read = options.sandbox_read.iter().flat_map(std::path::absolute).collect();
        let manifest = Manifest {
            problem,
            filter: options.selection.filter.clone(),
            sanitize: options.sanitize,
            sandbox_read,
        };
        Self { manifest, files }
    }
}

impl Kit {
    /// `data` is the server's own folder, which no worker gets.
    pub fn pack(assignment: &Assignment, data: &Path, stop: Stop<'_>) -> anyhow::Result<Self> {
        let Contents { manifest, files } = Contents::of(assignment);
        let data = data.canonicalize()?;
        let mut tar = tar::Builder::new(GzEncoder::new(tempfile::tempfile_in(&data)?, Compression::fast()));
        tar.mode(tar::HeaderMode::Deterministic);
        let (text, mut header) = (serde_json::to_vec(&manifest)?, tar::Header::new_gnu());
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, MANIFEST, &text[..])?;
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
