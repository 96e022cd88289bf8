//! Finds the people whose names are like that of an entry that matched nobody.
//! A name is looked up in indexes, not compared with every person, so a large roster costs no more for each entry.

use std::collections::{BTreeSet, HashMap};

use super::labels::Sender;
use super::names::{is_number, match_key, rotations, without_accents, words};
use super::roster::Roster;
use crate::model::SharedSort;

/// A typo leaves one end of a name as it was, so the right name sorts nearby from that end.
const NEIGHBOURS: usize = 8;
const MIN_SIMILARITY: f64 = 0.9;
const SHORTEST_PART: usize = 3;
const LONGEST_NAME: usize = 64;
/// A word that more people's names have, such as a common family name, identifies nobody.
const MAX_PEOPLE_PER_WORD: usize = 2;

#[derive(Default)]
pub struct Lookalikes {
    /// The first list is spelled forwards and the second backwards.
    sorted: [Vec<Spelling>; 2],
    by_spelling: HashMap<String, Vec<usize>>,
    by_word: HashMap<String, Vec<usize>>,
}

struct Spelling {
    text: String,
    person: usize,
}

impl Lookalikes {
    pub fn among(roster: &Roster, is_wanted: &dyn Fn(usize) -> bool) -> Self {
        let Self { mut sorted, mut by_spelling, mut by_word } = Self::default();
        for (person, listed) in roster.people.iter().enumerate() {
            let name = without_accents(&listed.name);
            words(&name).into_iter().for_each(|word| by_word.entry(word).or_default().push(person));
            let ids = listed.ids.iter().map(|id| match_key(id));
            for text in rotations(&name).into_iter().chain(ids).filter(|_| is_wanted(person)) {
                sorted[1].push(Spelling { text: text.chars().rev().collect(), person });
                sorted[0].push(Spelling { text: text.clone(), person });
                by_spelling.entry(without_zeros(&text)).or_default().push(person);
                by_spelling.entry(text).or_default().push(person);
            }
        }
        sorted.iter_mut().for_each(|spellings| spellings.order_by(|a, b| a.text.cmp(&b.text)));
        by_word.retain(|word, people| {
            let is_distinctive = word.len() >= SHORTEST_PART && people.len() <= MAX_PEOPLE_PER_WORD;
            people.retain(|&person| is_wanted(person));
            is_distinctive
        });
        Self { sorted, by_spelling, by_word }
    }

    pub fn of(&self, sender: &Sender) -> BTreeSet<usize> {
        let plain = without_accents(&sender.name);
        let name: String = match_key(&plain).chars().take(LONGEST_NAME).collect();
        let mut found = BTreeSet::new();
        for (spellings, is_backwards) in self.sorted.iter().zip([false, true]) {
            let oriented =
                |text: &str| if is_backwards { text.chars().rev().collect() } else { text.to_owned() };
            let key: String = oriented(&name);
            let at = spellings.partition_point(|spelling| spelling.text < key);
            let near = spellings[at.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS);
            let is_alike =
                |other: &&Spelling| strsim::jaro_winkler(&name, &oriented(&other.text)) > MIN_SIMILARITY;
            found.extend(near.filter(is_alike).map(|spelling| spelling.person));
        }
        let ends: Vec<usize> = name.char_indices().map(|(at, _)| at).chain([name.len()]).collect();
        let parts = ends.iter().flat_map(|&start| {
            ends.iter().filter(move |&&end| end >= start + SHORTEST_PART).map(move |&end| start..end)
        });
        let spelled = parts.map(|part| &name[part]).chain(sender.id.as_deref());
        found.extend(spelled.filter_map(|text| self.by_spelling.get(text)).flatten());
        for word in words(&without_zeros(&plain)).iter().filter(|word| !is_number(word)) {
            let people = [self.by_word.get(word), self.by_spelling.get(word)];
            found.extend(people.into_iter().flatten().flatten());
        }
        found
    }
}

/// Strips the zeros in front of each number, because people add them and leave them out.
fn without_zeros(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.flat_map(|run| &run[run[..run.len() - 1].iter().take_while(|&&c| c == '0').count()..]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;

    #[test]
    fn a_slip_or_a_part_of_a_name_is_found_in_a_large_roster() {
        let others: String = (0..5000).map(|number| format!("Person {number:x},\n")).collect();
        let sheet = format!("name,id\nJosé Ruiz,\nMargaret Olsen,70412\ns03,\nAnn Present,\n{others}");
        let roster = Roster::of_content(Content::Bytes(sheet.into())).unwrap();
        let lookalikes = Lookalikes::among(&roster, &|person| person != 3);
        for (name, people) in [
            ("joseruis", &[0][..]),
            ("hoseruiz", &[0]),
            ("ruiz_sums", &[0]),
            ("olsenmargret", &[1]),
            ("mine70412", &[1]),
            ("xs03x", &[2]),
            ("s3", &[2]),
            ("present_2", &[]),
            ("s99", &[]),
            ("zed", &[]),
        ] {
            let sender = Sender { name: name.to_owned(), ..Sender::default() };
            assert_eq!(Vec::from_iter(lookalikes.of(&sender)), people, "{name}");
        }
    }
}
