//! An edition is an assignment's settings and cases, as they were read at one time. The server and each worker judge
//! through this alone.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};

use crate::bundle::Entry;
use crate::content::digest_of;
use crate::grade::{
    Class, NamedEntry, accepted, ensure_complete_groups, ensure_teachers_tests, own_values_warning,
};
use crate::judge::{
    Engine, JudgedSuite, Observe, Setup, SuiteRun, Workspace, derive_time_limit, find_suite, score,
};
use crate::model::{
    Best, BuildError, CaseResult, Digest, Isolation, Note, Report, ReportKind, Run, Score, Stop, Submitted,
    Verdict, first_few, unless_stopped,
};
use crate::options::RunOptions;
use crate::problem::{Problem, identity};
use crate::process::{Launchers, Retries, Sandbox};
use crate::program::{SourceReader, Toolchain, Tools};
use crate::store::Lease;
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;

/// The checker is tried on this many answers.
const MAX_ANSWERS_TRIED: usize = 3;
/// One submission gets at most this many threads, since each costs a launcher and several are judged at once.
const MAX_THREADS: usize = 8;

pub struct Upload {
    /// This is the student's name.
    pub name: String,
    pub file_name: String,
    pub bytes: Vec<u8>,
}

pub struct JudgedUpload {
    pub report: Report,
    /// The upload is in this language, which is not installed.
    pub missing_language: Option<String>,
}

pub struct Edition {
    pub(super) problem: Problem,
    pub(super) options: RunOptions,
    pub(super) suite: Suite,
    pub(super) submitted: Option<Submitted>,
    /// The digest covers all that a score depends on, apart from the machine.
    pub(super) digest: Digest,
    /// This digest leaves out the problem's executables, as a report's does. Version 0.1 stored it.
    pub(super) digest_of_sources: Digest,
    pub(super) hidden: HashSet<Arc<str>>,
    /// If scores are relative, these values are the best before any submission.
    pub(super) known_best: Option<Best>,
    /// This is the report of a student who submitted nothing.
    blank: Report,
    /// The problem takes these languages, of which this machine has those that are `installed`.
    pub(super) languages: Vec<String>,
    installed: OnceLock<Vec<String>>,
}

impl Edition {
    /// Prepares the edition, and fails on any error that every submission would meet.
    pub fn new(
        problem: &Problem,
        options: RunOptions,
        submitted: Option<Submitted>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Self> {
        let (_lease, isolation) = (Lease::take(), ensure_sandbox()?);
        let options =
            RunOptions { sandbox: Some(true), fail_fast: false, transcript: None, digests: true, ..options };
        ensure_teachers_tests(problem)?;
        let suite = find_suite(problem, &options, stop)?;
        ensure_complete_groups(&suite.groups)?;
        let mut problem = derive_time_limit(problem, &options, &|text| tracing::debug!("{text}"), stop)?;

        let absent = Kind::Unusable(BuildError::Missing("nothing was handed in".to_owned()));
        let nobody = [Strategy { name: String::new(), kind: absent }];
        let mut blank = {
            let workspace =
                Workspace::new(Setup { problem: &problem, options: &options, suite: &suite }, &nobody)?;
            let run = SuiteRun::build(&workspace, &|_| {}, stop)?;
            unless_stopped(run.engine.ensure_checkers())?;
            let JudgedSuite { engine, mut report } = run.judge(&|_| {}, stop);
            report.notes.extend(checker_warning(&engine, stop));
            report
        };
        ensure!(blank.complete, "interrupted");
        (blank.command, blank.isolation) = (ReportKind::Grade, isolation);
        let known_best = Setup { problem: &problem, options: &options, suite: &suite }.known_best()?;
        // The file is read once, here, and workers have no use for it.
        problem.check.values.iter_mut().for_each(|values| values.best = None);
        blank.notes.extend(own_values_warning(&problem));
        let digest_of_sources = identity::of_assignment(&problem, blank.suite.as_ref(), submitted);
        let executables = problem
            .check
            .programs()
            .filter(|path| path.is_file() && problem.languages.of_file(path).is_none());
        let executables = executables.map(digest_of).collect::<Result<Vec<_>, _>>()?;
        let languages = unless_stopped(SourceReader::new(&problem).taken_languages())?.into_iter().flatten();
        let languages = languages.map(|language| language.name.clone()).collect();
        Ok(Self {
            languages,
            known_best: known_best.filter(|_| problem.check.relative().is_some()),
            digest: identity::with_executables(digest_of_sources, &executables),
            digest_of_sources,
            hidden: blank.hidden_cases().into_iter().cloned().collect(),
            problem,
            installed: OnceLock::new(),
            options: RunOptions { jobs: options.jobs.min(MAX_THREADS), ..options },
            suite,
            submitted,
            blank,
        })
    }

    pub(super) fn setup(&self) -> Setup<'_> {
        Setup { problem: &self.problem, options: &self.options, suite: &self.suite }
    }

    /// Returns the score of a student who submitted nothing, which also has the best score.
    pub(super) fn blank_score(&self) -> &Score {
        &self.blank.runs[0].score
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let broken: Vec<_> = self.blank.results().filter(|case| !case.verdict.is_conclusive()).collect();
        let broken = broken.first().map(|first| {
            let names = first_few(broken.iter().map(|case| &case.name));
            Note::warning(format!("every submission will be JE on {names}: {}", first.message))
        });
        let none_hidden =
            "no case is hidden, so students see the input and the answer of each that they fail";
        self.blank
            .notes
            .iter()
            .cloned()
            .chain(broken)
            .chain(self.hidden.is_empty().then(|| Note::info(none_hidden)))
    }

    pub(super) fn installed_languages(&self) -> &[String] {
        self.installed.get_or_init(|| {
            let (tools, known) = (Tools::new(), &self.problem.languages);
            let is_installed = |language| Toolchain::find(language, &tools, &known.folder, &|| false).is_ok();
            self.languages.iter().filter(|name| known.named(name).is_ok_and(is_installed)).cloned().collect()
        })
    }

    /// Marks a program in a language that is not installed as unusable, and tells the sender of anything unusable what to send.
    fn say_what_to_send(&self, run: &mut Run, missing_language: Option<&str>) {
        if let Some(name) = missing_language {
            run.unusable = true;
            run.notes.push(format!("this server cannot run {name}"));
        }
        if run.unusable {
            let wanted = self.wanted(self.installed_languages());
            run.notes.push(format!(
                "nothing in this could be judged, so it replaces no earlier submission; send {wanted}"
            ));
        }
    }

    /// Says what a student should send.
    pub(super) fn wanted(&self, languages: &[String]) -> String {
        let programs = format!("a source file or a zip of sources, in {}", languages.join(", "));
        let example = self.suite.cases.iter().find(|case| !self.hidden.contains(&case.name));
        let example = example.map(|case| format!(", such as {}.out", case.name)).unwrap_or_default();
        let outputs = format!("a zip of outputs, each named after its case{example}");
        match accepted(self.setup(), self.submitted) {
            Some(Submitted::Programs) => programs,
            Some(Submitted::Outputs) => outputs,
            None => format!("{programs}; or {outputs}"),
        }
    }

    /// Judges one upload. Returns `None` if stopped, and fails if the assignment's files have changed.
    /// `retries` is shared by all the judgings on this machine.
    pub(super) fn judge(
        &self,
        upload: Upload,
        retries: &Arc<Retries>,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> anyhow::Result<Option<JudgedUpload>> {
        let Upload { name, file_name, bytes } = upload;
        let (_lease, mut missing_language) = (Lease::take(), None);
        let judged = || {
            let setup = self.setup();
            let entry = Entry::uploaded(file_name, &bytes);
            drop(bytes);
            let class =
                Class::of_uploads(vec![NamedEntry { name: name.clone(), entry }], self.submitted, setup);
            let workspace = Workspace::new(setup, &class.strategies)?.sharing(retries.clone());
            let mut report = SuiteRun::build(&workspace, observe, stop)?.judge(observe, stop).report;
            drop(workspace);
            let is_missing = |name: &String| {
                report.verdict() == Verdict::JudgeError && !self.installed_languages().contains(name)
            };
            missing_language = class.languages().next().map(str::to_owned).filter(is_missing);
            class.annotate(&mut report);
            report.runs.iter_mut().for_each(|run| self.say_what_to_send(run, missing_language.as_deref()));
            anyhow::Ok(report)
        };
        let report =
            catch_unwind(AssertUnwindSafe(judged)).ok().context("docket itself failed; please report this");
        let report = report.flatten().unwrap_or_else(|error| self.judge_error(&name, &format!("{error:#}")));
        if stop() {
            return Ok(None);
        }
        let digest = identity::of_assignment(&self.problem, report.suite.as_ref(), self.submitted);
        ensure!(
            digest == self.digest_of_sources,
            "the cases or the checker have changed since they were read"
        );
        Ok(Some(JudgedUpload { report, missing_language }))
    }

    pub(super) fn judge_error(&self, name: &str, cause: &str) -> Report {
        self.report(vec![self.unjudged(name, Verdict::JudgeError, cause)], Vec::new())
    }

    pub(super) fn unjudged(&self, name: &str, verdict: Verdict, cause: &str) -> Run {
        let result = |name| CaseResult::unmeasured(name, verdict, cause.to_owned());
        let mut cases: Vec<CaseResult> = self.blank.case_names().map(result).collect();
        let score = score(&mut cases, &self.suite.groups, None);
        Run::new(name.to_owned(), score, self.problem.limits(), cases)
    }

    pub(super) fn absent(&self, name: &str) -> Run {
        Run { name: name.to_owned(), ..self.blank.runs[0].clone() }
    }

    /// Returns whether the run has the current cases and groups, so that it can share a report with others.
    pub(super) fn has_current_cases(&self, run: &Run) -> bool {
        let groups = |run: &'_ Run| Vec::from_iter(run.score.groups.iter().map(|group| group.name.clone()));
        run.cases.iter().map(|case| &case.name).eq(self.blank.case_names())
            && groups(run) == groups(&self.blank.runs[0])
    }

    /// Gives a run the current cases and groups. It keeps the result of each case that is still there.
    pub(super) fn with_current_cases(&self, run: Run) -> Run {
        let mut cases = self.unjudged("", Verdict::Skipped, "this case is new since the judging").cases;
        let mut known: HashMap<_, _> = run.cases.into_iter().map(|case| (case.name.clone(), case)).collect();
        cases.iter_mut().for_each(|case| known.remove(&case.name).into_iter().for_each(|old| *case = old));
        let verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        Run { score: score(&mut cases, &self.suite.groups, None), verdict, cases, ..run }
    }

    pub(super) fn report(&self, runs: Vec<Run>, notes: Vec<Note>) -> Report {
        let report = Report::new(runs, true, self.blank.isolation.clone(), notes);
        Report {
            command: ReportKind::Grade,
            objective: self.blank.objective,
            suite: self.blank.suite.clone(),
            ..report
        }
    }
}

/// Tries the checker on the first few answers, so that the teacher hears of a fault before any student meets it.
fn checker_warning(engine: &Engine<'_>, stop: Stop<'_>) -> Option<Note> {
    let Setup { problem: Problem { check, .. }, suite, .. } = engine.setup();
    if check.checkers.is_empty() || check.is_dialogue() || !check.answers_are_outputs {
        return None;
    }
    suite.ids().take(MAX_ANSWERS_TRIED).flat_map(|id| engine.cases.open(id)).find_map(|case| {
        let cause = match engine.check(&case, case.answer.as_ref()?, stop) {
            Ok(judgement) => (judgement.verdict == Verdict::WrongAnswer).then_some(judgement.message)?,
            Err(error) => error.cause()?,
        };
        let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
        Some(Note::warning(format!(
            "the checker does not accept the answer file of {}, so look at it: {cause:.1000}",
            case.name
        )))
    })
}

pub fn ensure_sandbox() -> anyhow::Result<Isolation> {
    Launchers::confined(Sandbox::default()).map(|launchers| launchers.isolation()).context(
        "the service always confines programs, and cannot here; `docket doctor` shows what is missing",
    )
}
