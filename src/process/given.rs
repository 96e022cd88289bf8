//! The files that a private folder starts with.

use std::collections::HashSet;
use std::path::Path;

use crate::content::{Content, NamedContent};

/// A name that ends in `/` makes a folder. A script or a program is made executable.
#[derive(Clone, Copy)]
pub struct GivenFile<'a> {
    pub name: &'a str,
    pub content: &'a Content,
}

impl<'a> From<&'a NamedContent> for GivenFile<'a> {
    fn from(NamedContent { name, content }: &'a NamedContent) -> Self {
        Self { name, content }
    }
}

/// Adds those of `more` that are in the way of no given file and no reserved name.
pub fn add_where_free<'a>(
    given: &mut Vec<GivenFile<'a>>,
    more: impl Iterator<Item = GivenFile<'a>>,
    reserved: &[&'a str],
) {
    let mut more = more.peekable();
    if more.peek().is_none() {
        return;
    }
    let names = given.iter().map(|file| file.name).chain(reserved.iter().copied());
    let mut files =
        HashSet::<&Path>::from_iter(names.clone().filter(|name| !name.ends_with('/')).map(Path::new));
    let used = HashSet::<&Path>::from_iter(names.flat_map(|name| Path::new(name).ancestors()));
    given.extend(more.filter(|file| {
        let path = Path::new(file.name);
        let is_free = path.ancestors().all(|folder| !files.contains(folder));
        is_free && (file.name.ends_with('/') || (!used.contains(path) && files.insert(path)))
    }));
}
