//! Handles a program's calls on its own files where there are no namespaces, and so no mounts to guard them.
//!
//! The program could change a path after it has been read here. So no call that Landlock does not
//! guard is ever let through: a change of a mode or of times only seems to succeed.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::filter::{Rules, always, masked};
use super::mounts::SHARED_FOLDERS;
use crate::process::Refusal;
use crate::process::linux::raw::{Notification, Response};

pub const METADATA_CALLS: &str = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat futimesat";

/// Lists the calls to intercept. Few opens but those of temporary files have `O_EXCL`, so the rest are not slowed.
pub fn intercepted_calls() -> anyhow::Result<Rules> {
    let mut rules = always(&[METADATA_CALLS]);
    for (open, flags) in [("open", 1), ("openat", 2)] {
        rules.insert(open, vec![masked(flags, libc::O_EXCL, libc::O_EXCL)?]);
    }
    Ok(rules)
}

/// Decides the response to a call. The first of `own` is the program's private folder.
pub fn respond(call: &Notification, own: &[PathBuf], refused: &mut Option<Refusal>) -> Response {
    let path = path_in(call);
    if let Some(flags) = ["open", "openat"].iter().position(|open| call.name == *open) {
        let flags = call.arguments[flags + 1] as c_int;
        let Some(path) = path.filter(|path| !is_among(path, own)) else { return Response::Proceed };
        let shared = SHARED_FOLDERS.into_iter().find(|folder| path.starts_with(folder));
        if let (Some(_), Some(private)) = (shared, own.first())
            && flags & libc::O_TMPFILE == libc::O_TMPFILE
        {
            let fail = |error: io::Error| Response::Fail(error.raw_os_error().unwrap_or(libc::EIO));
            return unnamed_file(private).map_or_else(fail, Response::Open);
        }
        *refused = shared.map(|folder| Refusal::SharedFolder(folder.to_owned())).or(refused.take());
        return Response::Proceed;
    }
    match path {
        Some(path) if is_among(&path, own) => Response::FakeSuccess,
        _ => Response::Fail(libc::EPERM),
    }
}

fn is_among(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Returns the real path of the file that a call is about, which need not exist yet.
fn path_in(call: &Notification) -> Option<PathBuf> {
    let (base, address) = match call.name {
        "fchmod" => (call.arguments[0] as c_int, 0),
        "open" | "chmod" | "utime" | "utimes" => (libc::AT_FDCWD, call.arguments[0]),
        _ => (call.arguments[0] as c_int, call.arguments[1]),
    };
    let base = if base == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{base}") };
    let base = fs::read_link(format!("/proc/{}/{base}", call.thread));
    let Some(name) = (address != 0).then(|| call.path_at(address)) else { return base.ok() };
    let path = base.unwrap_or_default().join(name?);
    path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

/// Makes the file that C's `tmpfile` asks of `/tmp`. Whatever lies under its name is the program's own, unless it is a link.
fn unnamed_file(private: &Path) -> io::Result<File> {
    let path = private.join(".docket-tmpfile");
    let mut options = File::options();
    let file =
        options.read(true).write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(&path)?;
    fs::remove_file(path).map(|()| file)
}
