//! What every CSV that people open in a spreadsheet has in common.

pub const DELIMITERS: [u8; 4] = *b"\t,;|";
/// The heading may be this many rows down, below titles.
pub const HEADING_ROWS: usize = 20;
/// Excel cuts a cell at 32,767 characters, and spills the rest into the next row.
const LONGEST_CELL: usize = 30_000;
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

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
