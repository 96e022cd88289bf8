//! Decides what a submitter may see of a run. Hidden cases give only a count of verdicts, since even a time or an exit code
//! could carry an input out.

use std::collections::HashSet;
use std::sync::Arc;

use super::{CaseResult, Group, GroupResult, Report, Run, Score, Verdict};

pub struct Disclosure<'a> {
    /// This result says why nothing could be tried, such as a compile error.
    pub obstacle: Option<&'a CaseResult>,
    pub visible: Vec<CaseResult>,
    /// The verdicts are sorted, so that no place tells which case had which.
    pub hidden: Vec<Verdict>,
}

impl Report {
    /// A report that does not say which cases are hidden shows none.
    pub fn hidden_cases(&self) -> HashSet<&Arc<str>> {
        let names: Vec<_> = self.case_names().collect();
        let Some(suite) = &self.suite else { return names.into_iter().collect() };
        let members = suite.groups.iter().filter(|group| group.hidden).flat_map(|group| &group.members);
        members.filter_map(|case| names.get(case.0).copied()).chain(&suite.hidden).collect()
    }

    /// Removes every trace of the hidden cases' results, and so the points of each group that depends on one.
    pub fn hold_back(&mut self) {
        let hidden: HashSet<Arc<str>> = self.hidden_cases().into_iter().cloned().collect();
        let groups = self.suite.as_ref().map(|suite| suite.groups.clone()).unwrap_or_default();
        // Work that was never run says nothing of any case.
        let was_run = |run: &&mut Run| {
            !run.unusable && run.cases.iter().any(|case| case.verdict != Verdict::CompileError)
        };
        for run in self.runs.iter_mut().filter(was_run) {
            let has_hidden =
                |group: &Group| group.members.iter().any(|&case| hidden.contains(&run.cases[case].name));
            // In a package's tree, any group may be stopped by one before it.
            let is_open = |group: &Group| {
                group.grading.is_none()
                    && !has_hidden(group)
                    && !group.requires.iter().any(|&other| has_hidden(&groups[other]))
            };
            let open = run.score.groups.iter().zip(&groups).filter(|(_, group)| is_open(group));
            let open = Vec::from_iter(open.map(|(result, _)| result.clone()));
            let sum = |points: fn(&GroupResult) -> f64| {
                open.iter().map(points).fold(0.0, |sum, points| sum + points)
            };
            run.score = Score {
                score: sum(|it| it.score),
                max_score: sum(|it| it.max_score),
                graded: None,
                groups: open,
            };
            run.cases.retain(|case| !hidden.contains(&case.name));
            run.verdict = Verdict::overall(run.cases.iter().map(|case| case.verdict));
            self.suite.iter_mut().for_each(|suite| suite.groups.clear());
        }
    }

    /// Hides no case, for the teacher's own view of a student's feedback.
    pub fn reveal(&mut self) {
        if let Some(suite) = &mut self.suite {
            suite.hidden.clear();
            suite.groups.iter_mut().for_each(|group| group.hidden = false);
        }
    }

    /// Returns the verdict of a run on the cases that are not hidden, if there are any.
    pub fn open_verdict(&self, run: &Run) -> Option<Verdict> {
        let hidden = self.hidden_cases();
        let open = run.cases.iter().filter(|case| {
            run.unusable || case.verdict == Verdict::CompileError || !hidden.contains(&case.name)
        });
        open.clone().next().map(|_| Verdict::overall(open.map(|case| case.verdict)))
    }
}

impl<'a> Disclosure<'a> {
    pub fn of(report: &Report, run: &'a Run) -> Self {
        let hidden_cases = report.hidden_cases();
        let (hidden, visible): (Vec<_>, Vec<_>) =
            run.cases.iter().partition(|case| hidden_cases.contains(&case.name));
        let mut hidden: Vec<Verdict> = hidden.into_iter().map(|case| case.verdict).collect();
        hidden.sort_unstable();
        let is_absent = run
            .cases
            .iter()
            .all(|case| case.verdict == Verdict::Missing && case.message == run.cases[0].message);
        let rejections = run.cases.iter().filter(|case| case.verdict == Verdict::CompileError);
        let obstacle =
            rejections.max_by_key(|case| case.message.len()).or(run.cases.first().filter(|_| is_absent));
        Self { obstacle, visible: visible.into_iter().map(CaseResult::disclosed).collect(), hidden }
    }
}

impl CaseResult {
    /// A judge error is told to the teacher alone, since it may quote the checker or this machine's paths.
    fn disclosed(&self) -> Self {
        if !self.verdict.is_conclusive() {
            return Self::unmeasured(&self.name, self.verdict, String::new());
        }
        let for_team = self.checker.as_ref().and_then(|remarks| remarks.team_message.as_ref());
        Self { message: for_team.unwrap_or(&self.message).clone(), checker: None, ..self.clone() }
    }
}
