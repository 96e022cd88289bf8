//! Reads `solutions.json`: the verdict of each solution, and the subtasks on which it gets another.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Kind;
use super::programs::CPP_STANDARD;
use crate::model::did_you_mean;
use crate::package::draft::{Checked, Draft, Exception};
use crate::package::manifest::Manifest;
use crate::problem::VerdictClass::{self, Accepted, Crash, Full, Large, Partial, Slow, Wrong};
use crate::problem::{Expectation, PartialScore, Solution, Subset};

const SOLUTIONS: &str = "solutions.json";

#[derive(Deserialize)]
struct Listed {
    verdict: Expected,
    #[serde(default)]
    except: BTreeMap<String, Expected>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expected {
    ModelSolution,
    Correct,
    Incorrect,
    ProtocolViolation,
    TimeLimit,
    MemoryLimit,
    RuntimeError,
    TimeLimitAndRuntimeError,
    PartiallyCorrect,
    Failed,
}

impl Expected {
    /// A failing verdict must come up somewhere, and forbids no other.
    fn expectation(self, kind: Kind) -> Expectation {
        let required: &[VerdictClass] = match self {
            // The best outputs of such a task may be unknown.
            Self::ModelSolution if kind == Kind::OutputOnly => return Expectation::of(&[Accepted], &[]),
            Self::ModelSolution | Self::Correct => return Expectation::of(&[Full], &[]),
            Self::Incorrect => &[Wrong, Partial],
            Self::ProtocolViolation => &[Wrong],
            Self::TimeLimit => &[Slow],
            Self::MemoryLimit => &[Large],
            Self::RuntimeError => &[Crash],
            Self::TimeLimitAndRuntimeError => &[Slow, Crash],
            Self::PartiallyCorrect => &[Partial],
            Self::Failed => &[Wrong, Partial, Slow, Crash],
        };
        Expectation::of(&VerdictClass::ALL, required)
    }
}

pub fn read(kind: Kind, subtasks: &BTreeMap<String, Subset>, draft: &mut Draft<'_>) -> anyhow::Result<()> {
    if draft.location.folder.join(SOLUTIONS).exists() {
        let manifest = Manifest::read(draft.location, SOLUTIONS)?;
        for (name, listed) in manifest.json::<BTreeMap<String, Listed>>()? {
            add(&name, &listed, kind, subtasks, draft)
                .map_err(|cause| manifest.mistake_about(&name, cause))?;
        }
    }
    draft.note_unlisted("solution", SOLUTIONS);
    Ok(())
}

fn add(
    name: &str,
    listed: &Listed,
    kind: Kind,
    subtasks: &BTreeMap<String, Subset>,
    draft: &mut Draft<'_>,
) -> Checked<()> {
    let Some(path) = draft.solution_source(&format!("solution/{name}"))? else { return Ok(()) };
    draft.declare(&path, CPP_STANDARD);
    let exception = |(subtask, expected): (&String, &Expected)| {
        let unknown = || {
            format!(
                "there is no subtask `{subtask:.100}`; {}",
                did_you_mean(subtask, subtasks.keys().map(String::as_str))
            )
        };
        Ok(Exception {
            cases: subtasks.get(subtask).ok_or_else(unknown)?.clone(),
            expectation: expected.expectation(kind),
        })
    };
    let exceptions = listed.except.iter().map(exception).collect::<Checked<_>>()?;
    let others = Vec::from_iter(
        subtasks.iter().filter(|(name, _)| !listed.except.contains_key(*name)).map(|(_, cases)| cases),
    );
    // As a whole, a solution is partly correct by passing some subtasks too.
    let solution = if listed.verdict == Expected::PartiallyCorrect {
        let partial = PartialScore {
            best: Some(draft.groups.iter().map(|group| group.points).sum()),
            must_be_accepted: false,
        };
        Solution {
            partial: Some(partial),
            ..draft.solution(path, Expectation::of(&VerdictClass::ALL, &[]), exceptions, &others)
        }
    } else {
        draft.solution(path, listed.verdict.expectation(kind), exceptions, &others)
    };
    draft.add_solution(solution, listed.verdict == Expected::ModelSolution);
    Ok(())
}
