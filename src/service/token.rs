use std::str::FromStr;

use anyhow::Context;
use rustix::rand::{GetRandomFlags, getrandom};

const MAX_LENGTH: usize = 1000;

/// A token is secret. It has no `Debug` or `Display`, so that it cannot slip into a log.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn random() -> anyhow::Result<Self> {
        let mut bytes = [0; 16];
        getrandom(&mut bytes, GetRandomFlags::empty()).context("the system gives no random numbers")?;
        Ok(Self(format!("dk_{:032x}", u128::from_be_bytes(bytes))))
    }

    /// Hashes the token. A generated one has 128 random bits, so a slow hash would add nothing.
    /// Hashes are compared in constant time.
    pub fn hash(&self) -> blake3::Hash {
        blake3::hash(self.0.as_bytes())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl FromStr for Token {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let text = text.trim();
        anyhow::ensure!(
            (1..=MAX_LENGTH).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~')),
            "a token is 1 to {MAX_LENGTH} ASCII letters, digits and signs"
        );
        Ok(Self(text.to_owned()))
    }
}
