//! Finds compilers and interpreters.
//!
//! What is on the `PATH` is often a shim of pyenv, nvm or rustup. It would add its own time to every
//! run, and it cannot work in the sandbox, so it is asked once where the real program is.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::stamp::FileStamp;
use crate::model::{MIB, RunError, SharedSort, Stop, readable};
use crate::process::{Bounds, Command, Ending, FOLDER_BYTES, Job, Launchers};

/// The parts of an installation that its programs read. Never the whole folder: it may be a home or a project.
const PARTS: &[&str] = &["bin", "lib", "lib64", "libexec", "include"];

/// How a family of tools tells where it is installed.
struct Family {
    /// Without any version at the end.
    names: &'static [&'static str],
    question: &'static [&'static str],
    answer: Answer,
    /// Beside [`PARTS`].
    parts: &'static [&'static str],
}

enum Answer {
    /// The real program, and then any installation folders.
    Program,
    /// The installation folder, after this text.
    Folder(&'static str),
}

const PYTHON_QUESTION: &str =
    "import sys; print('\\n'.join([sys.executable, sys.prefix, getattr(sys, 'base_prefix', sys.prefix)]))";
const JAVA_PARTS: &[&str] = &["conf", "release"];

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family { names: &["python", "pypy"], question: &["-E", "-c", PYTHON_QUESTION], answer: Answer::Program, parts: &["pyvenv.cfg"] },
    Family { names: &["node", "nodejs"], question: &["-p", "process.execPath"], answer: Answer::Program, parts: &[] },
    Family { names: &["rustc"], question: &["--print", "sysroot"], answer: Answer::Folder(""), parts: &[] },
    Family { names: &["go"], question: &["env", "GOROOT"], answer: Answer::Folder(""), parts: &["src", "pkg", "VERSION", "go.env"] },
    Family { names: &["java"], question: &["-XshowSettings:properties", "-version"], answer: Answer::Folder("java.home = "), parts: JAVA_PARTS },
    Family { names: &["javac"], question: &["-J-XshowSettings:properties", "-version"], answer: Answer::Folder("java.home = "), parts: JAVA_PARTS },
    Family { names: &["kotlinc"], question: &[], answer: Answer::Program, parts: &["build.txt"] },
    Family { names: &["gcc", "g++", "cc", "c++", "clang", "clang++"], question: &[], answer: Answer::Program, parts: &[] },
];

#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    /// What it must be able to read, as canonical paths.
    pub files: Vec<PathBuf>,
}

impl Tool {
    /// Any executable, with no installation around it.
    pub fn lone(path: PathBuf) -> Self {
        Self { files: path.canonicalize().into_iter().collect(), path }
    }

    /// A tool that must not be run to ask where it is, so its own place is all there is to go by.
    pub fn unasked(path: PathBuf) -> Self {
        match family_of(&path) {
            Some((family, _)) => Self::installed(path, Vec::new(), family),
            None => Self::lone(path),
        }
    }

    fn installed(program: PathBuf, mut roots: Vec<PathBuf>, family: &Family) -> Self {
        let mut tool = Self::lone(program);
        let folders = tool.files.iter().chain([&tool.path]).filter_map(|path| path.parent());
        roots.extend(
            folders
                .filter(|folder| folder.ends_with("bin"))
                .filter_map(|bin| bin.parent().map(Path::to_owned)),
        );
        let parts =
            roots.iter().flat_map(|root| PARTS.iter().chain(family.parts).map(|part| root.join(part)));
        tool.files.extend(parts.filter_map(|part| part.canonicalize().ok()));
        tool.files.order();
        tool.files.dedup();
        tool
    }

    /// Changes when the tool is upgraded.
    pub fn identity(&self) -> Option<FileStamp> {
        self.path.canonicalize().ok().map(FileStamp::of)
    }
}

/// Asking a shim can take longer than judging a suite, so it is done once in a process.
static FOUND: Mutex<BTreeMap<PathBuf, Tool>> = Mutex::new(BTreeMap::new());

pub struct Tools {
    /// Shims are the user's own programs, so they run outside the sandbox.
    launchers: Launchers,
}

impl Tools {
    pub fn new() -> Self {
        Self { launchers: Launchers::unconfined() }
    }

    /// Finds a tool that the user vouches for, since it may be run outside the sandbox to ask where it is.
    pub fn find(&self, name: &OsStr, folder: &Path, stop: Stop<'_>) -> Result<Option<Tool>, RunError> {
        let Some(path) = locate(name, folder) else { return Ok(None) };
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        if !found.contains_key(&path) {
            found.insert(path.clone(), self.resolve(&path, stop)?);
        }
        Ok(found.get(&path).cloned())
    }

    fn resolve(&self, path: &Path, stop: Stop<'_>) -> Result<Tool, RunError> {
        let Some((family, bare)) = family_of(path) else { return Ok(Tool::lone(path.into())) };
        let (mut program, mut roots) = (path.to_owned(), Vec::new());
        // A real Python is asked too, since only it knows whether it is in a virtual environment.
        if !family.question.is_empty() && (family.question.contains(&PYTHON_QUESTION) || !is_real(path)) {
            let said = self.ask(path, family.question, stop)?;
            let prefix = if let Answer::Folder(prefix) = family.answer { prefix } else { "" };
            let paths = said.lines().filter_map(|line| line.trim().strip_prefix(prefix)).map(PathBuf::from);
            roots = paths.filter(|path| path.is_absolute()).collect();
            let real = match family.answer {
                Answer::Program => roots.first().cloned(),
                Answer::Folder(_) => roots.first().map(|root| root.join("bin").join(bare)),
            };
            program = real.filter(|real| real.is_file()).unwrap_or(program);
        }
        Ok(Tool::installed(program, roots, family))
    }

    /// The first thing that looks like a version, in whichever way the tool can be made to print one.
    pub fn version(&self, tool: &Tool) -> Option<String> {
        let said = ["--version", "-version", "version"]
            .iter()
            .find_map(|flag| self.ask(&tool.path, &[flag], &|| false).ok())?;
        let numbers =
            said.split(|c: char| !c.is_ascii_digit() && c != '.').map(|word| word.trim_matches('.'));
        numbers.into_iter().find(|word| word.contains('.')).map(str::to_owned)
    }

    /// What a tool prints, on both streams, when it is run with these arguments.
    fn ask(&self, tool: &Path, arguments: &[&str], stop: Stop<'_>) -> Result<String, RunError> {
        let words = [tool.into()].into_iter().chain(arguments.iter().map(OsString::from)).collect();
        // Shims choose a version by the current folder.
        let command =
            Command { words, folder: std::env::current_dir().ok().map(Into::into), ..Command::default() };
        let time = Duration::from_secs(30);
        let bounds = Bounds { cpu: time, wall: time, memory: 2048 * MIB, output: MIB, files: FOLDER_BYTES };
        let finished = self.launchers.run(Job::new(&command, bounds), stop)?;
        let output = finished.output.bytes().context("cannot read a tool's output")?;
        let said = format!("{}\n{}", readable(&output), readable(&finished.exit.stderr));
        match finished.exit.ending {
            Ending::Exited(0) => Ok(said),
            _ => Err(anyhow!(
                "{} does not work; fix or reinstall it. It said:\n{}",
                tool.display(),
                said.trim()
            )
            .into()),
        }
    }
}

/// Looks for an executable on the `PATH`, or in `folder` for a name with a slash.
pub fn locate(name: &OsStr, folder: &Path) -> Option<PathBuf> {
    let mut found = which::which_in_all(name, std::env::var_os("PATH"), folder).ok()?;
    // ccache stands in for compilers, needs the home folder, and would repeat docket's own cache.
    std::path::absolute(found.find(|path| !path.canonicalize().is_ok_and(|path| path.ends_with("ccache")))?)
        .ok()
}

/// Also gives the name without its version.
fn family_of(path: &Path) -> Option<(&'static Family, &'static str)> {
    let bare =
        path.file_name()?.to_str()?.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    FAMILIES.iter().find_map(|family| Some((family, *family.names.iter().find(|name| **name == bare)?)))
}

/// A shim is a script, or a link to a program of another name.
fn is_real(path: &Path) -> bool {
    let mut magic = [0; 4];
    let is_native = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && &magic == b"\x7fELF";
    is_native && path.canonicalize().is_ok_and(|real| real.file_name() == path.file_name())
}
