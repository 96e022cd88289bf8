//! CSV for spreadsheets: every result, the findings, or the tokens.

use std::io::{self, Write};

use super::{style, values};
use crate::content::sheet::escape;
use crate::model::{Finding, Report, millis, printable};

/// Without a byte order mark, Excel reads a file in the system's legacy code page.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const RESULT_COLUMNS: [&str; 8] =
    ["run", "case", "verdict", "score", "cpu_ms", "wall_ms", "memory_kib", "message"];
const VALUE_COLUMNS: [&str; 3] = ["value", "best", "run_total"];

pub fn results(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.findings.is_some() {
        return findings(report, out);
    }
    let mut sheet = writer(out);
    let own = [&RESULT_COLUMNS[..], if report.objective.is_some() { &VALUE_COLUMNS } else { &[] }].concat();
    let data = values::data_names(report);
    let data_headings = data.iter().map(|name| heading(name, &own, " (data)"));
    sheet.write_record(own.iter().map(|&name| name.to_owned()).chain(data_headings))?;
    for run in &report.runs {
        let (run_name, total) = (name_cell(&run.name), values::sum(&run.cases));
        for case in &run.cases {
            let name = name_cell(&case.name);
            let message = paragraph(&case.message);
            let times = (case.cpu.map(millis), case.wall.map(millis));
            let of_value = report.objective.iter().flat_map(|_| [case.value, case.best, total]);
            let figures = of_value.chain(data.iter().map(|&name| case.data.get(name).copied()));
            let figures = Vec::from_iter(figures.map(|figure| figure.map(|figure| figure.to_string())));
            sheet.serialize((
                &run_name,
                name,
                case.verdict,
                case.score,
                times,
                case.memory_kib,
                message,
                figures,
            ))?;
        }
    }
    sheet.flush()
}

fn findings(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut sheet = writer(out);
    sheet.write_record(["code", "severity", "cases", "message", "mend"])?;
    for Finding { code, severity, cases, message, fix, .. } in report.findings() {
        sheet.serialize((code, severity, [&cases.join(", "), message, fix].map(|cell| paragraph(cell))))?;
    }
    sheet.flush()
}

/// Writes each student's name and token. Lines end in LF alone, or a token that `cut` extracts would end in CR.
pub fn tokens<'a>(rows: impl Iterator<Item = (&'a str, &'a str)>, out: &mut dyn Write) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record(["name", "token"])?;
    for (name, token) in rows {
        sheet.write_record([&name_cell(name), token])?;
    }
    sheet.flush()
}

pub(super) fn writer(out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new().has_headers(false).terminator(csv::Terminator::CRLF).from_writer(out)
}

/// A user's name for a column gets `suffix` if docket has a column of that name.
pub(super) fn heading(name: &str, own: &[&str], suffix: &str) -> String {
    name_cell(name) + if own.iter().any(|own| own.eq_ignore_ascii_case(name)) { suffix } else { "" }
}

pub(super) fn name_cell(name: &str) -> String {
    escape(&printable(name))
}

pub(super) fn paragraph(lines: &str) -> String {
    escape(&style::paragraph(lines))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_formula_starts_in_any_locale() {
        let cells = ["=1+1", " @A1", "＝1", "a;\"=1\n-2", "a-b; c=d", "김가"].map(super::escape);
        assert_eq!(cells, ["'=1+1", "' @A1", "'＝1", "a;'\"=1\n'-2", "a-b; c=d", "김가"]);
    }
}
