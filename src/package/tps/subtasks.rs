//! Reads `subtasks.json`: the points of each subtask, and the validators that its tests must pass.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::data::{Data, MAX_USES, Test};
use super::programs;
use crate::model::{CaseId, Group, Note, Scoring, SharedSort};
use crate::package::draft::{self, Checked, Draft};
use crate::package::manifest::Manifest;
use crate::problem::{CaseSpec, Recipe, Subset, ValidatorCall};

const SUBTASKS: &str = "subtasks.json";
const SAMPLES: &str = "samples";

#[derive(Deserialize)]
struct SubtasksFile {
    #[serde(default)]
    global_validators: Vec<String>,
    /// These are called once for each subtask that holds a test, with its name in place of `{subtask}`.
    #[serde(default)]
    subtask_sensitive_validators: Vec<String>,
    subtasks: BTreeMap<String, Subtask>,
}

#[derive(Deserialize)]
struct Subtask {
    #[serde(default)]
    index: i64,
    score: f64,
    #[serde(default)]
    validators: Vec<String>,
}

/// Adds the cases and the groups, and returns each subtask's cases by its name.
pub fn read(
    data: Data,
    has_answers: bool,
    draft: &mut Draft<'_>,
) -> anyhow::Result<BTreeMap<String, Subset>> {
    let manifest = Manifest::read(draft.location, SUBTASKS)?;
    let file: SubtasksFile = manifest.json()?;
    let is_unscored = |name: &&String| data.testsets[*name].is_subtask && !file.subtasks.contains_key(*name);
    if let Some(name) = data.testsets.keys().find(is_unscored) {
        return Err(data
            .manifest
            .mistake_about(&format!("@subtask {name}"), format!("{SUBTASKS} has no subtask `{name:.100}`")));
    }
    let mut uses = 0;
    let mut calls = |lines: &mut dyn Iterator<Item = &String>, subtask: &str, tests: usize| {
        let call = |line: &String| {
            uses += tests.max(1);
            if uses > MAX_USES {
                return Err(manifest.mistake_about(
                    line,
                    format!("the validators would be called more than {MAX_USES} times"),
                ));
            }
            call(&line.replace("{subtask}", subtask), draft)
                .map_err(|cause| manifest.mistake_about(line, cause))
        };
        lines.map(call).filter_map(Result::transpose).collect::<anyhow::Result<BTreeSet<_>>>()
    };
    let mut validators =
        vec![calls(&mut file.global_validators.iter(), "", data.tests.len())?; data.tests.len()];
    let mut subtasks = Vec::from_iter(&file.subtasks);
    subtasks.order_by_key(|(_, subtask)| subtask.index);
    let (mut groups, mut subsets) = (Vec::new(), BTreeMap::new());
    for (name, subtask) in subtasks {
        let points = draft::points(subtask.score).map_err(|cause| manifest.mistake_about(name, cause))?;
        let tests = data.testsets.get(name).map(|testset| testset.tests.clone()).unwrap_or_default();
        if tests.is_empty() && points > 0.0 {
            return Err(manifest.mistake_about(
                name,
                format!("the subtask `{name:.100}` has points, and gen/data gives it no tests"),
            ));
        }
        let own = calls(
            &mut file.subtask_sensitive_validators.iter().chain(&subtask.validators),
            name,
            tests.len(),
        )?;
        tests.iter().for_each(|&test| validators[test].extend(own.iter().cloned()));
        let cases = BTreeSet::from_iter(tests.iter().map(|&test| data.tests[test].name.clone()));
        subsets.insert(name.clone(), Subset::Listed { name: name.clone(), cases: cases.into() });
        let (members, size) = (tests.iter().copied().map(CaseId).collect(), tests.len());
        groups.extend((size > 0).then(|| Group {
            name: name.clone(),
            points,
            scoring: Scoring::All,
            members,
            size,
            ..Group::default()
        }));
    }
    draft.groups = groups;

    let shown = subsets.get(SAMPLES).filter(|_| !programs::has_secrets(draft));
    for (Test { name, origin, line }, calls) in data.tests.into_iter().zip(validators) {
        let is_hidden = !shown.is_some_and(|samples| samples.contains(&name));
        let spec =
            CaseSpec { validator_calls: Some(calls.into_iter().collect()), is_hidden, ..CaseSpec::default() };
        let (input, answer) = (format!("tests/{name}.in"), has_answers.then(|| format!("tests/{name}.out")));
        draft
            .add_case(Recipe { name, origin, input, answer, hashes: None }, spec.into())
            .map_err(|cause| data.manifest.mistake(line, cause))?;
    }
    Ok(subsets)
}

/// Returns `None`, with a warning, for a line that starts one of the system's commands.
fn call(line: &str, draft: &mut Draft<'_>) -> Checked<Option<ValidatorCall>> {
    let mut words = draft::words(line)?.into_iter();
    let name = words.next().ok_or("a validator has no name")?;
    match programs::find(&format!("validator/{name}"), draft)? {
        Some(path) => Ok(Some(ValidatorCall { name: draft.add_validator(path), arguments: words.collect() })),
        None if name.contains('.') => Err(format!("the validator folder has no `{name:.100}`")),
        None => {
            draft.notes.push(Note::warning(format!(
                "`{line:.100}` is no program of the task's, so it validates nothing here"
            )));
            Ok(None)
        }
    }
}
