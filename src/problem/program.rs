//! What a problem adds to each program, and how it has the program built and started.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramRules {
    /// This folder's files are laid over each program, and win.
    pub support: Option<PathBuf>,
    /// This folder's files are added where a program lacks them.
    pub defaults: Option<PathBuf>,
    /// If any languages are listed, the others are refused.
    pub languages: Vec<String>,
    /// The program starts from this file or class.
    pub main: Option<String>,
    /// A case's line may start the program as `./NAME`.
    pub name: Option<String>,
    /// This line for `sh` replaces the language's compiler.
    pub build: Option<String>,
    pub build_time: Option<Duration>,
    /// If there are any, these words start the program.
    pub start: Vec<String>,
    /// These exit codes count as 0, in a case that expects no code of its own.
    pub ok_exit: Vec<u8>,
}

impl ProgramRules {
    pub fn folders(&self) -> impl Iterator<Item = &Path> + Clone {
        self.support.iter().chain(&self.defaults).map(PathBuf::as_path)
    }

    pub fn allows(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|allowed| allowed == language)
    }

    /// Returns whether a program is a folder that is built or started in the teacher's own words.
    pub fn has_own_commands(&self) -> bool {
        self.build.is_some() || !self.start.is_empty()
    }
}
