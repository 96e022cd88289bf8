//! `problem.yaml`. The versions' keys do not clash, so each is honoured in any version.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::ensure;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;

use super::group_file::{GroupFile, OnReject, Range};
use super::reader::Reader;
use super::yaml::{Finite, Positive, ScalarListOrMap, WordList, from_words, only};
use crate::content::Content;
use crate::model::{MIB, Objective, Time, choose};
use crate::package::languages::language_of_code;
use crate::problem::{Constants, Margins};

const COMPILER_MIB: f64 = 2048.0;
const MAX_PASSES: f64 = 1000.0;

pub struct ProblemFile {
    pub version: Version,
    pub is_scoring: bool,
    pub objective: Option<Objective>,
    pub is_interactive: bool,
    pub passes: usize,
    pub needs_validator: bool,
    pub may_have_validator: bool,
    /// If set, the output validator may give scores.
    pub gives_scores: bool,
    pub validator_flags: Vec<String>,
    pub time: Option<Duration>,
    pub margins: Margins,
    pub memory: u64,
    pub output: Option<u64>,
    pub max_source_bytes: Option<u64>,
    pub build_time: Duration,
    pub validation_time: Duration,
    pub validation_memory: Option<u64>,
    pub validation_output: Option<u64>,
    /// The languages have docket's names. If there are none, any is allowed.
    pub languages: Vec<String>,
    pub constants: Constants,
    /// The oldest packages set these in `grading`. As in problemtools, they outrank each group's own.
    pub for_every_group: GroupFile,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "WordList")]
pub enum Version {
    #[default]
    Legacy,
    Draft,
    Current,
}

from_words!(Version, |words| {
    use Version::*;
    let known = [
        ("legacy", Legacy),
        ("legacy-icpc", Legacy),
        ("2023-07-draft", Draft),
        ("2023-07", Draft),
        ("2025-09", Current),
        ("2025-09-draft", Current),
    ];
    let (word, found) = (only(words)?, |word: &str| known.iter().find(|(name, _)| *name == word));
    found(word).map(|(_, version)| *version).ok_or_else(|| {
        format!(
            "docket does not know the version `{word}` of the format, only legacy, 2023-07-draft and 2025-09"
        )
    })
});

#[derive(Clone, Copy, PartialEq)]
enum Trait {
    PassFail,
    Scoring,
    Interactive,
    MultiPass,
    Default,
    Custom,
    Score,
}

/// Traits are the words of `type`, or of the legacy `validation`.
#[derive(Default, Deserialize)]
#[serde(try_from = "WordList")]
struct Traits(Vec<Trait>);

from_words!(Traits, |words| {
    use Trait::*;
    let known = [
        ("pass-fail", PassFail),
        ("scoring", Scoring),
        ("interactive", Interactive),
        ("multi-pass", MultiPass),
        ("default", Default),
        ("custom", Custom),
        ("score", Score),
    ];
    let read = |word: &String| match &**word {
        "submit-answer" => Err("docket does not judge problems of the type submit-answer".to_owned()),
        word => choose(word, "a kind of problem or of validation", &known),
    };
    let traits: Vec<Trait> = words.iter().map(read).collect::<Result<_, _>>()?;
    let has_both = |pair: &[Trait; 2]| pair.iter().all(|one| traits.contains(one));
    if [[PassFail, Scoring], [Default, Custom]].iter().any(has_both) {
        return Err(format!("`{}` contradicts itself", words.join(" ")));
    }
    Ok(Self(traits))
});

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    problem_format_version: Version,
    #[serde(rename = "type")]
    kind: Traits,
    validation: Traits,
    validator_flags: WordList,
    limits: Option<LimitsTable>,
    #[serde(alias = "scoring")]
    grading: Option<GradingTable>,
    languages: WordList,
    constants: Option<BTreeMap<String, Constant>>,
    // The rest cannot change a verdict.
    #[serde(alias = "allow_writing_files")]
    allow_file_writing: IgnoredAny,
    name: IgnoredAny,
    #[serde(alias = "short-name", alias = "shortname")]
    short_name: IgnoredAny,
    uuid: IgnoredAny,
    version: IgnoredAny,
    author: IgnoredAny,
    credits: IgnoredAny,
    source: IgnoredAny,
    source_url: IgnoredAny,
    license: IgnoredAny,
    rights_owner: IgnoredAny,
    #[serde(alias = "embargo-until")]
    embargo_until: IgnoredAny,
    keywords: IgnoredAny,
    verified: IgnoredAny,
    comment: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LimitsTable {
    time_limit: Option<Positive>,
    time_multiplier: Option<Positive>,
    time_safety_margin: Option<Positive>,
    time_multipliers: Option<Multipliers>,
    time_resolution: Option<Positive>,
    memory: Option<Positive>,
    output: Option<Positive>,
    code: Option<Positive>,
    compilation_time: Option<Positive>,
    compilation_memory: Option<Positive>,
    validation_time: Option<Positive>,
    validation_memory: Option<Positive>,
    validation_output: Option<Positive>,
    validation_passes: Option<Positive>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<Positive>,
    time_limit_to_tle: Option<Positive>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GradingTable {
    objective: Option<Objective>,
    show_test_data_groups: IgnoredAny,
    on_reject: Option<RejectPolicy>,
    accept_score: Option<Finite>,
    reject_score: Option<Finite>,
    range: Option<Range>,
}

/// The oldest packages set `on_reject` for every group, where `worst_error` leaves each group's own.
#[derive(Deserialize)]
#[serde(try_from = "WordList")]
struct RejectPolicy(Option<OnReject>);

from_words!(RejectPolicy, |words| {
    let known =
        [("first_error", Some(OnReject::Break)), ("grade", Some(OnReject::Continue)), ("worst_error", None)];
    choose(only(words)?, "a policy for a rejected case", &known).map(Self)
});

impl GradingTable {
    fn for_every_group(self) -> GroupFile {
        let mut settings = GroupFile::default();
        settings.on_reject = self.on_reject.and_then(|policy| policy.0);
        (settings.accept_score, settings.reject_score, settings.range) =
            (self.accept_score, self.reject_score, self.range);
        settings
    }
}

impl ProblemFile {
    pub fn is_minimizing(&self) -> bool {
        self.objective == Some(Objective::Min)
    }
}

pub fn read(reader: &mut Reader<'_>) -> anyhow::Result<ProblemFile> {
    let file: File = if reader.real("problem.yaml").symlink_metadata().is_ok() {
        reader.yaml("problem.yaml")?
    } else {
        reader.stray("problem.yaml", "is missing, so the legacy version's defaults hold");
        File::default()
    };
    let (shown, is_legacy) = (reader.shown("problem.yaml"), file.problem_format_version == Version::Legacy);
    let limits = file.limits.unwrap_or_default();
    let is = |wanted| file.kind.0.contains(&wanted) || file.validation.0.contains(&wanted);
    let value = |given: Option<Positive>, default: f64| given.map_or(default, |given| given.0);
    let bytes = |mib: Positive| (mib.0 * MIB as f64) as u64;
    ensure!(
        value(limits.compilation_memory, 0.0) <= COMPILER_MIB,
        "{shown}: `compilation_memory` is more than the {COMPILER_MIB} MiB that docket gives a compiler"
    );
    let passes = if is(Trait::MultiPass) { value(limits.validation_passes, 2.0) } else { 1.0 };
    ensure!(
        !is(Trait::MultiPass) || ((2.0..=MAX_PASSES).contains(&passes) && passes.fract() == 0.0),
        "{shown}: `validation_passes` must be a whole number from 2 to {MAX_PASSES}"
    );
    let multipliers = limits.time_multipliers.unwrap_or_default();
    let (headroom, margin) = if is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
    let margins = Margins {
        headroom: value(multipliers.ac_to_time_limit.or(limits.time_multiplier), headroom).max(1.0),
        margin: value(multipliers.time_limit_to_tle.or(limits.time_safety_margin), margin).max(1.0),
        resolution: value(limits.time_resolution, 1.0),
    };
    let time = match limits.time_limit {
        Some(time) => Some(Duration::from_secs_f64(time.0)),
        None => domjudge_time(reader)?,
    };
    let text = reader.text("problem.yaml").unwrap_or_default();
    let needs_validator = [Trait::Custom, Trait::Interactive, Trait::MultiPass].into_iter().any(is);
    let languages = file.languages.0.iter().filter(|_| file.languages.0 != ["all"]);
    let grading = file.grading.unwrap_or_default();
    Ok(ProblemFile {
        margins,
        version: file.problem_format_version,
        is_scoring: is(Trait::Scoring),
        objective: grading.objective,
        for_every_group: grading.for_every_group(),
        is_interactive: is(Trait::Interactive),
        passes: passes as usize,
        needs_validator,
        may_have_validator: needs_validator || !(is_legacy || is(Trait::Default)),
        gives_scores: is(Trait::Scoring) && (is(Trait::Score) || !is_legacy),
        validator_flags: file.validator_flags.0,
        time,
        memory: limits.memory.map_or(2048 * MIB, bytes),
        output: limits.output.map(bytes),
        max_source_bytes: limits.code.map(|kib| bytes(kib) / 1024),
        build_time: Duration::from_secs_f64(value(limits.compilation_time, 60.0)),
        validation_time: Duration::from_secs_f64(value(limits.validation_time, 60.0)),
        validation_memory: limits.validation_memory.map(bytes),
        validation_output: limits.validation_output.map(bytes),
        languages: languages.map(|code| language_of_code(code).to_owned()).collect(),
        constants: constants(file.constants.unwrap_or_default(), &text),
    })
}

type Constant = Spanned<ScalarListOrMap<BTreeMap<String, String>>>;

fn constants(given: BTreeMap<String, Constant>, text: &str) -> Constants {
    let mut all = BTreeMap::new();
    for (name, Spanned { value, defined, .. }) in given {
        // YAML would make `N` false, and `1e9` a number that is spelled otherwise.
        let place = defined.span().byte_offset().zip(defined.span().byte_len());
        let spelled = place.and_then(|(start, length)| text.get(start as usize..(start + length) as usize));
        let spelled =
            spelled.filter(|word| word.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c)));
        let variants = match value {
            ScalarListOrMap::One(value) => {
                [("value".to_owned(), spelled.map_or(value, str::to_owned))].into()
            }
            ScalarListOrMap::List(_) => BTreeMap::new(),
            ScalarListOrMap::Map(variants) => variants,
        };
        all.extend(variants.get("value").map(|value| (name.clone(), value.clone())));
        all.extend(variants.into_iter().map(|(variant, value)| (format!("{name}.{variant}"), value)));
    }
    Constants(all)
}

/// Packages that were made for DOMjudge keep their limit in a file of its own.
fn domjudge_time(reader: &Reader<'_>) -> anyhow::Result<Option<Duration>> {
    let text = |name: &str| Content::open(&reader.real(name)).ok()?.readable_start(1 << 16).ok();
    let setting = |ini: String| {
        let mut pairs = ini.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == "timelimit").map(|(_, value)| value.to_owned())
    };
    let found = [
        (".timelimit", text(".timelimit")),
        ("domjudge-problem.ini", text("domjudge-problem.ini").and_then(setting)),
    ];
    let Some((name, value)) = found.into_iter().find_map(|(name, value)| Some((name, value?))) else {
        return Ok(None);
    };
    let time = value.trim().trim_matches(['\'', '"']).parse::<Time>();
    time.map(|time| Some(time.0)).map_err(|cause| anyhow::anyhow!("{}: {cause}", reader.shown(name)))
}
