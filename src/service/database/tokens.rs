//! Tokens, and the rosters that they are issued from. Only their hashes are kept.

use std::collections::HashSet;

use anyhow::ensure;
use rusqlite::{Connection, OptionalExtension, params};

use super::changes::{self, Subject};
use super::{Database, Name, Person, PersonId, Refusal, people};
use crate::grade::Roster;
use crate::model::Note;
use crate::service::Token;

pub struct IssuedToken {
    pub name: String,
    pub token: Token,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TokenOwner {
    pub id: PersonId,
    pub name: String,
    pub is_assistant: bool,
}

/// An enrolment is what came of one roster.
#[derive(Default)]
pub struct Enrolment {
    pub issued: Vec<IssuedToken>,
    /// This many people had a token already.
    pub kept: usize,
    pub notes: Vec<Note>,
}

impl IssuedToken {
    pub fn write_csv(all: &[Self], out: &mut dyn std::io::Write) -> std::io::Result<()> {
        crate::render::tokens(all.iter().map(|issued| (&*issued.name, issued.token.reveal())), out)
    }
}

impl Database {
    /// Returns the hash of the administrator's token. If there is none, makes one, and keeps it only if `show` succeeds.
    pub fn admin_token(
        &self,
        show: impl FnOnce(&Token) -> anyhow::Result<()>,
    ) -> anyhow::Result<blake3::Hash> {
        self.write(|transaction| {
            let known: Option<[u8; 32]> =
                transaction.query_row("SELECT admin_token_hash FROM server", [], |row| row.get(0))?;
            if let Some(hash) = known {
                return Ok(hash.into());
            }
            let token = Token::random()?;
            transaction.execute("UPDATE server SET admin_token_hash = ?", [token.hash().as_bytes()])?;
            show(&token).map(|()| token.hash())
        })
    }

    pub fn token_owner(&self, token: &Token) -> anyhow::Result<Option<TokenOwner>> {
        let owner = |row: &rusqlite::Row<'_>| {
            Ok(TokenOwner { id: row.get(0)?, name: row.get(1)?, is_assistant: row.get(2)? })
        };
        self.read(|connection| {
            let mut query = connection
                .prepare_cached("SELECT id, name, is_assistant FROM people WHERE token_hash = ?")?;
            Ok(query.query_row([token.hash().as_bytes()], owner).optional()?)
        })
    }

    /// Stores a roster's people, and issues a token to each who has never had one. Nothing is kept unless `deliver` succeeds.
    pub fn enrol<T>(
        &self,
        roster: &Roster,
        as_assistants: bool,
        deliver: impl FnOnce(Enrolment) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        ensure_usable_names(roster)?;
        self.write(|transaction| {
            let known = people::select(transaction, "", [])?;
            let mut enrolment =
                Enrolment { notes: roster.notes.iter().map(Note::info).collect(), ..Enrolment::default() };
            let [mut revoked, mut respelled, mut namesakes, mut other_role] = [const { Vec::new() }; 4];
            for one in roster.identify(&Vec::from_iter(known.iter().map(|person| &person.identity)), false) {
                let name = &one.identity.name;
                match &Vec::from_iter(one.candidates.iter().map(|&index| &known[index]))[..] {
                    [] => {
                        let person = people::add(transaction, &one.identity)?;
                        namesakes.extend((person.name() != name).then(|| person.name().to_owned()));
                        enrolment.issued.push(issue(transaction, &person, as_assistants)?);
                    }
                    [person] if one.is_sure && person.is_assistant != as_assistants => {
                        other_role.push(name.clone())
                    }
                    [person] if one.is_sure => {
                        let mut identity = person.identity.clone();
                        identity.absorb(&one.identity);
                        people::store(transaction, person.id, &identity)?;
                        respelled
                            .extend((person.name() != name).then(|| format!("{name} as {}", person.name())));
                        match person {
                            Person { token_id: Some(_), .. } => enrolment.kept += 1,
                            Person { is_listed: true, .. } => revoked.push(name.clone()),
                            _ => enrolment.issued.push(issue(transaction, person, as_assistants)?),
                        }
                    }
                    others => {
                        let others = Vec::from_iter(others.iter().map(|person| person.name())).join(" or ");
                        let fix = "give the stored person their id or their name, and then the roster again";
                        enrolment.notes.push(Note::warning(format!(
                            "left out {name}, who may or may not be the stored {others}; {fix}"
                        )));
                    }
                }
            }
            let notes = [
                (Note::info("still revoked, until they are given a new token by name"), revoked),
                (Note::info("recognised"), respelled),
                (
                    Note::warning(
                        "added as new, since their ids are not their namesakes'; merge any who are not",
                    ),
                    namesakes,
                ),
                (
                    Note::warning("left as they are, since nobody is both a student and an assistant"),
                    other_role,
                ),
            ];
            enrolment.notes.extend(notes.into_iter().filter_map(|(note, names)| note.about(&names)));
            deliver(enrolment)
        })
    }

    /// Issues a token in place of any that the person has. It is not kept unless `deliver` succeeds.
    pub fn renew<T>(
        &self,
        person: &Person,
        deliver: impl FnOnce(IssuedToken) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.write(|transaction| deliver(issue(transaction, person, person.is_assistant)?))
    }

    pub fn revoke(&self, person: PersonId, by: &str) -> anyhow::Result<()> {
        self.write(|transaction| {
            transaction.execute("UPDATE people SET token_hash = NULL WHERE id = ?", [person])?;
            changes::record(
                transaction,
                by,
                Subject { assignment: None, person: Some(person) },
                "revoked the token",
            )
        })
    }
}

fn issue(connection: &Connection, person: &Person, is_assistant: bool) -> anyhow::Result<IssuedToken> {
    let token = Token::random()?;
    let update = "UPDATE people SET token_hash = ?, is_assistant = ?,
                  place = coalesce(place, (SELECT coalesce(max(place), 0) + 1 FROM people)) WHERE id = ?";
    connection.prepare_cached(update)?.execute(params![token.hash().as_bytes(), is_assistant, person.id])?;
    Ok(IssuedToken { name: person.name().to_owned(), token })
}

fn ensure_usable_names(roster: &Roster) -> anyhow::Result<()> {
    let mut seen = HashSet::new();
    for index in 0..roster.people.len() {
        let Name(name) = roster.name_of(index).parse().map_err(Refusal::Invalid)?;
        let refusal = Refusal::Invalid(format!("two people are called {name}; give each their own `id`"));
        ensure!(seen.insert(name), refusal);
    }
    Ok(())
}
