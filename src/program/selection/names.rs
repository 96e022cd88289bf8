//! Ranks sources by their names, where the language leaves a choice.

use std::path::Path;

/// Programs are started from files with these names, the likeliest first.
const STARTS: [&str; 4] = ["__main__", "main", "index", "solution"];
/// Tests, drafts and tools have these words in their paths.
#[rustfmt::skip]
const PENALTY_WORDS: &[&str] = &[
    "test", "tests", "tester", "conftest", "old", "backup", "copy", "draft", "scratch", "temp", "tmp", "example", "examples",
    "sample", "samples", "gen", "generate", "generator", "bench", "benchmark", "setup", "build", "doc", "docs",
    "html", "htmlcov", "javadoc", "coverage",
];

/// Of the files that have a usual name for an entry point, the least is the likeliest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct UsualStart {
    depth: usize,
    name_rank: usize,
}

pub fn usual_start(path: &Path) -> Option<UsualStart> {
    let stem = path.file_stem()?;
    let name_rank = STARTS.iter().position(|usual| stem.eq_ignore_ascii_case(usual))?;
    Some(UsualStart { depth: path.components().count(), name_rank })
}

/// Counts the words in a path that suggest a test, a draft, a copy or a tool.
pub fn penalty(path: &Path) -> usize {
    let path = path.with_extension("").display().to_string();
    // `AdderTest` and `tempCodeRunnerFile` are several words, and `main (1)` is a copy.
    let are_letters = |a: &u8, b: &u8| a.is_ascii_alphabetic() && b.is_ascii_alphabetic();
    let is_one_word =
        |a: &u8, b: &u8| are_letters(a, b) && (a.is_ascii_uppercase() || b.is_ascii_lowercase());
    let is_listed =
        |word: &[u8]| PENALTY_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    path.as_bytes().chunk_by(is_one_word).filter(|word| *word == b"(" || is_listed(word)).count()
}

pub fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with("test_")
        || ["_test", ".test", "Test", "Tests"].iter().any(|end| stem.ends_with(end) && stem != *end)
}
