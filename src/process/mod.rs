//! Launches programs, measures them and confines them.
//!
//! This file defines the platform-neutral interface, which only `linux` implements. It knows nothing of verdicts.

#[cfg(not(target_os = "linux"))]
compile_error!("docket runs on Linux, WSL 2 and containers included");

mod given;
mod linux;
mod retries;

use std::ffi::{OsStr, OsString};
use std::io::{PipeReader, PipeWriter};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::content::Content;
pub use given::{GivenFile, add_where_free};
pub use linux::{
    Launchers, allow_many_files, discard_until, free_bytes, inherited_limits_note, is_ignored,
    private_folder, serve_if_launcher, signal_name, stack_bytes, thread_cpu_time, use_built_in_name_services,
};
pub use retries::{Retries, Tried};

/// A confined program's private folder holds this many bytes.
pub const FOLDER_BYTES: u64 = 128 << 20;

/// The sandbox moves the real `/tmp` and `/dev/shm` here, which shows in the paths of a program's files.
/// Every Linux has this folder, and no program needs what it holds.
pub const MOVED_FOLDERS: &str = "/proc/fs";

/// Names in the private folder that start with this are docket's own, and are not copied out of it.
pub const OWN_PREFIX: &str = ".docket-";

/// A command's paths are absolute, and are kept as `OsString` because they need not be UTF-8.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Command {
    /// The executable comes first, and then its arguments.
    pub words: Vec<OsString>,
    /// These variables are added to docket's own environment or, in the sandbox, to a bare one.
    pub env: Vec<(OsString, OsString)>,
    /// The program runs in this folder, or by default in a private one that starts empty.
    pub folder: Option<OsString>,
    /// The sandbox lets the program read these paths, beside the system's programs and libraries.
    pub readable: Vec<OsString>,
    /// The sandbox lets the program write in this folder, beside the private one.
    pub writable: Option<OsString>,
}

impl Command {
    /// Has another command start this one, with this one's words as its arguments.
    pub fn start_through(&mut self, outer: &Self) {
        self.readable.extend(self.words.first().into_iter().chain(&outer.readable).cloned());
        self.words.splice(..0, outer.words.iter().cloned());
        self.env.splice(..0, outer.env.iter().cloned());
    }

    /// Has `sh` run a script, in which `"$@"` is this command and `$0` is `name`.
    pub fn start_in_script(&mut self, script: &str, name: &str) {
        self.start_through(&Self {
            words: ["/bin/sh", "-c", script, name].map(Into::into).into(),
            ..Self::default()
        });
    }
}

pub struct Job<'a> {
    pub command: &'a Command,
    /// These arguments follow the command's own.
    pub arguments: &'a [Argument<'a>],
    /// These variables are set beside the command's own.
    pub variables: &'a [Variable<'a>],
    pub stdio: Stdio<'a>,
    pub stderr: Stderr,
    /// The private folder starts with a copy of these folders' files. A later one wins.
    pub copied_from: &'a [PathBuf],
    /// These files and links are then put in it.
    pub given: &'a [GivenFile<'a>],
    pub links: &'a [Link],
    /// These files are fetched after the run. Each has the output limit.
    pub taken: &'a [&'a str],
    /// After a run that exits with 0, the private folder is copied to this empty one.
    pub copied_to: Option<&'a Path>,
    pub bounds: Bounds,
}

impl<'a> Job<'a> {
    pub fn new(command: &'a Command, bounds: Bounds) -> Self {
        Self {
            command,
            arguments: &[],
            variables: &[],
            stdio: Stdio::Captured(None),
            stderr: Stderr::Ends,
            copied_from: &[],
            given: &[],
            links: &[],
            taken: &[],
            copied_to: None,
            bounds,
        }
    }
}

pub enum Argument<'a> {
    Text(&'a OsStr),
    /// The argument is the full path of this name in the private folder.
    Private(&'a str),
    /// These pieces make one argument.
    Joined(Vec<Argument<'a>>),
}

impl Argument<'_> {
    fn resolved(&self, private: &Path) -> OsString {
        match self {
            Self::Text(text) => text.into(),
            Self::Private(name) => private.join(name).into(),
            Self::Joined(pieces) => pieces.iter().map(|piece| piece.resolved(private)).collect(),
        }
    }
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub value: Argument<'a>,
}

/// A link is left out where something else has its name.
#[derive(Clone, Debug)]
pub struct Link {
    pub name: PathBuf,
    pub target: PathBuf,
}

pub enum Stdio<'a> {
    /// The program reads this content, and its output is returned in [`Finished::output`].
    Captured(Option<&'a Content>),
    /// The program talks to another program through these pipes.
    Piped { input: PipeReader, output: PipeWriter },
}

/// This says what is kept of standard error.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stderr {
    /// Its start and its end are in [`Exit::stderr`].
    Ends,
    /// It is also kept whole, and has the output limit.
    Whole,
    /// It is mixed into standard output, in the order of writing.
    InOutput,
}

/// A process tree is killed when it exceeds one of these limits. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Duration,
    /// Time spent waiting for a core does not count towards the wall limit.
    pub wall: Duration,
    pub memory: u64,
    pub output: u64,
    /// A confined program may keep this much in files.
    pub files: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Resource {
    Cpu,
    Wall,
    Memory,
    Output,
    Files,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Resource),
    /// The program got so little CPU time that docket stopped waiting for it.
    Starved,
}

/// A refusal is a denial by the sandbox that docket saw. Most denials of file access go unseen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    Network,
    /// The program wanted more than this many processes and threads.
    MoreTasks(usize),
    /// The program wanted a file in `/tmp` or `/dev/shm`, and there are no namespaces to give it its own.
    SharedFolder(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exit {
    pub ending: Ending,
    pub cpu: Duration,
    /// If set, the program had the kernel discard its children, and with them most of their CPU time.
    pub cpu_is_partial: bool,
    pub wall: Duration,
    /// For this part of `wall`, the program was waiting for a core or all of docket was paused.
    pub waited: Duration,
    /// If set, docket was stopped during the run, as in a suspended machine or container.
    pub was_paused: bool,
    /// If set, the program used its private folder while the disk had less room than it was promised.
    pub disk_was_low: bool,
    /// The peak resident size is in bytes.
    pub memory: Option<u64>,
    /// A long standard error has its middle cut out.
    pub stderr: Vec<u8>,
    pub refused: Option<Refusal>,
}

impl Exit {
    pub fn timed(ending: Ending, cpu: Duration, wall: Duration) -> Self {
        Self {
            ending,
            cpu,
            cpu_is_partial: false,
            wall,
            waited: Duration::ZERO,
            was_paused: false,
            disk_was_low: false,
            memory: None,
            stderr: Vec::new(),
            refused: None,
        }
    }

    /// Returns whether the program was paused, or ran out of wall time while others kept it from the cores.
    pub fn was_starved(&self) -> bool {
        self.was_paused
            || self.ending == Ending::Starved
            || (self.ending == Ending::Exceeded(Resource::Wall) && self.waited > self.wall / 10)
    }
}

pub struct Finished {
    pub exit: Exit,
    pub output: Content,
    /// All of standard error is here under [`Stderr::Whole`].
    pub stderr: Option<Content>,
    /// Each of [`Job::taken`] is present if the program left it as a regular file.
    pub taken: Vec<Option<Content>>,
}

/// The sandbox shows and hides these canonical paths beyond its defaults.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    /// These folders stay unreadable even where they lie inside a readable one.
    pub hidden: Vec<OsString>,
    pub readable: Vec<OsString>,
}
