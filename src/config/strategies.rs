//! Finds the strategy that a word names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use super::Parameter;
use super::file::{StrategyTable, Table};
use crate::bundle::archive::MAX_ENTRIES;
use crate::bundle::packing::archive_stem;
use crate::bundle::{Bundle, Entry};
use crate::language::Languages;
use crate::model::{Solver, Verdict, Words, did_you_mean, readable, shell};
use crate::problem::{BUILT_IN_PROBLEMS, NamedProblem, Problem};
use crate::program::Origin;
use crate::strategy::{Chosen, Kind, Strategy};

/// The catalogue holds the strategies that the settings define, and those that they choose.
#[derive(Clone)]
pub struct Catalogue {
    defined: BTreeMap<String, Kind>,
    expected: BTreeMap<String, Verdict>,
    /// `validate` and `gen` run these strategies too, beside those that are chosen.
    listed: Vec<String>,
    chosen: Vec<String>,
    folder: PathBuf,
    pub parameters: Vec<Parameter>,
    /// The settings name this built-in problem, whether or not the cases are of it.
    pub problem: Option<NamedProblem>,
}

impl Catalogue {
    /// Unless `is_own_suite`, the file's strategies are for another suite, and run only if they are named.
    pub(super) fn new(
        file: &Table,
        folder: &Path,
        problem: &Problem,
        is_own_suite: bool,
    ) -> anyhow::Result<Self> {
        let (mut defined, mut expected) = (BTreeMap::new(), BTreeMap::new());
        for solution in problem.solutions() {
            defined.insert(solution.name.clone(), Strategy::of_solution(solution).kind);
            expected.insert(solution.name.clone(), solution.verdict());
        }
        for (name, table) in &file.strategies {
            let kind = kind_of(table.clone(), folder, &problem.languages);
            defined.insert(name.clone(), kind.with_context(|| format!("[strategies.{name}]"))?);
            expected.extend(table.expect.map(|verdict| (name.clone(), verdict)));
        }
        let listed = file.strategies.keys().filter(|_| is_own_suite).cloned().collect();
        let chosen = file.strategy.0.clone();
        let parameters = file.param.0.iter().map(|text| text.parse().map_err(anyhow::Error::msg));
        let parameters = parameters.collect::<anyhow::Result<_>>()?;
        Ok(Self {
            defined,
            expected,
            listed,
            chosen,
            parameters,
            folder: folder.into(),
            problem: file.problem,
        })
    }

    pub fn has_chosen(&self) -> bool {
        !self.chosen.is_empty()
    }

    /// Returns what to run when the command line names nothing.
    pub fn defaults(
        &self,
        problem: Option<NamedProblem>,
        language: Option<&str>,
    ) -> anyhow::Result<Vec<Strategy>> {
        if self.has_chosen() {
            let find = |word: &String| self.find_in(word.as_ref(), &self.folder, language);
            return self.chosen.iter().map(find).collect();
        }
        let solver = problem.and_then(|problem| problem.solvers().first()).context(
            "no strategy was given; name a program with -s or --cmd, set `strategy` in config.toml, or use --problem surveillance",
        )?;
        Ok(vec![Strategy::built_in(*solver)])
    }

    /// Lists the settings' strategies, the built-in problem's if none of those should pass, and the package's solutions.
    pub fn all(&self, problem: &Problem) -> anyhow::Result<Chosen> {
        // A chosen path that is also defined under a name runs once, with what is expected of it there.
        let is_defined = |word: &&String| {
            let is_its = |kind: &Kind| matches!(kind, Kind::Program(origin) if origin.path() == Some(&self.folder.join(word)));
            !self.defined.contains_key(*word) && self.listed.iter().any(|name| is_its(&self.defined[name]))
        };
        let others = self.listed.iter().filter(|name| !self.chosen.contains(name));
        let names = self.chosen.iter().filter(|word| !is_defined(word)).chain(others);
        let find = |name: &String| self.find_in(name.as_ref(), &self.folder, None);
        let mut all: Vec<Strategy> = names.map(find).collect::<anyhow::Result<_>>()?;
        if all.iter().all(|strategy| self.expected(&strategy.name) != Verdict::Accepted) {
            all.splice(..0, problem.built_in.map(|problem| Strategy::built_in(problem.solvers()[0])));
        }
        let solutions = Chosen::solutions(problem, |_| true);
        Ok(Chosen { strategies: [all, solutions.strategies].concat(), ..solutions })
    }

    /// Lists the strategies that should pass, whose outputs can be answers.
    pub fn references(&self, problem: &Problem) -> anyhow::Result<Vec<Strategy>> {
        let mut all = self.all(problem)?.strategies;
        all.retain(|strategy| self.expected(&strategy.name) == Verdict::Accepted);
        ensure!(
            !all.is_empty(),
            "no strategy that should pass is there to give the answers; set `strategy` in config.toml"
        );
        Ok(all)
    }

    pub fn expected(&self, name: &str) -> Verdict {
        self.expected.get(name).copied().unwrap_or(Verdict::Accepted)
    }

    /// Tries the settings' names, the built-in names, and then a path.
    pub fn find(&self, word: &Path, language: Option<&str>) -> anyhow::Result<Strategy> {
        self.find_in(word, Path::new(""), language)
    }

    fn find_in(&self, word: &Path, folder: &Path, language: Option<&str>) -> anyhow::Result<Strategy> {
        let name = readable(word.as_os_str().as_encoded_bytes()).into_owned();
        let path = folder.join(word);
        let kind = if let Some(kind) = self.defined.get(&name) {
            match (kind.clone(), language) {
                (Kind::Program(Origin::Path { path, arguments, .. }), Some(name)) => {
                    Kind::Program(Origin::Path { path, language: Some(name.to_owned()), arguments })
                }
                (kind, _) => kind,
            }
        } else if let Ok(solver) = built_in(&name) {
            Kind::BuiltIn(solver)
        } else if !name.is_empty() && path.exists() {
            Kind::Program(Origin::at(path, language.map(str::to_owned)))
        } else if name.contains(['.', '/']) {
            bail!("there is no file or folder at {}; to run a command line, use --cmd", path.display());
        } else {
            let names = self.defined.keys().map(String::as_str).chain(solvers().map(|solver| solver.name));
            bail!("`{name}` is neither a strategy's name nor a file; {}", did_you_mean(&name, names));
        };
        Ok(Strategy { name, kind })
    }

    /// Makes a strategy of a folder or an archive of ready outputs.
    pub fn outputs(path: &Path) -> anyhow::Result<Strategy> {
        let is_unpacked =
            |bundle: &Bundle| bundle.files.iter().any(|file| archive_stem(&file.name).is_none());
        let bundle = Bundle::gather(Entry::all_in(path)?, MAX_ENTRIES, &is_unpacked);
        let bundle = bundle.map_err(|error| anyhow!("{}: {error}", path.display()))?;
        let name = readable(path.as_os_str().as_encoded_bytes()).into_owned();
        Ok(Strategy { name, kind: Kind::Outputs(bundle.into()) })
    }

    /// Makes a strategy of a command line, which runs in the current folder.
    pub fn command(text: &str) -> anyhow::Result<Strategy> {
        let words: Words = text.parse().map_err(|cause: String| anyhow!(cause))?;
        let is_bare = |sign: &&str| {
            text.split(' ').any(|word| word == *sign) && words.0.iter().any(|word| word == sign)
        };
        if let Some(sign) = shell::OPERATORS.into_iter().find(is_bare) {
            bail!("`{sign}` means nothing without a shell; use --cmd \"sh -c '...'\", or put it in quotes");
        }
        Ok(Strategy { name: text.to_owned(), kind: command(words, Path::new(""))? })
    }
}

fn kind_of(table: StrategyTable, folder: &Path, languages: &Languages) -> anyhow::Result<Kind> {
    if let Some(language) = &table.language {
        ensure!(table.source.is_some(), "`language` goes with `source`");
        languages.named(language)?;
    }
    ensure!(table.args.is_none() || table.source.is_some(), "`args` goes with `source`");
    match (table.source, table.command, table.builtin) {
        (Some(path), None, None) => {
            let arguments = table.args.unwrap_or_default().0;
            Ok(Kind::Program(Origin::Path { path: folder.join(path), language: table.language, arguments }))
        }
        (None, Some(words), None) => command(words, folder),
        (None, None, Some(name)) => built_in(&name).map(Kind::BuiltIn),
        _ => bail!("it needs exactly one of `source`, `command` and `builtin`"),
    }
}

fn command(Words(words): Words, folder: &Path) -> anyhow::Result<Kind> {
    ensure!(!words.is_empty(), "the command is empty; give a program and its arguments");
    Ok(Kind::Program(Origin::Command { words, folder: Path::new(".").join(folder) }))
}

fn solvers<'a>() -> impl Iterator<Item = &'a Solver> {
    BUILT_IN_PROBLEMS.into_iter().flat_map(|problem| -> &[Solver] { problem.solvers() })
}

fn built_in(name: &str) -> anyhow::Result<Solver> {
    let nearest = || did_you_mean(name, solvers().map(|solver| solver.name));
    let found = solvers().find(|solver| solver.name == name).copied();
    found.ok_or_else(|| anyhow!("`{name}` is not a built-in strategy; {}", nearest()))
}
