//! Points from cases' results. Everything here is pure.

use crate::model::{CaseResult, Group, GroupResult, Score, Scoring, Verdict};

/// Without groups, the mean of the cases' scores out of 100. A case that did not run earns nothing.
pub fn score(cases: &[CaseResult], groups: &[Group]) -> Score {
    if groups.is_empty() {
        let earned = cases.iter().fold(0.0, |sum, case| sum + case.score);
        return Score {
            score: 100.0 * earned / cases.len().max(1) as f64,
            max_score: 100.0,
            groups: Vec::new(),
        };
    }
    let verdict = |group: &Group| {
        let unselected = (group.members.len() < group.size).then_some(Verdict::Skipped);
        Verdict::overall(group.members.iter().map(|&index| cases[index].verdict).chain(unselected))
    };
    let verdicts: Vec<Verdict> = groups.iter().map(verdict).collect();
    let result = |(group, &verdict): (&Group, &Verdict)| {
        let scores = group.members.iter().map(|&index| cases[index].score);
        let unmet = group.requires.iter().filter(|&&index| verdicts[index] != Verdict::Accepted);
        let unmet: Vec<String> = unmet.map(|&index| groups[index].name.clone()).collect();
        let share = match group.scoring {
            _ if !unmet.is_empty() => 0.0,
            Scoring::All if group.members.len() < group.size => 0.0,
            Scoring::All => scores.fold(1.0, f64::min),
            Scoring::Sum => scores.fold(0.0, |sum, score| sum + score) / group.size as f64,
        };
        let accepted =
            group.members.iter().filter(|&&index| cases[index].verdict == Verdict::Accepted).count();
        let (name, score) = (group.name.clone(), group.points * share);
        GroupResult {
            name,
            verdict,
            score,
            max_score: group.points,
            scoring: group.scoring,
            accepted,
            cases: group.size,
            unmet,
        }
    };
    let mut groups: Vec<GroupResult> = groups.iter().zip(&verdicts).map(result).collect();
    // The parts are tidied last, or three thirds would fall short.
    let total = |part: fn(&GroupResult) -> f64| tidy(groups.iter().map(part).sum());
    let (score, max_score) = (total(|group| group.score), total(|group| group.max_score));
    for group in &mut groups {
        (group.score, group.max_score) = (tidy(group.score), tidy(group.max_score));
    }
    Score { score, max_score, groups }
}

/// Drops the noise of binary fractions, so that 33.3 + 33.3 + 33.4 is 100.
fn tidy(points: f64) -> f64 {
    (points * 1e9).round() / 1e9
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
            hidden: false,
            requires: requires.into(),
            members: members.into(),
            size: members.len(),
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
        let score = score(&cases(&[1.0, 0.5, 0.0]), &groups);
        assert_eq!(
            score.groups.iter().map(|group| group.score).collect::<Vec<_>>(),
            [10.0, 10.0, 15.0, 0.0, 0.0, 4.0]
        );
        assert_eq!((score.score, score.max_score), (39.0, 115.0));
    }

    #[test]
    fn full_marks_are_exactly_full() {
        let all = cases(&[1.0; 7]);
        assert_eq!(score(&all, &[]).score, 100.0);
        for points in [&[33.3, 33.3, 33.4][..], &[100.0 / 3.0; 3], &[100.0 / 7.0; 7], &[0.1; 1000]] {
            let groups =
                points.iter().map(|&points| group(points, Scoring::Sum, &[0, 1, 2, 3, 4, 5, 6], &[]));
            let score = score(&all, &groups.collect::<Vec<_>>());
            assert_eq!((score.score, score.max_score), (100.0, 100.0));
        }
    }
}
