//! Chooses cases by name.

use anyhow::{Context, bail};
use globset::{Glob, GlobMatcher};
use regex::bytes::RegexBuilder;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Case, printable};

/// A filter without globs selects every case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Filter(Vec<GlobMatcher>);

impl Filter {
    pub fn new(globs: &[String]) -> anyhow::Result<Self> {
        let compile = |text: &String| {
            let glob = Glob::new(&text.nfc().collect::<String>());
            let glob =
                glob.with_context(|| format!("`{text}` is not a glob; put a special character in brackets"))?;
            glob_matcher(&glob).map_err(anyhow::Error::msg)
        };
        globs.iter().map(compile).collect::<anyhow::Result<_>>().map(Self)
    }

    /// Says for each case whether it is selected. A glob that matches nothing is an error even beside
    /// others, since the cases that it meant would be left out.
    pub fn select(&self, cases: &[Case]) -> anyhow::Result<Vec<bool>> {
        if let Some(idle) = self.0.iter().find(|glob| !cases.iter().any(|case| glob.is_match(&*case.name))) {
            let example = cases.first().map_or("", |case| &case.name);
            bail!("`{}` selects no case; names look like `{example}`, and `*` matches any part", idle.glob());
        }
        Ok(cases.iter().map(|case| self.matches(&case.name)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|glob| glob.is_match(name))
    }
}

impl TryFrom<Vec<String>> for Filter {
    type Error = anyhow::Error;

    fn try_from(globs: Vec<String>) -> anyhow::Result<Self> {
        Self::new(&globs)
    }
}

impl From<Filter> for Vec<String> {
    fn from(filter: Filter) -> Self {
        filter.0.iter().map(|matcher| matcher.glob().glob().to_owned()).collect()
    }
}

/// `globset` panics on a glob whose regular expression is too large or too deep, so a long one is tried first.
pub fn glob_matcher(glob: &Glob) -> Result<GlobMatcher, String> {
    const ALWAYS_FITS: usize = 100;
    let compiles = || RegexBuilder::new(glob.regex()).dot_matches_new_line(true).build().is_ok();
    if glob.glob().len() > ALWAYS_FITS && !compiles() {
        return Err(format!(
            "the glob `{:.40}…` is too long, or its braces lie too deep; simplify it",
            glob.glob()
        ));
    }
    Ok(glob.compile_matcher())
}

/// Makes a glob for this name, in characters that can be shown and typed.
pub fn glob_for(name: &str) -> String {
    let glob = |c: char| match c.to_string() {
        text if c == '\\' => text.repeat(2),
        text if printable(&text) != text => "?".repeat(text.len()),
        text => globset::escape(&text),
    };
    name.chars().map(glob).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_glob_for_a_name_matches_it() {
        for name in ["a/1", "a*[1]{2,3}?", "back\\slash", "가 나", "\x1b[31m\u{202e}", "**/x", "!-^"] {
            let glob = Glob::new(&glob_for(name)).unwrap().compile_matcher();
            assert!(glob.is_match(name) && !glob.is_match("a/2"), "{name}");
        }
    }

    #[test]
    fn a_glob_that_cannot_be_compiled_is_refused() {
        let nested = |depth: usize| Filter::new(&["{a,b".repeat(depth) + &"}".repeat(depth)]);
        assert!(nested(40).unwrap().matches("bba"));
        assert!(nested(90).unwrap_err().to_string().contains("too deep"));
    }
}
