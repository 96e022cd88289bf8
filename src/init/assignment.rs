//! Recognises a course's assignment: the teacher's folders, a project with a build file, and unit tests.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::names_in;
use crate::content::Content;
use crate::language::Languages;
use crate::model::MIB;
use crate::program::{is_entry_point, java_package, usual_build_line};

const SUPPORT: [&str; 4] = ["support", "driver", "drivers", "provided"];
const DEFAULTS: [&str; 4] = ["defaults", "starter", "skeleton", "template"];
const MODELS: [&str; 4] = ["model", "solution", "reference", "model_solution"];
const CLASSES: [&str; 3] = ["submissions", "class", "students"];
const TESTS: [&str; 2] = ["tests", "test"];

/// A framework's recipe is a line, and a file that reports each test as it ends.
struct Framework {
    name: &'static str,
    extensions: &'static [&'static str],
    /// A file of tests has one of these texts.
    signs: &'static [&'static str],
    reporter: &'static str,
    reporter_text: &'static str,
    /// The names of the files of tests follow this.
    line: &'static str,
    argument: fn(&str, &str) -> Option<String>,
}

const FRAMEWORKS: [Framework; 4] = [
    Framework {
        name: "unittest",
        extensions: &["py"],
        signs: &["unittest.TestCase)", "(TestCase)"],
        reporter: "run_tests.py",
        reporter_text: include_str!("../../examples/unit-tests/unittest/support/run_tests.py"),
        line: "python3 run_tests.py",
        argument: |path, _| Some(path.strip_suffix(".py")?.replace('/', ".")),
    },
    Framework {
        name: "pytest",
        extensions: &["py"],
        signs: &["\ndef test_", "\nclass Test"],
        reporter: "tap_report.py",
        reporter_text: include_str!("../../examples/unit-tests/pytest/support/tap_report.py"),
        line: "python3 -m pytest -o addopts= -p tap_report",
        argument: |path, _| Some(path.to_owned()),
    },
    Framework {
        name: "JUnit 5",
        extensions: &["java"],
        signs: &["org.junit.jupiter"],
        reporter: "RunTests.java",
        reporter_text: include_str!("../../examples/unit-tests/junit/support/RunTests.java"),
        line: "java RunTests",
        argument: |path, text| {
            let class = Path::new(path).file_stem()?.to_str()?;
            Some(java_package(text).map_or(class.to_owned(), |package| format!("{package}.{class}")))
        },
    },
    Framework {
        name: "GoogleTest",
        extensions: &["cpp", "cc"],
        signs: &["gtest/gtest.h"],
        reporter: "test_main.cpp",
        reporter_text: include_str!("../../examples/unit-tests/googletest/support/test_main.cpp"),
        line: "./main",
        argument: |_, _| None,
    },
];

#[derive(Default)]
pub struct Assignment {
    pub support: Option<String>,
    pub defaults: Option<String>,
    pub model: Option<String>,
    pub class: Option<String>,
    pub build: Option<&'static str>,
    pub tests: Option<UnitTests>,
}

pub struct UnitTests {
    framework: &'static Framework,
    pub line: String,
    /// The tests lie in this folder, which is `.` if they are beside the solution.
    folder: String,
    /// If set, the tests bring their own `main`, so the reporter's would be a second.
    has_main: bool,
}

struct SourceText {
    path: String,
    text: String,
}

impl Assignment {
    /// Unit tests count only where there are no other cases.
    pub fn find(folder: &Path, has_cases: bool, languages: &Languages) -> Self {
        let names = names_in(folder);
        let called = |usual: &[&str]| {
            let is_it = |name: &&String| {
                usual.iter().any(|usual| name.eq_ignore_ascii_case(usual)) && folder.join(name).is_dir()
            };
            names.iter().find(is_it).cloned()
        };
        let mut found = Self {
            support: called(&SUPPORT),
            defaults: called(&DEFAULTS),
            model: called(&MODELS),
            class: called(&CLASSES),
            ..Self::default()
        };
        let has_teachers_folders = found.model.is_some() || found.class.is_some();
        let test_folder = found.support.clone().or(called(&TESTS).filter(|_| has_teachers_folders));
        if !has_cases {
            found.tests = UnitTests::find(folder, test_folder.as_deref().unwrap_or("."), languages);
        }
        if let Some(tests) = &found.tests {
            found.support = test_folder;
            found.model = found.model.or((tests.folder == ".").then(|| ".".to_owned()));
        } else if let Some(line) = found
            .support
            .iter()
            .chain(&found.defaults)
            .chain(&found.model)
            .find_map(|inner| build_line(&folder.join(inner)))
        {
            found.build = Some(line);
        } else if is_a_project(folder, languages) {
            (found.build, found.model) = (build_line(folder), found.model.or(Some(".".to_owned())));
        } else if let Some(class) = &found.class {
            let lines = Vec::from_iter(
                names_in(&folder.join(class)).iter().map(|name| build_line(&folder.join(class).join(name))),
            );
            let is_usual = |line: &&'static str| {
                2 * lines.iter().filter(|other| **other == Some(line)).count() > lines.len()
            };
            found.build = lines.iter().flatten().copied().take(10).find(is_usual);
        }
        found
    }

    pub fn folders(&self) -> impl Iterator<Item = &String> {
        [&self.support, &self.defaults, &self.model, &self.class]
            .into_iter()
            .flatten()
            .filter(|name| *name != ".")
    }
}

impl UnitTests {
    fn find(root: &Path, inner: &str, languages: &Languages) -> Option<Self> {
        let sources = sources_in(&root.join(inner), if inner == "." { 2 } else { 6 }, languages);
        FRAMEWORKS.iter().find_map(|framework| {
            let is_of_it = |SourceText { path, text }: &&SourceText| {
                let is_named = path.to_lowercase().contains("test") && !path.ends_with(framework.reporter);
                let is_in_its_language =
                    framework.extensions.iter().any(|end| Path::new(path).extension() == Some(end.as_ref()));
                is_named
                    && is_in_its_language
                    && framework.signs.iter().any(|sign| format!("\n{text}").contains(sign))
            };
            let tests = Vec::from_iter(sources.iter().filter(is_of_it));
            let arguments =
                Vec::from_iter(tests.iter().filter_map(|file| (framework.argument)(&file.path, &file.text)));
            let arguments = shlex::try_join(arguments.iter().map(String::as_str)).ok()?;
            let has_main = sources
                .iter()
                .any(|file| file.text.contains("RUN_ALL_TESTS") && file.path != framework.reporter);
            let line = if has_main {
                "./main --gtest_output=xml:$REPORT".to_owned()
            } else {
                format!("{} {arguments}", framework.line)
            };
            (!tests.is_empty()).then(|| Self {
                framework,
                line: line.trim_end().to_owned(),
                folder: inner.to_owned(),
                has_main,
            })
        })
    }

    /// Adds the framework's reporter unless a file has its name, and describes the tests.
    pub fn add_reporter(&self, root: &Path) -> anyhow::Result<String> {
        let Framework { name, reporter, reporter_text, .. } = self.framework;
        let (path, mut said) =
            (root.join(&self.folder).join(reporter), format!("Unit tests: {name}, in {}", self.folder));
        if !self.has_main && path.symlink_metadata().is_err() {
            File::create_new(&path)
                .and_then(|mut file| file.write_all(reporter_text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
            said += &format!(", where {reporter} was added to report them");
        }
        let has_jar =
            || names_in(&root.join(&self.folder)).iter().any(|name| name.ends_with(".jar") || name == "lib");
        if self.framework.reporter.ends_with(".java") && !has_jar() {
            said += "; put junit-platform-console-standalone.jar in the support folder";
        }
        Ok(said)
    }

    /// Returns the compiler's flags that the framework needs.
    pub fn cpp_flags(&self) -> Option<&'static str> {
        self.framework.extensions.contains(&"cpp").then_some("-lgtest")
    }
}

fn build_line(folder: &Path) -> Option<&'static str> {
    // CMake leaves a Makefile behind, and its line sorts first.
    names_in(folder).iter().filter_map(|name| usual_build_line(name)).min()
}

/// A Makefile beside lone programs only saves their author some typing.
fn is_a_project(folder: &Path, languages: &Languages) -> bool {
    let has_parts = || {
        let sources = sources_in(folder, 1, languages);
        let starts = sources.iter().filter(|file| is_entry_point(file.path.as_ref(), &file.text)).count();
        (starts == 1 && sources.len() > 1) || (sources.is_empty() && folder.join("src").is_dir())
    };
    build_line(folder).is_some_and(|line| line != "make" || has_parts())
}

fn sources_in(folder: &Path, depth: usize, languages: &Languages) -> Vec<SourceText> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !entry.is_hidden()).flatten().take(2000);
    let read = |entry: walkdir::DirEntry| {
        let path = entry
            .relative_path()
            .to_str()
            .filter(|path| languages.of_file(path.as_ref()).is_some())?
            .to_owned();
        Some(SourceText { path, text: Content::open(entry.path()).ok()?.readable_start(MIB as usize).ok()? })
    };
    entries.filter_map(read).collect()
}
