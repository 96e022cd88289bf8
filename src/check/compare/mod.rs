//! The built-in comparisons. Each streams both sides, and holds at most a line of them in memory.

mod describe;
mod excerpt;
mod fast_path;
mod hint;
mod normalize;
mod number;
mod prompt;
mod stream;
#[cfg(test)]
mod tests;

use std::{fmt, io};

use crate::content::Content;
use crate::model::Excerpts;
use crate::problem::{Mode, Rule};
pub use normalize::without_matches;

pub struct Difference {
    pub description: String,
    /// These options would accept the whole output.
    options: Option<String>,
    /// If set, the output is right but for prompts or labels.
    pub is_prompt: bool,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)?;
        self.options.iter().try_for_each(|options| write!(f, " ({options} would accept it)"))
    }
}

impl Rule {
    pub fn difference(&self, answer: &Content, output: &Content) -> io::Result<Option<Difference>> {
        let description = self.on_text(answer, output, |answer, output| {
            let mismatch = stream::mismatch(self, answer.reader(), output.reader())?;
            mismatch.map(|mismatch| describe::describe(&mismatch, answer, output)).transpose()
        })?;
        let Some(description) = description else { return Ok(None) };
        // Cleaning the answer alone must not fail an output that repeats it as it was.
        if matches!(self.mode, Mode::Lines | Mode::Trailing | Mode::Kattis)
            && Self::plain(Mode::Exact).matches(answer, output)?
        {
            return Ok(None);
        }
        let looser = hint::options_that_accept(self, answer, output)?;
        let may_be_prompt = looser.is_none() && self.mode != Mode::Kattis;
        let ignoring = if may_be_prompt { prompt::options_that_accept(self, answer, output)? } else { None };
        Ok(Some(Difference { description, is_prompt: ignoring.is_some(), options: looser.or(ignoring) }))
    }

    /// Returns the start of the input, and the answer and the output where they first differ.
    pub fn excerpts(&self, input: &Content, answer: &Content, output: &Content) -> io::Result<Excerpts> {
        self.on_text(answer, output, |answer, output| {
            let (answer, output) = match stream::mismatch(self, answer.reader(), output.reader())? {
                Some(at) => (excerpt::around(answer, at.answer_at)?, excerpt::around(output, at.output_at)?),
                None => (excerpt::start_of(answer)?, excerpt::start_of(output)?),
            };
            Ok(Excerpts { part: None, input: excerpt::start_of(input)?, answer, output })
        })
    }

    fn matches(&self, answer: &Content, output: &Content) -> io::Result<bool> {
        Ok(stream::mismatch(self, answer.reader(), output.reader())?.is_none())
    }

    /// Calls `work` with both sides as this rule reads them.
    fn on_text<T>(
        &self,
        answer: &Content,
        output: &Content,
        work: impl FnOnce(&Content, &Content) -> io::Result<T>,
    ) -> io::Result<T> {
        let (clean_answer, clean_output) = match self.mode {
            // A carriage return is white space already.
            Mode::Tokens | Mode::Numbers => (answer.decoded()?, output.decoded()?),
            Mode::Lines | Mode::Trailing => (
                answer.cleaned()?.map_or_else(|| answer.decoded(), |clean| Ok(Some(clean)))?,
                output.decoded()?,
            ),
            // Kattis decodes no output. But how the answer was saved is not the solver's doing.
            Mode::Kattis => (answer.cleaned()?, None),
            Mode::Exact => (None, None),
        };
        let (answer, output) =
            (clean_answer.as_ref().unwrap_or(answer), clean_output.as_ref().unwrap_or(output));
        let normalized = match self.mode {
            Mode::Trailing => normalize::without_trailing_blanks,
            Mode::Numbers => normalize::only_numbers,
            _ => return work(answer, output),
        };
        work(&normalized(answer)?, &normalized(output)?)
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
