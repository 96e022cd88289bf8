//! The inner process of a launcher. It runs one request after another.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, anyhow, bail};
use rustix::process::{Pid, Resource as Limit};

use super::channel::{Channel, Outcome, Ready, Reply, Request, Setup, Started};
use super::keeper::refuse;
use super::meter::Meter;
use super::room::Shortage;
use super::sandbox::Confinement;
use super::streams::Streams;
use super::tree::Tree;
use super::watch::Watch;
use super::{folder, raw, room, ulimits};
use crate::process::{Ending, Exit, Resource};

/// Watching such a run touches far more code, and beside it, shedding that costs nothing.
const LONG_RUN: std::time::Duration = std::time::Duration::from_millis(20);

pub fn serve(mut channel: Channel, setup: &Setup, private: &Path) -> anyhow::Result<()> {
    let mut supervisor = match Supervisor::new(setup, private) {
        Ok(supervisor) => supervisor,
        Err(error) => return refuse(&channel, &error),
    };
    supervisor.code.shed();
    let lacks_listener = supervisor.confinement.as_ref().is_some_and(|confinement| !confinement.has_gate());
    channel.send(&Ready::Ok(Started { private: supervisor.private.clone().into(), lacks_listener }), &[])?;
    loop {
        let (request, descriptors) = channel.receive()?;
        let outcome = supervisor.run(&request, descriptors, &channel).map_err(|error| format!("{error:#}"));
        // What cannot be removed from inside the sandbox is left to the keeper, so no run meets another's files.
        let reusable = supervisor.clear().is_ok();
        let was_long = outcome.as_ref().is_ok_and(|outcome| outcome.exit.wall > LONG_RUN);
        channel.send(&Reply { outcome, reusable }, &[])?;
        if was_long {
            supervisor.code.shed();
        }
        if !reusable {
            return Ok(());
        }
    }
}

struct Supervisor {
    private: PathBuf,
    env: Vec<CString>,
    confinement: Option<Confinement>,
    buffer: Vec<u8>,
    memory_kills: Option<u64>,
    code: raw::CodePages,
}

impl Supervisor {
    fn new(setup: &Setup, private: &Path) -> anyhow::Result<Self> {
        Tree::adopt_orphans()?;
        ulimits::reset()?;
        let code = raw::CodePages::find();
        let confinement =
            setup.sandbox.as_ref().map(|sandbox| Confinement::enter(sandbox, setup, private)).transpose()?;
        let private = confinement.as_ref().map_or(private, Confinement::private);
        let mut env: Vec<(OsString, OsString)> =
            std::env::vars_os().filter(|(name, _)| name != "TMPDIR").collect();
        env.push(("TMPDIR".into(), private.into()));
        if confinement.is_some() {
            env.extend([("HOME".into(), private.into()), ("LANG".into(), "C.UTF-8".into())]);
            // The list of users cannot be read, so libraries that ask for a name need this.
            env.push(("USER".into(), "docket".into()));
        }
        Ok(Self {
            private: private.into(),
            env: entries(&env)?,
            confinement,
            buffer: vec![0; 64 << 10],
            memory_kills: memory_kills(),
            code,
        })
    }

    fn clear(&mut self) -> io::Result<()> {
        match &mut self.confinement {
            Some(confinement) => confinement.clear(),
            None => folder::empty(&self.private, folder::Locks::Opened, None),
        }
    }

    fn run(
        &mut self,
        request: &Request<'_>,
        descriptors: Vec<OwnedFd>,
        docket: &Channel,
    ) -> anyhow::Result<Outcome> {
        let Request { command, bounds, .. } = request;
        let mut descriptors = descriptors.into_iter().map(File::from);
        let mut next =
            || descriptors.next().context("no file descriptors are left; raise `ulimit -n` or lower --jobs");
        let mut streams =
            Streams::new(request.wiring, next()?, next()?, bounds.output).context("cannot make pipes")?;
        for name in &request.given {
            folder::put(&self.private.join(name), Some(next()?))?;
        }
        let output_files: Vec<PathBuf> = request.taken.iter().map(|name| self.private.join(name)).collect();
        let copies = output_files.iter().map(|path| folder::put(path, None).and_then(|()| next()));
        let copies: Vec<File> = copies.collect::<anyhow::Result<_>>()?;

        let has_own_disk = self.confinement.as_ref().is_some_and(Confinement::has_own_disk);
        let shortage = (!has_own_disk).then(|| Shortage::find(&self.private, bounds.files)).flatten();
        let pass = self.confinement.as_ref().map_or(0, Confinement::pass);
        let (started, program, pidfd) = streams
            .lend(|stdio| self.launch(request, stdio, pass))
            .inspect_err(|_| Tree::new(None, pass).end())?;
        let mut tree = Tree::new(Some(program), pass);
        let mut meter = Meter::default();
        let measured_folders =
            self.confinement.as_ref().map(|confinement| confinement.measured_folders(command));
        let cut_short = Watch {
            started,
            bounds,
            program: pidfd.as_fd(),
            docket: docket.as_fd(),
            gate: self.confinement.as_mut().and_then(Confinement::gate),
            tree: &mut tree,
            meter: &mut meter,
            streams: &mut streams,
            buffer: &mut self.buffer,
            output_files: &output_files,
            measured_folders: &measured_folders.unwrap_or_default(),
        }
        .until_over();
        let wall = meter.look_at_clock(started);
        tree.end();
        let cut_short = cut_short?;

        streams.drain(&mut self.buffer)?;
        let ending = match cut_short {
            Some(ending) => ending,
            None if streams.overflowed() || folder::any_larger(&output_files, bounds.output) => {
                Ending::Exceeded(Resource::Output)
            }
            None => self.ending_of(&tree)?,
        };
        let take = |(path, copy): (&PathBuf, File)| {
            Ok(matches!(ending, Ending::Exited(_)) && folder::take(path, copy, bounds.output)?)
        };
        let found = output_files.iter().zip(copies).map(take).collect::<anyhow::Result<_>>()?;
        let exit = Exit {
            ending,
            cpu: tree.cpu.max(meter.cpu_seen()),
            wall,
            waited: meter.lost().min(wall),
            was_paused: !meter.paused.is_zero(),
            lacked_room: shortage.is_some_and(|shortage| shortage.was_met(&self.private)),
            memory: Some(tree.largest_process.max(meter.peak_memory)),
            cpu_is_partial: meter.loses_children,
            stderr: streams.into_stderr(),
            refused: self
                .confinement
                .as_mut()
                .and_then(Confinement::gate)
                .and_then(|gate| gate.refused.take()),
        };
        if !has_own_disk {
            room::rule_out_a_full_disk(&self.private, &exit, !output_files.is_empty())?;
        }
        if let Some(limit) = ulimits::cause_of(&exit, bounds) {
            bail!("the program met the `{limit}` that docket was started under; lift that limit");
        }
        Ok(Outcome { exit, found })
    }

    fn launch(
        &mut self,
        request: &Request<'_>,
        stdio: [BorrowedFd<'_>; 3],
        pass: u64,
    ) -> anyhow::Result<(Instant, Pid, OwnedFd)> {
        let Request { command, arguments, bounds, .. } = request;
        let program = Path::new(command.words.first().context("the command is empty")?);
        let words = command
            .words
            .iter()
            .chain(arguments)
            .map(|word| c_string(word))
            .collect::<io::Result<Vec<_>>>()?;
        let added = entries(&command.env)?;
        let kept = self.env.iter().filter(|entry| !added.iter().any(|new| name_in(new) == name_in(entry)));
        let env: Vec<&CStr> = added.iter().chain(kept).map(CString::as_c_str).collect();
        let folder = c_string(command.folder.as_deref().unwrap_or(self.private.as_os_str()))?;
        let mut limits = vec![ulimits::at_most(Limit::Stack, ulimits::stack_bytes(bounds.memory))];
        let ruleset =
            self.confinement.as_mut().map(|confinement| confinement.prepare(command)).transpose()?;
        if ruleset.is_some() {
            limits.push(ulimits::for_good(Limit::Fsize, bounds.files));
        }
        let ruleset = ruleset.as_ref().map(OwnedFd::as_fd);
        self.code.shed_if_large();
        let started = Instant::now();
        let (pid, pidfd) = raw::spawn(&raw::Launch {
            words: &words,
            env: &env,
            folder: &folder,
            stdio,
            limits: &limits,
            ruleset,
            pass,
        })
        .map_err(|error| anyhow!("cannot start {}: {error}{}", program.display(), fix(&error)))?;
        Ok((started, pid, pidfd))
    }

    fn ending_of(&mut self, tree: &Tree) -> anyhow::Result<Ending> {
        let status = tree.status.context("the program's exit status was lost")?;
        Ok(match status.signal() {
            Some(libc::SIGKILL)
                if std::mem::replace(&mut self.memory_kills, memory_kills()) != self.memory_kills =>
            {
                bail!(
                    "the machine ran out of memory and killed the program; lower --jobs or free some memory"
                )
            }
            Some(libc::SIGXFSZ) if self.confinement.is_some() => Ending::Exceeded(Resource::Files),
            Some(signal) => Ending::Signalled(signal),
            None => Ending::Exited(status.code().unwrap_or(-1)),
        })
    }
}

fn fix(error: &io::Error) -> &'static str {
    match error.raw_os_error() {
        Some(libc::ENOENT) => {
            "; the interpreter or loader that it names may be missing, or its #! line may end in CRLF"
        }
        Some(libc::ENOEXEC) => "; it is not a program for this machine, or it is a script without a #! line",
        Some(libc::EACCES) => "; it and its interpreter must be executable, on a disk not mounted noexec",
        Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM) => {
            "; lower --jobs or raise the ulimit"
        }
        _ => "",
    }
}

/// How many processes the kernel has killed for want of memory since it started.
fn memory_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    Ok(CString::new(text.as_bytes())?)
}

fn entries(env: &[(OsString, OsString)]) -> io::Result<Vec<CString>> {
    env.iter()
        .map(|(name, value)| Ok(CString::new([name.as_os_str(), value].join(OsStr::new("=")).into_vec())?))
        .collect()
}

fn name_in(entry: &CStr) -> Option<&[u8]> {
    entry.to_bytes().split(|&byte| byte == b'=').next()
}
