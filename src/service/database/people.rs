//! Students and their tokens. Only the hashes of tokens are kept.

use std::str::FromStr;

use anyhow::ensure;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::Database;
use crate::grade::Roster;
use crate::model::printable;
use crate::service::Token;

const MAX_CHARS: usize = 200;

/// A student's name is normalised to NFC, so that it is the same whatever system typed it.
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

#[derive(Serialize)]
pub struct Student {
    pub name: String,
    pub has_token: bool,
    pub submissions: u32,
}

pub struct IssuedToken {
    pub name: String,
    pub token: Token,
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

    pub fn token_owner(&self, token: &Token) -> anyhow::Result<Option<Name>> {
        self.read(|connection| {
            let mut query = connection.prepare_cached("SELECT name FROM students WHERE token_hash = ?")?;
            Ok(query.query_row([token.hash().as_bytes()], |row| row.get(0).map(Name)).optional()?)
        })
    }

    pub fn students(&self) -> anyhow::Result<Vec<Student>> {
        self.read(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT name, token_hash IS NOT NULL, (SELECT count(*) FROM submissions WHERE name = students.name)
                 FROM students ORDER BY place",
            )?;
            let student = |row: &rusqlite::Row<'_>| Ok(Student { name: row.get(0)?, has_token: row.get(1)?, submissions: row.get(2)? });
            Ok(query.query_map([], student)?.collect::<Result<_, _>>()?)
        })
    }

    /// Issues a token to each of these students who has none or, with `replaces`, to all of them.
    /// None is kept unless `deliver` succeeds.
    pub fn issue<T>(
        &self,
        names: &[Name],
        replaces: bool,
        deliver: impl FnOnce(Vec<IssuedToken>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.write(|transaction| {
            let mut statement = transaction.prepare(
                "INSERT INTO students (name, token_hash) VALUES (?1, ?2)
                 ON CONFLICT (name) DO UPDATE SET token_hash = ?2 WHERE token_hash IS NULL OR ?3",
            )?;
            let mut issued = Vec::new();
            for Name(name) in names {
                let token = Token::random()?;
                if statement.execute(params![name, token.hash().as_bytes(), replaces])? == 1 {
                    issued.push(IssuedToken { name: name.clone(), token });
                }
            }
            deliver(issued)
        })
    }

    /// Revokes a student's token, and returns whether there is such a student.
    pub fn revoke(&self, Name(name): &Name) -> anyhow::Result<bool> {
        Ok(self.execute("UPDATE students SET token_hash = NULL WHERE name = ?", params![name])? == 1)
    }
}

impl Name {
    pub fn all_in(roster: &Roster) -> anyhow::Result<Vec<Self>> {
        let names = (0..roster.people.len()).map(|index| roster.name_of(index).parse());
        let names: Vec<Self> = names.collect::<Result<_, String>>().map_err(anyhow::Error::msg)?;
        let mut seen = std::collections::HashSet::new();
        for name in &names {
            ensure!(seen.insert(name), "two people are called {}; give each their own `id`", name.0);
        }
        Ok(names)
    }
}
