//! Reads `[[generate]]`, which describes cases by the calls of a generator.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::{Layers, ensure_exist};
use crate::model::{Digest, Words};
use crate::problem::{Description, GeneratorCall, InputOrigin, MAX_RECIPES, Problem, Recipe, SEED};

const NUMBER: &str = "{number}";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GenerateTable {
    /// The cases go in the suite's folder of this name, as `1.in`, `2.in` and so on.
    name: String,
    /// Make this many cases. The default is one.
    count: Option<usize>,
    /// This program prints each input. The default is the settings' `generator`.
    generator: Option<PathBuf>,
    /// The generator gets these arguments, in which `{seed}` and `{number}` stand for each case's own. The default is `{seed}`.
    args: Option<Words>,
}

impl Layers<'_> {
    pub fn description(self, problem: &Problem) -> anyhow::Result<Description> {
        let tables = &self.file.generate;
        ensure!(
            problem.package.is_none() && problem.model().is_none() && !problem.cases.path.is_file(),
            "[[generate]] adds cases to a folder, and not to a package, a zip or unit tests"
        );
        let count =
            tables.iter().fold(0_usize, |count, table| count.saturating_add(table.count.unwrap_or(1)));
        ensure!(
            count <= MAX_RECIPES,
            "[[generate]] describes more than {MAX_RECIPES} cases; lower a `count`"
        );
        let (mut recipes, mut names) = (Vec::new(), HashSet::new());
        for table in tables {
            ensure!(
                names.insert(&table.name),
                "two [[generate]] tables have the name `{}`; rename one",
                table.name
            );
            recipes.extend(
                self.recipes(table, problem).with_context(|| format!("[[generate]] `{}`", table.name))?,
            );
        }
        Ok(Description { recipes, trusts_files: true, ..Description::default() })
    }

    fn recipes(
        self,
        GenerateTable { name, count, generator, args }: &GenerateTable,
        problem: &Problem,
    ) -> anyhow::Result<Vec<Recipe>> {
        let is_plain =
            |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(char::is_control);
        ensure!(
            name.split('/').all(is_plain),
            "its name must be a folder inside the suite, such as small or secret/large"
        );
        let program =
            generator.as_ref().or(self.file.generator.as_ref()).context("it needs a `generator`")?;
        let program = self.folder.join(program);
        ensure_exist("generator", [&program])?;
        let (count, words) =
            (count.unwrap_or(1), args.clone().map_or(vec![SEED.to_owned()], |words| words.0));
        ensure!(count > 0, "its `count` is 0; raise that, or remove the table");
        ensure!(
            count == 1 || words.iter().any(|word| word.contains(SEED) || word.contains(NUMBER)),
            "its {count} cases would all be the same; write {SEED} in its `args`"
        );
        let has_answers = problem.check.reads_answers() && problem.check.relative().is_none();
        let recipe = |number: usize| {
            let name = format!("{name}/{number}");
            let fill = |word: &String| {
                word.replace(SEED, &seed_of(&name).to_string()).replace(NUMBER, &number.to_string())
            };
            let call =
                GeneratorCall { program: program.clone(), arguments: words.iter().map(fill).collect() };
            Recipe {
                origin: InputOrigin::Generated { call, file: None },
                input: format!("{name}.in"),
                answer: has_answers.then(|| format!("{name}.out")),
                hashes: None,
                name: name.into(),
            }
        };
        Ok((1..=count).map(recipe).collect())
    }
}

/// Users keep the cases that a seed gave, so this never changes. It fits a signed 32-bit integer.
fn seed_of(case: &str) -> u32 {
    let bytes = Digest::of([case]).bytes();
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) >> 1
}
