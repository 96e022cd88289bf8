//! Finds the cases in a folder.

mod filter;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use walkdir::WalkDir;

use crate::model::{Case, Stop, readable};
pub use filter::{Filter, glob_for};

pub struct Suite {
    /// Canonical.
    pub root: PathBuf,
    /// In natural order, and never empty.
    pub cases: Vec<Case>,
    pub notes: Vec<String>,
}

impl Suite {
    pub fn find(folder: &Path, filter: &Filter, stop: Stop<'_>) -> anyhow::Result<Self> {
        let shown = folder.display();
        let root = folder
            .canonicalize()
            .with_context(|| format!("cannot open {shown}; give the folder that holds the cases"))?;
        ensure!(
            root.is_dir(),
            "{shown} is not a folder; give the folder that holds the cases, and choose with --filter"
        );
        let (mut cases, mut answers) = (Vec::new(), HashSet::new());
        for entry in WalkDir::new(folder).follow_links(true).into_iter().take_while(|_| !stop()) {
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) => match error.path() {
                    // Judging a broken link reports it.
                    Some(path) if path.is_symlink() && !path.exists() => path.to_owned(),
                    _ => bail!("cannot read all of {shown}: {error}"),
                },
            };
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("in") => {
                    let stem = path.strip_prefix(folder).unwrap_or(&path).with_extension("");
                    let name = readable(stem.as_os_str().as_encoded_bytes()).into();
                    cases.push(Case { name, answer: path.with_extension("out"), input: path });
                }
                Some("out") => drop(answers.insert(path)),
                _ => {}
            }
        }
        ensure!(
            !cases.is_empty(),
            "{shown} holds no cases; a case is a pair of files such as 1.in and 1.out"
        );
        cases.sort_unstable_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        for case in &cases {
            answers.remove(&case.answer);
        }
        let lone = answers
            .iter()
            .min()
            .map(|first| format!("{} has no input, so it was not judged", first.display()));
        filter.select(&mut cases)?;
        Ok(Self { root, cases, notes: lone.into_iter().collect() })
    }
}
