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

use super::files::ELF_MAGIC;
use super::stamp::FileStamp;
use crate::model::{MIB, RunError, SharedSort, Stop, readable};
use crate::process::{Bounds, Command, Ending, FOLDER_BYTES, Job, Launchers};

/// A tool reads these parts of its installation. The whole folder is never shared: it may be a home or a project.
const PARTS: &[&str] = &["bin", "lib", "lib64", "libexec", "include"];

/// A family describes how to ask related tools where they are installed.
struct Family {
    /// The names have no version at the end.
    names: &'static [&'static str],
    query: &'static [&'static str],
    reply: Reply,
    /// The family reads these parts as well as [`PARTS`].
    parts: &'static [&'static str],
}

enum Reply {
    /// The tool prints the real program, and then any installation folders.
    Program,
    /// The tool prints the installation folder after this prefix.
    Folder(&'static str),
}

const PYTHON_QUERY: &str =
    "import sys; print('\\n'.join([sys.executable, sys.prefix, getattr(sys, 'base_prefix', sys.prefix)]))";
const JAVA_PARTS: &[&str] = &["conf", "release"];

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family { names: &["python", "pypy"], query: &["-E", "-c", PYTHON_QUERY], reply: Reply::Program, parts: &["pyvenv.cfg"] },
    Family { names: &["node", "nodejs"], query: &["-p", "process.execPath"], reply: Reply::Program, parts: &[] },
    Family { names: &["rustc"], query: &["--print", "sysroot"], reply: Reply::Folder(""), parts: &[] },
    Family { names: &["go"], query: &["env", "GOROOT"], reply: Reply::Folder(""), parts: &["src", "pkg", "VERSION", "go.env"] },
    Family { names: &["java"], query: &["-XshowSettings:properties", "-version"], reply: Reply::Folder("java.home = "), parts: JAVA_PARTS },
    Family { names: &["javac"], query: &["-J-XshowSettings:properties", "-version"], reply: Reply::Folder("java.home = "), parts: JAVA_PARTS },
    Family { names: &["kotlinc"], query: &[], reply: Reply::Program, parts: &["build.txt"] },
    Family { names: &["cmake", "ctest", "make", "ninja"], query: &[], reply: Reply::Program, parts: &["share"] },
    Family { names: &["gcc", "g++", "cc", "c++", "clang", "clang++"], query: &[], reply: Reply::Program, parts: &[] },
];

#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    /// The tool must be able to read these canonical paths.
    pub files: Vec<PathBuf>,
}

impl Tool {
    pub fn standalone(path: PathBuf) -> Self {
        Self { files: path.canonicalize().into_iter().collect(), path }
    }

    /// Describes a tool from its path alone, since it must not be run outside the sandbox.
    pub fn untrusted(path: PathBuf) -> Self {
        match family_of(&path) {
            Some(family) => Self::installed(path, Vec::new(), family),
            None => Self::standalone(path),
        }
    }

    fn installed(program: PathBuf, mut roots: Vec<PathBuf>, family: &Family) -> Self {
        let mut tool = Self::standalone(program);
        let folders = tool.files.iter().chain([&tool.path]).filter_map(|path| path.parent());
        let bin_folders = folders.filter(|folder| folder.ends_with("bin"));
        roots.extend(bin_folders.filter_map(Path::parent).map(Path::to_owned));
        let parts =
            roots.iter().flat_map(|root| PARTS.iter().chain(family.parts).map(|part| root.join(part)));
        tool.files.extend(parts.filter_map(|part| part.canonicalize().ok()));
        tool.files.order();
        tool.files.dedup();
        tool
    }

    /// Returns a stamp that changes when the tool is upgraded.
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
        let Some(family) = family_of(path) else { return Ok(Tool::standalone(path.into())) };
        let (mut program, mut roots) = (path.to_owned(), Vec::new());
        // A real Python is asked too, since only it knows whether it is in a virtual environment.
        if !family.query.is_empty() && (family.query.contains(&PYTHON_QUERY) || !is_real(path)) {
            let said = self.ask(path, family.query, stop)?;
            let prefix = if let Reply::Folder(prefix) = family.reply { prefix } else { "" };
            let paths = said.lines().filter_map(|line| line.trim().strip_prefix(prefix)).map(PathBuf::from);
            roots = paths.filter(|path| path.is_absolute()).collect();
            let real = match family.reply {
                Reply::Program => roots.first().cloned(),
                Reply::Folder(_) => roots.first().map(|root| root.join("bin").join(unversioned_name(path))),
            };
            program = real.filter(|real| real.is_file()).unwrap_or(program);
        }
        Ok(Tool::installed(program, roots, family))
    }

    /// Returns the first version number that the tool prints for any of the usual flags.
    pub fn version(&self, tool: &Tool) -> Option<String> {
        let flags = ["--version", "-version", "version"];
        let said = flags.iter().find_map(|flag| self.ask(&tool.path, &[flag], &|| false).ok())?;
        let numbers = said.split(|c: char| !c.is_ascii_digit() && c != '.');
        numbers.map(|word| word.trim_matches('.')).find(|word| word.contains('.')).map(str::to_owned)
    }

    /// Runs a tool with these arguments, and returns what it prints on both streams.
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
        if matches!(finished.exit.ending, Ending::Exited(0)) {
            return Ok(said);
        }
        Err(anyhow!("{} does not work; fix or reinstall it. It said:\n{}", tool.display(), said.trim())
            .into())
    }
}

/// Looks for an executable on the `PATH`, or in `folder` for a name with a slash.
pub fn locate(name: &OsStr, folder: &Path) -> Option<PathBuf> {
    let mut found = which::which_in_all(name, std::env::var_os("PATH"), folder).ok()?;
    // ccache stands in for compilers, needs the home folder, and would repeat docket's own cache.
    let is_ccache = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path.ends_with("ccache"));
    std::path::absolute(found.find(|path| !is_ccache(path))?).ok()
}

fn family_of(path: &Path) -> Option<&'static Family> {
    FAMILIES.iter().find(|family| family.names.contains(&unversioned_name(path)))
}

pub fn unversioned_name(path: &Path) -> &str {
    let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
    name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'))
}

/// Returns whether a tool is no shim. A shim is a script, or a link to a program of another name.
fn is_real(path: &Path) -> bool {
    let mut magic = [0; ELF_MAGIC.len()];
    let is_native = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == ELF_MAGIC;
    is_native && path.canonicalize().is_ok_and(|real| real.file_name() == path.file_name())
}
