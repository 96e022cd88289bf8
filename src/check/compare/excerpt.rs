//! Cuts a few short lines out of a text, for a report to show.

use std::io;

use super::describe::position;
use super::is_space;
use crate::content::Content;
use crate::model::{Excerpt, escaped};

const WINDOW_BYTES: usize = 2048;
const LINE_BYTES: usize = 100;
const BYTES_BEFORE_MARK: usize = 24;
/// This limits both the mark and the rest of its line.
const SIDE_BYTES: usize = 48;
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 5;

pub fn start_of(text: &Content) -> io::Result<Excerpt> {
    Ok(Excerpt { line: 1, ..lines_from(text, 0, LINE_BYTES, LINES_BEFORE + LINES_AFTER)? })
}

/// Returns the lines around `offset`, and marks the token or the one blank that is there.
pub fn around(text: &Content, offset: u64) -> io::Result<Excerpt> {
    let start = offset.saturating_sub(WINDOW_BYTES as u64);
    let earlier = text.slice(start, (offset - start) as usize)?;
    let mut pieces: Vec<&[u8]> = earlier.rsplit(|&byte| byte == b'\n').take(LINES_BEFORE + 2).collect();
    // The furthest line is one too many, or may have lost its start.
    if pieces.len() > LINES_BEFORE + 1 || (start > 0 && pieces.len() > 1) {
        pieces.pop();
    }
    let lead = pieces.remove(0);
    let cut = boundary(lead, lead.len().saturating_sub(BYTES_BEFORE_MARK));
    let mut before: String = pieces.iter().rev().map(|line| shortened(line, LINE_BYTES) + "\n").collect();
    before.extend([if cut > 0 { "…" } else { "" }, &escaped(&lead[cut..])]);

    let later = text.slice(offset, SIDE_BYTES + 4)?;
    let length = match later.iter().position(|&byte| is_space(byte)) {
        Some(0) => usize::from(later[0] != b'\n'),
        length => boundary(&later, length.unwrap_or(later.len()).min(SIDE_BYTES)),
    };
    let rest = lines_from(text, offset + length as u64, SIDE_BYTES, LINES_AFTER)?;
    let line = position(text, offset)?.line - pieces.len() as u64;
    Ok(Excerpt { line, before, marked: Some(escaped(&later[..length])), ..rest })
}

/// Returns an excerpt of the rest of the line at `offset`, and of `count` more lines.
fn lines_from(text: &Content, offset: u64, first_bytes: usize, count: usize) -> io::Result<Excerpt> {
    let window = text.slice(offset, WINDOW_BYTES)?;
    let is_cut = offset + (window.len() as u64) < text.len();
    let mut lines = window.strip_suffix(b"\n").unwrap_or(&window).split(|&byte| byte == b'\n').peekable();
    let mut shown = Vec::from_iter(lines.next().map(|line| shortened(line, first_bytes)));
    while shown.len() <= count
        && let Some(line) = lines.next()
    {
        // A short last line may have been cut by the window, so it is left out.
        if !is_cut || lines.peek().is_some() || line.len() > LINE_BYTES {
            shown.push(shortened(line, LINE_BYTES));
        }
    }
    Ok(Excerpt { after: shown.join("\n"), more: is_cut || lines.next().is_some(), ..Excerpt::default() })
}

fn shortened(line: &[u8], max_bytes: usize) -> String {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let end = boundary(line, max_bytes.min(line.len()));
    escaped(&line[..end]) + if end < line.len() { "…" } else { "" }
}

/// Returns the first UTF-8 character boundary from `index` on.
pub fn boundary(bytes: &[u8], index: usize) -> usize {
    index + bytes[index..].iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, offset: usize) -> String {
        let Excerpt { line, before, marked, after, more } =
            around(&Content::Bytes(text.into()), offset as u64).unwrap();
        format!("{line}:{before}[{}]{after}{}", marked.unwrap(), if more { "+" } else { "" })
    }

    #[test]
    fn the_mark_has_a_few_short_lines_around_it() {
        assert_eq!(shown("1 22 3\r\n4\r\n", 2), "1:1 [22] 3\n4");
        assert_eq!(shown("1\n2\n", 4), "1:1\n2\n[]");
        assert_eq!(shown("", 0), "1:[]");
        assert_eq!(shown("a\r\n", 1), "1:a[\\r]");
        assert_eq!(shown("a\n\x1b[m", 1), "1:a[]\n\\x1B[m");
        assert_eq!(shown(&"7\n".repeat(5000), 6000), "2998:7\n7\n7\n[7]\n7\n7\n7\n7\n7+");
        let side = "가나 ".repeat(7);
        assert_eq!(shown(&"가나 ".repeat(5000), 7000), format!("1:…{}[가나] {}…+", &side[27..], &side[..48]));
    }
}
