//! Markdown for a pull request or a job summary. Whatever the run's size, it fits in a comment.

use std::io::{self, Write};

use super::conclusion::{Conclusion, Tone};
use super::figures::{self, Spread, TOTALS};
use super::style::{self, count};
use crate::model::{Purpose, Report, printable};

/// GitHub takes 65,536 characters in a comment, and there are at most six tables.
const TABLE_BYTES: usize = 9_000;
const MOST_FAILURES: usize = 20;
const LONGEST_TEXT: usize = 200;

pub fn markdown(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Conclusion { tone, headline, detail } = Conclusion::of(report);
    let sign = match tone {
        Tone::Good => "✅",
        Tone::Bad => "❌",
        Tone::Doubtful => "⚠️",
    };
    writeln!(out, "## {sign} {headline}: {detail}")?;
    if report.command == Purpose::Grade {
        class(report, out)?;
    } else {
        runs(report, out)?;
    }
    failures(report, out)?;
    table(out, &["Notes"], 1, report.notes.iter().map(|note| vec![text(note)]))
}

fn runs(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.runs.iter().map(|run| {
        let verdicts =
            figures::tally(run.cases.iter().map(|case| case.verdict), |verdict| verdict.to_string());
        let cells = [text(&run.name), verdicts, style::points(run.score.score, run.score.max_score)];
        cells.into_iter().chain(figures::totals(run)).collect()
    });
    table(out, &[&["Strategy", "Cases", "Score"], &TOTALS[..]].concat(), 2, rows)?;
    let groups = report.runs.iter().flat_map(|run| run.score.groups.iter().map(move |group| (run, group)));
    let rows = groups.map(|(run, group)| {
        vec![
            text(&run.name),
            text(&group.name),
            group.verdict.to_string(),
            style::points(group.score, group.max_score),
        ]
    });
    table(out, &["Strategy", "Group", "Verdict", "Points"], 3, rows)
}

fn class(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if let Some(Spread { overview, bands }) = Spread::of(report) {
        writeln!(out, "\nMarks {overview}.")?;
        let bands = bands.into_iter().filter(|(_, count)| *count > 0);
        table(
            out,
            &["Marks", "People"],
            1,
            bands.map(|(marks, count)| vec![marks.replace('<', "under "), count.to_string()]),
        )?;
    }
    let hardest = figures::hardest(report).into_iter().map(|case| vec![text(case.name), case.failed]);
    table(out, &["Most failed", "By"], 1, hardest)?;
    let rows =
        report.runs.iter().map(|run| vec![text(&run.name), run.verdict.to_string(), figures::mark(run)]);
    table(out, &["Name", "Verdict", "Score"], 2, rows)
}

fn failures(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let runs = report.runs.iter().filter(|run| report.command != Purpose::Grade || !run.is_settled());
    let mut failures: Vec<_> = runs
        .flat_map(|run| figures::worth_telling(run).enumerate().map(move |(place, case)| (place, run, case)))
        .collect();
    failures.sort_by_key(|&(place, ..)| place);
    let rows = failures.iter().take(MOST_FAILURES).map(|(_, run, case)| {
        let lines: Vec<&str> = case.message.lines().filter(|line| !line.trim().is_empty()).collect();
        let telling = lines.iter().skip(1).find(|line| line.contains("rror"));
        let message: Vec<String> =
            lines.first().into_iter().chain(telling).map(|line| text(line.trim())).collect();
        vec![case.verdict.to_string(), text(&case.name), text(&run.name), message.join("<br>")]
    });
    table(out, &["Verdict", "Case", "Of", "What went wrong"], usize::MAX, rows)?;
    more(out, failures.len().saturating_sub(MOST_FAILURES), "more failure")
}

/// Writes nothing if there are no rows. The columns from `figures_from` on are set to the right.
fn table(
    out: &mut dyn Write,
    headings: &[&str],
    figures_from: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let (mut rows, mut written) = (rows.peekable(), 0);
    if rows.peek().is_some() {
        let rules: String =
            (0..headings.len()).map(|column| if column < figures_from { "---|" } else { "--:|" }).collect();
        writeln!(out, "\n| {} |\n|{rules}", headings.join(" | "))?;
    }
    while let Some(row) = rows.next_if(|row| written + row.concat().len() < TABLE_BYTES) {
        let line = row.join(" | ");
        written += line.len() + 5;
        writeln!(out, "| {line} |")?;
    }
    more(out, rows.count(), "more row")
}

fn more(out: &mut dyn Write, hidden: usize, noun: &str) -> io::Result<()> {
    if hidden == 0 { Ok(()) } else { writeln!(out, "\n… and {}.", count(hidden, noun)) }
}

/// Entities take the meaning from Markdown's signs. Only inside `<code>` do GitHub and GitLab also
/// leave `@people`, `#issues` and `:emoji:` alone.
fn text(raw: &str) -> String {
    let mut shown: Vec<char> = printable(raw).chars().take(LONGEST_TEXT + 1).collect();
    if let Some(last) = shown.get_mut(LONGEST_TEXT) {
        *last = '…';
    }
    let is_word =
        |index: Option<usize>| index.and_then(|index| shown.get(index)).is_some_and(|c| c.is_alphanumeric());
    let escaped = shown.iter().enumerate().map(|(index, &c)| {
        let is_harmless = match c {
            '_' => is_word(index.checked_sub(1)) && is_word(Some(index + 1)),
            ':' => shown.get(index + 1) != Some(&'/'),
            '.' => !shown[..index].ends_with(&['w'; 3]),
            _ => !"\\`*[]<>&|~$!@#".contains(c),
        };
        if is_harmless { c.to_string() } else { format!("&#{};", u32::from(c)) }
    });
    let escaped: String = escaped.collect();
    if escaped.replace(": ", "").contains(['&', ':', '%']) {
        format!("<code>{escaped}</code>")
    } else {
        escaped
    }
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn plain_names_stay_plain_and_nothing_else_is_markup() {
        assert_eq!(text("big/test_01.x (김가)"), "big/test_01.x (김가)");
        assert_eq!(text("_a_|<b>\n@c"), "<code>&#95;a&#95;&#124;&#60;b&#62;&#92;n&#64;c</code>");
        assert_eq!(text("![](http://www.a)"), "<code>&#33;&#91;&#93;(http&#58;//www&#46;a)</code>");
    }
}
