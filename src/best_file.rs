//! The file of the best known values: a CSV of `case` and `value`. Its other rows and columns are kept as they are.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::content::sheet::{DELIMITERS, HEADING_ROWS, escape};
use crate::content::{Content, replace, temp_file_beside};
use crate::model::{Best, MIB, Note, Report, Size, Verdict, escaped};
use crate::problem::Values;

const LARGEST: u64 = 256 * MIB;
const HEADINGS: [&str; 2] = ["case", "value"];

/// This is a problem's file, as it is read for one suite.
pub struct BestFile<'a> {
    path: &'a Path,
    values: &'a Values,
    /// These are all of the suite's cases, selected or not.
    cases: HashSet<&'a Arc<str>>,
}

struct Sheet {
    delimiter: u8,
    rows: Vec<Row>,
    /// The rows before this one are titles and the heading.
    first_entry: usize,
    case_column: usize,
    value_column: usize,
}

struct Row {
    line: u64,
    cells: Vec<String>,
}

struct Entry<'a> {
    row: usize,
    case: &'a Arc<str>,
    value: Option<f64>,
}

impl<'a> BestFile<'a> {
    /// Returns `None` if the problem has no such file.
    pub fn of(values: &'a Values, cases: impl Iterator<Item = &'a Arc<str>>) -> Option<Self> {
        Some(Self { path: values.best.as_deref()?, values, cases: cases.collect() })
    }

    /// Returns a warning if none of `known` is of this suite, since every score may then be too high.
    pub fn warning(&self, known: &Best) -> Option<Note> {
        let cause = if self.path.exists() { "has no value for any of these cases" } else { "does not exist" };
        let text =
            format!("{} {cause}, so the best values are only those of the runs at hand", self.path.display());
        self.cases.iter().all(|case| known.of(case).is_none()).then(|| Note::warning(text))
    }

    /// A file that does not exist yet knows no values.
    pub fn read(&self) -> anyhow::Result<Best> {
        let entries = Sheet::read(self.path).and_then(|sheet| self.entries(&sheet));
        let entries =
            entries.with_context(|| format!("cannot read the best values in {}", self.path.display()))?;
        Ok(self.best_of(&entries))
    }

    pub fn ensure_writable(&self) -> anyhow::Result<()> {
        let tried = self.target().and_then(|target| temp_file_beside(&target));
        let tried = tried.map(drop).map_err(|error| io::Error::from(error.kind()));
        tried.with_context(|| {
            format!("cannot keep the best values in {}; choose another path", self.path.display())
        })
    }

    /// Adds the report's values where they are better, and returns a note if there is anything to say.
    pub fn update(&self, report: &Report) -> anyhow::Result<Option<Note>> {
        let shown = self.path.display();
        if report.verdict() == Verdict::JudgeError {
            return Ok(Some(Note::info(format!(
                "{shown} was left as it was, since some cases could not be judged"
            ))));
        }
        let count = self.add(report).with_context(|| format!("cannot add the best values to {shown}"))?;
        let cases = report.case_names().len();
        Ok((count > 0)
            .then(|| Note::info(format!("{shown} has a new best value for {count} of {cases} cases"))))
    }

    fn add(&self, report: &Report) -> anyhow::Result<usize> {
        let target = self.target()?;
        // The file is replaced, so a lock on it would not hold. Another docket may have added to it since it was read.
        let folder = File::open(target.with_file_name(""))?;
        folder.lock()?;
        let mut sheet = Sheet::read(&target)?;
        let entries = self.entries(&sheet)?;
        let (known, mut found) = (self.best_of(&entries), Best::new(self.values.objective));
        found.add_results(report.results());
        let rows: HashMap<_, _> = entries.iter().map(|entry| (entry.case, entry.row)).collect();
        let mut count = 0;
        for case in report.case_names() {
            let is_better =
                |&value: &f64| known.of(case).is_none_or(|best| known.objective.prefers(value, best));
            if let Some(value) = found.of(case).filter(is_better) {
                sheet.set(rows.get(case).copied(), case, value);
                count += 1;
            }
        }
        if count > 0 {
            replace(&target, |out| sheet.write(out))?;
        }
        Ok(count)
    }

    /// Through a link, it is the file that is replaced and not the link.
    fn target(&self) -> io::Result<PathBuf> {
        self.path.canonicalize().or_else(|_| std::path::absolute(self.path))
    }

    fn best_of(&self, entries: &[Entry<'_>]) -> Best {
        let mut best = Best::new(self.values.objective);
        for Entry { case, value, .. } in entries {
            if let Some(value) = value {
                best.add(case, *value);
            }
        }
        best
    }

    /// Lists the rows that are of this suite's cases. Fails if any row at all is damaged.
    fn entries(&self, sheet: &Sheet) -> anyhow::Result<Vec<Entry<'a>>> {
        let mut by_key = HashMap::<String, Option<&Arc<str>>>::new();
        for &case in &self.cases {
            by_key.entry(loose_key(case)).and_modify(|shared| *shared = None).or_insert(Some(case));
        }
        let width = sheet.rows[sheet.first_entry - 1].cells.len();
        let mut entries = Vec::new();
        for (row, Row { line, cells }) in sheet.rows.iter().enumerate().skip(sheet.first_entry) {
            if cells.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let [name, text] = [sheet.case_column, sheet.value_column].map(|column| cells.get(column));
            let is_whole = cells.iter().skip(width).all(|cell| cell.trim().is_empty());
            let (name, text) =
                name.zip(text).filter(|(name, _)| is_whole && !name.trim().is_empty()).with_context(
                    || format!("line {line} does not have one case and one value; fix or remove the line"),
                )?;
            ensure!(
                !sheet.is_ambiguous(text.trim()),
                "line {line}: the point in `{}` may mark thousands; remove it, or add a 0 at the end",
                text.trim()
            );
            let value = self.value_of(text.trim()).with_context(|| format!("line {line}"))?;
            let exact = self.cases.get(&Arc::from(name.as_str())).copied();
            let case = exact.or_else(|| *by_key.get(&loose_key(name))?);
            entries.extend(case.map(|case| Entry { row, case, value }));
        }
        Ok(entries)
    }

    fn value_of(&self, text: &str) -> anyhow::Result<Option<f64>> {
        if text.is_empty() {
            return Ok(None);
        }
        let value = text.parse().ok().filter(|value: &f64| value.is_finite()).with_context(|| {
            format!(
                "`{:.40}` is not a finite number; write one like 1234.5, or remove the line",
                escaped(text.as_bytes())
            )
        })?;
        ensure!(
            value != 0.0 || self.values.allows_zero,
            "a value of 0 marks an illegal output; remove the line, or give --allow-zero"
        );
        Ok(Some(value))
    }
}

/// A spreadsheet drops a name's leading zeros, and people name a case by its file.
fn loose_key(name: &str) -> String {
    let name = name.trim().replace('\'', "").to_lowercase();
    let stem = name.strip_suffix(".txt").or(name.strip_suffix(".in")).unwrap_or(&name);
    stem.parse::<u64>().map_or(stem.to_owned(), |number| number.to_string())
}

impl Sheet {
    fn read(path: &Path) -> anyhow::Result<Self> {
        let content = match Content::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Content::default(),
            opened => opened?,
        };
        ensure!(content.len() <= LARGEST, "it is larger than {}", Size(LARGEST));
        let text = Some(content.text()?).filter(|text| !text.trim().is_empty()).unwrap_or(HEADINGS.join(","));
        let sheet = DELIMITERS.into_iter().find_map(|delimiter| Self::divided_by(delimiter, &text));
        let sheet =
            sheet.context("no row has the headings `case` and `value`; add them, or give another file")?;
        let is_broken = |row: &&Row| row.cells.get(sheet.case_column).is_some_and(|name| name.contains('\n'));
        match sheet.rows.iter().find(is_broken) {
            Some(row) => anyhow::bail!("line {} runs on to the next line; close its quote", row.line),
            None => Ok(sheet),
        }
    }

    fn divided_by(delimiter: u8, text: &str) -> Option<Self> {
        let records = || {
            let mut builder = csv::ReaderBuilder::new();
            builder
                .has_headers(false)
                .flexible(true)
                .delimiter(delimiter)
                .from_reader(text.as_bytes())
                .into_records()
                .flatten()
        };
        let (heading, [case_column, value_column]) =
            records().take(HEADING_ROWS).enumerate().find_map(|(row, cells)| {
                let [case, value] = HEADINGS
                    .map(|heading| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(heading)));
                Some((row, [case?, value?]))
            })?;
        let row = |record: csv::StringRecord| Row {
            line: record.position().map_or(0, csv::Position::line),
            cells: record.iter().map(str::to_owned).collect(),
        };
        Some(Self {
            delimiter,
            rows: records().map(row).collect(),
            first_entry: heading + 1,
            case_column,
            value_column,
        })
    }

    /// Without a row, it adds one.
    fn set(&mut self, row: Option<usize>, case: &str, value: f64) {
        let row = row.unwrap_or_else(|| {
            let mut cells = vec![String::new(); self.rows[self.first_entry - 1].cells.len()];
            cells[self.case_column] = escape(case);
            self.rows.push(Row { line: 0, cells });
            self.rows.len() - 1
        });
        let text = value.to_string();
        self.rows[row].cells[self.value_column] = if self.is_ambiguous(&text) { text + "0" } else { text };
    }

    /// Spreadsheets that save with semicolons write a thousand as `1.000`.
    fn is_ambiguous(&self, text: &str) -> bool {
        let is_grouped = |(whole, rest): (&str, &str)| {
            (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3 && rest.parse::<u16>().is_ok()
        };
        self.delimiter == b';' && text.trim_start_matches('-').split_once('.').is_some_and(is_grouped)
    }

    fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().flexible(true).delimiter(self.delimiter).from_writer(out);
        self.rows.iter().try_for_each(|row| writer.write_record(&row.cells))?;
        writer.flush()
    }
}
