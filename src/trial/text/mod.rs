//! Shrinks an input of any problem, as lines of tokens.
//!
//! With a validator it tries every edit, and the validator throws the senseless ones out. Without
//! one it keeps to the counts that the first input seemed to have, since two programs that are fed
//! nonsense will differ for no reason worth knowing.

mod counts;
mod edits;
#[cfg(test)]
mod tests;

use crate::model::Candidates;
use counts::{Count, Role};

pub struct TextShrinker {
    /// Without a validator, only the kinds of count that the first input had are used.
    roles: Option<Vec<Role>>,
    /// No positive number goes below this.
    least: i128,
}

#[derive(Clone)]
struct Text(Vec<Vec<Vec<u8>>>);

#[derive(Clone, Copy, PartialEq)]
struct Place {
    line: usize,
    token: usize,
}

struct Number {
    place: Place,
    value: i128,
}

impl TextShrinker {
    pub fn new(input: &[u8], is_validated: bool) -> Self {
        let text = Text::read(input);
        let roles = (!is_validated).then(|| counts::likely(&text).iter().map(Count::role).collect());
        let has_zero = text.numbers().any(|number| number.value <= 0);
        Self { roles, least: i128::from(!is_validated && !has_zero) }
    }

    /// Returns the candidates of one pass, or `None` after the last pass.
    pub fn smaller(&self, input: &[u8], pass: usize) -> Option<Candidates> {
        let text = Text::read(input);
        let counts = match &self.roles {
            Some(roles) => counts::in_roles(&text, roles),
            None => counts::possible(&text),
        };
        let keeps_counts = self.roles.as_ref().is_some_and(|roles| !roles.is_empty());
        let is_free = |place: Place| !keeps_counts || !counts.iter().any(|count| count.fixes(place));
        let numbers = || text.numbers().filter(|number| is_free(number.place)).collect();
        Some(match pass {
            0 => edits::with_less_counted(text, counts, usize::from(keeps_counts)),
            1 | 2 if keeps_counts => Candidates::of(Vec::new(), |()| Vec::new()),
            1 => edits::without_lines(text),
            2 => edits::without_tokens(text),
            3 => edits::with_numbers_levelled(numbers(), self.least, text),
            4 => edits::with_equal_numbers_lowered(numbers(), self.least, text),
            5 => edits::with_a_number_lowered(numbers(), self.least, text),
            6 => edits::with_plainer_words(text, &is_free),
            _ => return None,
        })
    }
}

impl Text {
    fn read(input: &[u8]) -> Self {
        let tokens = |line: &[u8]| {
            let line = line.trim_ascii_end();
            let tokens = line.split(|byte| b" \t".contains(byte)).filter(|_| !line.is_empty());
            tokens.map(<[u8]>::to_vec).collect()
        };
        Self(input.trim_ascii_end().split(|&byte| byte == b'\n').map(tokens).collect())
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|line| [line.join(&b' '), vec![b'\n']]).flatten().collect()
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.0.len()).flat_map(|line| (0..self.0[line].len()).map(move |token| Place { line, token }))
    }

    /// Reads only an integer in its canonical spelling: `007` is a word.
    fn number(&self, Place { line, token }: Place) -> Option<i128> {
        let text = str::from_utf8(self.0.get(line)?.get(token)?).ok().filter(|text| text.len() < 30)?;
        text.parse().ok().filter(|number: &i128| number.to_string() == text)
    }

    fn numbers(&self) -> impl Iterator<Item = Number> {
        self.places().filter_map(|place| Some(Number { place, value: self.number(place)? }))
    }

    fn set(&mut self, Place { line, token }: Place, number: i128) {
        self.0[line][token] = number.to_string().into();
    }
}
