//! A strategy that workers build and run.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::model::{BuildError, Digest, Limits};
use crate::transfer::Blob;

pub struct RemoteRunner {
    /// Each job names the strategy by this.
    pub sent: Blob,
    /// These files of the user's were sent.
    pub sources: Vec<PathBuf>,
    /// These limits stand in until a worker has said which allowances the strategy has.
    pub limits: Limits,
    /// The first worker to reply says how the build went.
    pub build: OnceLock<RemoteBuild>,
}

pub struct RemoteBuild {
    pub worker: Option<Arc<str>>,
    pub outcome: Result<BuildFacts, BuildError>,
}

/// A report says this of a strategy that was built, wherever that was.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BuildFacts {
    pub limits: Limits,
    pub source_digest: Option<Digest>,
    pub is_sanitized: bool,
    pub notes: Vec<String>,
}

impl RemoteRunner {
    pub fn facts(&self) -> Option<&BuildFacts> {
        self.build.get()?.outcome.as_ref().ok()
    }

    pub fn failure(&self) -> Option<&BuildError> {
        self.build.get()?.outcome.as_ref().err()
    }

    pub(super) fn limits_mut(&mut self) -> &mut Limits {
        let facts = self.build.get_mut().and_then(|build| build.outcome.as_mut().ok());
        facts.map_or(&mut self.limits, |facts| &mut facts.limits)
    }
}
