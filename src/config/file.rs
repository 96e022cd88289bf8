//! `config.toml` as it is written.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, anyhow, ensure};
use serde::{Deserialize, Deserializer, de};

use super::CheckTable;
use crate::content::Content;
use crate::model::{MIB, Problem, Scoring, Size, Time, Words, did_you_mean};
use crate::program::LanguageEntry;
use crate::strategy::FileIo;
use crate::suite::{Filter, GroupRule};

const MOST_JOBS: usize = 1024;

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
    pub file_io: Option<FileNames>,
    pub sanitize: bool,
    pub sandbox: bool,
    pub sandbox_read: List,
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
    /// For those who read the settings: `run` does not act on it.
    #[serde(rename = "expect")]
    _expect: Option<crate::model::Verdict>,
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
    points: f64,
    #[serde(default)]
    scoring: Scoring,
    #[serde(default)]
    requires: List,
}

impl GroupTable {
    pub fn into_rule(self, name: String) -> anyhow::Result<GroupRule> {
        ensure!(
            !self.cases.0.is_empty(),
            "[groups.{name}]: `cases` is empty; give a glob such as \"{name}/*\""
        );
        ensure!((0.0..=1e6).contains(&self.points), "[groups.{name}]: `points` must be from 0 to 1,000,000");
        let cases = Filter::new(&self.cases.0).with_context(|| format!("[groups.{name}]"))?;
        Ok(GroupRule { name, cases, points: self.points, scoring: self.scoring, requires: self.requires.0 })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct NamedProblem(pub &'static dyn Problem);

impl TryFrom<String> for NamedProblem {
    type Error = anyhow::Error;

    fn try_from(name: String) -> anyhow::Result<Self> {
        super::problem(&name).map(Self)
    }
}

impl File {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let failed = || format!("cannot read {}", path.display());
        let mut content = Content::open(path).with_context(failed)?;
        ensure!(
            content.len() <= MIB,
            "{} is larger than 1MiB, so it is not a file of settings",
            path.display()
        );
        content.mend(Content::cleaned).with_context(failed)?;
        let bytes = content.bytes().with_context(failed)?;
        let at = |offset: usize, cause: &str| {
            anyhow!("{}, {}", path.display(), pointing_at(&bytes, offset, cause))
        };
        let text = str::from_utf8(&bytes)
            .map_err(|error| at(error.valid_up_to(), "this is not UTF-8; save the file as UTF-8"))?;
        toml::from_str(text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), &with_nearest(error.message())))
    }
}

fn pointing_at(text: &[u8], offset: usize, cause: &str) -> String {
    let number = memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count();
    let line = String::from_utf8_lossy(text.split(|&byte| byte == b'\n').nth(number).unwrap_or_default());
    let mend = match () {
        () if line.contains(['“', '”', '‘', '’']) && !cause.contains("unknown") => {
            "; use straight quotes"
        }
        () if line.contains('\\') && cause.contains("escape") => "; write paths with /",
        () => "",
    };
    format!("line {0}: {cause}{mend}\n  {0} | {1}", number + 1, line.chars().take(200).collect::<String>())
}

/// serde says "unknown field `x`, expected one of `a`, `b`", which this shortens to the likeliest.
fn with_nearest(message: &str) -> String {
    let unknown = [("unknown field `", "key"), ("unknown variant `", "value")];
    let parts = unknown
        .into_iter()
        .find_map(|(start, what)| Some((what, message.strip_prefix(start)?.rsplit_once("`, expected ")?)));
    match parts {
        Some((what, (word, known))) => {
            format!("unknown {what} `{word}`; {}", did_you_mean(word, known.split('`').skip(1).step_by(2)))
        }
        None => message.to_owned(),
    }
}

/// One string, or a list of them.
#[derive(Debug, Default)]
pub struct List(pub Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = List;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<List, E> {
                Ok(List(vec![text.to_owned()]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<List, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(List)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub struct Jobs(pub usize);

impl FromStr for Jobs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.parse().ok().filter(|count| (1..=MOST_JOBS).contains(count));
        count.map(Self).ok_or_else(|| format!("`{text}` is not a number of jobs from 1 to {MOST_JOBS}"))
    }
}

impl TryFrom<i64> for Jobs {
    type Error = String;

    fn try_from(count: i64) -> Result<Self, String> {
        count.to_string().parse()
    }
}

/// `IN:OUT`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct FileNames(pub FileIo);

impl FromStr for FileNames {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_name = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['/', ':', '\0']);
        match text.split_once(':') {
            Some((input, output)) if is_name(input) && is_name(output) && input != output => {
                Ok(Self(FileIo { input: input.to_owned(), output: output.to_owned() }))
            }
            _ => Err(format!(
                "`{text}` is not two different file names without folders, such as sum.in:sum.out"
            )),
        }
    }
}

impl TryFrom<String> for FileNames {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
