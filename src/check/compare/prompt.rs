//! Finds the prompts and labels that alone keep an output from being accepted.

use std::io;
use std::sync::LazyLock;

use regex::Regex;

use super::without_matches;
use crate::content::Content;
use crate::problem::{Pattern, Rule};

const SEARCHED_BYTES: usize = 64 << 10;
const MAX_PROMPTS: usize = 4;

/// A prompt takes the blank after it, so that the blank never passes for a picture's indentation.
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\p{L}[^:?>\n]{0,80}[:?>]|>+) ?(?:\r?\n)?|^(?i:enter|please|input|type)\b.{0,80}\n")
        .expect("the pattern is valid")
});

/// Returns the `--ignore` options that make `rule` accept the whole output.
pub fn options_that_accept(rule: &Rule, answer: &Content, output: &Content) -> io::Result<Option<String>> {
    let (expected, printed) = (answer.slice(0, SEARCHED_BYTES)?, output.slice(0, SEARCHED_BYTES)?);
    let (expected, printed) = (String::from_utf8_lossy(&expected), String::from_utf8_lossy(&printed));
    let mut patterns = Vec::new();
    for mut line in printed.split_inclusive('\n') {
        while let Some(found) = PROMPT.find(line) {
            line = &line[found.end()..];
            let words = found.as_str().trim_end_matches(['\r', '\n']);
            if expected.contains(words.trim_end()) || words.contains(char::is_control) {
                break;
            }
            let pattern = regex::escape(words) + if found.as_str().ends_with('\n') { r"\n" } else { "" };
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
        if patterns.len() > MAX_PROMPTS {
            return Ok(None);
        }
    }
    let parsed: Vec<Pattern> = patterns.iter().flat_map(|pattern| pattern.parse()).collect();
    let Some(cut) = without_matches(output, &parsed)? else { return Ok(None) };
    let cut_answer = without_matches(answer, &parsed)?.unwrap_or_default();
    let options = patterns.iter().map(|pattern| format!("--ignore '{}'", pattern.replace('\'', r"\x27")));
    let is_accepted = rule.on_text(&cut_answer, &cut, |answer, output| rule.matches(answer, output))?;
    Ok(is_accepted.then(|| Vec::from_iter(options).join(" ")))
}
