use std::str::FromStr;

use serde::Serialize;

use super::{choose, deserialize_as_typed};

/// The class was asked to hand in this kind of work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Submitted {
    Programs,
    Outputs,
}

impl FromStr for Submitted {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "a kind of submission", &[("programs", Self::Programs), ("outputs", Self::Outputs)])
    }
}

deserialize_as_typed!(Submitted);
