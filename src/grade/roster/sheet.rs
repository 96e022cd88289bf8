//! Reads the people from a CSV, however a spreadsheet saved it, or from a plain list.

use std::cmp::Reverse;

use anyhow::{bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::Person;
use super::list::title_lines;
use crate::grade::names::{is_number, squashed};

const DELIMITERS: [u8; 4] = *b"\t,;|";
/// How far down the heading may be, below titles.
const HEADING_ROWS: usize = 20;

/// Headings, squashed. Of several, the earliest here counts.
const NAME: &[&str] = &[
    "name",
    "fullname",
    "studentname",
    "student",
    "names",
    "students",
    "이름",
    "성명",
    "학생명",
    "학생이름",
];
const GIVEN_NAME: &[&str] = &["firstname", "givenname", "vorname", "prénom"];
const FAMILY_NAME: &[&str] = &["lastname", "surname", "familyname", "nachname", "nom", "name"];
#[rustfmt::skip]
const ID: &[&str] = &[
    "id", "studentid", "studentnumber", "studentno", "userid", "matrikelnummer", "idnumber", "identifier", "sisuserid", "sisloginid", "username", "login",
    "email", "emailaddress", "githubusername", "학번",
];
/// Moodle's sheet has no names under blind marking, and GitHub Classroom's has only those that people gave GitHub.
const STAND_IN: &[&str] = &["identifier", "githubusername"];
const TEAM: &[&str] = &["group", "team", "groupname", "teamname"];
/// Canvas's gradebook has this row among the students.
const NO_NAME: &str = "Points Possible";

struct Row {
    line: u64,
    /// Without the empty ones at the end.
    cells: Vec<String>,
}

struct Columns {
    /// One, or the given name's and the family name's.
    name: Vec<usize>,
    /// What goes between those.
    gap: &'static str,
    ids: Vec<usize>,
    stand_in: Vec<usize>,
    team: Vec<usize>,
}

/// Also gives notes.
pub fn people(text: &str) -> anyhow::Result<(Vec<Person>, Vec<String>)> {
    let text = text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n");
    // A list that was copied from a chat or a page may have its Markdown fence with it.
    let text = Vec::from_iter(text.split('\n').map(|line| if line.starts_with("```") { "" } else { line }))
        .join("\n");
    let headings = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = rows(&text, delimiter).take(HEADING_ROWS);
        rows.filter_map(move |row| Some((delimiter, columns(&row)?, row)))
    });
    // A title such as "Students" could pass for a heading, but a real one below it says more.
    let best = headings.min_by_key(|(delimiter, columns, row)| {
        (
            Reverse((columns.name.len() + columns.ids.len(), row.cells.len())),
            squashed(&row.cells[columns.name[0]]) != NAME[0],
            row.line,
            // A lone heading reads alike by every delimiter, but one that follows it is the sheet's.
            !text
                .lines()
                .nth(row.line as usize - 1)
                .is_some_and(|line| line.contains(char::from(*delimiter))),
        )
    });
    let Some((delimiter, columns, heading)) = best else { return listed(&text) };
    let title = squashed(&heading.cells[columns.name[0]]);
    ensure!(
        heading.cells.iter().filter(|cell| squashed(cell) == title).count() == 1,
        "line {} has two columns headed `{title}`; rename one",
        heading.line
    );

    let width =
        text.lines().nth(heading.line as usize - 1).unwrap_or_default().split(char::from(delimiter)).count();
    let (mut people, mut notes) = (Vec::new(), Vec::new());
    for Row { line, cells } in
        rows(&text, delimiter).filter(|row| row.line > heading.line && row.cells != heading.cells)
    {
        ensure!(
            cells.len() <= width.max(heading.cells.len()),
            "line {line} has more cells than the heading; put a name that holds `{}` in quotes",
            char::from(delimiter)
        );
        let filled = |columns: &[usize]| {
            let cells = columns.iter().filter_map(|&column| cells.get(column));
            cells.filter(|cell| !cell.is_empty()).map(String::as_str).collect::<Vec<_>>()
        };
        let name = Some(filled(&columns.name).join(columns.gap)).filter(|name| !name.is_empty());
        match name.or_else(|| filled(&columns.stand_in).first().map(|&name| name.to_owned())) {
            None => notes.push(format!("line {line} of the roster has no name, and was left out")),
            Some(name) if name == NO_NAME => {}
            Some(name) => people.push(Person {
                ids: filled(&columns.ids).into_iter().map(id).collect(),
                aliases: filled(&columns.stand_in).into_iter().map(str::to_owned).collect(),
                team: filled(&columns.team).first().map(|&team| team.to_owned()),
                ..person(name, line)?
            }),
        }
    }
    Ok((people, notes))
}

/// An address goes by its first part, Moodle's "Participant 41" by its number, and 41.0 is 41.
fn id(cell: &str) -> String {
    let id = cell.split('@').next().unwrap_or(cell);
    let id = id.rsplit(' ').next().filter(|last| is_number(last)).unwrap_or(id);
    id.strip_suffix(".0").unwrap_or(id).to_owned()
}

fn listed(text: &str) -> anyhow::Result<(Vec<Person>, Vec<String>)> {
    let title_lines = title_lines(text);
    let title = text.lines().take(title_lines).map(str::trim).filter(|line| !line.is_empty());
    let notes = title.map(|line| {
        format!(
            "took `{line:.100}` as the roster's title; if it is a person, put the heading `name` above it"
        )
    });
    let is_name = |row: &Row| row.line > title_lines as u64 && !row.cells[0].starts_with('#');
    for delimiter in DELIMITERS {
        if let Some(Row { line, cells }) =
            rows(text, delimiter).filter(is_name).find(|row| row.cells.len() > 1)
        {
            bail!(
                "line {line} has {} cells, and no column is headed `name`; add that heading, even above a single column",
                cells.len()
            );
        }
    }
    // Any of them may still follow each name, where the sheet had empty columns.
    let delimiter =
        DELIMITERS.into_iter().max_by_key(|&delimiter| text.matches(char::from(delimiter)).count());
    let rows = rows(text, delimiter.unwrap_or(b',')).filter(is_name);
    let people = rows.map(|row| typed(&row.cells[0], row.line)).collect::<anyhow::Result<_>>()?;
    Ok((people, notes.collect()))
}

/// A line may be numbered or have a bullet, and may end in an address: `1. Ann B <ab@example.com>`.
fn typed(text: &str, line: u64) -> anyhow::Result<Person> {
    let is_marker =
        |word: &str| ["-", "*", "•"].contains(&word) || word.strip_suffix(['.', ')']).is_some_and(is_number);
    let text = text.split_once(' ').filter(|(first, _)| is_marker(first)).map_or(text, |(_, rest)| rest);
    let (name, address) = text.strip_suffix('>').and_then(|text| text.split_once(" <")).unzip();
    Ok(Person {
        ids: address.into_iter().map(id).collect(),
        ..person(name.unwrap_or(text).to_owned(), line)?
    })
}

fn person(name: String, line: u64) -> anyhow::Result<Person> {
    ensure!(!name.contains('\n'), "line {line} has a name that runs on to the next line; close its quote");
    Ok(Person { name, line, ..Person::default() })
}

/// Those that are not empty.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader.into_records().flatten().filter_map(move |record| {
        // The reader's own count is that of the first of any empty lines before the row.
        let position = record.position()?;
        let skipped =
            text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        let mut cells: Vec<String> = record.iter().map(tidied).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { line: position.line() + skipped as u64, cells })
    })
}

fn tidied(cell: &str) -> String {
    let cell = cell.trim().replace(['\u{feff}', '\u{200b}'], "");
    let words = cell.split(|c: char| c.is_whitespace() && c != '\n').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").nfc().collect()
}

fn columns(row: &Row) -> Option<Columns> {
    let titles: Vec<String> = row.cells.iter().map(|cell| squashed(cell)).collect();
    let find = |known: &[&str]| known.iter().find_map(|known| titles.iter().position(|title| title == known));
    let ids = (0..titles.len()).filter(|&column| ID.contains(&&*titles[column])).collect();
    let all = |known: &[&str]| Vec::from_iter(known.iter().filter_map(|title| find(&[title])));
    let (stand_in, team) = (all(STAND_IN), all(TEAM));
    if let Some((family, given)) = find(&["성"]).zip(find(&["이름"])) {
        return Some(Columns { name: vec![family, given], gap: "", ids, stand_in, team });
    }
    let name = match (find(NAME), find(GIVEN_NAME).zip(find(FAMILY_NAME))) {
        (Some(whole), Some((given, family))) if whole == family => vec![given, family],
        (Some(whole), _) => vec![whole],
        (None, Some((given, family))) => vec![given, family],
        (None, None) => vec![*stand_in.first()?],
    };
    Some(Columns { name, gap: " ", ids, stand_in, team })
}
