//! Keeps one assignment in step with its files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::Reader;
use crate::config::{DEFAULT_FILE, Settings};
use crate::content::read_settings;
use crate::marks::Rules;
use crate::model::{NoteKind, printable};
use crate::service::assignment::ONLY_NAME;
use crate::service::standings::Standings;
use crate::service::{Assignment, Edition, block_in_place};
use crate::snapshot::{Snapshot, files_in, possible_sources, with_state};

const STATEMENT: &str = "README.md";
/// What breaks an assignment may lie outside its files, as a missing compiler does, so it is tried again after this long.
const RETRY_DELAY: Duration = Duration::from_secs(10);
/// Settings that have turned empty or gone are taken to be in the middle of a save for this long.
const SAVE_TIME: Duration = Duration::from_secs(5);

pub struct Slot {
    /// A server for one problem has no folder for it.
    folder: Option<PathBuf>,
    current: RwLock<Arc<Assignment>>,
    /// The lock keeps an older reading from replacing a newer one.
    watched: Mutex<Watched>,
    pub standings: Mutex<Standings>,
}

#[derive(Default)]
struct Watched {
    /// These files and folders are all that the assignment is read from.
    paths: Vec<PathBuf>,
    snapshot: Snapshot,
    retry_at: Option<Instant>,
    /// The settings had some text when they were last read from this file.
    settings: Option<PathBuf>,
    empty_since: Option<Instant>,
}

impl Watched {
    /// Without its settings, an assignment would open, show its hidden cases and forget its deadline.
    fn is_being_saved(&mut self) -> bool {
        let is_empty = self.settings.as_deref().is_some_and(|file| !has_text(file));
        self.empty_since = is_empty.then(|| self.empty_since.unwrap_or_else(Instant::now));
        self.empty_since.is_some_and(|since| since.elapsed() < SAVE_TIME)
    }
}

fn has_text(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.len() > 0)
}

impl Slot {
    pub(super) fn open(folder: Option<PathBuf>, name: &str, reader: Reader<'_>) -> anyhow::Result<Self> {
        let mut watched = Watched::default();
        let current =
            RwLock::new(block_in_place(|| read(folder.as_deref(), name, None, &mut watched, reader))?.into());
        Ok(Self { folder, current, watched: watched.into(), standings: Mutex::default() })
    }

    pub fn current(&self) -> Arc<Assignment> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Reads the assignment again if any of its files has changed, or if it is `forced`. Returns whether it did.
    pub(super) fn refresh(&self, is_forced: bool, reader: Reader<'_>) -> anyhow::Result<bool> {
        block_in_place(|| {
            let mut watched = self.watched();
            let is_due = watched.retry_at.is_some_and(|time| time <= Instant::now());
            let has_changed = is_due || snapshot(&watched.paths, reader) != watched.snapshot;
            if !is_forced && (watched.is_being_saved() || !has_changed) {
                return Ok(false);
            }
            let old = self.current();
            self.replace(read(self.folder.as_deref(), &old.name, Some(&old), &mut watched, reader)?);
            Ok(true)
        })
    }

    /// Replaces the rules with those that `change` makes of them.
    pub fn change_rules(
        &self,
        change: impl FnOnce(&Assignment) -> anyhow::Result<Rules>,
    ) -> anyhow::Result<()> {
        block_in_place(|| {
            let (_watched, old) = (self.watched(), self.current());
            self.replace(Assignment { rules: change(&old)?, ..Assignment::clone(&old) });
            Ok(())
        })
    }

    /// Stops the assignment's judging until it is read again.
    pub fn pause(&self, error: &anyhow::Error) {
        let mut watched = block_in_place(|| self.watched());
        watched.retry_at = Some(Instant::now() + RETRY_DELAY);
        let assignment =
            Assignment { error: Some(format!("{error:#}")), ..Assignment::clone(&self.current()) };
        log(&assignment, Some(&self.current()));
        self.replace(assignment);
    }

    fn replace(&self, assignment: Assignment) {
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = assignment.into();
    }

    fn watched(&self) -> MutexGuard<'_, Watched> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads an assignment. A fault in its files becomes its `error`, and only the database's is returned.
fn read(
    folder: Option<&Path>,
    name: &str,
    old: Option<&Assignment>,
    watched: &mut Watched,
    reader: Reader<'_>,
) -> anyhow::Result<Assignment> {
    let (Reader { loader, database, shutdown }, started) = (reader, Instant::now());
    let file = folder.map_or_else(|| loader.settings_file(), |folder| Some(folder.join(DEFAULT_FILE)));
    let statement = folder.map(|folder| folder.join(STATEMENT));
    let own =
        Vec::from_iter([file.clone().unwrap_or(DEFAULT_FILE.into())].into_iter().chain(statement.clone()));
    // Each file is looked at before it is read, so that no change can fall between the two.
    let before = snapshot(&own, reader);
    watched.settings = file.clone().filter(|file| has_text(file));
    let (rules, settings) = (loader.rules(file.as_deref()), loader.settings(file.as_deref()));
    match &settings {
        Ok(settings) => watched.paths = [own, paths_of(settings)].concat(),
        // The fault may lie in any file of the folder, or in one that was read before.
        Err(_) => {
            let all = watched.paths.drain(..).chain(own).chain(folder.map(Path::to_owned));
            watched.paths = without_nested(all.collect());
        }
    }
    watched.snapshot = snapshot(&watched.paths, reader);
    watched.snapshot.extend(before);

    // Until this succeeds, the reading is still to be done.
    watched.retry_at = Some(started);
    let stored = database.configure(if folder.is_some() { name } else { "" }, rules.as_ref().ok())?;
    let edition = rules.and_then(|rules| {
        let settings = settings?;
        stored.rules.as_ref().unwrap_or(&rules).ensure_fit(settings.problem.is_minimizing)?;
        loader.edition(&settings, &rules, &|| shutdown.is_asked())
    });
    if let Ok(edition) = &edition {
        edition.installed_languages();
        database.rename_edition(stored.id, edition.digest_of_sources, edition.digest)?;
    }
    watched.retry_at = edition.is_err().then(|| Instant::now() + RETRY_DELAY.max(20 * started.elapsed()));
    let statement = statement.filter(|path| path.exists()).map(|path| {
        read_settings(&path).unwrap_or_else(|error| format!("The statement cannot be read: {error}"))
    });
    let assignment = Assignment {
        id: stored.id,
        name: folder.map_or(ONLY_NAME, |_| name).to_owned(),
        has_rules: stored.rules.is_some(),
        rules: stored.rules.unwrap_or_default(),
        statement,
        error: edition.as_ref().err().map(|error| format!("{error:#}")),
        edition: edition.ok().map(Arc::new).or_else(|| old?.edition.clone()),
    };
    if !shutdown.is_asked() && (folder.is_some() || old.is_some() || assignment.error.is_none()) {
        log(&assignment, old);
    }
    Ok(assignment)
}

fn paths_of(Settings { problem, .. }: &Settings) -> Vec<PathBuf> {
    let sources = problem.check.programs().flat_map(|program| possible_sources(program, &problem.languages));
    let others = problem.cases.description.sources().chain(problem.best_file()).map(Path::to_owned);
    without_nested(
        problem
            .clone()
            .paths_mut()
            .into_iter()
            .map(|path| path.clone())
            .chain(sources)
            .chain(others)
            .collect(),
    )
}

/// What lies in a folder is looked at with the folder.
fn without_nested(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

/// Leaves out the database, which may lie among the cases.
fn snapshot(paths: &[PathBuf], reader: Reader<'_>) -> Snapshot {
    let data = reader.database.folder();
    let is_data = |folder: &Path| {
        folder.file_name() == data.file_name() && folder.canonicalize().ok() == data.canonicalize().ok()
    };
    // A path that leads to nothing is listed too, so that its coming is seen.
    let files = paths
        .iter()
        .flat_map(|path| files_in(path, usize::MAX).chain((!path.is_dir()).then(|| path.clone())));
    files.filter(|file| !file.parent().is_some_and(is_data)).map(with_state).collect()
}

fn log(new: &Assignment, old: Option<&Assignment>) {
    let (assignment, digest) =
        (&new.name, |assignment: &Assignment| assignment.ready().map(|edition| edition.digest));
    match (&new.error, &new.edition) {
        (Some(error), _) if old.is_none_or(|old| old.error != new.error) => {
            warn!(?assignment, "judging waits: {}", printable(error));
        }
        (None, Some(edition)) if old.is_none_or(|old| digest(old) != digest(new)) => {
            let Edition { suite, hidden, .. } = &**edition;
            info!(?assignment, cases = suite.cases.len(), hidden = hidden.len(), "read the cases");
            for note in edition.notes().filter(|note| old.is_none() || note.kind == NoteKind::Warning) {
                warn!(?assignment, "{}", printable(&note.to_string()));
            }
        }
        _ => {}
    }
}
