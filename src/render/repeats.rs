//! Shortens the messages of a program that crashes in the same way on many cases.

use std::borrow::Cow;

use crate::model::CaseResult;

/// A message with fewer lines holds no traceback.
const MIN_LINES: usize = 3;

/// Returns each case's message, with a traceback in full only the first time. One line may differ, as
/// an exception's does when it quotes the input.
pub fn messages<'a>(cases: &[&'a CaseResult]) -> Vec<Cow<'a, str>> {
    let mut seen: Vec<(&CaseResult, Vec<&str>)> = Vec::new();
    let message = |&case: &&'a CaseResult| {
        let lines: Vec<&str> = case.message.lines().collect();
        let repeat = seen.iter().find_map(|(first, first_lines)| {
            let new: Vec<&str> =
                lines.iter().zip(first_lines).filter(|(a, b)| a != b).map(|(line, _)| *line).collect();
            let is_alike = first.verdict == case.verdict && first_lines.len() == lines.len();
            match new[..] {
                [] if is_alike => Some(format!("the same error as on {}", first.name)),
                [line] if is_alike => Some(format!("the same error as on {}, but with\n{line}", first.name)),
                _ => None,
            }
        });
        if repeat.is_none() && lines.len() >= MIN_LINES && case.cpu.is_some() {
            seen.push((case, lines));
        }
        repeat.map_or(Cow::Borrowed(&*case.message), Cow::Owned)
    };
    cases.iter().map(message).collect()
}
