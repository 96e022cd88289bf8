//! Reads a problem package in the Kattis format: the legacy version, the 2023-07 draft or 2025-09.
//!
//! Nothing here judges. `config` makes settings and a suite of what is read.

mod data;
mod expectation;
mod group_file;
mod home;
mod problem_file;
mod programs;
mod reader;
mod scoring;
mod submissions;
mod submissions_file;
mod yaml;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};

use crate::model::{Digest, Group};
use crate::program::{Conventions, Declared, Stamp};
pub use data::{Data, Fixture, FixtureKind, TestCase};
pub use expectation::{Class, Demand, Submission};
pub use home::{Found, Home, around, find};
pub use problem_file::{Margins, ProblemFile, Version};
use reader::{Reader, Stray};

pub const ONLY_SAMPLES: &str = "the package has no secret cases; if a generator makes them, run it first";

pub struct Package {
    pub home: Home,
    pub problem: ProblemFile,
    pub timing: Margins,
    pub data: Data,
    /// Empty unless it is scored.
    pub groups: Vec<Group>,
    pub output_validators: Vec<PathBuf>,
    pub input_validators: Vec<PathBuf>,
    pub grader: Option<PathBuf>,
    pub submissions: Vec<Submission>,
    pub programs: HashMap<PathBuf, Declared>,
    pub strays: Vec<Stray>,
    pub faults: Vec<String>,
}

impl Package {
    pub fn read(home: Home) -> anyhow::Result<Self> {
        let mut reader = Reader::new(&home);
        let (problem, timing) = problem_file::read(&mut reader)?;
        reader.constants = problem.constants.clone();
        let refused = |what: &str| format!("{}: {what}", home.shown.display());
        ensure!(
            reader.folder_named("", &["static_validator", "static_validators"])?.is_none(),
            refused("docket does not run a static_validator, and its verdicts would be wrong without it")
        );
        let mut data = data::read(&mut reader, &problem)?;
        let groups = scoring::plan(&mut data, &problem, &mut reader)?;

        let mut programs = HashMap::new();
        let mut own =
            |names: &[&str], is_one: bool| programs::find(&mut reader, names, is_one, &mut programs);
        let input_validators =
            own(&["input_validators", "input_format_validators", "input_validator"], false)?;
        let mut output_validators = own(&["output_validator"], true)?;
        if output_validators.is_empty() {
            output_validators = own(&["output_validators"], false)?;
        }
        let graders = own(&["graders", "grader"], false)?;
        if !problem.may_have_validator && !output_validators.is_empty() {
            reader.stray(
                "output_validators",
                "is not used, since problem.yaml does not say `validation: custom`",
            );
            output_validators.clear();
        }
        match output_validators.len() {
            0 if problem.needs_validator => {
                bail!(refused("problem.yaml calls for an output validator, and there is none"))
            }
            2.. if problem.is_interactive || problem.passes > 1 => {
                bail!(refused("an interactive or multi-pass problem must have just one output validator"))
            }
            _ => {}
        }
        data.address_arguments(&input_validators, &output_validators)
            .map_err(|cause| anyhow!(refused(&cause)))?;
        let is_graded = groups.iter().any(|group| group.scoring == crate::model::Scoring::Custom);
        let grader = match &graders[..] {
            _ if !is_graded => None,
            [only] => Some(only.clone()),
            _ => bail!(refused("`grading: custom` needs just one program in graders/")),
        };
        let submissions = submissions::read(&mut reader, &problem, &data, &groups, &mut programs)?;
        reader.note_other_entries()?;
        let sought =
            submissions.iter().flat_map(|ours| &ours.demands).filter_map(|demand| demand.message.clone());
        let sought: Vec<String> = sought.collect();
        data.cases.iter_mut().for_each(|case| case.spec.sought.clone_from(&sought));
        let Reader { strays, mut faults, .. } = reader;
        faults.extend(data.has_only_samples().then(|| ONLY_SAMPLES.to_owned()));
        let has_accepted = submissions.iter().any(Submission::is_accepted);
        faults
            .extend((!has_accepted).then(|| "the package has no program in submissions/accepted".to_owned()));
        Ok(Self {
            home,
            problem,
            timing,
            data,
            groups,
            output_validators,
            input_validators,
            grader,
            submissions,
            programs,
            strays,
            faults,
        })
    }

    pub fn conventions(&self, prefers_pypy: bool) -> anyhow::Result<Conventions> {
        Ok(Conventions {
            folder: self.home.folder.clone(),
            constants: self.problem.constants.clone(),
            programs: self.programs.clone(),
            included: programs::included(&mut Reader::new(&self.home))?,
            languages: self.problem.languages.clone(),
            most_code: self.problem.most_code,
            build_time: self.problem.build_time,
            prefers_pypy,
        })
    }

    /// Changes when anything does that the submissions' times hang on.
    pub fn stamp(&self) -> Digest {
        let Home { folder, shown, .. } = &self.home;
        let parts =
            ["problem.yaml", "data", "submissions", "include", "output_validator", "output_validators"];
        let parts = if shown.is_dir() {
            parts.map(|part| folder.join(part)).into()
        } else {
            Vec::from_iter(shown.canonicalize())
        };
        let files =
            parts.iter().flat_map(|part| walkdir::WalkDir::new(part).follow_links(true).sort_by_file_name());
        Digest::cache_key(&files.flatten().map(|file| Stamp::of(file.into_path())).collect::<Vec<_>>())
    }
}
