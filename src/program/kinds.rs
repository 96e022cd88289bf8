//! Tells from a file's name what it is to a program.

use crate::bundle::ignored::ends_in;
use crate::language::Languages;

/// Each row is a build file, and the line that most often builds with it.
const BUILD_FILES: [(&str, &str); 7] = [
    ("Makefile", "make"),
    ("GNUmakefile", "make"),
    ("CMakeLists.txt", "cmake -B build && cmake --build build"),
    ("Cargo.toml", "cargo build --release --offline"),
    ("pom.xml", "mvn --offline package"),
    ("build.gradle", "gradle --offline assemble"),
    ("build.gradle.kts", "gradle --offline assemble"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    /// The file is a source or a header.
    Code,
    Jar,
    /// The file is compiled C or C++, which is linked into the program.
    Object,
    SharedLibrary,
    BuildFile,
    Data,
}

impl FileKind {
    pub fn of(name: &str, languages: &Languages) -> Self {
        match name.as_bytes() {
            _ if languages.code_name(name).is_some() => Self::Code,
            _ if usual_build_line(name).is_some() => Self::BuildFile,
            name if ends_in(name, &[".jar"]) => Self::Jar,
            name if ends_in(name, &[".o", ".a"]) => Self::Object,
            name if ends_in(name, &[".so"]) => Self::SharedLibrary,
            _ => Self::Data,
        }
    }

    pub fn is_library(self) -> bool {
        matches!(self, Self::Jar | Self::Object | Self::SharedLibrary)
    }
}

/// Returns `None` for a path that is no build file's.
pub fn usual_build_line(path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next()?;
    BUILD_FILES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|(_, line)| *line)
}
