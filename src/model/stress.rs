use serde::{Deserialize, Serialize};

/// This records what `stress` tried. The report's one run has one case, which stands for all of it.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stress {
    pub reference: String,
    /// Each later input's seed is one more.
    pub first_seed: u64,
    pub inputs: u64,
    pub counterexample: Option<Counterexample>,
}

/// Each text is cut at 1 MiB.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counterexample {
    pub seed: u64,
    /// The two sizes are the input's as the generator printed it, and after shrinking.
    pub generated_bytes: u64,
    pub bytes: u64,
    pub input: String,
    /// The answer is the reference's output.
    pub answer: Option<String>,
    pub output: Option<String>,
    /// Under `--save`, the input was written to this path.
    pub saved: Option<String>,
}
