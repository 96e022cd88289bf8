//! The settings of `docket serve`, which its other commands share.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Deserialize;

use super::{Jobs, Table};
use crate::model::{Size, Time};

/// A course's own file has these keys. All else belongs to its assignments.
const COURSE_KEYS: [&str; 2] = ["serve", "jobs"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ServeTable {
    /// Each folder in this one that has a `config.toml` is an assignment.
    pub course: Option<PathBuf>,
    /// The database is in this folder.
    pub data: Option<PathBuf>,
    /// Listen on this address and port.
    pub listen: Option<String>,
    /// Take no larger file. A bare number means MiB.
    pub upload_limit: Option<Size>,
    /// At most this many submissions may wait.
    pub queue_limit: Option<NonZeroU32>,
    /// A student may send this many submissions in a minute.
    pub rate_limit: Option<NonZeroU32>,
    /// Log at this level: error, warn, info or debug.
    pub log: Option<String>,
    /// This NATS server carries the queue to workers.
    pub nats: Option<String>,
    /// Give NATS this credentials file.
    pub nats_creds: Option<PathBuf>,
    /// Require TLS of NATS, and trust this certificate authority.
    pub nats_ca: Option<PathBuf>,
    /// Show this client certificate to NATS.
    pub nats_cert: Option<PathBuf>,
    /// Use this private key for the client certificate.
    pub nats_key: Option<PathBuf>,
    /// A job goes to another worker after its own has been silent for this long.
    pub worker_timeout: Option<Time>,
}

#[derive(Default)]
pub struct ServerSettings {
    pub serve: ServeTable,
    pub jobs: Option<Jobs>,
}

impl ServerSettings {
    /// Reads `[serve]`, whose paths are relative to the file. `is_a_course` says that the file is a course's own.
    pub fn read(path: Option<&Path>, is_a_course: bool) -> anyhow::Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let Table { mut serve, jobs, keys, .. } = Table::read(path)?;
        let stray = keys.iter().find(|key| !COURSE_KEYS.contains(&key.as_str()));
        ensure!(
            stray.is_none() || !(is_a_course || serve.course.is_some()),
            "{}: `{}` has no effect on a course; put it in each assignment's own config.toml",
            path.display(),
            stray.map_or("", String::as_str)
        );
        let ServeTable { course, data, nats_creds, nats_ca, nats_cert, nats_key, .. } = &mut serve;
        for own in [course, data, nats_creds, nats_ca, nats_cert, nats_key].into_iter().flatten() {
            *own = path.with_file_name("").join(&own);
        }
        Ok(Self { serve, jobs })
    }
}
