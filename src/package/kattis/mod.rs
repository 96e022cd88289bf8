//! Reads a problem package in the Kattis format: the legacy version, the 2023-07 draft or 2025-09.

mod data;
mod group_file;
mod problem_file;
mod programs;
mod reader;
mod scoring;
mod submissions;
mod submissions_file;
#[cfg(test)]
mod tests;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{bail, ensure};

use super::{Format, Location};
use crate::language::{Languages, PackageDefaults};
use crate::model::{Code, Finding, Group, Limits, MIB, Note, Objective, Scoring, first_few};
use crate::problem::{
    CaseList, Cases, Check, Conventions, Inputs, Mode, Package, Problem, ProblemLimits, Protocol, Rule,
    Solution, TimeLimit, Validator, Values,
};
use data::Data;
use problem_file::ProblemFile;
use reader::Reader;

pub const FORMAT: Format = Format {
    manifest: "problem.yaml",
    archive_endings: &[".kpp"],
    cases_folder: "data",
    is_package,
    is_package_entry: |parts| matches!(parts, [.., b"submissions", b"accepted", _]),
    read,
};

const ONLY_SAMPLES: &str = "the package has no secret cases; if a generator makes them, run it first";
/// Solutions are held to this while they are timed for the real limit.
const PROVISIONAL_TIME: Duration = Duration::from_secs(30);
const OUTPUT: u64 = 8 * MIB;
/// problemtools builds C++23. Older compilers know it only by this name.
const CPP_STANDARD: &str = "-std=gnu++2b";
const MAX_STRAYS_TOLD: usize = 5;

fn is_package(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if has("problem.yaml") {
        has("data") || has("submissions")
    } else {
        has("data/secret") && ["submissions", "output_validators", "output_validator"].into_iter().any(has)
    }
}

fn read(location: &Location) -> anyhow::Result<Problem> {
    let mut reader = Reader::new(location);
    let file = problem_file::read(&mut reader)?;
    reader.constants = file.constants.clone();
    ensure!(
        reader.folder_named("", &["static_validator", "static_validators"])?.is_none(),
        reader.refusal("docket does not run a static_validator, and its verdicts would be wrong without it")
    );
    let mut data = data::read(&mut reader, &file)?;
    let groups = scoring::plan(&mut data, &file, &mut reader)?;
    let validators = programs::find(
        &mut reader,
        &["input_validators", "input_format_validators", "input_validator"],
        false,
    )?;
    let check = check(&mut reader, &file, &groups)?;
    let output_validators = Vec::from_iter(check.checkers.iter().chain(&check.interactor).cloned());
    data.address_arguments(&validators, &output_validators)
        .map_err(|cause| cause.context(location.shown.display().to_string()))?;
    let solutions = submissions::read(&mut reader, &file, &data, &groups)?;
    reader.note_other_entries()?;
    let expected_messages = Vec::from_iter(
        solutions.iter().flat_map(|ours| &ours.expectations).filter_map(|ours| ours.message.clone()),
    );
    data.cases
        .iter_mut()
        .for_each(|case| Arc::make_mut(&mut case.spec).expected_messages.clone_from(&expected_messages));

    let (limits, findings, notes) =
        (limits(location, &file, &data), findings(&reader, &data, &solutions), notes(&reader, &file, &data));
    let is_minimizing = file.is_minimizing();
    let mut included = programs::included(&mut Reader::new(location))?;
    let conventions = Conventions {
        folder: location.folder.clone(),
        constants: file.constants,
        programs: reader.programs,
        included_otherwise: included.remove("default").unwrap_or_default(),
        included,
        languages: file.languages,
        max_source_bytes: file.max_source_bytes,
        defaults: PackageDefaults { cpp_standard: CPP_STANDARD.to_owned(), build_time: file.build_time },
        prefers_pypy: true,
        ..Conventions::default()
    };
    let Data { cases, lone_answers, examples, linked, .. } = data;
    let folder = if location.shown.is_dir() { &location.shown } else { &location.folder }.join("data");
    let list = CaseList {
        folder,
        cases,
        answer_ending: ".ans".to_owned(),
        lone_answers,
        groups,
        notes,
        linked: linked.into_iter().collect(),
    };
    Ok(Problem {
        cases: Cases { path: location.shown.clone(), list: Some(list), ..Cases::default() },
        is_minimizing,
        limits,
        check,
        inputs: Inputs {
            validators: validators.into_iter().map(input_validator).collect(),
            ..Inputs::default()
        },
        languages: Languages::new(&Default::default(), Some(&conventions.defaults), "".as_ref())?,
        package: Some(Package {
            conventions,
            margins: file.margins,
            solutions,
            examples,
            findings,
            allows_crlf: false,
            _unpacked: location.unpacked.clone(),
        }),
        ..Problem::default()
    })
}

fn check(reader: &mut Reader<'_>, file: &ProblemFile, groups: &[Group]) -> anyhow::Result<Check> {
    let mut checkers = programs::find(reader, &["output_validator"], true)?;
    if checkers.is_empty() {
        checkers = programs::find(reader, &["output_validators"], false)?;
    }
    let graders = programs::find(reader, &["graders", "grader"], false)?;
    if !file.may_have_validator && !checkers.is_empty() {
        reader
            .stray("output_validators", "is not used, since problem.yaml does not say `validation: custom`");
        checkers.clear();
    }
    ensure!(
        !checkers.is_empty() || !file.needs_validator,
        reader.refusal("problem.yaml calls for an output validator, and there is none")
    );
    ensure!(
        checkers.len() < 2 || (!file.is_interactive && file.passes == 1),
        reader.refusal("an interactive or multi-pass problem must have just one output validator")
    );
    let grader = match &graders[..] {
        _ if groups.iter().all(|group| group.scoring != Scoring::Custom) => None,
        [only] => Some(only.clone()),
        _ => bail!(reader.refusal("`grading: custom` needs just one program in graders/")),
    };
    // With a best score and no objective, a validator's points are partial credit and not values.
    let is_open = file.objective.is_some() || groups.last().is_some_and(|root| root.points.is_infinite());
    let has_values = is_open && file.is_scoring && file.gives_scores && !checkers.is_empty();
    let usual = Check::default();
    Ok(Check {
        values: has_values.then(|| Values::of_points(file.objective.unwrap_or(Objective::Max))),
        unit_tests: None,
        rule: if checkers.is_empty() { Rule::plain(Mode::Kattis) } else { usual.rule },
        ignore: Vec::new(),
        answers_are_outputs: checkers.is_empty(),
        interactor: checkers.pop_if(|_| file.is_interactive),
        checkers,
        grader,
        passes: file.passes,
        protocol: Protocol::Kattis,
        arguments: Vec::new(),
        limits: Limits {
            time: file.validation_time,
            memory: usual.limits.memory.max(file.validation_memory.unwrap_or_default()),
            output: usual.limits.output.max(file.validation_output),
        },
        hides_judge_messages: true,
        waits_for_interactor: true,
        names_pipes: false,
    })
}

fn input_validator(path: PathBuf) -> Validator {
    // These two exit with 0 for a legal input, and take no arguments.
    let is_grammar = path.extension().is_some_and(|end| end == "ctd" || end == "viva");
    Validator { protocol: if is_grammar { Protocol::Testlib } else { Protocol::Kattis }, path }
}

fn limits(Location { folder, shown, .. }: &Location, file: &ProblemFile, data: &Data) -> ProblemLimits {
    let answers =
        data.cases.iter().filter_map(|case| folder.join("data").join(case.answer.as_ref()?).metadata().ok());
    let output = file
        .output
        .unwrap_or_else(|| OUTPUT.max(2 * answers.map(|file| file.len()).max().unwrap_or_default()));
    let parts = ["problem.yaml", "data", "submissions", "include", "output_validator", "output_validators"];
    let depends_on = if shown.is_dir() {
        parts.map(|part| folder.join(part)).into()
    } else {
        Vec::from_iter(shown.canonicalize())
    };
    let time = file
        .time
        .map_or(TimeLimit::FromSolutions { provisional: PROVISIONAL_TIME, depends_on }, TimeLimit::Fixed);
    ProblemLimits { time, memory: file.memory, output: Some(output) }
}

/// Lists what `validate` reports of the package itself.
fn findings(reader: &Reader<'_>, data: &Data, solutions: &[Solution]) -> Vec<Finding> {
    let fix = "remove it, or give it the name and the place that the format wants";
    let strays =
        reader.strays.iter().map(|stray| Finding::new(Code::StrayFile, Vec::new(), stray.to_string(), fix));
    let lacks = [
        data.has_only_samples().then_some(ONLY_SAMPLES),
        (!solutions.iter().any(Solution::is_accepted))
            .then_some("the package has no program in submissions/accepted"),
    ];
    let faults = reader.faults.iter().map(String::as_str).chain(lacks.into_iter().flatten());
    let fault = |fault: &str| {
        Finding::new(Code::InvalidPackage, Vec::new(), fault.to_owned(), "fix what the message names")
    };
    strays.chain(faults.map(fault)).collect()
}

/// Lists what every command says of the package, since it may change a verdict.
fn notes(reader: &Reader<'_>, file: &ProblemFile, data: &Data) -> Vec<Note> {
    let grave = Vec::from_iter(reader.strays.iter().filter(|stray| stray.is_grave));
    let notes = [
        (grave.len() > MAX_STRAYS_TOLD)
            .then(|| Note::warning("more files are out of place; `docket validate` lists them")),
        data.has_only_samples().then(|| Note::warning(ONLY_SAMPLES)),
        (!data.lone_answers.is_empty()).then(|| {
            Note::info(format!("answers without an input: {}", first_few(data.lone_answers.iter())))
        }),
        file.is_minimizing().then(|| {
            Note::info("lower scores are better in this problem, and a rejected run's means nothing")
        }),
    ];
    let told = grave.iter().take(MAX_STRAYS_TOLD).map(|stray| Note::warning(stray.to_string()));
    told.chain(notes.into_iter().flatten()).collect()
}
