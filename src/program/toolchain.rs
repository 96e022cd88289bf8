//! Finds a language's tools, and turns its templates into commands.

use std::ffi::OsString;
use std::path::Path;

use anyhow::anyhow;

use super::tool::{Tool, Tools, unversioned_name};
use crate::language::{Language, Template, Values, fill_in};
use crate::model::{RunError, Stop};
use crate::problem::Problem;
use crate::process::Command;

/// Each row names a tool and a fallback for a machine that lacks it.
#[rustfmt::skip]
const FALLBACKS: &[(&str, &str)] = &[
    ("gcc", "cc"), ("gcc", "clang"), ("g++", "c++"), ("g++", "clang++"), ("node", "nodejs"), ("pypy2", "pypy"),
    ("pypy2", "python2"), ("checktestdata", "pyctd"), ("viva", "viva.sh"),
];

pub struct Toolchain<'a> {
    pub language: &'a Language,
    /// Each tool has the name that the language gives it. The main tool comes first.
    pub tools: Vec<(&'a str, Tool)>,
}

impl<'a> Toolchain<'a> {
    /// Finds a language's tools. A tool's relative path starts from `folder`.
    pub fn find(
        language: &'a Language,
        finder: &Tools,
        folder: &Path,
        stop: Stop<'_>,
    ) -> Result<Self, RunError> {
        let mut tools: Vec<(&str, Tool)> = Vec::new();
        let names = [language.tool.as_deref(), language.compile.program(), language.run.program()];
        for name in names.into_iter().flatten() {
            // The `java` beside `javac` is the one that can run its classes.
            let main = tools.first().and_then(|(_, main)| main.path.canonicalize().ok());
            let beside = main.map(|main| main.with_file_name(name));
            let wanted =
                beside.filter(|path| name == "java" && path.is_file()).map_or(name.into(), OsString::from);
            let missing = || {
                let install = language.install.as_deref().unwrap_or("it");
                let section = format!("[languages.{}]", language.name);
                anyhow!("`{name}` was not found; install {install}, or change {section} in config.toml")
            };
            let fallbacks =
                FALLBACKS.iter().filter(|(usual, _)| *usual == name).map(|(_, other)| other.into());
            let mut candidates = [wanted].into_iter().chain(fallbacks);
            let found = candidates.find_map(|name| finder.find(&name, folder, stop).transpose());
            tools.push((name, found.ok_or_else(missing)??));
        }
        Ok(Self { language, tools })
    }

    /// Returns the name of the main tool, without its folder and its version.
    pub fn family(&self) -> Option<&str> {
        self.tools.first().map(|(_, tool)| unversioned_name(&tool.path))
    }

    pub fn command(&self, template: &Template, mut values: Values, confined: bool) -> Command {
        let path_of = |name: &str| {
            self.tools.iter().find(|tool| tool.0 == name).map(|(_, tool)| tool.path.clone().into())
        };
        values.push(("{tool}", self.language.tool.as_deref().and_then(path_of).into_iter().collect()));
        values.push(("{flags}", self.language.flags.0.iter().map(Into::into).collect()));
        let mut words = template.fill(&values);
        if let Some(program) = template.program().and_then(path_of) {
            words[0] = program;
        }
        let mut command = command_using(words, self.tools.iter().map(|(_, tool)| tool), confined);
        let variables = self.language.env.iter().map(|(name, value)| (name.into(), fill_in(value, &values)));
        command.env.extend(variables);
        command
    }
}

/// Returns a function that says why one of a package's programs cannot be built on this machine, if it cannot.
pub fn missing_toolchains(problem: &Problem) -> impl FnMut(&Path) -> Option<String> {
    let (tools, mut known) = (Tools::new(), std::collections::BTreeMap::new());
    move |program| {
        let name = problem.conventions()?.declared(program)?.language.as_deref()?;
        let look = || match problem.languages.named(name) {
            Err(_) => Some(format!(
                "docket does not know {name}; describe it under [languages.{name}] in config.toml"
            )),
            Ok(language) => {
                let install = language.install.as_deref().unwrap_or("it");
                let found = Toolchain::find(language, &tools, &problem.languages.folder, &|| false);
                found.is_err().then(|| format!("{name} is not installed; install {install}"))
            }
        };
        known.entry(name).or_insert_with(look).clone()
    }
}

/// Returns a command that can read these tools, and find them by name, in the sandbox too.
pub fn command_using<'a>(
    words: Vec<OsString>,
    tools: impl Iterator<Item = &'a Tool> + Clone,
    confined: bool,
) -> Command {
    let mut command = Command { words, ..Command::default() };
    if confined {
        command.readable = tools.clone().flat_map(|tool| &tool.files).map(Into::into).collect();
        let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new);
        let folders = tools.filter_map(|tool| tool.path.parent()).chain(system).map(Path::as_os_str);
        command.env.push(("PATH".into(), folders.collect::<Vec<_>>().join(":".as_ref())));
        // Some of conda's tools are scripts that find the real program through this.
        command.env.extend(std::env::var_os("CONDA_PREFIX").map(|prefix| ("CONDA_PREFIX".into(), prefix)));
    }
    command
}
