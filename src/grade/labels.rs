//! Reads who sent an entry from its name, as each learning platform writes it.
//!
//! | Platform | Name |
//! |---|---|
//! | Moodle | `Name_ID_assignsubmission_file_`, as a folder or in front of each file's own name |
//! | Canvas | `lastfirst_[LATE_]ID_NUMBER_own name`, which gains `-1` when it is sent again |
//! | Google Classroom | `own name - Name.ext` for an upload, and `Name - Title` for a copy of the teacher's file |

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::roster::Roster;
use crate::bundle::Entry;
use crate::bundle::packing::archive_stem;
use crate::model::{SharedSort, some_of};
use crate::suite::CaseNames;

/// What file managers add to the name of a copy.
pub const COPY_WORDS: [&str; 6] = ["copy", "kopie", "copie", "copia", "복사본", "副本"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sender {
    pub name: String,
    /// The platform's own number for them.
    pub id: Option<String>,
}

/// The entries of one sender.
pub struct Parcel {
    pub sender: Sender,
    /// As they are called in the download.
    pub entries: Vec<String>,
    /// As their sender called them.
    pub contents: Vec<Entry>,
}

struct Label {
    sender: Sender,
    own_name: String,
    is_late: bool,
    is_a_guess: bool,
    /// Entries go together only where this and the sender are the same.
    batch: Batch,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Batch {
    Moodle,
    Canvas,
    /// With Drive's number for a second file of the same name.
    Classroom(String),
    /// The entry at this index stands alone.
    Alone(usize),
}

impl Label {
    fn new(name: &str, id: Option<&str>, own_name: &str, batch: Batch) -> Self {
        let sender = Sender { name: name.trim().to_owned(), id: id.map(str::to_owned) };
        Self { sender, own_name: own_name.to_owned(), is_late: false, is_a_guess: false, batch }
    }
}

/// Its name without the extension, if it is a file.
pub fn stem(entry: &Entry) -> &str {
    let name = &entry.name;
    let stem = archive_stem(name).or(name.rsplit_once('.').map(|(stem, _)| stem));
    stem.filter(|_| !entry.is_folder()).unwrap_or(name)
}

/// Whether a project's own files and folders are called this, as no student is.
pub fn is_project_part(stem: &str) -> bool {
    let parts = ["main", "__main__", "index", "solution", "src", "include", "makefile", "output"];
    parts.iter().any(|part| stem.eq_ignore_ascii_case(part))
}

/// Its sender's name, if a platform wrote it.
pub fn sender_with_id(entry: &Entry) -> Option<String> {
    Some(moodle(&entry.name).or_else(|| canvas(&entry.name))?.sender.name)
}

pub fn by_sender(
    entries: Vec<Entry>,
    roster: Option<&Roster>,
    cases: &CaseNames,
    notes: &mut Vec<String>,
) -> Vec<Parcel> {
    let reader = Reader::new(&entries, roster, cases);
    let mut batches = BTreeMap::<_, Vec<(&Entry, Label)>>::new();
    for (index, entry) in entries.iter().enumerate() {
        let label = reader.label(entry, index);
        batches.entry((label.sender.clone(), label.batch.clone())).or_default().push((entry, label));
    }
    let (mut parcels, mut late, mut guessed) = (Vec::new(), Vec::new(), Vec::new());
    for ((sender, batch), members) in batches {
        let entries: Vec<String> = members.iter().map(|(entry, _)| entry.name.clone()).collect();
        if matches!(batch, Batch::Classroom(_)) && entries.len() > 1 {
            notes.push(format!("taken together as the work of one {}: {}", sender.name, entries.join(", ")));
        }
        late.extend(members.iter().any(|(_, label)| label.is_late).then(|| sender.name.clone()));
        guessed.extend(
            members.iter().filter(|(_, label)| label.is_a_guess).map(|(entry, _)| entry.name.clone()),
        );
        parcels.extend(versions(&sender, &members, cases));
    }
    if !guessed.is_empty() {
        notes.push(format!(
            "either side of ` - ` could be the name, and the last was taken (--roster would tell): {}",
            some_of(guessed.iter())
        ));
    }
    notes.extend(
        (!late.is_empty()).then(|| format!("marked late, and graded all the same: {}", late.join(", "))),
    );
    parcels
}

/// One parcel, unless a file is there in several versions. Each version then has its own, with the other files.
fn versions(sender: &Sender, members: &[(&Entry, Label)], cases: &CaseNames) -> Vec<Parcel> {
    let mut files = BTreeMap::<String, Vec<&Entry>>::new();
    for (entry, Label { own_name, batch, .. }) in members {
        let first =
            as_first_sent(own_name).filter(|_| *batch == Batch::Canvas && cases.case_of(own_name).is_none());
        files.entry(first.unwrap_or_else(|| own_name.clone())).or_default().push(entry);
    }
    let mut files = Vec::from_iter(files);
    files.order_by_key(|(_, versions)| Reverse(versions.len()));
    let parcel = |version: usize| {
        let chosen = files.iter().map(|(name, versions)| (name, versions[version.min(versions.len() - 1)]));
        let (entries, contents) =
            chosen.map(|(name, entry)| (entry.name.clone(), entry.renamed(name.clone()))).unzip();
        Parcel { sender: sender.clone(), entries, contents }
    };
    (0..files.first().map_or(0, |(_, versions)| versions.len())).map(parcel).collect()
}

/// What all the names together say about each one.
struct Reader<'a> {
    roster: Option<&'a Roster>,
    cases: &'a CaseNames,
    /// Names such as `hw_1_2031_kim.c` fit Canvas's form, and would make the class one person.
    trusts_canvas: bool,
    /// What most Classroom entries have on one side, which is then the assignment's title and no name.
    titles: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(entries: &'a [Entry], roster: Option<&'a Roster>, cases: &'a CaseNames) -> Self {
        let labels: Vec<Label> = entries.iter().filter_map(|entry| canvas(&entry.name)).collect();
        let is_like_the_first = |Label { sender, own_name, .. }: &Label| {
            let (stem, extension) = own_name.rsplit_once('.').unwrap_or((own_name, ""));
            sender.name == labels[0].sender.name
                && labels[0].own_name.ends_with(&format!(".{extension}"))
                && could_be_a_name(stem, cases)
        };
        let trusts_canvas = labels.len() < 3
            || !labels.iter().all(is_like_the_first)
            || roster.is_some_and(|roster| !roster.people_called(&labels[0].sender.name).is_empty());
        let halves = entries.iter().filter_map(|entry| without_number(stem(entry)).0.rsplit_once(" - "));
        let mut counts = HashMap::<&str, usize>::new();
        for (first, last) in halves.clone().filter(|(first, _)| could_be_a_name(first, cases)) {
            [first, last].into_iter().for_each(|half| *counts.entry(half).or_default() += 1);
        }
        let least = 2.max(halves.count() / 2 + 1);
        let titles =
            counts.into_iter().filter(|&(_, count)| count >= least).map(|(title, _)| title).collect();
        Self { roster, cases, trusts_canvas, titles }
    }

    fn label(&self, entry: &Entry, index: usize) -> Label {
        let is_listed = self.is_listed(stem(entry));
        let on_canvas = || canvas(&entry.name).filter(|_| self.trusts_canvas && !entry.is_folder());
        let found = || moodle(&entry.name).or_else(on_canvas).or_else(|| self.classroom(entry, index));
        let label = (!is_listed).then(found).flatten().filter(|label| !label.sender.name.is_empty());
        label.unwrap_or_else(|| Label::new(stem(entry), None, &entry.name, Batch::Alone(index)))
    }

    fn is_listed(&self, name: &str) -> bool {
        self.roster.is_some_and(|roster| !roster.people_called(name).is_empty())
    }

    fn classroom(&self, entry: &Entry, index: usize) -> Option<Label> {
        let (whole, number) = without_number(stem(entry));
        let ((first, after_first), (before_last, last)) =
            (whole.split_once(" - ")?, whole.rsplit_once(" - ")?);
        if COPY_WORDS.contains(&&*last.to_lowercase()) {
            return None;
        }
        let likelihood = |text: &str| {
            let is_plain = !text.contains(|c: char| c.is_ascii_digit() || c == '_')
                && !text.starts_with(char::is_lowercase);
            let is_possible = could_be_a_name(text, self.cases);
            (
                is_possible,
                self.is_listed(text),
                !self.titles.contains(&text),
                is_plain,
                is_plain && text.contains(' '),
            )
        };
        let (name, own_stem) =
            if likelihood(first) > likelihood(last) { (first, after_first) } else { (last, before_last) };
        let own_name = format!("{own_stem}{}", &entry.name[stem(entry).len()..]);
        let is_whole = entry.is_folder() || entry.is_archive();
        let batch = if is_whole { Batch::Alone(index) } else { Batch::Classroom(number.to_owned()) };
        Some(Label {
            is_a_guess: likelihood(first) == likelihood(last),
            ..Label::new(name, None, &own_name, batch)
        })
    }
}

fn could_be_a_name(text: &str, cases: &CaseNames) -> bool {
    !is_project_part(text) && cases.case_of(text).is_none()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn moodle(name: &str) -> Option<Label> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (who, id) =
        who.rsplit_once('_').filter(|(_, id)| is_number(id)).map_or((who, None), |(who, id)| (who, Some(id)));
    let own_name = rest.split_once('_').map(|(_, own)| own).filter(|own| !own.is_empty());
    Some(Label::new(who, id, own_name.unwrap_or(rest.trim_end_matches('_')), Batch::Moodle))
}

fn canvas(name: &str) -> Option<Label> {
    let parts: Vec<&str> = name.split('_').collect();
    let is_id = |part: &str| is_number(part) && !part.starts_with('0');
    let (at, own_name) = (1..parts.len()).find_map(|at| {
        let is_sender = is_id(parts[at]) || parts[at - 1] == "anon";
        match &parts[at + 1..] {
            [page @ ("text.html" | "link.html")] if is_sender => Some((at, (*page).to_owned())),
            [number, own @ ..] if is_sender && is_id(number) && !own.is_empty() => Some((at, own.join("_"))),
            _ => None,
        }
    })?;
    let (late, mut words): (Vec<&str>, Vec<&str>) =
        parts[..at].iter().partition(|word| word.eq_ignore_ascii_case("late"));
    if words == ["anon"] {
        words.push(parts[at]);
    } else if words.iter().any(|word| word.contains(|c: char| c.is_uppercase() || c == ' ')) {
        return None;
    }
    Some(Label {
        is_late: !late.is_empty(),
        ..Label::new(&words.join("_"), Some(parts[at]), &own_name, Batch::Canvas)
    })
}

/// `util-2.h` is `util.h`, sent for the third time.
fn as_first_sent(name: &str) -> Option<String> {
    let (stem, extension) = name.rsplit_once('.')?;
    let (first, count) = stem.rsplit_once('-')?;
    (is_number(count) && count.len() <= 2 && !first.is_empty()).then(|| format!("{first}.{extension}"))
}

/// Takes the `(1)` off the name of a second copy.
pub fn without_number(name: &str) -> (&str, &str) {
    let split = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    split
        .filter(|(_, number)| is_number(number) && number.len() <= 2)
        .map_or((name, ""), |(rest, number)| (rest.trim_end(), number))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each parcel as `name#id=own names`.
    fn read(names: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        names.iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
        let cases = CaseNames::new([&"t-1".into()].into_iter(), Default::default());
        let shown = |Parcel { sender, contents, .. }| {
            let own: Vec<String> = contents.into_iter().map(|entry: Entry| entry.name).collect();
            format!("{}#{}={}", sender.name, sender.id.unwrap_or_default(), own.join("+"))
        };
        by_sender(Entry::all_in(folder.path()).unwrap(), None, &cases, &mut Vec::new())
            .into_iter()
            .map(shown)
            .collect()
    }

    #[test]
    fn moodle_gives_a_name_and_an_id() {
        assert_eq!(
            read(&[
                "Ann B_7_assignsubmission_file_my_main.c",
                "Ann B_7_assignsubmission_onlinetext_onlinetext.html",
                "Ann B_8_assignsubmission_file_",
                "Default group_assignsubmission_file_a.py",
            ]),
            ["Ann B#7=my_main.c+onlinetext.html", "Ann B#8=file", "Default group#=a.py"]
        );
    }

    #[test]
    fn canvas_files_get_their_own_names_back() {
        assert_eq!(
            read(&[
                "bann_LATE_41_900_main-2.c",
                "bann_LATE_41_901_my_1_2_util-1.h",
                "cbo_42_text.html",
                "김가_43_7_t-1.out",
                "anon_x7Qz2_55_a.py",
                "dcy_44_1_a.py",
                "dcy_44_2_a-1.py",
            ]),
            [
                "anon_x7Qz2#x7Qz2=a.py",
                "bann#41=main.c+my_1_2_util.h",
                "cbo#42=text.html",
                "dcy#44=a.py",
                "dcy#44=a.py",
                "김가#43=t-1.out",
            ]
        );
    }

    #[test]
    fn classroom_has_the_name_on_either_side() {
        assert_eq!(
            read(&[
                "main - Ann B.c",
                "util - Ann B.h",
                "main - Ann B(1).c",
                "Hw 1 - sum - 김가.py",
                "Bo C - hw1.py"
            ]),
            ["Ann B#=main.c+util.h", "Ann B#=main.c", "Bo C#=hw1.py", "김가#=Hw 1 - sum.py"]
        );
        assert_eq!(read(&["Ann B - Sums.py", "Bo C - Sums.py"]), ["Ann B#=Sums.py", "Bo C#=Sums.py"]);
        assert_eq!(read(&["Sums - s1.py", "Sums - s2.py"]), ["s1#=Sums.py", "s2#=Sums.py"]);
        assert_eq!(read(&["Cy D - Sums.py", "t-1 - Ann.out"]), ["Ann#=t-1.out", "Cy D#=Sums.py"]);
        assert_eq!(read(&["Main - ann.java"]), ["ann#=Main.java"]);
    }

    #[test]
    fn other_names_are_left_as_they_are() {
        let names =
            ["Kim_20_31_a.c", "hw_1_2031_a.c", "hw_1_2032_b.c", "hw_1_2033_c.c", "j.doe.c", "s01 - Copy.c"];
        assert_eq!(read(&names), names.map(|name| format!("{}#={name}", name.trim_end_matches(".c"))));
    }
}
