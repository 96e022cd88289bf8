//! Who may submit. Only the hashes of tokens are kept.

use std::str::FromStr;

use anyhow::ensure;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::Database;
use crate::grade::Roster;
use crate::model::printable;
use crate::service::Token;

const LONGEST_NAME: usize = 200;

/// A student's name, in one spelling whatever system typed it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub String);

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name: String = text.trim().nfc().collect();
        if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(format!(
                "`{:.40}` is not a name; give 1 to {LONGEST_NAME} characters on one line",
                printable(&name)
            ));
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

pub struct Issued {
    pub name: String,
    pub token: Token,
}

impl Issued {
    pub fn row(&self) -> (&str, &str) {
        (&self.name, self.token.reveal())
    }
}

impl Database {
    /// Makes one if there is none, and keeps it only once `show` has shown it.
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

    pub fn holder_of(&self, token: &Token) -> anyhow::Result<Option<Name>> {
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

    /// Gives a token to each of these who has none or, if it `replaces`, to all of them.
    /// None is kept unless `deliver` succeeds.
    pub fn issue<T>(
        &self,
        names: &[Name],
        replaces: bool,
        deliver: impl FnOnce(Vec<Issued>) -> anyhow::Result<T>,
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
                    issued.push(Issued { name: name.clone(), token });
                }
            }
            deliver(issued)
        })
    }

    /// Answers whether there is such a student.
    pub fn revoke(&self, Name(name): &Name) -> anyhow::Result<bool> {
        self.write(|transaction| {
            Ok(transaction.execute("UPDATE students SET token_hash = NULL WHERE name = ?", [name])? == 1)
        })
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
