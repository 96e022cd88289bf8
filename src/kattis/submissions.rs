//! The folders under `submissions/`, and `submissions.yaml`.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::PathBuf;

use anyhow::Context;
use globset::{GlobBuilder, GlobMatcher};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::data::Data;
use super::expectation::{Class, Demand, Submission, matches_within};
use super::group_file::Range;
use super::home::{Entry, Reader, plain_name};
use super::problem_file::{Problem, Version};
use super::programs::{NO_PROGRAM, identify, language_of_code};
use super::yaml::{Words, from_words, only};
use crate::model::{Group, choose};
use crate::program::Declared;
use Class::{Accepted, Crash, Slow, Wrong};

/// Each folder's name, what else people call it, the verdicts that it permits, and those of which it requires one.
#[rustfmt::skip]
const FOLDERS: [(&str, &str, &[Class], &[Class]); 7] = [
    ("accepted", "ac accept correct", &[Accepted], &[]),
    ("partially_accepted", "partial partially_correct", &Class::ALL, &[]),
    ("wrong_answer", "wa wrong wronganswer wrong_answers", &[Accepted, Wrong], &[Wrong]),
    ("time_limit_exceeded", "tle timelimit time_limit timelimit_exceeded", &[Accepted, Slow], &[Slow]),
    ("run_time_error", "rte re runtime_error run_error run_time_exception", &[Accepted, Crash], &[Crash]),
    ("rejected", "", &Class::ALL, &[Wrong, Slow, Crash]),
    ("brute_force", "bruteforce", &[Accepted, Slow, Crash], &[Slow, Crash]),
];

/// What one glob of `submissions.yaml` says.
#[derive(Clone, Default)]
struct Table {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Vec<Class>>,
    required: Option<Vec<Class>>,
    score: Option<Range>,
    message: Option<String>,
    use_for_time_limit: Option<TimeUse>,
    /// By a glob of cases.
    parts: Vec<(String, Table)>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "Words")]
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
    fn demand(&self, cases: Option<GlobMatcher>) -> Demand {
        let mut permitted = self.permitted.clone().unwrap_or(Class::ALL.into());
        let (mut required, time) = (self.required.clone().unwrap_or_default(), self.use_for_time_limit);
        match time {
            Some(TimeUse::Lower) => permitted.retain(|class| *class != Slow),
            Some(TimeUse::Upper) => required = vec![Slow],
            _ => {}
        }
        Demand {
            cases,
            bounds_from_below: time != Some(TimeUse::Never) && !permitted.contains(&Slow),
            bounds_from_above: time != Some(TimeUse::Never) && required == [Slow],
            permitted,
            required,
            score: self.score.map(|range| range.0),
            message: self.message.clone(),
        }
    }
}

pub fn read(
    reader: &mut Reader<'_>,
    problem: &Problem,
    data: &Data,
    groups: &[Group],
    programs: &mut HashMap<PathBuf, Declared>,
) -> anyhow::Result<Vec<Submission>> {
    let Some(root) = reader.folder_named("", &["submissions"])? else { return Ok(Vec::new()) };
    let file = format!("{root}/submissions.yaml");
    let tables: BTreeMap<String, Option<Table>> =
        if reader.real(&file).exists() { reader.yaml(&file)? } else { BTreeMap::new() };
    let (shown, is_legacy) = (reader.shown(&file), problem.version == Version::Legacy);
    let glob = |text: &str| {
        let glob = GlobBuilder::new(text.trim_end_matches('/')).literal_separator(true).build();
        anyhow::Ok(glob.with_context(|| format!("{shown}: `{text}` is not a glob"))?.compile_matcher())
    };
    let mut rules = Vec::new();
    for (key, table) in tables {
        let table = table.unwrap_or_default();
        let mut parts = Vec::new();
        for (cases, part) in &table.parts {
            let demand = part.demand(Some(glob(cases)?));
            // Such a demand would be met by any submission at all.
            anyhow::ensure!(
                part.parts.is_empty() && data.cases.iter().any(|case| demand.covers(&case.name)),
                "{shown}: under `{key}`, `{cases}` is neither a key that the format knows, nor a glob of cases with such keys"
            );
            parts.push(demand);
        }
        rules.push((glob(&key)?, table, parts));
    }

    let best = groups.last().map(|root| match (&root.grading, problem.is_minimizing) {
        (Some(grading), true) => grading.range[0].unwrap_or(f64::NEG_INFINITY),
        _ => root.points,
    });
    let mut submissions = Vec::new();
    for folder in reader.entries(&root)?.into_iter().filter(|entry| entry.path != file) {
        if !folder.is_folder {
            reader.stray(&folder.path, "is in no folder that says what is expected of it");
            continue;
        }
        let name = plain_name(&folder.name);
        let known = FOLDERS
            .iter()
            .find(|(usual, others, ..)| *usual == name || others.split(' ').any(|other| other == name));
        if let Some((usual, ..)) = known.filter(|(usual, ..)| *usual != folder.name) {
            reader.stray(&folder.path, &format!("is taken for {usual}"));
        }
        for Entry { name, path, .. } in reader.entries(&folder.path)? {
            let (name, real) = (format!("{}/{name}", folder.name), reader.real(&path));
            let ours: Vec<_> = rules.iter().filter(|(glob, ..)| matches_within(glob, &name)).collect();
            let named = ours.iter().find_map(|(_, table, _)| table.language.as_deref());
            let named =
                named.map(|code| Declared { language: Some(language_of_code(code).to_owned()), entry: None });
            let Some(declared) = identify(&real)
                .map(|found| named.clone().unwrap_or(found))
                .or(named.filter(|_| real.extension().is_none()))
            else {
                reader.stray(&path, NO_PROGRAM);
                continue;
            };
            let entry = ours.iter().find_map(|(_, table, _)| table.entrypoint.clone());
            programs.insert(real.clone(), Declared { entry, ..declared });

            // The folder's own key changes its defaults, and any other adds to them.
            let is_own = |glob: &GlobMatcher| known.is_some() && glob.glob().glob() == folder.name;
            let mut demands = Vec::from_iter(known.map(|&(usual, _, permitted, required)| {
                let own = ours
                    .iter()
                    .find(|(glob, ..)| is_own(glob))
                    .map(|(_, table, _)| table.clone())
                    .unwrap_or_default();
                of_folder(usual, own, (permitted, required), is_legacy)
            }));
            for (glob, table, parts) in &ours {
                let says_something = table.permitted.is_some()
                    || table.required.is_some()
                    || table.score.is_some()
                    || table.message.is_some()
                    || table.use_for_time_limit.is_some();
                demands.extend((!is_own(glob) && says_something).then(|| table.demand(None)));
                demands.extend(parts.iter().cloned());
            }
            if demands.is_empty() {
                reader.stray(
                    &folder.path,
                    "is no folder that the format knows, so its submissions are not judged",
                );
                continue;
            }
            let overall = known.and_then(|(.., required)| {
                required.first().filter(|_| is_legacy && required.len() == 1 && demands.len() == 1)
            });
            let is_partial = known.is_some_and(|(usual, ..)| *usual == "partially_accepted");
            let short_of = is_partial.then(|| best.unwrap_or(100.0));
            submissions.push(Submission { name, path: real, overall: overall.copied(), demands, short_of });
        }
    }
    for (glob, ..) in rules
        .iter()
        .filter(|(glob, ..)| {
            !programs
                .keys()
                .filter_map(|path| path.strip_prefix(reader.real(&root)).ok()?.to_str())
                .any(|name| matches_within(glob, name))
        })
        .collect::<Vec<_>>()
    {
        reader.stray(&format!("{file}: {}", glob.glob()), "matches no submission");
    }
    Ok(submissions)
}

fn of_folder(name: &str, own: Table, (permitted, required): (&[Class], &[Class]), is_legacy: bool) -> Demand {
    // The legacy version asks less of these two, and times only what is accepted.
    let permitted = match name {
        "time_limit_exceeded" if is_legacy => &[Accepted, Wrong, Slow],
        "run_time_error" if is_legacy => &Class::ALL[..],
        _ => permitted,
    };
    let (permitted, required) =
        (own.permitted.clone().or(Some(permitted.into())), own.required.clone().or(Some(required.into())));
    let demand = Table { permitted, required, ..own }.demand(None);
    Demand { bounds_from_below: demand.bounds_from_below && (!is_legacy || name == "accepted"), ..demand }
}
