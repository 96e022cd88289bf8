//! `config.toml` as it is written. The options fill the same table. The comments on its fields are the descriptions in its schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml_parser::lexer::TokenKind;

use super::CheckTable;
use super::values::{Jobs, List, Points};
use crate::content::read_settings;
use crate::language::LanguageEntry;
use crate::model::{Filter, Scoring, Size, Time, Verdict, Words, mistake_at};
use crate::problem::{FileIo, GroupRule, Layout, NamedProblem};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "docket's config.toml"))]
pub struct Table {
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
    pub generator_args: Option<Words>,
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
    #[serde(skip)]
    pub language_settings: String,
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

#[derive(Clone, Deserialize)]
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

impl LayoutTable {
    pub fn layout(&self) -> anyhow::Result<Layout> {
        Layout::given(self.input.clone(), self.answer.clone())
    }
}

impl GroupTable {
    pub fn rule(&self, name: &str) -> anyhow::Result<GroupRule> {
        ensure!(
            !self.cases.0.is_empty(),
            "[groups.{name}]: `cases` is empty; give a glob such as \"{name}/*\""
        );
        let cases = Filter::new(&self.cases.0).with_context(|| format!("[groups.{name}]"))?;
        let Self { points: Points(points), scoring, hidden, .. } = *self;
        Ok(GroupRule {
            name: name.to_owned(),
            cases,
            points,
            scoring,
            hidden,
            requires: self.requires.0.clone(),
        })
    }
}

impl Table {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let text = respaced(read_settings(path).with_context(|| format!("cannot read {}", path.display()))?);
        let read = || {
            let document = toml::de::DeTable::parse(&text)?;
            let languages = document.get_ref().get("languages").cloned();
            let table = Self::deserialize(document.into_deserializer())?;
            let languages =
                languages.map(|table| toml::Value::deserialize(table.into_deserializer())).transpose()?;
            Ok(Self {
                language_settings: languages.map(|table| table.to_string()).unwrap_or_default(),
                ..table
            })
        };
        read().map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            anyhow!("{}, {}", path.display(), mistake_at(&text, line, error.message()))
        })
    }

    /// Drops what the settings say of their own suite, which is no business of another package's.
    pub(super) fn without_its_suite(self) -> Self {
        let Self {
            jobs,
            fail_fast,
            sanitize,
            sandbox,
            sandbox_read,
            languages,
            language_settings,
            strategies,
            ..
        } = self;
        Self {
            jobs,
            fail_fast,
            sanitize,
            sandbox,
            sandbox_read,
            languages,
            language_settings,
            strategies,
            ..Self::default()
        }
    }
}

/// Text that was pasted from a page has spaces that TOML does not know. Those that are only inside strings are meant.
fn respaced(text: String) -> String {
    const SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];
    let mut words = toml_parser::Source::new(&text).lex().filter(|token| token.kind() == TokenKind::Atom);
    let is_pasted = words.any(|word| text[word.span().start()..word.span().end()].contains(SPACES));
    if is_pasted { text.replace(SPACES, " ") } else { text }
}
