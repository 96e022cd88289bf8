use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;

use super::{Daemon, DataFolder, NatsOptions, TOKEN_VARIABLE, ensure_confined, token_from_environment};
use crate::cli::options::with_cases;
use crate::cli::options::{JudgingOptions, SuiteOptions};
use crate::cli::print;
use crate::config::CaseSource;
use crate::model::{MIB, Size, Stop, Submitted, Time};
use crate::options::RunOptions;
use crate::problem::NamedProblem;
use crate::recipes::Purpose;
use crate::service::{self, Cluster, Deadline, Edition, Marking, Policy, Quotas, ServerOptions, Token};

const MAX_UPLOAD: Size = Size(512 * MIB);
const MIN_SAFE_TOKEN_LENGTH: usize = 16;

#[derive(Args)]
#[command(
    after_help = "The administrator's token is DOCKET_TOKEN, or is made and shown at the first start.\n\n\
    Example:\n  docket serve --cases tests --data hw1 --deadline '2027-03-01 18:00'"
)]
pub struct Serve {
    /// The address and the port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: String,
    #[command(flatten)]
    folder: DataFolder,
    /// Which of a student's submissions counts: best or latest
    #[arg(long, value_name = "WHICH", default_value = "best")]
    mark: Policy,
    /// Later submissions are judged, but do not count. A date, or a time such as '2027-03-01 18:00'
    #[arg(long, value_name = "WHEN")]
    deadline: Option<Deadline>,
    /// The largest file that is taken; a bare number means MiB
    #[arg(long, value_name = "SIZE", default_value = "16MiB")]
    upload_limit: Size,
    /// The most submissions that may wait
    #[arg(long, value_name = "N", default_value = "10000")]
    queue_limit: NonZeroU32,
    /// The most submissions that a student may send in a minute
    #[arg(long, value_name = "N", default_value = "10")]
    rate_limit: NonZeroU32,
    #[command(flatten)]
    daemon: Daemon,
    #[command(flatten)]
    assignment: AssignmentOptions,
    #[command(flatten)]
    nats: NatsOptions,
    /// How long a worker may be silent before its job goes to another
    #[arg(long, value_name = "TIME", default_value = "10s", requires = "nats")]
    worker_timeout: Time,
}

#[derive(Args)]
struct AssignmentOptions {
    /// The folder or zip of cases, or a problem package [default: cases]
    #[arg(long, value_name = "CASES")]
    cases: Option<PathBuf>,
    /// Take only `programs`, or only `outputs` [default: whichever each submission holds]
    #[arg(long, value_name = "KIND")]
    submitted: Option<Submitted>,
    /// The built-in problem that the cases are of: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
}

impl Serve {
    pub fn execute(self) -> anyhow::Result<u8> {
        let Self { listen, folder: DataFolder { data }, assignment, .. } = self;
        let Time(worker_timeout) = self.worker_timeout;
        ensure_confined(assignment.judging.refuses_sandbox())?;
        ensure!(self.upload_limit.0 <= MAX_UPLOAD.0, "--upload-limit may be at most {MAX_UPLOAD}");
        ensure!(worker_timeout >= Duration::from_secs(1), "--worker-timeout must be 1s or more");
        let admin_token = token_from_environment()?;
        let nats = self.nats.config();
        let is_guessable =
            admin_token.as_ref().is_some_and(|token| token.reveal().len() < MIN_SAFE_TOKEN_LENGTH);
        let secrets: Vec<PathBuf> =
            nats.iter().flat_map(|nats| nats.files()).chain([&data]).cloned().collect();
        let options = ServerOptions {
            data,
            listen,
            admin_token,
            load: Box::new(move |stop| assignment.load(&secrets, stop)),
            show_token,
            marking: Marking { policy: self.mark, deadline: self.deadline, skips_unjudged: false },
            quotas: Quotas {
                upload_bytes: self.upload_limit.0,
                queue: self.queue_limit.get(),
                submissions_per_minute: self.rate_limit,
            },
            cluster: nats.map(|nats| Cluster { nats, worker_timeout }),
        };
        self.daemon.run(|shutdown| {
            if is_guessable {
                tracing::warn!("{TOKEN_VARIABLE} is short enough to guess; give it {MIN_SAFE_TOKEN_LENGTH} or more random characters");
            }
            service::serve(options, shutdown)
        })
    }
}

fn show_token(token: &Token) -> anyhow::Result<()> {
    print(format_args!("The administrator's token, which is shown only this once: {}\n", token.reveal()))
}

impl AssignmentOptions {
    fn load(&self, secrets: &[PathBuf], stop: Stop<'_>) -> anyhow::Result<Edition> {
        let settings =
            self.judging.settings(self.suite.table(&self.cases, self.problem), CaseSource::Suite)?;
        let options = RunOptions { secrets: secrets.into(), ..self.suite.run_options(&settings)? };
        ensure!(self.suite.shard.is_none(), "one shard gives no whole marks; for many machines, use --nats");
        let confined = &RunOptions { sandbox: Some(true), ..options.clone() };
        Edition::new(&with_cases(&settings, confined, Purpose::Judging, stop)?, options, self.submitted, stop)
    }
}
