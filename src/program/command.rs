//! Makes commands of the programs that need no build: executables and command lines.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Builder;
use super::tool::{self, Tool};
use super::toolchain::command_using;
use crate::model::{RunError, Stop};
use crate::process::Command;

/// A command may name scripts with these extensions, beside the sources of docket's own languages.
const SCRIPT_EXTENSIONS: [&str; 9] = ["awk", "bash", "jar", "lua", "php", "pl", "rb", "sed", "sh"];

impl Builder<'_> {
    pub(super) fn executable(&self, path: PathBuf) -> anyhow::Result<Command> {
        let tool = tool::locate(path.as_os_str(), Path::new("/")).map(Tool::standalone).with_context(|| {
            let path = path.display();
            format!("{path} is neither executable nor in a language that docket knows; use `chmod +x`, or --language")
        })?;
        Ok(command_using(vec![tool.path.clone().into()], [&tool].into_iter(), self.is_confined()))
    }

    pub(super) fn command_line(
        &self,
        words: &[String],
        folder: &Path,
        stop: Stop<'_>,
    ) -> Result<Command, RunError> {
        let folder = folder.canonicalize().with_context(|| format!("cannot work in {}", folder.display()))?;
        let (name, arguments) = words.split_first().context("the command is empty")?;
        // A command that is given by its path may be the very program to confine, so it is not run here.
        let tool = if name.contains('/') {
            tool::locate(name.as_ref(), &folder).map(Tool::untrusted)
        } else {
            self.tools.find(name.as_ref(), &folder, stop)?
        };
        let tool = tool.with_context(|| {
            format!("`{name}` was not found, or is not executable; install it, or give its path")
        })?;
        let named_by = |word: &String| folder.join(word).canonicalize().ok().filter(|_| !word.is_empty());
        let argument = |word: &String| {
            let is_elsewhere = self.uses_files && !self.reader.is_file_io(word.trim_start_matches("./"));
            named_by(word).filter(|_| is_elsewhere).map_or(word.into(), OsString::from)
        };
        let words = [tool.path.clone().into()].into_iter().chain(arguments.iter().map(argument)).collect();

        let mut command = command_using(words, [&tool].into_iter(), self.is_confined());
        let scripts =
            arguments.iter().filter_map(named_by).filter(|file| file.is_file() && self.is_script(file));
        command.readable.extend(scripts.map(Into::into));
        command.folder = (!self.uses_files).then(|| folder.into());
        Ok(command)
    }

    fn is_script(&self, path: &Path) -> bool {
        self.languages.of_file(path).is_some()
            || path.extension().is_some_and(|ours| SCRIPT_EXTENSIONS.iter().any(|known| ours == *known))
    }
}
