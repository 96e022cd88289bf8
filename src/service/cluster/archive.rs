//! An assignment in one file, for workers: a gzipped tar of the problem, as JSON, and of the files that it names.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::bundle::is_for_build_tools;
use crate::model::{Digest, Filter, Stop};
use crate::options::{RunOptions, Selection};
use crate::problem::{Inputs, Package, Problem};
use crate::service::Edition;

const MANIFEST: &str = "manifest.json";
const CASES: &str = "cases";

pub struct Archive {
    /// The same content gives the same digest, so that a restart makes no worker fetch it again.
    pub digest: Digest,
    pub file: File,
}

/// A manifest has all that a submission's result depends on. The problem's paths are relative to the archive.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub problem: Problem,
    filter: Filter,
    sanitize: bool,
    /// Programs use these by absolute path, so every machine must have them in the same place.
    sandbox_read: Vec<PathBuf>,
}

impl Manifest {
    /// Reads the manifest of an archive that has been unpacked in `folder`.
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice::<Self>(&fs::read(folder.join(MANIFEST))?)?);
        let mut manifest = read().context("cannot read the problem; run the same docket as the server")?;
        manifest.problem.paths_mut().into_iter().for_each(|path| *path = folder.join(&path));
        manifest.problem.languages.folder = folder.into();
        Ok(manifest)
    }

    pub fn run_options(&self) -> RunOptions {
        let selection = Selection { filter: self.filter.clone(), ..Selection::default() };
        let (sanitize, sandbox_read) = (self.sanitize, self.sandbox_read.clone());
        RunOptions { selection, sanitize, sandbox_read, keeps_times: true, ..RunOptions::default() }
    }
}

struct Contents {
    manifest: Manifest,
    /// Each path in the archive maps to the file or folder that is packed there.
    files: BTreeMap<PathBuf, PathBuf>,
}

impl Contents {
    fn of(Edition { problem: original, options, suite, .. }: &Edition) -> Self {
        let mut problem = Problem { inputs: Inputs::default(), ..original.clone() };
        problem.languages.folder.clear();
        problem.cases.original_name = Some(original.cases.folder_name());
        let cases = Path::new(CASES);
        let package = original.conventions().map(|conventions| &conventions.folder);
        let mut files = BTreeMap::new();
        match package {
            None if !suite.is_archive() => {
                files.extend(suite.case_files().map(|file| (cases.join(file), suite.root.join(file))))
            }
            _ => files.extend([(cases.into(), package.unwrap_or(&suite.root).clone())]),
        }
        // Workers get the cases as the server made them, since a generator may give others on another machine.
        files.extend(suite.made_files().map(|(inner, path)| (cases.join(inner), path.clone())));
        (problem.cases.description, problem.cases.made) = Default::default();
        if let Some((own, list)) = problem.package.as_mut().zip(problem.cases.list.as_mut()) {
            *own = Package { conventions: own.conventions.clone(), ..Package::default() };
            // Links are packed as what they lead to.
            list.linked.clear();
            let relative = list.folder.strip_prefix(&original.cases.path).unwrap_or(&list.folder);
            list.folder = own.conventions.folder.join(relative);
        }
        for (number, path) in problem.paths_mut().into_iter().enumerate() {
            let inner = package.and_then(|package| path.strip_prefix(package).ok());
            *path = match inner.filter(|inner| travels_with_its_package(inner)) {
                _ if *path == original.cases.path && original.model().is_none() => cases.into(),
                Some(inner) => cases.join(inner),
                None => {
                    let outer = PathBuf::from(format!("programs/{number}"));
                    let headers = original.languages.headers_of(path);
                    let name = |file: &Path| PathBuf::from(file.file_name().unwrap_or("program".as_ref()));
                    let place = outer.join("source").join(name(path).display().to_string());
                    files.extend(
                        headers.beside.into_iter().map(|file| (place.with_file_name(name(&file)), file)),
                    );
                    files.extend(headers.testlib.map(|file| (outer.join(name(&file)), file)));
                    files.insert(place.clone(), path.clone());
                    place
                }
            };
        }
        let sandbox_read = options.sandbox_read.iter().flat_map(std::path::absolute).collect();
        let filter = options.selection.filter.clone();
        Self { manifest: Manifest { problem, filter, sanitize: options.sanitize, sandbox_read }, files }
    }
}

/// Hidden folders and those outside a package are not packed with it, and JSON can hold only a path that is text.
fn travels_with_its_package(inner: &Path) -> bool {
    inner.to_str().is_some_and(|inner| !inner.split('/').any(|part| part.starts_with('.')))
}

impl Archive {
    /// Packs the assignment. `data` is the server's data folder, which is left out.
    pub fn pack(assignment: &Edition, data: &Path, stop: Stop<'_>) -> anyhow::Result<Self> {
        let Contents { manifest, files } = Contents::of(assignment);
        let data = data.canonicalize()?;
        let mut tar = tar::Builder::new(GzEncoder::new(tempfile::tempfile_in(&data)?, Compression::fast()));
        tar.mode(tar::HeaderMode::Deterministic);
        let text = serde_json::to_vec(&manifest)?;
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, MANIFEST, &text[..])?;
        for (place, path) in files {
            let is_wanted = |entry: &walkdir::DirEntry| {
                entry.depth() == 0
                    || !(entry.file_type().is_dir()
                        && ((entry.is_hidden() && !is_for_build_tools(entry.relative_path()))
                            || entry.path() == data))
            };
            // Unreadable entries, such as broken links, are skipped, since the server cannot use them either.
            let walk = WalkDir::new(&path).follow_links(true).sort_by_file_name();
            // A suite lists the files in its cases' folders one by one.
            let walk =
                if place.as_os_str().as_encoded_bytes().ends_with(b"/") { walk.max_depth(0) } else { walk };
            let entries = walk.into_iter().filter_entry(is_wanted).flatten();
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

    /// Unpacks into `folder` atomically, so that several workers can share its parent.
    pub fn unpack(mut self, folder: &Path) -> anyhow::Result<()> {
        self.file.rewind()?;
        ensure!(Digest::of_stream(&self.file)? == self.digest, "it is not the one that was asked for");
        self.file.rewind()?;
        let parent = folder.with_file_name("");
        let temporary = tempfile::Builder::new().prefix(crate::store::UNFINISHED).tempdir_in(parent)?;
        tar::Archive::new(GzDecoder::new(BufReader::new(self.file))).unpack(temporary.path())?;
        rustix::fs::syncfs(File::open(temporary.path())?)?;
        fs::rename(temporary.path(), folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error.into()) })
    }
}
