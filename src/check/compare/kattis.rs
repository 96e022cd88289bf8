//! The flags of the Kattis format's default validator.

use anyhow::{Context, anyhow, bail};

use super::{Rule, Spacing};
use crate::model::did_you_mean;

const FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

impl Rule {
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
                    did_you_mean(flag, FLAGS)
                ),
            }
        }
        Ok(self)
    }
}
