//! What the name of a source suggests, where the language leaves a choice.

use std::path::Path;

/// Programs are started from files with these names, the likeliest first.
const STARTS: [&str; 4] = ["__main__", "main", "index", "solution"];
/// Tests, drafts and tools have these words in their paths.
#[rustfmt::skip]
const ASIDES: &[&str] = &[
    "test", "tests", "tester", "conftest", "old", "backup", "copy", "draft", "scratch", "temp", "tmp", "example", "examples",
    "sample", "samples", "gen", "generate", "generator", "bench", "benchmark", "setup", "build", "doc", "docs",
    "html", "htmlcov", "javadoc", "coverage",
];

/// Gives how deep the file lies and how usual its name is, if programs start from files of that name.
pub fn usual_start(path: &Path) -> Option<(usize, usize)> {
    let stem = path.file_stem()?;
    Some((path.components().count(), STARTS.iter().position(|usual| stem.eq_ignore_ascii_case(usual))?))
}

pub fn asides(path: &Path) -> usize {
    let path = path.with_extension("").display().to_string();
    // `AdderTest` and `tempCodeRunnerFile` are several words, and `main (1)` is a copy.
    let words = path.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
            && (a.is_ascii_uppercase() || b.is_ascii_lowercase())
    });
    let is_aside = |word: &&[u8]| {
        *word == b"(" || ASIDES.iter().any(|aside| word.eq_ignore_ascii_case(aside.as_bytes()))
    };
    words.filter(is_aside).count()
}

pub fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with("test_")
        || ["_test", ".test", "Test", "Tests"].iter().any(|end| stem.ends_with(end) && stem != *end)
}
