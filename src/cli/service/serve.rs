use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use clap::Args;

use super::{Daemon, DataFolder, NatsOptions, TOKEN_VARIABLE, ensure_confined, token_from_environment};
use crate::cli::options::{JudgingOptions, RuleOptions, SuiteOptions, with_cases};
use crate::cli::print;
use crate::config::{AssignmentTable, CaseSource, DEFAULT_FILE, ServerSettings, Settings};
use crate::marks::{Policy, Rules};
use crate::model::{MIB, Size, Stop, Time};
use crate::options::RunOptions;
use crate::problem::NamedProblem;
use crate::recipes::Purpose;
use crate::service::{self, Cluster, Course, Edition, Loader, Quotas, ServerOptions, Token};

const MAX_UPLOAD: Size = Size(512 * MIB);
const DEFAULT_RATE: NonZeroU32 = NonZeroU32::new(10).expect("it is not 0");
const MIN_SAFE_TOKEN_LENGTH: usize = 16;

#[derive(Args)]
#[command(
    after_help = "The administrator's token is DOCKET_TOKEN, or is made and shown at the first start.\n\n\
    Examples:\n  docket serve --cases tests --data hw1 --deadline '2027-03-01 18:00'\n  docket serve --course cs101 --data term"
)]
pub struct Serve {
    /// Serve a course: each folder in this one that has a config.toml is an assignment
    #[arg(long, value_name = "DIR")]
    course: Option<PathBuf>,
    /// The address and the port [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
    #[command(flatten)]
    folder: DataFolder,
    /// The largest file that is taken; a bare number means MiB [default: 16MiB]
    #[arg(long, value_name = "SIZE")]
    upload_limit: Option<Size>,
    /// The most submissions that may wait [default: 10000]
    #[arg(long, value_name = "N")]
    queue_limit: Option<NonZeroU32>,
    /// The most submissions that a student may send in a minute [default: 10]
    #[arg(long, value_name = "N")]
    rate_limit: Option<NonZeroU32>,
    #[command(flatten)]
    daemon: Daemon,
    #[command(flatten)]
    assignment: AssignmentOptions,
    #[command(flatten)]
    nats: NatsOptions,
    /// How long a worker may be silent before its job goes to another [default: 10s]
    #[arg(long, value_name = "TIME")]
    worker_timeout: Option<Time>,
}

#[derive(Args)]
struct AssignmentOptions {
    /// The folder or zip of cases, or a problem package [default: cases]
    #[arg(long, value_name = "CASES")]
    cases: Option<PathBuf>,
    /// The built-in problem that the cases are of: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    /// Which of a student's submissions counts: best or latest [default: best]
    #[arg(long, value_name = "WHICH", help_heading = "Marks")]
    mark: Option<Policy>,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
}

/// This reads each assignment under the command's options.
struct AssignmentLoader {
    options: AssignmentOptions,
    is_a_course: bool,
    jobs: usize,
    secrets: Vec<PathBuf>,
}

impl Serve {
    pub fn execute(self) -> anyhow::Result<u8> {
        let ServerSettings { serve: file, jobs } = self.settings()?;
        let (data, course) = (self.folder.laid_over(&file), self.course.or(file.course.clone()));
        let upload_limit = self.upload_limit.or(file.upload_limit).unwrap_or(Size(16 * MIB));
        let worker_timeout = self
            .worker_timeout
            .or(file.worker_timeout)
            .map_or(service::DEFAULT_WORKER_TIMEOUT, |time| time.0);
        let (nats, assignment) = (self.nats.laid_over(&file)?, self.assignment);
        ensure_confined(assignment.judging.refuses_sandbox())?;
        ensure!(upload_limit.0 <= MAX_UPLOAD.0, "--upload-limit may be at most {MAX_UPLOAD}");
        ensure!(worker_timeout >= Duration::from_secs(1), "--worker-timeout must be 1s or more");
        ensure!(self.worker_timeout.is_none() || nats.is_some(), "--worker-timeout needs --nats");
        ensure!(
            assignment.suite.shard.is_none(),
            "one shard gives no whole marks; for many machines, use --nats"
        );
        ensure!(
            course.is_none() || (assignment.cases.is_none() && assignment.rules.table().due.is_none()),
            "each of a course's assignments has its own cases and deadline; set them in its config.toml"
        );
        let admin_token = token_from_environment()?;
        let is_guessable =
            admin_token.as_ref().is_some_and(|token| token.reveal().len() < MIN_SAFE_TOKEN_LENGTH);
        let secrets =
            nats.iter().flat_map(|nats| nats.files()).chain([&data]).chain(&course).cloned().collect();
        let jobs = assignment.judging.jobs.or(jobs).unwrap_or_default().0;
        let loader = AssignmentLoader { options: assignment, is_a_course: course.is_some(), jobs, secrets };
        let options = ServerOptions {
            data,
            listen: self.listen.or(file.listen.clone()).unwrap_or("127.0.0.1:8080".to_owned()),
            admin_token,
            course: Course::new(course, Box::new(loader)),
            show_token,
            quotas: Quotas {
                upload_bytes: upload_limit.0,
                queue: self.queue_limit.or(file.queue_limit).map_or(10_000, NonZeroU32::get),
                submissions_per_minute: self.rate_limit.or(file.rate_limit).unwrap_or(DEFAULT_RATE),
            },
            jobs,
            cluster: nats.map(|nats| Cluster { nats, worker_timeout }),
        };
        self.daemon.run(&file, |shutdown| {
            if is_guessable {
                tracing::warn!("{TOKEN_VARIABLE} is short enough to guess; give it {MIN_SAFE_TOKEN_LENGTH} or more random characters");
            }
            service::serve(options, shutdown)
        })
    }

    /// A course that is named has its own settings in its folder.
    fn settings(&self) -> anyhow::Result<ServerSettings> {
        let named = &self.assignment.judging.settings;
        let Some(course) = &self.course else { return ServerSettings::read(named.path(), false) };
        let own = Some(course.join(DEFAULT_FILE)).filter(|path| path.exists());
        ServerSettings::read(named.config.clone().or(own).as_deref(), true)
    }
}

fn show_token(token: &Token) -> anyhow::Result<()> {
    print(format_args!("The administrator's token, which is shown only this once: {}\n", token.reveal()))
}

impl Loader for AssignmentLoader {
    fn settings_file(&self) -> Option<PathBuf> {
        self.options.judging.settings.path().map(Path::to_owned)
    }

    fn rules(&self, file: Option<&Path>) -> anyhow::Result<Rules> {
        AssignmentTable { mark: self.options.mark, ..self.options.rules.table() }
            .laid_over(file, self.is_a_course)
    }

    fn settings(&self, file: Option<&Path>) -> anyhow::Result<Settings> {
        let AssignmentOptions { cases, problem, suite, judging, .. } = &self.options;
        judging.settings_in(file, suite.table(cases, *problem), CaseSource::Suite)
    }

    fn edition(&self, settings: &Settings, rules: &Rules, stop: Stop<'_>) -> anyhow::Result<Edition> {
        let options = RunOptions {
            secrets: self.secrets.clone(),
            jobs: self.jobs,
            ..self.options.suite.run_options(settings)?
        };
        let confined = &RunOptions { sandbox: Some(true), ..options.clone() };
        Edition::new(&with_cases(settings, confined, Purpose::Judging, stop)?, options, rules.submitted, stop)
    }
}
