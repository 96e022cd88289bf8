use serde::{Deserialize, Serialize};

/// A bisection is a search of history. The report's runs compare the earliest commit that is known to be bad with a good one.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Bisection {
    /// This is what is wrong with the bad commit, or `null` if nothing is.
    pub symptom: Option<Symptom>,
    /// This is the full hash of the first bad commit, or `null` if only a range is known.
    pub commit: Option<String>,
    /// The first bad commit is one of these, which are listed from the oldest.
    pub candidates: Vec<Commit>,
    /// These are the full hashes of the commits that could not be told to be good or bad.
    pub skipped: Vec<String>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

impl Commit {
    pub fn short_hash(&self) -> String {
        format!("{:.9}", self.hash)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    DoesNotBuild,
    Fails,
    Worse,
    Slower,
}

/// A step is one commit that was tried.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Step {
    #[serde(flatten)]
    pub commit: Commit,
    pub result: StepResult,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum StepResult {
    Good,
    Bad,
    /// The commit could not be built or judged.
    Skipped,
    /// Noise hid whether the commit is good or bad.
    Unclear,
}
