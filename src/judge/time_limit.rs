//! Derives the time limit of a package that gives none, from the solutions that must not be too slow.
//!
//! The limit is cached until the package changes, so that results stay comparable and a later run costs nothing more.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{Event, Observe, Setup, SuiteRun, Workspace};
use crate::model::{
    CaseId, Digest, Limits, Note, NoteKind, Status, Stop, StrategyId, Time, Verdict, unless_stopped,
};
use crate::options::{Reuse, RunOptions, Selection};
use crate::problem::{Problem, TimeLimit};
use crate::program::FileStamp;
use crate::store::{Record, Unchecked};
use crate::strategy::Chosen;
use crate::suite::Suite;

pub struct DerivedLimit {
    time: Duration,
    pub note: Note,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    key: Digest,
    limit: Measured,
}

#[derive(Serialize, Deserialize)]
struct Measured {
    time: Duration,
    note: String,
}

impl From<Cached> for DerivedLimit {
    fn from(Cached { limit: Measured { time, note }, .. }: Cached) -> Self {
        Self { time, note: Note { kind: NoteKind::TimeLimit, text: note } }
    }
}

fn cache(problem: &Problem) -> Record {
    Record::of_suite("time-limits", &problem.cases.path)
}

fn files(depends_on: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let walks = depends_on.iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name());
    walks.flatten().map(walkdir::DirEntry::into_path)
}

/// The key holds nothing of docket's own version, since another limit would make the service's results stale.
fn cache_key(problem: &Problem, depends_on: &[PathBuf]) -> Digest {
    let solutions = Chosen::solutions(problem, |_| true).strategies;
    let prefers_pypy = problem.conventions().is_some_and(|conventions| conventions.prefers_pypy);
    Digest::of(postcard::to_stdvec(&(
        Vec::from_iter(files(depends_on).map(FileStamp::of)),
        Vec::from_iter(solutions.iter().map(|strategy| &strategy.name)),
        prefers_pypy && which::which("pypy3").is_ok(),
        &problem.language_settings,
        problem.limits.memory,
    )))
}

/// Version 0.1's key cannot be made again, so its limit holds if no file has changed since it was last used.
fn migrate(problem: &Problem, depends_on: &[PathBuf]) -> Option<Cached> {
    let Unchecked { value: (IgnoredAny, limit), used } = cache(problem).read_unchecked()?;
    let is_older = |file: PathBuf| file.metadata().is_ok_and(|file| file.ctime() < used);
    files(depends_on).all(is_older).then_some(())?;
    let cached = Cached { key: cache_key(problem, depends_on), limit };
    cache(problem).write(&cached);
    Some(cached)
}

/// Returns the problem with a fixed time limit, which it may have had already.
pub fn derive_time_limit(
    problem: &Problem,
    options: &RunOptions,
    status: Status<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Problem> {
    let TimeLimit::FromSolutions { depends_on, .. } = &problem.limits.time else {
        return Ok(problem.clone());
    };
    let cases = problem.cases.listed();
    let timed =
        Chosen::solutions(problem, |solution| cases.iter().any(|case| solution.must_be_in_time(&case.name)));
    let cached = cache(problem).read::<Option<Cached>>().or_else(|| migrate(problem, depends_on));
    let limit = match cached
        .filter(|cached| options.reuse != Reuse::Fresh && cached.key == cache_key(problem, depends_on))
    {
        Some(cached) => cached.into(),
        None => {
            status("Timing the package's submissions, for its time limit".to_owned());
            let problem = &Problem { groups: Default::default(), file_io: None, ..problem.clone() };
            let RunOptions { jobs, sandbox, sandbox_read, secrets, workers, .. } = options.clone();
            let options =
                &RunOptions { jobs, sandbox, sandbox_read, secrets, workers, ..RunOptions::default() };
            let suite = &Suite::find(problem, &Selection::default(), stop)?;
            let workspace = Workspace::new(Setup { problem, options, suite }, &timed.strategies)?;
            let run = SuiteRun::build(&workspace, &|_| {}, stop)?;
            unless_stopped(run.engine.ensure_checkers())?;
            run.time_solutions(depends_on, &|_| {}, stop)
        }
    };
    let notes = problem.notes.iter().cloned().chain([limit.note]).chain(timed.notes).collect();
    Ok(Problem { notes, ..problem.clone().with_time_limit(limit.time) })
}

impl SuiteRun<'_> {
    /// Holds every strategy to a derived limit, if the problem has none. The results so far are kept.
    pub(super) fn derive_time_limit(&mut self, observe: Observe<'_>, stop: Stop<'_>) -> Option<DerivedLimit> {
        let TimeLimit::FromSolutions { depends_on, .. } = &self.engine.setup().problem.limits.time else {
            return None;
        };
        let derived = self.time_solutions(depends_on, observe, stop);
        self.engine.set_time_limit(derived.time);
        for (runner, run) in self.engine.runners.iter().zip(&mut self.runs) {
            runner.iter().for_each(|runner| run.forget_results_past(runner.limits().wall()));
        }
        Some(derived)
    }

    /// Judges the solutions on the cases that they must pass in time, under the provisional limit.
    fn time_solutions(&self, depends_on: &[PathBuf], observe: Observe<'_>, stop: Stop<'_>) -> DerivedLimit {
        let (Setup { problem, suite, .. }, strategies) =
            (self.engine.setup(), self.engine.workspace.strategies);
        let solutions = Vec::from_iter(strategies.iter().map(|strategy| strategy.solution(problem)));
        // A solution that never ends would cost the provisional limit on every case.
        let has_timed_out = Vec::from_iter(strategies.iter().map(|_| AtomicBool::new(false)));
        let is_wanted = |strategy: StrategyId, case: CaseId| {
            !has_timed_out[strategy].load(Relaxed)
                && solutions[strategy].is_some_and(|ours| ours.must_be_in_time(&suite.cases[case].name))
        };
        let observe = |event: Event<'_>| {
            if let Event::Judged { strategy, result } = event {
                has_timed_out[strategy].fetch_or(result.verdict == Verdict::TimeLimit, Relaxed);
            }
            observe(event);
        };
        self.judge_where(&is_wanted, &Vec::from_iter(suite.ids()), &observe, stop);

        let provisional = problem.limits().time;
        let times = StrategyId::all(strategies.len()).flat_map(|strategy| {
            let allowance =
                self.engine.limits(&self.engine.runners[strategy]).time.div_duration_f64(provisional);
            let results = suite.ids().filter_map(move |case| self.runs[strategy].result(case));
            let in_time = results.filter(|result| result.verdict != Verdict::TimeLimit);
            in_time.filter_map(move |result| {
                Some((result.cpu?.div_f64(allowance), &strategies[strategy].name, &result.name))
            })
        });
        match times.max().zip(problem.package.as_ref()) {
            _ if stop() => {
                DerivedLimit { time: provisional, note: Note::info("no time limit had been found yet") }
            }
            Some(((slowest, name, case), package)) => {
                let time = package.margins.limit_for(slowest);
                let taken = Duration::from_millis(slowest.as_micros().div_ceil(1000) as u64);
                let note =
                    format!("the time limit is {}, since {name} takes {taken:?} on {case}", Time(time));
                let cached = Cached { key: cache_key(problem, depends_on), limit: Measured { time, note } };
                cache(problem).write(&cached);
                cached.into()
            }
            None => {
                let (time, cause) = (
                    Limits::default().time,
                    "the package gives no time limit, and no submission could be timed for one",
                );
                DerivedLimit {
                    time,
                    note: Note::warning(format!("{cause}, so it is {}; give --time-limit", Time(time))),
                }
            }
        }
    }
}
