//! Gives every submission, and everyone on the roster, a row with a name of its own.
//! Two submissions are never made one, and a submission never goes to one of two people by a guess.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Submission;
use super::names::{likeness, squashed, without_copy_mark};
use super::roster::Roster;
use super::work::Work;
use crate::model::SharedSort;
use crate::process::Unfinished;
use crate::program::Unready;
use crate::strategy::Kind;

const NOTHING: &str = "nothing was handed in";

pub struct Row {
    pub name: String,
    pub entries: Vec<String>,
    pub work: Work,
}

impl Row {
    pub fn sent_nothing(&self) -> bool {
        self.entries.is_empty()
            && matches!(&self.work.kind, Kind::Unusable(Unready::Absent(why)) if why == NOTHING)
    }
}

pub fn arrange(
    mut submissions: Vec<Submission>,
    roster: Option<&Roster>,
    notes: &mut Vec<String>,
) -> Vec<Row> {
    submissions.order_by(|a, b| alphanumeric_sort::compare_str(&a.sender.name, &b.sender.name));
    let mut rows = match roster {
        Some(roster) => by_roster(submissions, roster, notes),
        None => by_sender(submissions, notes),
    };
    let mut taken = HashSet::new();
    for row in &mut rows {
        let numbered = (2..).map(|number| format!("{} ({number})", row.name));
        let name = [row.name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()));
        row.name = name.unwrap_or_default();
    }
    rows
}

fn by_sender(submissions: Vec<Submission>, notes: &mut Vec<String>) -> Vec<Row> {
    let (mut alike, mut places) = (Vec::<Vec<Submission>>::new(), HashMap::new());
    for submission in submissions {
        let place = *places.entry(likeness(&submission.sender.name)).or_insert(alike.len());
        alike.resize_with(alike.len().max(place + 1), Vec::new);
        alike[place].push(submission);
    }
    alike.into_iter().flat_map(|submissions| rows_of(submissions, None, notes)).collect()
}

fn by_roster(submissions: Vec<Submission>, roster: &Roster, notes: &mut Vec<String>) -> Vec<Row> {
    let name_of = |index: usize| roster.name_of(index);
    let mut own = BTreeMap::<usize, Vec<Submission>>::new();
    let (mut doubts, mut strangers, mut unplaced) = (HashMap::new(), Vec::new(), Vec::new());
    for submission in submissions {
        match candidates(&submission, roster)[..] {
            [] => strangers.push(submission),
            [person] => own.entry(person).or_default().push(submission),
            ref people => {
                let names: Vec<String> = people.iter().map(|&person| name_of(person)).collect();
                let doubt = format!(
                    "{} could be from {}; name it after the sender's id in the roster",
                    submission.entries.join(", "),
                    names.join(" or ")
                );
                doubts.extend(people.iter().map(|&person| (person, doubt.clone())));
                notes.push(doubt);
                unplaced.push(submission);
            }
        }
    }

    let absent: Vec<usize> = (0..roster.people.len()).filter(|person| !own.contains_key(person)).collect();
    let described = |Submission { sender, entries, .. }: &Submission| {
        let name = squashed(&sender.name);
        let is_near = |person: &&usize| {
            let theirs = squashed(&roster.people[**person].name);
            strsim::jaro_winkler(&name, &theirs) > 0.9 || (theirs.len() > 2 && name.contains(&theirs))
        };
        match absent.iter().filter(is_near).take(2).collect::<Vec<_>>()[..] {
            [&near] => format!("{} (from {}?)", entries.join(", "), name_of(near)),
            _ => entries.join(", "),
        }
    };
    if !strangers.is_empty() {
        let all: Vec<String> = strangers.iter().map(described).collect();
        notes
            .push(format!("match nobody on the roster, and are graded in the last rows: {}", all.join(", ")));
    }

    let mut rows = Vec::new();
    for person in 0..roster.people.len() {
        let name = name_of(person);
        let Some(submissions) = own.remove(&person) else {
            let unready = match doubts.remove(&person) {
                Some(doubt) => Unfinished::Trouble(doubt).into(),
                None => Unready::Absent(NOTHING.to_owned()),
            };
            rows.push(Row { name, entries: Vec::new(), work: unready.into() });
            continue;
        };
        rows.extend(rows_of(submissions, Some(&name), notes));
    }
    rows.extend(by_sender(unplaced.into_iter().chain(strangers).collect(), notes));
    rows
}

/// The platform's id only chooses among namesakes: by itself, it may be someone else's number in the roster.
fn candidates(submission: &Submission, roster: &Roster) -> Vec<usize> {
    let sender = &submission.sender;
    let called = [&*sender.name, without_copy_mark(&sender.name)].map(|name| roster.people_called(name));
    let called = called.into_iter().find(|people| !people.is_empty()).unwrap_or_default();
    let has_id =
        |person: &usize| sender.id.as_ref().is_some_and(|id| roster.people[*person].ids.contains(id));
    let with_id: Vec<usize> = called.iter().copied().filter(has_id).collect();
    if with_id.is_empty() { called.to_vec() } else { with_id }
}

/// For submissions that could all be one person's. `listed` is that person's name on the roster.
fn rows_of(mut alike: Vec<Submission>, listed: Option<&str>, notes: &mut Vec<String>) -> Vec<Row> {
    let entries =
        |all: &[Submission]| all.iter().flat_map(|one| one.entries.clone()).collect::<Vec<_>>().join(", ");
    let name_of = |submission: &Submission| listed.unwrap_or(&submission.sender.name).to_owned();
    // An essay or a picture that lies beside the work, under the very same name, needs no row.
    let workers: Vec<_> =
        alike.iter().filter(|one| !one.work.is_absent()).map(|one| one.sender.clone()).collect();
    let papers: Vec<_> =
        alike.extract_if(.., |one| one.work.is_absent() && workers.contains(&one.sender)).collect();
    if !papers.is_empty() {
        notes.push(format!(
            "not graded, as no program or outputs: {}, beside {}",
            entries(&papers),
            entries(&alike)
        ));
    }
    if alike.len() > 1 {
        notes.push(format!(
            "could be from one person or from namesakes, so each has its own row: {}",
            entries(&alike)
        ));
    }
    let names: Vec<String> = alike.iter().map(name_of).collect();
    let have_own_ids =
        alike.iter().filter_map(|one| one.sender.id.as_ref()).collect::<HashSet<_>>().len() == alike.len();
    let row = |(submission, name): (Submission, &String)| {
        let Submission { sender, entries, work } = submission;
        let name = match names.iter().filter(|other| *other == name).count() {
            1 => name.clone(),
            _ => format!("{name} ({})", sender.id.as_ref().filter(|_| have_own_ids).unwrap_or(&entries[0])),
        };
        Row { name, entries, work }
    };
    alike.into_iter().zip(&names).map(row).collect()
}
