//! Reads the teacher's changes to marks from a CSV.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use jiff::Timestamp;

use super::names::{identity_key, match_key};
use super::roster::Roster;
use crate::content::sheet::{self, DELIMITERS, HEADING_ROWS, Row};
use crate::marks::{Adjustment, Rules, Signed};
use crate::model::{Signature, did_you_mean};

const NAME: &str = "name";
const HEADINGS: [&str; 5] = [NAME, "points", "comment", "due", "by"];

#[derive(Default)]
pub struct Adjustments {
    path: PathBuf,
    lines: Vec<Line>,
}

struct Line {
    number: u64,
    name: String,
    adjustment: Adjustment,
}

impl Adjustments {
    pub fn read(path: &Path, rules: &Rules) -> anyhow::Result<Self> {
        let read = || lines(&sheet::read(path)?, rules, path.metadata()?.modified()?.try_into()?);
        let lines = read().with_context(|| format!("cannot read the adjustments in {}", path.display()))?;
        Ok(Self { path: path.into(), lines })
    }

    /// Returns the adjustment for each of the gradebook's rows. A name that fits no one row is an error, and never a guess.
    pub fn for_rows(&self, names: &[&str], roster: Option<&Roster>) -> anyhow::Result<Vec<Adjustment>> {
        let mut all = vec![Adjustment::default(); names.len()];
        let exact: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let mut alike = HashMap::<String, Vec<usize>>::new();
        names
            .iter()
            .enumerate()
            .for_each(|(row, name)| alike.entry(identity_key(name)).or_default().push(row));
        for Line { number, name, adjustment } in &self.lines {
            let listed = || match roster?.people_called(name) {
                &[person] => exact.get(&*roster?.name_of(person)),
                _ => None,
            };
            let spelled =
                || alike.get(&identity_key(name)).filter(|rows| rows.len() == 1).map(|rows| &rows[0]);
            let row = exact.get(&**name).or_else(listed).or_else(spelled).ok_or_else(|| {
                anyhow!(
                    "`{name:.100}` is no one row of the gradebook; {:.300}",
                    did_you_mean(name, names.iter().copied())
                )
            });
            let added = row.and_then(|&row| add(&mut all[row], adjustment.clone()));
            added.with_context(|| format!("{}, line {number}", self.path.display()))?;
        }
        Ok(all)
    }
}

/// A student may have several lines, whose points add up.
fn add(sum: &mut Adjustment, Adjustment { due, points, comment, groups }: Adjustment) -> anyhow::Result<()> {
    if let Some(points) = points {
        let earlier = sum.points.as_ref().map_or(0.0, |earlier| earlier.value);
        sum.points = Some(Signed { value: earlier + points.value, ..points });
    }
    if let Some(comment) = comment {
        let earlier = sum.comment.as_ref().map(|earlier| format!("{}; ", earlier.value)).unwrap_or_default();
        sum.comment = Some(Signed { value: earlier + &comment.value, ..comment });
    }
    ensure!(due.is_none() || sum.due.is_none(), "this student has an extension already; keep one");
    sum.due = due.or(sum.due.take());
    for (name, points) in groups {
        ensure!(!sum.groups.contains_key(&name), "this student has points for {name} already; keep one");
        sum.groups.insert(name, points);
    }
    sum.check()
}

/// `saved` is the time of any change that names who made it.
fn lines(text: &str, rules: &Rules, saved: Timestamp) -> anyhow::Result<Vec<Line>> {
    let known = Vec::from_iter(HEADINGS.into_iter().chain(rules.manual.iter().map(|group| &*group.name)));
    let titles = |row: &Row| Vec::from_iter(row.cells.iter().map(|cell| match_key(cell)));
    let heading = DELIMITERS.into_iter().find_map(|delimiter| {
        let is_heading = |row: &Row| row.cells.len() > 1 && titles(row).iter().any(|title| title == NAME);
        Some((delimiter, sheet::rows(text, delimiter).take(HEADING_ROWS).find(is_heading)?))
    });
    let (delimiter, heading) =
        heading.context("no row has the headings `name`, `points` and `comment`; add them")?;
    let titles = titles(&heading);
    for (column, title) in titles.iter().enumerate().filter(|(_, title)| !title.is_empty()) {
        let cell = heading.cell(column);
        ensure!(!titles[..column].contains(title), "two columns are headed `{cell:.40}`; keep one");
        if !known.iter().any(|known| match_key(known) == *title) {
            bail!(
                "docket has no use for the column `{cell:.40}`; {}",
                did_you_mean(cell, known.iter().copied())
            );
        }
    }
    let line = |row: Row| {
        let cell = |name: &str| {
            let column = titles.iter().position(|title| *title == match_key(name))?;
            Some(row.cell(column)).filter(|cell| !cell.is_empty())
        };
        let signature = cell("by").map(|by| Signature { by: by.to_owned(), at: saved });
        let points = |name: &str| {
            let read = |cell| {
                sheet::number(cell)
                    .with_context(|| format!("`{cell:.40}` is not a number of points, such as -5 or 2.5"))
            };
            cell(name).map(|cell| Ok(Signed { value: read(cell)?, signature: signature.clone() })).transpose()
        };
        let read = || {
            ensure!(
                row.cells.len() <= titles.len(),
                "it has more cells than the heading; put a cell that holds `{}` in quotes",
                char::from(delimiter)
            );
            let due = cell("due").map(str::parse).transpose().map_err(anyhow::Error::msg)?;
            let mut adjustment = Adjustment {
                due: due.map(|value| Signed { value, signature: signature.clone() }),
                points: points("points")?,
                comment: cell("comment")
                    .map(|text| Signed { value: text.to_owned(), signature: signature.clone() }),
                ..Adjustment::default()
            };
            for group in &rules.manual {
                let given: anyhow::Result<_> = points(&group.name);
                let Some(given) = given? else { continue };
                rules.check_manual_points(&group.name, given.value)?;
                adjustment.groups.insert(group.name.clone(), given);
            }
            Ok(Line { number: row.line, name: cell(NAME).context("it has no name")?.to_owned(), adjustment })
        };
        read().with_context(|| format!("line {}", row.line))
    };
    let rows = sheet::rows(text, delimiter).skip_while(|row| row.cells != heading.cells);
    rows.filter(|row| row.cells != heading.cells).map(line).collect()
}
