//! A course platform's own sheet, which is both the roster and the way back for the marks.
//!
//! Each platform's module finds the people and the column for their marks. No other cell is changed.

mod canvas;
mod moodle;

use std::io;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::roster::{Person, Roster};
use crate::content::sheet::{self, DELIMITERS, Row};
use crate::model::{Note, Run, StepKind, Verdict};

type Reader = fn(&[Row], Column<'_>) -> Option<anyhow::Result<Layout>>;

const PLATFORMS: [Reader; 2] = [canvas::layout, moodle::layout];

/// This says which of a sheet's assignments gets the marks, if it has several.
#[derive(Clone, Copy, Default)]
pub struct Column<'a> {
    pub asked: Option<&'a str>,
    /// The assignment's own title is tried if none was asked for.
    pub title: Option<&'a str>,
}

struct Layout {
    /// The heading is the row at this index. Neither importer takes anything above it.
    heading: usize,
    people: Vec<Listed>,
    column: usize,
    /// This is the cell that gives the best mark.
    maximum: String,
    /// If not set, the importer would skip a mark above the maximum.
    takes_extra_credit: bool,
}

struct Listed {
    row: usize,
    person: Person,
}

pub struct Worksheet {
    pub roster: Roster,
    rows: Vec<Row>,
    /// Each person on the roster has the row at this index.
    places: Vec<usize>,
    column: usize,
    maximum: f64,
    has_decimal_comma: bool,
    takes_extra_credit: bool,
}

pub struct Filled {
    pub csv: Vec<u8>,
    pub notes: Vec<Note>,
}

impl Worksheet {
    pub fn read(path: &Path, column: Column<'_>) -> anyhow::Result<Self> {
        let read = || Self::parse(&sheet::read(path)?, column);
        read().with_context(|| format!("cannot fill in {}", path.display()))
    }

    pub fn parse(text: &str, column: Column<'_>) -> anyhow::Result<Self> {
        for delimiter in DELIMITERS {
            let rows = Vec::from_iter(sheet::raw_rows(text, delimiter));
            if let Some(layout) = PLATFORMS.iter().find_map(|read| read(&rows, column)) {
                return Self::new(rows, layout?);
            }
        }
        bail!(
            "it is neither Moodle's grading worksheet nor Canvas's gradebook; give the CSV as the platform exports it, with its columns in their order"
        )
    }

    fn new(mut rows: Vec<Row>, layout: Layout) -> anyhow::Result<Self> {
        let Layout { heading, people, column, maximum: cell, takes_extra_credit } = layout;
        rows.drain(..heading);
        let width = rows[0].cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        for Row { line, cells } in &mut rows {
            let is_whole = cells.iter().skip(width).all(String::is_empty);
            ensure!(is_whole, "line {line} has more cells than the heading; export the sheet again");
            cells.resize(width, String::new());
        }
        let maximum = sheet::number(&cell).filter(|most| *most > 0.0).with_context(|| {
            format!(
                "the most points for {} are `{cell:.20}`; give it a number of points on the platform",
                rows[0].cell(column)
            )
        })?;
        let places = people.iter().map(|listed| listed.row - heading).collect();
        let mut roster =
            Roster::of_people(people.into_iter().map(|listed| listed.person).collect(), Vec::new())?;
        roster.is_a_worksheet = true;
        Ok(Self {
            roster,
            rows,
            places,
            column,
            maximum,
            has_decimal_comma: cell.rfind(',') > cell.rfind('.'),
            takes_extra_credit,
        })
    }

    /// Fills in the marks. `runs` has an item for each person on the roster.
    pub fn fill(&self, runs: &[Option<&Run>]) -> io::Result<Filled> {
        let mut rows = Vec::from_iter(self.rows.iter().map(|row| row.cells.clone()));
        let [mut unmatched, mut unmarked, mut absent, mut excused, mut capped, mut replaced] =
            [const { Vec::new() }; 6];
        for (person, (&place, run)) in self.places.iter().zip(runs).enumerate() {
            let (name, cell) = (self.roster.name_of(person), &mut rows[place][self.column]);
            match run.map(|run| (run, run.marked())) {
                _ if cell.trim().eq_ignore_ascii_case("EX") => excused.push(name),
                None => unmatched.push(name),
                Some((run, _)) if has_nothing_to_mark(run) => absent.push(name),
                Some((_, None)) => unmarked.push(name),
                Some((run, Some(mark))) => {
                    let mut points = self.scaled(mark / run.max_mark());
                    if points > self.maximum && !self.takes_extra_credit {
                        points = self.maximum;
                        capped.push(name.clone());
                    }
                    replaced.extend(
                        (!cell.trim().is_empty() && sheet::number(cell) != Some(points)).then_some(name),
                    );
                    *cell =
                        format!("{points:.2}").replace('.', if self.has_decimal_comma { "," } else { "." });
                }
            }
        }
        let notes = [
            (Note::warning("not filled in, since they match no one row of marks"), unmatched),
            (Note::warning("not filled in, since there is no mark yet"), unmarked),
            (Note::info("not filled in, since nothing was handed in"), absent),
            (Note::info("left as excused"), excused),
            (Note::info("cut to the sheet's maximum, since the platform takes no more"), capped),
            (Note::info("replaced another mark in the sheet"), replaced),
        ];
        // Both importers take commas, whatever a spreadsheet has made of them.
        let mut sheet = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        rows.iter().try_for_each(|row| sheet.write_record(row))?;
        let csv = sheet.into_inner().map_err(|error| error.into_error())?;
        Ok(Filled { csv, notes: notes.into_iter().filter_map(|(note, names)| note.about(&names)).collect() })
    }

    /// Rounds to the two decimals that the platforms show, but never up to full marks.
    fn scaled(&self, share: f64) -> f64 {
        let points = (share * self.maximum * 100.0).round() / 100.0;
        if share < 1.0 - 1e-9 { points.min(self.maximum - 0.01).max(0.0) } else { points }
    }
}

/// A zero for a missing submission is the teacher's to give, since it may only have been handed in elsewhere.
fn has_nothing_to_mark(run: &Run) -> bool {
    let mut steps = run.mark.iter().flat_map(|mark| &mark.steps);
    let is_by_hand = steps.any(|step| step.kind != StepKind::Judged && step.points != Some(0.0));
    run.entries.is_empty() && run.verdict == Verdict::Missing && !is_by_hand
}

/// Returns the people on a Moodle worksheet, if the text is one.
pub(super) fn moodle_people(text: &str) -> Option<Vec<Person>> {
    DELIMITERS.into_iter().find_map(|delimiter| {
        let rows = Vec::from_iter(sheet::raw_rows(text, delimiter));
        let people = moodle::Table::find(&rows).filter(|table| table.grade.is_some())?.people();
        Some(people.into_iter().map(|listed| listed.person).collect())
    })
}
