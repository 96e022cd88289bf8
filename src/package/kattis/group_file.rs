//! `testdata.yaml`, `test_group.yaml`, and the YAML file of one case. Drafts mixed their keys, so all have one shape.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::yaml::{Finite, Flags, WordList, from_words, number, only};
use crate::model::{Scoring, choose};
use crate::problem::Arguments;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupFile {
    pub args: Option<WordList>,
    #[serde(alias = "input_validator_flags")]
    pub input_validator_args: Option<Flags>,
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<Flags>,
    pub full_feedback: Option<bool>,

    pub on_reject: Option<OnReject>,
    pub grading: Option<GraderKind>,
    pub grader_flags: Option<WordList>,
    pub accept_score: Option<Finite>,
    pub reject_score: Option<Finite>,
    pub range: Option<Range>,

    // These four are not inherited.
    max_score: Option<MaxScore>,
    score_aggregation: Option<Aggregation>,
    require_pass: Option<WordList>,
    scoring: Option<DraftScoring>,

    static_validation_score: Option<StaticValidation>,
    static_validator_args: Option<StaticValidation>,
    #[serde(alias = "input_visualizer_flags")]
    input_visualizer_args: IgnoredAny,
    #[serde(alias = "output_visualizer_flags")]
    output_visualizer_args: IgnoredAny,
    answer_validator_args: IgnoredAny,
    hint: IgnoredAny,
    description: IgnoredAny,
}

impl GroupFile {
    /// Takes what this file leaves out from the group around it.
    pub fn within(self, outer: &Self) -> Self {
        let outer = outer.clone();
        Self {
            args: self.args.or(outer.args),
            input_validator_args: self.input_validator_args.or(outer.input_validator_args),
            output_validator_args: self.output_validator_args.or(outer.output_validator_args),
            full_feedback: self.full_feedback.or(outer.full_feedback),
            on_reject: self.on_reject.or(outer.on_reject),
            grading: self.grading.or(outer.grading),
            grader_flags: self.grader_flags.or(outer.grader_flags),
            accept_score: self.accept_score.or(outer.accept_score),
            reject_score: self.reject_score.or(outer.reject_score),
            range: self.range.or(outer.range),
            ..self
        }
    }

    pub fn overruled_by(self, other: &Self) -> Self {
        Self {
            on_reject: other.on_reject.or(self.on_reject),
            accept_score: other.accept_score.or(self.accept_score),
            reject_score: other.reject_score.or(self.reject_score),
            range: other.range.or(self.range),
            ..self
        }
    }

    pub fn max_score(&self) -> Option<f64> {
        self.max_score.or(self.scoring.as_ref().and_then(|draft| draft.score)).map(|most| most.0)
    }

    pub fn aggregation(&self) -> Option<Scoring> {
        self.score_aggregation.or(self.scoring.as_ref().and_then(|draft| draft.aggregation)).map(|way| way.0)
    }

    pub fn required(&self) -> &[String] {
        let draft = self.scoring.as_ref().and_then(|draft| draft.require_pass.as_ref());
        self.require_pass.as_ref().or(draft).map_or(&[], |names| &names.0)
    }

    pub fn has_current_scoring(&self) -> bool {
        self.max_score().is_some() || self.aggregation().is_some() || !self.required().is_empty()
    }

    pub fn has_legacy_scoring(&self) -> bool {
        let has_scores = self.accept_score.is_some() || self.reject_score.is_some() || self.range.is_some();
        has_scores || self.on_reject.is_some() || self.grading.is_some() || self.grader_flags.is_some()
    }
}

/// The legacy version names one program with `name` and `flags`.
pub fn arguments(flags: Option<&Flags>) -> Arguments {
    match flags.cloned().map(Flags::words) {
        None => Arguments::default(),
        Some(Ok(for_all)) => Arguments { for_all, ..Arguments::default() },
        Some(Err(mut map)) => {
            if map.keys().all(|key| key == "name" || key == "flags")
                && let Some(name) = map.remove("name")
            {
                map = [(name.0.join(" "), map.remove("flags").unwrap_or_default())].into();
            }
            let by_name = map.into_iter().map(|(name, words)| (name, words.0)).collect();
            Arguments { by_name, ..Arguments::default() }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GraderKind {
    Default,
    Custom,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "WordList")]
pub struct Range(pub [f64; 2]);

from_words!(Range, |words| match words {
    [least, most] if number(least)? <= number(most)? => Ok(Self([number(least)?, number(most)?])),
    [only] => Ok(Self([number(only)?; 2])),
    _ => Err("expected two numbers, the lesser first".to_owned()),
});

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "WordList")]
struct MaxScore(f64);

from_words!(MaxScore, |words| match only(words)? {
    "unbounded" => Ok(Self(f64::INFINITY)),
    word if (0.0..1e100).contains(&number(word)?) => number(word).map(Self),
    _ => Err("expected a score of 0 or more, or `unbounded`".to_owned()),
});

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "WordList")]
struct Aggregation(Scoring);

from_words!(Aggregation, |words| {
    let ways = [("pass-fail", Scoring::All), ("sum", Scoring::Sum), ("min", Scoring::Min)];
    choose(only(words)?, "a way to aggregate scores", &ways).map(Self)
});

/// The 2023-07 draft kept the three keys of scoring in this table for a time.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DraftScoring {
    #[serde(alias = "max_score")]
    score: Option<MaxScore>,
    aggregation: Option<Aggregation>,
    #[serde(alias = "require-pass")]
    require_pass: Option<WordList>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "WordList")]
struct StaticValidation;

from_words!(StaticValidation, |_| Err("docket does not run a static_validator".to_owned()));
