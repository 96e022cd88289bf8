use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::Args;

use super::{TOKEN_VARIABLE, token_from_environment};
use crate::cli::{COULD_NOT_JUDGE, FAILED, print, print_stderr};
use crate::model::printable;
use crate::render::{Destination, Feedback, Progress, tally};
use crate::service::client::Client;
use crate::service::{SubmissionView, Token};

const POLL_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(after_help = "Your token is read from DOCKET_TOKEN, or asked for.\n\n\
    Example:\n  docket submit main.py --server https://judge.example.org")]
pub struct Submit {
    /// A source file, a zip, or a folder to send as a zip
    file: PathBuf,
    /// The service's address
    #[arg(long, value_name = "URL", env = "DOCKET_SERVER", default_value = "http://127.0.0.1:8080")]
    server: String,
    /// The assignment, if the server has a course
    #[arg(short, long, value_name = "NAME")]
    assignment: Option<String>,
    /// Whose submission it is, if the administrator sends it
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Stop as soon as the server has it
    #[arg(long, conflicts_with = "json")]
    no_wait: bool,
    /// Write the server's answer to this file; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Leave nothing out of the feedback
    #[arg(short, long)]
    verbose: bool,
}

impl Submit {
    /// Submits and waits. Ctrl-C is not caught, since the server goes on judging without the client.
    pub fn execute(&self) -> anyhow::Result<u8> {
        self.file.metadata().with_context(|| format!("cannot submit {}", self.file.display()))?;
        let check = |path| Destination::check(path, [&self.file].into_iter());
        let json = self.json.as_deref().map(check).transpose()?;
        let print_message = |text: String| {
            if json == Some(Destination::StandardOutput) {
                print_stderr(text);
                Ok(())
            } else {
                print(text)
            }
        };
        let token = token_from_environment()?.map_or_else(ask_for_token, Ok)?;
        let client = Client::new(&self.server, token)?;
        let id = {
            let progress = Progress::without_bars();
            client.submit(&self.file, self.assignment.as_deref(), self.name.as_deref(), &|text| {
                progress.set_status(text)
            })?
        };
        print_message(format!("Submitted {} as number {id}\n", printable(&self.file.to_string_lossy())))?;
        if self.no_wait {
            return Ok(0);
        }
        let view = wait(&client, id).with_context(|| {
            format!("submission {id} is safe with the server, but its verdict did not come")
        })?;
        let run = view.run.as_ref().context("the server gave no result")?;
        let feedback = Feedback {
            run,
            hidden: &view.hidden,
            obstacle: view.obstacle.as_deref(),
            is_held_back: view.brief.held_back && view.obstacle.is_none(),
            verbose: self.verbose,
        };
        print_message(feedback.to_string())?;
        if let Some(json) = json {
            json.write(|out| {
                serde_json::to_writer(&mut *out, &view).map_err(Into::into).and_then(|()| writeln!(out))
            })?;
        }
        Ok(match run.verdict {
            // Every case may be hidden, and then nothing is known yet.
            _ if feedback.is_held_back && run.cases.is_empty() => 0,
            verdict if !verdict.is_conclusive() => COULD_NOT_JUDGE,
            verdict if verdict.is_failure() => FAILED,
            _ => 0,
        })
    }
}

fn wait(client: &Client, id: i64) -> anyhow::Result<SubmissionView> {
    let progress = Progress::without_bars();
    loop {
        let view = client.submission(id, &|text| progress.set_status(text))?;
        progress.set_status(match (&view.progress, view.ahead) {
            (Some(so_far), _) if so_far.cases.len() < so_far.total => {
                let verdicts =
                    tally(so_far.cases.iter().map(|case| case.verdict), |verdict| verdict.to_string());
                format!("Judging: {} of {} cases  {verdicts}", so_far.cases.len(), so_far.total)
            }
            (None, _) if view.paused && view.run.is_none() => {
                bail!("judging waits until the teacher has fixed the assignment; look on the page later")
            }
            (None, Some(ahead)) => format!("Queued, with {ahead} ahead"),
            (None, None) if view.run.is_some() => return Ok(view),
            _ => "Judging".to_owned(),
        });
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn ask_for_token() -> anyhow::Result<Token> {
    let is_interactive = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    ensure!(is_interactive, "there is no token; put the one that your teacher gave you in {TOKEN_VARIABLE}");
    print_stderr("Token: ");
    console::Term::stderr().read_secure_line()?.parse()
}
