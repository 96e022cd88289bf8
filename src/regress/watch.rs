//! Notices when anything that a judging reads has changed.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::config::{DEFAULT_FILE, Settings};
use crate::model::Stop;
use crate::options::Selection;
use crate::program::Origin;
use crate::snapshot::{Snapshot, files_in, possible_sources, with_state};
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Watch<'a> {
    settings: &'a Settings,
    selection: &'a Selection,
    strategies: &'a [Strategy],
    /// The judging itself writes these files, so they are not watched.
    reports: Vec<PathBuf>,
    found: Snapshot,
    added: Mutex<Snapshot>,
    changed: OnceLock<PathBuf>,
}

impl<'a> Watch<'a> {
    pub fn start(
        settings: &'a Settings,
        selection: &'a Selection,
        strategies: &'a [Strategy],
        reports: Vec<PathBuf>,
    ) -> Self {
        let (found, added, changed) = (Snapshot::new(), Mutex::default(), OnceLock::new());
        let mut watch = Self { settings, selection, strategies, reports, found, added, changed };
        watch.found = watch.find();
        watch
    }

    pub fn add(&self, files: impl Iterator<Item = PathBuf>) {
        for (path, state) in files.map(with_state) {
            self.added().entry(path).or_insert(state);
        }
    }

    /// Watches the files that commands name. Call it after they have run, since they may write to them.
    pub fn add_files_of_commands(&self) {
        self.add(self.files_of_commands());
    }

    pub fn added_by_builds(&self) -> Vec<PathBuf> {
        let named: Vec<PathBuf> = self.files_of_commands().collect();
        self.added().keys().filter(|path| !named.contains(path)).cloned().collect()
    }

    pub fn changed(&self) -> Option<&PathBuf> {
        self.changed.get()
    }

    /// Returns when a file has changed and the changes have ceased, or when told to stop.
    pub fn wait(&self, stop: Stop<'_>) {
        let mut last = None;
        while !stop() {
            let (started, added) = (Instant::now(), self.added().clone());
            let mut now = self.find();
            now.extend(added.keys().cloned().map(with_state));
            if self.changed().is_some() && last.as_ref() == Some(&now) {
                return;
            }
            let before = |path: &PathBuf| self.found.get(path).or(added.get(path));
            let newer = now.iter().filter(|(path, state)| before(path) != Some(state)).map(|(path, _)| path);
            if let Some(path) = newer.chain(self.found.keys().filter(|path| !now.contains_key(*path))).next()
            {
                self.changed.get_or_init(|| path.clone());
            }
            last = Some(now);
            // A large suite is looked at less often, so that this takes little from the programs.
            let due = Instant::now() + POLL_INTERVAL.max(started.elapsed() * 10);
            while Instant::now() < due && !stop() {
                std::thread::sleep(POLL_INTERVAL / 10);
            }
        }
    }

    fn added(&self) -> MutexGuard<'_, Snapshot> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn files_of_commands(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.strategies.iter().filter_map(|strategy| match strategy.origin()? {
            Origin::Command { words, folder } => Some(words.iter().map(|word| folder.join(word))),
            _ => None,
        });
        named.flatten().filter(|path| path.is_file())
    }

    fn find(&self) -> Snapshot {
        let settings = self.settings;
        let mut files = vec![settings.file.clone().unwrap_or(DEFAULT_FILE.into())];
        let (problem, suite) = (&settings.problem, &settings.problem.cases.path);
        match Suite::find(problem, self.selection, &|| false) {
            Ok(found) if suite.is_dir() && problem.package.is_none() => files.extend(found.paths()),
            _ => files.extend(files_in(suite, usize::MAX)),
        }
        files.extend(problem.cases.description.sources().map(Path::to_owned));
        let programs = self.strategies.iter().filter_map(|strategy| strategy.origin()?.path());
        let scripts: Vec<PathBuf> =
            self.files_of_commands().filter(|file| problem.languages.of_file(file).is_some()).collect();
        for program in programs
            .chain(problem.check.programs())
            .chain(problem.program.folders())
            .chain(scripts.iter().map(PathBuf::as_path))
        {
            files.push(program.to_owned());
            files.extend(possible_sources(program, &problem.languages));
        }
        for strategy in self.strategies.iter().filter(|strategy| matches!(strategy.kind, Kind::Outputs(_))) {
            files.extend(files_in(Path::new(&strategy.name), usize::MAX));
        }
        let is_report = |file: &PathBuf| {
            let mut same_name = self.reports.iter().filter(|report| report.file_name() == file.file_name());
            same_name.any(|report| file.canonicalize().is_ok_and(|file| file == *report))
        };
        files.into_iter().filter(|file| !file.is_dir() && !is_report(file)).map(with_state).collect()
    }
}
