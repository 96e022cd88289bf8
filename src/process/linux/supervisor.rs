//! The inner process of a launcher. It runs one request after another.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, anyhow, bail};
use rustix::process::{Resource as Limit, Rlimit};

use super::channel::{Channel, Ready, Reply, Request, Setup};
use super::keeper::refuse;
use super::meter::Meter;
use super::sandbox::Confinement;
use super::streams::Streams;
use super::tree::Tree;
use super::watch::Watch;
use super::{folder, free_bytes, raw};
use crate::process::{Bounds, Command, Ending, Exit, Resource};

/// With less room than this, a program that failed may have failed for the lack of it.
const NEARLY_FULL: u64 = 1 << 20;

pub fn serve(mut channel: Channel, setup: &Setup, private: &Path) -> anyhow::Result<()> {
    let mut supervisor = match Supervisor::new(setup, private) {
        Ok(supervisor) => supervisor,
        Err(error) => return refuse(&channel, &error),
    };
    raw::shed_code_pages();
    channel.send(&Ready::Ok(()), &[])?;
    loop {
        let (request, descriptors) = channel.receive()?;
        let exit = supervisor.run(&request, descriptors, &channel).map_err(|error| format!("{error:#}"));
        // What cannot be removed from inside the sandbox is left to the keeper, so no run meets another's files.
        let reusable = folder::empty(private).is_ok();
        channel.send(&Reply { exit, reusable }, &[])?;
        if !reusable {
            return Ok(());
        }
    }
}

struct Supervisor<'a> {
    private: &'a Path,
    env: Vec<CString>,
    confinement: Option<Confinement>,
    buffer: Vec<u8>,
    memory_kills: Option<u64>,
}

impl<'a> Supervisor<'a> {
    fn new(setup: &Setup, private: &'a Path) -> anyhow::Result<Self> {
        Tree::adopt_orphans()?;
        // 1, unlike 0, also turns off a crash reporter that the kernel pipes dumps to.
        let (resource, limit) = at_most(Limit::Core, 1);
        rustix::process::setrlimit(resource, limit)?;
        let confinement =
            setup.sandbox.as_ref().map(|sandbox| Confinement::enter(sandbox, setup, private)).transpose()?;
        let mut env: Vec<(OsString, OsString)> =
            std::env::vars_os().filter(|(name, _)| name != "TMPDIR").collect();
        env.push(("TMPDIR".into(), private.into()));
        if confinement.is_some() {
            env.extend([("HOME".into(), private.into()), ("LANG".into(), "C.UTF-8".into())]);
        }
        Ok(Self {
            private,
            env: entries(&env)?,
            confinement,
            buffer: vec![0; 64 << 10],
            memory_kills: memory_kills(),
        })
    }

    fn run(
        &mut self,
        request: &Request<'_>,
        descriptors: Vec<OwnedFd>,
        docket: &Channel,
    ) -> anyhow::Result<Exit> {
        let Request { command, bounds } = request;
        let [input, output] = <[OwnedFd; 2]>::try_from(descriptors)
            .map_err(|_| anyhow!("no file descriptors are left; raise `ulimit -n` or lower --jobs"))?
            .map(File::from);
        let stdin = match &command.file_io {
            Some(files) => folder::put(&self.private.join(&files.input), input)?,
            None => input,
        };
        let mut streams = Streams::new(&output, bounds.output).context("cannot make pipes")?;
        let pass = self.confinement.as_ref().map_or(0, Confinement::pass);
        let (started, program, pidfd) = self
            .launch(command, bounds, &stdin, &streams, pass)
            .inspect_err(|_| Tree::new(None, pass).end())?;

        let mut tree = Tree::new(Some(program), pass);
        let mut meter = Meter::default();
        let output_file = command.file_io.as_ref().map(|files| self.private.join(&files.output));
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
            output_file: output_file.as_deref(),
            measured_folders: &measured_folders.unwrap_or_default(),
        }
        .until_over();
        let wall = started.elapsed();
        tree.end();
        let cut_short = cut_short?;

        streams.drain(&mut self.buffer)?;
        let mut ending = match cut_short {
            Some(ending) => ending,
            None if streams.overflowed() => Ending::Exceeded(Resource::Output),
            None => self.ending_of(&tree)?,
        };
        if let (Ending::Exited(0), Some(path)) = (ending, &output_file) {
            ending = folder::take(path, &output, bounds.output)?;
        }
        if (output_file.is_some() || ending != Ending::Exited(0)) && !matches!(ending, Ending::Exceeded(_)) {
            self.rule_out_a_full_disk()?;
        }
        Ok(Exit {
            ending,
            cpu: tree.cpu.max(meter.cpu_seen()),
            wall,
            waited: meter.waited.min(wall),
            memory: Some(tree.largest_process.max(meter.peak_memory)),
            stderr: streams.into_stderr(),
        })
    }

    fn launch(
        &self,
        command: &Command,
        bounds: &Bounds,
        stdin: &File,
        streams: &Streams<'_>,
        pass: u64,
    ) -> anyhow::Result<(Instant, rustix::process::Pid, OwnedFd)> {
        let program = Path::new(command.words.first().context("the command is empty")?);
        let words = command.words.iter().map(|word| c_string(word)).collect::<io::Result<Vec<_>>>()?;
        let added = entries(&command.env)?;
        let kept = self.env.iter().filter(|entry| !added.iter().any(|new| name_in(new) == name_in(entry)));
        let env: Vec<&CStr> = added.iter().chain(kept).map(CString::as_c_str).collect();
        let folder = c_string(command.folder.as_deref().unwrap_or(self.private.as_os_str()))?;
        let mut limits = vec![at_most(Limit::Stack, bounds.memory)];
        let ruleset =
            self.confinement.as_ref().map(|confinement| confinement.ruleset(command)).transpose()?;
        if ruleset.is_some() {
            let (resource, soft) = at_most(Limit::Fsize, bounds.files);
            limits.push((resource, Rlimit { maximum: soft.current, ..soft }));
        }
        let [stdout, stderr] = streams.write_ends();
        let stdio = [stdin.as_fd(), stdout, stderr];
        let ruleset = ruleset.as_ref().map(OwnedFd::as_fd);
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
        .map_err(|error| anyhow!("cannot start {}: {error}{}", program.display(), mend(&error)))?;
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

    fn rule_out_a_full_disk(&self) -> anyhow::Result<()> {
        let has_own_disk = self.confinement.as_ref().is_some_and(Confinement::has_own_disk);
        let wrote_files =
            || std::fs::read_dir(self.private).is_ok_and(|mut entries| entries.next().is_some());
        if !has_own_disk && free_bytes(self.private).is_some_and(|free| free < NEARLY_FULL) && wrote_files() {
            bail!("the disk that holds {} is full; free some space or set TMPDIR", self.private.display());
        }
        Ok(())
    }
}

fn mend(error: &io::Error) -> &'static str {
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

/// A soft limit of `wanted`, or as near to it as the hard limit allows.
pub fn at_most(resource: Limit, wanted: u64) -> (Limit, Rlimit) {
    let maximum = rustix::process::getrlimit(resource).maximum;
    (resource, Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum })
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
