//! Makes a strategy of each combination of a command's parameters.

use std::str::FromStr;

use anyhow::ensure;

use crate::program::Origin;
use crate::strategy::{Kind, Strategy};

const MAX_STRATEGIES: usize = 1000;

#[derive(Clone)]
pub struct Parameter {
    name: String,
    values: Vec<String>,
}

pub struct Variant {
    pub strategy: Strategy,
    /// The variant was made of the strategy at this index, which had this name.
    pub source: usize,
    pub source_name: String,
    /// Each of these is written as `NAME=VALUE`.
    pub settings: Vec<String>,
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').unwrap_or_default();
        let name = name.trim().to_owned();
        let values = Vec::from_iter(values.split(',').map(|value| value.trim().to_owned()));
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        if !is_name || values.iter().any(String::is_empty) {
            Err(format!("`{text}` is not a parameter and its values; write one like k=1,2,4"))
        } else if ["input", "output"].contains(&&*name) {
            Err(format!("{{{name}}} is a file of each case; give the parameter another name"))
        } else if values.len() > MAX_STRATEGIES
            || (1..values.len()).any(|at| values[..at].contains(&values[at]))
        {
            Err(format!("give each value of `{name}` once, and at most {MAX_STRATEGIES} of them"))
        } else {
            Ok(Self { name, values })
        }
    }
}

impl Parameter {
    fn placeholder(&self) -> String {
        format!("{{{}}}", self.name)
    }

    fn is_in(&self, strategy: &Strategy) -> bool {
        let placeholder = self.placeholder();
        matches!(strategy.origin(), Some(Origin::Command { words, .. } | Origin::Path { arguments: words, .. }) if words.iter().any(|word| word.contains(&placeholder)))
    }

    fn ensure_used(&self, strategies: &[Strategy]) -> anyhow::Result<()> {
        let Self { name, .. } = self;
        ensure!(
            strategies.iter().any(|strategy| self.is_in(strategy)),
            "--param {name} changes nothing, since no command has {{{name}}}; write it in one, as in --cmd './solver {{{name}}}', or in --args"
        );
        Ok(())
    }

    fn set(&self, value: &str, variant: &Variant) -> Variant {
        let fill = |text: &String| text.replace(&self.placeholder(), value);
        let mut kind = variant.strategy.kind.clone();
        if let Kind::Program(origin) = &mut kind {
            origin.words_mut().iter_mut().for_each(|word| *word = fill(word));
        }
        Variant {
            strategy: Strategy { name: fill(&variant.strategy.name), kind },
            source: variant.source,
            source_name: variant.source_name.clone(),
            settings: variant.settings.iter().cloned().chain([format!("{}={value}", self.name)]).collect(),
        }
    }
}

/// A strategy is varied only in the parameters that it has. One that is `given` replaces the settings' own of its name.
pub fn sweep(
    strategies: Vec<Strategy>,
    given: &[Parameter],
    own: &[Parameter],
) -> anyhow::Result<Vec<Variant>> {
    ensure_distinct(given).and_then(|()| ensure_distinct(own))?;
    given.iter().try_for_each(|parameter| parameter.ensure_used(&strategies))?;
    let unvaried = |(source, strategy): (usize, Strategy)| Variant {
        source,
        source_name: strategy.name.clone(),
        strategy,
        settings: Vec::new(),
    };
    let mut variants = Vec::from_iter(strategies.into_iter().enumerate().map(unvaried));
    for parameter in given.iter().chain(own) {
        let mut varied = Vec::new();
        for variant in variants {
            if parameter.is_in(&variant.strategy) {
                varied.extend(parameter.values.iter().map(|value| parameter.set(value, &variant)));
                ensure!(
                    varied.len() <= MAX_STRATEGIES,
                    "the sweep has more than {MAX_STRATEGIES} combinations; give fewer values"
                );
            } else {
                varied.push(variant);
            }
        }
        variants = varied;
    }
    // The settings come first, since a table shows only the start of a long name.
    for Variant { strategy, settings, .. } in &mut variants {
        strategy.name =
            settings.iter().map(|setting| format!("{setting} ")).collect::<String>() + &strategy.name;
    }
    Ok(variants)
}

fn ensure_distinct(parameters: &[Parameter]) -> anyhow::Result<()> {
    for (index, Parameter { name, .. }) in parameters.iter().enumerate() {
        let is_repeated = parameters[..index].iter().any(|other| other.name == *name);
        ensure!(
            !is_repeated,
            "the parameter `{name}` is given twice; list its values once, as in {name}=1,2"
        );
    }
    Ok(())
}
