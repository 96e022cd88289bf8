//! Notes that the teacher should read before publishing marks.

use std::collections::HashMap;

use super::rows::Row;
use crate::model::{BuildError, Note, Run, first_few};
use crate::strategy::Kind;

/// Lists the zeros and full marks that the teacher might not expect.
pub fn on_work(rows: &[Row]) -> Vec<Note> {
    let named = |what: &str, matches: &dyn Fn(&Row) -> bool| {
        let names: Vec<&str> = rows.iter().filter(|row| matches(row)).map(|row| &*row.name).collect();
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
    let never_compiled = named("look at these, which were refused and so were never compiled", &|row| {
        matches!(row.work.kind, Kind::Unusable(BuildError::Compile(_)))
    });
    let unusable = rows.iter().filter(|row| !row.sent_nothing()).filter_map(|row| match &row.work.kind {
        Kind::Unusable(BuildError::Missing(why) | BuildError::Compile(why)) => {
            Some(format!("{} gets 0: {why}", row.name))
        }
        _ => None,
    });
    let notes = kinds.into_iter().flatten().map(Note::info);
    notes.chain(never_compiled.map(Note::warning)).chain(unusable.map(Note::info)).collect()
}

/// Returns each of the runs' notes once, after the names of all the runs that have it.
pub fn with_names(runs: &[Run]) -> Vec<Note> {
    let mut names = HashMap::<&str, Vec<&str>>::new();
    for run in runs {
        run.notes.iter().for_each(|note| names.entry(note).or_default().push(&run.name));
    }
    let notes = runs.iter().flat_map(|run| &run.notes);
    let named = notes.filter_map(|note| Some(format!("{}: {note}", names.remove(&**note)?.join(", "))));
    named.map(Note::info).collect()
}
