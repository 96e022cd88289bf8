//! Ranks a report's runs, and says which of their differences may be noise.

use super::Differences;
use crate::model::{CaseId, CaseResult, Rank, Report, ReportKind, Run, SharedSort, Verdict, millis};

const CONFIDENCE: f64 = 0.95;
/// Strategies run side by side and once, so a smaller share of the time may be due to their order alone.
const SMALLEST_TIME_SHARE: f64 = 0.05;
const TIMEOUT_PENALTY: u32 = 2;

struct Entry {
    rank: Rank,
    /// Each case has a cost, which is lower for a better result.
    costs: Vec<f64>,
    total_cost: f64,
}

/// Returns the ranks from the best down, or none if there is nothing to rank.
pub fn ranking(report: &Report) -> Vec<Rank> {
    let (runs, has_values) = (&report.runs, report.objective.is_some());
    let has_timeouts = report.results().any(|case| case.verdict == Verdict::TimeLimit);
    let is_timed = |case: &CaseResult| case.cpu.is_some() || case.verdict != Verdict::Accepted;
    let are_timed = report.results().all(is_timed);
    if report.command != ReportKind::Run || !(runs.len() > 1 || has_timeouts) || !(has_values || are_timed) {
        return Vec::new();
    }
    let is_judged = |&id: &CaseId| runs.iter().all(|run| run.cases[id].verdict.is_conclusive());
    let judged = Vec::from_iter(CaseId::all(report.case_names().len()).filter(is_judged));
    // Under `--fail-fast`, the cases that every run reached may all come before a run's failure.
    let hides_failure = |id: CaseId| {
        let mut verdicts = runs.iter().map(|run| run.cases[id].verdict);
        verdicts.clone().any(Verdict::is_failure) && verdicts.any(|verdict| verdict == Verdict::Skipped)
    };
    let has_own_scores = has_values && runs.iter().all(|run| run.score.graded.is_some());
    if judged.is_empty()
        || (report.complete && !has_own_scores && CaseId::all(report.case_names().len()).any(hides_failure))
    {
        return Vec::new();
    }
    let entry = |run: &Run| {
        let cases = judged.iter().map(|&id| &run.cases[id]);
        let times = Vec::from_iter(cases.clone().map(|case| penalised_ms(run, case)));
        let rank = Rank {
            name: run.name.clone(),
            cases: judged.len(),
            solved: cases.clone().filter(|case| case.verdict == Verdict::Accepted).count(),
            mean_score: cases.clone().map(|case| case.score).sum::<f64>() / judged.len() as f64,
            par2_ms: are_timed.then(|| times.iter().sum::<f64>() / judged.len() as f64),
            within_noise_of: None,
        };
        let costs = if has_values { cases.map(|case| -case.score).collect() } else { times };
        // A package adds up its values in its own way, and a run that it rejects has no score to speak of.
        let own_cost = report.objective.zip(run.score.graded).map(|(objective, verdict)| {
            if verdict.is_failure() { f64::MAX } else { -objective.gain(run.score.score) }
        });
        Entry { rank, total_cost: own_cost.unwrap_or_else(|| costs.iter().sum()), costs }
    };
    let mut entries = Vec::from_iter(runs.iter().map(entry));
    entries.order_by(|a, b| a.total_cost.total_cmp(&b.total_cost));

    // The order was chosen by the very figures that are tested, so every pair counts as one more chance for noise.
    let pairs = (runs.len() * (runs.len() - 1) / 2).max(1);
    let confidence = 1.0 - (1.0 - CONFIDENCE) / pairs as f64;
    let differ = |better: &Entry, worse: &Entry| {
        let differences =
            Vec::from_iter(worse.costs.iter().zip(&better.costs).map(|(ours, theirs)| ours - theirs));
        (has_values || worse.total_cost > better.total_cost * (1.0 + SMALLEST_TIME_SHARE))
            && Differences::of(&differences)
                .is_some_and(|found| found.mean > 0.0 && found.is_significant(confidence))
    };
    let ranked = |(index, entry): (usize, &Entry)| {
        let mut rivals = index.checked_sub(1).into_iter().flat_map(|above| [0, above]);
        let within_noise_of = rivals.find(|&rival| !differ(&entries[rival], entry)).map(|rival| rival + 1);
        Rank { within_noise_of, ..entry.rank.clone() }
    };
    entries.iter().enumerate().map(ranked).collect()
}

fn penalised_ms(run: &Run, case: &CaseResult) -> f64 {
    millis(
        case.cpu.filter(|_| case.verdict == Verdict::Accepted).unwrap_or(run.limits.time * TIMEOUT_PENALTY),
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::{Limits, Score};

    /// A time of 0 stands for a timeout.
    fn ranked(times: &[(&str, &dyn Fn(u64) -> u64)]) -> Vec<String> {
        let run = |(name, time): &(&str, &dyn Fn(u64) -> u64)| {
            let case = |number: u64| {
                let verdict = if time(number) == 0 { Verdict::TimeLimit } else { Verdict::Accepted };
                let cpu = Some(Duration::from_millis(time(number)));
                CaseResult {
                    cpu,
                    ..CaseResult::unmeasured(&number.to_string().into(), verdict, String::new())
                }
            };
            let score = Score { score: 0.0, max_score: 100.0, graded: None, groups: Vec::new() };
            Run::new(name.to_string(), score, Limits::default(), (0..20).map(case).collect())
        };
        let report = Report { runs: times.iter().map(run).collect(), ..Report::default() };
        let shown = |rank: Rank| {
            format!("{} {} {} {:?}", rank.name, rank.solved, rank.par2_ms.unwrap(), rank.within_noise_of)
        };
        ranking(&report).into_iter().map(shown).collect()
    }

    #[test]
    fn timeouts_cost_twice_the_limit_and_noise_is_named() {
        let all = ranked(&[
            ("half", &|n| n % 2 * 10),
            ("jumpy", &|n| 20 + n % 2 * 200),
            ("slow", &|_| 500),
            ("even", &|_| 100),
        ]);
        assert_eq!(
            all,
            ["even 20 100 None", "jumpy 20 120 Some(1)", "slow 20 500 None", "half 10 2005 None"]
        );
        assert!(ranked(&[("alone", &|_| 1)]).is_empty());
    }
}
