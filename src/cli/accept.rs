use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, bail};
use clap::Args;

use super::interrupt::Interrupt;
use super::options::{JudgingOptions, StrategyOptions, SuiteOptions, with_time_limit};
use super::{COULD_NOT_JUDGE, FAILED, print, print_error, print_stderr};
use crate::config::CaseSource;
use crate::judge::Setup;
use crate::model::{Proposal, Stop, Verdict};
use crate::options::RunOptions;
use crate::regress::{propose, write_answer};
use crate::render::{Progress, ProposalSummary, count};
use crate::suite::Suite;

#[derive(Args)]
#[command(after_help = "Example:\n  docket accept tests -s right.cpp --filter 'new/*'")]
pub struct Accept {
    /// The folder of cases, or a problem package [default: cases]
    cases: Option<PathBuf>,
    /// Write the answers without asking
    #[arg(short, long)]
    yes: bool,
    /// Show every difference
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    strategies: StrategyOptions,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
}

impl Accept {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let settings = self
            .judging
            .settings(self.suite.table(&self.cases, self.strategies.problem), CaseSource::Suite)?;
        let strategies = self.strategies.resolve(&settings)?.strategies;
        let [strategy] = &strategies[..] else {
            bail!("only one strategy can give the answers; choose it with -s")
        };
        let options = &RunOptions { digests: false, ..self.suite.run_options(&settings)? };
        let suite = &Suite::find(&settings.problem, &options.selection, &stop)?;
        let problem = &with_time_limit(&settings.problem, options, &stop)?;
        let drafts = tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR")?;
        let progress = Progress::new(&strategies, suite.cases.len());
        let setup = Setup { problem, options, suite };
        let proposal = propose(setup, strategy, drafts.path(), &|event| progress.observe(event), &stop)?;
        drop(progress);

        if !stop() {
            print(ProposalSummary { proposal: &proposal, verbose: self.verbose })?;
        }
        let answers = count(proposal.changes.len(), "answer");
        let is_agreed =
            proposal.changes.is_empty() || self.yes || confirm(&format!("Write {answers}?"), &stop);
        if let Some(code) = interrupt.exit_code() {
            return print("Interrupted: nothing was written\n").map(|()| code);
        }
        let written = proposal.changes.iter().filter(|_| is_agreed).map(write_answer);
        let errors = Vec::from_iter(written.filter_map(Result::err));
        errors.iter().for_each(print_error);
        let done = match is_agreed {
            true => format!("Wrote {}", count(proposal.changes.len() - errors.len(), "answer")),
            false => format!("Wrote nothing; --yes writes {answers}"),
        };
        print(format_args!("{done}{}\n", others(&proposal)))?;
        let has_error =
            !errors.is_empty() || proposal.refused.iter().any(|case| case.verdict == Verdict::JudgeError);
        Ok(if has_error {
            COULD_NOT_JUDGE
        } else if is_agreed && proposal.refused.is_empty() {
            0
        } else {
            FAILED
        })
    }
}

fn others(Proposal { unchanged, refused, .. }: &Proposal) -> String {
    let counts = [(*unchanged, "already passed"), (refused.len(), "gave no output to accept")];
    let counts = counts.into_iter().filter(|&(cases, _)| cases > 0);
    counts.map(|(cases, what)| format!(". {} {what}", count(cases, "case"))).collect()
}

/// Asks at the terminal. Without one, the answer is no.
fn confirm(question: &str, stop: Stop<'_>) -> bool {
    if stop() || !io::stdin().is_terminal() {
        return false;
    }
    print_stderr(format_args!("{question} [y/N] "));
    // A signal does not end a read, so that has a thread of its own.
    let (sender, replies) = mpsc::channel();
    std::thread::spawn(move || {
        sender.send(io::stdin().lines().next().and_then(Result::ok).unwrap_or_default())
    });
    loop {
        match replies.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) if !stop() => {}
            reply => return reply.is_ok_and(|reply| ["y", "yes"].contains(&&*reply.trim().to_lowercase())),
        }
    }
}
