//! What only a package has: stray files, and inputs and outputs on which to try its validators.

use std::sync::Arc;

use anyhow::Context;

use super::{Audit, Bench};
use crate::check::{JuryFile, Task};
use crate::config::Packaged;
use crate::content::Content;
use crate::kattis::{Fixture, FixtureKind};
use crate::model::{Code, Note, RunError, Verdict};
use crate::parallel;
use crate::trial::Trials;

pub fn check(bench: Bench<'_>, packaged: &Packaged, trials: &Trials<'_>, audit: &mut Audit<'_>) {
    let package = &packaged.package;
    audit.ran(&[Code::InvalidPackage, Code::StrayFile]);
    for stray in &package.strays {
        audit.add(
            Code::StrayFile,
            &[],
            format!("{} {}", stray.path, stray.cause),
            "remove it, or give it the name and the place that the format wants",
        );
    }
    for fault in &package.faults {
        audit.add(Code::InvalidPackage, &[], fault.clone(), "mend what the message names");
    }
    if !bench.submissions.iter().flatten().any(|submission| submission.is_accepted()) {
        audit.notes.push(Note::warning(
            "no accepted submission was run, so nothing shows that the problem can be solved",
        ));
    }
    (bench.status)("Trying the validators on the package's own examples".to_owned());
    let fault = |fixture: &Fixture| match fault(bench, packaged, trials, fixture) {
        Ok(fault) => fault,
        Err(error) if fixture.purpose == FixtureKind::InvalidInput => {
            Some((Code::InvalidPackage, error.cause()?))
        }
        Err(error) => Some((Code::WeakChecker, error.cause()?)),
    };
    let named = |fixture: &Fixture| Some((fixture.case.name.clone(), fault(fixture)?));
    let faults =
        parallel::filter_map(&package.data.fixtures, |fixture| (!(bench.stop)()).then(|| named(fixture))?);
    for (name, (code, message)) in faults {
        audit.add_named(
            code,
            vec![name],
            message,
            "mend the validator, or the example if the validator is right",
        );
    }
}

fn fault(
    bench: Bench<'_>,
    packaged: &Packaged,
    trials: &Trials<'_>,
    fixture: &Fixture,
) -> Result<Option<(Code, String)>, RunError> {
    let Fixture { purpose, case, output } = fixture;
    let open = |extension: &str| {
        let file = format!("data/{}.{extension}", case.name);
        Content::open(&packaged.package.home.folder.join(&file))
            .with_context(|| format!("cannot read {file}"))
    };
    let (raw, spec) = (open("in")?, Arc::new(case.spec.clone()));
    let mut opened = bench
        .judging
        .cases
        .under(Some(&spec), case.name.clone(), open("in")?)
        .context("cannot read the input")?;
    let is_sample = bench.suite.cases.iter().any(|ours| ours.name == case.name);
    if !is_sample {
        let inspection = trials
            .inspect(Task { input: JuryFile { content: &raw, path: None }, ..opened.task() }, bench.stop);
        // Whatever else a validator does, it has not found the input valid.
        let objection = match inspection {
            Err(RunError::Judge(cause) | RunError::Jury(cause)) => Some(cause),
            inspection => inspection?.objection,
        };
        let have_all_run = trials.is_validated() && bench.settings.inputs.skipped.is_empty();
        match (purpose, objection) {
            (FixtureKind::InvalidInput, None) if have_all_run => {
                return Ok(Some((
                    Code::WeakValidator,
                    "every input validator accepts this invalid input".to_owned(),
                )));
            }
            (FixtureKind::InvalidInput, _) => return Ok(None),
            (_, Some(cause)) => return Ok(Some((Code::InvalidInput, cause))),
            (_, None) => {}
        }
    }
    // The checks of the checker are then listed as not run.
    if bench.settings.check.is_dialogue() {
        return Ok(None);
    }
    bench.judging.cases.set_answer(&mut opened, open("ans")?).context("cannot read the answer")?;
    let mut tried = open(output)?;
    if *output == "ans" {
        tried.convert(Content::cleaned).context("cannot read the answer")?;
    }
    let judgement = bench.judging.check(&opened, &tried, bench.stop)?;
    let words = match (purpose, judgement.verdict == Verdict::WrongAnswer) {
        (FixtureKind::ValidOutput, true) => format!(
            "the output validator rejects its .{output} file, which should be accepted: {}",
            judgement.message
        ),
        (FixtureKind::InvalidOutput, false) => "the output validator accepts this invalid output".to_owned(),
        _ => return Ok(None),
    };
    Ok(Some((Code::WeakChecker, words)))
}
