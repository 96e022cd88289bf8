//! Students and assistants. Each is stored once, under an id, with every name and id that a roster has given them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, ensure};
use rusqlite::{Connection, Row, params};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::changes::{self, Subject};
use super::{Database, adjustments, submissions};
use crate::grade::{Identifier, Identity};
use crate::model::{SharedSort, printable};

const MAX_CHARS: usize = 200;

pub type PersonId = i64;

/// A name is normalised to NFC, so that it is the same whatever system typed it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub String);

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name: String = text.trim().nfc().collect();
        if name.is_empty() || name.chars().count() > MAX_CHARS || name.contains(char::is_control) {
            let name = printable(&name);
            return Err(format!("`{name:.40}` is not a name; give 1 to {MAX_CHARS} characters on one line"));
        }
        Ok(Self(name))
    }
}

/// This error means that a request cannot be met, through no fault of the server's.
#[derive(Debug)]
pub enum Refusal {
    Unknown(String),
    Conflict(String),
    Invalid(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unknown(cause) | Self::Conflict(cause) | Self::Invalid(cause)) = self;
        f.write_str(cause)
    }
}

impl std::error::Error for Refusal {}

#[derive(Serialize)]
pub struct Person {
    pub id: PersonId,
    #[serde(flatten)]
    pub identity: Identity,
    pub is_assistant: bool,
    /// Someone who has only been submitted for is not listed. Someone who is listed and has no token has had it revoked.
    pub is_listed: bool,
    /// This tells one token from the next, and gives nothing of either.
    pub token_id: Option<String>,
    pub submissions: u32,
}

impl Person {
    pub fn name(&self) -> &str {
        &self.identity.name
    }
}

pub(super) fn select(
    connection: &Connection,
    rest: &str,
    values: impl rusqlite::Params,
) -> anyhow::Result<Vec<Person>> {
    let columns = "id, name, other_names, identifiers, is_assistant, place IS NOT NULL, nullif(lower(substr(hex(token_hash), 1, 8)), ''),
                   (SELECT count(*) FROM submissions WHERE person = people.id)";
    let person = |row: &Row<'_>| {
        let (identity, is_assistant, is_listed) = (identity(row)?, row.get(4)?, row.get(5)?);
        anyhow::Ok(Person {
            id: row.get(0)?,
            identity,
            is_assistant,
            is_listed,
            token_id: row.get(6)?,
            submissions: row.get(7)?,
        })
    };
    connection
        .prepare_cached(&format!("SELECT {columns} FROM people {rest}"))?
        .query_and_then(values, person)?
        .collect()
}

/// Reads the three columns that follow a person's id.
pub(super) fn identity(row: &Row<'_>) -> anyhow::Result<Identity> {
    Ok(Identity {
        name: row.get(1)?,
        other_names: serde_json::from_str(&row.get::<_, String>(2)?)?,
        identifiers: serde_json::from_str(&row.get::<_, String>(3)?)?,
    })
}

/// Finds a person by their name, or else by the only other spelling or former name that fits.
pub(super) fn called(connection: &Connection, name: &str) -> anyhow::Result<Option<Person>> {
    if let Some(person) = select(connection, "WHERE name = ?", [name])?.pop() {
        return Ok(Some(person));
    }
    let (mut all, wanted) = (select(connection, "", [])?, name.to_lowercase());
    all.retain(|Person { identity, .. }| {
        identity.other_names.iter().chain([&identity.name]).any(|own| own.to_lowercase() == wanted)
    });
    let names = Vec::from_iter(all.iter().map(Person::name)).join(" or ");
    ensure!(all.len() < 2, Refusal::Conflict(format!("`{name}` could be {names}; give one of those")));
    Ok(all.pop())
}

fn with_id(connection: &Connection, id: PersonId) -> anyhow::Result<Person> {
    select(connection, "WHERE id = ?", [id])?
        .pop()
        .context(Refusal::Unknown("there is no such person".to_owned()))
}

/// Adds a person, who gets a number after their name if someone else has it.
pub(super) fn add(connection: &Connection, identity: &Identity) -> anyhow::Result<Person> {
    let name = &identity.name;
    let with_id = identity.identifiers.first().map(|id| format!("{name} ({})", id.value));
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    for name in [name.clone()].into_iter().chain(with_id).chain(numbered) {
        if connection.prepare_cached("INSERT OR IGNORE INTO people (name) VALUES (?)")?.execute([&name])? == 1
        {
            let (id, mut own) = (connection.last_insert_rowid(), Identity { name, ..Identity::default() });
            own.absorb(identity);
            return store(connection, id, &own).and_then(|()| self::with_id(connection, id));
        }
    }
    unreachable!("there are more numbers than people")
}

pub(super) fn store(connection: &Connection, id: PersonId, identity: &Identity) -> anyhow::Result<()> {
    let lists =
        [serde_json::to_string(&identity.other_names)?, serde_json::to_string(&identity.identifiers)?];
    let update = "UPDATE people SET name = ?, other_names = ?, identifiers = ? WHERE id = ?";
    Ok(connection
        .prepare_cached(update)?
        .execute(params![identity.name, lists[0], lists[1], id])
        .map(drop)?)
}

impl Database {
    /// Lists those on the rosters in their order, and then by name anyone else who has a submission.
    pub fn people(&self) -> anyhow::Result<Vec<Person>> {
        let all = self.read(|connection| select(connection, "ORDER BY place", []))?;
        let (listed, mut others): (Vec<_>, Vec<_>) = all.into_iter().partition(|person| person.is_listed);
        others.retain(|person| person.submissions > 0);
        others.order_by(|a, b| alphanumeric_sort::compare_str(a.name(), b.name()));
        Ok(listed.into_iter().chain(others).collect())
    }

    pub fn students(&self) -> anyhow::Result<Vec<Person>> {
        Ok(self.people()?.into_iter().filter(|person| !person.is_assistant).collect())
    }

    pub fn person_called(&self, Name(name): &Name) -> anyhow::Result<Option<Person>> {
        self.read(|connection| called(connection, name))
    }

    /// Finds a person, or fails with the nearest name, so that a typo makes nobody new.
    pub fn known_person(&self, name: &Name) -> anyhow::Result<Person> {
        if let Some(person) = self.person_called(name)? {
            return Ok(person);
        }
        let distance =
            |person: &Person| strsim::levenshtein(&person.name().to_lowercase(), &name.0.to_lowercase());
        let nearest = self.people()?.into_iter().min_by_key(distance);
        let hint =
            nearest.map(|nearest| format!("; the nearest is `{}`", nearest.name())).unwrap_or_default();
        Err(Refusal::Unknown(format!("there is no such student as `{}`{hint}", name.0)).into())
    }

    pub fn person_called_or_new(&self, name: &Name) -> anyhow::Result<Person> {
        let new = Identity { name: name.0.clone(), ..Identity::default() };
        let add = || {
            self.write(|transaction| called(transaction, &name.0)?.map_or_else(|| add(transaction, &new), Ok))
        };
        self.person_called(name)?.map_or_else(add, Ok)
    }

    /// Changes a person's name or ids. They keep the old name too, so that an old roster still finds them.
    pub fn edit_person(
        &self,
        id: PersonId,
        name: Option<Name>,
        identifiers: Option<Vec<Identifier>>,
        by: &str,
    ) -> anyhow::Result<()> {
        self.write(|transaction| {
            let (old, subject) =
                (with_id(transaction, id)?.identity, Subject { assignment: None, person: Some(id) });
            let mut new =
                Identity { name: name.map_or(old.name.clone(), |name| name.0), ..Identity::default() };
            let is_taken = new.name != old.name
                && select(transaction, "WHERE id != ?", [id])?
                    .iter()
                    .any(|other| other.name().to_lowercase() == new.name.to_lowercase());
            ensure!(
                !is_taken,
                Refusal::Conflict(format!(
                    "someone is called {} already; if they are one person, merge them",
                    new.name
                ))
            );
            new.absorb(&old);
            new.identifiers = identifiers.unwrap_or(new.identifiers);
            if new.name != old.name {
                changes::record(transaction, by, subject, &format!("renamed {} to {}", old.name, new.name))?;
            }
            if new.identifiers != old.identifiers {
                changes::record(transaction, by, subject, "changed the ids")?;
            }
            store(transaction, id, &new)
        })
    }

    /// Makes two people one, who has the work of both. `into` keeps their name, and their token if they are listed.
    pub fn merge_people(&self, from: PersonId, into: PersonId, by: &str) -> anyhow::Result<()> {
        self.write(|transaction| {
            let (gone, mut kept) = (with_id(transaction, from)?, with_id(transaction, into)?);
            ensure!(from != into, Refusal::Invalid("give two different people to merge".to_owned()));
            let roles = "one is a student and the other an assistant, so they cannot be merged";
            ensure!(gone.is_assistant == kept.is_assistant, Refusal::Conflict(roles.to_owned()));
            adjustments::merge(transaction, from, into)?;
            transaction.execute(
                "UPDATE submissions SET person = ?, idempotency_key = NULL WHERE person = ?",
                [into, from],
            )?;
            transaction.execute("UPDATE changes SET person = ? WHERE person = ?", [into, from])?;
            transaction.execute("DELETE FROM adjustments WHERE person = ?", [from])?;
            let remove = "DELETE FROM people WHERE id = ? RETURNING place, token_hash";
            let (place, token): (Option<i64>, Option<Vec<u8>>) =
                transaction.query_row(remove, [from], |row| row.try_into())?;
            let inherit = "UPDATE people SET place = ?, token_hash = ? WHERE id = ? AND place IS NULL";
            transaction.execute(inherit, params![place, token, into])?;
            kept.identity.absorb(&gone.identity);
            store(transaction, into, &kept.identity)?;
            let text = format!("merged {} into {}", gone.name(), kept.name());
            changes::record(transaction, by, Subject { assignment: None, person: Some(into) }, &text)
        })
    }

    /// Removes a person, with all their submissions and marks.
    pub fn remove_person(&self, id: PersonId, by: &str) -> anyhow::Result<()> {
        self.write(|transaction| {
            let person = with_id(transaction, id)?;
            submissions::delete(transaction, "person", id)?;
            for table in ["adjustments WHERE person", "changes WHERE person", "people WHERE id"] {
                transaction.execute(&format!("DELETE FROM {table} = ?"), [id])?;
            }
            let text =
                format!("removed {}, whose submissions numbered {}", person.name(), person.submissions);
            changes::record(transaction, by, Subject::default(), &text)
        })
    }
}
