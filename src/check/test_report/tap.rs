//! Reads the Test Anything Protocol. Lines that are no part of it are passed over.

use super::{MAX_TESTS, TestReport, TestResult, TestStatus};

pub fn read(text: &str) -> TestReport {
    let (mut report, mut is_in_yaml, mut planned) = (TestReport::default(), false, 0_usize);
    let mut outermost = 0;
    for line in text.lines() {
        let (bare, count) = (line.trim(), report.results.len());
        let is_outermost = !line.starts_with(char::is_whitespace);
        is_in_yaml = !is_outermost && (is_in_yaml || bare == "---") && bare != "...";
        let failure = report.results.last_mut().filter(|last| last.status != TestStatus::Passed);
        if count > MAX_TESTS {
            return TestReport { damage: Some(format!("has more than {MAX_TESTS} tests")), ..report };
        } else if is_in_yaml {
            failure.into_iter().filter(|_| bare != "---").for_each(|failure| failure.add_line(bare));
        } else if let Some(comment) =
            bare.strip_prefix('#').filter(|comment| !comment.starts_with(" Subtest"))
        {
            failure
                .into_iter()
                .for_each(|failure| failure.add_line(comment.strip_prefix(' ').unwrap_or(comment)));
        } else if let Some(count) =
            line.strip_prefix("1..").and_then(|rest| rest.split_whitespace().next()?.parse().ok())
        {
            planned = planned.saturating_add(count);
        } else if let Some(reason) = line.strip_prefix("Bail out!") {
            report.damage = Some(format!("gives up: {:.200}", reason.trim()));
            return report;
        } else if let Some(result) =
            result(bare, count + 1).or_else(|| result(after_noise(bare, count + 1)?, count + 1))
        {
            outermost += usize::from(is_outermost);
            report.results.push(result);
        }
    }
    report.damage =
        (outermost < planned).then(|| format!("has only {outermost} of the {planned} tests that it plans"));
    report
}

/// A program's last print may have no line break, and the next test's line then follows it.
fn after_noise(line: &str, number: usize) -> Option<&str> {
    let start = line.find(&format!("ok {number} "))?;
    Some(&line[line[..start].strip_suffix("not ").map_or(start, str::len)..])
}

/// Reads `[not] ok [NUMBER] [-] [NAME] [# SKIP REASON]`.
fn result(line: &str, place: usize) -> Option<TestResult> {
    let (status, rest) = match line.strip_prefix("not ok") {
        Some(rest) => (TestStatus::Failed, rest),
        None => (TestStatus::Passed, line.strip_prefix("ok")?),
    };
    let rest = (rest.is_empty() || rest.starts_with([' ', '\t'])).then_some(rest.trim_start())?;
    let (first, others) = rest.split_once(' ').unwrap_or((rest, ""));
    let (number, rest) = first.parse().map_or((place, rest), |number: usize| (number, others));
    let directive = rest.match_indices('#').map(|(sign, _)| sign).find(|&sign| {
        let word = rest[sign + 1..].trim_start().as_bytes().get(..4).unwrap_or_default();
        !rest[..sign].ends_with('\\')
            && [b"skip", b"todo"].iter().any(|known| word.eq_ignore_ascii_case(*known))
    });
    let (name, directive) = rest.split_at(directive.unwrap_or(rest.len()));
    // Some frameworks put the time at the end, which differs from run to run.
    let name = name.split(" # time=").next().unwrap_or(name).trim();
    let name = name.strip_prefix("- ").unwrap_or(name).replace("\\#", "#");
    let name = if matches!(&*name, "" | "-") { number.to_string() } else { name };
    Some(TestResult::new(name, if directive.is_empty() { status } else { TestStatus::Skipped }))
}
