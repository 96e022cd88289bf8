//! Times the comparison of a 100 MB answer.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::support::{alternate, docket, succeed, write};
use crate::{peak_memory, row};

/// Returns about 100 MB of eight-digit numbers, cycling through `gaps` for the separators.
fn numbers(gaps: &[&str]) -> String {
    let mut text = String::new();
    (10_000_000..21_111_111)
        .zip(gaps.iter().cycle())
        .for_each(|(number, gap)| write!(text, "{number}{gap}").unwrap());
    text
}

pub fn against_cmp(folder: &Path) {
    write(folder, "cases/1.in", "0\n");
    write(folder, "cases/1.out", numbers(&["\n"]));
    write(folder, "copy", numbers(&["\n"]));
    let cmp = || succeed(Command::new("cmp").args(["cases/1.out", "copy"]).current_dir(folder));
    for (work, gaps) in [
        ("equal bytes", &["\n"][..]),
        ("three numbers to a line", &[" ", " ", "\n"]),
        ("CRLF, so that every gap is wider", &["\r\n"]),
    ] {
        write(folder, "outputs/1.out", numbers(gaps));
        let mut judge = docket(folder);
        judge.args(["run", "cases", "--outputs", "outputs"]);
        let (ratios, mib) =
            (alternate(11, || succeed(&mut judge), cmp), peak_memory(&judge) / f64::from(1 << 20));
        row(&format!("A 100 MB answer, {work}: times `cmp`"), format_args!("{ratios}, in {mib:.1} MiB"));
    }
}
