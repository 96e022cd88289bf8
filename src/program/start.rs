//! Finds the file or class that a source starts from.

use std::path::Path;

use anyhow::{Context, bail};

use super::outline::{Outline, Syntax};
use super::selection::usual_start;
use super::source::Source;
use crate::content::decode;

impl Source<'_> {
    /// Returns the file to start from, or `None` in a language that takes all of its files at once.
    pub fn start(&self) -> anyhow::Result<Option<&Path>> {
        self.language.uses("{main}").then(|| self.main()).transpose()
    }

    pub(super) fn main(&self) -> anyhow::Result<&Path> {
        if let Some(entry) = &self.entry {
            let named = self.units().find(|path| *path == Path::new(entry));
            return named
                .with_context(|| format!("it has no file {entry}, which is named as its `entrypoint`"));
        }
        let chosen = self.files.iter().find(|file| file.is_start).map(|file| &*file.path);
        let only = || self.units().next().filter(|_| self.units().count() == 1);
        let by_name = || {
            let best = self.units().filter_map(usual_start).min()?;
            let mut named = self.units().filter(|path| usual_start(path) == Some(best));
            named.next().filter(|first| named.all(|other| other.parent() == first.parent()))
        };
        chosen.or_else(only).or_else(by_name).with_context(|| {
            let extension = self.language.extensions().first().map_or("", String::as_str);
            format!("it has several source files; call the one to start from main.{extension}")
        })
    }

    /// Finds the class to run, and names each Java file after its public class, as the compiler demands.
    pub(super) fn with_class(mut self) -> anyhow::Result<Self> {
        if !self.language.uses("{class}") {
            return Ok(self);
        }
        let (mut classes, mut chosen) = (Vec::new(), None);
        let is_alone = self.units().count() == 1;
        for (index, file) in self.files.iter_mut().filter(|file| file.is_unit).enumerate() {
            // The compiler refuses even a comment that was saved in a Windows code page.
            let text = decode(&file.bytes).into_owned();
            // A language that is like Java may have other extensions.
            let path =
                if Syntax::of(&file.path) == Syntax::Kotlin { file.path.clone() } else { "a.java".into() };
            let outline = Outline::of(&path, &text);
            let name = outline.file_stem.map(|stem| file.path.with_file_name(format!("{stem}.java")));
            // Each gets a folder, so that two files with one public class meet in the compiler and not on the disk.
            if let Some(name) = name.filter(|name| *name != file.path) {
                file.path = if is_alone { name } else { Path::new(&format!("{index}.renamed")).join(name) };
            }
            chosen = chosen.or(outline.main_classes.first().filter(|_| file.is_start || is_alone).cloned());
            classes.extend(outline.main_classes);
            file.bytes = text.into_bytes();
        }
        let is_main = |class: &&String| matches!(class.rsplit('.').next(), Some("Main" | "MainKt"));
        let preferred = self.entry.as_ref().or(chosen.as_ref()).or(classes.iter().find(is_main));
        self.class = match (preferred, &classes[..]) {
            (Some(class), _) | (None, [class]) => Some(class.clone()),
            (None, []) => None,
            (None, _) if self.needs_no_start => None,
            (None, _) => bail!("{} each have a `main`; call the one to run Main", classes.join(" and ")),
        };
        self.in_place = false;
        Ok(self)
    }
}
