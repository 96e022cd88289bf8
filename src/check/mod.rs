//! Decides whether an output is the answer.

use std::io;

use crate::content::Content;
use crate::model::escaped;

/// Compares the words between ASCII white space, and describes the first difference.
pub fn difference(answer: &Content, output: &Content) -> io::Result<Option<String>> {
    let (answer, output) = (answer.bytes()?, output.bytes()?);
    let (mut expected, mut got) = (tokens(&answer), tokens(&output));
    let shown = |token: Option<Token<'_>>| {
        token.map_or("nothing more".to_owned(), |token| escaped(&token.2[..token.2.len().min(40)]))
    };
    loop {
        let (expected, got) = (expected.next(), got.next());
        let Some((line, number, _)) = got.or(expected) else { return Ok(None) };
        if expected.map(|token| token.2) != got.map(|token| token.2) {
            return Ok(Some(format!(
                "line {line}, token {number}: expected {}, got {}",
                shown(expected),
                shown(got)
            )));
        }
    }
}

/// Its line, its place in that line, and its bytes.
type Token<'a> = (usize, usize, &'a [u8]);

fn tokens(text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    text.split(|&byte| byte == b'\n').zip(1..).flat_map(|(bytes, line)| {
        let words = bytes.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).filter(|word| !word.is_empty());
        words.zip(1..).map(move |(word, number)| (line, number, word))
    })
}
