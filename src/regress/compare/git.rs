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
use crate::problem::{Problem, is_case_file};
use crate::program::is_for_building;

/// Outside the program's own path, a larger file is data that no program includes.
const LARGEST_NEIGHBOUR: u64 = 8 * MIB;
const LARGEST_TOTAL: u64 = 2048 * MIB;
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
const EXECUTABLE: &str = "100755";

pub struct Checkout {
    copy: TempDir,
    work_tree: PathBuf,
    /// This is the program's path in the copy.
    pub path: PathBuf,
}

impl Checkout {
    /// Fails if flags or variables lead the program to today's files, since both sides would then be new.
    pub fn ensure_isolated(&self, sources: &[PathBuf]) -> anyhow::Result<()> {
        let then = |today: &Path| {
            Some(self.copy.path().join(today.canonicalize().ok()?.strip_prefix(&self.work_tree).ok()?))
        };
        let has_changed = |today: &&PathBuf| {
            let before = then(today).and_then(|then| fs::read(then).ok());
            before.is_some_and(|before| fs::read(today).is_ok_and(|now| now != before))
        };
        if let Some(today) = sources.iter().find(has_changed) {
            bail!("its build read today's {}; make the include path relative to the source", today.display());
        }
        let is_script =
            !self.path.is_file() || self.path.extension().is_some_and(|extension| extension == "py");
        let paths =
            std::env::var_os("PYTHONPATH").filter(|_| is_script && sources.is_empty()).unwrap_or_default();
        let is_copied = |path: &PathBuf| path.is_absolute() && then(path).is_some_and(|then| then.exists());
        if let Some(path) = std::env::split_paths(&paths).find(is_copied) {
            bail!("PYTHONPATH would have it import today's files from {}; unset that", path.display());
        }
        Ok(())
    }
}

struct Object<'a> {
    mode: &'a str,
    id: &'a str,
    size: u64,
    path: &'a Path,
}

/// Copies a revision. `path` may be relative to the current folder, or to the repository.
pub fn check_out(revision: &str, path: &Path, problem: &Problem) -> anyhow::Result<Checkout> {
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
    let relative = |place: &PathBuf| Some(normalized(place).strip_prefix(&root).ok()?.to_owned());
    let places: Vec<PathBuf> = places.iter().filter_map(relative).collect();
    let copy = TempDir::with_prefix("docket-revision-").context("cannot make a temporary folder")?;
    // Today's program is built without the suite's files, so the revision's must be too.
    let suite = problem
        .cases
        .real_path()
        .ok()
        .filter(|_| problem.model().is_none())
        .and_then(|suite| relative(&suite));
    let suite = suite.filter(|suite| places.iter().all(|place| !place.starts_with(suite)));
    let is_of_suite = |path: &Path| {
        suite.as_ref().is_some_and(|suite| path.starts_with(suite))
            && !is_for_building(path, &problem.languages)
    };
    copy_tree(&root, &tree, copy.path(), &places, &is_of_suite)?;
    let found = places.iter().map(|place| copy.path().join(place)).find(|place| place.exists());
    let found = found
        .with_context(|| format!("{revision} has no {}; give the path that it had then", path.display()))?;
    Ok(Checkout { copy, work_tree: root, path: found })
}

fn copy_tree(
    repository: &Path,
    tree: &str,
    into: &Path,
    wanted: &[PathBuf],
    is_of_suite: &dyn Fn(&Path) -> bool,
) -> anyhow::Result<()> {
    let listing = git(repository, &["ls-tree", "-r", "-l", "-z", "--full-tree", tree])?;
    let is_needed = |object: &Object<'_>| {
        // Build tools fill in templates such as `config.h.in`.
        let stem = Path::new(object.path.file_stem().unwrap_or_default());
        let is_template = stem == "Makefile"
            || stem.extension().is_some_and(|end| end.as_bytes().iter().all(u8::is_ascii_alphabetic));
        (is_template || !is_case_file(object.path))
            && !is_of_suite(object.path)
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
        // A submodule that was never fetched is missed only by a program that needs it.
        if repository.join(submodule.path).join(".git").exists() {
            let _ = copy_tree(
                &repository.join(submodule.path),
                submodule.id,
                &into.join(submodule.path),
                &[],
                &|_| false,
            );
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
        let mut batch = BufReader::new(output);
        files.iter().try_for_each(|file| {
            copy(file, &mut batch, repository, into).with_context(|| file.path.display().to_string())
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
    let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    stays_inside.then_some(Object { mode, id, size, path })
}

fn copy(file: &Object<'_>, batch: &mut impl BufRead, repository: &Path, into: &Path) -> anyhow::Result<()> {
    let mut header = String::new();
    batch.read_line(&mut header)?;
    let is_present = header.trim_end().ends_with(&format!(" blob {}", file.size));
    ensure!(is_present, "git does not have it; fetch it first");
    let (path, mut content) = (into.join(file.path), batch.take(file.size));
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
    Ok(batch.read_exact(&mut [0])?)
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command
}

pub fn git(folder: &Path, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
    let output = command(folder, arguments).output().context("cannot run git; install it")?;
    ensure!(output.status.success(), "{}", readable(&output.stderr).trim());
    Ok(output.stdout)
}

/// Removes `.` and `..` from a path, which need not exist any longer.
fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normalized.pop(),
            _ => normalized.push(part),
        }
    }
    normalized
}
