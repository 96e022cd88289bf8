//! The counterexample that `stress` found: the seed, the input and both outputs.

use std::fmt;

use super::Summary;
use super::style::{self, BOLD, DIM, count, paint};
use crate::model::{Counterexample, Report, Stress, printable};

const LINES_SHOWN: usize = 20;
const LINE_WIDTH: usize = 200;

pub struct Section<'a> {
    pub title: String,
    pub text: &'a str,
}

/// Lists the input and whichever of the two outputs exist.
pub fn texts(report: &Report) -> Vec<Section<'_>> {
    let Some(Stress { reference, counterexample: Some(found), .. }) = &report.stress else {
        return Vec::new();
    };
    let Counterexample { seed, generated_bytes, bytes, input, answer, output, .. } = found;
    let size = |bytes: &u64| count(*bytes as usize, "byte");
    let origin = match bytes == generated_bytes {
        true => format!("Input from seed {seed}, {}", size(bytes)),
        false => format!("Input from seed {seed}, shrunk from {} to {}", size(generated_bytes), size(bytes)),
    };
    let output_title = format!("Output of {}", report.runs[0].name);
    let titles = [origin, format!("Output of {reference}, the reference"), output_title];
    let texts = titles.into_iter().zip([Some(input), answer.as_ref(), output.as_ref()]);
    texts.filter_map(|(title, text)| Some(Section { title: printable(&title), text: text? })).collect()
}

pub fn show(f: &mut fmt::Formatter<'_>, summary: &Summary<'_>, stress: &Stress) -> fmt::Result {
    let [most, width] = [LINES_SHOWN, LINE_WIDTH].map(|most| style::limit(most, summary.verbose));
    for (index, Section { title, text }) in texts(summary.report).into_iter().enumerate() {
        writeln!(f, "{}", paint(BOLD, format_args!("{title}:")))?;
        // The text is not indented, so that it can be copied as it is.
        for line in style::lines(text).take(most) {
            writeln!(f, "{}", console::truncate_str(&line, width, "…"))?;
        }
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
        f.write_str(&style::indented(&case.message, case.cpu.is_some(), most))?;
    }
    let saved = stress.counterexample.as_ref().and_then(|found| found.saved.as_ref());
    saved.map_or(Ok(()), |path| writeln!(f, "Saved as {}", printable(path)))
}
