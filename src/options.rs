//! How one run goes. Nothing here says what the problem is.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{Filter, Note, Shard};
use crate::transfer::Workers;

#[derive(Clone, Default)]
pub struct RunOptions {
    pub selection: Selection,
    /// The cases of these names are judged before the rest.
    pub first_cases: HashSet<Arc<str>>,
    pub jobs: usize,
    pub fail_fast: bool,
    pub sanitize: bool,
    /// Where the user has not chosen, each command has its own default.
    pub sandbox: Option<bool>,
    pub sandbox_read: Vec<PathBuf>,
    /// Confined programs must not read these paths, nor the suite and the sources.
    pub secrets: Vec<PathBuf>,
    /// Interactions are recorded in this folder.
    pub transcript: Option<PathBuf>,
    /// Outputs are kept in this folder.
    pub saved_outputs: Option<PathBuf>,
    /// If set, the input validators are built.
    pub validates_inputs: bool,
    /// If set, the report records the suite, which costs a hash of every file.
    pub digests: bool,
    /// If set, slow cases are remembered, so that they can start first next time.
    pub keeps_times: bool,
    /// If set, the command adds to the file of best values, which may therefore be new.
    pub adds_to_best: bool,
    pub reuse: Reuse,
    /// If there are workers, they build the strategies and judge the suite.
    pub workers: Option<Arc<dyn Workers>>,
    /// A confined source in one of these folders brings the files that it includes or imports from there.
    pub import_roots: Vec<PathBuf>,
    /// The report gives these notes on how the run was set up.
    pub notes: Vec<Note>,
}

#[derive(Clone, Default)]
pub struct Selection {
    pub filter: Filter,
    /// Under `--failed`, these are the names of the cases that failed last time.
    pub failed: Option<HashSet<Arc<str>>>,
    pub shard: Option<Shard>,
}

/// Reuse says what the result cache does. It does nothing unless the run takes digests.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reuse {
    #[default]
    Never,
    /// Cached results are used in place of judging again.
    Always,
    /// Everything is judged again, and overwrites the cached results.
    Fresh,
}

impl RunOptions {
    pub fn is_confined(&self) -> bool {
        self.sandbox == Some(true)
    }
}
