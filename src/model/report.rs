//! The JSON report. The comments on these types are the descriptions in its schema, and a field that was added after the first
//! release has a default.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Bisection, CaseResult, Comparison, Digest, Finding, Group, Note, Objective, Rank, Run, Severity, Shard,
    Stress, Validation, Verdict,
};

/// A report holds what one docket command found.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    #[cfg_attr(test, schemars(extend("const" = 1)))]
    pub format: u32,
    #[serde(default)]
    pub command: ReportKind,
    /// A report is not complete if docket was interrupted.
    pub complete: bool,
    #[serde(default)]
    pub isolation: Isolation,
    /// The notes say what a reader should know that is no case's verdict.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<SuiteRecord>,
    /// If outputs have values, the objective says whether lower or higher ones are better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// Each run has the same cases, in the same order.
    pub runs: Vec<Run>,
    /// `run` ranks several strategies, or one with timeouts: by mean score if outputs have values, and otherwise by PAR-2.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranking: Vec<Rank>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bisect: Option<Bisection>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stress: Option<Stress>,
    /// `validate` lists its findings with the errors first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation: Option<Validation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Success,
    Failure,
    /// docket could not judge, or was interrupted.
    Undecided,
}

impl Report {
    pub const FORMAT: u32 = 1;

    pub fn new(runs: Vec<Run>, complete: bool, isolation: Isolation, notes: Vec<Note>) -> Self {
        Self { format: Self::FORMAT, complete, isolation, notes, runs, ..Self::default() }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::overall(self.runs.iter().map(|run| run.verdict))
    }

    pub fn outcome(&self) -> Outcome {
        let (is_decided, is_failure) = match (&self.comparison, &self.validation) {
            (Some(comparison), _) => match &self.bisect {
                Some(search) => {
                    (search.symptom.is_some() || comparison.undecided.is_empty(), search.commit.is_none())
                }
                None => (comparison.undecided.is_empty(), comparison.is_regression()),
            },
            (_, Some(Validation { error, strict, .. })) => (
                error.is_none(),
                self.findings().iter().any(|finding| *strict || finding.severity == Severity::Error),
            ),
            _ if self.command == ReportKind::Grade => {
                (self.runs.iter().all(|run| run.is_conclusive() && !run.is_stale()), false)
            }
            _ => (self.verdict().is_conclusive(), self.verdict().is_failure()),
        };
        match (is_decided && self.complete, is_failure) {
            (false, _) => Outcome::Undecided,
            (true, true) => Outcome::Failure,
            (true, false) => Outcome::Success,
        }
    }

    pub fn findings(&self) -> &[Finding] {
        self.findings.as_deref().unwrap_or_default()
    }

    pub fn results(&self) -> impl Iterator<Item = &CaseResult> + Clone {
        self.runs.iter().flat_map(|run| &run.cases)
    }

    pub fn case_names(&self) -> impl ExactSizeIterator<Item = &Arc<str>> + Clone {
        self.runs.first().map_or(&[][..], |run| &run.cases).iter().map(|case| &case.name)
    }
}

/// This command made the report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Purpose"))]
#[serde(rename_all = "lowercase")]
pub enum ReportKind {
    #[default]
    Run,
    Grade,
    Compare,
    Bisect,
    Stress,
    Validate,
}

/// The isolation says how programs and their compilers were confined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Isolation {
    pub sandbox: bool,
    pub mechanisms: Vec<String>,
}

/// The record says what was judged, so that two reports can be told to be of the same suite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SuiteRecord {
    /// The digest covers the names and the files of the cases, in all the shards together.
    pub digest: Digest,
    /// The check digest covers the way in which outputs were checked.
    pub check_digest: Digest,
    /// The shard is `K/N` if only one part of the suite was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub shard: Option<Shard>,
    /// The count includes the cases of all the shards.
    pub cases: usize,
    /// Each case that the runs list has a digest of its files, or `null` if they were not read.
    pub case_digests: Vec<Option<Digest>>,
    pub groups: Vec<Group>,
    /// A package hides these cases from those who submit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<Arc<str>>,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_that_of_these_types() {
        crate::model::assert_published::<super::Report>("report.schema.json");
    }
}
