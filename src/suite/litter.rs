//! What systems, editors and people leave among the cases.

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "__MACOSX", ".DS_Store", ".Spotlight-V100", ".Trashes", "Thumbs.db", "desktop.ini", ".directory",
    ".git", ".hg", ".svn", ".gitignore", ".gitattributes", ".gitkeep", ".keep",
    ".idea", ".vscode", ".ipynb_checkpoints", ".venv", "__pycache__", "node_modules",
    "README", "README.md", "README.txt", "README.rst", "LICENSE", "LICENSE.md", "LICENSE.txt", "MANIFEST.in",
];
const STARTS: &[&str] = &["._", ".#", "~$"];
const ENDS: &[&str] = &["~", ".bak", ".orig", ".old", ".swp", ".swo", ".tmp", ":Zone.Identifier"];

/// `name` is one part of a path.
pub fn is_litter(name: &[u8]) -> bool {
    let ends_with =
        |end: &&str| name[name.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes());
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
        || STARTS.iter().any(|start| name.starts_with(start.as_bytes()))
        || ENDS.iter().any(ends_with)
        || matches!(name, [b'#', .., b'#'])
}
