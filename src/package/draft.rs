//! What the readers of described packages share: paths that stay inside, programs, cases, solutions, and the problem
//! that is made of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Location;
use super::languages::identify;
use crate::language::{Languages, PackageDefaults};
use crate::model::{Code, Finding, Group, Limits, Note, without_dots};
use crate::problem::{
    CaseList, CaseSpec, Cases, Check, Conventions, DeclaredProgram, Description, Expectation, GeneratorCall,
    Inputs, ListedCase, MAX_RECIPES, Margins, Package, Problem, Protocol, Recipe, SEED, Solution, Subset,
    Validator, VerdictClass,
};

const BUILD_TIME: Duration = Duration::from_secs(60);
const JURY_TIME: Duration = Duration::from_secs(30);
/// None of these formats has margins of its own. Setters usually keep right solutions within half of the limit.
const MARGINS: Margins = Margins { headroom: 2.0, margin: 1.0, resolution: 1.0 };

/// The error says what is wrong, and the reader adds where.
pub type Checked<T> = Result<T, String>;

impl Location {
    /// Returns the full path of something that the package names, which need not exist.
    pub fn inside(&self, path: &str) -> Checked<PathBuf> {
        let leaves = || format!("`{path:.200}` leads out of the package; put the file inside it");
        let inner = without_dots(path.replace('\\', "/").as_ref())
            .filter(|inner| inner.is_relative())
            .ok_or_else(leaves)?;
        let full = self.folder.join(inner);
        let real = full.ancestors().find_map(|above| above.canonicalize().ok());
        real.filter(|real| real.starts_with(&self.folder)).map(|_| full).ok_or_else(leaves)
    }

    pub fn file(&self, path: &str) -> Checked<PathBuf> {
        Some(self.inside(path)?)
            .filter(|full| full.is_file())
            .ok_or_else(|| format!("the package has no file `{path:.200}`; add it"))
    }

    pub fn relative(&self, full: &Path) -> String {
        full.strip_prefix(&self.folder).unwrap_or(full).display().to_string()
    }
}

pub struct Draft<'a> {
    pub location: &'a Location,
    pub package: Package,
    pub inputs: Inputs,
    pub description: Description,
    pub cases: Vec<ListedCase>,
    pub groups: Vec<Group>,
    pub notes: Vec<Note>,
    names: HashSet<Arc<str>>,
}

/// An exception is what a solution should do on one group, in place of what it should do on the rest.
pub struct Exception {
    pub cases: Subset,
    pub expectation: Expectation,
}

impl<'a> Draft<'a> {
    pub fn new(location: &'a Location) -> Self {
        let conventions = Conventions {
            folder: location.folder.clone(),
            include_path: Some(Default::default()),
            defaults: PackageDefaults { cpp_standard: "-std=gnu++20".to_owned(), build_time: BUILD_TIME },
            ..Conventions::default()
        };
        let package = Package {
            conventions,
            margins: MARGINS,
            _unpacked: location.unpacked.clone(),
            ..Package::default()
        };
        let (inputs, description, cases, groups, notes, names) = Default::default();
        Self { location, package, inputs, description, cases, groups, notes, names }
    }

    /// Declares a source as one of the package's programs. If it is in C++, it is built to that standard.
    pub fn declare(&mut self, path: &Path, cpp_standard: &str) -> &mut DeclaredProgram {
        let programs = &mut self.package.conventions.programs;
        let index = programs.iter().position(|program| program.path == path).unwrap_or_else(|| {
            let by_extension =
                || path.extension().unwrap_or("this kind of file".as_ref()).display().to_string();
            let language = identify(path).and_then(|program| program.language).unwrap_or_else(by_extension);
            let flags = Vec::from_iter((language == "cpp").then(|| format!("-std={cpp_standard}")));
            programs.push(DeclaredProgram {
                path: path.into(),
                language: Some(language),
                flags,
                ..DeclaredProgram::default()
            });
            programs.len() - 1
        });
        &mut programs[index]
    }

    /// Returns the name by which a case calls the validator.
    pub fn add_validator(&mut self, path: PathBuf) -> String {
        let name = path.file_name().unwrap_or_default().display().to_string();
        if self.inputs.validators.iter().all(|validator| validator.path != path) {
            self.inputs.validators.push(Validator { path, protocol: Protocol::Testlib });
        }
        name
    }

    pub fn add_case(&mut self, recipe: Recipe, spec: Arc<CaseSpec>) -> Checked<()> {
        let Recipe { name, input, answer, .. } = recipe.clone();
        answer.iter().chain([&input]).try_for_each(|path| self.location.inside(path).map(drop))?;
        if self.cases.len() == MAX_RECIPES {
            return Err(format!("the package has more than {MAX_RECIPES} cases"));
        } else if !self.names.insert(name.clone()) {
            return Err(format!("two cases would be called `{name}`; rename one"));
        }
        self.cases.push(ListedCase { name, input, answer, spec });
        self.description.recipes.push(recipe);
        Ok(())
    }

    /// Has new inputs come from this call. testlib takes its seed from all the arguments, so one more gives another input.
    pub fn generate_like(&mut self, GeneratorCall { program, arguments }: &GeneratorCall) {
        if self.inputs.generator.is_none() {
            self.inputs.generator = Some(program.clone());
            self.inputs.generator_args = arguments.iter().cloned().chain([SEED.to_owned()]).collect();
        }
    }

    /// Returns `None` after recording a fault, if the source is missing. Programs can be judged without it.
    pub fn solution_source(&mut self, path: &str) -> Checked<Option<PathBuf>> {
        let full = Some(self.location.inside(path)?).filter(|full| full.is_file());
        if full.is_none() {
            self.add_finding(
                Code::InvalidPackage,
                format!("the solution {path} is listed, and is not there"),
                "add it, or take it off the list",
            );
        }
        Ok(full)
    }

    /// The main solution comes first, so that it is the one that others are compared with.
    pub fn add_solution(&mut self, solution: Solution, is_main: bool) {
        if is_main && self.description.solution.is_none() {
            self.description.solution = Some(solution.path.clone());
            self.package.solutions.insert(0, solution);
        } else {
            self.package.solutions.push(solution);
        }
    }

    /// What `overall` permits holds outside the exceptions, and on the `others`, which may share cases with them. What it
    /// requires may be met anywhere.
    pub fn solution(
        &self,
        path: PathBuf,
        overall: Expectation,
        exceptions: Vec<Exception>,
        others: &[&Subset],
    ) -> Solution {
        let mut expectations = vec![overall.clone()];
        if !exceptions.is_empty() {
            let is_usual = |name: &Arc<str>| {
                others.iter().any(|cases| cases.contains(name))
                    || exceptions.iter().all(|exception| !exception.cases.contains(name))
            };
            let usual =
                self.cases.iter().map(|case| case.name.clone()).filter(is_usual).collect::<BTreeSet<_>>();
            let cases = Some(Subset::Listed { name: "the other groups".to_owned(), cases: usual.into() });
            expectations = vec![
                Expectation::of(&VerdictClass::ALL, &overall.required),
                Expectation { cases, required: Vec::new(), ..overall },
            ];
            expectations.extend(
                exceptions.into_iter().map(|Exception { cases, expectation }| Expectation {
                    cases: Some(cases),
                    ..expectation
                }),
            );
        }
        Solution { name: self.location.relative(&path), path, expectations, overall: None, partial: None }
    }

    /// Reports the programs in a folder that the package does not list.
    pub fn note_unlisted(&mut self, folder: &str, manifest: &str) {
        let entries = std::fs::read_dir(self.location.folder.join(folder)).into_iter().flatten().flatten();
        let is_unlisted = |path: &PathBuf| {
            path.is_file() && self.package.conventions.declared(path).is_none() && identify(path).is_some()
        };
        for path in entries.map(|entry| entry.path()).filter(is_unlisted).collect::<BTreeSet<_>>() {
            self.add_finding(
                Code::StrayFile,
                format!("{} is not in {manifest}, so it is not judged", self.location.relative(&path)),
                "list it, or remove it",
            );
        }
    }

    pub fn add_finding(&mut self, code: Code, message: String, fix: &str) {
        self.package.findings.push(Finding::new(code, Vec::new(), message, fix));
    }

    pub fn into_problem(mut self, check: Check) -> anyhow::Result<Problem> {
        if self.description.solution.is_none() {
            self.add_finding(
                Code::InvalidPackage,
                "the package has no main solution".to_owned(),
                "mark the one that is to give the answers",
            );
        }
        let Self {
            location: Location { folder, shown, .. },
            package,
            inputs,
            description,
            cases,
            groups,
            notes,
            ..
        } = self;
        let list = CaseList {
            folder: if shown.is_dir() { shown } else { folder }.clone(),
            cases,
            groups,
            notes,
            answer_ending: ".out".to_owned(),
            lone_answers: Vec::new(),
            linked: Vec::new(),
        };
        Ok(Problem {
            cases: Cases { path: shown.clone(), list: Some(list), description, ..Cases::default() },
            check: Check {
                limits: Limits { time: JURY_TIME, ..check.limits },
                waits_for_interactor: true,
                ..check
            },
            inputs,
            languages: Languages::new(&Default::default(), Some(&package.conventions.defaults), "".as_ref())?,
            package: Some(package),
            ..Problem::default()
        })
    }
}

/// Splits a generator's or a validator's line. Only quotes are special, since arguments such as `#` are common.
pub fn words(line: &str) -> Checked<Vec<String>> {
    if !line.contains(['"', '\'']) {
        return Ok(line.split_whitespace().map(str::to_owned).collect());
    }
    shlex::split(line).ok_or_else(|| "a quote is not closed".to_owned())
}

pub fn points(points: f64) -> Checked<f64> {
    Some(points)
        .filter(|points| (0.0..=1e6).contains(points))
        .ok_or_else(|| format!("{points} is not a number of points from 0 to 1,000,000"))
}
