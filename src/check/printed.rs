//! Reads the figures that a scorer or a strategy prints: `Score = N`, and `[DATA] name = number`.

use crate::model::{Data, readable};

const DATA_MARK: &[u8] = b"[DATA]";
const MAX_DATA: usize = 32;
const LONGEST_NAME: usize = 40;

/// Returns the number in the last `Score = N` line. An error is a phrase that follows the name of whoever printed it.
pub fn value_in(text: &[u8]) -> Result<f64, String> {
    let word = lines(text).rev().find_map(score_word).ok_or("printed no line `Score = N`")?;
    number(word)
        .ok_or_else(|| format!("printed the score `{:.40}`, which is not a finite number", readable(word)))
}

/// Of several lines with one name, the last counts.
pub fn data_in(text: &[u8]) -> Data {
    let mut data = Data::new();
    if memchr::memmem::find(text, DATA_MARK).is_none() {
        return data;
    }
    let figures = lines(text).filter_map(|line| {
        let Assignment { name, word } = assignment(line.strip_prefix(DATA_MARK)?)?;
        (1..=LONGEST_NAME).contains(&name.len()).then_some((readable(name).into_owned(), number(word)?))
    });
    for (name, figure) in figures {
        if data.len() < MAX_DATA || data.contains_key(&name) {
            data.insert(name, figure);
        }
    }
    data
}

/// Returns what a text says beside its figures.
pub fn without_figures(text: &str) -> String {
    let is_figure = |line: &[u8]| score_word(line).is_some() || line.starts_with(DATA_MARK);
    Vec::from_iter(text.lines().filter(|line| !is_figure(line.trim().as_bytes()))).join("\n")
}

/// A progress display ends its lines with CR alone.
fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii)
}

struct Assignment<'a> {
    name: &'a [u8],
    /// This is the first word after the sign.
    word: &'a [u8],
}

fn assignment(line: &[u8]) -> Option<Assignment<'_>> {
    let (name, rest) = line.split_at(memchr::memchr(b'=', line)?);
    let word = rest[1..].trim_ascii().split(u8::is_ascii_whitespace).next()?;
    Some(Assignment { name: name.trim_ascii(), word })
}

fn score_word(line: &[u8]) -> Option<&[u8]> {
    assignment(line).filter(|found| found.name.eq_ignore_ascii_case(b"score")).map(|found| found.word)
}

fn number(word: &[u8]) -> Option<f64> {
    let word = str::from_utf8(word).ok()?;
    word.trim_end_matches([',', ';']).parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_that_starts_with_the_score_counts() {
        for (text, value) in [
            ("Score = 1\nScore = 2\r\nBest Score = 3\n", Some(2.0)),
            ("50%\r score=-1.5e3 (in 2 s)", Some(-1500.0)),
            ("cannot read `Score = 9`", None),
            ("Score = 5\nScore = nan", None),
            ("Score = 1e999", None),
            ("Score = 1,234", None),
            ("Score =", None),
        ] {
            assert_eq!(value_in(text.as_bytes()).ok(), value, "{text}");
        }
    }

    #[test]
    fn data_are_finite_numbers_and_are_bounded() {
        let data = data_in(
            b"[DATA] n = 1\n[DATA] n = 5\n[DATA]two words=0.5\n[DATA] a = inf\n[DATA] b = x\n[DATA] = 1",
        );
        assert_eq!(data, [("n".to_owned(), 5.0), ("two words".to_owned(), 0.5)].into());
        let flood: String = (0..99).map(|number| format!("[DATA] n{number} = 1\n")).collect();
        assert_eq!(data_in(flood.as_bytes()).len(), MAX_DATA);
    }
}
