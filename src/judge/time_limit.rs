//! Finds the time limit of a package that gives none, from the submissions that must not be too slow.
//!
//! It is remembered until the package changes, so that results stay comparable and a later run costs nothing more.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Event, Judging, Observe, Workspace};
use crate::config::{Packaged, Reuse, Settings};
use crate::model::{Digest, Limits, Note, NoteKind, Status, Stop, Time, Verdict, unless_stopped};
use crate::store::Memo;
use crate::suite::{Selection, Suite};

#[derive(Clone, Serialize, Deserialize)]
pub struct TimeLimit {
    pub time: Duration,
    pub note: Note,
}

fn memo(settings: &Settings, packaged: &Packaged) -> (Memo, Digest) {
    let Settings { languages, limits, .. } = settings;
    let state = (
        packaged.package.stamp(),
        &packaged.runnable(settings).names,
        packaged.conventions.prefers_pypy && which::which("pypy3").is_ok(),
        Vec::from_iter(languages.iter()),
        limits.memory,
    );
    (Memo::about("time-limits", &settings.selection.path), Digest::cache_key(&state))
}

/// Does nothing unless the settings leave the limit open.
pub fn settle_time_limit(settings: &mut Settings, status: Status<'_>, stop: Stop<'_>) -> anyhow::Result<()> {
    let Some(packaged) = settings.package.clone().filter(|_| settings.is_time_open) else { return Ok(()) };
    let (memo, state) = memo(settings, &packaged);
    let known = memo
        .read::<Option<(Digest, TimeLimit)>>()
        .filter(|(known, _)| *known == state && settings.reuse != Reuse::Fresh);
    let limit = match known {
        Some((_, limit)) => limit,
        None => {
            status("Timing the package's submissions, for its time limit".to_owned());
            let Selection { path, roll, .. } = settings.selection.clone();
            let selection = Selection { path, roll, ..Selection::default() };
            let mut plain = Settings {
                selection,
                sanitize: false,
                fail_fast: false,
                reuse: Reuse::Never,
                ..settings.clone()
            };
            (plain.check.transcript, plain.file_io, plain.inputs.are_checked) = (None, None, false);
            let suite = Suite::find(&plain.selection, stop)?;
            let strategies = plain.submissions(|submission| {
                suite.cases.iter().any(|case| submission.must_be_in_time(&case.name))
            });
            let workspace = Workspace::new(&plain, &suite, &strategies)?;
            let mut judging = Judging::prepare(&workspace, &|_| {}, stop)?;
            unless_stopped(judging.ensure_panel())?;
            judging.find_time_limit(&packaged, &|_| {}, stop)
        }
    };
    (settings.limits.time, settings.is_time_open) = (limit.time, false);
    settings.check.notes.push(limit.note);
    Ok(())
}

impl Judging<'_> {
    /// Judges the submissions on the cases that they must pass in time, and holds all else to the limit that this gives.
    pub fn find_time_limit(
        &mut self,
        packaged: &Packaged,
        observe: Observe<'_>,
        stop: Stop<'_>,
    ) -> TimeLimit {
        let Workspace { settings, suite, strategies, .. } = *self.workspace;
        let submissions: Vec<_> = strategies.iter().map(|strategy| packaged.submission(strategy)).collect();
        // One that never ends would cost the provisional limit on every case.
        let is_lost: Vec<AtomicBool> = strategies.iter().map(|_| false.into()).collect();
        let is_wanted = |run: usize, index: usize| {
            !is_lost[run].load(Relaxed)
                && submissions[run].is_some_and(|ours| ours.must_be_in_time(&suite.cases[index].name))
        };
        let observe = |event: Event<'_>| {
            if let Event::Judged { run, result } = event {
                is_lost[run].fetch_or(result.verdict == Verdict::TimeLimit, Relaxed);
            }
            observe(event);
        };
        self.judge_where(&is_wanted, &Vec::from_iter(0..suite.cases.len()), &observe, stop);

        let provisional = settings.limits.time;
        let timed = self.entrants.iter().zip(strategies).flat_map(|(entrant, strategy)| {
            let allowance = entrant.limits().time.div_duration_f64(provisional);
            let results = (0..suite.cases.len()).filter_map(|index| entrant.result(index));
            let in_time = results.filter(|result| result.verdict != Verdict::TimeLimit);
            in_time.filter_map(move |result| {
                Some((result.cpu?.div_f64(allowance), &strategy.name, &result.name))
            })
        });
        let slowest = timed.max().filter(|_| !stop());
        let limit = match slowest {
            Some((slowest, name, case)) => {
                let time = packaged.package.timing.limit_for(slowest);
                let taken = Duration::from_millis(slowest.as_micros().div_ceil(1000) as u64);
                let note =
                    format!("the time limit is {}, since {name} takes {taken:?} on {case}", Time(time));
                TimeLimit { time, note: Note { kind: NoteKind::TimeLimit, text: note } }
            }
            None if stop() => {
                TimeLimit { time: provisional, note: Note::info("no time limit had been found yet") }
            }
            None => {
                let time = Limits::default().time;
                let cause = "the package gives no time limit, and no submission could be timed for one";
                TimeLimit {
                    time,
                    note: Note::warning(format!("{cause}, so it is {}; give --time-limit", Time(time))),
                }
            }
        };
        if slowest.is_some() {
            let (memo, state) = memo(settings, packaged);
            memo.write(&(state, &limit));
        }
        self.entrants.iter_mut().for_each(|entrant| entrant.change_time_limit(provisional, limit.time));
        limit
    }
}
