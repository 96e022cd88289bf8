//! Markdown for a pull request or a job summary. Whatever the run's size, it fits in a comment.

use std::io::{self, Write};

use super::bisection;
use super::changes::{self, MOVED};
use super::conclusion::Conclusion;
use super::counterexample::{self, Section};
use super::findings::{self, Catches, UNCAUGHT};
use super::quality;
use super::stats::{self, Distribution, TOTALS};
use super::style::{self, count};
use super::values::{self, RankRow, Ranking};
use crate::model::{
    Comparison, Finding, Outcome, Report, ReportKind, SharedSort, Validation, Verdict, error_line, first_few,
    printable,
};

/// GitHub takes 65,536 characters in a comment, and there are at most seven tables of any length.
const TABLE_BYTES: usize = 9_000;
const MAX_FAILURES: usize = 20;
const MAX_VALUES: usize = 20;
const LONGEST_TEXT: usize = 200;

pub fn markdown(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Conclusion { outcome, headline, detail } = Conclusion::of(report);
    let sign = match outcome {
        Outcome::Success => "✅",
        Outcome::Failure => "❌",
        Outcome::Undecided => "⚠️",
    };
    writeln!(out, "## {sign} {headline}: {detail}")?;
    if let Some(search) = &report.bisect {
        let commits = search.candidates.iter().map(|commit| vec![text(&commit.hash), text(&commit.subject)]);
        table(out, &[bisection::candidates_title(search), "Subject"], usize::MAX, commits)?;
        let steps =
            search.steps.iter().map(|step| bisection::step_cells(step).map(|cell| text(&cell)).into());
        table(out, &bisection::STEP_HEADINGS, usize::MAX, steps)?;
    }
    match (&report.comparison, &report.validation, report.command) {
        (Some(found), ..) => comparison(report, found, out)?,
        (_, Some(found), _) => validation(report, found, out)?,
        (.., ReportKind::Grade) => class(report, out).and_then(|()| failures(report, out))?,
        (.., ReportKind::Stress) => texts(report, out).and_then(|()| failures(report, out))?,
        _ => runs(report, out).and_then(|()| failures(report, out))?,
    }
    table(out, &["Notes"], 1, report.notes.iter().map(|note| vec![text(&note.to_string())]))
}

fn runs(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let total = values::total_heading(report);
    let rows = report.runs.iter().map(|run| {
        let cells = [text(&run.name), stats::plain_verdicts_of(run), stats::points(run)];
        cells.into_iter().chain(total.map(|_| values::total(run))).chain(stats::totals(run)).collect()
    });
    table(out, &[&["Strategy", "Cases", "Score"], total.as_slice(), &TOTALS[..]].concat(), 2, rows)?;
    if let Some(Ranking { headings, rows }) = Ranking::of(report) {
        let row = |RankRow { place, name, cells }| [place, text(name)].into_iter().chain(cells).collect();
        table(out, &headings, 3, rows.into_iter().map(row))?;
    }
    values::lone_rank(report).map_or(Ok(()), |line| writeln!(out, "\n{line}."))?;
    case_values(report, out)?;
    let groups = report.runs.iter().flat_map(|run| run.score.groups.iter().map(move |group| (run, group)));
    let rows = groups.map(|(run, group)| {
        let points = style::points(group.score, group.max_score);
        vec![text(&run.name), text(&group.name), group.verdict.to_string(), points]
    });
    table(out, &["Strategy", "Group", "Verdict", "Points"], 3, rows)
}

/// Lists the values that are furthest from the best.
fn case_values(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let all = report.runs.iter().flat_map(|run| run.cases.iter().map(move |case| (run, case)));
    let mut valued = Vec::from_iter(all.filter(|(_, case)| case.value.is_some()));
    valued.order_by(|(_, a), (_, b)| a.score.total_cmp(&b.score));
    let rows = valued.iter().take(MAX_VALUES).map(|(run, case)| {
        let relative = values::relative(case).unwrap_or_default();
        vec![text(&case.name), text(&run.name), values::cell(case.value), values::cell(case.best), relative]
    });
    table(out, &["Case", "Of", "Value", "Best", "Score"], 2, rows)?;
    more(out, valued.len().saturating_sub(MAX_VALUES), "more value")
}

fn comparison(report: &Report, found: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let total = values::total_heading(report);
    let sides = ["Old", "New"].into_iter().zip(&report.runs).map(|(side, run)| {
        let cells = [side.to_owned(), text(&run.name), stats::plain_verdicts_of(run), stats::points(run)];
        cells.into_iter().chain(total.map(|_| values::total(run))).collect()
    });
    table(out, &[&["Side", "Strategy", "Cases", "Score"], total.as_slice()].concat(), 3, sides)?;
    let all = changes::changes(found);
    let rows = all.iter().flat_map(|change| {
        change.results(report).map(|[old, new]| {
            let [before, after] = [old, new].map(|case| case.verdict.to_string());
            let cause = short_message(changes::cause([old, new]));
            vec![change.title.to_owned(), text(&new.name), before, after, cause]
        })
    });
    table(out, &["Change", "Case", "Old", "New", "What went wrong"], usize::MAX, rows)?;
    if let Some(values) = &found.values {
        writeln!(out, "\n**Quality: {}**: {}.", quality::word(values.quality), quality::evidence(values))?;
        for quality::Changes { headings, cases } in quality::changes(values) {
            let rows =
                cases.iter().map(|case| [text(&case.name)].into_iter().chain(quality::cells(case)).collect());
            table(out, &headings, 1, rows)?;
        }
    }
    writeln!(out, "\n**Speed: {}**: {}.", changes::speed_word(found), changes::speed(found))?;
    changes::memory(found).map_or(Ok(()), |memory| writeln!(out, "\n**Memory:** {memory}."))?;
    let moved = found
        .moved
        .iter()
        .filter(|_| !found.ignores_speed)
        .map(|case| [text(&case.name)].into_iter().chain(changes::timing_cells(&case.timing)));
    table(out, &MOVED, 1, moved.map(Vec::from_iter))
}

fn validation(report: &Report, found: &Validation, out: &mut dyn Write) -> io::Result<()> {
    let mutation = found.mutation.iter().flat_map(findings::mutation).chain(found.error.clone());
    table(out, &["Mutation"], 1, mutation.map(|line| vec![short_message(&line)]))?;
    let problems = found.problems.iter().map(findings::problem_row);
    let problems = problems.map(|cells| cells.iter().map(|cell| text(cell)).collect());
    table(out, &findings::PROBLEM_HEADINGS, 2, problems)?;
    let findings = report.findings().iter().map(|Finding { severity, code, cases, message, fix, .. }| {
        let cases = text(&first_few(cases.iter()));
        vec![severity.to_string(), code.to_string(), cases, short_message(message), text(fix)]
    });
    table(out, &["Severity", "Finding", "Cases", "Cause", "Fix"], usize::MAX, findings)?;
    if let Some(Catches { wrong, rows, totals, .. }) = Catches::of(report, found, false) {
        let names: Vec<String> = wrong.iter().map(|run| text(&run.name)).collect();
        let headings: Vec<&str> = ["Catches"].into_iter().chain(names.iter().map(String::as_str)).collect();
        let cell = |verdict: &Option<Verdict>| verdict.as_ref().map_or(UNCAUGHT.into(), Verdict::to_string);
        let rows = rows
            .iter()
            .map(|row| [text(row.case)].into_iter().chain(row.verdicts.iter().map(cell)).collect());
        let totals = ["In all".to_owned()].into_iter().chain(totals.iter().map(usize::to_string)).collect();
        table(out, &headings, usize::MAX, rows.chain([totals]))?;
    }
    let not_run = found.not_run.iter().map(|skipped| vec![findings::checks(skipped), text(&skipped.reason)]);
    table(out, &["Not run", "Why"], usize::MAX, not_run)
}

fn texts(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    counterexample::texts(report).into_iter().try_for_each(|Section { title, text: whole }| {
        let part = &whole[..whole.floor_char_boundary(TABLE_BYTES / 8)];
        // Nothing is read as Markdown inside this element, and without a `<` nothing can end it.
        let escaped = style::paragraph(part).replace('&', "&amp;").replace('<', "&lt;");
        let ellipsis = if part == whole { "" } else { "…" };
        writeln!(out, "\n{}:\n\n<pre>{escaped}{ellipsis}</pre>", text(&title))
    })
}

fn class(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if let Some(Distribution { overview, bands }) = Distribution::of(report) {
        writeln!(out, "\nMarks {overview}.")?;
        let bands = bands.into_iter().filter(|band| band.count > 0);
        let rows = bands.map(|band| vec![band.label.replace('<', "under "), band.count.to_string()]);
        table(out, &["Marks", "People"], 1, rows)?;
    }
    let hardest =
        stats::hardest(report).cases.into_iter().map(|case| vec![text(case.name), case.failed_of_tried]);
    table(out, &["Most failed", "By"], 1, hardest)?;
    let total = values::total_heading(report);
    let rows = report.runs.iter().map(|run| {
        let cells = [text(&run.name), run.verdict.to_string(), stats::mark(run)];
        cells.into_iter().chain(total.map(|_| values::total(run))).collect()
    });
    table(out, &[&["Name", "Verdict", "Score"], total.as_slice()].concat(), 2, rows)
}

fn failures(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let runs = report.runs.iter().filter(|run| report.command != ReportKind::Grade || !run.is_conclusive());
    let mut failures = Vec::new();
    for run in runs {
        failures.extend(stats::distinct_failures(run).enumerate().map(|(place, case)| (place, run, case)));
    }
    failures.order_by_key(|&(place, ..)| place);
    let rows = failures.iter().take(MAX_FAILURES).map(|(_, run, case)| {
        let name = [&case.name].into_iter().chain(&case.description).map(|words| text(words));
        vec![
            case.verdict.to_string(),
            Vec::from_iter(name).join("<br>"),
            text(&run.name),
            short_message(&case.message),
        ]
    });
    table(out, &["Verdict", "Case", "Of", "What went wrong"], usize::MAX, rows)?;
    more(out, failures.len().saturating_sub(MAX_FAILURES), "more failure")
}

/// Returns a message's first line, and the error in any output that it quotes below that.
fn short_message(message: &str) -> String {
    let (headline, quoted) = message.trim().split_once('\n').unwrap_or((message, ""));
    let lines = [headline].into_iter().chain(error_line(quoted));
    lines.map(|line| text(line.trim())).collect::<Vec<_>>().join("<br>")
}

/// Writes nothing if there are no rows. Only the first `left_columns` columns are left-aligned.
fn table(
    out: &mut dyn Write,
    headings: &[&str],
    left_columns: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut rows = rows.peekable();
    let mut written = 0;
    if rows.peek().is_some() {
        let rules: String =
            (0..headings.len()).map(|column| if column < left_columns { "---|" } else { "--:|" }).collect();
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

/// Escapes Markdown's special characters as entities. Only inside `<code>` do GitHub and GitLab also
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
    let needs_code = escaped.replace(": ", "").contains(['&', ':', '%']);
    if needs_code { format!("<code>{escaped}</code>") } else { escaped }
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
