//! The settings as another machine needs them: one `config.toml`, with the options folded in, and the files that it names.

use std::path::{Path, PathBuf};

use anyhow::Context;
use toml::{Table, Value};

use super::{Check, DEFAULT_CASES, Settings, file};
use crate::check::named_file;
use crate::suite::{Layout, Selection};

pub struct Portable {
    pub text: String,
    /// Files and folders, each with its place beside the text. The cases go in [`Portable::CASES`].
    pub files: Vec<(PathBuf, PathBuf)>,
}

impl Portable {
    pub const CASES: &str = DEFAULT_CASES;
}

impl Settings {
    /// Has all that a submission's result hangs on.
    pub fn portable(&self) -> anyhow::Result<Portable> {
        let Selection { layout, filter, groups, .. } = &self.selection;
        let mut files = Vec::new();
        let mut settings = self.file.as_deref().map(file::read::<Table>).transpose()?.unwrap_or_default();
        settings.retain(|key, _| key == "languages" || (key == "groups" && !groups.is_empty()));
        let limits = table([
            ("time", Some(self.limits.time.as_secs_f64().into())),
            ("memory", Some(format!("{}B", self.limits.memory).into())),
            ("output", self.limits.output.map(|bytes| format!("{bytes}B").into())),
        ]);
        let layout = match layout {
            Layout::Known => None,
            Layout::Given([input, answer]) => Some(
                table([("input", Some(input.as_str().into())), ("answer", Some(answer.as_str().into()))])
                    .into(),
            ),
        };
        // Programs can only name these in full, so every machine must have them in the same place.
        let shared = self.sandbox_read.iter().flat_map(std::path::absolute).map(|path| text_of(&path));
        settings.extend(table([
            ("cases", Some(Portable::CASES.into())),
            ("problem", self.problem_of_cases.map(|problem| problem.name().into())),
            ("filter", Some(Vec::from_iter(filter.globs()).into())),
            ("raw_input", Some(self.raw_input.into())),
            ("sanitize", Some(self.sanitize.into())),
            (
                "file_io",
                self.file_io.as_ref().map(|files| format!("{}:{}", files.input, files.output).into()),
            ),
            ("sandbox_read", Some(Vec::from_iter(shared).into())),
            ("layout", layout),
            ("limits", Some(limits.into())),
            ("check", Some(self.portable_check(&mut files)?.into())),
        ]));
        Ok(Portable { text: settings.to_string(), files })
    }

    fn portable_check(&self, files: &mut Vec<(PathBuf, PathBuf)>) -> anyhow::Result<Table> {
        let Check {
            rule, leniency: (ignore_case, [absolute, relative]), checkers, interactor, protocol, ..
        } = &self.check;
        let Check { arguments, arguments_folder, limits, .. } = &self.check;
        let mut bring = |folder: &str, program: &Path, beside: Vec<PathBuf>| {
            let place = |path: &Path| Path::new(folder).join(path.file_name().unwrap_or("program".as_ref()));
            files.extend(beside.into_iter().chain([program.into()]).map(|path| (place(&path), path)));
            text_of(&place(program))
        };
        let arguments =
            arguments.iter().enumerate().map(|(index, word)| match named_file(arguments_folder, word) {
                Some(path) => bring(&format!("arguments/{index}"), &path, Vec::new()),
                None => word.clone(),
            });
        let arguments: Vec<String> = arguments.collect();
        let arguments = shlex::try_join(arguments.iter().map(String::as_str)).context("--checker-args")?;
        let mut check = table([
            ("ignore_case", Some((*ignore_case).into())),
            ("abs_tolerance", absolute.map(|error| error.0.into())),
            ("rel_tolerance", relative.map(|error| error.0.into())),
            ("checker_args", Some(arguments.into())),
            ("checker_time_limit", Some(limits.time.as_secs_f64().into())),
        ]);
        if !self.package.as_ref().is_some_and(|packaged| packaged.checks) {
            let mut program =
                |role, path: &PathBuf| bring(role, path, self.languages.headers_of(path)).into();
            check.extend(table([
                ("compare", Some(rule.mode().name().into())),
                ("protocol", Some(protocol.name().into())),
                ("checker", checkers.first().map(|path| program("checker", path))),
                ("interactor", interactor.as_ref().map(|path| program("interactor", path))),
            ]));
        }
        Ok(check)
    }
}

fn table<const N: usize>(entries: [(&str, Option<Value>); N]) -> Table {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
