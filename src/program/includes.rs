//! Follows a source's includes and imports, so that a copy has just the files that it needs, where it expects them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::data::looks_like_a_case;
use super::files::{ELF_MAGIC, ReadScope, SourceFile};
use super::outline::{Outline, Syntax};
use super::source::{MAX_BYTES, MAX_FILES, Source};
use crate::bundle::common_folder;
use crate::content::{Content, read_settings};
use crate::language::Language;
use crate::model::{Size, without_dots};
use crate::problem::{Conventions, DeclaredProgram, IncludePath};

/// A search looks below `top` and in the folders of the include path, and nowhere else.
struct Search<'a> {
    top: &'a Path,
    include_path: &'a IncludePath,
    /// If set, no link may lead out of those folders.
    is_confined: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Found {
    path: PathBuf,
    /// A file that came through the include path is known by this name.
    searched_as: Option<PathBuf>,
}

impl Search<'_> {
    /// Reads the sources and all that they need, each file once. The sources come first.
    fn read_all(&self, sources: &[&Path]) -> anyhow::Result<Vec<(Found, Vec<u8>)>> {
        let mut pending =
            Vec::from_iter(sources.iter().map(|&path| Found { path: path.into(), searched_as: None }));
        let (mut seen, mut files, mut total) = (HashSet::<Found>::from_iter(pending.clone()), Vec::new(), 0);
        let start = pending[0].clone();
        while let Some(file) = pending.get(files.len()).cloned() {
            let bytes =
                self.read(&file.path).with_context(|| format!("cannot read {}", file.path.display()))?;
            total += bytes.len() as u64;
            ensure!(
                total <= MAX_BYTES && pending.len() <= MAX_FILES,
                "with what it includes, it is larger than {} or {MAX_FILES} files",
                Size(MAX_BYTES)
            );
            let syntax = Syntax::of(sources[0]);
            let imports = Outline::of(sources[0], &String::from_utf8_lossy(&bytes)).imports;
            let found = imports.iter().flat_map(|name| {
                let from = if syntax.is_beside_main_script(name) { &start } else { &file };
                let paths = syntax.imported_paths(name).into_iter();
                paths.filter_map(move |path| self.find(from, path.as_ref(), syntax))
            });
            pending.extend(found.filter(|found| seen.insert(found.clone())));
            files.push((file, bytes));
        }
        Ok(files)
    }

    fn find(&self, from: &Found, name: &Path, syntax: Syntax) -> Option<Found> {
        // A standard header such as `<random>` must not bring in a program of that name.
        name.extension()?;
        let beside = |path: &Path| without_dots(&path.with_file_name("").join(name));
        let relative = || match &from.searched_as {
            Some(known) => Some(Found { path: beside(&from.path)?, searched_as: Some(beside(known)?) }),
            None => Some(Found {
                path: beside(&from.path).filter(|path| path.starts_with(self.top))?,
                searched_as: None,
            }),
        };
        let folders = self.include_path.folders.iter().filter(|_| syntax.is_c_family() && name.is_relative());
        let searched = folders.filter_map(|folder| {
            let name = without_dots(name)?;
            Some(Found { path: folder.join(&name), searched_as: Some(name) })
        });
        relative()
            .into_iter()
            .chain(searched)
            .find(|found| self.generated(&found.path).is_some() || self.may_read(&found.path))
    }

    fn may_read(&self, path: &Path) -> bool {
        let mut folders = self.include_path.folders.iter().map(PathBuf::as_path).chain([self.top]);
        let is_inside = |real: PathBuf| folders.any(|folder| real.starts_with(folder));
        path.is_file() && (!self.is_confined || path.canonicalize().is_ok_and(is_inside))
    }

    fn generated(&self, path: &Path) -> Option<&String> {
        self.include_path.generated.get(path.strip_prefix(self.top).ok()?.to_str()?)
    }

    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        if let Some(text) = self.generated(path) {
            return Ok(text.clone().into());
        }
        let mut content = Content::open(path)?;
        ensure!(content.len() <= MAX_BYTES, "it is larger than {}", Size(MAX_BYTES));
        content.convert(Content::decoded)?;
        Ok(content.bytes()?.into_owned())
    }
}

impl<'a> Source<'a> {
    /// The copy starts at the lowest folder that holds the package's files among them. The compiler looks there last,
    /// so the headers from the include path go there.
    pub(super) fn with_includes(
        program: &DeclaredProgram,
        language: &'a Language,
        Conventions { folder, include_path, .. }: &Conventions,
        scope: ReadScope<'_>,
    ) -> anyhow::Result<Self> {
        let include_path = include_path.as_ref().context("the package has no include path")?;
        let units = Vec::from_iter([&program.path].into_iter().chain(&program.linked).map(PathBuf::as_path));
        let read = Search { top: folder, include_path, is_confined: scope.confined }.read_all(&units)?;
        let own = || read.iter().map(|(found, _)| found).filter(|found| found.searched_as.is_none());
        let mut above = program.path.ancestors().skip(1);
        let origin =
            above.find(|above| own().all(|found| found.path.starts_with(above))).unwrap_or(folder).to_owned();

        let (mut files, mut taken) = (Vec::new(), HashSet::new());
        for (index, (Found { path, searched_as }, bytes)) in read.into_iter().enumerate() {
            let path = searched_as.map_or_else(|| path.strip_prefix(&origin).map(Path::to_owned), Ok)?;
            if taken.insert(path.clone()) {
                files.push(SourceFile { path, bytes, is_unit: index < units.len(), is_start: index == 0 });
            }
        }
        let mut source = Self { origin, ..Self::in_memory(language, files) };
        source.use_required_file_name();
        source.with_class()
    }

    /// Adds what the lone file at `path` would find in place, if it lies in one of `roots`.
    pub(super) fn with_imports(mut self, path: &Path, roots: &[PathBuf]) -> anyhow::Result<Self> {
        let Some(top) = roots.iter().find(|root| path.starts_with(root)) else { return Ok(self) };
        let search = Search { top, include_path: &IncludePath::default(), is_confined: true };
        let mut read = search.read_all(&[path])?.split_off(1);
        read.retain(|(found, _)| self.files.iter().all(|file| self.origin.join(&file.path) != found.path));
        let origin = common_folder(read.iter().map(|(found, _)| &*found.path).chain([path])).to_owned();
        let below = self.origin.strip_prefix(&origin)?;
        self.files.iter_mut().for_each(|file| file.path = below.join(&file.path));
        for (Found { path, .. }, bytes) in read {
            let path = path.strip_prefix(&origin)?.to_owned();
            self.imported.push(path.clone());
            self.files.push(SourceFile::new(path, bytes));
        }
        Ok(Self { origin, ..self })
    }
}

/// Lists a file, and if it is a script, the files that it imports.
pub fn with_imports(path: &Path) -> Vec<PathBuf> {
    let include_path = &IncludePath::default();
    let search = Search { top: "/".as_ref(), include_path, is_confined: false };
    let read = (Syntax::of(path) != Syntax::Other).then(|| search.read_all(&[path]).ok()).flatten();
    read.map_or(vec![path.into()], |files| files.into_iter().map(|(found, _)| found.path).collect())
}

/// Returns whether a script asks where it lies, from where it can reach files that it does not name.
pub fn locates_itself(script: &Path) -> bool {
    const SIGNS: &str = "__file__ sys.path argv[0] importlib __dirname __filename import.meta __dir__ __FILE__ $0 ${0 BASH_SOURCE";
    read_settings(script).is_ok_and(|text| {
        !text.as_bytes().starts_with(ELF_MAGIC) && SIGNS.split(' ').any(|sign| text.contains(sign))
    })
}

/// Lists the files in and below a source's folder that its text names, by their paths from that folder.
pub fn named_files(source: &Path) -> BTreeSet<PathBuf> {
    let (text, folder) = (read_settings(source).unwrap_or_default(), source.with_file_name(""));
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c));
    let names = BTreeSet::from_iter(
        words.map(|word| word.trim_start_matches(['.', '/'])).filter(|word| word.contains('.')),
    );
    let is_data = |name: &&Path| {
        let is_plain = name.ancestors().all(|part| !part.ends_with("..") && !folder.join(part).is_symlink());
        is_plain && folder.join(name).is_file() && !looks_like_a_case(name)
    };
    names.into_iter().map(Path::new).filter(is_data).map(Path::to_owned).collect()
}
