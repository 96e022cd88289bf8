use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::first_few;

/// Format 1 of the report marks a warning with this prefix.
const WARNING: &str = "warning: ";

/// A note tells the reader of a report something that is no case's verdict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    Info,
    /// The note says how the time limit was derived.
    TimeLimit,
    /// The note says how much was reused.
    Reuse,
    Warning,
}

impl Note {
    pub fn info(text: impl Into<String>) -> Self {
        Self { kind: NoteKind::Info, text: text.into() }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { kind: NoteKind::Warning, text: text.into() }
    }

    /// Ends the note with the first few names, or returns `None` if there are none.
    pub fn about(self, names: &[impl AsRef<str>]) -> Option<Self> {
        // Canvas writes the family name first, with a comma.
        let quoted = |name: &str| if name.contains(',') { format!("“{name}”") } else { name.to_owned() };
        (!names.is_empty()).then(|| Self {
            text: format!("{}: {}", self.text, first_few(names.iter().map(|name| quoted(name.as_ref())))),
            ..self
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.kind == NoteKind::Warning { WARNING } else { "" }, self.text)
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Note {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(text.strip_prefix(WARNING).map_or_else(|| Self::info(&text), Self::warning))
    }
}
