//! Finds whose a submission is on the roster, from its sender's name or from a part of that.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::labels::Sender;
use super::names::{is_number, without_copy_suffix, words};
use super::roster::{PlatformId, Roster};

const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];
const MAX_SPLITS: usize = 8;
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
        /// The clue says how the person was found, if not by their whole name.
        clue: Option<String>,
    },
    OneOf(Vec<usize>),
    Team(&'a [usize]),
}

/// A split divides a name into two parts, of which one could be a person's.
struct Split<'a> {
    person: &'a str,
    affix: &'a str,
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    /// Most of the file names have these words, so they name the assignment.
    shared_affixes: Vec<String>,
    /// Most of the names are a team's and then a listed person's.
    has_teams: bool,
    /// A platform's id may be someone else's number in the roster. It counts only where others show that the two agree.
    by_id: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster, senders: &[&Sender]) -> Self {
        let is_most = |count: usize| count > 1 && 2 * count > senders.len();
        let mut counts = HashMap::<&str, usize>::new();
        let all_splits = senders.iter().flat_map(|sender| splits(&sender.name));
        all_splits.for_each(|split| *counts.entry(split.affix).or_default() += 1);
        let shared = counts.into_iter().filter(|&(_, count)| is_most(count));
        let is_of_a_member =
            |sender: &&&Sender| members(sender).any(|split| !roster.people_called(split.person).is_empty());
        let agreements = senders.iter().filter_map(|sender| {
            let id = sender.id.as_ref()?;
            let people = roster.people_called(&sender.name);
            (!people.is_empty()).then(|| people.iter().any(|&person| roster.people[person].ids.contains(id)))
        });
        let (agreeing, others): (Vec<bool>, Vec<bool>) = agreements.partition(|&agrees| agrees);
        let mut by_id = HashMap::<&str, Vec<usize>>::new();
        let ids_agree = agreeing.len() > others.len().max(1);
        for (index, person) in roster.people.iter().enumerate().filter(|_| ids_agree) {
            let ids = HashSet::<&String>::from_iter(&person.ids);
            ids.into_iter().for_each(|id| by_id.entry(id).or_default().push(index));
        }
        Self {
            roster,
            shared_affixes: shared.map(|(affix, _)| affix.to_owned()).collect(),
            has_teams: is_most(senders.iter().filter(is_of_a_member).count()),
            by_id,
        }
    }

    pub fn owner(&self, sender: &Sender) -> Owner<'a> {
        let name = without_copy_suffix(&sender.name);
        let called = |name: &str| Some(self.roster.people_called(name)).filter(|people| !people.is_empty());
        let team = self.roster.members_of(&sender.name);
        // A team's own folder has the team's number, which may be some person's too.
        let platform = if sender.could_be_a_team { PlatformId::Moodle } else { PlatformId::Canvas };
        let id = sender.id.clone().filter(|_| team.is_empty()).map(platform);
        match id.map(|id| (self.roster.person_with(&id), self.roster.would_know(&id))) {
            Some((Some(index), _)) => return Owner::Person { index, clue: None },
            Some((None, true)) => return Owner::Nobody,
            _ => {}
        }
        let (people, clue) = if let Some(people) = called(&sender.name).or_else(|| called(name)) {
            (people, None)
        } else if sender.could_be_a_team && !team.is_empty() {
            return Owner::Team(team);
        } else if let Some(people) = sender.aliases.iter().find_map(|alias| called(alias)) {
            (people, None)
        } else if let Some(people) = name.split_once('@').and_then(|(user, _)| called(user)) {
            (people, Some("by the first part of the email address".to_owned()))
        } else if let Some(people) = sender.id.as_deref().and_then(|id| self.by_id.get(id)) {
            (&people[..], Some("by the platform's id, and not by the name".to_owned()))
        } else {
            let without_version =
                name.rsplit_once('-').filter(|(_, last)| is_version(last)).map(|(rest, _)| rest);
            let affixed = [name].into_iter().chain(without_version).flat_map(splits);
            let affixed = affixed.filter(|split| !is_version(split.person) && self.is_affix(split.affix));
            let likely = affixed.chain(members(sender).filter(|split| self.is_team(split.affix)));
            let found = likely.filter_map(|split| Some((called(split.person)?, split)));
            match found.min_by_key(|(_, split)| Reverse(split.person.len())) {
                Some((people, split)) => (people, Some(format!("without the `{}` in the name", split.affix))),
                None => return Owner::Nobody,
            }
        };
        let has_id = |&person: &usize| sender.id.iter().any(|id| self.roster.people[person].ids.contains(id));
        let with_id: Vec<usize> = people.iter().copied().filter(has_id).collect();
        match if with_id.is_empty() { people } else { &with_id } {
            &[index] => Owner::Person { index, clue },
            people => Owner::OneOf(people.to_vec()),
        }
    }

    /// `Mary-Jo Day` is not Jo Day of the team Mary.
    fn is_team(&self, text: &str) -> bool {
        let lowercase = text.to_lowercase();
        self.has_teams
            || !self.roster.members_of(text).is_empty()
            || text.contains(char::is_numeric)
            || ["team", "group", "grup"].iter().any(|word| lowercase.contains(word))
    }

    /// `Ann-Marie` is not Marie's work, and `s01-s02` is not only one of theirs.
    fn is_affix(&self, text: &str) -> bool {
        let is_about_work = |word: &String| {
            let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
            is_version(word) || WORK_WORDS.contains(&letters) || (letters.len() == 1 && word.len() == 2)
        };
        let is_shared = self.shared_affixes.iter().any(|shared| shared == text);
        let is_known = is_shared || words(text).iter().all(is_about_work);
        text.split(SEPARATORS).all(is_version) || (is_known && self.roster.people_called(text).is_empty())
    }
}

fn splits(name: &str) -> impl Iterator<Item = Split<'_>> {
    name.match_indices(SEPARATORS).take(MAX_SPLITS).flat_map(|(at, _)| {
        let (start, end) = (&name[..at], &name[at + 1..]);
        [Split { person: start, affix: end }, Split { person: end, affix: start }]
    })
}

fn members(sender: &Sender) -> impl Iterator<Item = Split<'_>> {
    let hyphens = sender.name.match_indices('-').take(MAX_SPLITS).filter(|_| sender.could_be_a_team);
    hyphens.map(|(at, _)| Split { person: &sender.name[at + 1..], affix: &sender.name[..at] })
}

fn is_version(text: &str) -> bool {
    let number = text.strip_prefix(['v', 'V']).unwrap_or(text);
    is_number(number) && number.len() <= 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;

    /// Returns each sender's index on the roster, or `-`. A sender with `#id` after the name is from Moodle.
    fn owners(sheet: &str, names: &[&str]) -> String {
        let roster = Roster::of_content(Content::Bytes(sheet.into())).unwrap();
        let sender = |text: &&str| {
            let (name, id) =
                text.split_once('#').map_or((*text, None), |(name, id)| (name, Some(id.to_owned())));
            Sender { name: name.to_owned(), could_be_a_team: id.is_some(), id, aliases: Vec::new() }
        };
        let senders: Vec<Sender> = names.iter().map(sender).collect();
        let matcher = Matcher::new(&roster, &Vec::from_iter(&senders));
        let shown = |sender| match matcher.owner(sender) {
            Owner::Person { index, .. } => index.to_string(),
            _ => "-".to_owned(),
        };
        senders.iter().map(shown).collect()
    }

    #[test]
    fn only_a_version_or_the_name_of_the_work_is_taken_off_a_name() {
        let sheet = "name,id,github_username\ns03,1,\nMarie,2,lee\nAnn Lee,3,ann-lee\ns04,4,\n";
        assert_eq!(owners(sheet, &["s03-1", "s03_v2 (1)", "s03-1-1", "s03.py", "S03_final"]), "00000");
        assert_eq!(owners(sheet, &["hw1-ann-lee", "lab-2-lee", "hw3-lee-1"]), "211");
        assert_eq!(owners(sheet, &["sums-s03", "sums-ann-lee", "other-lee"]), "02-");
        assert_eq!(owners(sheet, &["hw1-bo-lee", "Ann-Marie", "s03-s04", "s99-1", "hw-2"]), "-----");
    }

    #[test]
    fn a_team_is_taken_off_only_where_there_are_teams() {
        let sheet = "Jo Day\nAnn B\nBo C";
        assert_eq!(owners(sheet, &["Mary-Jo Day#1", "Ann B#2", "Bo C#3"]), "-12");
        assert_eq!(owners(sheet, &["Team A-Jo Day#1"]), "0");
        assert_eq!(owners(sheet, &["Owls-Jo Day#1", "Larks-Ann B#2"]), "01");
    }

    #[test]
    fn a_platforms_id_counts_once_others_show_it_to_be_the_rosters() {
        let sheet = "name,id\nAnn B,41\nBo C,42\nRobert D,43";
        assert_eq!(owners(sheet, &["bann#41", "cbo#42", "dbob#43"]), "012");
        assert_eq!(owners(sheet, &["bann#7", "cbo#8", "dbob#43"]), "01-");
    }
}
