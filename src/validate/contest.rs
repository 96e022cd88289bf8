//! One report for a folder of packages.

use crate::model::{
    Code, ContestProblem, Finding, NotRun, Note, NoteKind, Report, ReportKind, SharedSort, Validation,
    first_few,
};

pub struct ProblemOutcome {
    pub name: String,
    pub report: anyhow::Result<Report>,
}

/// Merges the problems' reports. Each finding and note is put under its problem's name.
pub fn contest_report(problems: Vec<ProblemOutcome>, strict: bool, complete: bool) -> Report {
    let mut whole = Report::new(Vec::new(), complete, Default::default(), Vec::new());
    let mut validation = Validation { strict, ..Validation::default() };
    let (mut findings, mut refused) = (Vec::new(), Vec::new());
    let mut not_run: Vec<(NotRun, Vec<String>)> = Vec::new();
    for ProblemOutcome { name, report } in problems {
        let report = report.map_err(|error| {
            let message = format!("{name}: {error:#}");
            let fix = "fix what the message names";
            findings.push(Finding::new(Code::InvalidPackage, Vec::new(), message, fix));
            refused.push(name.clone());
        });
        if let Ok(report @ Report { validation: Some(own), .. }) = &report {
            findings.extend(report.findings().iter().map(|finding| Finding {
                cases: finding.cases.iter().map(|case| format!("{name}/{case}").into()).collect(),
                message: if finding.cases.is_empty() {
                    format!("{name}: {}", finding.message)
                } else {
                    finding.message.clone()
                },
                ..finding.clone()
            }));
            // The table has the time limits, and one note says how much was reused.
            let notes = report
                .notes
                .iter()
                .filter(|note| !matches!(note.kind, NoteKind::TimeLimit | NoteKind::Reuse));
            let named = |note: &Note| Note { kind: note.kind, text: format!("{name}: {}", note.text) };
            whole.notes.extend(notes.map(named));
            for skipped in &own.not_run {
                match not_run.iter_mut().find(|(known, _)| known == skipped) {
                    Some((_, names)) => names.push(name.clone()),
                    None => not_run.push((skipped.clone(), vec![name.clone()])),
                }
            }
            validation.cases += own.cases;
            validation.reused += own.reused;
            validation.checked.extend(&own.checked);
            whole.isolation = report.isolation.clone();
        }
        validation.problems.push(ContestProblem { name, report: report.ok() });
    }
    whole.notes.extend(super::reuse_note(&validation));
    let judged = validation.problems.len() - refused.len();
    for (mut skipped, names) in not_run {
        if names.len() != judged {
            skipped.reason += &format!(" (in {})", first_few(names.iter()));
        }
        validation.not_run.push(skipped);
    }
    validation.checked.extend((!refused.is_empty()).then_some(Code::InvalidPackage));
    validation.checked.order();
    validation.checked.dedup();
    validation.error = (!refused.is_empty()).then(|| format!("could not validate {}", refused.join(", ")));
    findings.order_by_key(|finding| finding.code);
    Report { command: ReportKind::Validate, findings: Some(findings), validation: Some(validation), ..whole }
}
