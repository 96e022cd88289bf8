//! Compares the cases that were made with the suite's files, and replaces those.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::content::{Content, replace};
use crate::model::SharedSort;
use crate::parallel;
use crate::problem::Cases;

/// A difference is a file that the suite lacks, or has with other text than was made.
pub struct Difference {
    pub path: PathBuf,
    pub is_missing: bool,
    made: PathBuf,
}

pub fn differences(cases: &Cases) -> Vec<Difference> {
    let recipes: HashMap<_, _> =
        cases.description.recipes.iter().map(|recipe| (&recipe.name, recipe)).collect();
    let files = cases.made.iter().flat_map(|made| {
        let recipe = recipes[&made.name];
        Some(&recipe.input)
            .zip(made.input.as_ref())
            .into_iter()
            .chain(recipe.answer.as_ref().zip(made.answer.as_ref()))
    });
    parallel::filter_map(files, |(inner, made)| {
        let path = cases.folder().join(inner);
        let is_same = have_same_text(&path, made).unwrap_or(false);
        (!is_same).then(|| Difference {
            is_missing: !path.exists(),
            path: cases.path.join(inner),
            made: made.clone(),
        })
    })
}

/// A checkout on Windows changes line ends, and no verdict with them.
fn have_same_text(one: &Path, other: &Path) -> io::Result<bool> {
    let digest = |path| {
        let mut content = Content::open(path)?;
        content.convert(Content::cleaned).and_then(|_| content.digest())
    };
    Ok(digest(one)? == digest(other)?)
}

impl Difference {
    pub fn write(&self) -> anyhow::Result<()> {
        let written = std::path::absolute(&self.path).and_then(|path| {
            fs::create_dir_all(path.with_file_name(""))?;
            replace(&path, |out| io::copy(&mut fs::File::open(&self.made)?, out).map(drop))
        });
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Lists the inputs that lie among the described ones, and that nothing describes. A plain suite still judges them.
pub fn leftovers(cases: &Cases) -> Vec<PathBuf> {
    let inputs = cases.description.recipes.iter().filter(|_| cases.list.is_none());
    let inputs: HashSet<PathBuf> = inputs.map(|recipe| cases.folder().join(&recipe.input)).collect();
    let folders: BTreeSet<&Path> = inputs.iter().filter_map(|path| path.parent()).collect();
    let entries = folders.into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let mut others = Vec::from_iter(
        entries.filter(|path| path.extension().is_some_and(|end| end == "in") && !inputs.contains(path)),
    );
    others.order();
    others
}
