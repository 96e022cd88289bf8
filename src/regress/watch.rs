//! Notices when anything that a judging reads has changed.
//!
//! It looks at paths again and again, and asks the system for no events. So an editor may save by
//! renaming, and the files may lie on a network or in a container's mount, where no events come.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::bundle::ignored::is_ignored_name;
use crate::config::{DEFAULT_FILE, Settings};
use crate::content::Content;
use crate::model::{MIB, Stop};
use crate::options::Selection;
use crate::program::Origin;
use crate::strategy::{Kind, Strategy};
use crate::suite::Suite;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A source's imports are looked for down to each of these depths in turn.
const NEIGHBOUR_DEPTHS: [usize; 2] = [1, 8];
const MAX_INCLUDES: usize = 200;
const MAX_NEIGHBOURS: usize = 5_000;

/// The state of an absent file is `None`.
type State = Option<Stamp>;

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    /// No tool can set this time back. It is in seconds and nanoseconds.
    ctime: [i64; 2],
}

pub struct Watch<'a> {
    settings: &'a Settings,
    selection: &'a Selection,
    strategies: &'a [Strategy],
    /// The judging itself writes these files, so they are not watched.
    reports: Vec<PathBuf>,
    found: BTreeMap<PathBuf, State>,
    added: Mutex<BTreeMap<PathBuf, State>>,
    changed: OnceLock<PathBuf>,
}

impl<'a> Watch<'a> {
    pub fn start(
        settings: &'a Settings,
        selection: &'a Selection,
        strategies: &'a [Strategy],
        reports: Vec<PathBuf>,
    ) -> Self {
        let (found, added, changed) = (BTreeMap::new(), Mutex::default(), OnceLock::new());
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

    fn added(&self) -> MutexGuard<'_, BTreeMap<PathBuf, State>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn files_of_commands(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.strategies.iter().filter_map(|strategy| match strategy.origin()? {
            Origin::Command { words, folder } => Some(words.iter().map(|word| folder.join(word))),
            _ => None,
        });
        named.flatten().filter(|path| path.is_file())
    }

    fn find(&self) -> BTreeMap<PathBuf, State> {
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
            files.extend(self.possible_sources(program));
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

    /// Lists the files that a program may be built from.
    fn possible_sources(&self, program: &Path) -> Vec<PathBuf> {
        if program.is_dir() {
            return files_in(program, usize::MAX).take(MAX_NEIGHBOURS).collect();
        }
        let Some(language) = self.settings.problem.languages.of_file(program) else { return Vec::new() };
        // A C source is made only of itself and headers, so the programs beside it do not matter.
        let is_part = |path: &PathBuf| {
            language.is_header(path) || (language.uses("{main}") && language.is_source(path))
        };
        let folder = Path::new(".").join(program.parent().unwrap_or(program));
        let neighbours =
            NEIGHBOUR_DEPTHS.into_iter().flat_map(|depth| files_in(&folder, depth).take(MAX_NEIGHBOURS));
        neighbours.filter(is_part).chain(included_by(program)).collect()
    }
}

/// Finds headers by reading the source, since a failed build does not list them. They need not exist yet.
fn included_by(source: &Path) -> Vec<PathBuf> {
    let (mut found, mut next) = (vec![source.to_owned()], 0);
    while let Some(file) = found.get(next).filter(|_| next < MAX_INCLUDES).cloned() {
        let text = Content::open(&file).and_then(|content| content.readable_start(MIB as usize));
        let lines = text.iter().flat_map(|text| text.lines());
        for line in lines.filter(|line| line.trim_start().starts_with("#include")) {
            let header = line.split('"').nth(1).map(|name| file.with_file_name(name));
            let header = header.map(|path| path.canonicalize().unwrap_or(path));
            found.extend(header.filter(|header| !found.contains(header)));
        }
        next += 1;
    }
    found
}

fn files_in(path: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(entry.is_hidden()
                || is_ignored_name(entry.file_name().as_encoded_bytes(), entry.file_type().is_dir()))
    };
    let walk = WalkDir::new(path).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_wanted);
    walk.flatten().filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path)
}

fn with_state(path: PathBuf) -> (PathBuf, State) {
    let stamp = |file: Metadata| Stamp {
        inode: file.ino(),
        size: file.len(),
        ctime: [file.ctime(), file.ctime_nsec()],
    };
    let state = path.metadata().ok().map(stamp);
    (path, state)
}
