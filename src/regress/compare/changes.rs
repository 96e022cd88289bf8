//! Sorts the cases by what became of them between two runs. Everything here is pure.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{CaseResult, Comparison, Digest, Run, SharedSort, SuiteRecord, Verdict};

/// One side's run, with what is known of the cases that it was judged on.
pub struct Results {
    pub run: Run,
    pub is_saved: bool,
    pub check_digest: Option<Digest>,
    /// Each case's index in the run, and its digest.
    cases: HashMap<Arc<str>, (usize, Option<Digest>)>,
}

impl Results {
    pub fn new(run: Run, record: Option<&SuiteRecord>, is_saved: bool) -> Self {
        let digest = |index: usize| *record?.case_digests.get(index)?;
        let cases =
            run.cases.iter().enumerate().map(|(index, case)| (case.name.clone(), (index, digest(index))));
        Self { cases: cases.collect(), is_saved, check_digest: record.map(|record| record.check_digest), run }
    }

    pub fn only(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        self.run.cases.retain(|case| is_wanted(&case.name));
        let known =
            |(index, case): (usize, &CaseResult)| (case.name.clone(), (index, self.cases[&case.name].1));
        self.cases = self.run.cases.iter().enumerate().map(known).collect();
        self
    }

    /// A side that did not compile, or that was run here and only crashed, may lack a file. Its failures excuse none.
    pub fn was_never_tried(&self) -> bool {
        let only_crashed =
            !self.is_saved && self.run.cases.iter().all(|case| case.verdict == Verdict::RuntimeError);
        !self.run.cases.is_empty() && (only_crashed || self.run.verdict == Verdict::CompileError)
    }

    pub fn digest(&self, name: &str) -> Option<Digest> {
        self.find(name)?.1
    }

    fn find(&self, name: &str) -> Option<(&CaseResult, Option<Digest>)> {
        self.cases.get(name).map(|&(index, digest)| (&self.run.cases[index], digest))
    }
}

/// Where the new side's case at `index` is in the old run, if it is there unedited.
pub fn same_case(old: &Results, new: &Results, index: usize) -> Option<usize> {
    let name = &new.run.cases[index].name;
    let (place, before) = *old.cases.get(name)?;
    before.zip(new.cases[name].1).is_none_or(|(before, now)| before == now).then_some(place)
}

/// Also gives the two runs, each with every case that either has.
pub fn between(old: &Results, new: &Results, is_minimizing: bool) -> ([Run; 2], Comparison) {
    let (mut found, excuses) = (Comparison::default(), !old.was_never_tried());
    for (index, now) in new.run.cases.iter().enumerate() {
        let before = old.find(&now.name).map(|(result, _)| result);
        let mut add =
            |list: fn(&mut Comparison) -> &mut Vec<Arc<str>>| list(&mut found).push(now.name.clone());
        let baseline = before.filter(|_| same_case(old, new, index).is_some());
        match (before, baseline) {
            (None, _) => add(|found| &mut found.added),
            (_, None) => add(|found| &mut found.edited),
            (_, Some(before)) if old.is_saved && !before.verdict.is_conclusive() => {
                add(|found| &mut found.unjudged_before)
            }
            _ => {}
        }
        let is_failure = now.verdict.is_failure();
        let lost_points = |before: &CaseResult| {
            before
                .points()
                .zip(now.points())
                .is_some_and(|(before, now)| if is_minimizing { now > before } else { now < before })
        };
        match baseline.filter(|before| before.verdict.is_conclusive() || !old.is_saved) {
            _ if !now.verdict.is_conclusive() => add(|found| &mut found.undecided),
            Some(before) if !before.verdict.is_conclusive() => add(|found| &mut found.undecided),
            Some(before) if !is_failure && before.verdict.is_failure() => add(|found| &mut found.fixed),
            Some(before) if lost_points(before) => add(|found| &mut found.newly_failing),
            _ if !is_failure => {}
            Some(before) if before.verdict == Verdict::Accepted || now.score < before.score => {
                add(|found| &mut found.newly_failing);
            }
            Some(_) if excuses && now.verdict == Verdict::CompileError => {
                add(|found| &mut found.newly_failing)
            }
            Some(_) if excuses => add(|found| &mut found.still_failing),
            _ => add(|found| &mut found.failing_without_baseline),
        }
    }
    let gone = old.run.cases.iter().filter(|case| new.find(&case.name).is_none());
    found.removed = gone.map(|case| case.name.clone()).collect();

    let mut names: Vec<Arc<str>> =
        new.run.cases.iter().map(|case| case.name.clone()).chain(found.removed.clone()).collect();
    names.order_by(|a, b| alphanumeric_sort::compare_str(a, b));
    let mut runs = [old, new].map(|side| {
        let result = |name: &Arc<str>| match side.find(name) {
            Some((result, _)) => result.clone(),
            None => {
                CaseResult::unmeasured(name, Verdict::Skipped, "this side does not have the case".to_owned())
            }
        };
        let cases: Vec<CaseResult> = names.iter().map(result).collect();
        Run { verdict: Verdict::overall(cases.iter().map(|case| case.verdict)), cases, ..side.run.clone() }
    });
    if !runs[0].score.groups.iter().map(|group| &group.name).eq(runs[1]
        .score
        .groups
        .iter()
        .map(|group| &group.name))
    {
        runs.iter_mut().for_each(|run| run.score.groups.clear());
    }
    if runs[0].name == runs[1].name {
        runs[0].name += " (old)";
        runs[1].name += " (new)";
    }
    (runs, found)
}
