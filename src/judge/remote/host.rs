//! The worker's side of a batch. It has one problem, and does that problem's jobs on the ordinary engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use walkdir::WalkDir;

use super::case::SentCase;
use super::messages::{Attachment, Job, Reply, SentResult, Transcript};
use super::schedule::JOB_TIME;
use super::strategy::{FetchedStrategy, SentStrategy};
use super::{Manifest, Unpacked, speed};
use crate::content::Content;
use crate::judge::case::Conditions;
use crate::judge::notes::Topic;
use crate::judge::workspace::sandbox;
use crate::judge::{Engine, Judged, Setup, Workspace};
use crate::model::{BuildError, MIB, NoteKind, Stop, unless_stopped};
use crate::options::RunOptions;
use crate::process::{Launchers, Retries, inherited_limits_note};
use crate::store::Lease;
use crate::strategy::Runner;
use crate::transfer::{Blob, FileSource, FileStore};

/// A worker fetches about this much ahead, since it may not reach the rest of its job.
const FETCH_BYTES: u64 = MIB;
/// A job ends once its outputs and transcripts pass this size.
const REPLY_BYTES: usize = 8 << 20;

/// A site is what all of a worker's jobs share.
pub struct Site {
    pub name: Arc<str>,
    /// Fetched files are kept in this canonical folder.
    pub folder: PathBuf,
    pub secrets: Vec<PathBuf>,
    pub retries: Arc<Retries>,
    pace: Mutex<Duration>,
}

impl Site {
    pub fn new(name: String, folder: PathBuf, mut secrets: Vec<PathBuf>, jobs: usize) -> Self {
        secrets.push(folder.clone());
        Self {
            name: name.into(),
            folder,
            secrets,
            retries: Retries::shared_by(jobs).into(),
            pace: speed::pace().into(),
        }
    }

    /// Measures again, in case the machine was busy before, and keeps the best.
    fn pace(&self, is_measured: bool) -> Duration {
        let mut pace = self.pace.lock().unwrap_or_else(PoisonError::into_inner);
        *pace = is_measured.then(speed::pace).map_or(*pace, |new| new.min(*pace));
        *pace
    }
}

pub struct Host {
    site: Arc<Site>,
    unpacked: Unpacked,
    files: FileStore,
    /// Starting a launcher costs as much as ten quick cases, so they last from job to job.
    launchers: Arc<Launchers>,
    strategies: Mutex<HashMap<Blob, Arc<FetchedStrategy>>>,
    _lease: Lease,
}

impl Host {
    pub fn fetch(site: Arc<Site>, manifest: &Blob, source: &dyn FileSource) -> anyhow::Result<Self> {
        let _lease = Lease::take();
        let files = FileStore::new(site.folder.clone());
        let mut unpacked = files.value::<Manifest>(manifest, source)?.unpack(&files, source)?;
        (unpacked.options.jobs, unpacked.options.secrets) = (1, site.secrets.clone());
        let Unpacked { problem, options, suite, .. } = &unpacked;
        let launchers = Launchers::confined(sandbox(Setup { problem, options, suite }, &[], &[])?)?.into();
        site.pace(true);
        Ok(Self { site, unpacked, files, launchers, strategies: Mutex::default(), _lease })
    }

    /// Returns the reply, or `None` if stopped. An error is this machine's, and another worker may not meet it.
    pub fn work(
        &self,
        job: &Job,
        source: &dyn FileSource,
        stop: Stop<'_>,
    ) -> anyhow::Result<Option<Vec<u8>>> {
        let (started, fetched) = (Instant::now(), self.strategy(&job.strategy, source)?);
        let Unpacked { problem, options, suite, .. } = &self.unpacked;
        let mut options = RunOptions::clone(options);
        if !options.import_roots.is_empty() {
            options.import_roots.push(fetched.folder.path().into());
        }
        let (setup, strategies) =
            (Setup { problem, options: &options, suite }, std::slice::from_ref(&fetched.strategy));
        let workspace = Workspace::with_launchers(setup, strategies, self.launchers.clone())
            .sharing(self.site.retries.clone());
        let mut engine = Engine::build(&workspace, stop)?;
        engine.set_time_limit(job.time_limit);
        unless_stopped(engine.ensure_checkers())?;
        let build = engine.runners[0].as_ref().map(Runner::facts).map_err(Clone::clone);
        if let Err(BuildError::Run(error)) = build {
            return error.cause().map_or(Ok(None), |cause| bail!(cause));
        }
        // Another worker would have to build the program again, so a long build earns a long job.
        let (budget, started) = (JOB_TIME.max(2 * started.elapsed()), Instant::now());
        let (results, attachments) =
            engine.pool.install(|| self.judge(&engine, job, budget, source, stop))?;

        let has_programs = fetched.strategy.origin().is_some() || problem.check.has_programs();
        if let Some(note) = inherited_limits_note().filter(|_| has_programs) {
            engine.judge.notes.add(Topic(NoteKind::Info, &note), &self.site.name);
        }
        let reply = Reply {
            worker: self.site.name.clone(),
            pace: self.site.pace(false),
            isolation: has_programs.then(|| self.launchers.isolation()),
            build,
            results,
            elapsed: started.elapsed(),
            notes: engine.judge.notes.take(),
        };
        (!stop()).then(|| reply.encode(&attachments.0)).transpose()
    }

    fn strategy(&self, sent: &Blob, source: &dyn FileSource) -> anyhow::Result<Arc<FetchedStrategy>> {
        let known = || self.strategies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(strategy) = known().get(sent) {
            return Ok(strategy.clone());
        }
        let strategy = self.files.value::<SentStrategy>(sent, source)?;
        let fetched = strategy.fetch(&self.unpacked.problem, &self.files, source)?;
        Ok(known().entry(sent.clone()).or_insert(fetched.into()).clone())
    }

    /// Judges the job's cases in order, until the budget is spent.
    fn judge(
        &self,
        engine: &Engine<'_>,
        job: &Job,
        budget: Duration,
        source: &dyn FileSource,
        stop: Stop<'_>,
    ) -> anyhow::Result<(Vec<SentResult>, Attachments)> {
        let (started, mut fetched) = (Instant::now(), 0);
        let (mut results, mut attachments) = (Vec::new(), Attachments::default());
        for (index, sent) in job.cases.iter().enumerate() {
            if index == fetched {
                fetched += self.fetch_ahead(&job.cases[index..], source)?;
            }
            let case = sent.open(&self.files).with_context(|| format!("cannot read {}", sent.name))?;
            let transcripts = job.keeps_transcripts.then(|| self.files.temp_folder()).transpose()?;
            let transcripts = transcripts.as_ref().map(|folder| folder.path());
            let conditions = Conditions { transcripts, time_factor: job.time_factor, stop };
            let Judged { result, output, is_plain, remark, .. } =
                engine.judge.judge(&engine.runners[0], &case, conditions);
            engine.judge.take_notes(&case, &result);
            results.push(SentResult {
                found: result.checker.iter().flat_map(|feedback| feedback.found.clone()).collect(),
                result,
                is_plain,
                remark,
                output: output
                    .filter(|_| job.keeps_outputs)
                    .map(|output| attachments.add(&output))
                    .transpose()?,
                transcripts: transcripts.map_or(Ok(Vec::new()), |folder| attachments.add_files(folder))?,
            });
            if stop() || started.elapsed() >= budget || attachments.0.len() >= REPLY_BYTES {
                break;
            }
        }
        Ok((results, attachments))
    }

    /// Fetches the files of the first few cases, and returns how many cases that was.
    fn fetch_ahead(&self, cases: &[Arc<SentCase>], source: &dyn FileSource) -> anyhow::Result<usize> {
        let mut bytes = 0;
        let is_enough = |case: &Arc<SentCase>| {
            bytes += case.blobs().map(Blob::offered_bytes).sum::<u64>();
            bytes >= FETCH_BYTES
        };
        let count = cases.iter().position(is_enough).map_or(cases.len(), |last| last + 1);
        self.files.fetch(&mut cases[..count].iter().flat_map(|case| case.blobs()), source).map(|()| count)
    }
}

#[derive(Default)]
struct Attachments(Vec<u8>);

impl Attachments {
    fn add(&mut self, content: &Content) -> anyhow::Result<Attachment> {
        let start = self.0.len();
        std::io::copy(&mut content.reader(), &mut self.0).context("cannot read an output")?;
        Ok(start..self.0.len())
    }

    fn add_files(&mut self, folder: &Path) -> anyhow::Result<Vec<Transcript>> {
        let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let add = |file: walkdir::DirEntry| {
            Ok(Transcript {
                path: file.relative_path().into(),
                content: self.add(&Content::open(file.path())?)?,
            })
        };
        files.map(add).collect()
    }
}
