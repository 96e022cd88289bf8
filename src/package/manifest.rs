//! A file that describes a package, and the mistakes in it.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use serde::de::DeserializeOwned;

use super::Location;
use crate::content::read_settings;
use crate::model::{line_at, mistake_at};

pub struct Manifest {
    shown: PathBuf,
    pub text: String,
}

impl Manifest {
    /// `name` is a path inside the package.
    pub fn read(location: &Location, name: &str) -> anyhow::Result<Self> {
        let shown = location.shown.join(name);
        let path = location.inside(name).map_err(|cause| anyhow!("{}: {cause}", location.shown.display()))?;
        let text = read_settings(&path).with_context(|| format!("cannot read {}", shown.display()))?;
        Ok(Self { shown, text })
    }

    pub fn json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        serde_json::from_str(&self.text).map_err(|error| {
            let (message, place) =
                (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
            self.mistake(error.line().max(1), message.strip_suffix(&place).unwrap_or(&message))
        })
    }

    pub fn toml<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.mistake_from(error.span().map_or(0, |span| span.start), error.message()))
    }

    pub fn mistake(&self, line: usize, cause: impl Display) -> anyhow::Error {
        anyhow!("{}, {}", self.shown.display(), mistake_at(&self.text, line, &cause.to_string()))
    }

    pub fn mistake_from(&self, offset: usize, cause: impl Display) -> anyhow::Error {
        self.mistake(line_at(&self.text, offset), cause)
    }

    /// Points at the first line that has these words.
    pub fn mistake_about(&self, words: &str, cause: impl Display) -> anyhow::Error {
        let offset = self.text.find(&format!("\"{words}")).or_else(|| self.text.find(words));
        self.mistake_from(offset.unwrap_or(0), cause)
    }
}
