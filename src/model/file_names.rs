use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::printable;

const LONGEST_STEM: usize = 200;

/// Makes a file name of each name and `ending`. Each is valid on any system, and unique in any letter case.
pub fn file_names<'a>(names: impl Iterator<Item = &'a str>, ending: &str) -> Vec<String> {
    let mut taken = HashSet::new();
    let file = |name: &str| {
        let is_forbidden =
            |c: char| "/\\:*?\"<>|".contains(c) || printable(&c.to_string()).len() != c.len_utf8();
        let mut stem = name[..name.floor_char_boundary(LONGEST_STEM)].replace(is_forbidden, "_");
        if stem.is_empty() || stem.starts_with(['.', '-']) {
            stem.insert(0, '_');
        }
        let numbered = (2..).map(|number| format!("{stem} ({number}){ending}"));
        [format!("{stem}{ending}")].into_iter().chain(numbered).find(|file| taken.insert(file.to_lowercase()))
    };
    names.filter_map(file).collect()
}

/// Resolves `.` and `..` without asking the disk. Returns `None` for a path that climbs above its start.
pub fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => resolved.pop().then_some(())?,
            part => resolved.push(part),
        }
    }
    Some(resolved)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_page_has_a_file_of_its_own_inside_the_folder() {
        let files =
            super::file_names(["김가", "../a", "a/b", "a:b", "Ann", "ann", "\x1b", ""].into_iter(), ".html");
        let stems = ["김가", "_.._a", "a_b", "a_b (2)", "Ann", "ann (2)", "_", "_ (2)"];
        assert_eq!(files, stems.map(|stem| format!("{stem}.html")));
    }
}
