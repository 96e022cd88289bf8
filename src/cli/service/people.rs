use anyhow::ensure;
use clap::{Args, Subcommand};

use super::DataFolder;
use crate::cli::print;
use crate::grade::Identifier;
use crate::model::printable;
use crate::render::{Table, count};
use crate::service::{ADMINISTRATOR, Database, Name};

#[derive(Args)]
#[command(after_help = "Example:\n  docket people list --data term")]
pub struct People {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    folder: DataFolder,
}

#[derive(Subcommand)]
enum Action {
    /// Print everyone, with their ids and the state of their token
    #[command(after_help = "Example:\n  docket people list")]
    List,
    /// Change a person's name. A roster that has the old one still finds them
    #[command(after_help = "Example:\n  docket people rename s01 s10")]
    Rename { name: Name, new_name: Name },
    /// Give a person an id or an address, in place of any that they have under that heading
    #[command(after_help = "Example:\n  docket people identify s01 id 20271234")]
    Identify { name: Name, heading: String, value: String },
    /// Make two people one, who has the work of both, and the second's name and token
    #[command(after_help = "Example:\n  docket people merge S01 s01")]
    Merge { name: Name, into: Name },
    /// Remove a person, with all their submissions and marks
    #[command(after_help = "Example:\n  docket people remove s01")]
    Remove {
        name: Name,
        /// Remove them even if they have submissions
        #[arg(long)]
        yes: bool,
    },
}

impl People {
    pub fn execute(self) -> anyhow::Result<u8> {
        let database = Database::open(&self.folder.path()?)?;
        let id_of = |name| database.known_person(name).map(|person| person.id);
        match &self.action {
            Action::List => list(&database)?,
            Action::Rename { name, new_name } => {
                database.edit_person(id_of(name)?, Some(new_name.clone()), None, ADMINISTRATOR)?
            }
            Action::Identify { name, heading, value } => {
                let (person, new) = (database.known_person(name)?, Identifier::of(heading, value));
                let kept = person
                    .identity
                    .identifiers
                    .into_iter()
                    .filter(|old| new.as_ref().is_none_or(|new| new.kind != old.kind));
                database.edit_person(
                    person.id,
                    None,
                    Some(kept.chain(new.clone()).collect()),
                    ADMINISTRATOR,
                )?;
            }
            Action::Merge { name, into } => {
                database.merge_people(id_of(name)?, id_of(into)?, ADMINISTRATOR)?
            }
            Action::Remove { name, yes } => {
                let person = database.known_person(name)?;
                let work = count(person.submissions as usize, "submission");
                ensure!(
                    *yes || person.submissions == 0,
                    "{} has {work}, which would be lost; give --yes, or only revoke the token",
                    person.name()
                );
                database.remove_person(person.id, ADMINISTRATOR)?;
            }
        }
        Ok(0)
    }
}

fn list(database: &Database) -> anyhow::Result<()> {
    let mut table = Table::new(["Name", "Ids", "Role", "Token", "Submissions"], 4);
    for person in database.people()? {
        let ids = Vec::from_iter(person.identity.identifiers.iter().map(|id| &*id.value)).join(", ");
        let role = if person.is_assistant { "assistant" } else { "student" };
        let token = match (&person.token_id, person.is_listed) {
            (Some(_), _) => "active",
            (None, true) => "revoked",
            (None, false) => "none",
        };
        table.row([person.name(), &ids, role, token, &person.submissions.to_string()].map(printable));
    }
    print(table)
}
