use std::fmt;
use std::str::FromStr;

use super::serde_as_text;

const MAX_SHARDS: usize = 10_000;

/// The shard `K/N` is the K-th of N parts of a suite, counted from 1. Cases are dealt to the parts in turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    pub part: usize,
    pub of: usize,
}

impl Shard {
    pub fn holds(self, index: usize) -> bool {
        index % self.of == self.part - 1
    }

    /// Returns the place of this shard's case at `index` among the cases of all the shards.
    pub fn place_of(self, index: usize) -> usize {
        index * self.of + self.part - 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(part, of)| part.parse().ok().zip(of.parse().ok()));
        match numbers {
            Some((part, of)) if (1..=of).contains(&part) && of <= MAX_SHARDS => Ok(Self { part, of }),
            _ => Err(format!("`{text}` is not K/N with K from 1 to N and N up to {MAX_SHARDS}, such as 2/4")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.of)
    }
}

serde_as_text!(Shard);
