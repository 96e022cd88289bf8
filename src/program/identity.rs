//! Digests that tell whether a program has changed since its results were stored.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Program, includes};
use crate::content::digest_of;
use crate::model::{Digest, Limits, SharedSort};

/// An identity holds what is known of a strategy before it is built.
#[derive(Clone, Copy)]
pub struct Identity {
    /// The fingerprint changes whenever the strategy's results could.
    pub fingerprint: Digest,
    pub source_digest: Option<Digest>,
    pub limits: Limits,
}

impl Program {
    /// Returns a digest that changes whenever the program does. A build's folder is named after its inputs, and
    /// a script that runs in place may import those beside it.
    pub fn fingerprint(&self) -> Digest {
        let mut files: Vec<PathBuf> = self.stamps.iter().map(|stamp| stamp.path().to_owned()).collect();
        for script in files.clone().iter().filter(|file| file.extension().is_some()) {
            let entries = script.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
            let siblings = entries.map(|entry| entry.path());
            files.extend(siblings.filter(|path| path.extension() == script.extension()));
        }
        files.extend(self.command.readable.iter().map(PathBuf::from));
        files.order();
        let digests = files.iter().map(|file| digest_of(file).ok());
        let digests = digests.chain(self.files.iter().map(|file| file.content.digest().ok()));
        Digest::cache_key(&(&self.command, self.limits, self.source_digest, digests.collect::<Vec<_>>()))
    }

    /// Returns a digest of the program's own text. Unlike the fingerprint, it holds for any limits and any compiler.
    pub fn content_key(&self) -> Digest {
        self.key_of(&self.files_run_in_place())
    }

    /// Returns a digest that changes whenever the program's results could, or `None` if there is no telling what it reads.
    pub fn identity(&self) -> Option<Digest> {
        let in_place = self.files_run_in_place();
        if in_place.iter().any(|file| includes::locates_itself(file)) {
            return None;
        }
        let arguments =
            self.command.words.iter().skip(1).filter_map(|word| word.to_str()?.rsplit('=').next());
        let given = arguments.map(Path::new).filter(|path| path.is_absolute() && path.is_file());
        let given = Vec::from_iter(given.map(|path| digest_of(path).ok()));
        Some(Digest::cache_key(&(self.fingerprint(), self.key_of(&in_place), &self.name, given)))
    }

    /// Lists the user's own files that each run starts from or names, and all that those import.
    fn files_run_in_place(&self) -> Vec<PathBuf> {
        let folder = Path::new(self.command.folder.as_deref().unwrap_or_default());
        let named = self.own_words().iter().map(|word| folder.join(word));
        let paths = self.stamps.iter().map(|stamp| stamp.path().to_owned()).chain(named);
        let mut files = Vec::from_iter(paths.filter_map(|path| path.canonicalize().ok()));
        // An executable is both the stamped file and the first word.
        files.dedup();
        files.iter().flat_map(|file| includes::with_imports(file)).collect()
    }

    /// The words that start a source are left out, since they name the toolchain and the build.
    fn own_words(&self) -> &[OsString] {
        if self.source_digest.is_none() { &self.command.words } else { &[] }
    }

    fn key_of(&self, in_place: &[PathBuf]) -> Digest {
        let with_data = |script: &PathBuf| {
            let data =
                includes::named_files(script).into_iter().map(|name| script.with_file_name("").join(name));
            Vec::from_iter(data.chain([script.clone()]))
        };
        let files = in_place.iter().flat_map(with_data).chain(self.sources.iter().cloned());
        let digests = files.map(|file| digest_of(&file).ok());
        let data =
            self.with_working_files(Vec::new(), &[]).into_iter().map(|file| file.content.digest().ok());
        Digest::cache_key(&(self.source_digest, self.own_words(), Vec::from_iter(digests.chain(data))))
    }
}
