//! Chooses a program's language, and refuses one that the problem does not take.

use std::path::{Path, PathBuf};

use super::driver::is_driver;
use super::{Overlay, text_of};
use crate::language::Language;
use crate::model::BuildError;
use crate::program::files::SourceFile;
use crate::program::is_entry_point;
use crate::program::reader::SourceReader;
use crate::program::selection::{Hints, Selection, penalty};
use crate::program::source::language_of;
use crate::program::supplied::{Owner, Supplied, SuppliedFile};

/// Returns `None` for a project in no language that docket knows.
pub fn choose<'a>(
    overlay: &Overlay<'a>,
    supplied: &Supplied,
    reader: &SourceReader<'a>,
) -> Result<Option<&'a Language>, BuildError> {
    let languages = reader.languages;
    let language_of_name = |name: &str| languages.of_file(languages.code_name(name)?);
    let driven = driven_languages(supplied, reader);
    let is_taken = |language: &Language| {
        reader.rules.allows(&language.name) && (driven.is_empty() || driven.contains(&&*language.name))
    };
    let names = Vec::from_iter(overlay.own_code(reader));
    let mut present = Vec::from_iter(names.iter().filter_map(|name| language_of_name(name)));
    if let Some(known) = overlay.language.or_else(|| language_of_name(overlay.named.as_ref()?)) {
        present = vec![known];
    } else if present.is_empty() {
        // Headers alone are a whole submission where the teacher has the rest.
        let has_sources = |language: &Language| {
            supplied.of(Some(language)).any(|file| language.is_source(file.entry.name.as_ref()))
        };
        let fits = |language: &&Language| {
            has_sources(language) && names.iter().all(|name| language.is_header(name.as_ref()))
        };
        return Ok(languages
            .iter()
            .filter(|_| !names.is_empty())
            .filter(fits)
            .find(|language| is_taken(language)));
    }
    let Some(&first) = present.iter().find(|language| is_taken(language)) else {
        return Err(refusal(&present[0].name, &driven, reader));
    };
    if present.iter().all(|language| language.name == first.name || !is_taken(language)) {
        return Ok(Some(first));
    }
    if !driven.is_empty() {
        // A driver wants a library, so a script with a start of its own is likelier to be a helper.
        let rank = |name: &&&str| {
            (penalty(name.as_ref()), is_entry_point(name.as_ref(), &text_of(&overlay.files[**name].entry)))
        };
        let sources = names.iter().filter(|name| language_of_name(name).is_some_and(is_taken));
        return Ok(sources.min_by_key(rank).and_then(|name| language_of_name(name)));
    }
    let is_candidate = |name: &&&str| language_of_name(name).is_none_or(is_taken);
    let file = |name: &&str| {
        SourceFile::new(
            languages.code_name(name).unwrap_or(Path::new(name)).into(),
            text_of(&overlay.files[*name].entry).into(),
        )
    };
    let files = Vec::from_iter(names.iter().filter(is_candidate).map(file));
    let selected = Selection::among(&files, languages, &Hints::default()).map(|selection| selection.language);
    let paths = Vec::<PathBuf>::from_iter(files.into_iter().map(|file| file.path));
    Ok(Some(selected.or_else(|_| language_of(&paths, languages, "")).unwrap_or(first)))
}

/// Lists the languages that the teacher has a driver or tests for. A program in any other would escape them.
pub fn driven_languages<'a>(supplied: &Supplied, reader: &SourceReader<'a>) -> Vec<&'a str> {
    let (languages, rules, has_unit_tests) = (reader.languages, reader.rules, reader.unit_tests.is_some());
    if rules.build.is_some() || (has_unit_tests && !rules.languages.is_empty()) {
        return Vec::new();
    }
    let drives = |file: &&SuppliedFile| {
        let (path, text) = (Path::new(&file.entry.name), text_of(&file.entry));
        // A library may have a `main` to try it with, so a teacher who lists the languages is believed.
        is_driver(path, &text) || (rules.languages.is_empty() && is_entry_point(path, &text))
    };
    let sources = supplied
        .files
        .iter()
        .filter(|file| file.owner == Owner::Support && languages.of_file(file.entry.name.as_ref()).is_some());
    let mut names =
        Vec::from_iter(sources.filter(|file| has_unit_tests || drives(file)).map(|file| &file.entry.name));
    if !names.is_empty() {
        names.extend(&supplied.model_names);
    }
    let mut driven =
        Vec::from_iter(names.iter().filter_map(|name| Some(&*languages.of_file(name.as_ref())?.name)));
    driven.sort_unstable();
    driven.dedup();
    driven
}

fn refusal(language: &str, driven: &[&str], reader: &SourceReader<'_>) -> BuildError {
    if let Err(refusal) = reader.ensure_allowed(language) {
        return refusal;
    }
    let what = if reader.unit_tests.is_some() { "are no tests" } else { "is no driver" };
    BuildError::Compile(format!("there {what} for {language}, only for {}", driven.join(", ")))
}
