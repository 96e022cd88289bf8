//! Lays `[check]` and its options over a problem's own way to check.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, bail, ensure};
use serde::Deserialize;

use super::{Layers, List};
use crate::model::{Limits, Note, Time, Words};
use crate::problem::{
    Arguments, CaseSpec, Check, CheckerArgument, CheckerScore, Leniency, Mode, Pattern, Problem, Protocol,
    Rule, Tolerance,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckTable {
    /// This built-in comparison decides where there is no checker.
    pub compare: Option<Mode>,
    /// A number passes if its absolute or relative error is at most this.
    pub tolerance: Option<Tolerance>,
    /// A number passes if its absolute error is at most this.
    pub abs_tolerance: Option<Tolerance>,
    /// A number passes if its relative error is at most this.
    pub rel_tolerance: Option<Tolerance>,
    /// Take capital and small ASCII letters as the same.
    pub ignore_case: bool,
    /// Cut what these regular expressions match from each line of the answer and the output.
    pub ignore: List,
    /// The checker is a program that judges each output.
    pub checker: Option<PathBuf>,
    /// The interactor is a program that talks with the strategy and judges it.
    pub interactor: Option<PathBuf>,
    /// The protocol says how the checker, the interactor and the validator are called.
    pub protocol: Option<Protocol>,
    /// The checker gets these arguments too. Without a checker, they are the flags of the `kattis` comparison.
    pub checker_args: Option<Words>,
    /// The checker or the interactor may take this long on one case.
    pub checker_time_limit: Option<Time>,
    /// This line for `sh` runs unit tests in a copy of each program. It writes JUnit XML to `$REPORT`, or prints TAP.
    pub unit_tests: Option<String>,
    /// The unit tests that this solution passes are the cases. The default is the first `strategy`.
    pub model: Option<PathBuf>,
    /// This folder gets a record of what the strategy and the interactor said.
    pub transcript: Option<PathBuf>,
}

impl CheckTable {
    fn leniency(&self) -> Leniency {
        let (absolute, relative) =
            (self.abs_tolerance.or(self.tolerance), self.rel_tolerance.or(self.tolerance));
        Leniency { ignore_case: self.ignore_case, absolute, relative }
    }

    fn replaces(&self, own: &Check) -> bool {
        let has_programs = !own.checkers.is_empty() || own.interactor.is_some();
        self.checker.is_some()
            || self.interactor.is_some()
            || self.compare.is_some_and(|mode| has_programs || mode != own.rule.mode)
    }
}

impl Layers<'_> {
    pub fn with_check(self, mut problem: Problem) -> anyhow::Result<Problem> {
        let (file, options, own) = (&self.file.check, &self.options.check, &problem.check);
        let is_own = problem.package.is_some() && !file.replaces(own) && !options.replaces(own);
        let file_mode = file.compare.or(is_own.then_some(own.rule.mode));
        // Options that choose the way to check replace the file's way, and its arguments with it.
        let is_file_replaced =
            options.compare.is_some_and(|mode| Some(mode) != file_mode || file.checker.is_some());
        let (words, folder) = match &options.checker_args {
            Some(words) => (words.0.clone(), Path::new("")),
            None => {
                (file.checker_args.clone().filter(|_| !is_file_replaced).unwrap_or_default().0, self.folder)
            }
        };
        let checker = self
            .path(|table| &table.check.checker)
            .filter(|_| options.checker.is_some() || !is_file_replaced);
        let given = Check {
            checkers: Vec::from_iter(checker),
            interactor: self.path(|table| &table.check.interactor),
            protocol: options.protocol.or(file.protocol).unwrap_or_default(),
            values: None,
            passes: 1,
            names_pipes: false,
            answers_are_outputs: true,
            ..own.clone()
        };
        let check = if is_own { own.clone() } else { given };
        let rule =
            self.rule(&check, options.compare.or(file_mode).unwrap_or_default(), &words, &mut problem.notes)?;
        self.ensure_usable(&check)?;
        let time =
            options.checker_time_limit.or(file.checker_time_limit).map_or(check.limits.time, |time| time.0);
        let arguments = words.into_iter().map(|word| argument(word, folder)).collect();
        let patterns =
            |List(texts): &List| texts.iter().map(|text| text.parse().map_err(Error::msg)).collect();
        let ignore: Vec<Pattern> = if options.ignore.0.is_empty() {
            self.in_file(patterns(&file.ignore))?
        } else {
            patterns(&options.ignore)?
        };
        problem.check = Check { rule, ignore, arguments, limits: Limits { time, ..check.limits }, ..check };
        if problem.package.is_some() && !is_own {
            problem.notes.push(Note::info(
                "outputs are checked as the options or config.toml say, and not in the package's own way",
            ));
        }
        self.fit_cases(&mut problem, is_own)?;
        Ok(problem)
    }

    fn lenient(self, rule: Rule) -> Rule {
        rule.with_leniency(self.file.check.leniency()).with_leniency(self.options.check.leniency())
    }

    fn rule(
        self,
        check: &Check,
        mode: Mode,
        arguments: &[String],
        notes: &mut Vec<Note>,
    ) -> anyhow::Result<Rule> {
        let mut rule = self.lenient(Rule::plain(mode));
        if !check.checkers.is_empty() || (check.interactor.is_some() && check.protocol == Protocol::Kattis) {
            let note =
                "the checker decides, so the way to compare, the tolerances and --ignore-case have no effect";
            notes.extend((rule != Rule::plain(Mode::default())).then(|| Note::info(note)));
            return Ok(rule);
        }
        ensure!(
            mode == Mode::Kattis || arguments.is_empty(),
            "--checker-args needs --checker or --compare kattis"
        );
        if mode == Mode::Exact && rule != Rule::plain(mode) {
            notes.push(Note::info(
                "--compare exact compares bytes, so the tolerances and --ignore-case have no effect",
            ));
            rule = Rule::plain(mode);
        } else if mode == Mode::Kattis {
            rule = rule.with_kattis_flags(arguments)?.with_leniency(self.options.check.leniency());
        }
        if let Some(Tolerance(error)) = rule.largest_tolerance().filter(|error| error.0 >= 1.0) {
            notes.push(Note::warning(format!(
                "a tolerance of {error} accepts numbers that are far off; six decimal places are 1e-6"
            )));
        }
        Ok(rule)
    }

    fn ensure_usable(self, Check { checkers, interactor, protocol, .. }: &Check) -> anyhow::Result<()> {
        ensure!(
            self.path(|table| &table.check.transcript).is_none() || interactor.is_some(),
            "--transcript needs --interactor"
        );
        match (protocol, interactor, &checkers[..]) {
            (Protocol::Kattis, Some(_), [_, ..]) => {
                bail!("under --protocol kattis the interactor is the checker; give only --interactor")
            }
            _ => ensure_exist("checker", checkers).and_then(|()| ensure_exist("interactor", interactor)),
        }
    }

    /// A case's own arguments are for the package's own checker, or are the flags of its comparison if it has none.
    fn fit_cases(
        self,
        Problem { cases, package, check, .. }: &mut Problem,
        is_own: bool,
    ) -> anyhow::Result<()> {
        let has_checker = !check.checkers.is_empty() || check.interactor.is_some();
        let listed =
            cases.list.iter_mut().flat_map(|list| &mut list.cases).map(|case| (&case.name, &mut case.spec));
        let examples = package.iter_mut().flat_map(|package| &mut package.examples);
        for (name, spec) in listed.chain(examples.map(|example| (&example.name, &mut example.spec))) {
            let (CaseSpec { checker_args, only_checker, rule, checker_score, .. }, shown) =
                (Arc::make_mut(spec), cases.path.display());
            if !is_own && matches!(checker_score, CheckerScore::OutOf(_)) {
                *checker_score = CheckerScore::Share;
            }
            if !is_own || !check.arguments.is_empty() {
                (*checker_args, *only_checker) = (Arguments::default(), None);
            } else if !has_checker {
                let flagged = Rule::plain(check.rule.mode).with_kattis_flags(&checker_args.for_all);
                *rule =
                    Some(self.lenient(
                        flagged.with_context(|| format!("{shown}: the validator's flags for {name}"))?,
                    ));
            }
            ensure!(
                *checker_score != CheckerScore::Unbounded { is_required: true } || (is_own && has_checker),
                "{shown}: {name} has no maximum score, so it needs the package's output validator to give it one"
            );
        }
        Ok(())
    }
}

fn argument(word: String, folder: &Path) -> CheckerArgument {
    let file =
        folder.join(&word).canonicalize().ok().filter(|path| path.is_file() && word.contains(['.', '/']));
    CheckerArgument { word, file }
}

pub fn ensure_exist<'a>(role: &str, programs: impl IntoIterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
    match programs.into_iter().find(|path| !path.exists()) {
        Some(path) => bail!(
            "the {role} {} does not exist; give a source file, a folder or an executable",
            path.display()
        ),
        None => Ok(()),
    }
}
