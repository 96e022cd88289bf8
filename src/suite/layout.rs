//! The ways in which a file's path can mark it as an input or an answer.

use crate::bundle::ignored::{ends_in, is_source_or_document, strip_end};
use crate::problem::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Input,
    Answer,
}

/// Each row is a layout that keeps a case's files side by side: its input patterns, then its answer patterns.
#[rustfmt::skip]
const SIDE_BY_SIDE: &[[&[&str]; 2]] = &[
    [&["*.in", "*.inp"], &["*.ans", "*.out"]],
    [&["*.in.*"], &["*.ans.*", "*.out.*"]],
    [&["i.*"], &["o.*"]],
    [&["input*.txt"], &["output*.txt"]],
    [&["in_*.txt"], &["out_*.txt"]],
    [&["*_input.txt"], &["*_output.txt"]],
    // Polygon's inputs have no mark, so any file that has none of the above could be one.
    [&["*"], &["*.a"]],
];
/// These families are indexes into `SIDE_BY_SIDE`.
const PLAIN: u8 = 0;
const MARK_IN_THE_MIDDLE: u8 = 1;
const POLYGON: u8 = TWO_FOLDERS - 1;
/// This family keeps inputs and answers in two folders, with or without marks of their own.
const TWO_FOLDERS: u8 = SIDE_BY_SIDE.len() as u8;
const FOLDERS: [&[&str]; 2] =
    [&["in", "input", "inputs"], &["out", "output", "outputs", "ans", "answer", "answers"]];
/// A file with one of these extensions is compressed, so it holds no text to judge by.
const PACKED: &[&str] = &[".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".rar"];

/// A reading is one way to interpret a file's path.
#[derive(Debug)]
pub struct Reading {
    /// The file belongs to the case of this name.
    pub name: Vec<u8>,
    pub role: Role,
}

/// A role says what a file is to its case. Every file has one or two, so patterns are stored as indexes.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// Files pair only within one family of patterns.
    pub family: u8,
    pub side: Side,
    /// If set, the file surely belongs to a case even when it has no partner.
    pub is_sure: bool,
    folder: Option<u8>,
    pattern: Option<[u8; 3]>,
}

impl Role {
    /// Returns the `--input-pattern` or `--answer-pattern` that selects this reading.
    pub fn pattern(&self) -> String {
        let folder = self.folder.map(|index| format!("{}/", FOLDERS[self.side as usize][usize::from(index)]));
        let pattern_at = |[family, side, index]: [usize; 3]| SIDE_BY_SIDE[family][side][index];
        let pattern = self.pattern.map(|at| pattern_at(at.map(usize::from)));
        folder.unwrap_or_default() + pattern.unwrap_or_default()
    }

    pub fn is_in_a_folder(&self) -> bool {
        self.family == TWO_FOLDERS
    }

    pub fn has_no_mark(&self) -> bool {
        self.family == POLYGON && self.side == Side::Input
    }
}

impl Layout {
    /// Lists what a file could be, the likeliest first.
    pub fn readings(&self, path: &[u8]) -> Vec<Reading> {
        match self {
            Self::Known if is_packed(path) => Vec::new(),
            Self::Known => [in_two_folders(path), side_by_side(path)].into_iter().flatten().collect(),
            Self::Given(patterns) => {
                // Where both patterns match, as `*.a` and `*` do, the longer one wins.
                let matching = sides(patterns.each_ref())
                    .filter_map(|(side, pattern)| Some((side, pattern, case_name(path, pattern)?)));
                let best = matching.max_by_key(|(_, pattern, _)| pattern.len());
                let role = |side| Role { family: 0, side, is_sure: true, folder: None, pattern: None };
                Vec::from_iter(best.map(|(side, _, name)| Reading { name, role: role(side) }))
            }
        }
    }

    /// Lists the paths at which a file would be this input's answer, the most usual first.
    pub fn answers_of(&self, input: &[u8]) -> Vec<Vec<u8>> {
        let Some(Reading { name, role }) =
            self.readings(input).into_iter().find(|it| it.role.side == Side::Input)
        else {
            return Vec::new();
        };
        let in_known_layouts = |path: &[u8]| {
            let pairs = SIDE_BY_SIDE.iter().flat_map(|[inputs, answers]| {
                inputs.iter().flat_map(|input| answers.iter().rev().map(move |answer| [*input, *answer]))
            });
            Vec::from_iter(pairs.filter_map(|patterns| renamed(path, patterns)))
        };
        let mut paths = match (self, role.folder) {
            (Self::Given([from, to]), _) => Vec::from_iter(renamed(input, [from, to])),
            (Self::Known, None) => in_known_layouts(input),
            (Self::Known, Some(folder)) => {
                // The answers' folder is tried first under the name that matches the inputs', as `outputs` does `inputs`.
                let mut folders = FOLDERS[1].to_vec();
                folders.swap(0, folder.into());
                let moved = folders
                    .into_iter()
                    .filter_map(|answers| in_folder(input, FOLDERS[0][usize::from(folder)], answers));
                moved.flat_map(|path| [in_known_layouts(&path), vec![path]].concat()).collect()
            }
        };
        let is_its_answer =
            |it: &Reading| it.name == name && it.role.side == Side::Answer && it.role.family == role.family;
        // Polygon's mark is no use in a folder of answers.
        paths.retain(|path| {
            self.readings(path).iter().any(is_its_answer) && !(role.is_in_a_folder() && path.ends_with(b".a"))
        });
        paths
    }
}

/// Puts what the stars of the first pattern match into the second.
fn renamed(path: &[u8], [from, to]: [&str; 2]) -> Option<Vec<u8>> {
    let (start, stars) = match_end(path, from)?;
    let pieces = to.split('*').zip(stars.into_iter().chain([&[][..]]));
    Some(
        [&path[..start]]
            .into_iter()
            .chain(pieces.flat_map(|(text, star)| [text.as_bytes(), star]))
            .collect::<Vec<_>>()
            .concat(),
    )
}

/// Replaces the innermost folder of one name with another.
fn in_folder(path: &[u8], from: &str, to: &str) -> Option<Vec<u8>> {
    let mut parts: Vec<&[u8]> = path.split(|&byte| byte == b'/').collect();
    let index =
        parts[..parts.len() - 1].iter().rposition(|part| part.eq_ignore_ascii_case(from.as_bytes()))?;
    parts[index] = to.as_bytes();
    Some(parts.join(&b'/'))
}

fn sides<T>(both: [T; 2]) -> impl Iterator<Item = (Side, T)> {
    [Side::Input, Side::Answer].into_iter().zip(both)
}

fn side_by_side(path: &[u8]) -> Option<Reading> {
    let mut patterns = SIDE_BY_SIDE.iter().zip(0..).flat_map(|(both, family)| {
        // Answers come first, so that `*.a` is tried before `*`.
        let of_side =
            move |side| both[side as usize].iter().zip(0..).map(move |pattern| (family, side, pattern));
        [Side::Answer, Side::Input].into_iter().flat_map(of_side)
    });
    patterns.find_map(|(family, side, (pattern, index))| {
        let name = case_name(path, pattern)?;
        let name = if family == MARK_IN_THE_MIDDLE { without_txt(name) } else { name };
        let pattern = Some([family, side as u8, index]);
        Some(Reading { name, role: Role { family, side, is_sure: family == PLAIN, folder: None, pattern } })
    })
}

fn in_two_folders(path: &[u8]) -> Option<Reading> {
    let mut parts: Vec<&[u8]> = path.split(|&byte| byte == b'/').collect();
    let (index, side, folder) =
        parts[..parts.len() - 1].iter().enumerate().rev().find_map(|(index, part)| {
            let is_it = |name: &&str| part.eq_ignore_ascii_case(name.as_bytes());
            sides(FOLDERS).find_map(|(side, names)| Some((index, side, names.iter().position(is_it)?)))
        })?;
    parts.remove(index);
    let Reading { name, role } = side_by_side(&parts.join(&b'/'))?;
    let role = Role { family: TWO_FOLDERS, side, folder: Some(folder as u8), ..role };
    Some(Reading { name: without_txt(name), role })
}

fn without_txt(name: Vec<u8>) -> Vec<u8> {
    strip_end(&name, ".txt").map(<[u8]>::to_vec).unwrap_or(name)
}

/// Matches the end of `path` with `pattern`, and returns where that starts and what the stars matched.
/// A pattern without a `/` is matched with the file's name alone.
fn match_end<'a>(path: &'a [u8], pattern: &str) -> Option<(usize, Vec<&'a [u8]>)> {
    let starts = memchr::memrchr_iter(b'/', path).map(|slash| slash + 1).chain([0]);
    let tries = if pattern.contains('/') { usize::MAX } else { 1 };
    starts.take(tries).find_map(|start| Some((start, stars(&path[start..], pattern)?)))
}

/// Returns the folders before the pattern, with what its stars matched.
fn case_name(path: &[u8], pattern: &str) -> Option<Vec<u8>> {
    let (start, stars) = match_end(path, pattern)?;
    let stem = stars.join(&b'.');
    // The `_` of `input_1.txt` belongs to the mark.
    let stem = if pattern.starts_with('*') {
        &stem[..]
    } else {
        stem.strip_prefix(b"_").or(stem.strip_prefix(b"-")).or(stem.strip_prefix(b".")).unwrap_or(&stem)
    };
    Some(match (&path[..start], stem) {
        ([], []) => b"case".to_vec(),
        ([folder @ .., _], []) => folder.to_vec(),
        (folder, stem) => [folder, stem].concat(),
    })
}

fn stars<'a>(text: &'a [u8], pattern: &str) -> Option<Vec<&'a [u8]>> {
    let Some((before, end)) = pattern.rsplit_once('*') else {
        return strip_end(text, pattern)?.is_empty().then(Vec::new);
    };
    let text = strip_end(text, end)?;
    let lengths = if before.contains('*') { 0..=text.len() } else { before.len()..=before.len() };
    lengths.rev().find_map(|length| {
        let (start, star) = text.split_at_checked(length)?;
        stars(start, before).map(|earlier| [earlier, vec![star]].concat())
    })
}

/// Returns whether a file that fits no layout could still belong to a case, or hold some.
pub fn hints_at_a_case(path: &[u8]) -> bool {
    let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let marks = FOLDERS.concat();
    let is_mark = |word: &[u8]| marks.iter().any(|mark| word.eq_ignore_ascii_case(mark.as_bytes()));
    let is_marked = name.split(|byte| !byte.is_ascii_alphabetic()).any(is_mark);
    !is_source_or_document(name) && (is_marked || name.iter().any(u8::is_ascii_digit) || is_packed(name))
}

pub fn is_packed(path: &[u8]) -> bool {
    ends_in(path, PACKED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_answer_is_named_in_its_inputs_layout() {
        let first = |layout: &Layout, input: &str| {
            String::from_utf8(layout.answers_of(input.as_bytes()).remove(0)).unwrap()
        };
        for (input, answer) in [
            ("a/1.in", "a/1.out"),
            ("x.in.2", "x.out.2"),
            ("input_3.txt", "output_3.txt"),
            ("tests/01", "tests/01.a"),
            ("in/0000.txt", "out/0000.txt"),
            ("g/inputs/1.in", "g/outputs/1.out"),
            ("input/input00.txt", "output/output00.txt"),
        ] {
            assert_eq!(first(&Layout::Known, input), answer);
        }
        assert_eq!(first(&Layout::given("q*.txt".into(), "a*.txt".into()).unwrap(), "d/q7.txt"), "d/a7.txt");
    }
}
