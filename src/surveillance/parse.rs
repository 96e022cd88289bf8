//! Reads a board, or says on which line it goes wrong.

use super::board::Board;
use super::grid::WALL;
use crate::model::{SolveError, escaped};

const MAX_CELLS: usize = 4096 * 4096;

pub struct Digits {
    pub columns: usize,
    pub cells: Vec<u8>,
}

pub fn board(input: &[u8]) -> Result<Board, SolveError> {
    digits(input).map(|digits| Board::new(digits.columns, digits.cells))
}

pub fn digits(input: &[u8]) -> Result<Digits, SolveError> {
    let mut tokens = Tokens { rest: input, line: 1 };
    read(&mut tokens).map_err(|cause| SolveError::BadInput(format!("line {}: {cause}", tokens.line)))
}

fn read(tokens: &mut Tokens<'_>) -> Result<Digits, String> {
    let rows = side(tokens.next(), "rows")?;
    let columns = side(tokens.next(), "columns")?;
    let area = rows.checked_mul(columns).filter(|&area| area <= MAX_CELLS).ok_or_else(|| {
        format!("a board of {rows} by {columns} is too large; the most is {MAX_CELLS} cells")
    })?;
    let mut digits = Vec::with_capacity(area);
    for row in 0..rows {
        if tokens.plain_row(columns, &mut digits) {
            continue;
        }
        for column in 0..columns {
            // A row may not run over a line's end: that is how swapped sides and lost cells show.
            digits.push(match if column == 0 { tokens.next() } else { tokens.next_in_line() } {
                Some(&[digit @ b'0'..=b'6']) => digit - b'0',
                Some(token) => return Err(format!("`{}` is not a cell; cells are 0 to 6", shown(token))),
                None if column == 0 => return Err(format!("the board ends after {row} of its {rows} rows")),
                None => return Err(format!("this line does not hold a whole row of {columns} cells")),
            });
        }
    }
    if let Some(token) = tokens.next() {
        return Err(format!("`{}` comes after the last cell of a {rows} by {columns} board", shown(token)));
    }
    Ok(Digits { columns, cells: digits })
}

#[inline]
fn side(token: Option<&[u8]>, what: &str) -> Result<usize, String> {
    let token = token.ok_or_else(|| format!("the number of {what} is missing; a board starts with `N M`"))?;
    str::from_utf8(token).ok().and_then(|text| text.parse().ok()).filter(|&side| side > 0).ok_or_else(|| {
        format!("`{}` is not a number of {what}; a board starts with `N M`, both 1 or more", shown(token))
    })
}

fn shown(token: &[u8]) -> String {
    escaped(&token[..token.len().min(20)])
}

struct Tokens<'a> {
    rest: &'a [u8],
    line: usize,
}

impl<'a> Tokens<'a> {
    /// Takes the next line whole, if it is a row with single spaces. Nearly all are, and this has no branch per cell.
    #[inline]
    fn plain_row(&mut self, columns: usize, digits: &mut Vec<u8>) -> bool {
        let Some(([b'\n', first, others @ ..], rest @ [b'\n', ..])) = self.rest.split_at_checked(2 * columns)
        else {
            return false;
        };
        let others = others.as_chunks().0;
        let is_cell = |byte: u8| byte.wrapping_sub(b'0') <= WALL;
        let is_plain =
            others.iter().fold(is_cell(*first), |ok, &[space, cell]| ok & (space == b' ') & is_cell(cell));
        if is_plain {
            digits.push(first - b'0');
            digits.extend(others.iter().map(|[_, cell]| cell - b'0'));
            (self.rest, self.line) = (rest, self.line + 1);
        }
        is_plain
    }

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            if let Some(token) = self.next_in_line() {
                return Some(token);
            }
            self.rest = self.rest.get(1..)?;
            self.line += 1;
        }
    }

    #[inline]
    fn next_in_line(&mut self) -> Option<&'a [u8]> {
        let is_space = |byte: &u8| matches!(byte, b' ' | b'\t'..=b'\r');
        while let [byte, rest @ ..] = self.rest
            && is_space(byte)
            && *byte != b'\n'
        {
            self.rest = rest;
        }
        let length = self.rest.iter().position(is_space).unwrap_or(self.rest.len());
        self.rest.split_off(..length).filter(|token| !token.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_does_not_matter() {
        let clean = board(b"2 2\n0 1\n6 0\n").unwrap();
        for text in ["2 2\n0 1\n6 0", "\n2  2 \r\n\n0\t1 \r\n6 0\n\n", "2\n2\n0 1\n6 0", "2 2 0 1 6 0"] {
            assert_eq!(board(text.as_bytes()).unwrap(), clean, "{text:?}");
        }
    }

    #[test]
    fn a_malformed_board_names_its_line() {
        for (text, start) in [
            ("", "line 1: the number of rows is missing"),
            ("2 x\n", "line 1: `x` is not a number of columns"),
            ("0 3\n", "line 1: `0` is not a number of rows"),
            ("-1 3\n", "line 1: `-1` is not a number of rows"),
            ("99999999999 99999999999\n0\n", "line 1: a board of 99999999999 by 99999999999 is too large"),
            ("2 2\n0 7\n0 0\n", "line 2: `7` is not a cell"),
            ("2 2\n00\n00\n", "line 2: `00` is not a cell"),
            ("3 2\n0 0\n0\n0 0\n", "line 3: this line does not hold a whole row of 2 cells"),
            ("3 2\n0 0 0\n0 0 0\n", "line 2: this line does not hold a whole row of 2 cells"),
            ("2 2\n0 0\n", "line 3: the board ends after 1 of its 2 rows"),
            ("1 2\n0 0\n\n\x1b\n", r"line 4: `\x1B` comes after the last cell"),
        ] {
            let Err(SolveError::BadInput(message)) = board(text.as_bytes()) else {
                panic!("{text:?} was read")
            };
            assert!(message.starts_with(start), "{message}");
        }
    }
}
