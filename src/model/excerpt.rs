use serde::{Deserialize, Serialize};

/// Enough of a failed case to see what went wrong. Long lines are cut with `…`, and control
/// characters are spelled out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpts {
    pub input: Excerpt,
    pub answer: Excerpt,
    pub output: Excerpt,
}

/// A few lines of a text: `before`, `marked` and `after`, one after another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    /// The number of its first line.
    pub line: u64,
    pub before: String,
    /// Where the answer and the output first differ, if they do. It is empty at the end of a line or of the text.
    pub marked: Option<String>,
    pub after: String,
    /// Whether more lines follow.
    pub more: bool,
}
