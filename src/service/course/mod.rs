//! The assignments that a server has: one problem, or each folder of a course that has a `config.toml`.

mod slot;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use tracing::warn;

use super::assignment::ONLY_NAME;
use super::database::AssignmentId;
use super::{Assignment, Database, Edition, Service, Shutdown, block_in_place};
use crate::config::{DEFAULT_CASES, DEFAULT_FILE, Settings};
use crate::marks::Rules;
use crate::model::{Note, SharedSort, Stop};
pub use slot::Slot;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// A loader reads an assignment as the command's options have it. `file` is the assignment's settings.
pub trait Loader: Send + Sync {
    /// Returns the settings of a server for one problem, if it has any.
    fn settings_file(&self) -> Option<PathBuf>;
    fn rules(&self, file: Option<&Path>) -> anyhow::Result<Rules>;
    fn settings(&self, file: Option<&Path>) -> anyhow::Result<Settings>;
    fn edition(&self, settings: &Settings, rules: &Rules, stop: Stop<'_>) -> anyhow::Result<Edition>;
}

pub struct Course {
    /// A server for one problem has no folder.
    pub folder: Option<PathBuf>,
    loader: Box<dyn Loader>,
    slots: RwLock<BTreeMap<String, Arc<Slot>>>,
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    loader: &'a dyn Loader,
    database: &'a Database,
    shutdown: &'a Shutdown,
}

impl Course {
    pub fn new(folder: Option<PathBuf>, loader: Box<dyn Loader>) -> Self {
        Self { folder, loader, slots: RwLock::default() }
    }

    pub fn slot(&self, name: &str) -> Option<Arc<Slot>> {
        self.slots.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    pub fn slot_with(&self, id: AssignmentId) -> Option<Arc<Slot>> {
        self.slots().into_iter().find(|slot| slot.current().id == id)
    }

    pub fn slots(&self) -> Vec<Arc<Slot>> {
        self.slots.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// Lists the assignments in the natural order of their names.
    pub fn assignments(&self) -> Vec<Arc<Assignment>> {
        let mut all = Vec::from_iter(self.slots().iter().map(|slot| slot.current()));
        all.order_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        all
    }

    /// Lists the assignments whose submissions can be judged now.
    pub fn ready(&self) -> Vec<AssignmentId> {
        self.assignments().iter().filter(|one| one.ready().is_some()).map(|one| one.id).collect()
    }

    fn subfolders(&self) -> anyhow::Result<BTreeMap<String, PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(BTreeMap::new()) };
        let entries = folder
            .read_dir()
            .with_context(|| format!("cannot read the course {}; give its folder", folder.display()))?;
        let named =
            entries.flatten().map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
        Ok(named.filter(|(name, path)| !name.starts_with('.') && path.is_dir()).collect())
    }
}

impl Service {
    fn reader(&self) -> Reader<'_> {
        Reader { loader: &*self.course.loader, database: &self.database, shutdown: &self.shutdown }
    }

    /// Reads every assignment for the first time. A course starts even if some are broken, and one problem does not.
    pub(super) fn open_course(&self) -> anyhow::Result<()> {
        let (used, data) = (self.database.used_assignments()?, self.database.folder().display());
        if self.course.folder.is_some() {
            let fix =
                format!("make them one assignment's with `docket import {data} --data {data} --as NAME`");
            ensure!(
                !used.iter().any(String::is_empty),
                "{data} holds the submissions of a server for one problem; {fix}"
            );
            return self.find_assignments();
        }
        ensure!(
            used.iter().all(String::is_empty),
            "{data} holds a course's submissions; give --course, or another --data"
        );
        let slot = Slot::open(None, ONLY_NAME, self.reader())?;
        if let Some(error) = &slot.current().error {
            bail!("{error}");
        }
        self.course
            .slots
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(ONLY_NAME.to_owned(), slot.into());
        Ok(())
    }

    /// Adds the assignments whose folders are new, and drops those whose folders are gone.
    fn find_assignments(&self) -> anyhow::Result<()> {
        let (course, folders) = (&self.course, self.course.subfolders()?);
        let slots = || course.slots.write().unwrap_or_else(PoisonError::into_inner);
        slots().retain(|name, _| course.folder.is_none() || folders.contains_key(name));
        for (name, folder) in folders {
            if course.slot(&name).is_none() && folder.join(DEFAULT_FILE).symlink_metadata().is_ok() {
                let slot = Slot::open(Some(folder), &name, self.reader())?;
                slots().insert(name, slot.into());
                self.has_work.notify_one();
            }
        }
        Ok(())
    }

    /// Returns an assignment as its files are now. Unless it `is_forced`, it is read again only if one of them has changed.
    pub(super) fn refreshed(&self, slot: &Slot, is_forced: bool) -> anyhow::Result<Arc<Assignment>> {
        if slot.refresh(is_forced, self.reader())? {
            self.has_work.notify_one();
        }
        Ok(slot.current())
    }

    /// Follows the files until shutdown. A large course is looked at less often, so that this takes little from judging.
    pub(super) async fn watch_course(self: Arc<Self>) {
        let (mut delay, mut last_error) = (POLL_INTERVAL, None);
        while self.shutdown.unless_asked(tokio::time::sleep(delay)).await.is_some() {
            let (started, mut has_read) = (Instant::now(), false);
            let mut look = || {
                self.find_assignments()?;
                self.course.slots().iter().try_for_each(|slot| {
                    let old = slot.current();
                    self.refreshed(slot, false).map(|new| has_read |= !Arc::ptr_eq(&old, &new))
                })
            };
            let error = block_in_place(&mut look).err().map(|error| format!("{error:#}"));
            error.iter().filter(|_| error != last_error).for_each(|error| warn!("{error}"));
            last_error = error;
            delay = if has_read {
                POLL_INTERVAL
            } else {
                (20 * started.elapsed()).clamp(POLL_INTERVAL, 20 * POLL_INTERVAL)
            };
        }
    }

    /// Warns of the folders that look like assignments and are not, and of the submissions that have lost their folder.
    pub(super) fn course_notes(&self) -> anyhow::Result<Vec<Note>> {
        let is_missing = |name: &String| self.course.slot(name).is_none();
        let looks_like_one =
            |path: &Path| path.join(DEFAULT_CASES).exists() || crate::package::has_manifest(path);
        let folders = self.course.subfolders()?.into_iter();
        let strays = folders.filter(|(name, path)| {
            is_missing(name) && looks_like_one(path) && !path.join(DEFAULT_FILE).exists()
        });
        let lost =
            self.database.used_assignments()?.into_iter().filter(|name| !name.is_empty() && is_missing(name));
        let notes = [
            Note::warning("not assignments, since they have no config.toml")
                .about(&Vec::from_iter(strays.map(|(name, _)| name))),
            Note::warning("left out of the marks, since their folders are gone; their submissions are kept")
                .about(&Vec::from_iter(lost)),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}
