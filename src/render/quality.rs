//! The text of a comparison of values, which every report format shares.

use super::style::{self, count, grouped};
use crate::model::{Quality, ValueChange, ValueComparison};

pub struct Changes<'a> {
    pub headings: [&'static str; 4],
    pub cases: &'a [ValueChange],
}

pub fn word(quality: Quality) -> &'static str {
    match quality {
        Quality::Better => "better",
        Quality::Worse => "worse",
        Quality::Same => "same",
        Quality::Inconclusive => "inconclusive",
    }
}

/// Describes the measurements on which the verdict rests.
pub fn evidence(found: &ValueComparison) -> String {
    let Some(ratio) = found.quality_ratio else {
        return "there is no case on which both sides have a value".to_owned();
    };
    let interval = found.quality_interval.map(|[low, high]| format!("95% interval {low:.4} to {high:.4}"));
    let cases = count(found.better_cases + found.worse_cases + found.equal_cases, "case");
    let generated =
        (found.generated_cases > 0).then(|| format!("{} of them generated", grouped(found.generated_cases)));
    let rounds = (found.values_vary == Some(true))
        .then(|| format!("means of up to {} runs", grouped(found.value_rounds)));
    let basis = Vec::from_iter(interval.into_iter().chain([cases]).chain(generated).chain(rounds)).join(", ");
    let [better, worse, equal] = [found.better_cases, found.worse_cases, found.equal_cases].map(grouped);
    let fix = match (found.quality, found.values_vary) {
        (Quality::Inconclusive, _) if found.generated_cases > 0 => "; a longer --duration may tell",
        (Quality::Inconclusive, Some(false)) => "; more cases or a --generator may tell",
        (Quality::Inconclusive, _) => "; more cases or a longer --duration may tell",
        _ => "",
    };
    format!("values {ratio:.4}× ({basis}); {better} better, {worse} worse, {equal} equal{fix}")
}

/// Lists the gains and the losses, as far as there are any.
pub fn changes(found: &ValueComparison) -> impl Iterator<Item = Changes<'_>> {
    let both = [("Largest gains", &found.gains), ("Largest losses", &found.losses)];
    let both = both.into_iter().filter(|(_, cases)| !cases.is_empty());
    both.map(|(title, cases)| Changes { headings: [title, "Old", "New", "Change"], cases })
}

/// Returns the cells for all but the first of the headings of [`Changes`].
pub fn cells(ValueChange { old, new, .. }: &ValueChange) -> [String; 3] {
    let percent = Some((new - old) / old.abs() * 100.0).filter(|percent| percent.is_finite());
    [
        style::value(*old),
        style::value(*new),
        percent.map_or("-".to_owned(), |percent| format!("{percent:+.2}%")),
    ]
}
