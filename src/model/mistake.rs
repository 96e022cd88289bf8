//! Points at a mistake in a file that someone typed.

use super::did_you_mean;

/// `number` counts the text's lines from 1.
pub fn mistake_at(text: &str, number: usize, cause: &str) -> String {
    let (line, cause) =
        (text.split('\n').nth(number.saturating_sub(1)).unwrap_or_default(), with_nearest(cause));
    let fix = match () {
        () if line.contains(['“', '”', '‘', '’']) && !cause.contains("unknown") => {
            "; use straight quotes"
        }
        () if line.contains('\\') && cause.contains("escape") => "; write paths with /",
        () if line.contains('\u{a0}') => "; replace its no-break space with a plain one",
        () if line.starts_with("```") => "; remove this Markdown fence",
        () => "",
    };
    format!("line {number}: {cause:.400}{fix}\n  {number} | {line:.200}")
}

/// serde says "unknown field `x`, expected one of `a`, `b`", which this shortens to the likeliest.
fn with_nearest(message: &str) -> String {
    let unknown = [("unknown field `", "key"), ("unknown variant `", "value")];
    let parts = unknown
        .into_iter()
        .find_map(|(start, what)| Some((what, message.strip_prefix(start)?.rsplit_once("`, expected ")?)));
    let Some((what, (word, known))) = parts else { return message.to_owned() };
    let known =
        known.trim_start_matches("one of ").split([',', ' ', '`']).filter(|name| !["", "or"].contains(name));
    format!("unknown {what} `{word}`; {}", did_you_mean(word, known))
}

/// Returns the number of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
