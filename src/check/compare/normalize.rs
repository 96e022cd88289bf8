//! Rewrites a text so that what a comparison forgives is no longer in it. Lines keep their numbers.

use std::io;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::is_space;
use crate::content::Content;
use crate::problem::Pattern;

/// A row of dots is matched too, so that `wait...5` has no `.5` in it.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\.\.+|(?:-|−)?(?:\$|€|£)?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
        .expect("the pattern is valid")
});

/// Cuts what the patterns match from each line, or returns `None` if there are none. A pattern sees no line
/// break unless it ends in `\n`, so that `\s+` cannot join two lines.
pub fn without_matches(text: &Content, patterns: &[Pattern]) -> io::Result<Option<Content>> {
    if patterns.is_empty() {
        return Ok(None);
    }
    let decoded = text.decoded()?;
    let cut = decoded.as_ref().unwrap_or(text).edit_lines(|line, out| {
        let body = line.strip_suffix(b"\n").map_or(line, |body| body.strip_suffix(b"\r").unwrap_or(body));
        let (mut body, mut end) = (body.to_vec(), &line[body.len()..]);
        for Pattern(pattern) in patterns {
            let takes_break = pattern.as_str().ends_with(r"\n") || pattern.as_str().ends_with('\n');
            body.extend(takes_break.then_some(b'\n'));
            body = pattern.replace_all(&body, b"").into_owned();
            if takes_break && body.pop_if(|last| *last == b'\n').is_none() {
                end = b"";
            }
        }
        out.extend(body.iter().chain(end));
    });
    cut.map(Some)
}

/// Drops the blanks at the end of each line, and the empty lines at the end of the text.
pub fn without_trailing_blanks(text: &Content) -> io::Result<Content> {
    let mut empty_lines = 0;
    text.edit_lines(|line, out| match line.iter().rposition(|&byte| !is_space(byte)) {
        Some(last) => {
            out.extend(std::iter::repeat_n(b'\n', std::mem::take(&mut empty_lines)));
            out.extend(&line[..=last]);
            out.push(b'\n');
        }
        None => empty_lines += 1,
    })
}

/// Keeps only the numbers. A `-` right before one is always its sign, or `3-4i` would pass for `3+4i`.
pub fn only_numbers(text: &Content) -> io::Result<Content> {
    text.edit_lines(|line, out| {
        for number in NUMBER.find_iter(line).map(|found| found.as_bytes()) {
            let Some(digit) = number.iter().position(|byte| byte.is_ascii_digit() || *byte == b'.') else {
                continue;
            };
            if !number.starts_with(b"..") {
                out.extend((number.starts_with(b"-") || number.starts_with("−".as_bytes())).then_some(b'-'));
                out.extend(&number[digit..]);
                out.push(b' ');
            }
        }
        out.push(b'\n');
    })
}
