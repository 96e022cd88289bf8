//! `config.toml` as it is written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::CheckTable;
use super::values::{Jobs, List, NamedProblem, Points};
use crate::content::{Content, legacy_text};
use crate::model::{MIB, Scoring, Size, Time, Verdict, Words, mistake_at};
use crate::program::LanguageEntry;
use crate::strategy::FileIo;
use crate::suite::{Filter, GroupRule};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub problem: Option<NamedProblem>,
    pub cases: Option<PathBuf>,
    pub strategy: List,
    pub jobs: Option<Jobs>,
    pub filter: List,
    pub fail_fast: bool,
    pub raw_input: bool,
    pub file_io: Option<FileIo>,
    pub sanitize: bool,
    pub sandbox: Option<bool>,
    pub sandbox_read: List,
    pub generator: Option<PathBuf>,
    pub generator_args: Words,
    pub validator: Option<PathBuf>,
    pub limits: LimitsTable,
    pub layout: Option<LayoutTable>,
    pub check: CheckTable,
    pub groups: BTreeMap<String, GroupTable>,
    pub strategies: BTreeMap<String, StrategyTable>,
    pub languages: BTreeMap<String, LanguageEntry>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output: Option<Size>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StrategyTable {
    pub source: Option<PathBuf>,
    pub command: Option<Words>,
    pub builtin: Option<String>,
    pub language: Option<String>,
    pub expect: Option<Verdict>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LayoutTable {
    pub input: String,
    pub answer: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupTable {
    cases: List,
    points: Points,
    #[serde(default, deserialize_with = "crate::model::as_typed")]
    scoring: Scoring,
    #[serde(default)]
    hidden: bool,
    #[serde(default)]
    requires: List,
}

impl GroupTable {
    pub fn into_rule(self, name: String) -> anyhow::Result<GroupRule> {
        ensure!(
            !self.cases.0.is_empty(),
            "[groups.{name}]: `cases` is empty; give a glob such as \"{name}/*\""
        );
        let cases = Filter::new(&self.cases.0).with_context(|| format!("[groups.{name}]"))?;
        let Self { points: Points(points), scoring, hidden, requires: List(requires), .. } = self;
        Ok(GroupRule { name, cases, points, scoring, hidden, requires })
    }
}

pub fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let failed = || format!("cannot read {}", path.display());
    let mut content = Content::open(path).with_context(failed)?;
    ensure!(content.len() <= MIB, "{} is larger than 1MiB, so it is not a file of settings", path.display());
    content.mend(Content::cleaned).with_context(failed)?;
    let bytes = content.bytes().with_context(failed)?;
    let text = legacy_text(&bytes);
    // Text that was copied from a page or a document often has spaces that TOML does not know.
    let respaced = text.replace(['\u{a0}', '\u{3000}'], " ");
    toml::from_str(&text).or_else(|_| toml::from_str(&respaced)).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = respaced.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}, {}", path.display(), mistake_at(&respaced, line, error.message()))
    })
}
