//! What a problem package brings beside its cases, in any format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{CaseSpec, Solution};
use crate::language::PackageDefaults;
use crate::model::{Finding, MIB};

/// A program may have this many files in its working folder, and a case as many again. Each takes a descriptor.
pub const MAX_WORKING_FILES: usize = 100;
const LARGEST_FILLED_TEXT: u64 = 64 * MIB;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Package {
    pub conventions: Conventions,
    pub margins: Margins,
    pub solutions: Vec<Solution>,
    pub examples: Vec<Example>,
    /// The reader found these faults, none of which keeps a program from being judged.
    pub findings: Vec<Finding>,
    /// If set, the package's own judge converts line ends, so CRLF is no fault.
    pub allows_crlf: bool,
    /// A package that came as an archive lies in this folder for as long as the problem is in use.
    #[serde(skip)]
    pub _unpacked: Option<Arc<TempDir>>,
}

/// Margins say how the time limit stands to the solutions' times.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Margins {
    /// The limit is at least this many times the slowest time that must pass.
    pub headroom: f64,
    /// A solution that must be too slow takes at least this many times the limit.
    pub margin: f64,
    /// A derived limit is a multiple of this many seconds.
    pub resolution: f64,
}

impl Margins {
    pub fn limit_for(&self, slowest: Duration) -> Duration {
        let steps = (slowest.as_secs_f64() * self.headroom / self.resolution).ceil().max(1.0);
        Duration::from_millis((steps * self.resolution * 1e3).round() as u64)
    }
}

/// An example is an input or an output on which the package's own validators are tried.
#[derive(Clone, Serialize, Deserialize)]
pub struct Example {
    pub kind: ExampleKind,
    pub name: Arc<str>,
    pub spec: Arc<CaseSpec>,
    /// The three paths are relative to the package's folder, and need not exist.
    pub input: PathBuf,
    pub answer: PathBuf,
    pub output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ExampleKind {
    InvalidInput,
    ValidInput,
    InvalidOutput,
    ValidOutput,
    /// The checker must report a failure of its own, as it would for a wrong answer file.
    FailingOutput,
}

/// Conventions are what a package does to programs before they are built.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Conventions {
    /// The path of the package's folder is canonical.
    pub folder: PathBuf,
    pub constants: Constants,
    pub programs: Vec<DeclaredProgram>,
    /// With this, a source brings the files that it includes. Without, it brings the headers beside it.
    pub include_path: Option<IncludePath>,
    /// These files, and those in these folders, are added to every submission, by the name of its language.
    pub included: BTreeMap<String, Vec<PathBuf>>,
    pub included_otherwise: Vec<PathBuf>,
    /// An included file with one of these stems starts the program, as one called `main` does.
    pub drivers: Vec<String>,
    /// A driver imports the submission by this name.
    pub module_name: Option<String>,
    /// Submissions in C++ are built with these flags too.
    pub cpp_flags: Vec<String>,
    /// If this is empty, any language is allowed.
    pub languages: Vec<String>,
    pub max_source_bytes: Option<u64>,
    pub defaults: PackageDefaults,
    /// If set, Python submissions run on PyPy, if it is installed.
    pub prefers_pypy: bool,
}

impl Conventions {
    pub fn declared(&self, path: &Path) -> Option<&DeclaredProgram> {
        let at = |path: &Path| self.programs.iter().find(|program| program.path == path);
        at(path).or_else(|| at(&path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    }
}

/// A package declares how to build each of its own programs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DeclaredProgram {
    pub path: PathBuf,
    /// A folder with a `build` or a `run` script has no language.
    pub language: Option<String>,
    pub entry: Option<String>,
    /// These flags follow the language's own.
    pub flags: Vec<String>,
    /// These sources are linked with the program.
    pub linked: Vec<PathBuf>,
}

/// This says where a header may be, if it is not beside the file that includes it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct IncludePath {
    pub folders: Vec<PathBuf>,
    /// The package's top is taken to hold these headers, by their names.
    pub generated: BTreeMap<String, String>,
}

/// Constants replace each `{{name}}` in a package's programs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Constants(pub BTreeMap<String, String>);

impl Constants {
    pub fn fill_in(&self, text: &[u8]) -> Vec<u8> {
        let (mut filled, mut rest) = (Vec::new(), text);
        while let Some(start) =
            memchr::memmem::find(rest, b"{{").filter(|_| filled.len() as u64 <= LARGEST_FILLED_TEXT)
        {
            let inside = &rest[start + 2..];
            let length = inside
                .iter()
                .take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
                .count();
            let name = str::from_utf8(&inside[..length]).ok().filter(|_| inside[length..].starts_with(b"}}"));
            let (value, end) = match name.and_then(|name| self.0.get(name)) {
                Some(value) => (value.as_bytes(), start + length + 4),
                None => (&b"{"[..], start + 1),
            };
            filled.extend(rest[..start].iter().chain(value));
            rest = &rest[end..];
        }
        [&filled, rest].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_constants_are_filled_in() {
        let constants = Constants(
            [("n", "{{m}}"), ("m", "7"), ("m.tex", "seven")].map(|(a, b)| (a.into(), b.into())).into(),
        );
        let filled = constants.fill_in(b"int a[][1] = {{{m}}}, b = {{1}}; {{n}} {{m.tex}} {{ m }} {{m} {{");
        assert_eq!(
            String::from_utf8(filled).unwrap(),
            "int a[][1] = {7}, b = {{1}}; {{m}} seven {{ m }} {{m} {{"
        );
    }
}
