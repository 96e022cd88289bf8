//! Finds whose a submission is on the roster, from its sender's name or from a part of that.

use std::collections::HashMap;

use super::labels::Sender;
use super::names::{is_number, without_copy_mark, words};
use super::roster::Roster;

const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];
const MOST_CUTS: usize = 8;
/// People put these beside their names.
#[rustfmt::skip]
const WORK_WORDS: &[&str] = &[
    "hw", "homework", "assignment", "lab", "project", "exercise", "task", "problem", "solution", "submission", "final",
    "fixed", "late", "main", "master", "py", "cpp", "java",
];

pub enum Owner<'a> {
    Nobody,
    Person {
        index: usize,
        /// This had to be taken off the name.
        affix: Option<&'a str>,
    },
    OneOf(Vec<usize>),
    Team(&'a [usize]),
}

/// A name in two parts, of which one could be a person's.
struct Cut<'a> {
    person: &'a str,
    affix: &'a str,
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    /// Most of the names have these, so they are the assignment's.
    shared_affixes: Vec<String>,
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster, names: &[&str]) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        names.iter().flat_map(|name| cuts(name)).for_each(|cut| *counts.entry(cut.affix).or_default() += 1);
        let shared = counts.into_iter().filter(|&(_, count)| count > 1 && 2 * count > names.len());
        Self { roster, shared_affixes: shared.map(|(affix, _)| affix.to_owned()).collect() }
    }

    pub fn owner<'s>(&self, sender: &'s Sender) -> Owner<'s>
    where
        'a: 's,
    {
        let name = without_copy_mark(&sender.name);
        let called = |name: &str| Some(self.roster.people_called(name)).filter(|people| !people.is_empty());
        let team = self.roster.members_of(&sender.name);
        let (people, affix) = if let Some(people) = called(&sender.name).or_else(|| called(name)) {
            (people, None)
        } else if sender.could_be_a_team && !team.is_empty() {
            return Owner::Team(team);
        } else if let Some(people) = sender.aliases.iter().find_map(|alias| called(alias)) {
            (people, None)
        } else {
            let likely = cuts(name).filter(|cut| !is_version(cut.person) && self.is_affix(cut.affix));
            let found = likely.filter_map(|cut| Some((called(cut.person)?, cut.affix)));
            found
                .min_by_key(|(_, affix)| affix.len())
                .map_or((&[][..], None), |(people, affix)| (people, Some(affix)))
        };
        // The platform's id only chooses among namesakes: by itself, it may be someone else's number in the roster.
        let has_id = |person: &usize| {
            sender.id.as_ref().is_some_and(|id| self.roster.people[*person].ids.contains(id))
        };
        let with_id: Vec<usize> = people.iter().copied().filter(has_id).collect();
        match if with_id.is_empty() { people } else { &with_id } {
            [] => Owner::Nobody,
            &[index] => Owner::Person { index, affix },
            people => Owner::OneOf(people.to_vec()),
        }
    }

    /// `Ann-Marie` is not Marie's work, and `s01-s02` is not only one of theirs.
    fn is_affix(&self, text: &str) -> bool {
        let is_about_work = |word: &String| {
            let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
            is_version(word) || WORK_WORDS.contains(&letters) || (letters.len() == 1 && word.len() == 2)
        };
        let is_shared = self.shared_affixes.iter().any(|shared| shared == text);
        let is_telling = is_shared || words(text).iter().all(is_about_work);
        text.split(SEPARATORS).all(is_version) || (is_telling && self.roster.people_called(text).is_empty())
    }
}

fn cuts(name: &str) -> impl Iterator<Item = Cut<'_>> {
    name.match_indices(SEPARATORS).take(MOST_CUTS).flat_map(|(at, _)| {
        let (start, end) = (&name[..at], &name[at + 1..]);
        [Cut { person: start, affix: end }, Cut { person: end, affix: start }]
    })
}

fn is_version(text: &str) -> bool {
    let number = text.strip_prefix(['v', 'V']).unwrap_or(text);
    is_number(number) && number.len() <= 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;

    #[test]
    fn only_a_version_or_the_name_of_the_work_is_taken_off_a_name() {
        let sheet = "name,id,github_username\ns03,1,\nMarie,2,lee\nAnn Lee,3,ann-lee\ns04,4,\n";
        let roster = Roster::of_content(Content::Bytes(sheet.into())).unwrap();
        let matcher = Matcher::new(&roster, &["sums-s03", "sums-lee", "other"]);
        for (name, person) in [
            ("s03-1", Some(0)),
            ("s03_v2 (1)", Some(0)),
            ("s03-1-1", Some(0)),
            ("s03.py", Some(0)),
            ("S03_final", Some(0)),
            ("hw1-ann-lee", Some(2)),
            ("lab-2-lee", Some(1)),
            ("hw1-bo-lee", None),
            ("sums-ann-lee", Some(2)),
            ("other-lee", None),
            ("Ann-Marie", None),
            ("s03-s04", None),
            ("s99-1", None),
            ("hw-2", None),
        ] {
            let sender = Sender { name: name.to_owned(), ..Sender::default() };
            let found =
                if let Owner::Person { index, .. } = matcher.owner(&sender) { Some(index) } else { None };
            assert_eq!(found, person, "{name}");
        }
    }
}
