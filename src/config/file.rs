//! `config.toml` as it is written. The options fill the same table.
//! The comments on its fields are the descriptions in its schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml_parser::lexer::TokenKind;

use super::generate::GenerateTable;
use super::values::{Jobs, List, Points};
use super::{AssignmentTable, CheckTable, ProgramTable, ScoreTable, ServeTable};
use crate::content::read_settings;
use crate::language::LanguageEntry;
use crate::marks::ManualGroup;
use crate::model::{Filter, Scoring, Size, Time, Verdict, Words, line_at, mistake_at};
use crate::problem::{FileIo, GroupRule, Layout, NamedProblem};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "docket's config.toml"))]
pub struct Table {
    /// A built-in problem brings its solver, validator, generator and shrinker.
    pub problem: Option<NamedProblem>,
    /// The cases are a folder, a zip or a package. Every path is relative to this file.
    pub cases: Option<PathBuf>,
    /// Run these names from `strategies`, built-in names, or paths.
    pub strategy: List,
    /// Each of these, such as `k=1,2,4`, has `run` try a command with each value in place of `{k}`.
    pub param: List,
    /// Run this many cases at a time.
    pub jobs: Option<Jobs>,
    /// Judge only the cases whose names match one of these globs.
    pub filter: List,
    /// Stop each strategy at its first failure.
    pub fail_fast: bool,
    /// Pass inputs on byte for byte.
    pub raw_input: bool,
    /// Programs use the files `IN:OUT` in place of standard input and output.
    pub file_io: Option<FileIo>,
    /// Build C and C++ with the sanitizers.
    pub sanitize: bool,
    /// Confine programs and their compilers.
    pub sandbox: Option<bool>,
    /// Confined programs may read these paths too.
    pub sandbox_read: List,
    /// `run`, `grade` and `compare` keep each output in this folder.
    pub save_outputs: Option<PathBuf>,
    /// The generator is a program that is called with a seed, and prints one input.
    pub generator: Option<PathBuf>,
    /// The generator gets these arguments after the seed.
    pub generator_args: Option<Words>,
    /// The validator is a program that says by its exit code whether an input is legal.
    pub validator: Option<PathBuf>,
    /// The limits say what a strategy may use on one case.
    pub limits: LimitsTable,
    /// Describe the files of a layout that docket does not know.
    pub layout: Option<LayoutTable>,
    /// Add files to each program, and say how it is built and started.
    pub program: ProgramTable,
    /// Say how outputs are checked.
    pub check: CheckTable,
    /// Say how outputs get values, if they are better or worse and not only right or wrong.
    pub score: ScoreTable,
    /// Name the groups of cases that earn points together.
    pub groups: BTreeMap<String, GroupTable>,
    /// Say when work is due, and how its score becomes a mark.
    pub assignment: AssignmentTable,
    /// Set up the grading service.
    pub serve: ServeTable,
    /// Describe cases by the calls of a generator. `docket build` writes them.
    pub generate: Vec<GenerateTable>,
    /// Give strategies names.
    pub strategies: BTreeMap<String, StrategyTable>,
    /// Change or add languages, by name.
    pub languages: BTreeMap<String, LanguageEntry>,
    #[serde(skip)]
    pub language_settings: String,
    /// The file has these keys at its top level.
    #[serde(skip)]
    pub keys: Vec<String>,
    /// These have been taken out of `groups`, since judging knows nothing of them.
    #[serde(skip)]
    pub manual_groups: Vec<ManualGroup>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LimitsTable {
    /// Limit the CPU time. A bare number means seconds.
    pub time: Option<Time>,
    /// Limit the resident memory. A bare number means MiB.
    pub memory: Option<Size>,
    /// Limit standard output. A bare number means MiB.
    pub output: Option<Size>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StrategyTable {
    /// The source is a file, a folder or an executable.
    pub source: Option<PathBuf>,
    /// The source's program gets these arguments, which may have `{input}`, `{output}` and parameters.
    pub args: Option<Words>,
    /// The command is split as a shell would split it, and run without one.
    pub command: Option<Words>,
    /// Name a built-in solver.
    pub builtin: Option<String>,
    /// Name the source's language, unless its extension tells.
    pub language: Option<String>,
    /// `validate` expects this verdict of the strategy.
    pub expect: Option<Verdict>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LayoutTable {
    /// Inputs match this pattern, such as `q*.txt`.
    pub input: String,
    /// Answers match this pattern, such as `a*.txt`. The default is `*.out`, and a checker then needs none.
    pub answer: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupTable {
    /// The group holds the cases whose names match these globs.
    #[serde(default)]
    cases: List,
    /// The group has no cases, and is marked by hand.
    #[serde(default)]
    manual: bool,
    /// The group earns these points in full.
    points: Points,
    /// Under `all` the worst case decides, and under `sum` each case earns its share.
    #[serde(default, deserialize_with = "crate::model::as_typed")]
    #[cfg_attr(test, schemars(with = "String", extend("enum" = ["all", "sum"])))]
    scoring: Scoring,
    /// Students see only how many of a hidden group's cases got each verdict.
    #[serde(default)]
    hidden: bool,
    /// These groups must be passed in full first.
    #[serde(default)]
    requires: List,
}

impl LayoutTable {
    pub fn layout(&self) -> anyhow::Result<Layout> {
        Layout::given(self.input.clone(), self.answer.clone().unwrap_or("*.out".to_owned()))
    }
}

impl GroupTable {
    pub fn rule(&self, name: &str) -> anyhow::Result<GroupRule> {
        ensure!(
            !self.cases.0.is_empty(),
            "[groups.{name}]: `cases` is empty; give a glob such as \"{name}/*\", or `manual = true`"
        );
        ensure!(
            !self.manual,
            "[groups.{name}]: a group that is marked by hand has no `cases`; drop them, or `manual`"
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
            let keys = document.get_ref().keys().map(|key| key.get_ref().to_string()).collect();
            let mut table = Self::deserialize(document.into_deserializer())?;
            let manual = table.groups.extract_if(.., |_, group| group.manual && group.cases.0.is_empty());
            table.manual_groups =
                manual.map(|(name, group)| ManualGroup { name, points: group.points.0 }).collect();
            let languages =
                languages.map(|table| toml::Value::deserialize(table.into_deserializer())).transpose()?;
            Ok(Self {
                language_settings: languages.map(|table| table.to_string()).unwrap_or_default(),
                keys,
                ..table
            })
        };
        read().map_err(|error: toml::de::Error| {
            let line = line_at(&text, error.span().map_or(0, |span| span.start));
            anyhow!("{}, {}", path.display(), mistake_at(&text, line, error.message()))
        })
    }

    /// Drops what the settings say of their own suite, which does not apply to another package.
    pub(super) fn without_its_suite(self) -> Self {
        Self {
            jobs: self.jobs,
            fail_fast: self.fail_fast,
            sanitize: self.sanitize,
            sandbox: self.sandbox,
            sandbox_read: self.sandbox_read,
            languages: self.languages,
            language_settings: self.language_settings,
            strategies: self.strategies,
            param: self.param,
            ..Self::default()
        }
    }
}

/// Replaces the unusual spaces that text pasted from a page has, which TOML rejects. A file that has them
/// only inside strings is left alone.
fn respaced(text: String) -> String {
    const SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];
    let mut words = toml_parser::Source::new(&text).lex().filter(|token| token.kind() == TokenKind::Atom);
    let is_pasted = words.any(|word| text[word.span().start()..word.span().end()].contains(SPACES));
    if is_pasted { text.replace(SPACES, " ") } else { text }
}
