//! Decides what a submitter may see of a run. Hidden cases give only a count of verdicts, since even a time or an exit code
//! could carry an input out.

use std::collections::HashSet;
use std::sync::Arc;

use super::{CaseResult, Report, Run, Verdict};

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
