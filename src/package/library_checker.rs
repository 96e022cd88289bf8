//! Reads a problem of Library Checker, which `info.toml` describes. All of its cases are made, and `hash.json` says what
//! they must come to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::draft::{Checked, Draft};
use super::manifest::Manifest;
use super::{Format, Location};
use crate::model::{Code, MIB, Note, Time};
use crate::problem::VerdictClass::{self, Accepted, Crash, Slow, Wrong};
use crate::problem::{
    CaseSpec, Check, Expectation, GeneratorCall, Hashes, IncludePath, InputOrigin, Problem, ProblemLimits,
    Recipe, TimeLimit,
};

pub const FORMAT: Format = Format {
    manifest: MANIFEST,
    archive_endings: &[],
    cases_folder: "in",
    is_package: |folder| {
        folder.join(MANIFEST).is_file() && ["gen", "sol"].iter().any(|name| folder.join(name).is_dir())
    },
    is_package_entry: |_| false,
    read,
};

const MANIFEST: &str = "info.toml";
const HASHES: &str = "hash.json";
const MAIN_SOLUTION: &str = "correct.cpp";
const CPP_STANDARD: &str = "c++17";
/// The format gives no memory limit, and this is that of its judge.
const MEMORY: u64 = 1024 * MIB;
/// The repository keeps its problems this far below the shared headers, at most.
const LEVELS_TO_COMMON: usize = 3;

#[derive(Deserialize)]
struct Info {
    timelimit: Time,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<ListedSolution>,
    #[serde(default)]
    params: BTreeMap<String, toml::Value>,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedSolution {
    name: String,
    expect: Option<Expected>,
    allow_wa: bool,
    allow_tle: bool,
    allow_re: bool,
    /// Older problems say only that a solution fails somehow.
    wrong: bool,
    /// If set, the solution is a function, which the problem's grader calls.
    function: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Expected {
    Ac,
    Wa,
    Tle,
    Re,
}

fn read(location: &Location) -> anyhow::Result<Problem> {
    let manifest = Manifest::read(location, MANIFEST)?;
    let info: Info = manifest.toml()?;
    let mut draft = Draft::new(location);
    let generated = BTreeMap::from([("params.h".to_owned(), params_header(&info, &manifest)?)]);
    let folders = common(location)
        .into_iter()
        .chain(location.inside("grader").ok().filter(|path| path.is_dir()))
        .collect();
    draft.package.conventions.include_path = Some(IncludePath { folders, generated });

    let mut program = |named: &Option<String>, usual: &str| {
        let name = named.as_deref().unwrap_or(usual);
        let path = location.file(name).map_err(|cause| manifest.mistake_about(name, cause))?;
        anyhow::Ok(draft.declare(&path, CPP_STANDARD).path.clone())
    };
    let (checker, verifier) =
        (program(&info.checker, "checker.cpp")?, program(&info.verifier, "verifier.cpp")?);
    draft.add_validator(verifier);
    let hashes = location
        .folder
        .join(HASHES)
        .exists()
        .then(|| Manifest::read(location, HASHES)?.json())
        .transpose()?;
    for tests in &info.tests {
        add_cases(tests, hashes.as_ref(), &mut draft)
            .map_err(|cause| manifest.mistake_about(&tests.name, cause))?;
    }
    if draft.cases.is_empty() {
        return Err(manifest.mistake_about("tests", "it lists no tests"));
    }
    note_hashes(hashes.as_ref(), &mut draft);
    draft.inputs.generator = generator(&draft);
    let main = ListedSolution { name: MAIN_SOLUTION.to_owned(), ..ListedSolution::default() };
    for listed in
        [&main].into_iter().chain(info.solutions.iter().filter(|listed| listed.name != MAIN_SOLUTION))
    {
        add_solution(listed, &mut draft).map_err(|cause| manifest.mistake_about(&listed.name, cause))?;
    }
    draft.note_unlisted("sol", MANIFEST);

    let limits = ProblemLimits { time: TimeLimit::Fixed(info.timelimit.0), memory: MEMORY, output: None };
    Ok(Problem {
        limits,
        raw_input: true,
        ..draft.into_problem(Check { checkers: vec![checker], ..Check::default() })?
    })
}

/// This is the one place outside the package from which anything is read.
fn common(Location { folder, unpacked, .. }: &Location) -> Option<PathBuf> {
    let top = unpacked.as_ref().and_then(|temp| temp.path().canonicalize().ok()).unwrap_or_default();
    let folders = folder.ancestors().take(LEVELS_TO_COMMON + 1).filter(|above| above.starts_with(&top));
    // A link could lead to any of this machine's files.
    folders.map(|above| above.join("common")).find(|common| common.is_dir() && !common.is_symlink())
}

fn params_header(info: &Info, manifest: &Manifest) -> anyhow::Result<String> {
    let define = |(name, value): (&String, &toml::Value)| match value {
        toml::Value::Integer(number) => Ok(format!("#define {name} (long long){number}\n")),
        toml::Value::Float(number) => Ok(format!("#define {name} {number:?}\n")),
        toml::Value::String(text) => Ok(format!("#define {name} \"{text}\"\n")),
        _ => Err(manifest.mistake_about(name, format!("the parameter {name} must be a number or a string"))),
    };
    info.params.iter().map(define).collect()
}

fn add_cases(
    Tests { name, number }: &Tests,
    hashes: Option<&BTreeMap<String, String>>,
    draft: &mut Draft<'_>,
) -> Checked<()> {
    let (path, location) = (Path::new(name), draft.location);
    let stem = path.file_stem().unwrap_or_default().display().to_string();
    let is_written = path.extension().is_some_and(|end| end == "in");
    let generator = (!is_written).then(|| location.file(&format!("gen/{name}"))).transpose()?;
    if let Some(path) = &generator {
        draft.declare(path, CPP_STANDARD);
    }
    let spec = Arc::new(CaseSpec { is_hidden: stem != "example", ..CaseSpec::default() });
    for index in 0..*number {
        let name = format!("{stem}_{index:02}");
        let origin = match generator.clone() {
            Some(program) => InputOrigin::Generated {
                call: GeneratorCall { program, arguments: vec![index.to_string()] },
                file: None,
            },
            None => InputOrigin::File(
                location.file(&format!("gen/{}", path.with_file_name(format!("{name}.in")).display()))?,
            ),
        };
        // A case that the file does not list has no hash that it could match.
        let hashes = hashes.map(|hashes| {
            let [input, answer] =
                ["in", "out"].map(|end| hashes.get(&format!("{name}.{end}")).cloned().unwrap_or_default());
            Hashes { input, answer, listed_in: HASHES.to_owned() }
        });
        let (input, answer) = (format!("in/{name}.in"), Some(format!("out/{name}.out")));
        draft.add_case(Recipe { name: name.into(), origin, input, answer, hashes }, spec.clone())?;
    }
    Ok(())
}

fn note_hashes(hashes: Option<&BTreeMap<String, String>>, draft: &mut Draft<'_>) {
    match hashes {
        None => draft.notes.push(Note::warning(format!(
            "there is no {HASHES}, so nothing shows that the cases are the published ones"
        ))),
        Some(hashes) if hashes.len() > 2 * draft.cases.len() => {
            draft.add_finding(
                Code::InvalidPackage,
                format!("{HASHES} lists cases that {MANIFEST} does not"),
                "remove their hashes, or describe them again",
            );
        }
        Some(_) => {}
    }
}

/// Every generator takes a seed. For new inputs, one whose name promises small random ones is best.
fn generator(draft: &Draft<'_>) -> Option<PathBuf> {
    let generators =
        draft.description.sources().filter(|path| path.extension().is_none_or(|end| end != "in"));
    let lacks = |path: &Path, word| !path.file_name().unwrap_or_default().to_string_lossy().contains(word);
    generators
        .min_by_key(|path| [lacks(path, "small"), lacks(path, "random"), !lacks(path, "max")])
        .map(Path::to_owned)
}

fn add_solution(listed: &ListedSolution, draft: &mut Draft<'_>) -> Checked<()> {
    let Some(path) = draft.solution_source(&format!("sol/{}", listed.name))? else { return Ok(()) };
    let grader = listed.function.then(|| draft.location.file("grader/grader.cpp")).transpose()?;
    draft.declare(&path, CPP_STANDARD).linked = Vec::from_iter(grader);
    let required: &[VerdictClass] = match listed.expect {
        None if listed.wrong => &[Wrong, Slow, Crash],
        None | Some(Expected::Ac) => &[],
        Some(Expected::Wa) => &[Wrong],
        Some(Expected::Tle) => &[Slow],
        Some(Expected::Re) => &[Crash],
    };
    let allowed =
        [(Accepted, true), (Wrong, listed.allow_wa), (Slow, listed.allow_tle), (Crash, listed.allow_re)];
    let permitted = allowed.into_iter().filter(|(class, is_allowed)| *is_allowed || required.contains(class));
    let expectation = Expectation::of(&Vec::from_iter(permitted.map(|(class, _)| class)), required);
    draft.add_solution(draft.solution(path, expectation, Vec::new(), &[]), listed.name == MAIN_SOLUTION);
    Ok(())
}
