//! Launches programs, measures them and confines them.
//!
//! This file is the seam: it says what is asked and what comes back, and `linux` is the one way in
//! which that is done so far. Nothing here knows of verdicts.

#[cfg(not(target_os = "linux"))]
compile_error!("docket runs on Linux, WSL 2 and containers included");

mod linux;
mod retries;

use std::ffi::{OsStr, OsString};
use std::io::{PipeReader, PipeWriter};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::content::Content;
pub use linux::{
    Launchers, allow_many_files, discard_until, free_bytes, inherited_limits_note, is_ignored,
    private_folder, serve_if_launcher, signal_name, stack_bytes, thread_cpu_time, use_built_in_name_services,
};
pub use retries::{Retries, Tried};

/// The size of a confined program's private folder.
pub const FOLDER_BYTES: u64 = 128 << 20;

/// Where a confined program's real `/tmp` and `/dev/shm` are, which shows in the paths of its files.
/// Every Linux has this folder, and no program needs what it holds.
pub const MOVED_FOLDERS: &str = "/proc/fs";

/// What to start. Paths are absolute, and kept as `OsString` because they need not be UTF-8.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Command {
    /// The executable, then its arguments.
    pub words: Vec<OsString>,
    /// Added to docket's own environment or, in the sandbox, to a bare one.
    pub env: Vec<(OsString, OsString)>,
    /// The working folder. Without one, it is a private folder that starts empty.
    pub folder: Option<OsString>,
    /// What the sandbox lets it read, beside the system's programs and libraries.
    pub readable: Vec<OsString>,
    /// A folder that the sandbox lets it write, beside the private one.
    pub writable: Option<OsString>,
}

/// One run of a command.
pub struct Job<'a> {
    pub command: &'a Command,
    /// After the command's own words.
    pub arguments: &'a [Argument<'a>],
    pub stdio: Stdio<'a>,
    /// Files to put in the private folder first, by name.
    pub given: &'a [(&'a str, &'a Content)],
    /// Files to fetch from it afterwards. Their folders are made first, and each is bounded as output is.
    pub taken: &'a [&'a str],
    pub bounds: Bounds,
}

impl<'a> Job<'a> {
    /// With nothing on standard input, and no files.
    pub fn new(command: &'a Command, bounds: Bounds) -> Self {
        Self { command, arguments: &[], stdio: Stdio::Captured(None), given: &[], taken: &[], bounds }
    }
}

pub enum Argument<'a> {
    Text(&'a OsStr),
    /// The full path of this name in the private folder.
    Private(&'a str),
}

pub enum Stdio<'a> {
    /// It reads this, and what it writes comes back in [`Finished::output`].
    Captured(Option<&'a Content>),
    /// It talks to another program.
    Piped { input: PipeReader, output: PipeWriter },
}

/// The points at which a process tree is killed. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Duration,
    /// Time spent waiting for a core does not count towards this.
    pub wall: Duration,
    pub memory: u64,
    pub output: u64,
    /// What it may keep in files, in the sandbox.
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
    /// It got so little of the machine that waiting for it was given up.
    Starved,
}

/// Something that the sandbox is known to have refused a program. Most files are refused unseen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    Network,
    /// It wanted more processes and threads than these.
    MoreTasks(usize),
    /// It wanted a file in `/tmp` or `/dev/shm`, and there are no namespaces to give it its own.
    SharedFolder(String),
}

/// How a process tree ended and what it used.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exit {
    pub ending: Ending,
    pub cpu: Duration,
    /// It had the kernel discard its children, and with them most of their CPU time.
    pub cpu_is_partial: bool,
    pub wall: Duration,
    /// The part of `wall` in which it was ready to run and had no core, or in which all of docket was paused.
    pub waited: Duration,
    /// Whether docket was stopped during the run, as in a suspended machine or container.
    pub was_paused: bool,
    /// Whether it used its private folder while the disk had less room than it was promised.
    pub lacked_room: bool,
    /// Peak resident bytes, if they were measured.
    pub memory: Option<u64>,
    /// Standard error, with the middle cut out if it was long.
    pub stderr: Vec<u8>,
    pub refused: Option<Refusal>,
}

impl Exit {
    /// Of work that was only timed.
    pub fn timed(ending: Ending, cpu: Duration, wall: Duration) -> Self {
        Self {
            ending,
            cpu,
            cpu_is_partial: false,
            wall,
            waited: Duration::ZERO,
            was_paused: false,
            lacked_room: false,
            memory: None,
            stderr: Vec::new(),
            refused: None,
        }
    }

    /// Whether it was paused, or ran out of wall time while others kept it from the cores.
    pub fn was_starved(&self) -> bool {
        self.was_paused
            || self.ending == Ending::Starved
            || (self.ending == Ending::Exceeded(Resource::Wall) && self.waited > self.wall / 10)
    }
}

pub struct Finished {
    pub exit: Exit,
    pub output: Content,
    /// Each of [`Job::taken`], if the program exited and left it as a plain file.
    pub taken: Vec<Option<Content>>,
}

/// What the sandbox shows and hides beyond its defaults. Paths are canonical.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    /// Folders that stay unreadable even where they lie inside a readable one.
    pub hidden: Vec<OsString>,
    pub readable: Vec<OsString>,
}
