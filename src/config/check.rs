//! How outputs are checked. The settings and the options fill the same table, which is then resolved.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{bail, ensure};
use serde::Deserialize;

use crate::check::{Jury, Protocol};
use crate::model::{Limits, Note, Time, Words};
use crate::problem::{Leniency, Mode, Rule, Tolerance};

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckTable {
    /// The built-in comparison.
    pub compare: Option<Mode>,
    /// The largest absolute or relative error that passes.
    pub tolerance: Option<Tolerance>,
    /// The largest absolute error.
    pub abs_tolerance: Option<Tolerance>,
    /// The largest relative error.
    pub rel_tolerance: Option<Tolerance>,
    /// Take capital and small ASCII letters as the same.
    pub ignore_case: bool,
    /// A program that judges each output.
    pub checker: Option<PathBuf>,
    /// A program that talks with the strategy and judges it.
    pub interactor: Option<PathBuf>,
    /// How the checker, the interactor and the validator are called.
    pub protocol: Option<Protocol>,
    /// More arguments for the checker, or the flags of the `kattis` comparison.
    pub checker_args: Option<Words>,
    /// For the checker or the interactor on one case.
    pub checker_time_limit: Option<Time>,
    /// A folder for what the strategy and the interactor said.
    pub transcript: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Check {
    pub rule: Rule,
    /// The `--ignore-case` and the tolerances that were asked for.
    pub(super) leniency: Leniency,
    /// Those of them that came as options, which outrank the flags of `--compare kattis`.
    pub(super) overrides: Leniency,
    /// Only a package has several.
    pub checkers: Vec<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub grader: Option<PathBuf>,
    /// The most times that a strategy is run on one case.
    pub passes: usize,
    pub protocol: Protocol,
    pub arguments: Vec<String>,
    /// What paths among the arguments are relative to.
    pub arguments_folder: PathBuf,
    /// Those of the problem's own programs.
    pub limits: Limits,
    /// The folder for transcripts.
    pub transcript: Option<PathBuf>,
    pub notes: Vec<Note>,
}

impl Check {
    /// The problem's own programs.
    pub fn jury(&self) -> impl Iterator<Item = &Path> + Clone {
        self.checkers.iter().chain(&self.interactor).chain(&self.grader).map(PathBuf::as_path)
    }

    /// Whether a strategy is told more as it goes, so that no one output is its answer.
    pub fn is_dialogue(&self) -> bool {
        self.interactor.is_some() || self.passes > 1
    }

    /// Paths in `file` are relative to `folder`.
    pub(super) fn new(file: CheckTable, folder: &Path, options: CheckTable) -> anyhow::Result<Self> {
        let path = |option: Option<PathBuf>, setting: Option<PathBuf>| {
            option.or(setting.map(|path| folder.join(path)))
        };
        // Options that choose the way to check replace the settings' way, and its arguments with it.
        let is_replaced =
            options.compare.is_some_and(|mode| Some(mode) != file.compare || file.checker.is_some());
        let checker = path(options.checker, file.checker.filter(|_| !is_replaced));
        let interactor = path(options.interactor, file.interactor);
        let arguments_folder = if options.checker_args.is_some() { Path::new("") } else { folder }.to_owned();
        let arguments =
            options.checker_args.or(file.checker_args.filter(|_| !is_replaced)).unwrap_or_default().0;
        let protocol = options.protocol.or(file.protocol).unwrap_or_default();
        let transcript = path(options.transcript, file.transcript);

        let mode = options.compare.or(file.compare).unwrap_or_default();
        // Any tolerance among the options replaces all those of the settings.
        let tolerances = |both: Option<Tolerance>, absolute: Option<_>, relative: Option<_>| {
            [absolute.or(both), relative.or(both)]
        };
        let given = tolerances(options.tolerance, options.abs_tolerance, options.rel_tolerance);
        let set = tolerances(file.tolerance, file.abs_tolerance, file.rel_tolerance);
        let [absolute, relative] = if given == [None; 2] { set } else { given };
        let has_checker = checker.is_some() || (interactor.is_some() && protocol == Protocol::Kattis);
        let leniency = Leniency { ignore_case: options.ignore_case || file.ignore_case, absolute, relative };
        let overrides = Leniency { ignore_case: options.ignore_case, absolute: given[0], relative: given[1] };
        let mut rule = Rule::plain(mode).forgiving(leniency);
        let mut notes = Vec::new();
        if has_checker && rule != Rule::plain(Mode::default()) {
            notes.push(Note::info(
                "the checker decides, so the way to compare, the tolerances and --ignore-case have no effect",
            ));
        } else if mode == Mode::Exact && rule != Rule::plain(mode) {
            notes.push(Note::info(
                "--compare exact compares bytes, so the tolerances and --ignore-case have no effect",
            ));
            rule = Rule::plain(mode);
        } else if !has_checker && mode == Mode::Kattis {
            rule = rule.with_kattis_flags(&arguments)?.forgiving(overrides);
        }
        if let Some(Tolerance(error)) =
            rule.largest_tolerance().filter(|error| error.0 >= 1.0 && !has_checker)
        {
            notes.push(Note::warning(format!(
                "a tolerance of {error} accepts numbers that are far off; six decimal places are 1e-6"
            )));
        }
        ensure!(
            has_checker || mode == Mode::Kattis || arguments.is_empty(),
            "--checker-args needs --checker or --compare kattis"
        );
        ensure!(transcript.is_none() || interactor.is_some(), "--transcript needs --interactor");
        match (protocol, &interactor, &checker) {
            (Protocol::Cms, Some(_), _) => bail!("--protocol cms has no interactors; use testlib or kattis"),
            (Protocol::Kattis, Some(_), Some(_)) => {
                bail!("under --protocol kattis the interactor is the checker; give only --interactor")
            }
            _ => {}
        }
        ensure_exists("checker", checker.as_deref())?;
        ensure_exists("interactor", interactor.as_deref())?;
        let time_limit =
            options.checker_time_limit.or(file.checker_time_limit).map_or(TIME_LIMIT, |time| time.0);
        Ok(Self {
            rule,
            leniency,
            overrides,
            checkers: checker.into_iter().collect(),
            interactor,
            grader: None,
            passes: 1,
            protocol,
            arguments,
            arguments_folder,
            limits: Jury::limits(time_limit),
            transcript,
            notes,
        })
    }
}

pub(super) fn ensure_exists(role: &str, program: Option<&Path>) -> anyhow::Result<()> {
    match program.filter(|path| !path.exists()) {
        Some(path) => bail!(
            "the {role} {} does not exist; give a source file, a folder or an executable",
            path.display()
        ),
        None => Ok(()),
    }
}
