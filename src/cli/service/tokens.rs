use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};

use super::DataFolder;
use crate::cli::print_stderr;
use crate::grade::Roster;
use crate::model::Note;
use crate::render::{self, count};
use crate::service::{Database, IssuedToken, Name};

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
    /// Print a new token for everyone on a roster who has none, as CSV
    #[command(after_help = "Example:\n  docket tokens issue class.csv > tokens.csv")]
    Issue {
        /// A CSV with a `name` column, or one name a line
        roster: PathBuf,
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
        let data = &self.folder.data;
        match self.action {
            Action::Issue { roster: path } => {
                let roster = Roster::read(&path)?;
                let names = Name::all_in(&roster)
                    .with_context(|| format!("cannot read the roster {}", path.display()))?;
                let issued = Database::open_or_create(data)?.issue(&names, false, print_tokens)?;
                let kept = if issued < names.len() {
                    format!("; {} already had one", names.len() - issued)
                } else {
                    String::new()
                };
                let notes = render::notes(&Vec::from_iter(roster.notes.iter().map(Note::info)));
                let tokens = count(issued, "token");
                print_stderr(format_args!("{notes}Issued {tokens} in {}{kept}\n", data.display()));
            }
            Action::Renew { name } => _ = open_checked(data, &name)?.issue(&[name], true, print_tokens)?,
            Action::Revoke { name } => _ = open_checked(data, &name)?.revoke(&name)?,
        }
        Ok(0)
    }
}

/// Opens the database, and fails unless it has this student, so that a typo does not create a new one.
fn open_checked(data: &Path, Name(name): &Name) -> anyhow::Result<Database> {
    let database = Database::open(data)?;
    let students = database.students()?;
    let names = students.iter().map(|student| &*student.name);
    let nearest =
        names.clone().min_by_key(|known| strsim::levenshtein(&known.to_lowercase(), &name.to_lowercase()));
    let hint = nearest.map(|nearest| format!("; the nearest is `{nearest}`")).unwrap_or_default();
    let is_known = names.clone().any(|known| known == name);
    ensure!(is_known, "{} has no such student as `{name}`{hint}", data.display());
    Ok(database)
}

/// Prints the tokens as CSV. Even a closed pipe is an error, since the tokens would be lost.
fn print_tokens(issued: Vec<IssuedToken>) -> anyhow::Result<usize> {
    let mut out = io::stdout().lock();
    let is_file = std::fs::metadata("/dev/stdout").is_ok_and(|file| file.is_file() && file.len() == 0);
    out.write_all(if is_file { render::BYTE_ORDER_MARK } else { b"" })
        .and_then(|()| IssuedToken::write_csv(&issued, &mut out))
        .context("cannot print the tokens, so none was issued")?;
    Ok(issued.len())
}
