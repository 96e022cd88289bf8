//! The checker, the interactor, the validators, the generators and the graders, and the tests of the checker and the validators.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::testsets::numbered_path;
use super::xml::Element;
use crate::content::read_settings;
use crate::package::draft::Draft;
use crate::package::languages::identify;
use crate::problem::{CaseSpec, CheckerScore, Example, ExampleKind, ValidatorCall};

const CPP_STANDARDS: [&str; 5] = ["11", "14", "17", "20", "23"];

pub struct Jury {
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub executables: Vec<PathBuf>,
    validators: Vec<String>,
}

impl Jury {
    pub fn gives_points(&self) -> bool {
        self.checker.iter().flat_map(|path| read_settings(path)).any(|source| source.contains("quitp"))
    }

    pub fn validator_calls(&self, testset: Option<&str>, group: Option<&str>) -> Vec<ValidatorCall> {
        self.validators.iter().map(|name| call(name, testset, group)).collect()
    }
}

fn call(validator: &str, testset: Option<&str>, group: Option<&str>) -> ValidatorCall {
    let options = [("--testset", testset), ("--group", group)].into_iter();
    let arguments = options.flat_map(|(option, value)| Some([option, value?])).flatten().map(str::to_owned);
    ValidatorCall { name: validator.to_owned(), arguments: arguments.collect() }
}

pub fn read(root: &Element<'_>, draft: &mut Draft<'_>) -> anyhow::Result<Jury> {
    read_resources(root, draft)?;
    let mut source_of = |element: &Element<'_>| {
        let source = element.child("source")?;
        let path = source.check(draft.location.file(source.required("path")?))?;
        declare(&path, source, draft);
        anyhow::Ok(path)
    };
    let checker = root.first("assets/checker").map(&mut source_of).transpose()?;
    let interactor = root.first("assets/interactor").map(&mut source_of).transpose()?;
    // An old package has one validator, outside any list.
    let elements = [root.all("assets/validators/validator"), root.all("assets/validator")].concat();
    let validators: Vec<PathBuf> =
        elements.iter().map(|&element| source_of(element)).collect::<anyhow::Result<_>>()?;
    let validators = Vec::from_iter(validators.into_iter().map(|path| draft.add_validator(path)));
    let mut executables = Vec::new();
    for source in root.all("files/executables/executable/source") {
        let path = source.check(draft.location.inside(source.required("path")?))?;
        declare(&path, source, draft);
        executables.push(path);
    }
    for (element, name) in elements.iter().zip(&validators) {
        read_tests(element, Some(name), draft)?;
    }
    root.first("assets/checker").map(|element| read_tests(element, None, draft)).transpose()?;
    Ok(Jury { checker, interactor, executables, validators })
}

/// A source's type names its compiler, as `cpp.g++17` and `python.pypy3-64` do.
pub fn declare(path: &Path, source: &Element<'_>, draft: &mut Draft<'_>) {
    let kind = source.get("type").unwrap_or_default();
    let standard = CPP_STANDARDS.into_iter().find(|year| kind.ends_with(&format!("++{year}")));
    // The oldest types are for C++98, nearly all of which is still C++11.
    let standard = standard.unwrap_or(if ["cpp.g++", "cpp.ms"].contains(&kind) { "11" } else { "17" });
    draft.package.conventions.prefers_pypy |= kind.contains("pypy3");
    // Older compilers know C++23 only by its working name.
    let program = draft.declare(path, &format!("gnu++{}", standard.replace("23", "2b")));
    if kind == "python.2" || kind.starts_with("python.pypy2") {
        program.language = Some("python2".to_owned());
    }
}

/// Any program may include a resource. One that is marked for solutions is a grader, or a header of one.
fn read_resources(root: &Element<'_>, draft: &mut Draft<'_>) -> anyhow::Result<()> {
    let mut folders = vec![draft.location.folder.join("files")];
    for file in root.all("files/resources/file") {
        let path = file.check(draft.location.inside(file.required("path")?))?;
        folders.extend(path.parent().map(Path::to_owned).filter(|folder| !folders.contains(folder)));
        if !file.all("assets/asset").iter().any(|asset| asset.get("name") == Some("solution")) {
            continue;
        }
        file.check(draft.location.file(file.required("path")?))?;
        let (conventions, own) =
            (&mut draft.package.conventions, identify(&path).and_then(|program| program.language));
        let stem = path.file_stem().unwrap_or_default().display().to_string();
        if file.is_set("main") || ["main", "grader"].contains(&&*stem.to_lowercase()) {
            conventions.drivers.push(stem);
        }
        conventions.module_name = Some("solution".to_owned());
        conventions.included.entry(own.unwrap_or("cpp".to_owned())).or_default().push(path);
    }
    folders.retain(|folder| folder.is_dir());
    draft.package.conventions.include_path.get_or_insert_default().folders = folders;
    Ok(())
}

/// Reads the tests of a validator, or with no name those of the checker.
fn read_tests(program: &Element<'_>, validator: Option<&str>, draft: &mut Draft<'_>) -> anyhow::Result<()> {
    let Some(testset) = program.first("testset") else { return Ok(()) };
    for (test, number) in testset.all("tests/test").into_iter().zip(1..) {
        let kind = match (validator.is_some(), test.required("verdict")?) {
            (true, "valid") => ExampleKind::ValidInput,
            (true, "invalid") => ExampleKind::InvalidInput,
            (false, "ok") => ExampleKind::ValidOutput,
            (false, "wrong-answer" | "presentation-error") => ExampleKind::InvalidOutput,
            (false, "crashed" | "failed") => ExampleKind::FailingOutput,
            (_, other) => {
                return Err(test.mistake(format!("`{other:.40}` is no verdict that such a test can have")));
            }
        };
        let path = |pattern| {
            anyhow::Ok(PathBuf::from(numbered_path(testset.child(pattern)?, number, draft.location)?))
        };
        let input = path("input-path-pattern")?;
        let [output, answer] = ["output-path-pattern", "answer-path-pattern"]
            .map(|pattern| validator.map_or_else(|| path(pattern), |_| Ok(PathBuf::new())));
        let calls = validator.map(|name| call(name, test.get("testset"), test.get("group")));
        // The test is of no case, so any points pass.
        let spec = CaseSpec {
            validator_calls: Some(Vec::from_iter(calls)),
            checker_score: CheckerScore::OutOf(0.0),
            ..CaseSpec::default()
        };
        let name = input.display().to_string().into();
        draft.package.examples.push(Example {
            kind,
            name,
            spec: Arc::new(spec),
            input,
            answer: answer?,
            output: output?,
        });
    }
    Ok(())
}
