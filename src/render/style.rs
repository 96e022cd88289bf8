//! Colours, and the formatting of numbers and messages.

use std::fmt::Display;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use crate::model::{CaseResult, Outcome, Verdict, printable};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Returns what follows a case's name: what it is for, if that is known.
pub fn description(case: &CaseResult) -> String {
    case.description.iter().map(|text| paint(DIM, format_args!("  {}", printable(text)))).collect()
}

pub fn verdict(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => DIM,
        Verdict::JudgeError | Verdict::PartialCredit => WARNING,
        _ => BAD,
    };
    paint(style, verdict)
}

/// Splits a user's text into lines that are safe to print.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| printable(&line.replace('\t', "    ")))
}

pub fn paragraph(text: &str) -> String {
    lines(text).collect::<Vec<_>>().join("\n")
}

/// Returns how many items to show, which is all of them in verbose output.
pub fn limit(most: usize, verbose: bool) -> usize {
    if verbose { usize::MAX } else { most }
}

/// Shortens a message to about `most` lines. It keeps the start of a compiler's output. For a program that
/// ran and crashed, it keeps docket's own first line and the end.
pub fn message(text: &str, has_run: bool, most: usize) -> Vec<String> {
    let width = if most == usize::MAX { most } else { 400 };
    let mut lines: Vec<String> =
        lines(text).map(|line| console::truncate_str(&line, width, "…").into_owned()).collect();
    let cut = lines.len().saturating_sub(most);
    if cut > 1 {
        let gap = paint(DIM, format_args!("… {}; --verbose shows them", count(cut, "more line")));
        let start = if has_run || text.contains("Traceback") { 1 } else { most };
        lines.splice(start..start + cut, [gap]);
    }
    lines
}

/// Returns the lines of [`message`], each indented and ended.
pub fn indented(text: &str, has_run: bool, most: usize) -> String {
    message(text, has_run, most).iter().map(|line| format!("    {line}\n")).collect()
}

pub fn of_outcome(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Success => GOOD.bold(),
        Outcome::Failure => BAD,
        Outcome::Undecided => WARNING,
    }
}

/// Makes a user's text safe to print and no wider than `width`.
pub fn name(text: &str, width: usize) -> String {
    console::truncate_str(&printable(text), width, "…").into_owned()
}

/// Formats a count, such as "1 case" or "50,000 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

pub fn time(time: Duration) -> String {
    let (value, unit) = match time.as_nanos() {
        ..999_500 => (time.as_secs_f64() * 1e6, "µs"),
        999_500..999_500_000 => (time.as_secs_f64() * 1e3, "ms"),
        _ => (time.as_secs_f64(), "s"),
    };
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {unit}")
}

pub fn memory(kib: u32) -> String {
    format!("{:.1} MiB", kib as f64 / 1024.0)
}

/// Returns a line that counts what was left out, if anything was.
pub fn more(hidden: usize, noun: &str) -> String {
    let text = format!("… and {}; --verbose shows them all", count(hidden, noun));
    if hidden == 0 { String::new() } else { paint(DIM, text) + "\n" }
}

pub fn points(earned: f64, most: f64) -> String {
    if most.is_finite() { format!("{}/{}", score(earned), score(most)) } else { score(earned) }
}

/// Shows a whole number in full, and any other with up to nine digits.
pub fn value(value: f64) -> String {
    let size = value.abs();
    if size != 0.0 && !(1e-4..1e18).contains(&size) {
        return format!("{value:.4e}");
    }
    let decimals = (8.0 - size.max(0.1).log10().floor()).max(0.0) as usize;
    let digits = format!("{size:.decimals$}");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let (whole, fraction) =
        (indicatif::HumanCount(whole.parse().unwrap_or_default()), fraction.trim_end_matches('0'));
    format!(
        "{}{whole}{}{fraction}",
        if value < 0.0 { "-" } else { "" },
        if fraction.is_empty() { "" } else { "." }
    )
}

/// Rounds down, so that only a full score shows as one.
pub fn score(score: f64) -> String {
    ((score * 100.0 + 1e-9).floor() / 100.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_have_three_figures() {
        let shown = [2_741, 999_499, 999_500, 12_345_678, 999_600_000, 125_000_000_000]
            .map(Duration::from_nanos)
            .map(time);
        assert_eq!(shown, ["2.74 µs", "999 µs", "1.00 ms", "12.3 ms", "1.00 s", "125 s"]);
    }

    #[test]
    fn a_score_is_never_rounded_up_to_full() {
        assert_eq!([100.0, 99.999, 100.0 / 3.0, 0.29 * 100.0].map(score), ["100", "99.99", "33.33", "29"]);
    }
}
