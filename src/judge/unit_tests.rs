//! Judges programs by unit tests. The tests that the model solution passes are the cases.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, anyhow, bail, ensure};
use regex::Regex;

use super::verdict::{self, abridged};
use super::{Setup, Workspace};
use crate::check::{Judgement, TestReport, TestResult, TestStatus};
use crate::content::decode;
use crate::model::{BuildError, Failure, MIB, Note, RunError, Size, Stop, Verdict, first_few, readable};
use crate::options::RunOptions;
use crate::problem::Problem;
use crate::process::{Ending, Exit, Finished};
use crate::program::{Origin, SourceReader};
use crate::strategy::{Kind, ProgramRunner, Strategy, Tested};
use crate::suite::Suite;

const LARGEST_REPORT: u64 = 16 * MIB;
/// This much of the end of the standard output is kept, to explain a run that reported nothing.
const OUTPUT_END: usize = 4096;
const LOAD_ERRORS: [&str; 5] =
    ["SyntaxError", "IndentationError", "TabError", "ImportError", "ModuleNotFoundError"];

struct TestRun {
    report: TestReport,
    /// If set, the report was written to `$REPORT` and not printed.
    is_written: bool,
    /// The line crashed or passed a limit. An exit code alone only says that a test failed.
    fault: Option<Failure>,
    exit: Exit,
    output_end: String,
}

/// Finds a problem's cases. Under unit tests, that takes a run of the model solution.
pub fn find_suite(problem: &Problem, options: &RunOptions, stop: Stop<'_>) -> anyhow::Result<Suite> {
    let Some((line, model)) = problem.check.unit_tests.as_deref().zip(problem.model()) else {
        return Suite::find(problem, &options.selection, stop);
    };
    let run = match run_model(Setup { problem, options, suite: &Suite::default() }, line, model, stop) {
        Err(_) if stop() => return Ok(Suite::default()),
        run => run.with_context(|| format!("the model solution {}", model.display()))?,
    };
    let (skipped, passed): (Vec<_>, Vec<_>) =
        run.report.numbered().partition(|(_, result)| result.status == TestStatus::Skipped);
    let mut names = Vec::from_iter(passed.into_iter().map(|(name, _)| Arc::<str>::from(name)));
    names.sort_by(|a, b| alphanumeric_sort::compare_str(a, b));
    names.dedup();
    ensure!(
        !names.is_empty(),
        "every unit test of the model solution {} is skipped; switch them on",
        model.display()
    );
    let mut suite = Suite::of_tests(problem, &options.selection, names, run.is_written)?;
    let own_tests = SourceReader::new(problem).tests_not_supplied().unwrap_or_default();
    if !own_tests.is_empty() {
        let names = first_few(own_tests.iter());
        suite.notes.push(Note::warning(format!(
            "not in --support, so each program is tested with its own copy: {names}"
        )));
    }
    if !skipped.is_empty() {
        let names = first_few(skipped.iter().map(|(name, _)| name));
        suite.notes.push(Note::warning(format!("skipped for the model solution, so not graded: {names}")));
    }
    Ok(suite)
}

fn run_model(setup: Setup<'_>, line: &str, model: &Path, stop: Stop<'_>) -> anyhow::Result<TestRun> {
    let origin = Origin::at(model.into(), None);
    let strategies = [Strategy { name: String::new(), kind: Kind::Program(origin.clone()) }];
    let workspace = Workspace::new(setup, &strategies)?;
    let failed = |Failure { verdict, message }| anyhow!("it gets {verdict}: {message}");
    let program = workspace
        .builder()
        .program(&origin, setup.problem.limits(), stop)
        .map_err(|error| failed(error.into()))?;
    let run = workspace
        .run_tests(&workspace.program_runner(program), line, stop)
        .map_err(|error| failed(error.into()))?;
    let results = &run.report.results;
    if let Some(TestResult { name, message, .. }) =
        results.iter().find(|result| result.status >= TestStatus::Failed)
    {
        bail!("it must pass every unit test, and it fails {name}\n{message}");
    } else if let Some(fault) = &run.fault {
        return Err(failed(fault.clone()));
    } else if let Some(damage) = &run.report.damage {
        bail!("its tests' report {damage}\n{}", run.last_words());
    }
    ensure!(
        !results.is_empty(),
        "no test was reported; the line must write JUnit XML to $REPORT, or print TAP\n{}",
        run.last_words()
    );
    // Tests that were never reached would be left out of every mark.
    ensure!(
        run.exit.ending == Ending::Exited(0),
        "its tests all pass, but their line does not exit with 0\n{}",
        run.last_words()
    );
    Ok(run)
}

impl Workspace<'_> {
    /// A compiler quotes the lines that it refuses, and those may be a hidden test's.
    pub(super) fn without_hidden_tests(&self, error: BuildError) -> BuildError {
        let Setup { problem, suite, .. } = self.setup;
        let BuildError::Compile(output) = &error else { return error };
        if problem.model().is_none() || !suite.facts.has_hidden_groups || output.lines().count() == 1 {
            return error;
        }
        let is_a_finding = |line: &&str| {
            let is_quoted = line.starts_with(char::is_whitespace);
            line.trim_start().starts_with("symbol:")
                || (!is_quoted
                    && [": error", "error[", "undefined reference"].iter().any(|sign| line.contains(sign)))
        };
        let findings =
            output.lines().filter(is_a_finding).chain(["The rest is left out, since some tests are hidden."]);
        BuildError::Compile(Vec::from_iter(findings).join("\n"))
    }

    pub(super) fn test(
        &self,
        runner: ProgramRunner<'_>,
        line: &str,
        stop: Stop<'_>,
    ) -> Result<Tested, RunError> {
        let run = self.run_tests(&runner, line, stop)?;
        let suite = self.setup.suite;
        let known: HashSet<&str> =
            suite.cases.iter().map(|case| &*case.name).chain(suite.unjudged_names()).collect();
        let (mut judgements, mut stray_failure) = (HashMap::new(), None);
        for (name, result) in run.report.numbered() {
            let has_failed = result.status >= TestStatus::Failed;
            if known.contains(&*name) {
                judgements.insert(name, judgement(result));
            } else if has_failed && known.contains(&*result.name) {
                // A pass that the program printed itself must not hide the real failure after it.
                judgements.insert(result.name.clone(), judgement(result));
            } else if has_failed {
                stray_failure.get_or_insert(result);
            }
        }
        let unreported = run.unreported(stray_failure, judgements.is_empty(), suite.facts.has_hidden_groups);
        Ok(Tested { program: runner.program, judgements, unreported })
    }

    fn run_tests(&self, runner: &ProgramRunner<'_>, line: &str, stop: Stop<'_>) -> Result<TestRun, RunError> {
        let limits = runner.program.limits;
        let is_doubtful = |run: &Result<Finished, _>| {
            run.as_ref().is_ok_and(|run| verdict::may_be_slowed_by_load(&run.exit, &limits))
        };
        let Finished { mut exit, output, mut taken, .. } =
            self.retries.run(|| runner.run_tests(line, stop), is_doubtful).result?;
        exit.stderr = without_folder(&readable(&exit.stderr)).into_owned().into();
        let written = taken.pop().flatten().filter(|report| report.len() > 0);
        let unreadable = "cannot read the tests' report";
        let report = match (&written, self.setup.suite.facts.tests_write_report) {
            (Some(report), _) if report.len() > LARGEST_REPORT => TestReport {
                results: Vec::new(),
                damage: Some(format!("is larger than {}", Size(LARGEST_REPORT))),
            },
            (Some(report), _) => {
                TestReport::read(&without_folder(&decode(&report.bytes().context(unreadable)?)))
            }
            // Where the model's tests wrote a file, what looks like a report on standard output is the program's own.
            (None, true) => TestReport::default(),
            (None, false) => TestReport::read_printed(&readable(
                &output.slice(0, LARGEST_REPORT as usize).context(unreadable)?,
            )),
        };
        let ending = if matches!(exit.ending, Ending::Exited(_)) { Ending::Exited(0) } else { exit.ending };
        let quiet = Exit { ending, stderr: Vec::new(), ..exit.clone() };
        let fault = verdict::fault(&quiet, &limits, limits.output_for(0), &[]);
        if let Some(Failure { verdict: Verdict::JudgeError, message }) = fault {
            return Err(RunError::Judge(message));
        }
        let end =
            output.slice(output.len().saturating_sub(OUTPUT_END as u64), OUTPUT_END).context(unreadable)?;
        Ok(TestRun {
            report,
            is_written: written.is_some(),
            fault,
            exit,
            output_end: readable(&end).into_owned(),
        })
    }
}

/// Shortens the paths into the working folder, whose name differs from run to run.
fn without_folder(text: &str) -> Cow<'_, str> {
    static FOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(/[0-9A-Za-z_.-]+)*/docket-[0-9A-Za-z]{6}/").expect("it is valid"));
    FOLDER.replace_all(text, "")
}

fn judgement(TestResult { status, message, .. }: &TestResult) -> Judgement {
    let or = |fallback: &str| if message.is_empty() { fallback.to_owned() } else { message.clone() };
    match status {
        TestStatus::Passed => Judgement::scored(1.0, String::new()),
        TestStatus::Skipped => {
            Judgement::scored(0.0, "the test was skipped".to_owned()).with_last_line(message)
        }
        TestStatus::Failed => Judgement::scored(0.0, or("the test failed")),
        TestStatus::Crashed => Judgement::failed(Verdict::RuntimeError, or("the test ended with an error")),
    }
}

impl TestRun {
    fn last_words(&self) -> String {
        let errors = abridged(&readable(&self.exit.stderr));
        if errors.is_empty() { abridged(&self.output_end) } else { errors }
    }

    /// Says why tests did not report. A framework reports a module that it cannot load as one more failed test.
    fn unreported(&self, stray_failure: Option<&TestResult>, has_none: bool, has_hidden: bool) -> Judgement {
        let Failure { verdict, message } = match (&self.fault, &self.report.damage, self.exit.ending) {
            (Some(Failure { verdict, message }), ..) => {
                verdict.because(format!("the test did not report: {message}"))
            }
            (None, Some(damage), _) => {
                Verdict::RuntimeError.because(format!("the test did not report: the report {damage}"))
            }
            (None, None, Ending::Exited(code)) => Verdict::RuntimeError
                .because(format!("the test did not report: the run ended with exit code {code}")),
            _ => Verdict::RuntimeError.because("the test did not report"),
        };
        let details = match stray_failure {
            Some(failure) => abridged(&failure.message),
            None if has_none => self.last_words(),
            None => abridged(&readable(&self.exit.stderr)),
        };
        let judgement = Judgement::failed(verdict, message.clone()).with_last_line(&details);
        if !has_hidden {
            return judgement;
        }
        // What the run printed may be about a hidden test, unless the program could not even be loaded.
        let error = details
            .lines()
            .last()
            .filter(|line| has_none && LOAD_ERRORS.iter().any(|name| line.trim_start().starts_with(name)));
        judgement.with_team_message([&*message].into_iter().chain(error).collect::<Vec<_>>().join("\n"))
    }
}
