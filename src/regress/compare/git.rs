//! Copies a revision into a temporary folder, so that a program finds what it includes as it was
//! then. It only reads git's objects: the working tree, the index, hooks and filters are not involved.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

use crate::model::{MIB, SharedSort, Size, readable};
use crate::problem::is_case_file;

/// Outside the program's own path, a larger file is data that no program includes.
const LARGEST_NEIGHBOUR: u64 = 8 * MIB;
const LARGEST_TOTAL: u64 = 2048 * MIB;
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
const EXECUTABLE: &str = "100755";

pub struct Checkout {
    copy: TempDir,
    /// The working tree.
    root: PathBuf,
    /// The program, in the copy.
    pub path: PathBuf,
}

impl Checkout {
    /// Flags and variables can lead a program to today's files, and then both sides would be the new one.
    pub fn ensure_apart(&self, sources: &[PathBuf]) -> anyhow::Result<()> {
        let then = |today: &Path| {
            Some(self.copy.path().join(today.canonicalize().ok()?.strip_prefix(&self.root).ok()?))
        };
        let has_changed = |today: &&PathBuf| {
            then(today)
                .and_then(|then| fs::read(then).ok())
                .is_some_and(|then| fs::read(today).is_ok_and(|now| now != then))
        };
        if let Some(today) = sources.iter().find(has_changed) {
            bail!("its build read today's {}; make the include path relative to the source", today.display());
        }
        let is_script =
            !self.path.is_file() || self.path.extension().is_some_and(|extension| extension == "py");
        let paths =
            std::env::var_os("PYTHONPATH").filter(|_| is_script && sources.is_empty()).unwrap_or_default();
        match std::env::split_paths(&paths)
            .find(|path| path.is_absolute() && then(path).is_some_and(|then| then.exists()))
        {
            Some(path) => {
                bail!("PYTHONPATH would have it import today's files from {}; unset that", path.display())
            }
            None => Ok(()),
        }
    }
}

struct Object<'a> {
    mode: &'a str,
    id: &'a str,
    size: u64,
    path: &'a Path,
}

/// `path` may be relative to the current folder, or to the repository.
pub fn check_out(revision: &str, path: &Path) -> anyhow::Result<Checkout> {
    let here = Path::new(".");
    let root =
        PathBuf::from(OsStr::from_bytes(git(here, &["rev-parse", "--show-toplevel"])?.trim_ascii_end()));
    let tree =
        git(here, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")]);
    let tree = tree
        .ok()
        .with_context(|| format!("there is no revision `{revision}`; fetch it first, or name a remote's branch in full, as in origin/main"))?;
    let tree = readable(tree.trim_ascii_end());

    let places = [std::env::current_dir()?.join(path), root.join(path)];
    let places: Vec<PathBuf> =
        places.iter().filter_map(|place| Some(normal(place).strip_prefix(&root).ok()?.to_owned())).collect();
    let copy = tempfile::Builder::new()
        .prefix("docket-revision-")
        .tempdir()
        .context("cannot make a temporary folder")?;
    copy_tree(&root, &tree, copy.path(), &places)?;
    let found = places.iter().map(|place| copy.path().join(place)).find(|place| place.exists());
    let found = found
        .with_context(|| format!("{revision} has no {}; give the path that it had then", path.display()))?;
    Ok(Checkout { copy, root, path: found })
}

fn copy_tree(repository: &Path, tree: &str, into: &Path, wanted: &[PathBuf]) -> anyhow::Result<()> {
    let listing = git(repository, &["ls-tree", "-r", "-l", "-z", "--full-tree", tree])?;
    let is_needed = |object: &Object<'_>| {
        !is_case_file(object.path)
            && (object.size <= LARGEST_NEIGHBOUR || wanted.iter().any(|path| object.path.starts_with(path)))
    };
    let objects = listing.split(|&byte| byte == 0).filter_map(object).filter(is_needed);
    let (submodules, mut files): (Vec<_>, Vec<_>) = objects.partition(|object| object.mode == SUBMODULE);
    let total: u64 = files.iter().map(|file| file.size).sum();
    ensure!(
        total <= LARGEST_TOTAL,
        "it holds more than {}; check it out yourself, and give the path",
        Size(LARGEST_TOTAL)
    );
    for submodule in submodules {
        // One that was never fetched is missed only by a program that needs it.
        if repository.join(submodule.path).join(".git").exists() {
            let _ =
                copy_tree(&repository.join(submodule.path), submodule.id, &into.join(submodule.path), &[]);
        }
    }
    // Links come last, so that no file is written through one.
    files.order_by_key(|file| file.mode == LINK);
    let mut requests = tempfile::tempfile()?;
    requests.write_all(files.iter().flat_map(|file| [file.id, "\n"]).collect::<String>().as_bytes())?;
    requests.rewind()?;
    let mut reader =
        command(repository, &["cat-file", "--batch"]).stdin(requests).stdout(Stdio::piped()).spawn()?;
    let copied = reader.stdout.take().context("git has no output").and_then(|output| {
        let mut contents = BufReader::new(output);
        files.iter().try_for_each(|file| {
            copy(file, &mut contents, repository, into).with_context(|| file.path.display().to_string())
        })
    });
    reader.wait()?;
    copied
}

/// Reads `MODE TYPE ID SIZE\tPATH`.
fn object(line: &[u8]) -> Option<Object<'_>> {
    let tab = memchr::memchr(b'\t', line)?;
    let mut fields = str::from_utf8(&line[..tab]).ok()?.split_whitespace();
    let (mode, id, size) = (fields.next()?, fields.nth(1)?, fields.next()?.parse().unwrap_or(0));
    let path = Path::new(OsStr::from_bytes(&line[tab + 1..]));
    path.components().all(|part| matches!(part, Component::Normal(_))).then_some(Object {
        mode,
        id,
        size,
        path,
    })
}

fn copy(
    file: &Object<'_>,
    contents: &mut impl BufRead,
    repository: &Path,
    into: &Path,
) -> anyhow::Result<()> {
    let mut heading = String::new();
    contents.read_line(&mut heading)?;
    ensure!(
        heading.trim_end().ends_with(&format!(" blob {}", file.size)),
        "git does not have it; fetch it first"
    );
    let (path, mut content) = (into.join(file.path), contents.take(file.size));
    fs::create_dir_all(path.parent().unwrap_or(into))?;
    if file.mode == LINK {
        let mut target = Vec::new();
        content.read_to_end(&mut target)?;
        let target = Path::new(OsStr::from_bytes(&target));
        symlink(target.strip_prefix(repository).map_or(target.into(), |inside| into.join(inside)), path)?;
    } else {
        let mode = if file.mode == EXECUTABLE { 0o700 } else { 0o600 };
        io::copy(&mut content, &mut File::options().write(true).create_new(true).mode(mode).open(path)?)?;
    }
    Ok(contents.read_exact(&mut [0])?)
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command
}

fn git(folder: &Path, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
    let output = command(folder, arguments).output().context("cannot run git; install it")?;
    if !output.status.success() {
        bail!("{}", readable(&output.stderr).trim());
    }
    Ok(output.stdout)
}

/// Without `.` and `..`. The path need not exist any longer.
fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normal, part| {
        if part == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(part);
        }
        normal
    })
}
