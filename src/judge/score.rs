//! Scores a run on a tree of groups, each group from the grades of its parts.
//!
//! A package gives the whole tree. Flat groups hang from a root that adds them up, and a suite without
//! groups is a lone root that is worth 100.

use crate::model::{
    CaseId, CaseResult, Failure, Grade, Grading, Group, GroupResult, RunError, Score, Scoring, SharedSort,
    Verdict, rounded,
};

/// A grader is a problem's own program that grades a group, from the group's flags and its parts' grades.
pub type Grader<'a> = &'a dyn Fn(&[String], &[Grade]) -> Result<Grade, RunError>;

const NOT_RUN: Grade = Grade { verdict: Verdict::Skipped, points: 0.0 };
const SLACK: f64 = 1e-6;

/// A case that did not run earns nothing. A group that cannot be scored turns its last case into `JE`.
pub fn score(cases: &mut [CaseResult], groups: &[Group], grader: Option<Grader<'_>>) -> Score {
    let has_root = groups.last().is_some_and(Group::is_root);
    let root = (!has_root).then(|| implied_root(groups, cases.len()));
    let groups = Vec::from_iter(groups.iter().chain(&root));
    let results = groups.iter().map(|group| GroupResult::unscored(group, cases)).collect();
    let mut tree = Tree { cases, groups: &groups, grader, results };
    tree.grade(groups.len() - 1, &[]);

    let mut groups = tree.results;
    if groups.len() > 1 || has_root {
        for group in &mut groups {
            (group.score, group.max_score) = (rounded(group.score), rounded(group.max_score));
        }
    }
    let root = groups.remove(groups.len() - 1);
    Score { score: root.score, max_score: root.max_score, graded: has_root.then_some(root.verdict), groups }
}

fn implied_root(groups: &[Group], cases: usize) -> Group {
    let sum = Group { scoring: Scoring::Sum, ..Group::default() };
    if groups.is_empty() {
        return Group { points: 100.0, members: CaseId::all(cases).collect(), size: cases, ..sum };
    }
    Group { points: groups.iter().map(|group| group.points).sum(), ..sum }
}

#[derive(Clone, Copy)]
enum Part {
    Case(CaseId),
    Group(usize),
    /// This part stands for the group's cases that were not selected.
    Unselected,
}

struct Tree<'a> {
    cases: &'a mut [CaseResult],
    /// The root comes last.
    groups: &'a [&'a Group],
    grader: Option<Grader<'a>>,
    results: Vec<GroupResult>,
}

impl Tree<'_> {
    /// `blockers` name the failures that keep the enclosing group from counting.
    fn grade(&mut self, index: usize, blockers: &[String]) -> Grade {
        let (group, groups) = (self.groups[index], self.groups);
        let grading = group.grading.as_ref();
        let failed = group.requires.iter().filter(|&&other| self.results[other].verdict != Verdict::Accepted);
        let unmet =
            Vec::from_iter(blockers.iter().cloned().chain(failed.map(|&other| groups[other].name.clone())));

        let (mut counted, mut stopped_by) = (Vec::new(), None);
        for part in self.parts(index) {
            let grade = match part {
                Part::Case(case) => of_case(&self.cases[case], group),
                Part::Group(inner) => {
                    self.grade(inner, if unmet.is_empty() { stopped_by.as_slice() } else { &unmet })
                }
                Part::Unselected => NOT_RUN,
            };
            if stopped_by.is_none() {
                counted.push(grade);
                let stops = grading.is_some_and(|grading| grading.stops) && grade.verdict.is_failure();
                stopped_by = stops.then(|| self.name_of(part));
            }
        }
        let combined = match grading {
            _ if !unmet.is_empty() => Ok(Grade { verdict: first_failure(&counted), points: 0.0 }),
            Some(grading) => self.by_points(group, grading, &counted),
            None if index > 0 && index == groups.len() - 1 => Ok(total(&counted)),
            None => Ok(by_shares(group, &counted)),
        };
        let Grade { verdict, points } = combined.unwrap_or_else(|error| self.give_up(group, error.into()));
        let is_void = grading.is_some_and(|grading| grading.must_be_accepted) && verdict.is_failure();
        let points = if is_void { 0.0 } else { points };
        // A group that was not to be run has not been passed.
        let is_blocked = verdict == Verdict::Accepted && !unmet.is_empty();
        self.results[index] =
            GroupResult { verdict, score: points, unmet, ..GroupResult::unscored(group, self.cases) };
        Grade { verdict: if is_blocked { Verdict::WrongAnswer } else { verdict }, points }
    }

    /// Lists a group's own cases and the groups inside it, in the order of the cases.
    fn parts(&self, index: usize) -> Vec<Part> {
        let (group, root) = (self.groups[index], self.groups.len() - 1);
        let inner =
            Vec::from_iter((0..root).filter(|&other| self.groups[other].parent().unwrap_or(root) == index));
        let is_own = |case: &&CaseId| {
            inner.iter().all(|&other| self.groups[other].members.binary_search(case).is_err())
        };
        let mut parts = Vec::from_iter(group.members.iter().filter(is_own).map(|&case| Part::Case(case)));
        let held = parts.len() + inner.iter().map(|&other| self.groups[other].size).sum::<usize>();
        parts.extend(inner.iter().map(|&other| Part::Group(other)));
        parts.extend((held < group.size).then_some(Part::Unselected));
        parts.order_by_key(|part| match *part {
            Part::Case(case) => case.0,
            Part::Group(other) => self.groups[other].members.first().map_or(usize::MAX, |case| case.0),
            Part::Unselected => usize::MAX,
        });
        parts
    }

    fn name_of(&self, part: Part) -> String {
        match part {
            Part::Case(case) => self.cases[case].name.to_string(),
            Part::Group(group) => self.groups[group].name.clone(),
            Part::Unselected => String::new(),
        }
    }

    /// Combines parts that each have points of their own.
    fn by_points(&self, group: &Group, grading: &Grading, parts: &[Grade]) -> Result<Grade, RunError> {
        let undecided = [Verdict::JudgeError, Verdict::CompileError, Verdict::Skipped]
            .into_iter()
            .find(|&verdict| parts.iter().any(|part| part.verdict == verdict));
        let by_flags = grading.by_flags(group, parts);
        let Grade { verdict, points } = match (undecided, group.scoring, self.grader) {
            (Some(verdict), Scoring::Custom, _) | (Some(verdict @ Verdict::CompileError), ..) => {
                return Ok(Grade { verdict, points: 0.0 });
            }
            (Some(Verdict::Skipped), ..) => return Ok(Grade { verdict: first_failure(parts), ..by_flags }),
            (Some(verdict), ..) => return Ok(Grade { verdict, ..by_flags }),
            (None, Scoring::Custom, Some(grader)) => grader(&grading.flags, parts)?,
            (None, Scoring::Custom, None) => {
                return Err(RunError::Judge("the package's grader is not at hand".to_owned()));
            }
            (None, ..) => by_flags,
        };
        let ([least, most], is_accepted) = (grading.range, verdict == Verdict::Accepted);
        // The points of a rejection need not lie in the range.
        let is_above =
            most.is_some_and(|most| points > most + SLACK) && (is_accepted || grading.reject == 0.0);
        let bound = match least.filter(|least| points < least - SLACK && is_accepted) {
            Some(least) => format!("least that it may is {least}"),
            None if is_above || !points.is_finite() => {
                format!("most that it may is {}", most.unwrap_or(f64::MAX))
            }
            None => return Ok(Grade { verdict, points }),
        };
        Err(RunError::Judge(format!("it scores {points}, and the {bound}; fix the package's scores")))
    }

    fn give_up(&mut self, group: &Group, Failure { verdict, message }: Failure) -> Grade {
        let last = group.members.iter().rev().find(|&&case| self.cases[case].verdict != Verdict::Skipped);
        if let Some(case) = last.map(|&case| &mut self.cases[case.0]) {
            case.message =
                format!("got {}, but the group {} cannot be scored: {message}", case.verdict, group.name);
            (case.verdict, case.score) = (verdict, 0.0);
        }
        Grade { verdict, points: 0.0 }
    }
}

/// Without a grading, a case's points are its score from 0 to 1, times any weight.
fn of_case(case: &CaseResult, group: &Group) -> Grade {
    match (case.verdict, &group.grading) {
        (verdict, None) => {
            Grade { verdict, points: case.score * group.weights.get(&case.name).unwrap_or(&1.0) }
        }
        (Verdict::Accepted | Verdict::PartialCredit, Some(grading)) => {
            Grade { verdict: Verdict::Accepted, points: case.points().unwrap_or(grading.accept * case.score) }
        }
        (verdict, Some(grading)) => {
            Grade { verdict, points: if verdict.is_conclusive() { grading.reject } else { 0.0 } }
        }
    }
}

/// Combines cases that each earn a share of the group's points.
fn by_shares(group: &Group, parts: &[Grade]) -> Grade {
    let shares = parts.iter().map(|part| part.points);
    let points = match group.scoring {
        Scoring::Sum => group.points * shares.fold(0.0, |sum, share| sum + share) / group.size.max(1) as f64,
        _ => group.points * shares.fold(1.0, f64::min),
    };
    Grade { verdict: first_failure(parts), points }
}

/// Combines flat groups, each of which keeps its points whatever happens in the others.
fn total(groups: &[Grade]) -> Grade {
    Grade { verdict: first_failure(groups), points: groups.iter().map(|group| group.points).sum() }
}

fn first_failure(parts: &[Grade]) -> Verdict {
    Verdict::overall(parts.iter().map(|part| part.verdict))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(scores: &[f64]) -> Vec<CaseResult> {
        let case = |&score: &f64| {
            let verdict = crate::check::Judgement::scored(score, String::new()).verdict;
            CaseResult { score, ..CaseResult::unmeasured(&"".into(), verdict, String::new()) }
        };
        scores.iter().map(case).collect()
    }

    fn group(points: f64, scoring: Scoring, members: &[usize], requires: &[usize]) -> Group {
        Group {
            name: "g".into(),
            points,
            scoring,
            requires: requires.into(),
            members: members.iter().copied().map(CaseId).collect(),
            size: members.len(),
            ..Group::default()
        }
    }

    #[test]
    fn each_group_earns_by_its_own_rule() {
        let groups = [
            group(10.0, Scoring::All, &[0], &[]),
            group(20.0, Scoring::All, &[0, 1], &[0]),
            group(30.0, Scoring::Sum, &[0, 1, 2], &[]),
            group(40.0, Scoring::All, &[0], &[1]),
            Group { size: 2, ..group(7.0, Scoring::All, &[0], &[]) },
            Group { size: 2, ..group(8.0, Scoring::Sum, &[0], &[]) },
        ];
        let score = score(&mut cases(&[1.0, 0.5, 0.0]), &groups, None);
        assert_eq!(
            score.groups.iter().map(|group| group.score).collect::<Vec<_>>(),
            [10.0, 10.0, 15.0, 0.0, 0.0, 4.0]
        );
        assert_eq!((score.score, score.max_score), (39.0, 115.0));
    }

    #[test]
    fn a_flat_group_keeps_its_points_whatever_the_verdict_in_another() {
        let groups = [group(40.0, Scoring::All, &[0], &[]), group(60.0, Scoring::All, &[1], &[])];
        for verdict in [Verdict::CompileError, Verdict::JudgeError, Verdict::Skipped] {
            let mut cases = cases(&[1.0, 0.0]);
            cases[1].verdict = verdict;
            assert_eq!(score(&mut cases, &groups, None).score, 40.0, "{verdict}");
        }
    }

    #[test]
    fn full_marks_are_exactly_full() {
        let mut all = cases(&[1.0; 7]);
        assert_eq!(score(&mut all, &[], None).score, 100.0);
        for points in [&[33.3, 33.3, 33.4][..], &[100.0 / 3.0; 3], &[100.0 / 7.0; 7], &[0.1; 1000]] {
            let groups =
                points.iter().map(|&points| group(points, Scoring::Sum, &[0, 1, 2, 3, 4, 5, 6], &[]));
            let score = score(&mut all, &groups.collect::<Vec<_>>(), None);
            assert_eq!((score.score, score.max_score), (100.0, 100.0));
        }
    }
}
