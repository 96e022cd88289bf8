//! Cases that a problem describes, so that they can be made from its programs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::FileIo;
use crate::model::Code;

pub const MAX_RECIPES: usize = 100_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Description {
    pub recipes: Vec<Recipe>,
    /// A package's main solution gives the answers. Other suites have the settings' strategies for that.
    pub solution: Option<PathBuf>,
    /// That solution uses these files, whichever the options ask of the programs that are judged.
    pub file_io: Option<FileIo>,
    /// If set, a case's files count where they exist. Otherwise they are only copies, which may be stale.
    pub trusts_files: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    pub name: Arc<str>,
    pub origin: InputOrigin,
    /// The input and the answer belong at these paths in the suite. Some problems have no use for an answer.
    pub input: String,
    pub answer: Option<String>,
    pub hashes: Option<Hashes>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum InputOrigin {
    File(PathBuf),
    /// The generator writes the input to `file`, or else prints it.
    Generated {
        call: GeneratorCall,
        file: Option<String>,
    },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GeneratorCall {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

/// The files must have these SHA-256 digests, in hexadecimal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hashes {
    pub input: String,
    pub answer: String,
    /// Messages say that the digests come from this file.
    pub listed_in: String,
}

/// A made case has its files at these absolute paths, as far as it got.
#[derive(Clone, Serialize, Deserialize)]
pub struct MadeCase {
    pub name: Arc<str>,
    pub input: Option<PathBuf>,
    pub answer: Option<PathBuf>,
    pub fault: Option<Fault>,
}

/// A fault keeps a case from being judged. `validate` reports it under its code.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fault {
    pub code: Code,
    pub message: String,
}

impl Description {
    /// Lists the generators and the files that inputs come from, with repeats.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.recipes.iter().map(|recipe| match &recipe.origin {
            InputOrigin::File(path)
            | InputOrigin::Generated { call: GeneratorCall { program: path, .. }, .. } => &**path,
        })
    }
}
