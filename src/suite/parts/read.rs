//! Reads the parts of one case.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use super::drafts::Draft;
use super::names::{Part, part_name};
use super::{Parts, PlacedFile};
use crate::content::decode;
use crate::model::{CaseFile, Size, escaped};
use crate::problem::{CaseSpec, ShellLine};
use crate::suite::store::Store;

/// Linux takes no argument of twice this size, and a line is one argument.
const LARGEST_TEXT: u64 = 64 << 10;
const LONGEST_DESCRIPTION: usize = 500;
pub const MAX_GIVEN: usize = 10_000;
const MAX_WRITTEN: usize = 100;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub store: &'a Store,
    pub draft: &'a Draft,
}

impl Reader<'_> {
    pub fn description(&self) -> Option<Arc<str>> {
        let content = self.store.open(self.draft.first(Part::Description)?).ok()?;
        let text = decode(&content.slice(0, LARGEST_TEXT as usize).ok()?).into_owned();
        let mut words = Vec::from_iter(text.split_whitespace()).join(" ");
        if let Some((cut, _)) = words.char_indices().nth(LONGEST_DESCRIPTION) {
            words.replace_range(cut.., "…");
        }
        Some(escaped(words.as_bytes()).into()).filter(|_| !words.is_empty())
    }

    /// Reads all but the description, and the files that a line needs.
    pub fn parts(&self) -> anyhow::Result<Parts> {
        self.refuse_doubles()?;
        let spec = CaseSpec {
            arguments: self.parsed(Part::Arguments, arguments)?.unwrap_or_default(),
            exit_code: self.parsed(Part::ExitCode, exit_code)?,
            line: self.line()?,
            may_be_binary: true,
            ..CaseSpec::default()
        };
        let beyond_a_pair = [Part::Arguments, Part::Line, Part::ExitCode, Part::Given, Part::Written];
        let mut written = self.placed(Part::Written)?;
        written.retain(|file| file.file.is_some());
        let given = self.placed(Part::Given)?;
        for (files, part, most) in [(&given, Part::Given, MAX_GIVEN), (&written, Part::Written, MAX_WRITTEN)]
        {
            if let Some(file) = self.draft.first(part).filter(|_| files.len() > most) {
                bail!("the folder of {} holds more than {most} files; use fewer", self.shown(file));
            }
        }
        Ok(Parts {
            spec: self.draft.has_any(&beyond_a_pair).then(|| spec.into()),
            given,
            errors: self.draft.first(Part::Errors),
            written,
            ..Parts::default()
        })
    }

    fn refuse_doubles(&self) -> anyhow::Result<()> {
        for (part, files) in &self.draft.files {
            if let [one, other, ..] = files[..]
                && !matches!(part, Part::Given | Part::Written)
            {
                let [one, other] = [one, other].map(|file| self.shown(file));
                bail!("{one} and {other} are the same part of one case; rename or remove one of them");
            }
        }
        Ok(())
    }

    fn line(&self) -> anyhow::Result<Option<ShellLine>> {
        let script = |text: &str| Ok(text.trim().to_owned());
        let Some(text) = self.parsed(Part::Line, script)? else { return Ok(None) };
        let setup = self.parsed(Part::Before, script)?.unwrap_or_default();
        Ok(Some(ShellLine { text, setup, ..ShellLine::default() }))
    }

    fn parsed<T>(&self, part: Part, parse: impl Fn(&str) -> anyhow::Result<T>) -> anyhow::Result<Option<T>> {
        let Some(file) = self.draft.first(part) else { return Ok(None) };
        let read = || {
            let content = self.store.open(file).context("cannot read it")?;
            ensure!(content.len() <= LARGEST_TEXT, "it is larger than {}; shorten it", Size(LARGEST_TEXT));
            let text = content.text()?;
            ensure!(!text.contains('\0'), "it is not text; save it as UTF-8");
            parse(&text)
        };
        read().map(Some).with_context(|| self.shown(file))
    }

    fn placed(&self, part: Part) -> anyhow::Result<Vec<PlacedFile>> {
        let mut placed = Vec::new();
        for &file in self.draft.all(part) {
            let inside = part_name(self.store.inner(file)).map(|name| name.inside).unwrap_or_default();
            let name = str::from_utf8(inside)
                .with_context(|| format!("the name of {} is not UTF-8; rename it", self.shown(file)))?;
            if !name.is_empty() {
                placed.push(PlacedFile::new(name.to_owned(), Some(file).filter(|_| !name.ends_with('/'))));
            }
        }
        Ok(placed)
    }

    pub fn shown(&self, file: CaseFile) -> String {
        self.store.path_of(file).display().to_string()
    }
}

fn arguments(text: &str) -> anyhow::Result<Vec<String>> {
    shlex::split(text)
        .context("a quote is not closed, or it ends in a backslash; write it as you would in a shell")
}

fn exit_code(text: &str) -> anyhow::Result<i32> {
    ensure!(!text.trim().is_empty(), "it is empty; write the exit code, or remove the file");
    let shown = || escaped(text.trim().as_bytes());
    let code = text.trim().parse::<u8>().ok();
    code.map(i32::from)
        .with_context(|| format!("`{:.40}` is not an exit code; write one number from 0 to 255", shown()))
}
