//! Points from cases' results.

use super::tree::{self, Grader};
use crate::model::{CaseResult, Group, GroupResult, Score, Scoring, Verdict};

/// Without groups, the mean of the cases' scores out of 100. A case that did not run earns nothing.
pub fn score(cases: &mut [CaseResult], groups: &[Group], grader: Option<Grader<'_>>) -> Score {
    let Some(last) = groups.last() else {
        let earned = cases.iter().fold(0.0, |sum, case| sum + case.score);
        let score = 100.0 * earned / cases.len().max(1) as f64;
        return Score { score, max_score: 100.0, graded: None, groups: Vec::new() };
    };
    let mut groups =
        if last.is_root() { tree::score(cases, groups, grader) } else { side_by_side(cases, groups) };
    let root = groups.pop_if(|_| last.is_root());
    // The parts are tidied last, or three thirds would fall short.
    let total = |part: fn(&GroupResult) -> f64| {
        tidy(root.as_ref().map_or_else(|| groups.iter().map(part).sum(), part))
    };
    let (score, max_score) = (total(|group| group.score), total(|group| group.max_score));
    for group in &mut groups {
        (group.score, group.max_score) = (tidy(group.score), tidy(group.max_score));
    }
    Score { score, max_score, graded: root.map(|root| root.verdict), groups }
}

fn side_by_side(cases: &[CaseResult], groups: &[Group]) -> Vec<GroupResult> {
    let unearned: Vec<GroupResult> = groups.iter().map(|group| GroupResult::unearned(group, cases)).collect();
    let result = |(group, result): (&Group, &GroupResult)| {
        let scores = group.members.iter().map(|&index| cases[index].score);
        let unmet = group.requires.iter().filter(|&&index| unearned[index].verdict != Verdict::Accepted);
        let unmet: Vec<String> = unmet.map(|&index| groups[index].name.clone()).collect();
        let share = match group.scoring {
            _ if !unmet.is_empty() => 0.0,
            Scoring::Sum => scores.fold(0.0, |sum, score| sum + score) / group.size as f64,
            _ if group.members.len() < group.size => 0.0,
            _ => scores.fold(1.0, f64::min),
        };
        GroupResult { score: group.points * share, unmet, ..result.clone() }
    };
    groups.iter().zip(&unearned).map(result).collect()
}

/// Drops the noise of binary fractions, so that 33.3 + 33.3 + 33.4 is 100.
fn tidy(points: f64) -> f64 {
    if points.abs() < 1e6 { (points * 1e9).round() / 1e9 + 0.0 } else { points }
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
            members: members.into(),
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
