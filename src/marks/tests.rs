use jiff::Timestamp;

use super::*;

const HOUR: i64 = 3600;

fn at(hours: i64) -> Timestamp {
    Timestamp::from_second(hours * HOUR).unwrap()
}

fn signed<T>(value: T) -> Option<Signed<T>> {
    Some(Signed { value, signature: None })
}

fn due_at(hours: i64, penalty: Option<f64>) -> Rules {
    Rules { due: Some(Deadline(at(hours))), late_penalty: penalty.map(Percent), ..Rules::default() }
}

fn extended(hours: i64) -> Adjustment {
    Adjustment { due: signed(Deadline(at(hours))), ..Adjustment::default() }
}

fn work(score: f64, sent: Sent) -> WorkResult {
    WorkResult { score: Some(score), max_score: 100.0, sent, is_absent: false }
}

/// `history` has a word a day: a score out of 100, `?` for none, `pdf` for nothing to try, or `go` for a missing language.
fn chosen(history: &str, rules: &Rules, is_minimizing: bool) -> Option<usize> {
    let attempt = |(day, word): (i64, &str)| {
        let score = word.parse().ok().or((word == "pdf").then_some(0.0));
        let is_unusable = ["pdf", "go"].contains(&word);
        Attempt { sent: at(24 * day), score, max_score: 100.0, is_passed: score > Some(0.0), is_unusable }
    };
    let attempts = Vec::from_iter((0..).zip(history.split_whitespace()).map(attempt));
    rules.choose(&attempts, &Adjustment::default(), is_minimizing)
}

#[test]
fn a_mark_is_withheld_only_by_what_might_change_it() {
    let latest = |rules: Rules| Rules { mark: Policy::Latest, ..rules };
    let (best, skipping) = (Rules::default, || Rules { skip_unjudged: true, ..Rules::default() });
    for (history, rules, index) in [
        ("", best(), None),
        ("10 80 30", best(), Some(1)),
        ("80 80", best(), Some(1)),
        ("10 80 30", latest(best()), Some(2)),
        ("80 10 100", due_at(24, None), Some(0)),
        ("80 10 ?", latest(due_at(24, None)), Some(1)),
        ("? 80", best(), Some(0)),
        ("? 80", latest(best()), Some(1)),
        ("100 ? ?", best(), Some(0)),
        ("100 ?", latest(best()), Some(1)),
        ("80 ?", skipping(), Some(0)),
        ("?", skipping(), Some(0)),
        ("85 90 100", due_at(0, Some(10.0)), Some(0)),
        ("70 90 100", due_at(0, Some(10.0)), Some(1)),
        ("95 ?", due_at(0, Some(10.0)), Some(0)),
        ("85 ?", due_at(0, Some(10.0)), Some(1)),
        ("50 60 70", latest(due_at(0, Some(50.0))), Some(1)),
        ("100 pdf go", latest(best()), Some(0)),
        ("50 go", best(), Some(0)),
        ("0 go", best(), Some(1)),
        ("go pdf", latest(best()), Some(0)),
        ("pdf", best(), Some(0)),
    ] {
        assert_eq!(chosen(history, &rules, false), index, "{history} {rules:?}");
    }
    assert_eq!(chosen("50 20 0 90", &best(), true), Some(1));
}

#[test]
fn each_day_begun_costs_its_share() {
    let (none, late) = (Adjustment::default, |days| Sent::Late { days });
    for (rules, sent, adjustment, score) in [
        (due_at(0, Some(10.0)), Sent::At(at(0)), none(), 50.0),
        (due_at(0, Some(10.0)), Sent::At(at(24)), none(), 45.0),
        (due_at(0, Some(10.0)), Sent::At(at(25)), none(), 40.0),
        (due_at(0, Some(10.0)), Sent::At(at(999)), none(), 0.0),
        (due_at(0, Some(0.0)), Sent::At(at(999)), none(), 50.0),
        (due_at(0, None), Sent::At(at(1)), none(), 0.0),
        (due_at(0, Some(10.0)), Sent::At(at(25)), extended(24), 45.0),
        (due_at(48, None), Sent::At(at(25)), extended(24), 50.0),
        (due_at(0, Some(10.0)), late(None), none(), 45.0),
        (due_at(0, Some(10.0)), late(None), extended(1), 50.0),
        (due_at(0, Some(10.0)), late(Some(3)), extended(30), 45.0),
        (Rules { due: None, ..due_at(0, Some(10.0)) }, late(Some(2)), none(), 40.0),
        (Rules::default(), Sent::At(at(25)), extended(24), 50.0),
        (Rules::default(), late(Some(2)), none(), 50.0),
        (due_at(0, None), Sent::Unknown, none(), 50.0),
    ] {
        assert_eq!(rules.mark(work(50.0, sent), &adjustment).score, Some(score), "{rules:?} {sent:?}");
    }
}

#[test]
fn the_penalty_covers_what_is_marked_by_hand_and_not_an_adjustment() {
    let manual = vec![ManualGroup { name: "style".into(), points: 20.0 }];
    let (rules, late) = (Rules { manual, ..due_at(0, Some(10.0)) }, work(80.0, Sent::At(at(1))));
    let mut adjustment = Adjustment { points: signed(-5.0), ..Adjustment::default() };
    assert_eq!(rules.mark(late, &adjustment).score, None);
    let absent = WorkResult { is_absent: true, ..work(0.0, Sent::Unknown) };
    assert_eq!(rules.mark(absent, &adjustment).score, Some(0.0));

    adjustment.groups.extend(signed(10.0).map(|points| ("style".into(), points)));
    let mark = rules.mark(late, &adjustment);
    assert_eq!(Vec::from_iter(mark.steps.iter().flat_map(|step| step.points)), [80.0, 10.0, -9.0, -5.0]);
    assert_eq!((mark.score, mark.max_score), (Some(76.0), 120.0));
    assert_eq!(mark.with_judged(Some(40.0)).score, Some(40.0));
    let manual = vec![ManualGroup { name: "style".into(), points: 5.0 }];
    assert_eq!(Rules { manual, ..rules }.mark(late, &adjustment).score, None);
}

#[test]
fn a_total_weighs_percentages_and_waits_for_each() {
    let mark = |score, max_score| Mark { score, max_score, steps: Vec::new(), stale: false };
    let marks = [mark(Some(5.0), 10.0), mark(Some(100.0), 100.0), mark(None, 100.0)];
    let of =
        |weights: [f64; 3]| total(marks.iter().zip(weights).map(|(mark, weight)| Weighted { mark, weight }));
    assert_eq!([[3.0, 1.0, 0.0], [1.0; 3], [0.0; 3]].map(of), [Some(62.5), None, None]);
}
