//! The inner process of a launcher. It runs one request after another.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use rustix::process::Resource as Limit;

use super::channel::{Channel, Given, Outcome, Ready, Received, Reply, Request, Setup, Started};
use super::disk_space::LowDiskSpace;
use super::keeper::report_error;
use super::meter::Meter;
use super::monitor::Monitor;
use super::packed::{self, Packer};
use super::raw::{Launch, Spawned};
use super::sandbox::{Broker, Confinement};
use super::streams::{StdioFiles, Streams};
use super::tree::Tree;
use super::{disk_space, folder, raw, ulimits};
use crate::process::{Ending, Exit, Resource, Stderr};

/// Monitoring a longer run than this touches far more code, and evicting that code costs little beside the run.
const LONG_RUN: Duration = Duration::from_millis(20);

pub fn serve(mut channel: Channel, setup: &Setup, private: &Path) -> anyhow::Result<()> {
    let mut supervisor = match Supervisor::new(setup, private) {
        Ok(supervisor) => supervisor,
        Err(error) => return report_error(&channel, &error),
    };
    supervisor.code.evict();
    let lacks_listener = supervisor.confinement.as_ref().is_some_and(|sandbox| sandbox.broker.is_none());
    channel.send(&Ready::Ok(Started { private: supervisor.private.clone().into(), lacks_listener }), &[])?;
    loop {
        let received = channel.receive()?;
        let outcome = supervisor.run(received, &channel).map_err(|error| format!("{error:#}"));
        // What cannot be removed from inside the sandbox is left to the keeper, so no run meets another's files.
        let reusable = supervisor.clear().is_ok();
        let was_long = outcome.as_ref().is_ok_and(|outcome| outcome.exit.wall > LONG_RUN);
        channel.send(&Reply { outcome, reusable }, &[])?;
        if was_long {
            supervisor.code.evict();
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
    oom_kills: Option<u64>,
    code: raw::CodePages,
}

impl Supervisor {
    fn new(setup: &Setup, private: &Path) -> anyhow::Result<Self> {
        Tree::adopt_orphans()?;
        ulimits::reset()?;
        let code = raw::CodePages::find();
        let confinement =
            setup.sandbox.as_ref().map(|sandbox| Confinement::enter(sandbox, setup, private)).transpose()?;
        let private = confinement.as_ref().map_or(private, |confinement| &confinement.private);
        let mut env: Vec<_> = std::env::vars_os().filter(|(name, _)| name != "TMPDIR").collect();
        env.push(("TMPDIR".into(), private.into()));
        if confinement.is_some() {
            env.extend([("HOME".into(), private.into()), ("LANG".into(), "C.UTF-8".into())]);
            // The list of users cannot be read, so libraries that ask for a name need this.
            env.push(("USER".into(), "docket".into()));
        }
        let env = entries(&env)?;
        let buffer = vec![0; 64 << 10];
        Ok(Self { private: private.into(), env, confinement, buffer, oom_kills: oom_kills(), code })
    }

    fn broker(&mut self) -> Option<&mut Broker> {
        self.confinement.as_mut()?.broker.as_mut()
    }

    fn clear(&mut self) -> io::Result<()> {
        match &mut self.confinement {
            Some(confinement) => confinement.clear(),
            None => folder::empty(&self.private, folder::Locks::Opened, None),
        }
    }

    fn run(&mut self, received: Received<Request<'_>>, docket: &Channel) -> anyhow::Result<Outcome> {
        let request = &received.message;
        let Request { command, bounds, .. } = request;
        let mut descriptors = received.descriptors.into_iter().map(File::from);
        let mut next =
            || descriptors.next().context("no file descriptors are left; raise `ulimit -n` or lower --jobs");
        let files = StdioFiles {
            input: next()?,
            output: next()?,
            stderr: (request.stderr == Stderr::Whole).then(&mut next).transpose()?,
        };
        let mut streams = Streams::new(files, request.captures_output, request.stderr, bounds.output)
            .context("cannot make pipes")?;
        self.fill_folder(request, &mut next)?;
        let output_files: Vec<PathBuf> = request.taken.iter().map(|name| self.private.join(name)).collect();
        let copies: Vec<File> = output_files.iter().map(|_| next()).collect::<anyhow::Result<_>>()?;
        let copy_of_folder = request.copies_back.then(next).transpose()?;

        let has_own_disk = self.confinement.as_ref().is_some_and(|confinement| confinement.has_own_disk);
        let shortage = (!has_own_disk).then(|| LowDiskSpace::find(&self.private, bounds.files)).flatten();
        let cookie = self.broker().map_or(0, |broker| broker.cookie);
        let spawned = streams.lend(|stdio| self.launch(request, stdio));
        let Spawned { started, pid, pidfd } = spawned.inspect_err(|_| Tree::new(None, cookie).end())?;
        let mut tree = Tree::new(Some(pid), cookie);
        let mut meter = Meter::default();
        let measured_folders =
            self.confinement.as_ref().map(|confinement| confinement.measured_folders(command));
        let forced_ending = Monitor {
            started,
            bounds,
            pidfd: pidfd.as_fd(),
            docket: docket.as_fd(),
            broker: self.confinement.as_mut().and_then(|confinement| confinement.broker.as_mut()),
            tree: &mut tree,
            meter: &mut meter,
            streams: &mut streams,
            buffer: &mut self.buffer,
            output_files: &output_files,
            measured_folders: &measured_folders.unwrap_or_default(),
        }
        .run();
        let wall = meter.wall_time(started);
        tree.end();
        let forced_ending = forced_ending?;

        streams.drain(&mut self.buffer)?;
        let mut ending = match forced_ending {
            Some(ending) => ending,
            None if streams.overflowed() || folder::any_larger(&output_files, bounds.output) => {
                Ending::Exceeded(Resource::Output)
            }
            None => self.ending_of(&tree)?,
        };
        if let Some(file) = copy_of_folder.filter(|_| ending == Ending::Exited(0)) {
            let mut packer = Packer::new(file);
            packer.add_folder(&self.private, bounds.files).context("cannot copy the working folder")?;
            if packer.bytes > bounds.files {
                ending = Ending::Exceeded(Resource::Files);
            }
            packer.finish().context("cannot copy the working folder")?;
        }
        let take = |(path, copy): (&PathBuf, File)| folder::take(&self.private, path, copy, bounds.output);
        let found = output_files.iter().zip(copies).map(take).collect::<anyhow::Result<_>>()?;
        let exit = Exit {
            ending,
            cpu: tree.cpu.max(meter.cpu_seen()),
            wall,
            waited: meter.lost().min(wall),
            was_paused: !meter.paused.is_zero(),
            disk_was_low: shortage.is_some_and(|shortage| shortage.was_hit(&self.private)),
            memory: Some(tree.peak_bytes.max(meter.peak_memory)),
            cpu_is_partial: meter.loses_children,
            stderr: streams.into_stderr(),
            refused: self.broker().and_then(|broker| broker.refused.take()),
        };
        if !has_own_disk {
            disk_space::ensure_not_full(&self.private, &exit, !output_files.is_empty())?;
        }
        if let Some(limit) = ulimits::cause_of(&exit, bounds) {
            bail!("the program met the `{limit}` that docket was started under; lift that limit");
        }
        Ok(Outcome { exit, found })
    }

    /// `next` returns the request's next descriptor.
    fn fill_folder(
        &self,
        request: &Request<'_>,
        mut next: impl FnMut() -> anyhow::Result<File>,
    ) -> anyhow::Result<()> {
        let failed =
            |path: &Path| format!("cannot write {}; set TMPDIR to a folder with room", path.display());
        let archive = request.has_archive.then(&mut next).transpose()?;
        let links = archive.map(|archive| packed::unpack(archive, &self.private)).transpose();
        let links = links.with_context(|| failed(&self.private))?.unwrap_or_default();
        for Given { name, is_executable } in &request.given {
            let path = self.private.join(name);
            folder::put(&path, *is_executable, next()?).with_context(|| failed(&path))?;
        }
        links.make().with_context(|| failed(&self.private))
    }

    fn launch(&mut self, request: &Request<'_>, stdio: [BorrowedFd<'_>; 3]) -> anyhow::Result<Spawned> {
        let cookie = self.broker().map_or(0, |broker| broker.cookie);
        let Request { command, arguments, variables, bounds, .. } = request;
        let program = Path::new(command.words.first().context("the command is empty")?);
        let words = command.words.iter().chain(arguments).map(|word| c_string(word));
        let words = &words.collect::<io::Result<Vec<_>>>()?;
        let is_set = |name: &OsString| variables.iter().any(|(other, _)| other == name);
        let added = entries(command.env.iter().filter(|(name, _)| !is_set(name)).chain(variables))?;
        let is_replaced = |old: &CStr| added.iter().any(|new| variable_name(new) == variable_name(old));
        let kept = self.env.iter().filter(|entry| !is_replaced(entry));
        let env = &added.iter().chain(kept).map(CString::as_c_str).collect::<Vec<_>>();
        let folder = &c_string(command.folder.as_deref().unwrap_or(self.private.as_os_str()))?;
        let stack_limit = ulimits::soft_limit(Limit::Stack, ulimits::stack_bytes(bounds.memory));
        let ruleset =
            self.confinement.as_mut().map(|confinement| confinement.prepare(command)).transpose()?;
        let file_size_limit = ruleset.is_some().then(|| ulimits::hard_limit(Limit::Fsize, bounds.files));
        let ruleset = ruleset.as_ref().map(OwnedFd::as_fd);
        self.code.evict_if_large();
        raw::spawn(&Launch { words, env, folder, stdio, stack_limit, file_size_limit, ruleset, cookie })
            .map_err(|error| anyhow!("cannot start {}: {error}{}", program.display(), suggested_fix(&error)))
    }

    fn ending_of(&mut self, tree: &Tree) -> anyhow::Result<Ending> {
        let status = tree.status.context("the program's exit status was lost")?;
        Ok(match status.signal() {
            Some(libc::SIGKILL) if std::mem::replace(&mut self.oom_kills, oom_kills()) != self.oom_kills => {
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

fn suggested_fix(error: &io::Error) -> &'static str {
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

/// Returns how many processes the kernel has killed for lack of memory since it booted.
fn oom_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    Ok(CString::new(text.as_bytes())?)
}

fn entries<'e>(env: impl IntoIterator<Item = &'e (OsString, OsString)>) -> io::Result<Vec<CString>> {
    let entry = |name: &OsStr, value: &OsStr| [name, value].join(OsStr::new("="));
    env.into_iter().map(|(name, value)| c_string(&entry(name, value))).collect()
}

fn variable_name(entry: &CStr) -> Option<&[u8]> {
    entry.to_bytes().split(|&byte| byte == b'=').next()
}
