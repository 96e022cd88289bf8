//! Keeps users' bytes readable, and keeps them from steering a terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// Writes `\xNN` for each byte that is not UTF-8, so that different bytes look different.
pub fn readable(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text.into()
}

/// Makes one line of a text, spelling out control characters and those that hide or reorder text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let invisible = matches!(c,
            '\u{a0}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}'
            | '\u{61c}' | '\u{fffe}' | '\u{ffff}');
        let _ = match c {
            '\n' | '\r' | '\t' => write!(shown, "{}", c.escape_default()),
            _ if c.is_ascii_control() => write!(shown, "\\x{:02X}", c as u32),
            _ if c.is_control() || invisible => write!(shown, "{}", c.escape_unicode()),
            _ => shown.write_char(c),
        };
    }
    shown
}

pub fn escaped(bytes: &[u8]) -> String {
    printable(&readable(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_mislead_is_spelled_out() {
        assert_eq!(escaped("풀이 a\\b".as_bytes()), "풀이 a\\b");
        assert_eq!(escaped(b"\x1b[31m\xfe\0\n"), r"\x1B[31m\xFE\x00\n");
        assert_eq!(printable("\u{9b}\u{202e}\u{a0}"), r"\u{9b}\u{202e}\u{a0}");
    }
}
