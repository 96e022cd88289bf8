//! Lays `[score]` and its options over a problem's own values.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use serde::Deserialize;

use super::{Layers, ensure_exist};
use crate::model::{Note, Objective};
use crate::problem::{Problem, Values};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScoreTable {
    /// Each output has a value, and lower (`min`) or higher (`max`) ones are better.
    pub objective: Option<Objective>,
    /// The scorer is a program that is called with an input and an output, and prints `Score = N`.
    pub scorer: Option<PathBuf>,
    /// The tester is a program that is called with the strategy's command, and prints `Score = N` on standard error.
    pub tester: Option<PathBuf>,
    /// Take a value of 0 as legal.
    pub allow_zero: bool,
    /// This CSV of `case` and `value` holds the best known values. `run` adds to it.
    pub best: Option<PathBuf>,
}

impl Layers<'_> {
    pub fn with_values(self, mut problem: Problem) -> anyhow::Result<Problem> {
        let (file, options) = (&self.file.score, &self.options.score);
        let (scorer, tester) =
            (self.path(|table| &table.score.scorer), self.path(|table| &table.score.tester));
        let (best, allows_zero) =
            (self.path(|table| &table.score.best), options.allow_zero || file.allow_zero);
        // Other groups have no use for the points of a package's checker.
        let own = problem.check.values.take().filter(|_| self.file.groups.is_empty());
        let Some(objective) = options.objective.or(file.objective) else {
            let needing = [
                ("--scorer", scorer.is_some()),
                ("--tester", tester.is_some()),
                ("--allow-zero", allows_zero && own.is_none()),
                ("--best", best.is_some() && own.is_none()),
            ];
            if let Some((option, _)) = needing.iter().find(|(_, is_given)| *is_given) {
                bail!(
                    "{option} needs to know which values are better; give --objective min or --objective max"
                );
            }
            problem.check.values = own.map(|own| Values { best, ..own });
            return Ok(problem);
        };
        ensure_exist("scorer", &scorer).and_then(|()| ensure_exist("tester", &tester))?;
        ensure!(problem.model().is_none(), "unit tests give no values; drop --objective or --unit-tests");
        ensure!(
            tester.is_none() || problem.check.interactor.is_none(),
            "--tester and --interactor would both talk with the strategy; give only one"
        );
        if let Some(list) = problem.cases.list.as_mut().filter(|list| !list.groups.is_empty()) {
            list.groups.clear();
            problem.check.grader = None;
            problem.notes.push(Note::info("with --objective, scores are relative and not the package's own"));
        }
        problem.check.values =
            Some(Values { objective, is_relative: true, scorer, tester, allows_zero, best });
        Ok(Problem { is_minimizing: false, ..problem })
    }
}
