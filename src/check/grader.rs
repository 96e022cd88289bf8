//! A package's own grader: it reads the results of a group's parts, and prints the group's.

use anyhow::Context;

use super::JuryProgram;
use crate::content::Content;
use crate::model::{Grade, RunError, Stop, Verdict};
use crate::process::{Argument, Job, Stdio};

const CODES: [(&str, Verdict); 6] = [
    ("AC", Verdict::Accepted),
    ("WA", Verdict::WrongAnswer),
    ("TLE", Verdict::TimeLimit),
    ("RTE", Verdict::RuntimeError),
    ("MLE", Verdict::MemoryLimit),
    ("OLE", Verdict::OutputLimit),
];

impl JuryProgram<'_> {
    pub fn grade(&self, flags: &[String], parts: &[Grade], stop: Stop<'_>) -> Result<Grade, RunError> {
        // The format lets a grader see only four verdicts.
        let code = |verdict| match verdict {
            Verdict::Accepted => "AC",
            Verdict::TimeLimit => "TLE",
            Verdict::RuntimeError | Verdict::MemoryLimit => "RTE",
            _ => "WA",
        };
        let lines: String =
            parts.iter().map(|&Grade { verdict, points }| format!("{} {points}\n", code(verdict))).collect();
        let input = Content::Bytes(lines.into());
        let arguments: Vec<_> = flags.iter().map(|flag| Argument::Text(flag.as_ref())).collect();
        let job = Job { arguments: &arguments, stdio: Stdio::Captured(Some(&input)), ..self.job() };
        let finished = self.run_to_success(job, stop)?;
        let printed = finished.output.readable_start(200).context("cannot read what the grader wrote")?;
        let result = || {
            let [code, points] = printed.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            let points = points.parse().ok().filter(|points: &f64| points.is_finite())?;
            Some(Grade { verdict: CODES.iter().find(|(known, _)| *known == code)?.1, points })
        };
        result().ok_or_else(|| {
            self.failure(&format!("printed `{}`, and not a verdict and a score", printed.trim()), &finished)
        })
    }
}
