//! Which of a source's files an interpreter or a compiler starts from.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, ensure};

use super::source::Source;

/// Best first.
const STEMS: [&str; 4] = ["__main__", "main", "index", "solution"];
const IMPORT_WORDS: [&[u8]; 3] = [b"import", b"require", b"mod"];

impl Source<'_> {
    fn main(&self) -> anyhow::Result<&Path> {
        if let Some(entry) = &self.entry {
            let named = self.units().find(|path| *path == Path::new(entry));
            return named
                .with_context(|| format!("it has no file {entry}, which is named as its `entrypoint`"));
        }
        let rank = |path: &Path| {
            let stem = STEMS
                .iter()
                .position(|stem| path.file_stem().is_some_and(|ours| ours.eq_ignore_ascii_case(stem)));
            Some((path.components().count(), stem?))
        };
        let best = self.units().filter_map(rank).min();
        let named: Vec<&Path> = self.units().filter(|path| best.is_some() && rank(path) == best).collect();
        if let [first, others @ ..] = &named[..] {
            let twin = others.iter().find(|other| other.parent() != first.parent());
            ensure!(
                twin.is_none(),
                "{} and {} could each be the start; keep one",
                first.display(),
                twin.unwrap_or(first).display()
            );
            return Ok(first);
        }
        let roots = self.roots();
        // A test imports the program, and must not be taken for it.
        let only = roots.first().filter(|root| roots.len() == 1 && !is_test(root)).copied();
        self.units().next().filter(|_| self.units().count() == 1).or(only).with_context(|| {
            let extension = self.language.extensions().first().map_or("", String::as_str);
            format!("it has several source files; call the one to start from main.{extension}")
        })
    }

    /// `None` in a language that takes all of its files at once.
    pub fn start(&self) -> anyhow::Result<Option<&Path>> {
        self.language.uses("{main}").then(|| self.main()).transpose()
    }

    /// The units that no other imports.
    pub fn roots(&self) -> Vec<&Path> {
        let mut imported = HashSet::new();
        for file in self.files.iter().filter(|file| file.is_unit) {
            let own = file.path.file_stem().map(OsStr::as_encoded_bytes);
            for line in file.bytes.split(|&byte| byte == b'\n') {
                let words =
                    line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_');
                if words.clone().any(|word| IMPORT_WORDS.contains(&word)) {
                    imported.extend(words.filter(|word| Some(*word) != own));
                }
            }
        }
        let is_part =
            |stem: &OsStr| imported.contains(stem.as_encoded_bytes()) || stem == "__init__" || stem == "mod";
        self.units().filter(|path| !path.file_stem().is_some_and(is_part)).collect()
    }
}

pub fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with("test_")
        || ["_test", ".test", "Test", "Tests"].iter().any(|end| stem.ends_with(end) && stem != *end)
}
