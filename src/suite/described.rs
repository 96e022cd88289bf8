//! Adds the described cases to those that were found, with the files that were made for them.

use std::collections::HashMap;
use std::sync::Arc;

use super::pairing::Found;
use super::store::Store;
use crate::model::{Case, CaseFile};
use crate::problem::{Cases, Fault, MadeCase};

/// Returns the faults of the cases that could not be made.
pub fn add(cases: &Cases, store: &mut Store, found: &mut Found) -> HashMap<Arc<str>, Fault> {
    if cases.description.recipes.is_empty() {
        return HashMap::new();
    }
    let mut places: HashMap<_, _> =
        found.cases.iter().enumerate().map(|(index, case)| (case.name.clone(), index)).collect();
    for recipe in &cases.description.recipes {
        let index = *places.entry(recipe.name.clone()).or_insert_with(|| {
            found.cases.push(Case { name: recipe.name.clone(), input: None, answer: None });
            found.cases.len() - 1
        });
        let mut new_file = |path: &String| {
            store.files.push(path.as_bytes(), None);
            CaseFile(store.files.len() as u32 - 1)
        };
        let case = &mut found.cases[index];
        case.input = case.input.or_else(|| Some(new_file(&recipe.input)));
        case.answer = case.answer.or_else(|| recipe.answer.as_ref().map(new_file));
    }
    for MadeCase { name, input, answer, .. } in &cases.made {
        let case = &found.cases[places[name]];
        store.made.extend(
            case.input
                .zip(input.clone())
                .into_iter()
                .chain(case.answer.zip(answer.clone()))
                .map(|(file, path)| (file.0, path)),
        );
    }
    if cases.list.is_none() {
        let is_described = |name: &Arc<str>| places.contains_key(name);
        found.lone_answers.retain(|name| !is_described(name));
        found.cases.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        found.notes.extend((!cases.made.is_empty()).then(|| {
            let (count, folder) = (cases.made.len(), cases.path.display());
            format!("{count} of the generated cases are not in {folder}, so they follow the settings' strategies as those change; `docket build` writes them")
        }));
    }
    cases.made.iter().filter_map(|case| Some((case.name.clone(), case.fault.clone()?))).collect()
}
