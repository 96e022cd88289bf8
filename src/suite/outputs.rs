//! Finds the case that a submitted output file is for, by its name alone.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::layout::Side;
use crate::bundle::ignored::{is_source_or_document, strip_end};
use crate::bundle::packing::archive_stem;
use crate::problem::Layout;

/// This index covers all of a suite's cases, since a file must mean the same whichever are selected.
pub struct CaseNames {
    /// The key is the last part of a case's name, in lower case.
    by_last_part: HashMap<String, Vec<Arc<str>>>,
    folders: HashSet<String>,
    hidden: HashSet<Arc<str>>,
    layout: Layout,
}

/// A fit ranks how well a file matches a case. Of several files for one case, the greatest is its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// An input that was left among the outputs is the last resort.
    is_no_input: bool,
    closeness: Closeness,
    /// A file in a deeper folder is more likely a draft or a published answer.
    depth: Reverse<usize>,
    mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Closeness {
    parts_alike: usize,
    is_whole_name: bool,
    is_same_letter_case: bool,
    is_visible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Input,
    None,
    Answer,
    /// A `.out` beside a `.ans` is the file that a program wrote.
    Out,
}

struct Closest<'a> {
    name: &'a Arc<str>,
    closeness: Closeness,
}

impl Fit {
    /// Returns whether the file is named as the case is, and not as an input.
    pub fn is_likely(self) -> bool {
        self.is_no_input
    }
}

pub struct CaseMatch<'a> {
    pub case: &'a Arc<str>,
    pub fit: Fit,
}

impl CaseNames {
    pub fn new<'a>(names: impl Iterator<Item = &'a Arc<str>>, layout: Layout) -> Self {
        let (by_last_part, folders, hidden) = Default::default();
        let mut all = Self { by_last_part, folders, hidden, layout };
        for name in names {
            let mut parts = name.rsplit('/').map(str::to_lowercase);
            all.by_last_part.entry(parts.next().unwrap_or_default()).or_default().push(name.clone());
            all.folders.extend(parts);
        }
        all
    }

    /// A student cannot know that a hidden case has the name of one that they see, so the one that they see wins a tie.
    pub fn hiding(self, hidden: HashSet<Arc<str>>) -> Self {
        Self { hidden, ..self }
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders.contains(&*lowercase(name))
    }

    /// Finds the case for an output. Leading folders of either name are ignored if that is unambiguous.
    pub fn case_of(&self, path: &str) -> Option<CaseMatch<'_>> {
        let claim = |stem: &str, mark| {
            let Closest { name, closeness } = self.closest(stem)?;
            let depth = Reverse(path.matches('/').count());
            Some(CaseMatch {
                case: name,
                fit: Fit { is_no_input: mark != Mark::Input, closeness, depth, mark },
            })
        };
        let usual = strip_end(path.as_bytes(), ".out").and_then(|stem| claim(&path[..stem.len()], Mark::Out));
        if usual.is_some() || is_source_or_document(path.as_bytes()) || archive_stem(path).is_some() {
            return usual;
        }
        let marked =
            self.layout.readings(path.as_bytes()).into_iter().filter(|reading| !reading.role.has_no_mark());
        let mut marked = marked.filter_map(|reading| {
            let mark = if reading.role.side == Side::Input { Mark::Input } else { Mark::Answer };
            claim(str::from_utf8(&reading.name).ok()?, mark)
        });
        let stem = path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map(|(stem, _)| stem);
        marked.next().or_else(|| claim(path, Mark::None)).or_else(|| claim(stem?, Mark::None))
    }

    fn closest(&self, stem: &str) -> Option<Closest<'_>> {
        let candidates = self.by_last_part.get(&*lowercase(stem.rsplit('/').next()?))?;
        let (mut best, mut is_tied) = (None, false);
        for name in candidates {
            let Some(closeness) = self.closeness(stem, name) else { continue };
            match best {
                Some(Closest { closeness: other, .. }) if other >= closeness => is_tied |= other == closeness,
                _ => (best, is_tied) = (Some(Closest { name, closeness }), false),
            }
        }
        best.filter(|_| !is_tied)
    }

    fn closeness(&self, stem: &str, name: &str) -> Option<Closeness> {
        let pairs = stem.rsplit('/').zip(name.rsplit('/'));
        let alike = pairs.take_while(|(ours, theirs)| ours == theirs || lowercase(ours) == lowercase(theirs));
        let parts_alike = alike.clone().count();
        let is_whole_name = name.rsplit('/').nth(parts_alike).is_none();
        // `sample/2` is not for `secret/2`, even where there is no other 2.
        let is_elsewhere = stem.rsplit('/').nth(parts_alike).is_some_and(|up| self.has_folder(up));
        let is_same_letter_case = alike.clone().all(|(ours, theirs)| ours == theirs);
        let is_visible = !self.hidden.contains(name);
        let closeness = Closeness { parts_alike, is_whole_name, is_same_letter_case, is_visible };
        (is_whole_name || !is_elsewhere).then_some(closeness)
    }
}

fn lowercase(text: &str) -> Cow<'_, str> {
    if text.chars().any(char::is_uppercase) { text.to_lowercase().into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(all: &str) -> CaseNames {
        CaseNames::new(all.split(' ').map(Arc::from).collect::<Vec<_>>().iter(), Layout::Known)
    }

    #[test]
    fn an_output_finds_its_case_by_name_or_none() {
        let cases = names("1 big/1 sample/2 secret/2 secret/3 a A 4.5 4 가");
        for (path, case) in [
            ("1.out", "1"),
            ("1", "1"),
            ("hw/1.TXT", "1"),
            ("output1.txt", "1"),
            ("1.out.txt", "1"),
            ("out/1.txt", "1"),
            ("x/BIG/1.ans", "big/1"),
            ("hw/sample/2.res", "sample/2"),
            ("3.out", "secret/3"),
            ("hw/3.out", "secret/3"),
            ("a.out", "a"),
            ("A.out", "A"),
            ("4.5", "4.5"),
            ("4.5.out", "4.5"),
            ("가.txt", "가"),
            ("2.out", ""),
            ("sample/3.out", ""),
            ("1.pdf", ""),
            ("1.zip", ""),
            ("11.out", ""),
        ] {
            assert_eq!(cases.case_of(path).map_or("", |found| found.case), case, "{path}");
        }
    }

    #[test]
    fn a_hidden_case_takes_only_an_output_that_could_be_for_no_other() {
        let cases = names("open/1 secret/1 secret/2").hiding(["secret/1".into(), "secret/2".into()].into());
        let found = ["hw/1.out", "secret/1.out", "2.out"].map(|path| &**cases.case_of(path).unwrap().case);
        assert_eq!(found, ["open/1", "secret/1", "secret/2"]);
    }

    #[test]
    fn of_several_files_the_one_that_a_program_wrote_fits_best() {
        let cases = names("t/1");
        let fits = ["t/1.in", "1.out", "old/t/1.out", "t/1.dat", "t/1.ans", "t/1.out"]
            .map(|path| cases.case_of(path).unwrap().fit);
        assert!(fits.is_sorted_by(|a, b| a < b), "{fits:?}");
    }
}
