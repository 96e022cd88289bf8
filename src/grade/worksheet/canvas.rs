//! Canvas's gradebook has the same headings in every language: `Student`, `ID`, and `Title (id)` for each assignment.

use anyhow::{Context, bail};

use super::{Column, Layout, Listed};
use crate::content::sheet::{HEADING_ROWS, Row, normalised};
use crate::grade::names::{is_number, match_key};
use crate::grade::roster::sheet::{ID, id};
use crate::grade::roster::{Identifier, Person, PlatformId};

struct Assignment<'a> {
    column: usize,
    heading: &'a str,
    title: &'a str,
    id: &'a str,
}

pub(super) fn layout(rows: &[Row], wanted: Column<'_>) -> Option<anyhow::Result<Layout>> {
    let id_column = |row: &Row| match [0, 1, 2]
        .map(|column| match_key(row.cell(column)))
        .each_ref()
        .map(String::as_str)
    {
        ["student", "id", _] => Some(1),
        ["lastname", "firstname", "id"] => Some(2),
        _ => None,
    };
    let mut first_rows = rows.iter().take(HEADING_ROWS).enumerate();
    let (heading, id_column) = first_rows.find_map(|(index, row)| Some((index, id_column(row)?)))?;
    Some(read(rows, heading, id_column, wanted))
}

fn read(rows: &[Row], heading: usize, id_column: usize, wanted: Column<'_>) -> anyhow::Result<Layout> {
    let headings = &rows[heading];
    let points = rows.iter().find(|row| match_key(row.cell(0)) == "pointspossible");
    let points =
        points.context("it has no row of `Points Possible`; export the gradebook from Canvas again")?;
    let assignment = |column: usize| {
        let heading = headings.cell(column);
        let (title, id) = heading.strip_suffix(')')?.rsplit_once('(')?;
        let is_writable = is_number(id) && !points.cell(column).contains("read only");
        is_writable.then_some(Assignment { column, heading, title: title.trim(), id })
    };
    let column = choose(&Vec::from_iter((0..headings.cells.len()).filter_map(assignment)), wanted)?;
    let id_columns =
        (0..headings.cells.len()).filter(|&column| ID.contains(&&*match_key(headings.cell(column))));
    let id_columns = Vec::from_iter(id_columns);
    let listed = |(index, row): (usize, &Row)| {
        let own_id = Some(id(row.cell(id_column))).filter(|id| is_number(id))?;
        let name = normalised(&Vec::from_iter((0..id_column).rev().map(|column| row.cell(column))).join(" "));
        let filled = id_columns.iter().filter(|&&column| !row.cell(column).is_empty());
        let person = Person {
            name: if name.is_empty() { own_id.clone() } else { name },
            ids: filled.clone().map(|&column| id(row.cell(column))).collect(),
            identifiers: filled
                .filter_map(|&column| Identifier::of(headings.cell(column), row.cell(column)))
                .collect(),
            platform_id: Some(PlatformId::Canvas(own_id)),
            line: row.line,
            ..Person::default()
        };
        Some(Listed { row: index, person })
    };
    let people = rows.iter().enumerate().skip(heading + 1).filter_map(listed).collect();
    Ok(Layout { heading, people, column, maximum: points.cell(column).to_owned(), takes_extra_credit: true })
}

fn choose(all: &[Assignment<'_>], Column { asked, title }: Column<'_>) -> anyhow::Result<usize> {
    let called = |text: &str| {
        let is_called = |one: &&Assignment<'_>| {
            [one.heading, one.title, one.id].map(match_key).contains(&match_key(text))
        };
        Vec::from_iter(all.iter().filter(is_called))
    };
    let found = match (asked, all) {
        (_, []) => {
            bail!("it has no column for an assignment; make the assignment in Canvas, and export again")
        }
        (None, [only]) => vec![only],
        _ => asked.or(title).map(called).unwrap_or_default(),
    };
    let choices = Vec::from_iter(all.iter().map(|one| format!("`{}`", one.heading))).join(", ");
    match (&found[..], asked) {
        ([one], _) => Ok(one.column),
        ([], Some(asked)) => bail!("no assignment is called `{asked:.100}`; give --column one of {choices}"),
        _ => bail!("it has several assignments; give --column one of {choices}"),
    }
}
