//! Chooses cases by name.

use anyhow::{Context, bail};
use globset::{Glob, GlobMatcher};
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
            Ok(glob
                .with_context(|| format!("`{text}` is not a glob; put a special character in brackets"))?
                .compile_matcher())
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
}
