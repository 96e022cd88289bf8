//! Chooses the files that go to a worker with a program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Builder, includes};
use crate::bundle::common_folder;
use crate::language::Languages;
use crate::transfer::{Offer, Tree};

/// A sent program has these files here, and this path in the tree.
pub struct SentFiles {
    pub place: PathBuf,
    pub files: Vec<PathBuf>,
}

impl Languages {
    /// Adds a file below `folder` in the tree, with the headers and the modules that it would find where it lies.
    pub fn send_file(
        &self,
        path: &Path,
        folder: &Path,
        tree: &mut Tree,
        offer: &Offer,
    ) -> anyhow::Result<SentFiles> {
        // An interpreter looks for imports beside a link's target, and a compiler for headers beside the link.
        let language = self.of_file(path).filter(|language| language.is_interpreted());
        let real = || {
            let target =
                path.canonicalize().ok().filter(|target| language.is_some_and(|it| it.is_source(target)));
            target.or(Some(
                std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?),
            ))
        };
        let path = real().with_context(|| format!("cannot find {}", path.display()))?;
        let headers = self.headers_of(&path);
        let imports = includes::with_imports(&path).into_iter().filter(|_| self.of_file(&path).is_some());
        let files = BTreeSet::from_iter(imports.chain(headers.beside).chain([path.clone()]));
        let top = common_folder(files.iter().map(PathBuf::as_path));
        // The problem names its programs in JSON, which can hold only a path that is text.
        let place_of = |file: &Path| {
            folder.join("source").join(file.strip_prefix(top).unwrap_or(file).display().to_string())
        };
        files.iter().try_for_each(|file| tree.add(place_of(file), file, offer))?;
        let place = place_of(&path);
        if let Some((testlib, above)) = headers.testlib.zip(place.ancestors().nth(2)) {
            tree.add(above.join("testlib.h"), &testlib, offer)?;
        }
        Ok(SentFiles { place, files: files.into_iter().collect() })
    }
}

impl Builder<'_> {
    /// Adds a strategy's file or folder to the tree. A folder leaves out the suite, as it does when it is built here.
    pub fn send(&self, path: &Path, tree: &mut Tree, offer: &Offer) -> anyhow::Result<SentFiles> {
        if !path.is_dir() {
            return self.languages.send_file(path, "".as_ref(), tree, offer);
        }
        let folder = path.canonicalize()?;
        let place = Path::new("source").join(folder.file_name().unwrap_or_default().display().to_string());
        let bundle = self.reader.folder(&folder, self.scope())?;
        let names = bundle.files.iter().map(|file| &*file.name);
        for name in [""].into_iter().chain(bundle.folders.iter().map(String::as_str)).chain(names.clone()) {
            tree.add(place.join(name), &folder.join(name), offer)?;
        }
        Ok(SentFiles { place, files: names.map(|name| folder.join(name)).collect() })
    }
}
