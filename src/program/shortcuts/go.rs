//! Since version 1.20, Go compiles its standard library into the user's own cache, which a confined build cannot see.
//! Each such build gets a private cache, which starts with links to the files of a shared one.

use super::{FolderVariable, IfMissing, Shortcut};
use crate::model::Stop;
use crate::process::Link;
use crate::program::Builder;
use crate::program::cache::files_in;
use crate::program::compile::Compile;
use crate::program::files::SourceFile;

const PRIVATE_CACHE: &str = ".docket-go";
/// A build compiles any other package for itself.
const PACKAGES: &str = "bufio bytes container/heap container/list errors fmt io io/ioutil log math math/big math/bits math/rand os \
    sort strconv strings time unicode";

impl Builder<'_> {
    pub(super) fn with_go_cache(&self, compile: &Compile<'_>, stop: Stop<'_>) -> Option<Shortcut> {
        let mut language = compile.is_confined.then(|| compile.source.language.clone())?;
        language.env.insert("GOCACHE".to_owned(), "{build}/cache".to_owned()).is_none().then_some(())?;
        let imports = String::from_iter(PACKAGES.split(' ').map(|name| format!("import _ \"{name}\"\n")));
        let text = format!("package main\n{imports}func main() {{}}\n");
        // This takes little longer than the first build would alone, so it is always worth it.
        let shared = self.shared(
            compile,
            &language,
            SourceFile::unit("main.go".into(), text.into()),
            IfMissing::Make,
            stop,
        )?;
        let cache = shared.products.join("cache");
        // The files at the top are Go's own notes, which it has to rewrite.
        let entries = files_in(&cache)?.into_iter().filter(|file| file.iter().count() > 1);
        let links = entries
            .map(|file| Link {
                target: cache.join(&file),
                name: std::path::Path::new(PRIVATE_CACHE).join(file),
            })
            .collect();
        Some(Shortcut {
            shared,
            words: Vec::new(),
            links,
            variable: Some(FolderVariable { name: "GOCACHE", folder: PRIVATE_CACHE }),
        })
    }
}
