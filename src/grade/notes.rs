//! What the teacher should read before publishing marks.

use std::collections::HashMap;

use super::rows::Row;
use crate::model::{BuildError, Note, first_few};
use crate::strategy::Kind;

/// A zero or a full mark that the teacher might not expect is never left to be found in the table.
pub fn on_work(rows: &[Row]) -> Vec<Note> {
    let named = |what: &str, is_so: &dyn Fn(&Row) -> bool| {
        let names: Vec<&str> = rows.iter().filter(|row| is_so(row)).map(|row| &*row.name).collect();
        (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
    };
    let has_programs = rows.iter().any(|row| matches!(row.work.kind, Kind::Program(_)));
    let absent: Vec<&str> = rows.iter().filter(|row| row.sent_nothing()).map(|row| &*row.name).collect();
    let kinds = [
        (!absent.is_empty()).then(|| format!("handed in nothing: {}", first_few(absent.iter()))),
        named("graded by their outputs, with no program run (--submitted programs refuses that)", &|row| {
            has_programs && matches!(row.work.kind, Kind::Outputs(_))
        }),
        named(
            "graded by their programs, though they hold outputs too (--submitted outputs takes those)",
            &|row| row.work.has_unused_outputs,
        ),
    ];
    let never_compiled =
        named("look at these, which make no one program and so were never compiled", &|row| {
            matches!(row.work.kind, Kind::Unusable(BuildError::Compile(_)))
        });
    let unusable = rows.iter().filter(|row| !row.sent_nothing()).filter_map(|row| match &row.work.kind {
        Kind::Unusable(BuildError::Missing(why) | BuildError::Compile(why)) => {
            Some(format!("{} gets 0: {why}", row.name))
        }
        _ => None,
    });
    kinds
        .into_iter()
        .flatten()
        .map(Note::info)
        .chain(never_compiled.map(Note::warning))
        .chain(unusable.map(Note::info))
        .collect()
}

/// Gives each note once, after the names of all those whom it is about.
pub fn with_names(notes: Vec<(String, String)>) -> Vec<String> {
    let (mut all, mut places) = (Vec::<(String, String)>::new(), HashMap::new());
    for (name, note) in notes {
        match *places.entry(note.clone()).or_insert(all.len()) {
            place if place < all.len() => all[place].0 += &format!(", {name}"),
            _ => all.push((name, note)),
        }
    }
    all.into_iter().map(|(names, note)| format!("{names}: {note}")).collect()
}
