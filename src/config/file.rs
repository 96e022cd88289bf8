//! `config.toml` as it is written. The comments on its fields are the descriptions in its schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml_parser::lexer::TokenKind;

use super::CheckTable;
use super::values::{Jobs, List, NamedProblem, Points};
use crate::content::read_settings;
use crate::language::LanguageEntry;
use crate::model::{Scoring, Size, Time, Verdict, Words, mistake_at};
use crate::strategy::FileIo;
use crate::suite::{Filter, GroupRule};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "docket's config.toml"))]
pub struct File {
    /// A built-in problem, for its solver, validator, generator and shrinker.
    pub problem: Option<NamedProblem>,
    /// A folder, a zip or a Kattis package. Every path is relative to this file.
    pub cases: Option<PathBuf>,
    /// What to run: names from `strategies`, built-in names, or paths.
    pub strategy: List,
    /// Cases at a time.
    pub jobs: Option<Jobs>,
    /// Globs that choose cases by name.
    pub filter: List,
    /// Stop each strategy at its first failure.
    pub fail_fast: bool,
    /// Pass inputs on byte for byte.
    pub raw_input: bool,
    /// `IN:OUT`: files that programs use in place of standard input and output.
    pub file_io: Option<FileIo>,
    /// Build C and C++ with the sanitizers.
    pub sanitize: bool,
    /// Confine programs and their compilers.
    pub sandbox: Option<bool>,
    /// More paths that confined programs may read.
    pub sandbox_read: List,
    /// A program that is called with a seed, and prints one input.
    pub generator: Option<PathBuf>,
    /// More arguments for it.
    pub generator_args: Words,
    /// A program that says by its exit code whether an input is legal.
    pub validator: Option<PathBuf>,
    /// What a strategy may use on one case.
    pub limits: LimitsTable,
    /// For cases in a layout that docket does not know.
    pub layout: Option<LayoutTable>,
    /// How outputs are checked.
    pub check: CheckTable,
    /// Cases that earn points together, by name.
    pub groups: BTreeMap<String, GroupTable>,
    /// Strategies, by name.
    pub strategies: BTreeMap<String, StrategyTable>,
    /// Changed or added languages, by name.
    pub languages: BTreeMap<String, LanguageEntry>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LimitsTable {
    /// CPU time. A bare number means seconds.
    pub time: Option<Time>,
    /// Resident memory. A bare number means MiB.
    pub memory: Option<Size>,
    /// Standard output. A bare number means MiB.
    pub output: Option<Size>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StrategyTable {
    /// A source file, a source folder or an executable.
    pub source: Option<PathBuf>,
    /// A command line, split as a shell would and run without one.
    pub command: Option<Words>,
    /// A built-in solver's name.
    pub builtin: Option<String>,
    /// The source's, unless its extension tells.
    pub language: Option<String>,
    /// The verdict that `validate` holds it to.
    pub expect: Option<Verdict>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LayoutTable {
    /// What inputs are called, such as `q*.txt`.
    pub input: String,
    /// What their answers are called, such as `a*.txt`.
    pub answer: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupTable {
    /// Globs over the cases' names.
    cases: List,
    /// What it earns in full.
    points: Points,
    /// `all`: the worst case decides. `sum`: each case earns its share.
    #[serde(default, deserialize_with = "crate::model::as_typed")]
    #[cfg_attr(test, schemars(with = "String", extend("enum" = ["all", "sum"])))]
    scoring: Scoring,
    /// Students see only how many of its cases got each verdict.
    #[serde(default)]
    hidden: bool,
    /// Groups that must be passed in full first.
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
    let text = respaced(read_settings(path).with_context(|| format!("cannot read {}", path.display()))?);
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}, {}", path.display(), mistake_at(&text, line, error.message()))
    })
}

/// Text that was pasted from a page has spaces that TOML does not know. Those that are only inside strings are meant.
fn respaced(text: String) -> String {
    const SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];
    let mut words = toml_parser::Source::new(&text).lex().filter(|token| token.kind() == TokenKind::Atom);
    let is_pasted = words.any(|word| text[word.span().start()..word.span().end()].contains(SPACES));
    if is_pasted { text.replace(SPACES, " ") } else { text }
}
