use serde::{Deserialize, Serialize};

/// Excerpts show enough of a failed case to see what went wrong. Long lines are cut with `…`, and control characters are
/// spelled out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpts {
    /// The answer and the output are of this part of the case, such as `standard error` or `file out.txt`. By
    /// default they are of standard output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub input: Excerpt,
    pub answer: Excerpt,
    pub output: Excerpt,
}

/// An excerpt is a few lines of a text: `before`, `marked` and `after`, one after another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    /// The excerpt starts at the line of this number.
    pub line: u64,
    pub before: String,
    /// The mark is where the answer and the output first differ. It is empty at the end of a line or of the text.
    pub marked: Option<String>,
    pub after: String,
    /// If set, more lines follow.
    pub more: bool,
}
