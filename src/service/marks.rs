//! Which of a student's submissions counts, and the class's marks as a report.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde::Serialize;

use super::Service;
use super::database::{Damaged, Filter, Mark, Submission};
use crate::model::{Note, Report, Run, SharedSort, Verdict, choose, deserialize_as_typed, first_few};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    #[default]
    Best,
    Latest,
}

impl FromStr for Policy {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        choose(word, "a way to choose a mark", &[("best", Self::Best), ("latest", Self::Latest)])
    }
}

/// A deadline is the last moment at which a submission counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Deadline(pub Timestamp);

impl Deadline {
    /// A time without an offset is in `zone`, and a date alone means the end of that day.
    fn parse(text: &str, zone: TimeZone) -> Option<Self> {
        let local = || match text.parse::<civil::Date>() {
            Ok(date) if !text.contains([':', 'T', 't', ' ']) => Some(date.at(23, 59, 59, 999_000_000)),
            _ => text.parse::<civil::DateTime>().ok(),
        };
        text.parse().ok().or_else(|| zone.to_timestamp(local()?).ok()).map(Self)
    }
}

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text.trim(), TimeZone::system()).ok_or_else(|| {
            format!("`{text:.40}` is not a deadline; write one like 2027-03-01, '2027-03-01 18:00' or 2027-03-01T18:00+09:00")
        })
    }
}

deserialize_as_typed!(Policy, Deadline);

#[derive(Clone, Copy, Debug, Default)]
pub struct Marking {
    pub policy: Policy,
    pub deadline: Option<Deadline>,
    /// If set, unjudged submissions are ignored. Otherwise they withhold a mark that they might change.
    pub skips_unjudged: bool,
}

impl Marking {
    pub(super) fn is_late(&self, submission: &Submission) -> bool {
        self.deadline.is_some_and(|deadline| submission.received > deadline.0)
    }

    /// Returns the submission that decides a student's mark. It may have no settled result yet.
    pub(super) fn counted<'a>(&self, own: &'a [Submission], is_minimizing: bool) -> Option<&'a Submission> {
        let in_time = own.iter().filter(|submission| !self.is_late(submission));
        let settled = in_time.clone().filter_map(|submission| Some((submission, submission.settled()?)));
        let unsettled = in_time.filter(|submission| submission.settled().is_none());
        let unjudged = unsettled.max_by_key(|submission| submission.id);
        let rank =
            |mark: &Mark| if is_minimizing { (mark.is_passed, -mark.score) } else { (true, mark.score) };
        let chosen = match self.policy {
            Policy::Latest => settled.max_by_key(|(submission, _)| submission.id),
            Policy::Best => settled.max_by(|(a, ours), (b, theirs)| {
                let order = rank(ours).partial_cmp(&rank(theirs)).unwrap_or(std::cmp::Ordering::Equal);
                order.then((ours.is_passed, a.id).cmp(&(theirs.is_passed, b.id)))
            }),
        };
        let Some((chosen, mark)) = chosen else { return unjudged };
        let may_change_it = |other: &&Submission| match self.policy {
            Policy::Latest => other.id > chosen.id,
            Policy::Best => is_minimizing || mark.max_score.is_none_or(|most| mark.score < most),
        };
        unjudged.filter(|_| !self.skips_unjudged).filter(may_change_it).or(Some(chosen))
    }
}

/// This says what to do with a run that was judged on other cases or groups than the current ones.
#[derive(Clone, Copy, PartialEq)]
pub enum MismatchedRuns {
    Kept,
    /// Every case is shown as skipped, since all the runs in a report must have the same cases.
    Blanked,
}

impl Service {
    /// Returns a report with a run for each student on the roster, in order, and then for anyone else who submitted.
    pub(super) fn class(&self, marking: Marking, mismatched: MismatchedRuns) -> anyhow::Result<Report> {
        let assignment = self.assignment();
        let mut by_name = HashMap::<String, Vec<Submission>>::new();
        for submission in self.rescored(self.database.submissions(&Filter::default())?)? {
            by_name.entry(submission.name.clone()).or_default().push(submission);
        }
        let listed: Vec<String> = self.database.students()?.into_iter().map(|student| student.name).collect();
        let known: HashSet<&String> = listed.iter().collect();
        let mut others: Vec<&String> = by_name.keys().filter(|name| !known.contains(name)).collect();
        others.order_by(|a, b| alphanumeric_sort::compare_str(a, b));

        let mut runs = Vec::new();
        let [mut damaged, mut stale, mut pending, mut late] = [const { Vec::new() }; 4];
        for name in listed.iter().chain(others) {
            let own = by_name.get(name).map_or(&[][..], Vec::as_slice);
            late.extend(own.iter().any(|submission| marking.is_late(submission)).then_some(name));
            let Some(counted) = marking.counted(own, assignment.problem.is_minimizing) else {
                runs.push(assignment.absent(name));
                continue;
            };
            let is_stale = counted.mark.as_ref().is_some_and(|mark| mark.edition != assignment.edition);
            stale.extend(is_stale.then_some(name));
            pending.extend(counted.settled().is_none().then_some(name));
            let unjudged = |why: &str| {
                assignment.unjudged(name, Verdict::Skipped, &format!("submission {} {why}", counted.id))
            };
            let report = self.database.report(counted.id);
            if report.as_ref().is_err_and(|error| error.is::<Damaged>()) {
                runs.push(unjudged("has a damaged result; rejudge it"));
                damaged.push(name);
                continue;
            }
            let mut run = match report?.and_then(|mut report| report.runs.pop()) {
                None => unjudged("is still to be judged"),
                Some(run) if mismatched == MismatchedRuns::Blanked && !assignment.has_current_cases(&run) => {
                    unjudged("was judged on other cases")
                }
                Some(run) => run,
            };
            self.rescore_run(counted.id, &mut run)?;
            let entries = vec![format!("submission {}: {}", counted.id, counted.file_name)];
            runs.push(Run { entries, ..run });
        }
        let withheld = "no mark while a submission that might change it is waiting or could not be judged";
        let notes = [
            (Note::warning("no mark until a rejudge, since the stored result is damaged"), damaged),
            (Note::warning("judged on other cases or settings than today's, until a rejudge"), stale),
            (Note::info(withheld), pending),
            (Note::info("sent something after the deadline, which does not count"), late),
        ];
        let notes = notes.into_iter().filter(|(_, names)| !names.is_empty());
        let notes = notes.map(|(note, names)| {
            let text = format!("{}: {}", note.text, first_few(names.into_iter()));
            Note { text, ..note }
        });
        Ok(assignment.report(runs, notes.collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Digest;

    /// Returns the id that counts. `history` has a word a second: a score out of 100, `JE`, or `?` for no result.
    fn counted(history: &str, marking: Marking, is_minimizing: bool) -> Option<i64> {
        let submission = |(id, word): (i64, &str)| {
            let score = word.parse().unwrap_or(0.0);
            let verdict = if word == "JE" { Verdict::JudgeError } else { Verdict::PartialCredit };
            let edition = Digest::of([""]);
            let (is_settled, is_passed) = (word != "JE", score > 0.0);
            let mark = Mark { verdict, score, max_score: Some(100.0), is_settled, is_passed, edition };
            let mark = (word != "?").then_some(mark);
            let received = Timestamp::from_second(id).unwrap();
            Submission { id, name: "".into(), file_name: "".into(), size: 0, received, ticket: None, mark }
        };
        let own: Vec<_> = (1..).zip(history.split_whitespace()).map(submission).collect();
        marking.counted(&own, is_minimizing).map(|submission| submission.id)
    }

    #[test]
    fn a_mark_is_held_back_only_by_what_might_change_it() {
        let best = Marking::default();
        let latest = Marking { policy: Policy::Latest, ..best };
        let until_2 =
            |marking| Marking { deadline: Some(Deadline(Timestamp::from_second(2).unwrap())), ..marking };
        for (history, marking, id) in [
            ("", best, None),
            ("10 80 30", best, Some(2)),
            ("80 80", best, Some(2)),
            ("10 80 30", latest, Some(3)),
            ("80 10 100", until_2(best), Some(1)),
            ("80 10 ?", until_2(latest), Some(2)),
            ("JE 80", best, Some(1)),
            ("JE 80", latest, Some(2)),
            ("100 JE ?", best, Some(1)),
            ("100 ?", latest, Some(2)),
            ("80 JE", Marking { skips_unjudged: true, ..best }, Some(1)),
            ("JE", Marking { skips_unjudged: true, ..best }, Some(1)),
        ] {
            assert_eq!(counted(history, marking, false), id, "{history} {marking:?}");
        }
        assert_eq!(counted("50 20 0 90", best, true), Some(2));
    }

    #[test]
    fn a_deadline_is_read_in_the_servers_zone_unless_it_names_one() {
        let read =
            |text| Deadline::parse(text, TimeZone::fixed(jiff::tz::offset(9))).map(|time| time.0.to_string());
        assert_eq!(read("2027-03-01").unwrap(), "2027-03-01T14:59:59.999Z");
        assert_eq!(read("2027-03-01 18:00").unwrap(), "2027-03-01T09:00:00Z");
        assert_eq!(read("2027-03-01T18:00-01:00").unwrap(), "2027-03-01T19:00:00Z");
        assert_eq!(["", "soon", "2027-02-30", "1/3/2027", "2027-03-01 25:00"].map(read), [const { None }; 5]);
    }
}
