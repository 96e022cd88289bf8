//! Takes a folder without pairs as a suite of inputs alone, for a problem whose outputs have values.

use std::collections::HashMap;

use super::layout::Side;
use super::pairing::Found;
use super::some_files;
use super::store::Store;
use crate::bundle::ignored::{is_source_or_document, strip_end};
use crate::bundle::names::readable_and_distinct;
use crate::model::{Case, CaseFile};
use crate::problem::{Layout, Problem};

/// Every file is an input but sources, documents, outputs and docket's own. A folder such as `in` keeps the rest out.
pub fn all_files(store: &Store, problem: &Problem) -> Found {
    let best = problem.check.values.as_ref().and_then(|values| values.best.as_ref()?.canonicalize().ok());
    let is_own = |file| {
        let path = store.path_of(file);
        let is_best = |best: &std::path::PathBuf| {
            path.file_name() == best.file_name() && path.canonicalize().is_ok_and(|path| path == *best)
        };
        path.ends_with("config.toml") || best.as_ref().is_some_and(is_best)
    };
    let files = store.all().filter(|&file| !store.inner(file).ends_with(b"/") && !is_own(file));
    let reading = |file| Layout::Known.readings(store.inner(file)).into_iter().next();
    let is_in_input_folder =
        |file| reading(file).is_some_and(|it| it.role.is_in_a_folder() && it.role.side == Side::Input);
    let has_input_folder = files.clone().any(is_in_input_folder);
    let (inputs, others): (Vec<CaseFile>, Vec<CaseFile>) = files.partition(|&file| {
        let is_output = reading(file)
            .is_some_and(|it| it.role.side == Side::Answer && (it.role.is_sure || it.role.is_in_a_folder()));
        !is_output
            && !is_source_or_document(store.inner(file))
            && (!has_input_folder || is_in_input_folder(file))
    });

    // A case is named as it would be with an answer beside it, unless another would then have its name.
    let short_name = |&file: &CaseFile| match reading(file)
        .filter(|it| it.role.side == Side::Input && !it.role.has_no_mark())
    {
        Some(reading) => reading.name,
        None => strip_end(store.inner(file), ".txt")
            .filter(|stem| !stem.is_empty())
            .unwrap_or(store.inner(file))
            .to_vec(),
    };
    let short_names = Vec::from_iter(inputs.iter().map(short_name));
    let mut counts = HashMap::<&[u8], usize>::new();
    short_names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let names = inputs
        .iter()
        .zip(&short_names)
        .map(|(&file, name)| if counts[&name[..]] > 1 { store.inner(file) } else { name });
    let case = |(name, &file)| Case { name, input: Some(file), answer: None };
    let cases = readable_and_distinct(names).into_iter().zip(&inputs).map(case).collect();
    let left_out = (!others.is_empty()).then(|| {
        format!("not taken as inputs: {}", some_files(others.iter().map(|&file| store.inner(file))))
    });
    Found { cases, notes: Vec::from_iter(left_out), ..Found::default() }
}
