//! What every CSV that people open in a spreadsheet has in common.

use std::path::Path;

use anyhow::ensure;
use unicode_normalization::UnicodeNormalization;

use super::{Content, decode};
use crate::model::{MIB, Size};

const LARGEST: u64 = 16 * MIB;
pub const DELIMITERS: [u8; 4] = *b"\t,;|";
/// The heading may be this many rows down, below titles.
pub const HEADING_ROWS: usize = 20;
/// Excel cuts a cell at 32,767 characters, and spills the rest into the next row.
const LONGEST_CELL: usize = 30_000;
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Returns a cell, which is empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    text_of(&Content::open(path)?)
}

pub fn text_of(content: &Content) -> anyhow::Result<String> {
    ensure!(content.len() <= LARGEST, "it is larger than {}", Size(LARGEST));
    let bytes = content.bytes()?;
    let text = decode(&bytes);
    let is_text = !text.starts_with("PK\x03\x04") && !text.contains('\0');
    ensure!(is_text, "it is not text; in the spreadsheet, save it as CSV UTF-8");
    Ok(text.trim_end_matches('\x1a').to_owned())
}

/// Returns the rows that are not empty, with their cells as they were written.
pub fn raw_rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    reader.into_records().flatten().filter_map(move |record| {
        // The reader's own count is that of the first of any empty lines before the row.
        let position = record.position()?;
        let before =
            text.as_bytes()[position.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
        let line = position.line() + before.filter(|&&byte| byte == b'\n').count() as u64;
        let is_filled = record.iter().any(|cell| !cell.trim().is_empty());
        is_filled.then(|| Row { line, cells: record.iter().map(str::to_owned).collect() })
    })
}

/// Returns the rows that are not empty, with their cells normalised, and without the empty ones at the end.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    raw_rows(text, delimiter).filter_map(|Row { line, cells }| {
        let mut cells = Vec::from_iter(cells.iter().map(|cell| normalised(cell)));
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { line, cells })
    })
}

pub fn normalised(cell: &str) -> String {
    let cell = cell.trim().replace(['\u{feff}', '\u{200b}'], "");
    let words = cell.split(|c: char| c.is_whitespace() && c != '\n').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Reads a number that has a point or a comma before its decimals. `1,000` could mean two things, and gives none.
pub fn number(cell: &str) -> Option<f64> {
    let mut cell: String = cell.trim().trim_start_matches('\'').nfkc().collect();
    cell = cell.replace(['−', '–'], "-").replace(' ', "");
    let finite = |plain: &str| plain.parse().ok().filter(|number: &f64| number.is_finite());
    // Of a point and a comma, the first divides the thousands.
    if let Some((point, comma)) = cell.find('.').zip(cell.find(',')) {
        let plain = cell.replace(if point < comma { '.' } else { ',' }, "").replace(',', ".");
        return finite(&plain);
    }
    let is_unclear = cell.split_once(',').is_some_and(|(whole, decimals)| {
        decimals.len() == 3 && !matches!(whole.trim_start_matches(['-', '+']), "" | "0")
    });
    finite(&cell.replace(',', ".")).filter(|_| !is_unclear)
}

/// An apostrophe goes wherever a formula could start. Where `;` divides cells, Excel starts one
/// after each `;` and each line break, whatever the quotes.
pub fn escape(cell: &str) -> String {
    let mut safe = String::with_capacity(cell.len());
    for piece in cell[..cell.floor_char_boundary(LONGEST_CELL)].split_inclusive([';', '\n']) {
        if piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(FORMULA_STARTS) {
            safe.push('\'');
        }
        safe.push_str(piece);
    }
    safe
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_is_read_in_any_locale_or_not_at_all() {
        let numbers = ["+2", "−2,5", "－５．５", "0,125", "1,000.00", "1.000,50", "1,000", "inf", "5%"]
            .map(super::number);
        assert_eq!(
            numbers,
            [Some(2.0), Some(-2.5), Some(-5.5), Some(0.125), Some(1e3), Some(1000.5), None, None, None]
        );
        assert_eq!(["1,0.e999", "1.0,e999"].map(super::number), [None, None]);
    }
}
