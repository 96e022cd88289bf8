//! Classifies the cases by how their results changed between two runs. Everything here is pure.

use std::collections::HashMap;
use std::sync::Arc;

use crate::judge::score;
use crate::model::{
    CaseId, CaseResult, Comparison, Digest, Group, Objective, Run, SharedSort, SuiteRecord, Verdict,
};
use crate::suite::keep_members;

/// Results are one side's run, with the digests of what it was judged on.
#[derive(Clone)]
pub struct Results {
    groups: Vec<Group>,
    pub run: Run,
    pub is_saved: bool,
    /// A saved report says this of its own values.
    pub objective: Option<Objective>,
    pub check_digest: Option<Digest>,
    cases: HashMap<Arc<str>, Entry>,
}

#[derive(Clone)]
struct Entry {
    id: CaseId,
    digest: Option<Digest>,
}

impl Results {
    pub fn new(run: Run, record: Option<&SuiteRecord>, is_saved: bool) -> Self {
        let entry =
            |id: CaseId| Entry { id, digest: record.and_then(|record| *record.case_digests.get(id.0)?) };
        let cases = CaseId::all(run.cases.len()).map(|id| (run.cases[id].name.clone(), entry(id)));
        let check_digest = record.map(|record| record.check_digest);
        let groups = record.map(|record| record.groups.clone()).unwrap_or_default();
        Self { cases: cases.collect(), groups, is_saved, objective: None, check_digest, run }
    }

    pub fn only(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let selected = Vec::from_iter(self.run.cases.iter().map(|case| is_wanted(&case.name)));
        self.run.cases.retain(|case| is_wanted(&case.name));
        let knows_groups = self.groups.is_empty() == self.run.score.groups.is_empty();
        if (1..selected.len()).contains(&self.run.cases.len()) && knows_groups {
            keep_members(&mut self.groups, &selected);
            self.run.score = score(&mut self.run.cases, &self.groups, None);
        }
        let names = self.run.cases.iter().map(|case| &case.name).zip(CaseId::all(self.run.cases.len()));
        self.cases = names.map(|(name, id)| (name.clone(), Entry { id, ..self.cases[name] })).collect();
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.cases.contains_key(name)
    }

    pub fn next_id(&self) -> CaseId {
        CaseId(self.run.cases.len())
    }

    /// Adds the result of a case that is in no suite.
    pub fn push(&mut self, result: CaseResult) {
        self.cases.insert(result.name.clone(), Entry { id: self.next_id(), digest: None });
        self.run.cases.push(result);
    }

    /// A side that did not compile, or that was run here and only crashed, may lack a file. Its failures excuse none.
    pub fn was_never_tried(&self) -> bool {
        let only_crashed =
            !self.is_saved && self.run.cases.iter().all(|case| case.verdict == Verdict::RuntimeError);
        !self.run.cases.is_empty() && (only_crashed || self.run.verdict == Verdict::CompileError)
    }

    pub fn digest(&self, name: &str) -> Option<Digest> {
        self.cases.get(name)?.digest
    }

    fn find(&self, name: &str) -> Option<&CaseResult> {
        self.cases.get(name).map(|entry| &self.run.cases[entry.id])
    }
}

/// Returns the id in the old run of the new run's case `id`, if the case is there unedited.
pub fn same_case(old: &Results, new: &Results, id: CaseId) -> Option<CaseId> {
    let name = &new.run.cases[id].name;
    let before = old.cases.get(name)?;
    before.digest.zip(new.digest(name)).is_none_or(|(before, now)| before == now).then_some(before.id)
}

/// `points` says which of a case's points are better. It is `None` where they are values, of which one decides nothing.
pub fn classify(old: &Results, new: &Results, points: Option<Objective>) -> Comparison {
    let mut found = Comparison::default();
    let has_baseline = !old.was_never_tried();
    for (id, now) in CaseId::all(new.run.cases.len()).zip(&new.run.cases) {
        let before = old.find(&now.name);
        let baseline = before.filter(|_| same_case(old, new, id).is_some());
        let was_unjudged = |before: &CaseResult| old.is_saved && !before.verdict.is_conclusive();
        match (before, baseline) {
            (None, _) => found.added.push(now.name.clone()),
            (_, None) => found.edited.push(now.name.clone()),
            (_, Some(before)) if was_unjudged(before) => found.unjudged_before.push(now.name.clone()),
            _ => {}
        }
        let is_failure = now.verdict.is_failure();
        let lost_points = |before: &CaseResult| {
            let both = before.points().zip(now.points());
            both.zip(points).is_some_and(|((before, now), objective)| objective.prefers(before, now))
        };
        let lost_score =
            |before: &CaseResult| before.verdict == Verdict::Accepted || now.score < before.score;
        let list = match baseline.filter(|before| !was_unjudged(before)) {
            _ if !now.verdict.is_conclusive() => &mut found.undecided,
            Some(before) if !before.verdict.is_conclusive() => &mut found.undecided,
            Some(before) if !is_failure && before.verdict.is_failure() => &mut found.fixed,
            Some(before) if lost_points(before) => &mut found.newly_failing,
            _ if !is_failure => continue,
            Some(before) if lost_score(before) => &mut found.newly_failing,
            Some(_) if has_baseline && now.verdict == Verdict::CompileError => &mut found.newly_failing,
            Some(_) if has_baseline => &mut found.still_failing,
            _ => &mut found.failing_without_baseline,
        };
        list.push(now.name.clone());
    }
    let gone = old.run.cases.iter().filter(|case| new.find(&case.name).is_none());
    found.removed = gone.map(|case| case.name.clone()).collect();
    found
}

/// Returns the two runs, each with every case that either has. Only the old one has the `removed` cases.
pub fn aligned_runs(old: &Results, new: &Results, removed: &[Arc<str>]) -> [Run; 2] {
    let mut names: Vec<Arc<str>> =
        new.run.cases.iter().map(|case| &case.name).chain(removed).cloned().collect();
    names.order_by(|a, b| alphanumeric_sort::compare_str(a, b));
    let mut runs = [old, new].map(|side| {
        let result = |name: &Arc<str>| match side.find(name) {
            Some(result) => result.clone(),
            None => {
                CaseResult::unmeasured(name, Verdict::Skipped, "this side does not have the case".to_owned())
            }
        };
        let cases: Vec<CaseResult> = names.iter().map(result).collect();
        // A side is not judged by the cases that only the other has.
        Run {
            verdict: Verdict::overall(side.run.cases.iter().map(|case| case.verdict)),
            cases,
            ..side.run.clone()
        }
    });
    let [old_groups, new_groups] =
        [old, new].map(|side| side.run.score.groups.iter().map(|group| &group.name));
    if !old_groups.eq(new_groups) {
        runs.iter_mut().for_each(|run| run.score.groups.clear());
    }
    if runs[0].name == runs[1].name {
        runs[0].name += " (old)";
        runs[1].name += " (new)";
    }
    runs
}
