//! Reads a task of TPS, the IOI's task preparation system, which `problem.json` describes.

mod data;
mod programs;
mod solutions;
mod subtasks;

use serde::Deserialize;

use super::draft::Draft;
use super::manifest::Manifest;
use super::{Format, Location};
use crate::model::{Size, Time};
use crate::problem::{Check, Problem, ProblemLimits, TimeLimit};

pub const FORMAT: Format = Format {
    manifest: MANIFEST,
    archive_endings: &[],
    cases_folder: "tests",
    is_package: |folder| {
        folder.join(MANIFEST).is_file()
            && ["subtasks.json", "solutions.json", "gen/data"].iter().any(|name| folder.join(name).is_file())
    },
    is_package_entry: |_| false,
    read,
};

const MANIFEST: &str = "problem.json";

#[derive(Deserialize)]
struct Task {
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    has_grader: Option<bool>,
    grader_name: Option<String>,
    has_checker: Option<bool>,
    has_manager: Option<bool>,
    num_processes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Batch,
    OutputOnly,
    Communication,
}

impl Task {
    /// Refuses the kinds of task that would be misjudged.
    fn kind(&self, manifest: &Manifest) -> anyhow::Result<Kind> {
        let written = self.kind.as_deref().unwrap_or("Batch");
        let kind = match &*written.to_lowercase().replace(['-', '_'], "") {
            "batch" | "communication" | "interactive" if self.has_manager == Some(true) => {
                Kind::Communication
            }
            "batch" | "interactive" => Kind::Batch,
            "outputonly" => Kind::OutputOnly,
            "communication" => Kind::Communication,
            _ => {
                let cause = format!(
                    "docket does not judge {written:.40} tasks, only Batch, OutputOnly and Communication ones"
                );
                return Err(manifest.mistake_about("type", cause));
            }
        };
        match self.num_processes.filter(|&count| count != 1 && kind == Kind::Communication) {
            Some(count) => {
                let cause = format!(
                    "docket does not judge a Communication task whose num_processes is {count}, only 1"
                );
                Err(manifest.mistake_about("num_processes", cause))
            }
            None => Ok(kind),
        }
    }

    fn limits(&self, kind: Kind, manifest: &Manifest) -> anyhow::Result<ProblemLimits> {
        let usual = ProblemLimits::default();
        if kind != Kind::OutputOnly && (self.time_limit.is_none() || self.memory_limit.is_none()) {
            return Err(manifest.mistake(1, "it needs a time_limit and a memory_limit"));
        }
        Ok(ProblemLimits {
            time: self.time_limit.map_or(usual.time, |time| TimeLimit::Fixed(time.0)),
            memory: self.memory_limit.map_or(usual.memory, |size| size.0),
            output: None,
        })
    }
}

fn read(location: &Location) -> anyhow::Result<Problem> {
    let manifest = Manifest::read(location, MANIFEST)?;
    let task: Task = manifest.json()?;
    let kind = task.kind(&manifest)?;
    let limits = task.limits(kind, &manifest)?;
    let mut draft = Draft::new(location);
    draft.package.allows_crlf = true;
    let check =
        programs::check(&task, kind, &mut draft).map_err(|cause| manifest.mistake_about("type", cause))?;
    let names_pipes = programs::add_graders(&task, kind, &mut draft)
        .map_err(|cause| manifest.mistake_about("grader", cause))?;
    let data = data::read(kind, &mut draft)?;
    let subtasks = subtasks::read(data, check.reads_answers(), &mut draft)?;
    solutions::read(kind, &subtasks, &mut draft)?;
    Ok(Problem { limits, ..draft.into_problem(Check { names_pipes, ..check })? })
}
