//! A package's YAML files, and the values in them that have several shapes.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use anyhow::{Context, anyhow};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_saphyr::MessageFormatter;

use super::reader::Reader;
use crate::content::read_settings;
use crate::model::{MIB, mistake_at};

impl Reader<'_> {
    pub fn text(&self, path: &str) -> anyhow::Result<String> {
        let text =
            read_settings(&self.real(path)).with_context(|| format!("cannot read {}", self.shown(path)))?;
        Ok(String::from_utf8(self.constants.fill_in(text.as_bytes()))?)
    }

    /// An empty file gives the defaults.
    pub fn yaml<T: DeserializeOwned + Default>(&self, path: &str) -> anyhow::Result<T> {
        let (shown, text) = (self.shown(path), self.text(path)?);
        // What an alias repeats counts towards these each time.
        let mut budget = serde_saphyr::Budget::default();
        (budget.max_nodes, budget.max_total_scalar_bytes) = (100_000, 4 * MIB as usize);
        let options = serde_saphyr::options! { budget: Some(budget), with_snippet: false };
        let value: Option<T> = serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line() as usize);
            let cause = match error.budget_breach() {
                Some(_) => "its aliases or its nesting make it far too large".into(),
                None => serde_saphyr::UserMessageFormatter.format_message(&error),
            };
            anyhow!("{shown}, {}", mistake_at(&text, line, &cause))
        })?;
        Ok(value.unwrap_or_default())
    }
}

/// Unlike an untagged enum, this type keeps the place and the cause of a mistake.
#[derive(Clone, Debug)]
pub enum ScalarListOrMap<T> {
    One(String),
    List(Vec<String>),
    Map(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ScalarListOrMap<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

struct Visitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
    type Value = ScalarListOrMap<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(text.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::List(Vec::new()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(value.to_string()))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(value.to_string()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(ScalarListOrMap::One(format!("{value:?}")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(ScalarListOrMap::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(ScalarListOrMap::Map)
    }
}

/// A word list may be written as one string with spaces between its words.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "ScalarListOrMap<de::IgnoredAny>")]
pub struct WordList(pub Vec<String>);

impl TryFrom<ScalarListOrMap<de::IgnoredAny>> for WordList {
    type Error = &'static str;

    fn try_from(value: ScalarListOrMap<de::IgnoredAny>) -> Result<Self, Self::Error> {
        value.words().map(Self).map_err(|_| "expected a word or a list of words, and not a map")
    }
}

impl<T> ScalarListOrMap<T> {
    pub fn words(self) -> Result<Vec<String>, T> {
        match self {
            Self::One(text) => Ok(text.split_whitespace().map(str::to_owned).collect()),
            Self::List(words) => Ok(words),
            Self::Map(map) => Err(map),
        }
    }
}

/// Flags are for all the programs of one kind, or for each by its name.
pub type Flags = ScalarListOrMap<BTreeMap<String, WordList>>;

/// Reads a type from a field's words, so that a mistake in them is shown at its line.
macro_rules! from_words {
    ($name:ty, $read:expr) => {
        impl TryFrom<$crate::package::kattis::yaml::WordList> for $name {
            type Error = String;

            fn try_from(words: $crate::package::kattis::yaml::WordList) -> Result<Self, String> {
                let read: fn(&[String]) -> Result<Self, String> = $read;
                read(&words.0)
            }
        }
    };
}
pub(super) use from_words;

pub fn only(words: &[String]) -> Result<&str, String> {
    match words {
        [word] => Ok(word),
        _ => Err("expected one value".to_owned()),
    }
}

pub fn number(word: &str) -> Result<f64, String> {
    let number = word.replace(".inf", "inf").parse().ok().filter(|number: &f64| !number.is_nan());
    number.ok_or_else(|| format!("`{word}` is not a number"))
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "WordList")]
pub struct Finite(pub f64);

from_words!(Finite, |words| {
    let number = number(only(words)?)?;
    if number.abs() < 1e100 { Ok(Self(number)) } else { Err("expected a finite number".to_owned()) }
});

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "WordList")]
pub struct Positive(pub f64);

from_words!(Positive, |words| {
    let number = number(only(words)?)?;
    if (0.001..=86_400.0).contains(&number) {
        Ok(Self(number))
    } else {
        Err("expected a number from 0.001 to 86400".to_owned())
    }
});
