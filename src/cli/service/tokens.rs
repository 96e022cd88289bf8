use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, Subcommand};

use super::DataFolder;
use crate::cli::print_stderr;
use crate::grade::Roster;
use crate::render::{self, count};
use crate::service::{ADMINISTRATOR, Database, Enrolment, IssuedToken, Name};

#[derive(Args)]
#[command(after_help = "Example:\n  docket tokens issue class.csv --data hw1 > tokens.csv")]
pub struct Tokens {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    folder: DataFolder,
}

#[derive(Subcommand)]
enum Action {
    /// Print a new token for everyone on a roster who has never had one, as CSV
    #[command(after_help = "Example:\n  docket tokens issue class.csv > tokens.csv")]
    Issue {
        /// A CSV with a `name` column, or one name a line
        roster: PathBuf,
        /// The roster is of assistants, who read everything and adjust marks
        #[arg(long)]
        assistants: bool,
    },
    /// Print a new token for one student, in place of any that they have
    #[command(after_help = "Example:\n  docket tokens renew s01")]
    Renew { name: Name },
    /// Make a student's token useless. Their submissions and their mark stay.
    #[command(after_help = "Example:\n  docket tokens revoke s01")]
    Revoke { name: Name },
}

impl Tokens {
    pub fn execute(self) -> anyhow::Result<u8> {
        let data = &self.folder.path()?;
        match self.action {
            Action::Issue { roster: path, assistants } => {
                let roster = Roster::read(&path)?;
                let deliver = |enrolment: Enrolment| print_tokens(&enrolment.issued).map(|()| enrolment);
                let enrolment = Database::open_or_create(data)?.enrol(&roster, assistants, deliver);
                let Enrolment { issued, kept, notes } =
                    enrolment.with_context(|| format!("cannot use the roster {}", path.display()))?;
                let kept = if kept > 0 { format!("; {kept} already had one") } else { String::new() };
                let (notes, tokens) = (render::notes(&notes), count(issued.len(), "token"));
                print_stderr(format_args!("{notes}Issued {tokens} in {}{kept}\n", data.display()));
            }
            Action::Renew { name } => {
                let database = Database::open(data)?;
                database.renew(&database.known_person(&name)?, |issued| print_tokens(&[issued]))?;
            }
            Action::Revoke { name } => {
                let database = Database::open(data)?;
                database.revoke(database.known_person(&name)?.id, ADMINISTRATOR)?;
            }
        }
        Ok(0)
    }
}

/// Prints the tokens as CSV. Even a closed pipe is an error, since the tokens would be lost.
fn print_tokens(issued: &[IssuedToken]) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    let is_file = std::fs::metadata("/dev/stdout").is_ok_and(|file| file.is_file() && file.len() == 0);
    out.write_all(if is_file { render::BYTE_ORDER_MARK } else { b"" })
        .and_then(|()| IssuedToken::write_csv(issued, &mut out))
        .context("cannot print the tokens, so none was issued")
}
