//! Scores a package's tree of groups, each from the results of its parts.

use crate::model::{
    CaseResult, Failure, Grading, Group, GroupResult, RunError, Scoring, SharedSort, Verdict,
};

/// The package's own: from its flags and the parts' results to the group's.
pub type Grader<'a> = &'a dyn Fn(&[String], &[(Verdict, f64)]) -> Result<(Verdict, f64), RunError>;

/// The default grader's order. Any other failure comes after these.
const WORST_FIRST: [Verdict; 4] =
    [Verdict::RuntimeError, Verdict::MemoryLimit, Verdict::TimeLimit, Verdict::OutputLimit];

#[derive(Clone, Copy)]
enum Part {
    Case(usize),
    Group(usize),
    /// A case that was not selected.
    Absent,
}

struct Tree<'a> {
    cases: &'a mut [CaseResult],
    groups: &'a [Group],
    grader: Option<Grader<'a>>,
    results: Vec<GroupResult>,
}

/// Gives each group's result. A group that cannot be scored turns its last case into `JE`.
pub fn score(cases: &mut [CaseResult], groups: &[Group], grader: Option<Grader<'_>>) -> Vec<GroupResult> {
    let results = groups.iter().map(|group| GroupResult::unearned(group, cases)).collect();
    let mut tree = Tree { cases, groups, grader, results };
    tree.grade(groups.len() - 1, &[]);
    tree.results
}

impl Tree<'_> {
    /// `barred` names what keeps the group around this one from counting.
    fn grade(&mut self, index: usize, barred: &[String]) -> (Verdict, f64) {
        let (group, groups) = (&self.groups[index], self.groups);
        let Some(grading) = &group.grading else { return (Verdict::Skipped, 0.0) };
        let failed = group.requires.iter().filter(|&&other| self.results[other].verdict != Verdict::Accepted);
        let unmet: Vec<String> =
            barred.iter().cloned().chain(failed.map(|&other| groups[other].name.clone())).collect();

        let (mut counted, mut stopped_by) = (Vec::new(), None);
        for part in self.parts(index) {
            let (name, result) = match part {
                Part::Case(case) => (self.cases[case].name.to_string(), of_case(&self.cases[case], grading)),
                Part::Group(inner) => {
                    let barred = if unmet.is_empty() { stopped_by.as_slice() } else { &unmet };
                    (groups[inner].name.clone(), self.grade(inner, barred))
                }
                Part::Absent => (String::new(), (Verdict::Skipped, 0.0)),
            };
            if stopped_by.is_none() {
                counted.push(result);
                stopped_by = (grading.stops && result.0.is_failure()).then_some(name);
            }
        }
        let graded = if unmet.is_empty() {
            self.combined(group, grading, &counted)
        } else {
            Ok((first_error(&counted), 0.0))
        };
        let (verdict, score) = graded.unwrap_or_else(|error| self.give_up(group, error));
        let score = if grading.must_be_accepted && verdict.is_failure() { 0.0 } else { score };
        // A group that was not to be run has not been passed.
        let passed_on =
            if verdict == Verdict::Accepted && !unmet.is_empty() { Verdict::WrongAnswer } else { verdict };
        self.results[index] =
            GroupResult { verdict, score, unmet, ..GroupResult::unearned(group, self.cases) };
        (passed_on, score)
    }

    /// In the package's order, which is that of the cases.
    fn parts(&self, index: usize) -> Vec<Part> {
        let group = &self.groups[index];
        let inner = || self.groups.iter().enumerate().filter(|(_, other)| other.parent() == Some(index));
        let is_direct = |case: &&usize| inner().all(|(_, other)| other.members.binary_search(case).is_err());
        let mut parts: Vec<_> =
            group.members.iter().filter(is_direct).map(|&case| (case, Part::Case(case))).collect();
        let held = parts.len() + inner().map(|(_, other)| other.size).sum::<usize>();
        parts.extend(
            inner()
                .map(|(at, other)| (other.members.first().copied().unwrap_or(usize::MAX), Part::Group(at))),
        );
        parts.extend((held < group.size).then_some((usize::MAX, Part::Absent)));
        parts.order_by_key(|(place, _)| *place);
        parts.into_iter().map(|(_, part)| part).collect()
    }

    fn combined(
        &self,
        group: &Group,
        grading: &Grading,
        parts: &[(Verdict, f64)],
    ) -> Result<(Verdict, f64), RunError> {
        let undecided = [Verdict::JudgeError, Verdict::CompileError, Verdict::Skipped]
            .into_iter()
            .find(|&verdict| parts.iter().any(|part| part.0 == verdict));
        let (verdict, points) = match (undecided, group.scoring, self.grader) {
            (Some(verdict), Scoring::Custom, _) | (Some(verdict @ Verdict::CompileError), ..) => {
                return Ok((verdict, 0.0));
            }
            (Some(Verdict::Skipped), ..) => {
                return Ok((first_error(parts), by_default(group, grading, parts).1));
            }
            (Some(verdict), ..) => return Ok((verdict, by_default(group, grading, parts).1)),
            (None, Scoring::Custom, Some(grader)) => grader(&grading.flags, parts)?,
            (None, Scoring::Custom, None) => {
                return Err(RunError::Judge("the package's grader is not at hand".to_owned()));
            }
            (None, ..) => by_default(group, grading, parts),
        };
        let [least, most] = grading.range;
        // What a rejection is worth says nothing of the range.
        let is_below = least.is_some_and(|least| points < least - 1e-6) && verdict == Verdict::Accepted;
        let is_above = most.is_some_and(|most| points > most + 1e-6)
            && (verdict == Verdict::Accepted || grading.reject == 0.0);
        if is_below || is_above || !points.is_finite() {
            let bound = least.filter(|_| is_below).map_or_else(
                || format!("most that it may is {}", most.unwrap_or(f64::MAX)),
                |least| format!("least that it may is {least}"),
            );
            return Err(RunError::Judge(format!(
                "it scores {points}, and the {bound}; mend the package's scores"
            )));
        }
        Ok((verdict, points))
    }

    fn give_up(&mut self, group: &Group, error: RunError) -> (Verdict, f64) {
        let Failure { verdict, message: cause } = error.into();
        let last = group.members.iter().rev().find(|&&case| self.cases[case].verdict != Verdict::Skipped);
        if let Some(case) = last.map(|&case| &mut self.cases[case]) {
            case.message =
                format!("got {}, but the group {} cannot be scored: {cause}", case.verdict, group.name);
            (case.verdict, case.score) = (verdict, 0.0);
        }
        (verdict, 0.0)
    }
}

fn of_case(case: &CaseResult, grading: &Grading) -> (Verdict, f64) {
    match case.verdict {
        Verdict::Accepted | Verdict::PartialCredit => {
            (Verdict::Accepted, case.points().unwrap_or(grading.accept * case.score))
        }
        verdict if verdict.is_settled() => (verdict, grading.reject),
        verdict => (verdict, 0.0),
    }
}

fn first_error(parts: &[(Verdict, f64)]) -> Verdict {
    Verdict::overall(parts.iter().map(|part| part.0))
}

/// The format's default grader.
fn by_default(group: &Group, grading: &Grading, parts: &[(Verdict, f64)]) -> (Verdict, f64) {
    let ignores_sample = group.is_root() && grading.has("ignore_sample");
    let parts = if ignores_sample { &parts[parts.len().saturating_sub(1)..] } else { parts };
    let has = |verdict: &Verdict| parts.iter().any(|part| part.0 == *verdict);
    let first = first_error(parts);
    let worst = WORST_FIRST.into_iter().find(has).unwrap_or(first);
    let modes = [
        ("worst_error", worst),
        ("no_errors", worst),
        ("first_error", first),
        ("always_accept", Verdict::Accepted),
    ];
    let is_enough = grading.has("accept_if_any_accepted") && has(&Verdict::Accepted);
    let verdict = if is_enough { Verdict::Accepted } else { grading.last_of(&modes).unwrap_or(worst) };

    let all = parts.iter().map(|part| part.1);
    let points = match group.scoring {
        Scoring::All => f64::from(first == Verdict::Accepted) * group.points,
        Scoring::Min => all.reduce(f64::min).unwrap_or_default(),
        Scoring::Max => all.reduce(f64::max).unwrap_or_default(),
        Scoring::Mean => all.sum::<f64>() / parts.len().max(1) as f64,
        Scoring::Sum | Scoring::Custom => all.sum(),
    };
    (verdict, points)
}
