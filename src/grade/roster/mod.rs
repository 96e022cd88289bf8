//! The people who should have handed something in, and which of them a name means.

mod code;
mod identity;
mod list;
pub(super) mod sheet;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::names::{match_key, rotations, spaced, without_accents};
use super::worksheet;
use crate::content::Content;
use crate::marks::Sent;

pub use identity::Identity;

pub const EMAIL: &str = "email";
const MAX_PEOPLE: usize = 20_000;

pub struct Roster {
    pub people: Vec<Person>,
    pub notes: Vec<String>,
    /// Each map lists the people who have a spelling, from the most exact kind of spelling to the least.
    spellings: [HashMap<String, Vec<usize>>; 4],
    teams: HashMap<String, Vec<usize>>,
    by_platform_id: HashMap<PlatformId, usize>,
    /// If set, the roster is this very assignment's sheet, so a sender with another id is another person.
    pub(super) is_a_worksheet: bool,
}

#[derive(Default)]
pub struct Person {
    pub name: String,
    /// The ids come from the columns of numbers, user names and email addresses.
    pub ids: Vec<String>,
    /// These are the ids as the roster has them, which hold for a whole term.
    pub identifiers: Vec<Identifier>,
    pub platform_id: Option<PlatformId>,
    /// A platform's sheet may say when the person's work came.
    pub sent: Sent,
    /// A platform may know the person by other names, such as `Participant 41`.
    pub(super) aliases: Vec<String>,
    pub(super) team: Option<String>,
    pub(super) line: u64,
}

/// A platform names a person's files with this number. Moodle gives them another in each assignment.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum PlatformId {
    Moodle(String),
    Canvas(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identifier {
    /// The kind is the column's heading, squashed, or `email` for any address.
    pub kind: String,
    pub value: String,
}

impl Identifier {
    pub fn of(heading: &str, cell: &str) -> Option<Self> {
        let kind = if cell.contains('@') { EMAIL.to_owned() } else { match_key(heading) };
        let value = cell.trim().trim_end_matches(".0").to_lowercase();
        (!value.is_empty() && kind != "identifier").then_some(Self { kind, value })
    }
}

impl Roster {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || Self::of_content(Content::open(path)?);
        read().with_context(|| format!("cannot read the roster {}", path.display()))
    }

    pub fn of_content(content: Content) -> anyhow::Result<Self> {
        Self::parse(&crate::content::sheet::text_of(&content)?)
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        ensure!(
            !code::is_code(text),
            "it looks like a program; give a CSV with a `name` column, or one name a line"
        );
        let mut notes = Vec::new();
        // Moodle's worksheet may be in any language, so it is known by its shape.
        let people =
            sheet::people(text, &mut notes).or_else(|error| worksheet::moodle_people(text).ok_or(error))?;
        Self::of_people(people, notes)
    }

    pub fn of_moodle(text: &str) -> anyhow::Result<Self> {
        Self::of_people(
            worksheet::moodle_people(text).context("this is not Moodle's grading worksheet")?,
            Vec::new(),
        )
    }

    pub(super) fn of_people(people: Vec<Person>, notes: Vec<String>) -> anyhow::Result<Self> {
        ensure!(!people.is_empty(), "it names nobody; give a CSV with a `name` column, or one name a line");
        ensure!(people.len() <= MAX_PEOPLE, "it names more than {MAX_PEOPLE} people");
        let mut seen = HashMap::new();
        let mut spellings: [HashMap<String, Vec<usize>>; 4] = Default::default();
        let mut teams = HashMap::<String, Vec<usize>>::new();
        for (index, Person { name, ids, aliases, team, line, .. }) in people.iter().enumerate() {
            team.iter().for_each(|team| teams.entry(match_key(team)).or_default().push(index));
            if let Some(first) = seen.insert((name.to_lowercase(), ids), line) {
                let fix = "remove one, or tell them apart in an `id` column";
                bail!("lines {first} and {line} both name {name}; {fix}");
            }
            let with_ids =
                ids.iter().flat_map(|id| [id.clone(), format!("{id} {name}"), format!("{name} {id}")]);
            let mut others = rotations(name);
            others.push(match_key(name));
            others.extend(with_ids.chain(aliases.iter().cloned()).map(|text| match_key(&text)));
            let plain = others.iter().map(|text| without_accents(text)).collect();
            let by_level = [vec![name.clone()], vec![spaced(name)], others, plain];
            for (level, texts) in spellings.iter_mut().zip(by_level) {
                for text in texts.into_iter().filter(|text| !text.is_empty()) {
                    let called = level.entry(text).or_default();
                    called.extend((called.last() != Some(&index)).then_some(index));
                }
            }
        }
        let by_platform_id =
            people.iter().zip(0..).filter_map(|(one, at)| Some((one.platform_id.clone()?, at))).collect();
        Ok(Self { people, notes, spellings, teams, by_platform_id, is_a_worksheet: false })
    }

    pub fn person_with(&self, id: &PlatformId) -> Option<usize> {
        self.by_platform_id.get(id).copied()
    }

    /// Returns whether the roster would have this id if it had the person.
    pub fn would_know(&self, id: &PlatformId) -> bool {
        let own = self.people[0].platform_id.as_ref().filter(|_| self.is_a_worksheet);
        own.is_some_and(|own| std::mem::discriminant(own) == std::mem::discriminant(id))
    }

    /// Returns a person's name, with an id if they have a namesake.
    pub fn name_of(&self, index: usize) -> String {
        let person = &self.people[index];
        match person.ids.first().filter(|_| self.people_called(&person.name).len() > 1) {
            Some(id) => format!("{} ({id})", person.name),
            None => person.name.clone(),
        }
    }

    pub fn members_of(&self, team: &str) -> &[usize] {
        self.teams.get(&match_key(team)).map_or(&[], Vec::as_slice)
    }

    /// Returns the indexes of the people whom this name fits best.
    pub fn people_called(&self, name: &str) -> &[usize] {
        let (spaced, match_key) = (spaced(name), match_key(name));
        let mut found = self.spellings.iter().zip([name, &spaced, &match_key, &match_key]);
        found.find_map(|(level, text)| level.get(text)).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> String {
        match Roster::parse(text) {
            Ok(roster) => roster.people.iter().map(|person| &*person.name).collect::<Vec<_>>().join("|"),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_roster_is_read_as_spreadsheets_save_it() {
        for text in [
            "name\nB, Ann\n김가\n",
            "name,\n\"B, Ann\",\n김가,\n",
            "```csv\nname\nB, Ann\n김가\n```\n",
            "\"B, Ann\"\r\n\r\n 김가 ",
            "Students;;\n;;\nId; NAME ;Mark\n1;B, Ann;3,5\n;;\n2;김가;\n",
            "sep=;\nid;Full name\n1;B, Ann\nid;Full name\n2;\u{1100}\u{1175}\u{11b7}가",
            "Class 3, spring\rno\t이름\r1\tB, Ann\r2\t김가\r\x1a",
            "Student,ID\n    Points Possible,\n\"B, Ann\",41\n김가,42\n",
            "Name;A Teacher;Term;Fall\nid;name\n1;B, Ann\n2;김가",
            "Algorithms, Fall 2027\n\n\"B, Ann\"\n김가\n",
            "identifier,github_username,name\n\"B, Ann\",ann-b,\nk1,kim,김가",
            "\"1. B, Ann\"\n- 김가 <kg@example.com>",
            "# spring\n\"B,\u{a0}Ann\",,\n김가,,\n",
        ] {
            assert_eq!(names(text), "B, Ann|김가", "{text}");
        }
        assert_eq!(names("Last name,First name,Email address\nB,Ann,a@example.com\n"), "Ann B");
        assert_eq!(names("성,이름\n김,가"), "김가");
    }

    #[test]
    fn doubt_is_refused_with_its_cause() {
        for (text, cause) in [
            ("ann,1\nbo,2\n", "line 1 has 2 cells, and no column is headed `name`"),
            ("name,id\nB, Ann,1\n", "line 2 has more cells than the heading"),
            ("name,Name\na,b\n", "line 1 has two columns headed `name`"),
            ("name\nann\n\nbo\nAnn\n", "lines 2 and 5 both name Ann"),
            ("name,id\n\"ann,1\nbo,2\n", "line 2 has a name that runs on"),
            ("name\n\n", "it names nobody"),
        ] {
            assert!(names(text).starts_with(cause), "{}", names(text));
        }
    }

    #[test]
    fn a_name_means_those_whom_it_fits_best() {
        let text = "name,id,email\nJosé Ruiz,1,jr@example.com\nJose Ruiz,2,\nKim Ga,3,\nKim Ga,4,\n\"Lê, An\",5.0,\nLi Wang,6,\nWang Li,7,\n";
        let roster = Roster::parse(text).unwrap();
        for (name, people) in [
            ("josé_ruiz", &[0][..]),
            ("ruizjose", &[1]),
            ("JR", &[0]),
            ("gakim", &[2, 3]),
            ("4_Kim Ga", &[3]),
            ("3", &[2]),
            ("An Le", &[4]),
            ("5", &[4]),
            ("wang_li", &[6]),
            ("wangli", &[5, 6]),
            ("Kim", &[]),
            ("An Lè", &[]),
            ("", &[]),
        ] {
            assert_eq!(roster.people_called(name), people, "{name}");
        }
    }
}
