//! The built-in comparisons. Each streams both sides in constant memory.

mod describe;
mod excerpt;
mod hint;
mod kattis;
mod number;
mod skim;
mod stream;
#[cfg(test)]
mod tests;

use std::str::FromStr;
use std::{fmt, io};

use crate::content::Content;
use crate::model::{Excerpts, choose, deserialize_as_typed};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Tokens,
    Lines,
    Exact,
    Kattis,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Tokens, Self::Lines, Self::Exact, Self::Kattis];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tokens => "tokens",
            Self::Lines => "lines",
            Self::Exact => "exact",
            Self::Kattis => "kattis",
        }
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose(name, "a way to compare", &Self::ALL.map(|mode| (mode.name(), mode)))
    }
}

/// The largest error that passes: finite, and not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(pub f64);

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let error = text.parse().ok().filter(|error: &f64| error.is_finite() && *error >= 0.0);
        error
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a tolerance; write a number of 0 or more, such as 1e-6"))
    }
}

deserialize_as_typed!(Mode, Tolerance);

/// The first place at which an output differs from its answer.
pub struct Difference {
    pub description: String,
    /// These options would accept the whole output.
    options: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)?;
        self.options.iter().try_for_each(|options| write!(f, " ({options} would accept it)"))
    }
}

/// How much of the white space must be the same.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Spacing {
    None,
    LineBreaks,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    mode: Mode,
    spacing: Spacing,
    ignore_case: bool,
    absolute: Option<Tolerance>,
    relative: Option<Tolerance>,
}

impl Rule {
    pub fn new(
        mode: Mode,
        ignore_case: bool,
        absolute: Option<Tolerance>,
        relative: Option<Tolerance>,
    ) -> Self {
        let spacing = match mode {
            Mode::Tokens | Mode::Kattis => Spacing::None,
            Mode::Lines => Spacing::LineBreaks,
            Mode::Exact => Spacing::All,
        };
        Self { mode, spacing, ignore_case: ignore_case || mode == Mode::Kattis, absolute, relative }
    }

    pub fn plain(mode: Mode) -> Self {
        Self::new(mode, false, None, None)
    }

    /// With whichever of these are given in place of its own.
    pub fn overridden(self, ignore_case: bool, tolerances: [Option<Tolerance>; 2]) -> Self {
        let [absolute, relative] =
            if tolerances == [None; 2] { [self.absolute, self.relative] } else { tolerances };
        Self { ignore_case: self.ignore_case || ignore_case, absolute, relative, ..self }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn largest_tolerance(&self) -> Option<Tolerance> {
        self.absolute.into_iter().chain(self.relative).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn has_tolerance(&self) -> bool {
        self.absolute.is_some() || self.relative.is_some()
    }

    pub fn difference(&self, answer: &Content, output: &Content) -> io::Result<Option<Difference>> {
        let description = self.on_text(answer, output, |answer, output| {
            let mismatch = stream::mismatch(self, answer.reader(), output.reader())?;
            mismatch.map(|mismatch| describe::describe(&mismatch, answer, output)).transpose()
        })?;
        let Some(description) = description else { return Ok(None) };
        // Cleaning the answer alone must not fail an output that repeats it as it was.
        if matches!(self.mode, Mode::Lines | Mode::Kattis)
            && Self::plain(Mode::Exact).matches(answer, output)?
        {
            return Ok(None);
        }
        Ok(Some(Difference { description, options: hint::options_that_accept(self, answer, output)? }))
    }

    /// The start of the input, and the answer and the output where they first differ.
    pub fn excerpts(&self, input: &Content, answer: &Content, output: &Content) -> io::Result<Excerpts> {
        let (answer, output) = self.on_text(answer, output, |answer, output| {
            Ok(match stream::mismatch(self, answer.reader(), output.reader())? {
                Some(at) => (excerpt::around(answer, at.answer_at)?, excerpt::around(output, at.output_at)?),
                None => (excerpt::start_of(answer)?, excerpt::start_of(output)?),
            })
        })?;
        Ok(Excerpts { input: excerpt::start_of(input)?, answer, output })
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
            Mode::Tokens => (answer.decoded()?, output.decoded()?),
            Mode::Lines => (
                answer.cleaned()?.map_or_else(|| answer.decoded(), |clean| Ok(Some(clean)))?,
                output.decoded()?,
            ),
            // Kattis decodes no output. But how the answer was saved is not the solver's doing.
            Mode::Kattis => (answer.cleaned()?, None),
            Mode::Exact => (None, None),
        };
        work(clean_answer.as_ref().unwrap_or(answer), clean_output.as_ref().unwrap_or(output))
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
