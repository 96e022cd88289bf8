//! A language's commands. They are split into words before any path is put in, so a path stays one word.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::model::{Words, did_you_mean};

const PLACEHOLDERS: [&str; 10] = [
    "{tool}",
    "{main}",
    "{folder}",
    "{sources}",
    "{build}",
    "{class}",
    "{jars}",
    "{flags}",
    "{heap_mib}",
    "{stack_kib}",
];

/// Each placeholder stands for its list of words.
pub type Values = Vec<(&'static str, Vec<OsString>)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Words", into = "Words")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct Template(Vec<String>);

impl TryFrom<Words> for Template {
    type Error = String;

    fn try_from(Words(words): Words) -> Result<Self, String> {
        let unknown = words.iter().flat_map(|word| pieces(word)).find(|piece| {
            let name = piece.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or_default();
            !name.is_empty()
                && name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
                && !PLACEHOLDERS.contains(piece)
        });
        match unknown {
            Some(piece) => {
                Err(format!("`{piece}` is not a placeholder; {}", did_you_mean(piece, PLACEHOLDERS)))
            }
            None => Ok(Self(words)),
        }
    }
}

impl From<Template> for Words {
    fn from(template: Template) -> Self {
        Self(template.0)
    }
}

impl Template {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, placeholder: &str) -> bool {
        self.0.iter().any(|word| word.contains(placeholder))
    }

    pub fn replaced(&self, old: &str, new: &str) -> Self {
        Self(self.0.iter().map(|word| word.replace(old, new)).collect())
    }

    pub fn followed_by(mut self, word: &str) -> Self {
        self.0.push(word.to_owned());
        self
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// Returns the program that the command starts, unless a placeholder decides that.
    pub fn program(&self) -> Option<&str> {
        self.0.first().map(String::as_str).filter(|word| !word.contains('{'))
    }

    /// A placeholder that is a whole word becomes as many words as it has values.
    pub fn fill(&self, values: &Values) -> Vec<OsString> {
        let filled = |word: &String| value(word, values).unwrap_or_else(|| vec![fill_in(word, values)]);
        self.0.iter().flat_map(filled).collect()
    }
}

/// Replaces each placeholder within one word.
pub fn fill_in(word: &str, values: &Values) -> OsString {
    pieces(word)
        .map(|piece| value(piece, values).map_or_else(|| piece.into(), |value| value.join(" ".as_ref())))
        .collect()
}

fn value(placeholder: &str, values: &Values) -> Option<Vec<OsString>> {
    values.iter().find(|(name, _)| *name == placeholder).map(|(_, value)| value.clone())
}

/// Cuts before each `{` and after each `}`.
fn pieces(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive('}')
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.rfind('{').unwrap_or(0))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_never_split_or_filled_again() {
        let template =
            Template::try_from("cc -o {build}/main '{x 1}' {flags} {sources}".parse::<Words>().unwrap())
                .unwrap();
        let values = vec![
            ("{build}", vec!["/a {flags}".into()]),
            ("{flags}", vec![]),
            ("{sources}", vec!["b c".into(), "d".into()]),
        ];
        assert_eq!(template.fill(&values), ["cc", "-o", "/a {flags}/main", "{x 1}", "b c", "d"]);
    }
}
