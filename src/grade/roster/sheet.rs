//! Reads the people from a CSV, however a spreadsheet saved it, or from a plain list.

use std::cmp::Reverse;

use anyhow::{bail, ensure};

use super::list::title_lines;
use super::{EMAIL, Identifier, Person, PlatformId};
use crate::content::sheet::{DELIMITERS, HEADING_ROWS, Row, rows};
use crate::grade::names::{is_number, match_key};

/// These headings are squashed. If a sheet has several, the earliest in the list counts.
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
pub const ID: &[&str] = &[
    "id", "studentid", "studentnumber", "studentno", "userid", "matrikelnummer", "idnumber", "identifier", "sisuserid", "sisloginid", "username", "login",
    "email", "emailaddress", "githubusername", "학번", "idnummer", "emailadresse", "mail",
];
/// Moodle's sheet has no names under blind marking, and GitHub Classroom's has only those that people gave GitHub.
const ALIAS: &[&str] = &["identifier", "githubusername"];
pub const TEAM: &[&str] =
    &["group", "team", "groupname", "teamname", "gruppe", "groupe", "grupo", "gruppo", "groep"];
/// Canvas's gradebook has this row among the students.
const NO_NAME: &str = "Points Possible";

struct Columns {
    /// The name has one column, or two for the given name and the family name.
    name: Vec<usize>,
    name_separator: &'static str,
    ids: Vec<usize>,
    aliases: Vec<usize>,
    team: Vec<usize>,
}

pub fn people(text: &str, notes: &mut Vec<String>) -> anyhow::Result<Vec<Person>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // A list that was copied from a chat or a page may have its Markdown fence with it.
    let lines = text.split('\n').map(|line| if line.starts_with("```") { "" } else { line });
    let text = Vec::from_iter(lines).join("\n");
    let line_of = |row: &Row| text.lines().nth(row.line as usize - 1).unwrap_or_default();
    let headings = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = rows(&text, delimiter).take(HEADING_ROWS);
        rows.filter_map(move |row| Some((delimiter, columns(&row)?, row)))
    });
    // A title such as "Students" could pass for a heading, but a real one below it says more.
    let best = headings.min_by_key(|(delimiter, columns, row)| {
        (
            Reverse((columns.name.len() + columns.ids.len(), row.cells.len())),
            match_key(&row.cells[columns.name[0]]) != NAME[0],
            row.line,
            // A lone heading reads alike by every delimiter, but one that follows it is the sheet's.
            !line_of(row).contains(char::from(*delimiter)),
        )
    });
    let Some((delimiter, columns, heading)) = best else { return plain_list(&text, notes) };
    let title = match_key(&heading.cells[columns.name[0]]);
    ensure!(
        heading.cells.iter().filter(|cell| match_key(cell) == title).count() == 1,
        "line {} has two columns headed `{title}`; rename one",
        heading.line
    );

    let width = line_of(&heading).split(char::from(delimiter)).count();
    let is_person = |row: &Row| row.line > heading.line && row.cells != heading.cells;
    let mut people = Vec::new();
    for Row { line, cells } in rows(&text, delimiter).filter(is_person) {
        ensure!(
            cells.len() <= width.max(heading.cells.len()),
            "line {line} has more cells than the heading; put a name that holds `{}` in quotes",
            char::from(delimiter)
        );
        let filled = |columns: &[usize]| {
            let cells = columns.iter().filter_map(|&column| cells.get(column));
            cells.filter(|cell| !cell.is_empty()).map(String::as_str).collect::<Vec<_>>()
        };
        let name = Some(filled(&columns.name).join(columns.name_separator)).filter(|name| !name.is_empty());
        match name.or_else(|| filled(&columns.aliases).first().map(|&name| name.to_owned())) {
            None => notes.push(format!("line {line} of the roster has no name, and was left out")),
            Some(name) if name == NO_NAME => {}
            Some(name) => people.push(Person {
                ids: filled(&columns.ids).into_iter().map(id).collect(),
                identifiers: columns
                    .ids
                    .iter()
                    .filter_map(|&column| Identifier::of(&heading.cells[column], cells.get(column)?))
                    .collect(),
                platform_id: filled(&columns.aliases)
                    .iter()
                    .find_map(|alias| alias.strip_prefix("Participant "))
                    .map(|id| PlatformId::Moodle(id.to_owned())),
                aliases: filled(&columns.aliases).into_iter().map(str::to_owned).collect(),
                team: filled(&columns.team).first().map(|&team| team.to_owned()),
                ..person(name, line)?
            }),
        }
    }
    Ok(people)
}

/// Normalises an id: an email address becomes its first part, Moodle's "Participant 41" its number, and 41.0 is 41.
pub fn id(cell: &str) -> String {
    let id = cell.split('@').next().unwrap_or(cell);
    let id = id.rsplit(' ').next().filter(|last| is_number(last)).unwrap_or(id);
    id.strip_suffix(".0").unwrap_or(id).to_owned()
}

fn plain_list(text: &str, notes: &mut Vec<String>) -> anyhow::Result<Vec<Person>> {
    let title_lines = title_lines(text);
    let title = text.lines().take(title_lines).map(str::trim).filter(|line| !line.is_empty());
    let fix = "if it is a person, put the heading `name` above it";
    notes.extend(title.map(|line| format!("took `{line:.100}` as the roster's title; {fix}")));
    let is_name = |row: &Row| row.line > title_lines as u64 && !row.cells[0].starts_with('#');
    let wide_row = |delimiter| rows(text, delimiter).filter(is_name).find(|row| row.cells.len() > 1);
    if let Some(Row { line, cells }) = DELIMITERS.into_iter().find_map(wide_row) {
        let fix = "add that heading, even above a single column";
        bail!("line {line} has {} cells, and no column is headed `name`; {fix}", cells.len());
    }
    // A delimiter may still follow each name, where the sheet had empty columns.
    let delimiter =
        DELIMITERS.into_iter().max_by_key(|&delimiter| text.matches(char::from(delimiter)).count());
    let rows = rows(text, delimiter.unwrap_or(b',')).filter(is_name);
    rows.map(|row| person_on_line(&row.cells[0], row.line)).collect()
}

/// A line may be numbered or have a bullet, and may end in an address: `1. Ann B <ab@example.com>`.
fn person_on_line(text: &str, line: u64) -> anyhow::Result<Person> {
    let is_marker =
        |word: &str| ["-", "*", "•"].contains(&word) || word.strip_suffix(['.', ')']).is_some_and(is_number);
    let text = text.split_once(' ').filter(|(first, _)| is_marker(first)).map_or(text, |(_, rest)| rest);
    let (name, address) = text.strip_suffix('>').and_then(|text| text.split_once(" <")).unzip();
    let ids = address.into_iter().map(id).collect();
    let identifiers = Vec::from_iter(address.and_then(|address| Identifier::of(EMAIL, address)));
    Ok(Person { ids, identifiers, ..person(name.unwrap_or(text).to_owned(), line)? })
}

fn person(name: String, line: u64) -> anyhow::Result<Person> {
    ensure!(!name.contains('\n'), "line {line} has a name that runs on to the next line; close its quote");
    Ok(Person { name, line, ..Person::default() })
}

fn columns(row: &Row) -> Option<Columns> {
    let titles: Vec<String> = row.cells.iter().map(|cell| match_key(cell)).collect();
    let find = |known: &[&str]| known.iter().find_map(|known| titles.iter().position(|title| title == known));
    let ids = (0..titles.len()).filter(|&column| ID.contains(&&*titles[column])).collect();
    let all = |known: &[&str]| Vec::from_iter(known.iter().filter_map(|title| find(&[title])));
    let [aliases, team] = [ALIAS, TEAM].map(all);
    if let Some((family, given)) = find(&["성"]).zip(find(&["이름"])) {
        return Some(Columns { name: vec![family, given], name_separator: "", ids, aliases, team });
    }
    let name = match (find(NAME), find(GIVEN_NAME).zip(find(FAMILY_NAME))) {
        (Some(whole), Some((given, family))) if whole == family => vec![given, family],
        (Some(whole), _) => vec![whole],
        (None, Some((given, family))) => vec![given, family],
        (None, None) => vec![*aliases.first()?],
    };
    Some(Columns { name, name_separator: " ", ids, aliases, team })
}
