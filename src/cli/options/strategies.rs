//! The options that choose what to run.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use crate::config::{Catalogue, Settings};
use crate::model::Words;
use crate::problem::{NamedProblem, Solution};
use crate::program::Origin;
use crate::strategy::{Chosen, Kind, Strategy};

#[derive(Args)]
#[command(next_help_heading = "What to run")]
pub struct StrategyOptions {
    /// A name from the settings, a built-in (branch-and-bound, base4, backtrack, rotate), or the path of a
    /// source file, a source folder or an executable; may be repeated
    #[arg(short, long, value_name = "STRATEGY")]
    pub strategy: Vec<PathBuf>,
    /// Arguments for the programs given with --strategy; {input}, {output} and {NAME} are as in --cmd
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, requires = "strategy", conflicts_with_all = ["cmd", "outputs"])]
    args: Option<Words>,
    /// A command line, split as a shell would and run without one; {input} is the path of the input, and
    /// {output} a file that is judged in place of standard output; may be repeated
    #[arg(long, value_name = "WORDS")]
    pub cmd: Vec<String>,
    /// A folder or a zip of ready outputs, named after the cases; may be repeated
    #[arg(long, value_name = "DIR")]
    pub outputs: Vec<PathBuf>,
    /// The language of the sources given with --strategy [default: by extension]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Use a built-in problem's default strategy: surveillance
    #[arg(long, value_name = "NAME")]
    pub problem: Option<NamedProblem>,
}

impl StrategyOptions {
    pub fn is_empty(&self) -> bool {
        self.strategy.is_empty() && self.cmd.is_empty() && self.outputs.is_empty()
    }

    /// Returns the strategies to run, with those from `--strategy` first.
    pub fn resolve(&self, settings: &Settings) -> anyhow::Result<Chosen> {
        let problem = self.problem.or(settings.strategies.problem);
        let language = self.language.as_deref();
        language.map(|name| settings.problem.languages.named(name)).transpose()?;
        let has_chosen = !self.is_empty() || problem.is_some() || settings.strategies.has_chosen();
        if settings.problem.package.is_some() && !has_chosen {
            let accepted = Chosen::solutions(&settings.problem, Solution::is_accepted);
            ensure!(
                !accepted.strategies.is_empty(),
                "the package has no accepted submission that can run here; name a program with -s"
            );
            return Ok(accepted);
        }
        let mut strategies = if self.is_empty() {
            settings.strategies.defaults(problem, language)?
        } else {
            let named = self.strategy.iter().map(|word| settings.strategies.find(word, language));
            named
                .chain(self.cmd.iter().map(|text| Catalogue::command(text)))
                .chain(self.outputs.iter().map(|path| Catalogue::outputs(path)))
                .collect::<anyhow::Result<_>>()?
        };
        if let Some(Words(words)) = &self.args {
            let mut lists =
                Vec::from_iter(strategies.iter_mut().filter_map(|strategy| match &mut strategy.kind {
                    Kind::Program(Origin::Path { arguments, .. }) => Some(arguments),
                    _ => None,
                }));
            ensure!(!lists.is_empty(), "--args is for a source or an executable; give one with -s");
            lists.iter_mut().for_each(|arguments| arguments.clone_from(words));
        }
        for (index, Strategy { name, .. }) in strategies.iter().enumerate() {
            let is_repeated = strategies[..index].iter().any(|other| other.name == *name);
            ensure!(!is_repeated, "`{name}` is given twice; give it once");
        }
        Ok(strategies.into())
    }
}
