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
    /// Without a validator, the kinds of count in the first input.
    roles: Option<Vec<Role>>,
    /// No positive number goes below this.
    least: i128,
}

#[derive(Clone)]
struct Text(Vec<Vec<Vec<u8>>>);

/// A line's index, and a token's within it.
type Place = (usize, usize);

impl TextShrinker {
    pub fn new(input: &[u8], is_validated: bool) -> Self {
        let text = Text::read(input);
        let roles = (!is_validated).then(|| counts::likely(&text).iter().map(Count::role).collect());
        let has_zero = text.numbers().any(|(_, number)| number <= 0);
        Self { roles, least: i128::from(!is_validated && !has_zero) }
    }

    /// `None` past the last pass.
    pub fn smaller(&self, input: &[u8], pass: usize) -> Option<Candidates> {
        let text = Text::read(input);
        let counts = match &self.roles {
            Some(roles) => counts::in_roles(&text, roles),
            None => counts::possible(&text),
        };
        let is_careful = self.roles.as_ref().is_some_and(|roles| !roles.is_empty());
        let is_free = |place: Place| !is_careful || !counts.iter().any(|count| count.fixes(place));
        let numbers = || text.numbers().filter(|&(place, _)| is_free(place)).collect();
        Some(match pass {
            0 => edits::with_less_counted(text, counts, usize::from(is_careful)),
            1 | 2 if is_careful => Candidates::of(Vec::new(), |()| Vec::new()),
            1 => edits::without_lines(text),
            2 => edits::without_tokens(text),
            3 => edits::with_numbers_levelled(numbers(), self.least, text),
            4 => edits::with_equal_numbers_lowered(numbers(), self.least, text),
            5 => edits::with_a_number_lowered(numbers(), self.least, text),
            6 => edits::with_plainer_words(text.words().map(|place| (place, is_free(place))).collect(), text),
            _ => return None,
        })
    }
}

impl Text {
    fn read(input: &[u8]) -> Self {
        let tokens = |line: &[u8]| {
            let line = line.trim_ascii_end();
            line.split(|byte| b" \t".contains(byte))
                .filter(|_| !line.is_empty())
                .map(<[u8]>::to_vec)
                .collect()
        };
        Self(input.trim_ascii_end().split(|&byte| byte == b'\n').map(tokens).collect())
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|line| [line.join(&b' '), vec![b'\n']]).flatten().collect()
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        self.0.iter().enumerate().flat_map(|(index, line)| (0..line.len()).map(move |token| (index, token)))
    }

    /// Only an integer in its one plain spelling: `007` is a word.
    fn number(&self, (line, token): Place) -> Option<i128> {
        let text = str::from_utf8(self.0.get(line)?.get(token)?).ok().filter(|text| text.len() < 30)?;
        text.parse().ok().filter(|number: &i128| number.to_string() == text)
    }

    fn numbers(&self) -> impl Iterator<Item = (Place, i128)> {
        self.places().filter_map(|place| Some((place, self.number(place)?)))
    }

    fn words(&self) -> impl Iterator<Item = Place> {
        self.places().filter(|&place| self.number(place).is_none())
    }

    fn set(&mut self, (line, token): Place, number: i128) {
        self.0[line][token] = number.to_string().into();
    }
}
