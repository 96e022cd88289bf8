//! What `stress` found: the seed, the input and both outputs.

use std::fmt;

use super::Summary;
use super::style::{self, BOLD, DIM, count, paint};
use crate::model::{Counterexample, Report, Stress, printable};

const LINES_SHOWN: usize = 20;
const LINE_WIDTH: usize = 200;

/// Each text that there is, under its title.
pub fn texts(report: &Report) -> Vec<(String, &str)> {
    let Some(Stress { reference, counterexample: Some(found), .. }) = &report.stress else {
        return Vec::new();
    };
    let Counterexample { seed, generated_bytes, bytes, input, answer, output, .. } = found;
    let size = |bytes: &u64| count(*bytes as usize, "byte");
    let origin = match bytes == generated_bytes {
        true => format!("Input from seed {seed}, {}", size(bytes)),
        false => format!("Input from seed {seed}, shrunk from {} to {}", size(generated_bytes), size(bytes)),
    };
    let titles = [
        origin,
        format!("Output of {reference}, the reference"),
        format!("Output of {}", report.runs[0].name),
    ];
    let texts = titles.into_iter().zip([Some(input), answer.as_ref(), output.as_ref()]);
    texts.filter_map(|(title, text)| Some((printable(&title), text?.as_str()))).collect()
}

pub fn show(f: &mut fmt::Formatter<'_>, summary: &Summary<'_>, stress: &Stress) -> fmt::Result {
    let (most, width) = if summary.verbose { (usize::MAX, usize::MAX) } else { (LINES_SHOWN, LINE_WIDTH) };
    for (index, (title, text)) in texts(summary.report).into_iter().enumerate() {
        writeln!(f, "{}", paint(BOLD, format_args!("{title}:")))?;
        // Not indented, so that it can be copied as it is.
        style::lines(text)
            .take(most)
            .try_for_each(|line| writeln!(f, "{}", console::truncate_str(&line, width, "…")))?;
        if text.is_empty() {
            writeln!(f, "{}", paint(DIM, "(nothing)"))?;
        }
        writeln!(f, "{}", style::more(text.lines().count().saturating_sub(most), "more line"))?;
        if let Some(picture) = summary.picture.filter(|_| index == 0) {
            writeln!(f, "{picture}")?;
        }
    }
    for case in summary.report.results().filter(|case| case.verdict.is_failure()) {
        writeln!(f, "{} {}", style::verdict(case.verdict), paint(BOLD, printable(&case.name)))?;
        style::message(&case.message, case.cpu.is_some(), most)
            .iter()
            .try_for_each(|line| writeln!(f, "    {line}"))?;
    }
    match stress.counterexample.as_ref().and_then(|found| found.saved.as_ref()) {
        Some(path) => writeln!(f, "Saved as {}", printable(path)),
        None => Ok(()),
    }
}
