//! The settings as another machine needs them: two small files, and the files that those name.

use std::path::{Path, PathBuf};

use anyhow::Context;
use toml::{Table, Value};

use super::{Cases, Check, DEFAULT_CASES, DEFAULT_FILE, Settings, file};
use crate::check::named_file;
use crate::problem::Leniency;
use crate::suite::{Layout, Selection};

const OPTIONS: &str = "options.toml";

pub struct Portable {
    /// Each with its name.
    pub texts: [(&'static str, String); 2],
    /// Files and folders, each after its place beside the texts. The cases go in [`DEFAULT_CASES`].
    pub files: Vec<(PathBuf, PathBuf)>,
    /// The settings' changes to the languages.
    pub languages: String,
}

impl Portable {
    /// From the folder in which all of it has been put.
    pub fn load(folder: &Path) -> anyhow::Result<Settings> {
        Settings::load(Some(&folder.join(DEFAULT_FILE)), file::read(&folder.join(OPTIONS))?, Cases::At(None))
    }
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
            ("cases", Some(DEFAULT_CASES.into())),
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
        let languages = settings.get("languages").map(Value::to_string).unwrap_or_default();
        let texts =
            [(DEFAULT_FILE, settings.to_string()), (OPTIONS, of_leniency(self.check.overrides).to_string())];
        Ok(Portable { texts, files, languages })
    }

    fn portable_check(&self, files: &mut Vec<(PathBuf, PathBuf)>) -> anyhow::Result<Table> {
        let Check {
            rule, leniency, checkers, interactor, protocol, arguments, arguments_folder, limits, ..
        } = &self.check;
        let mut bring = |folder: &str, path: &Path| {
            let place = Path::new(folder).join(path.file_name().unwrap_or("program".as_ref()));
            files.push((place.clone(), path.into()));
            text_of(&place)
        };
        let argument = |(index, word): (usize, &String)| {
            named_file(arguments_folder, word)
                .map_or(word.clone(), |path| bring(&format!("arguments/{index}"), &path))
        };
        let arguments: Vec<String> = arguments.iter().enumerate().map(argument).collect();
        let arguments = shlex::try_join(arguments.iter().map(String::as_str)).context("--checker-args")?;
        let mut check = of_leniency(*leniency);
        check.extend(table([
            ("checker_args", Some(arguments.into())),
            ("checker_time_limit", Some(limits.time.as_secs_f64().into())),
        ]));
        if !self.package.as_ref().is_some_and(|packaged| packaged.checks) {
            let mut program = |role: &str, path: &PathBuf| {
                let ((beside, above), inner) = (self.languages.headers_of(path), format!("{role}/source"));
                beside.iter().for_each(|header| drop(bring(&inner, header)));
                above.inspect(|header| drop(bring(role, header)));
                bring(&inner, path).into()
            };
            check.extend(table([
                ("compare", Some(rule.mode.name().into())),
                ("protocol", Some(protocol.name().into())),
                ("checker", checkers.first().map(|path| program("checker", path))),
                ("interactor", interactor.as_ref().map(|path| program("interactor", path))),
            ]));
        }
        Ok(check)
    }
}

fn of_leniency(Leniency { ignore_case, absolute, relative }: Leniency) -> Table {
    table([
        ("ignore_case", Some(ignore_case.into())),
        ("abs_tolerance", absolute.map(|error| error.0.into())),
        ("rel_tolerance", relative.map(|error| error.0.into())),
    ])
}

fn table<const N: usize>(entries: [(&str, Option<Value>); N]) -> Table {
    let mut table = Table::new();
    table.extend(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    table
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
