//! Moodle's grading worksheet is in the teacher's language, so its columns are found by their order and their cells:
//!
//! ```text
//! Identifier, [Full name, ids], Status, [Group], [Marker], Grade, Maximum Grade, ...
//! ```
//!
//! Under blind marking it has no names or ids.

use std::collections::HashSet;

use anyhow::Context;

use super::{Column, Layout, Listed};
use crate::content::sheet::{HEADING_ROWS, Row, normalised, number};
use crate::grade::names::{is_number, match_key};
use crate::grade::roster::sheet::{ID, TEAM, id};
use crate::grade::roster::{Identifier, Person, PlatformId};
use crate::marks::Sent;

/// A column of student numbers must not pass for the maximum.
const LARGEST_MAXIMUM: f64 = 10_000.0;
const MIN_COLUMNS: usize = 4;
#[rustfmt::skip]
const STATUS: &[&str] = &["status", "statut", "estado", "estatus", "stato", "статус", "상태", "状态", "ステータス"];

/// These are the words of a status such as `Submitted for grading - 2 days 3 hours late`.
struct LateWords {
    /// The heading of the grades tells the language.
    grade: &'static str,
    late: &'static str,
    day: &'static str,
    year: &'static str,
}

const LATE_WORDS: [LateWords; 2] = [
    LateWords { grade: "grade", late: "late", day: "day", year: "year" },
    LateWords { grade: "bewertung", late: "zu spät", day: "Tag", year: "Jahr" },
];

pub(super) struct Table<'a> {
    heading: usize,
    headings: &'a Row,
    participants: Vec<Participant<'a>>,
    /// There is no column of grades if no maximum follows it.
    pub grade: Option<usize>,
}

struct Participant<'a> {
    index: usize,
    row: &'a Row,
    id: &'a str,
}

pub(super) fn layout(rows: &[Row], _: Column<'_>) -> Option<anyhow::Result<Layout>> {
    let table = Table::find(rows)?;
    let fix = "give the sheet as Moodle exports it, and if the assignment is graded on a scale, change that to points";
    let column = table
        .grade
        .with_context(|| format!("no column of it holds one maximum grade beside the grades; {fix}"));
    Some(column.map(|column| Layout {
        heading: table.heading,
        people: table.people(),
        column,
        maximum: table.participants[0].row.cell(column + 1).to_owned(),
        takes_extra_credit: false,
    }))
}

impl<'a> Table<'a> {
    pub(super) fn find(rows: &'a [Row]) -> Option<Self> {
        let word = |row: &'a Row| row.cell(0).trim_end_matches(|c: char| c.is_ascii_digit());
        let participant = |(index, row): (usize, &'a Row)| {
            let id = &row.cell(0)[word(row).len()..];
            let is_one = is_number(id) && word(row).chars().count() > 1 && row.cells.len() >= MIN_COLUMNS;
            is_one.then_some(Participant { index, row, id })
        };
        let last = rows.iter().enumerate().rev().find_map(participant)?;
        let participants = rows.iter().enumerate().filter_map(participant);
        let participants = Vec::from_iter(participants.filter(|one| word(one.row) == word(last.row)));
        let heading = participants[0].index.checked_sub(1).filter(|&index| index < HEADING_ROWS)?;
        let (headings, is_most) = (&rows[heading], 2 * participants.len() >= rows.len() - heading - 1);
        let cells = |column: usize| participants.iter().map(move |one| one.row.cell(column));
        let is_grade = |&column: &usize| {
            let maximum = number(last.row.cell(column + 1)).filter(|most| *most <= LARGEST_MAXIMUM);
            maximum.is_some()
                && cells(column + 1).all(|cell| number(cell) == maximum)
                && cells(column).all(|cell| matches!(cell, "" | "-") || number(cell).is_some())
        };
        // If everyone has the same grade, it looks like a maximum too, but the real one follows it.
        let grade = (1..headings.cells.len().saturating_sub(1)).rfind(is_grade);
        (is_most && headings.cells.len() >= MIN_COLUMNS).then_some(Self {
            heading,
            headings,
            participants,
            grade,
        })
    }

    pub(super) fn people(&self) -> Vec<Listed> {
        let titles = Vec::from_iter(self.headings.cells.iter().map(|cell| match_key(cell)));
        let grade = self.grade.unwrap_or(titles.len());
        let names: HashSet<&str> = self.participants.iter().map(|one| one.row.cell(1)).collect();
        let has_names =
            grade > 2 && !STATUS.contains(&&*titles[1]) && 2 * names.len() >= self.participants.len();
        let team = (1..grade).find(|&column| TEAM.contains(&&*titles[column])).unwrap_or(grade - 1);
        let words = titles.get(grade).and_then(|title| LATE_WORDS.iter().find(|words| words.grade == title));
        let status = titles.iter().position(|title| title == STATUS[0]);
        let listed = |&Participant { index, row, id: own_id }: &Participant<'_>| {
            let is_id = |&column: &usize| row.cell(column).contains('@') || ID.contains(&&*titles[column]);
            let id_columns = (2..grade).filter(is_id).filter(|&column| !row.cell(column).is_empty());
            let name = Some(row.cell(1)).filter(|name| has_names && !name.is_empty());
            let person = Person {
                name: normalised(name.unwrap_or(row.cell(0))),
                ids: [own_id.to_owned()]
                    .into_iter()
                    .chain(id_columns.clone().map(|column| id(row.cell(column))))
                    .collect(),
                identifiers: id_columns
                    .filter_map(|column| Identifier::of(&titles[column], row.cell(column)))
                    .collect(),
                platform_id: Some(PlatformId::Moodle(own_id.to_owned())),
                sent: words.zip(status).map_or(Sent::Unknown, |(words, status)| words.read(row.cell(status))),
                aliases: vec![row.cell(0).to_owned()],
                team: Some(normalised(row.cell(team))).filter(|team| !team.is_empty()),
                line: row.line,
            };
            Listed { row: index, person }
        };
        self.participants.iter().map(listed).collect()
    }
}

impl LateWords {
    /// Moodle drops the smaller units of a time, so one more day has begun than it names.
    fn read(&self, status: &str) -> Sent {
        let Some(time) = status.split(" - ").find_map(|part| part.trim().strip_suffix(self.late)) else {
            return Sent::InTime;
        };
        let words = Vec::from_iter(time.split_whitespace());
        let count = |unit: &str| {
            words
                .windows(2)
                .find(|pair| pair[1].starts_with(unit))
                .and_then(|pair| pair[0].parse::<u16>().ok())
        };
        let [years, days] = [self.year, self.day].map(|unit| u64::from(count(unit).unwrap_or(0)));
        Sent::Late { days: Some(365 * years + days + 1) }
    }
}
