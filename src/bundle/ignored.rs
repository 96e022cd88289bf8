//! Recognises the stray files that operating systems, editors and people leave behind.

#[rustfmt::skip]
const FOLDERS: &[&str] = &[
    "__MACOSX", ".Spotlight-V100", ".Trashes", ".git", ".hg", ".svn", ".idea", ".vscode", ".ipynb_checkpoints", ".venv",
    "__pycache__", "node_modules",
];
#[rustfmt::skip]
const FILES: &[&str] = &[
    ".DS_Store", "Thumbs.db", "desktop.ini", ".directory", ".gitignore", ".gitattributes", ".gitkeep", ".keep",
    "README", "README.txt", "LICENSE", "LICENSE.txt", "Makefile.in",
];
const PREFIXES: &[&str] = &["._", ".#", "~$"];
const BACKUPS: &[&str] = &["~", ".bak", ".orig", ".old", ".swp", ".swo", ".tmp", ":Zone.Identifier"];
/// Generators, solutions and statements often lie among the cases.
#[rustfmt::skip]
const OTHER_WORK: &[&str] = &[
    ".c", ".cc", ".cpp", ".h", ".hpp", ".go", ".java", ".js", ".kt", ".py", ".rs", ".sh", ".md", ".rst", ".tex", ".pdf",
];

fn is_among(name: &[u8], known: &[&str]) -> bool {
    known.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// Strips a suffix, ignoring ASCII letter case.
pub fn strip_end<'a>(text: &'a [u8], end: &str) -> Option<&'a [u8]> {
    let (rest, last) = text.split_at_checked(text.len().checked_sub(end.len())?)?;
    last.eq_ignore_ascii_case(end.as_bytes()).then_some(rest)
}

pub fn ends_in(name: &[u8], ends: &[&str]) -> bool {
    ends.iter().any(|end| strip_end(name, end).is_some())
}

/// Returns whether a file or folder of this name, which is one part of a path, is ignored.
pub fn is_ignored_name(name: &[u8], is_folder: bool) -> bool {
    let is_stray_file = || {
        is_among(name, FILES)
            || PREFIXES.iter().any(|start| name.starts_with(start.as_bytes()))
            || ends_in(name, BACKUPS)
            || matches!(name, [b'#', .., b'#'])
    };
    name.starts_with(b".docket-") || is_among(name, FOLDERS) || (!is_folder && is_stray_file())
}

/// Returns whether an ignored name is one that nobody gave to a file or a folder on purpose.
pub fn is_system_litter(name: &[u8]) -> bool {
    is_among(name, &["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".keep", "__pycache__"])
        || [".docket-", "._", ".#"].iter().any(|start| name.starts_with(start.as_bytes()))
        || ends_in(name, &["~", ".swp", ":Zone.Identifier"])
}

/// Returns whether a file is a source or a document, which is part of a case only if it has a partner.
pub fn is_source_or_document(path: &[u8]) -> bool {
    ends_in(path, OTHER_WORK)
}
