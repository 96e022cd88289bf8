//! A strategy while it is being judged: its program, what is remembered of it, and its results so far.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::case::{CaseJudge, Judged};
use super::cases::{Cases, OpenCase};
use super::memory::{Memory, Recalled, Shelf};
use super::unwanted::Unwanted;
use super::verdict;
use super::workspace::Workspace;
use crate::model::{
    BuildError, Case, CaseResult, Digest, Failure, Limits, NoteKind, Run, RunError, Stop, Verdict,
};
use crate::program::Builder;
use crate::strategy::{Runner, Strategy};

pub struct Entrant<'a> {
    strategy: &'a Strategy,
    /// Nothing is built for a strategy whose results are all remembered.
    pub runner: Result<Runner<'a>, BuildError>,
    limits: Limits,
    source_digest: Option<Digest>,
    pub transcripts: Option<PathBuf>,
    shelf: Option<Shelf>,
    was_rejected_before: bool,
    results: Vec<OnceLock<CaseResult>>,
    /// One remark is enough. That of the earliest case is kept, with its index, whatever the number of jobs.
    remark: Mutex<Option<(usize, String)>>,
    unwanted: Unwanted,
    /// Whether a result says all that is wanted, so that the cases which a package does not count after it can be left out.
    pub is_enough: Option<IsEnough<'a>>,
}

pub type IsEnough<'a> = Box<dyn Fn(&CaseResult, &Limits) -> bool + Send + Sync + 'a>;

impl<'a> Entrant<'a> {
    pub fn prepare(
        strategy: &'a Strategy,
        workspace: &'a Workspace<'a>,
        builder: &Builder<'a>,
        cases: &Cases<'_>,
        memory: Option<&Memory>,
        stop: Stop<'_>,
    ) -> Self {
        let identity = memory.and_then(|_| workspace.identify(strategy, builder, stop));
        let (shelf, mut recalled) = match memory.zip(identity) {
            Some((memory, identity)) => Some(memory.shelf(identity.fingerprint)).unzip(),
            None => (None, None),
        };
        let recall = |(index, case): (usize, &Case)| {
            let result = recalled.as_mut().and_then(|Recalled { results, .. }| {
                results.remove(&(case.name.clone(), cases.known_digest(index)?))
            });
            result.map_or_else(OnceLock::new, |result| CaseResult { reused: true, ..result }.into())
        };
        let results: Vec<_> = cases.suite.cases.iter().enumerate().map(recall).collect();
        let rejection = recalled.and_then(|recalled| recalled.rejection);
        let was_rejected_before = rejection.is_some();
        let runner = match rejection {
            Some(words) => Err(BuildError::Compile(words)),
            None if stop() || (shelf.is_some() && results.iter().all(|result| result.get().is_some())) => {
                Err(RunError::Stopped.into())
            }
            None => workspace.prepare(strategy, builder, stop),
        };
        if let (Some(shelf), Err(BuildError::Compile(words)), false) = (&shelf, &runner, was_rejected_before)
        {
            shelf.keep_rejection(words);
        }
        let known = identity.map(|identity| (identity.limits, identity.source_digest));
        let known = known.or(runner.as_ref().ok().map(|runner| (runner.limits(), runner.source_digest())));
        let (limits, source_digest) = known.unwrap_or((workspace.settings.limits, None));
        Self {
            strategy,
            runner,
            limits,
            source_digest,
            transcripts: None,
            shelf,
            was_rejected_before,
            unwanted: Unwanted::among(results.len()),
            results,
            remark: Mutex::default(),
            is_enough: None,
        }
    }

    /// Of a case that has been judged here, and not only remembered.
    pub fn result(&self, index: usize) -> Option<&CaseResult> {
        self.results[index].get().filter(|result| !result.reused)
    }

    pub fn set_patience(&self, patience: f64) {
        self.runner.iter().filter_map(Runner::program).for_each(|program| program.set_patience(patience));
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// For a time limit that was `before`, and is `now`. Its language's allowance stays.
    pub fn change_time_limit(&mut self, before: Duration, now: Duration) {
        self.limits.time = now.mul_f64(self.limits.time.div_duration_f64(before));
        self.runner.iter_mut().for_each(|runner| runner.limits_mut().time = self.limits.time);
        // These might not have ended under the new limit, so they are judged again.
        let wall = self.limits.wall();
        let is_late = |result: &CaseResult| result.verdict != Verdict::TimeLimit && result.wall > Some(wall);
        for result in self.results.iter_mut().filter(|result| result.get().is_some_and(is_late)) {
            result.take();
        }
    }

    /// `turn` is the case's place in the order of judging, and `index` its place in the suite.
    pub fn judge(
        &self,
        judge: &CaseJudge<'_>,
        cases: &Cases<'_>,
        (turn, index): (usize, usize),
        case: &Result<OpenCase, RunError>,
        stop: Stop<'_>,
    ) -> &CaseResult {
        let stop = || stop() || self.unwanted.has(turn);
        let result = self.results[index].get_or_init(|| {
            let case = match case {
                Ok(case) => case,
                Err(error) => return CaseResult::failed(&cases.suite.cases[index].name, error.clone()),
            };
            let Judged { mut result, is_plain, remark, .. } =
                judge.judge(&self.runner, case, self.transcripts.as_deref(), &stop);
            if let Some(remark) = remark {
                let mut kept = self.remark.lock().unwrap_or_else(PoisonError::into_inner);
                *kept = kept.take().into_iter().chain([(index, remark)]).min();
            }
            result.reused = self.was_rejected_before && result.verdict == Verdict::CompileError;
            // A result that came with a warning is not kept, since the warning would be lost.
            if let Some((shelf, digest)) = self.shelf.as_ref().zip(cases.known_digest(index))
                && (is_plain && self.runner.is_ok() && result.verdict.is_settled())
            {
                shelf.keep(digest, &result);
            }
            result
        });
        if let Ok(case) = case {
            judge.take_notes(case, result);
        }
        if judge.settings.fail_fast && result.verdict.is_failure() {
            self.unwanted.add_all_after(turn);
        }
        if self.is_enough.as_ref().is_some_and(|is_enough| is_enough(result, &self.limits)) {
            self.set_patience(1.0);
            let ends = cases.suite.spec(&cases.suite.cases[index]).and_then(|spec| spec.ends.as_deref());
            let is_ended = |case: &&Case| ends.is_some_and(|start| case.name.starts_with(start));
            let later = cases.suite.cases[index + 1..].iter().take_while(is_ended);
            self.unwanted.add(turn + 1..turn + 1 + later.count());
        }
        result
    }

    /// `order` has the cases' indexes, turn by turn.
    pub fn take_run(
        &mut self,
        judge: &CaseJudge<'_>,
        cases: &Cases<'_>,
        order: &[usize],
        stop: Stop<'_>,
    ) -> Run {
        // Later cases that happened to finish are dropped, so that the number of jobs changes nothing.
        for (_, &index) in order.iter().enumerate().filter(|(turn, _)| self.unwanted.has(*turn)) {
            self.results[index].take();
        }
        let settled = |(result, case): (OnceLock<CaseResult>, &Case)| {
            result.into_inner().unwrap_or_else(|| CaseResult::failed(&case.name, RunError::Stopped))
        };
        let results = std::mem::take(&mut self.results).into_iter().zip(&cases.suite.cases);
        let mut results: Vec<CaseResult> = results.map(settled).collect();
        // A compiler's words can be long, so only the first case carries them all.
        if let Err(Failure { verdict, message: words }) = judge.prepared(&self.runner) {
            let brief = verdict::brief(&words);
            if let Some(first) =
                results.iter_mut().find(|result| result.verdict == verdict && result.message == brief)
            {
                first.message = words.to_owned();
            }
        }
        if let Ok(Some((_, remark))) = self.remark.get_mut() {
            judge.notes.add(super::notes::Topic(NoteKind::Info, remark), &self.strategy.name.as_str().into());
        }
        let score = judge.score(&mut results, &cases.suite.groups, stop);
        Run {
            source_digest: self.source_digest,
            ..Run::new(self.strategy.name.clone(), score, self.limits, results)
        }
    }
}
