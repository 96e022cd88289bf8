//! `submissions.yaml`.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::anyhow;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::data::Data;
use super::group_file::Range;
use super::reader::Reader;
use super::yaml::{WordList, from_words, only};
use crate::model::choose;
use crate::package::languages::is_code;
use crate::problem::VerdictClass::{self, Slow};
use crate::problem::{Expectation, PathGlob, Subset};

/// A section says what is expected of the submissions that one glob matches.
pub struct Section {
    pub submissions: PathGlob,
    pub table: Table,
    /// These expectations cover only some of the cases.
    pub parts: Vec<Expectation>,
}

pub fn read(reader: &mut Reader<'_>, file: &str, data: &Data) -> anyhow::Result<Vec<Section>> {
    let tables: BTreeMap<String, Option<Table>> =
        if reader.real(file).exists() { reader.yaml(file)? } else { BTreeMap::new() };
    let (mut rules, shown) = (Vec::new(), reader.shown(file));
    let subset = |glob: &str| glob.parse::<PathGlob>().map_err(|cause| anyhow!("{shown}: {cause}"));
    for (key, table) in tables {
        let (table, mut parts) = (table.unwrap_or_default(), Vec::new());
        for (cases, part) in &table.parts {
            let subset = subset(cases)?;
            // Any submission at all would meet an expectation that covers no case.
            if !part.parts.is_empty() || !data.cases.iter().any(|case| subset.contains(&case.name)) {
                reader.faults.push(format!("in {file}, `{cases}` under `{key}` is neither a key of the format nor a glob of cases with such keys"));
            }
            parts.push(part.expectation(Some(subset)));
        }
        if let Some(code) = table.language.as_ref().filter(|code| !is_code(code)) {
            reader.faults.push(format!("in {file}, `{code}` under `{key}` is not the code of a language"));
        }
        rules.push(Section { submissions: subset(&key)?, table, parts });
    }
    Ok(rules)
}

#[derive(Clone, Default)]
pub struct Table {
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    permitted: Option<Vec<VerdictClass>>,
    required: Option<Vec<VerdictClass>>,
    score: Option<Range>,
    message: Option<String>,
    use_for_time_limit: Option<TimeUse>,
    /// Each part has a glob of cases.
    parts: Vec<(String, Table)>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "WordList")]
enum TimeUse {
    AsImplied,
    Never,
    Lower,
    Upper,
}

from_words!(TimeUse, |words| {
    let uses =
        [("true", Self::AsImplied), ("false", Self::Never), ("lower", Self::Lower), ("upper", Self::Upper)];
    choose(only(words)?, "a use for the time limit", &uses)
});

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys such as `permitted` and `required`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "language" => self.language = map.next_value()?,
                "entrypoint" => self.entrypoint = map.next_value()?,
                "permitted" => self.permitted = map.next_value()?,
                "required" => self.required = map.next_value()?,
                "score" => self.score = map.next_value()?,
                "message" => self.message = map.next_value()?,
                "use_for_time_limit" => self.use_for_time_limit = map.next_value()?,
                "authors" | "author" | "model_solution" => drop(map.next_value::<IgnoredAny>()?),
                _ => self.parts.push((key, map.next_value::<Option<Self>>()?.unwrap_or_default())),
            }
        }
        Ok(self)
    }
}

impl Table {
    /// Takes these verdicts, unless the table gives its own.
    pub fn or(self, permitted: &[VerdictClass], required: &[VerdictClass]) -> Self {
        Self {
            permitted: self.permitted.or(Some(permitted.into())),
            required: self.required.or(Some(required.into())),
            ..self
        }
    }

    pub fn expects_anything(&self) -> bool {
        let has_verdicts = self.permitted.is_some() || self.required.is_some();
        has_verdicts || self.score.is_some() || self.message.is_some() || self.use_for_time_limit.is_some()
    }

    pub fn expectation(&self, cases: Option<PathGlob>) -> Expectation {
        let mut permitted = self.permitted.clone().unwrap_or(VerdictClass::ALL.into());
        let (mut required, time) = (self.required.clone().unwrap_or_default(), self.use_for_time_limit);
        match time {
            Some(TimeUse::Lower) => permitted.retain(|class| *class != Slow),
            Some(TimeUse::Upper) if required.is_empty() => required = vec![Slow],
            _ => {}
        }
        Expectation {
            cases: cases.map(Subset::Matching),
            bounds_from_below: time != Some(TimeUse::Never) && !permitted.contains(&Slow),
            bounds_from_above: time == Some(TimeUse::Upper)
                || (time != Some(TimeUse::Never) && required == [Slow]),
            permitted,
            required,
            score: self.score.map(|range| range.0),
            message: self.message.clone(),
        }
    }
}
