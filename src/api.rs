//! The library's public face. Its types wrap the engine's, so that those stay free to change.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use crate::config::{CaseSource, LimitsTable, Settings, Table};
use crate::judge::{Setup, judge};
use crate::model::{self, Verdict};
use crate::options::RunOptions;
use crate::render::{self, Summary};
use crate::strategy::{Function, Kind, Strategy};
use crate::suite::Suite;

/// Judges a Rust function on a suite.
///
/// The function runs in this process, on several threads at once. So it is not confined, its memory is
/// not measured, and it cannot be stopped: it gets `TLE` only once it returns. A panic is `RE`.
#[derive(Clone, Debug)]
pub struct Judge {
    cases: PathBuf,
    config: Option<PathBuf>,
    time_limit: Option<Duration>,
    jobs: Option<usize>,
}

impl Judge {
    /// Judges on the cases in a folder or a zip, in any layout that `docket run` takes.
    pub fn new(cases: impl Into<PathBuf>) -> Self {
        Self { cases: cases.into(), config: None, time_limit: None, jobs: None }
    }

    /// Takes the limits, the comparison and the groups from a `config.toml`. None is read otherwise.
    ///
    /// Settings that need another program, such as a checker, make [`run`](Self::run) fail.
    #[must_use]
    pub fn config(self, path: impl Into<PathBuf>) -> Self {
        Self { config: Some(path.into()), ..self }
    }

    /// Sets the CPU time that the function's own thread may use on one case. The default is two seconds.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Sets how many cases are judged at a time. The default is the usable cores.
    #[must_use]
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Calls `solve` with each input, and checks what it returns against the answer. `name` is for the report.
    ///
    /// # Errors
    ///
    /// Fails if nothing could be judged: there are no cases, say, or the settings are wrong. One case that cannot be judged,
    /// such as an input that is not UTF-8, is [`Verdict::JudgeError`] in the report.
    pub fn run<T: Display>(
        &self,
        name: &str,
        solve: impl Fn(&str) -> T + Send + Sync + 'static,
    ) -> Result<Report, Error> {
        let kind = Kind::Function(Function::of_text(move |input| solve(input).to_string()));
        self.judge(Strategy { name: name.to_owned(), kind })
            .map(Report)
            .map_err(|error| Error(format!("{error:#}")))
    }

    fn judge(&self, strategy: Strategy) -> anyhow::Result<model::Report> {
        let time = self.time_limit.map(|limit| limit.as_secs_f64().to_string().parse());
        let options = Table {
            cases: Some(self.cases.clone()),
            limits: LimitsTable {
                time: time.transpose().map_err(anyhow::Error::msg)?,
                ..LimitsTable::default()
            },
            jobs: self.jobs.map(|jobs| jobs.to_string().parse()).transpose().map_err(anyhow::Error::msg)?,
            ..Table::default()
        };
        let settings = Settings::load(self.config.as_deref(), &options, CaseSource::Suite)?;
        let problem = &settings.problem;
        // Programs are started through this executable, which in a user's program knows nothing of that.
        ensure!(
            !problem.check.has_programs(),
            "the library cannot run a checker or an interactor; use the `docket` command"
        );
        ensure!(settings.contest.is_empty(), "{} holds several packages; give one", self.cases.display());
        ensure!(problem.has_time_limit(), "the package gives no time limit; set one");
        let options = &RunOptions { digests: true, keeps_times: false, ..settings.run_options() };
        let suite = &Suite::find(problem, &options.selection, &|| false)?;
        judge(Setup { problem, options, suite }, &[strategy], &|_| {}, &|| false)
    }
}

/// A report holds what a judging found. It displays as the summary that `docket run` prints, without colours.
#[derive(Debug)]
pub struct Report(model::Report);

impl Report {
    /// Returns [`Verdict::JudgeError`] if any case has it, or else the first failure's verdict, or else [`Verdict::Accepted`].
    pub fn verdict(&self) -> Verdict {
        self.0.verdict()
    }

    /// Returns the score out of 100, or out of the sum of the groups' points.
    pub fn score(&self) -> f64 {
        self.0.runs[0].score.score
    }

    /// Lists the results in the suite's order.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = CaseResult<'_>> {
        self.0.runs[0].cases.iter().map(CaseResult)
    }

    /// Writes the report of `--json`, from which `docket report` makes HTML, JUnit and the rest.
    ///
    /// # Errors
    ///
    /// Fails if `out` does.
    pub fn write_json(&self, mut out: impl std::io::Write) -> std::io::Result<()> {
        render::json(&self.0, &mut out)
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&Summary::new(&self.0, None, false).to_string()).fmt(f)
    }
}

/// A result says what became of one case.
#[derive(Clone, Copy, Debug)]
pub struct CaseResult<'a>(&'a model::CaseResult);

impl<'a> CaseResult<'a> {
    /// Returns the case's path in the suite without the part that marks an input, such as `sample/1`.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// Says whether the case passed, and if not, how.
    pub fn verdict(self) -> Verdict {
        self.0.verdict
    }

    /// Says why the case failed, for people. The wording may change between versions.
    pub fn message(self) -> &'a str {
        &self.0.message
    }

    /// Returns `None` if the function was not called.
    pub fn cpu_time(self) -> Option<Duration> {
        self.0.cpu
    }
}

/// An error says why nothing could be judged. It displays the file, the cause and the fix.
#[derive(Debug)]
pub struct Error(String);

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
