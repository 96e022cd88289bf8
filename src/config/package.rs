//! A package as settings. It stands beneath `config.toml` and the options, which change what they name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Context;

use super::file::File;
use super::{Check, CheckTable, Settings, Validator};
use crate::check::{Arguments, CheckerScore, Protocol};
use crate::kattis::{ONLY_SAMPLES, Package, Submission, TestCase};
use crate::model::{MIB, Note, Size, Time, some_of};
use crate::problem::{Mode, Rule};
use crate::program::{Conventions, Origin, Toolchain, Tools};
use crate::strategy::{Kind, Strategy};
use crate::suite::{Listed, Roll};

/// What the submissions are held to while they are timed for the real limit.
const PROVISIONAL_TIME: Duration = Duration::from_secs(30);
const OUTPUT: u64 = 8 * MIB;
const MOST_STRAYS_TOLD: usize = 5;

pub struct Packaged {
    pub package: Package,
    pub conventions: Conventions,
    /// Whether its own way to check is the one in use.
    pub checks: bool,
    runnable: OnceLock<Runnable>,
}

/// The submissions whose languages are installed, and notes of the rest.
pub struct Runnable {
    pub names: Vec<String>,
    notes: Vec<Note>,
}

impl Packaged {
    /// Finding the toolchains takes a moment, which only a command that runs the submissions spends.
    pub fn runnable(&self, settings: &Settings) -> &Runnable {
        self.runnable.get_or_init(|| {
            let (mut names, mut skipped) = (Vec::new(), BTreeMap::<String, Vec<&str>>::new());
            let mut lack = self.lacks(settings);
            for Submission { name, path, .. } in &self.package.submissions {
                match lack(path) {
                    None => names.push(name.clone()),
                    Some(cause) => skipped.entry(cause).or_default().push(name),
                }
            }
            let note = |(cause, names): (String, Vec<&str>)| {
                Note::warning(format!("skipped {}: {cause}", names.join(", ")))
            };
            Runnable { names, notes: skipped.into_iter().map(note).collect() }
        })
    }

    pub(super) fn notes(&self) -> &[Note] {
        self.runnable.get().map_or(&[], |runnable| &runnable.notes)
    }

    /// Says why one of its programs cannot be built on this machine, if it cannot.
    fn lacks<'a>(&'a self, settings: &'a Settings) -> impl FnMut(&Path) -> Option<String> {
        let (tools, mut known) = (Tools::new(), BTreeMap::new());
        move |program| {
            let name = self.package.programs.get(program)?.language.as_deref()?;
            let lack = || match settings.languages.named(name) {
                Err(_) => Some(format!(
                    "docket does not know {name}; describe it under [languages.{name}] in config.toml"
                )),
                Ok(language) => {
                    Toolchain::find(language, &tools, &settings.languages.folder, &|| false).err().map(|_| {
                        format!(
                            "{name} is not installed; install {}",
                            language.install.as_deref().unwrap_or("it")
                        )
                    })
                }
            };
            known.entry(name).or_insert_with(lack).clone()
        }
    }

    /// Those that can run here, and why each of the others cannot.
    pub(super) fn validators(&self, settings: &Settings) -> (Vec<Validator>, Vec<String>) {
        let (mut lack, mut usable, mut skipped) = (self.lacks(settings), Vec::new(), Vec::new());
        for path in &self.package.input_validators {
            // These two exit with 0 for a legal input, and take no arguments.
            let is_grammar = path.extension().is_some_and(|end| end == "ctd" || end == "viva");
            let protocol = if is_grammar { Protocol::Testlib } else { Protocol::Kattis };
            match lack(path) {
                None => usable.push(Validator { path: path.clone(), protocol }),
                Some(cause) => {
                    skipped.push(format!("{}: {cause}", path.file_name().unwrap_or_default().display()))
                }
            }
        }
        (usable, skipped)
    }

    /// By its name, or by its file.
    pub fn submission(&self, strategy: &Strategy) -> Option<&Submission> {
        let path = strategy.origin()?.path()?;
        let (all, real) = (&self.package.submissions, path.canonicalize().ok()?);
        let by_file = || all.iter().find(|ours| ours.path.canonicalize().is_ok_and(|ours| ours == real));
        all.iter().find(|ours| ours.path == path).or_else(by_file)
    }
}

impl File {
    /// What it says of another suite is no business of this package's. Its languages and its strategies' names stay.
    pub(super) fn without_its_suite(self) -> Self {
        let Self { jobs, fail_fast, sanitize, sandbox, sandbox_read, languages, strategies, .. } = self;
        Self { jobs, fail_fast, sanitize, sandbox, sandbox_read, languages, strategies, ..Self::default() }
    }
}

/// Also says whether it is the package's own.
pub(super) fn check(
    package: &Package,
    mut file: CheckTable,
    folder: &Path,
    mut options: CheckTable,
) -> anyhow::Result<(Check, bool)> {
    let Package { problem, output_validators, .. } = package;
    let replaces = |table: &CheckTable| {
        let other_way =
            table.compare.is_some_and(|mode| mode != Mode::Kattis || !output_validators.is_empty());
        table.checker.is_some() || table.interactor.is_some() || other_way
    };
    let is_own = !replaces(&file) && !replaces(&options);
    file.checker_time_limit.get_or_insert(Time(problem.validation_time));
    if is_own {
        (file.protocol, options.protocol) = (Some(Protocol::Kattis), None);
        let first = output_validators.first().cloned();
        match &first {
            None => file.compare = Some(Mode::Kattis),
            Some(_) if problem.is_interactive => file.interactor = first,
            Some(_) => file.checker = first,
        }
    }
    let mut check = Check::new(file, folder, options)?;
    if is_own {
        check.checkers.extend(output_validators.iter().skip(1).cloned());
        check.passes = problem.passes;
    } else {
        check.notes.push(Note::info(
            "outputs are checked as the options or config.toml say, and not in the package's own way",
        ));
    }
    check.grader.clone_from(&package.grader);
    check.limits.memory = check.limits.memory.max(problem.validation_memory.unwrap_or_default());
    check.limits.output = check.limits.output.max(problem.validation_output);
    Ok((check, is_own))
}

/// Fills in the limits that the file leaves out. Answers whether the time limit is still to be found.
pub(super) fn fill_limits(package: &Package, file: &mut File) -> bool {
    let Package { problem, data, home, .. } = package;
    let answer = |name| home.folder.join(format!("data/{name}.ans")).metadata().map_or(0, |file| file.len());
    let largest = || data.cases.iter().map(|case| answer(&case.name)).max().unwrap_or_default();
    let limits = &mut file.limits;
    limits.memory.get_or_insert(Size(problem.memory));
    limits.output.get_or_insert_with(|| Size(problem.output.unwrap_or_else(|| OUTPUT.max(2 * largest()))));
    let is_open = limits.time.is_none() && problem.time.is_none();
    limits.time.get_or_insert(Time(problem.time.unwrap_or(PROVISIONAL_TIME)));
    is_open
}

impl Settings {
    /// With `may_use_pypy`, the user has not said which Python to use.
    pub(super) fn adopt(
        &mut self,
        mut package: Package,
        checks: bool,
        may_use_pypy: bool,
    ) -> anyhow::Result<()> {
        let (shown, check) = (package.home.shown.display().to_string(), &self.check);
        for case in package.data.all_cases() {
            let spec = &mut case.spec;
            if !checks || !check.arguments.is_empty() {
                (spec.checker_args, spec.only_checker) = (Arguments::default(), None);
            } else if check.checkers.is_empty() && check.interactor.is_none() {
                let rule = Rule::plain(Mode::Kattis).with_kattis_flags(&spec.checker_args.for_all);
                let rule =
                    rule.with_context(|| format!("{shown}: the validator's flags for {}", case.name))?;
                spec.rule = Some(rule.forgiving(check.leniency));
            }
            let is_open = matches!(spec.checker_score, CheckerScore::Unbounded { is_required: true });
            anyhow::ensure!(
                !is_open || (checks && !package.output_validators.is_empty()),
                "{shown}: {} has no maximum score, so it needs the package's output validator to give it one",
                case.name
            );
        }
        self.secrets.push(package.home.folder.clone());
        self.selection.roll = Some(roll(&package).into());
        let program = |path: &PathBuf| Kind::Program(Origin::Path { path: path.clone(), language: None });
        for submission in &package.submissions {
            self.strategies.define(&submission.name, program(&submission.path), submission.verdict());
        }
        let conventions = package.conventions(may_use_pypy)?;
        self.package = Some(Arc::new(Packaged { package, conventions, checks, runnable: OnceLock::new() }));
        Ok(())
    }

    /// Those of the package's that are wanted, and that can run here.
    pub fn submissions(&self, is_wanted: impl Fn(&Submission) -> bool) -> Vec<Strategy> {
        let Some(packaged) = &self.package else { return Vec::new() };
        let runnable = &packaged.runnable(self).names;
        let wanted = packaged
            .package
            .submissions
            .iter()
            .filter(|ours| runnable.contains(&ours.name) && is_wanted(ours));
        let strategy = |Submission { name, path, .. }: &Submission| Strategy {
            name: name.clone(),
            kind: Kind::Program(Origin::Path { path: path.clone(), language: None }),
        };
        wanted.map(strategy).collect()
    }

    /// Whether fewer points are better.
    pub fn is_minimizing(&self) -> bool {
        self.package.as_ref().is_some_and(|packaged| packaged.package.problem.is_minimizing)
    }
}

fn roll(Package { data, groups, home, problem, strays, .. }: &Package) -> Roll {
    let listed = |case: &TestCase| Listed {
        name: case.name.clone(),
        has_answer: case.has_answer,
        spec: case.spec.clone().into(),
    };
    let grave: Vec<_> = strays.iter().filter(|stray| stray.is_grave).collect();
    let told = grave
        .iter()
        .take(MOST_STRAYS_TOLD)
        .map(|stray| Note::warning(format!("{} {}", stray.path, stray.cause)));
    let notes = [
        (grave.len() > MOST_STRAYS_TOLD)
            .then(|| Note::warning("more files are out of place; `docket validate` lists them")),
        data.has_only_samples().then(|| Note::warning(format!("{ONLY_SAMPLES}"))),
        (!data.lone_answers.is_empty())
            .then(|| Note::info(format!("answers without an input: {}", some_of(data.lone_answers.iter())))),
        problem.is_minimizing.then(|| {
            Note::info("lower scores are better in this problem, and a rejected run's means nothing")
        }),
    ];
    Roll {
        folder: if home.shown.is_dir() { &home.shown } else { &home.folder }.join("data"),
        cases: data.cases.iter().map(listed).collect(),
        lone_answers: data.lone_answers.clone(),
        groups: groups.clone(),
        notes: told.chain(notes.into_iter().flatten()).collect(),
        folders: data.linked.iter().chain([&home.folder]).cloned().collect(),
    }
}
