//! Describes a problem whose cases are unit tests.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::{Layers, ensure_exist};
use crate::model::MIB;
use crate::problem::{Check, Problem, ProblemLimits, TimeLimit};

/// The limits are for all the tests together, with their framework.
const TIME: Duration = Duration::from_secs(10);
const MEMORY: u64 = 2048 * MIB;

impl Layers<'_> {
    /// Returns `None` if there are no unit tests.
    pub fn unit_test_problem(self) -> anyhow::Result<Option<Problem>> {
        let Self { file, options, .. } = self;
        let line = options.check.unit_tests.clone().or(file.check.unit_tests.clone());
        let Some(line) = line.filter(|line| !line.trim().is_empty()) else {
            ensure!(options.check.model.is_none(), "--model needs --unit-tests");
            return Ok(None);
        };
        let unused = |what: &str| {
            format!(
                "the unit tests are the cases, so {what} would not be used; drop it, or give --unit-tests ''"
            )
        };
        ensure!(options.cases.is_none(), unused("a folder of cases"));
        for table in [file, options] {
            ensure!(
                table.check.checker.is_none() && table.check.interactor.is_none(),
                unused("a checker or an interactor")
            );
        }
        let model = self.model().context(
            "unit tests need a solution that passes them all; give --model, or set `strategy` in config.toml",
        )?;
        ensure_exist("model solution", [&model])?;
        Ok(Some(Problem {
            check: Check { unit_tests: Some(line), ..Check::default() },
            limits: ProblemLimits { time: TimeLimit::Fixed(TIME), memory: MEMORY, output: None },
            ..Problem::of_suite(model)
        }))
    }

    fn model(self) -> Option<PathBuf> {
        let Self { file, options, folder, .. } = self;
        let source_of = |name: &String| Some(folder.join(file.strategies.get(name)?.source.as_ref()?));
        let of_file =
            || file.strategy.0.first().map(|name| source_of(name).unwrap_or_else(|| folder.join(name)));
        let of_options =
            || options.strategy.0.first().map(|name| source_of(name).unwrap_or_else(|| name.into()));
        self.path(|table| &table.check.model).or_else(of_file).or_else(of_options)
    }
}
