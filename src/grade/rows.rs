//! Gives every submission, and everyone on the roster, a row with a name of its own.
//! Two submissions are never merged, and a submission never goes to one of two people by a guess.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::labels::{Sender, Uploads};
use super::lookalikes::Lookalikes;
use super::matching::{Matcher, Owner};
use super::names::identity_key;
use super::roster::Roster;
use super::work::Work;
use crate::model::{BuildError, RunError, SharedSort, first_few};
use crate::strategy::Kind;

const NOTHING: &str = "nothing was handed in";

#[derive(Clone)]
pub struct Submission {
    pub sender: Sender,
    pub entries: Vec<String>,
    pub work: Work,
    pub uploads: Uploads,
}

pub struct Row {
    pub name: String,
    pub entries: Vec<String>,
    pub work: Work,
    pub uploads: Uploads,
}

impl Row {
    pub fn sent_nothing(&self) -> bool {
        self.entries.is_empty()
            && matches!(&self.work.kind, Kind::Unusable(BuildError::Missing(why)) if why == NOTHING)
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
    let mut alike = Vec::<Vec<Submission>>::new();
    let mut places = HashMap::new();
    for submission in submissions {
        let place = *places.entry(identity_key(&submission.sender.name)).or_insert(alike.len());
        alike.resize_with(alike.len().max(place + 1), Vec::new);
        alike[place].push(submission);
    }
    alike.into_iter().flat_map(|submissions| rows_of(submissions, None, notes)).collect()
}

fn by_roster(submissions: Vec<Submission>, roster: &Roster, notes: &mut Vec<String>) -> Vec<Row> {
    let names_of = |people: &[usize]| Vec::from_iter(people.iter().map(|&person| roster.name_of(person)));
    let matcher = Matcher::new(roster, &Vec::from_iter(submissions.iter().map(|one| &one.sender)));
    let mut own = BTreeMap::<usize, Vec<Submission>>::new();
    let mut by_clue = BTreeMap::<String, Vec<String>>::new();
    let (mut ambiguities, mut unmatched, mut ambiguous) = (HashMap::new(), Vec::new(), Vec::new());
    for submission in submissions {
        let entries = submission.entries.join(", ");
        match matcher.owner(&submission.sender) {
            Owner::Nobody => unmatched.push(submission),
            Owner::Person { index, clue } => {
                if let Some(clue) = clue {
                    by_clue.entry(clue).or_default().push(entries);
                }
                own.entry(index).or_default().push(submission);
            }
            Owner::Team(members) => {
                let team = names_of(members).join(", ");
                notes.push(format!("{entries} counts for each of its team: {team}"));
                members.iter().for_each(|&member| own.entry(member).or_default().push(submission.clone()));
            }
            Owner::OneOf(people) => {
                let names = names_of(&people).join(" or ");
                let message =
                    format!("{entries} could be from {names}; name it after the sender's id in the roster");
                ambiguities.extend(people.iter().map(|&person| (person, message.clone())));
                notes.push(message);
                ambiguous.push(submission);
            }
        }
    }
    for (clue, entries) in by_clue {
        notes.push(format!("matched to the roster {clue}: {}", first_few(entries.iter())));
    }
    let mut suggestions = hints(&unmatched, roster, &|person| !own.contains_key(&person), notes);

    let mut rows = Vec::new();
    for person in 0..roster.people.len() {
        let name = roster.name_of(person);
        let error = match (own.remove(&person), ambiguities.remove(&person), suggestions.remove(&person)) {
            (Some(submissions), ..) => {
                rows.extend(rows_of(submissions, Some(&name), notes));
                continue;
            }
            (None, Some(message), _) => RunError::Judge(message).into(),
            (None, None, Some(entries)) => BuildError::Missing(format!(
                "no entry has this name, but {} looks like it; if that is the one, rename it and grade again",
                first_few(entries.iter())
            )),
            (None, None, None) => BuildError::Missing(NOTHING.to_owned()),
        };
        rows.push(Row { name, entries: Vec::new(), work: error.into(), uploads: Uploads::default() });
    }
    rows.extend(by_sender(ambiguous.into_iter().chain(unmatched).collect(), notes));
    rows
}

/// Notes the submissions that match nobody, and returns for each absent person the entries that look like theirs.
fn hints<'a>(
    unmatched: &'a [Submission],
    roster: &Roster,
    is_absent: &dyn Fn(usize) -> bool,
    notes: &mut Vec<String>,
) -> HashMap<usize, Vec<&'a String>> {
    let mut hints = HashMap::<usize, Vec<&String>>::new();
    if unmatched.is_empty() {
        return hints;
    }
    let lookalikes = Lookalikes::among(roster, is_absent);
    let mut listed = Vec::new();
    for Submission { sender, entries, .. } in unmatched {
        let people = Vec::from_iter(lookalikes.of(sender));
        people.iter().for_each(|&person| hints.entry(person).or_default().extend(entries.first()));
        listed.push(match people[..] {
            [person] => format!("{} (from {}?)", entries.join(", "), roster.name_of(person)),
            _ => entries.join(", "),
        });
    }
    notes.push(format!("match nobody on the roster, and are graded in the last rows: {}", listed.join(", ")));
    hints
}

/// Makes the rows for submissions that could all be one person's. `listed` is that person's name on the roster.
fn rows_of(mut alike: Vec<Submission>, listed: Option<&str>, notes: &mut Vec<String>) -> Vec<Row> {
    let entries =
        |all: &[Submission]| all.iter().flat_map(|one| one.entries.clone()).collect::<Vec<_>>().join(", ");
    let name_of = |submission: &Submission| listed.unwrap_or(&submission.sender.name).to_owned();
    // An essay or a picture that lies beside the work, under the very same name, needs no row.
    let senders_with_work: BTreeSet<_> =
        alike.iter().filter(|one| !one.work.is_absent()).map(|one| one.sender.clone()).collect();
    let documents: Vec<_> =
        alike.extract_if(.., |one| one.work.is_absent() && senders_with_work.contains(&one.sender)).collect();
    if !documents.is_empty() {
        let [skipped, work] = [entries(&documents), entries(&alike)];
        notes.push(format!("not graded, as no program or outputs: {skipped}, beside {work}"));
    }
    if alike.len() > 1 {
        let all = entries(&alike);
        notes.push(format!("could be from one person or from namesakes, so each has its own row: {all}"));
    }
    let names: Vec<String> = alike.iter().map(name_of).collect();
    let mut name_counts = HashMap::<&String, usize>::new();
    names.iter().for_each(|name| *name_counts.entry(name).or_default() += 1);
    let have_own_ids =
        alike.iter().filter_map(|one| one.sender.id.as_ref()).collect::<HashSet<_>>().len() == alike.len();
    let row = |(Submission { sender, entries, work, uploads }, name): (Submission, &String)| {
        let name = match name_counts[name] {
            1 => name.clone(),
            _ => format!("{name} ({})", sender.id.as_ref().filter(|_| have_own_ids).unwrap_or(&entries[0])),
        };
        Row { name, entries, work, uploads }
    };
    alike.into_iter().zip(&names).map(row).collect()
}
