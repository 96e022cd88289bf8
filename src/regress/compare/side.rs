//! Resolves the arguments OLD and NEW to a saved report, a strategy, or a program in git.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use super::changes::Results;
use super::git;
use crate::config::Settings;
use crate::model::first_few;
use crate::program::Origin;
use crate::saved;
use crate::strategy::{Kind, Strategy};

#[derive(Clone)]
pub enum Side {
    Saved {
        file: PathBuf,
        results: Box<Results>,
    },
    /// The checkout keeps a git revision's temporary files alive.
    Live {
        strategy: Strategy,
        checkout: Option<Arc<git::Checkout>>,
    },
}

impl Side {
    /// Resolves one argument. `other` is the other side's, and chooses among a report's runs if it has several.
    pub fn find(
        argument: &Path,
        other: &Path,
        language: Option<&str>,
        settings: &Settings,
    ) -> anyhow::Result<Self> {
        let text = argument.to_str().unwrap_or_default();
        let (file, run) = match text.split_once('#') {
            Some((file, run)) if !argument.exists() => (Path::new(file), Some(run)),
            _ => (argument, None),
        };
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
            || saved::is_report(file)
        {
            return Self::saved(file, run, &other.to_string_lossy());
        }
        let find = |argument: &Path| settings.strategies.find(argument, language);
        let (revision, path) = match (find(argument), text.split_once(':')) {
            (Err(_), Some((revision, path))) if !revision.is_empty() => (revision, Path::new(path)),
            (Err(error), None) if text.starts_with("HEAD") || text == "main" || text == "master" => {
                bail!("{error:#}. For a revision, give its source too, as in {text}:main.cpp")
            }
            (strategy, _) => return Ok(Self::Live { strategy: strategy?, checkout: None }),
        };
        Self::in_git(revision, path, text, language, settings)
    }

    /// Takes a program as it was in a revision. `text` is its name.
    pub fn in_git(
        revision: &str,
        path: &Path,
        text: &str,
        language: Option<&str>,
        settings: &Settings,
    ) -> anyhow::Result<Self> {
        // A name from the settings stands for its source.
        let (path, language, arguments) =
            match settings.strategies.find(path, language).map(|strategy| strategy.kind) {
                Ok(Kind::Program(Origin::Path { path, language, arguments })) => (path, language, arguments),
                Ok(Kind::Program(_) | Kind::BuiltIn(_)) => {
                    bail!("cannot take {text} from git: that strategy is no source; give a path")
                }
                _ => (path.to_owned(), language.map(str::to_owned), Vec::new()),
            };
        let checkout = git::check_out(revision, &path, &settings.problem)
            .with_context(|| format!("cannot take {text} from git"))?;
        let kind = Kind::Program(Origin::Path { path: checkout.path.clone(), language, arguments });
        Ok(Self::Live { strategy: Strategy { name: text.to_owned(), kind }, checkout: Some(checkout.into()) })
    }

    fn saved(file: &Path, chosen: Option<&str>, other: &str) -> anyhow::Result<Self> {
        let mut report = saved::read(file)?;
        let named = |name: &str| report.runs.iter().position(|run| run.name == name);
        let position = match chosen {
            Some(name) => named(name),
            None if report.comparison.is_some() => Some(1),
            None => named(other).or((report.runs.len() == 1).then_some(0)),
        };
        let shown = file.display();
        ensure!(
            report.stress.is_none(),
            "{shown} is a report of `stress`, and holds no suite; give one of `run`"
        );
        ensure!(!report.runs.is_empty(), "{shown} holds no runs; give a report of `run`");
        let position = position.with_context(|| {
            let names = first_few(report.runs.iter().map(|run| &run.name));
            format!("{shown} holds the runs {names}; choose one, as in '{shown}#{}'", report.runs[0].name)
        })?;
        // A comparison records only its new side's cases.
        let record = report.suite.take().filter(|_| report.comparison.is_none() || position == 1);
        let mut run = report.runs.swap_remove(position);
        run.name = chosen.map_or_else(|| shown.to_string(), |name| format!("{shown}#{name}"));
        let mut results = Results::new(run, record.as_ref(), true);
        results.objective = report.objective;
        Ok(Self::Saved { file: file.to_owned(), results: results.into() })
    }

    pub fn file(&self) -> Option<PathBuf> {
        if let Self::Saved { file, .. } = self { Some(file.clone()) } else { None }
    }

    pub fn strategy(&self) -> Option<&Strategy> {
        if let Self::Live { strategy, .. } = self { Some(strategy) } else { None }
    }
}
