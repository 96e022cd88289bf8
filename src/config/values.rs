//! Small values that the settings and the options both take.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use crate::model::deserialize_as_typed;

const MAX_JOBS: usize = 1024;
const MAX_POINTS: f64 = 1e6;

deserialize_as_typed!(Jobs, Points);

#[derive(Clone, Copy, Debug)]
pub struct Jobs(pub usize);

/// The default is the number of usable cores.
impl Default for Jobs {
    fn default() -> Self {
        Self(std::thread::available_parallelism().map_or(1, usize::from))
    }
}

impl FromStr for Jobs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.parse().ok().filter(|count| (1..=MAX_JOBS).contains(count));
        count.map(Self).ok_or_else(|| format!("`{text}` is not a number of jobs from 1 to {MAX_JOBS}"))
    }
}

#[derive(Clone, Copy)]
pub struct Points(pub f64);

impl FromStr for Points {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let points = text.parse().ok().filter(|points| (0.0..=MAX_POINTS).contains(points));
        points.map(Self).ok_or_else(|| format!("`{text}` is not a number of points from 0 to {MAX_POINTS}"))
    }
}

/// Exit codes may be written as `10,20`, as one number, or as a list of numbers.
#[derive(Clone, Debug, Default)]
pub struct ExitCodes(pub Vec<u8>);

impl FromStr for ExitCodes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let codes = text.split([',', ';', ' ']).filter(|code| !code.is_empty()).map(str::parse);
        let codes = codes.collect::<Result<_, _>>().map(Self);
        codes.map_err(|_| format!("`{text}` is not a list of exit codes from 0 to 255, such as 10,20"))
    }
}

impl<'de> Deserialize<'de> for ExitCodes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = toml::Value::deserialize(deserializer)?.to_string();
        text.replace(['[', ']', '"'], "").parse().map_err(de::Error::custom)
    }
}

/// A list may be written as one string.
#[derive(Clone, Debug, Default)]
pub struct List(pub Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = List;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<List, E> {
                Ok(List(vec![text.to_owned()]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<List, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(List)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
