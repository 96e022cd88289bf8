//! Finds which of the people on a roster are already known, as when it is given again for a late joiner.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{EMAIL, Identifier, Roster};
use crate::grade::names::{match_key, plain_words};

/// An identity is all that a person has been called.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Identity {
    pub name: String,
    pub other_names: Vec<String>,
    pub identifiers: Vec<Identifier>,
}

pub struct Identified {
    pub identity: Identity,
    /// These known people, by their indexes, could be this one. It is sure only if `is_sure` says so.
    pub candidates: Vec<usize>,
    pub is_sure: bool,
}

/// Two identities are one person's if they alone share a key of some test, and fit.
struct Test {
    keys: fn(&Identity) -> Vec<String>,
    fit: fn(&Identity, &Identity) -> bool,
}

const NAME_AND_ID: Test = Test {
    keys: |one| {
        one.names()
            .flat_map(|name| one.identifiers.iter().map(move |id| [&*plain(name), &id.value].join("\n")))
            .collect()
    },
    fit: |_, _| true,
};
const ADDRESS: Test = Test { keys: Identity::addresses, fit: |_, _| true };
const EXACT_NAME: Test = Test { keys: |one| one.names().cloned().collect(), fit: Identity::agrees_with };
const SPELLING: Test = Test { keys: |one| one.names().map(|name| match_key(name)).collect(), ..EXACT_NAME };
const WORDS: Test = Test { keys: |one| one.names().map(|name| plain(name)).collect(), ..EXACT_NAME };
/// An id may be only a row's number, so by itself it makes nobody more than a candidate.
const ID: Test = Test { keys: |one| one.ids().collect(), ..EXACT_NAME };
/// One name may lack the other's middle name.
const ID_AND_PART_OF_NAME: Test = Test {
    fit: |a, b| {
        let holds =
            |whole: &str, part: &str| plain_words(part).iter().all(|word| plain_words(whole).contains(word));
        a.agrees_with(b) && (holds(&a.name, &b.name) || holds(&b.name, &a.name))
    },
    ..ID
};
/// A platform's ids are not the roster's, though they may have the same heading. An address is the same everywhere.
const NAME_ALONE: Test = Test { fit: |a, b| a.addresses().is_empty() || b.addresses().is_empty(), ..WORDS };

fn plain(name: &str) -> String {
    plain_words(name).join(" ")
}

impl Identity {
    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.other_names)
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        self.identifiers.iter().map(|Identifier { kind, value }| format!("{kind}\n{value}"))
    }

    fn addresses(&self) -> Vec<String> {
        self.identifiers.iter().filter(|id| id.kind == EMAIL).map(|id| id.value.clone()).collect()
    }

    /// Returns false if the two have ids of the same kinds, and share none.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let has_kind = |id: &&Identifier| other.identifiers.iter().any(|theirs| theirs.kind == id.kind);
        let mut comparable = self.identifiers.iter().filter(has_kind).peekable();
        comparable.peek().is_none() || comparable.any(|id| other.identifiers.contains(id))
    }

    /// Adds the names and the ids that only `other` has.
    pub fn absorb(&mut self, other: &Self) {
        for name in other.names() {
            if self.names().all(|own| own != name) {
                self.other_names.push(name.clone());
            }
        }
        let new = other.identifiers.iter().filter(|id| !self.identifiers.contains(id));
        self.identifiers.extend(Vec::from_iter(new.cloned()));
    }
}

impl Roster {
    /// Looks for each person among the `known`. With `is_closed`, nobody on the roster is expected to be new, so a name
    /// is enough even where the ids are of another system.
    pub fn identify(&self, known: &[&Identity], is_closed: bool) -> Vec<Identified> {
        let unknown = |index: usize| {
            let mut identity = Identity { name: self.name_of(index), ..Identity::default() };
            let (name, identifiers) =
                (self.people[index].name.clone(), self.people[index].identifiers.clone());
            identity.absorb(&Identity { name, identifiers, ..Identity::default() });
            Identified { identity, candidates: Vec::new(), is_sure: false }
        };
        let mut all = Vec::from_iter((0..self.people.len()).map(unknown));
        let mut is_taken = vec![false; known.len()];
        let by_name_alone = is_closed.then_some(NAME_ALONE);
        let tests = [NAME_AND_ID, ADDRESS, EXACT_NAME, SPELLING, WORDS, ID_AND_PART_OF_NAME]
            .into_iter()
            .chain(by_name_alone);
        for test in tests {
            let found = test.candidates(&all, known, &is_taken);
            // A match is sure if neither side has another. It then takes the known person out of the weaker tests.
            let mut claims = vec![0; known.len()];
            found.iter().flatten().for_each(|&index| claims[index] += 1);
            for (one, candidates) in all.iter_mut().zip(found).filter(|(_, found)| !found.is_empty()) {
                one.is_sure = matches!(candidates[..], [only] if claims[only] == 1);
                is_taken[candidates[0]] |= one.is_sure;
                one.candidates = candidates;
            }
        }
        let by_id = ID.candidates(&all, known, &is_taken);
        for (one, by_id) in all.iter_mut().zip(by_id).filter(|(one, _)| !one.is_sure) {
            one.candidates.retain(|&index| !is_taken[index]);
            if one.candidates.is_empty() {
                one.candidates = by_id;
            }
        }
        all
    }
}

impl Test {
    fn candidates(&self, all: &[Identified], known: &[&Identity], is_taken: &[bool]) -> Vec<Vec<usize>> {
        let mut by_key = HashMap::<String, Vec<usize>>::new();
        for index in (0..known.len()).filter(|&index| !is_taken[index]) {
            let keys = (self.keys)(known[index]).into_iter().filter(|key| !key.is_empty());
            keys.for_each(|key| by_key.entry(key).or_default().push(index));
        }
        let of_one = |one: &Identified| {
            let keys = if one.is_sure { Vec::new() } else { (self.keys)(&one.identity) };
            let alike = keys.iter().filter_map(|key| by_key.get(key)).flatten().copied();
            let fitting = alike.filter(|&index| (self.fit)(&one.identity, known[index]));
            Vec::from_iter(BTreeSet::from_iter(fitting))
        };
        all.iter().map(of_one).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each person on the second roster their index on the first, `+` if they are new, or `?` if that is unclear.
    fn found(first: &str, second: &str, is_closed: bool) -> String {
        let known = Roster::parse(first).unwrap().identify(&[], false);
        let known = Vec::from_iter(known.iter().map(|one| &one.identity));
        let sign = |one: Identified| match one.candidates.first() {
            Some(index) if one.is_sure => index.to_string(),
            Some(_) => "?".to_owned(),
            None => "+".to_owned(),
        };
        Roster::parse(second).unwrap().identify(&known, is_closed).into_iter().map(sign).collect()
    }

    #[test]
    fn one_person_is_never_split_and_two_are_never_joined() {
        for (first, second, expected) in [
            ("Ada Lovelace\nBo C", "Bo C\nCy\nADA LOVELACE", "1+0"),
            ("José Ruiz", "name\n\"Ruiz, Jose\"", "0"),
            ("Li Wang", "Wang Li\nLi Wang", "+0"),
            ("name,id\nKim,1", "name,id\nKim,2\nKim,1", "+0"),
            ("name,id\nKim,1", "name,id\nKim,2", "+"),
            ("name,id\nKim,1", "name,username\nKim,k", "0"),
            ("name,id\nKim,1\nKim,2", "Kim", "?"),
            ("Kim", "name,id\nKim,1\nKim,2", "??"),
            ("name\nKim (1)\nKim (2)", "name,id\nKim,2\nKim,1", "10"),
            ("name,email\nAnn B,a@example.com", "name,email\nAnne C,A@example.com", "0"),
            ("name,id\nAnn B,7", "name,id\nAnn Marie B,7", "0"),
            ("name,id\nAnn Lee,1", "name,id\nBob Lee,1", "?"),
            ("name,id\nAnn B,1", "name,id\nCy D,1", "?"),
        ] {
            assert_eq!(found(first, second, false), expected, "{first} then {second}");
        }
        assert_eq!(found("name,id\nAnn B,1\nBo C,2", "name,id\nBo C,1\nAnn B,9", true), "10");
        assert_eq!(found("name,email\nWei Z,a@example.com", "name,email\nWei Z,b@example.com", true), "+");
    }
}
