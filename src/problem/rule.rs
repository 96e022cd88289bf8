//! The rules by which a built-in comparison can match an output with its answer.

use std::str::FromStr;

use anyhow::{Context, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::model::{choose, deserialize_as_typed, did_you_mean};

const KATTIS_FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Mode {
    #[default]
    Tokens,
    Lines,
    Exact,
    Kattis,
    Trailing,
    Numbers,
}

impl Mode {
    pub const ALL: [Self; 6] =
        [Self::Tokens, Self::Lines, Self::Trailing, Self::Exact, Self::Numbers, Self::Kattis];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tokens => "tokens",
            Self::Lines => "lines",
            Self::Exact => "exact",
            Self::Kattis => "kattis",
            Self::Trailing => "trailing",
            Self::Numbers => "numbers",
        }
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose(name, "a way to compare", &Self::ALL.map(|mode| (mode.name(), mode)))
    }
}

/// A tolerance is the largest error that passes. It is finite and not negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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

/// Spacing says how much of the white space must match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spacing {
    None,
    LineBreaks,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub mode: Mode,
    pub spacing: Spacing,
    pub ignore_case: bool,
    pub absolute: Option<Tolerance>,
    pub relative: Option<Tolerance>,
}

/// Leniency is what a user asks a comparison to forgive.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Leniency {
    pub ignore_case: bool,
    pub absolute: Option<Tolerance>,
    pub relative: Option<Tolerance>,
}

impl Rule {
    pub fn plain(mode: Mode) -> Self {
        let spacing = match mode {
            Mode::Tokens | Mode::Kattis | Mode::Numbers => Spacing::None,
            Mode::Lines => Spacing::LineBreaks,
            Mode::Exact | Mode::Trailing => Spacing::All,
        };
        Self { mode, spacing, ignore_case: mode == Mode::Kattis, absolute: None, relative: None }
    }

    /// Applies a leniency. If that has any tolerance, it replaces both of the rule's own.
    pub fn with_leniency(self, Leniency { ignore_case, absolute, relative }: Leniency) -> Self {
        let rule = Self { ignore_case: self.ignore_case || ignore_case, ..self };
        if absolute.or(relative).is_some() { Self { absolute, relative, ..rule } } else { rule }
    }

    pub fn leniency(&self) -> Leniency {
        Leniency { ignore_case: self.ignore_case, absolute: self.absolute, relative: self.relative }
    }

    pub fn largest_tolerance(&self) -> Option<Tolerance> {
        self.absolute.into_iter().chain(self.relative).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Returns whether numbers are compared by value, and not as they are spelled.
    pub fn reads_numbers(&self) -> bool {
        self.absolute.is_some() || self.relative.is_some() || self.mode == Mode::Numbers
    }

    pub fn with_kattis_flags(mut self, flags: &[String]) -> anyhow::Result<Self> {
        let mut flags = flags.iter().map(String::as_str);
        while let Some(flag) = flags.next() {
            let mut tolerance = || {
                let text = flags.next().with_context(|| format!("`{flag}` needs a number after it"))?;
                text.parse().map(Some).map_err(|cause: String| anyhow!(cause))
            };
            match flag {
                "case_sensitive" => self.ignore_case = false,
                "space_change_sensitive" => self.spacing = Spacing::All,
                "float_absolute_tolerance" => self.absolute = tolerance()?,
                "float_relative_tolerance" => self.relative = tolerance()?,
                "float_tolerance" => [self.absolute, self.relative] = [tolerance()?; 2],
                _ => bail!(
                    "`{flag}` is not a flag of Kattis's default validator; {}",
                    did_you_mean(flag, KATTIS_FLAGS)
                ),
            }
        }
        Ok(self)
    }
}
