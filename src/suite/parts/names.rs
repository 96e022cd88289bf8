//! Tells from a path which part of which case it is.

use crate::bundle::ignored::{is_ignored_name, is_system_litter, strip_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Input,
    Answer,
    Arguments,
    Line,
    ExitCode,
    Errors,
    Description,
    /// OSTEP's suites have these three: a line to run before, one to run after, and a file to be written.
    Before,
    Afterwards,
    Other,
    Given,
    Written,
}

const FILES: [(&str, Part); 8] = [
    (".args", Part::Arguments),
    (".run", Part::Line),
    (".rc", Part::ExitCode),
    (".err", Part::Errors),
    (".desc", Part::Description),
    (".pre", Part::Before),
    (".post", Part::Afterwards),
    (".other", Part::Other),
];
const FOLDERS: [(&str, Part); 2] = [(".files", Part::Given), (".after", Part::Written)];

pub struct PartName<'a> {
    pub case: &'a [u8],
    pub part: Part,
    /// For a part that is a folder, this is the path inside it.
    pub inside: &'a [u8],
}

pub fn part_name(path: &[u8]) -> Option<PartName<'_>> {
    in_part_folder(path).or_else(|| {
        // Notepad and TextEdit add this to whatever name they are given.
        let name = strip_end(path, ".txt").unwrap_or(path);
        with_ending(name, &FILES, &[])
    })
}

fn in_part_folder(path: &[u8]) -> Option<PartName<'_>> {
    memchr::memchr_iter(b'/', path)
        .find_map(|slash| with_ending(&path[..slash], &FOLDERS, &path[slash + 1..]))
}

fn with_ending<'a>(name: &'a [u8], endings: &[(&str, Part)], inside: &'a [u8]) -> Option<PartName<'a>> {
    endings.iter().find_map(|&(ending, part)| {
        let case = strip_end(name, ending).filter(|case| !matches!(case, [] | [.., b'/']))?;
        Some(PartName { case, part, inside })
    })
}

pub fn is_in_a_cases_folder(path: &[u8]) -> bool {
    in_part_folder(path).is_some()
}

/// Returns whether a suite leaves out this file or folder. In a case's own folder, even a `README` is data.
pub fn is_ignored(path: &[u8], is_folder: bool) -> bool {
    let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    is_ignored_name(name, is_folder) && (is_system_litter(name) || in_part_folder(path).is_none())
}

/// Returns the entry that stands for a folder among a suite's files. Only a case's own folders matter when empty.
pub fn folder_entry(path: &[u8]) -> Option<Vec<u8>> {
    Some([path, b"/"].concat()).filter(|entry| in_part_folder(entry).is_some())
}
