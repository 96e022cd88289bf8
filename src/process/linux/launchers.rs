//! A pool of launchers, each of which serves one run at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType, sockopt};
use serde::de::DeserializeOwned;

use super::channel::{Channel, Given, Outcome, Ready, Reply, Request, Setup, Started};
use super::keeper::LAUNCHER_NAME;
use super::packed::{self, Packer};
use crate::content::Content;
use crate::model::{Isolation, RunError, Stop};
use crate::process::{
    Argument, Bounds, Ending, FOLDER_BYTES, Finished, GivenFile, Job, Link, Sandbox, Stderr, Stdio,
};

const STOP_POLL_INTERVAL: Duration = Duration::from_millis(25);
/// One message carries only so many descriptors, and the taken files need theirs.
const MAX_LOOSE_FILES: usize = 100;

/// A transfer is what goes into a private folder.
#[derive(Default)]
struct Transfer {
    archive: Option<File>,
    files: Vec<(Given, File)>,
    bytes: u64,
}

pub struct Launchers {
    setup: Setup,
    idle: Mutex<Vec<Launcher>>,
    /// This holds the error that made the sandbox fall back to running without namespaces.
    pub without_namespaces: Option<String>,
    pub lacks_listener: bool,
}

impl Launchers {
    pub fn unconfined() -> Self {
        let temp_folder = std::env::temp_dir();
        let temp_folder = temp_folder.canonicalize().unwrap_or(temp_folder).into();
        let setup = Setup { temp_folder, folder_bytes: FOLDER_BYTES, ..Setup::default() };
        Self { setup, idle: Mutex::default(), without_namespaces: None, lacks_listener: false }
    }

    /// Fails if this machine cannot confine programs. Each way is tried in full, since some
    /// systems allow the first steps of making namespaces and refuse a later one.
    pub fn confined(sandbox: Sandbox) -> anyhow::Result<Self> {
        let mut launchers = Self::unconfined();
        launchers.setup.sandbox = Some(sandbox);
        launchers.setup.namespaces = true;
        let first = Launcher::start(&launchers.setup).or_else(|error| {
            let cause = launchers.without_namespaces.insert(format!("{error:#}"));
            launchers.setup.namespaces = false;
            Launcher::start(&launchers.setup).map_err(|last| match format!("{last:#}") {
                last if last == *cause => anyhow!(last),
                last => anyhow!("with namespaces, {cause}\nWithout them, {last}"),
            })
        })?;
        launchers.lacks_listener = first.started.lacks_listener;
        launchers.idle().push(first);
        Ok(launchers)
    }

    pub fn is_confined(&self) -> bool {
        self.setup.sandbox.is_some()
    }

    pub fn isolation(&self) -> Isolation {
        let sandbox = self.is_confined();
        let used = [(sandbox, "landlock"), (sandbox, "seccomp"), (self.setup.namespaces, "namespaces")];
        let mechanisms = used.into_iter().filter(|(is_used, _)| *is_used).map(|(_, name)| name.into());
        Isolation { sandbox, mechanisms: mechanisms.collect() }
    }

    /// Runs a command to its end. When this returns, none of its processes is left.
    pub fn run(&self, job: Job<'_>, stop: Stop<'_>) -> Result<Finished, RunError> {
        let no_room = "cannot make room for a program's input and output";
        let nothing = Content::default();
        let captures_output = matches!(job.stdio, Stdio::Captured(_));
        let (stdin, stdout): (File, File) = match job.stdio {
            Stdio::Captured(input) => {
                let input = self.input_file(input.unwrap_or(&nothing)).context(no_room)?;
                (input, memory_file("output").context(no_room)?)
            }
            Stdio::Piped { input, output } => (OwnedFd::from(input).into(), OwnedFd::from(output).into()),
        };
        let Transfer { archive, files, bytes } =
            self.transfer(job.copied_from, job.given, job.links).context(no_room)?;
        let outputs = |count| (0..count).map(|_| memory_file("output")).collect::<io::Result<Vec<_>>>();
        let taken = outputs(job.taken.len()).context(no_room)?;
        let stderr = outputs((job.stderr == Stderr::Whole).into()).context(no_room)?.pop();
        let copy_of_folder = outputs(job.copied_to.iter().len()).context(no_room)?.pop();

        // The files that the program is given, and those that it must write, do not count towards its file limit.
        let exchanged = bytes + if job.taken.is_empty() { 0 } else { job.bounds.output };
        let bounds = Bounds { files: job.bounds.files + exchanged, ..job.bounds };
        let mut launcher = self.borrow(bounds.files.next_power_of_two(), job.command.writable.is_some())?;
        let word = |argument: &Argument<'_>| argument.resolved(launcher.started.private.as_ref());
        let (given, files): (_, Vec<File>) = files.into_iter().unzip();
        let request = Request {
            command: Cow::Borrowed(job.command),
            arguments: job.arguments.iter().map(word).collect(),
            variables: job
                .variables
                .iter()
                .map(|variable| (variable.name.into(), word(&variable.value)))
                .collect(),
            captures_output,
            stderr: job.stderr,
            has_archive: archive.is_some(),
            given,
            taken: job.taken.iter().map(|&name| name.into()).collect(),
            copies_back: copy_of_folder.is_some(),
            bounds,
        };
        let descriptors = [&stdin, &stdout].into_iter().chain(&stderr).chain(&archive).chain(&files);
        let descriptors = Vec::from_iter(descriptors.chain(&taken).chain(&copy_of_folder).map(File::as_fd));
        launcher.channel.send(&request, &descriptors).context("cannot reach the launcher")?;
        // A copy of a pipe's end kept here would keep it from closing.
        drop((stdin, archive, files));
        let stdout = Some(stdout).filter(|_| captures_output);

        let reply: Reply = launcher.reply(stop)?.ok_or(RunError::Stopped)?;
        if reply.reusable {
            self.idle().push(launcher);
        }
        let Outcome { exit, found } = reply.outcome.map_err(RunError::Judge)?;
        if let Some((archive, folder)) =
            copy_of_folder.zip(job.copied_to).filter(|_| exit.ending == Ending::Exited(0))
        {
            let copied = packed::unpack_in_order(archive, folder);
            copied.with_context(|| format!("cannot write in {}", folder.display()))?;
        }
        let read =
            |file: Option<File>| file.map(Content::of_file).transpose().context("cannot read the output");
        let taken = taken.into_iter().zip(found).map(|(file, is_found)| read(is_found.then_some(file)));
        let output = read(stdout)?.unwrap_or(nothing);
        Ok(Finished { exit, output, stderr: read(stderr)?, taken: taken.collect::<Result<_, _>>()? })
    }

    /// Sends a few plain files by their descriptors, which is quickest, and everything else in an archive.
    fn transfer(&self, folders: &[PathBuf], given: &[GivenFile<'_>], links: &[Link]) -> io::Result<Transfer> {
        let is_few = given.len() <= MAX_LOOSE_FILES;
        let (loose, packed): (Vec<GivenFile<'_>>, _) =
            given.iter().partition(|file| is_few && !file.name.ends_with('/'));
        let mut transfer = Transfer::default();
        if !(folders.is_empty() && packed.is_empty() && links.is_empty()) {
            let mut packer = Packer::new(memory_file("input")?);
            folders.iter().try_for_each(|folder| packer.add_folder(folder, u64::MAX))?;
            packed.into_iter().try_for_each(|file| packer.add_file(file))?;
            links.iter().try_for_each(|link| packer.add_link(link))?;
            (transfer.bytes, transfer.archive) = (packer.bytes, Some(packer.finish()?));
        }
        for GivenFile { name, content } in loose {
            let given = Given { name: name.into(), is_executable: content.is_executable()? };
            transfer.files.push((given, self.input_file(content)?));
            transfer.bytes += content.len();
        }
        Ok(transfer)
    }

    /// Returns a sealed copy of the input, which can be reopened as `/dev/stdin` in the sandbox and reveals no path.
    /// Outside the sandbox, a large input is not worth copying.
    fn input_file(&self, input: &Content) -> io::Result<File> {
        // A duplicate of the descriptor would share its offset with every other program that reads this content.
        if let Content::File { file, .. } = input
            && !self.is_confined()
            && let Ok(own) = File::open(format!("/proc/self/fd/{}", file.as_raw_fd()))
        {
            return Ok(own);
        }
        let mut copy = memory_file("input")?;
        io::copy(&mut input.reader(), &mut copy)?;
        rustix::fs::fcntl_add_seals(&copy, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        copy.rewind()?;
        Ok(copy)
    }

    fn borrow(&self, folder_bytes: u64, writes_outside: bool) -> anyhow::Result<Launcher> {
        // Only with namespaces are the folder's size and the mounts fixed when the launcher starts.
        let fits = |Launcher { setup, .. }: &mut Launcher| {
            !self.setup.namespaces
                || (setup.folder_bytes == folder_bytes && setup.writes_outside == writes_outside)
        };
        let start = || Launcher::start(&Setup { folder_bytes, writes_outside, ..self.setup.clone() });
        let idle = self.idle().extract_if(.., fits).next();
        idle.map_or_else(start, Ok)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Launcher>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Launchers {
    /// Lets all the launchers shut down at once, before each is waited for.
    fn drop(&mut self) {
        self.idle().iter().for_each(Launcher::hang_up);
    }
}

fn memory_file(name: &str) -> io::Result<File> {
    Ok(rustix::fs::memfd_create(name, MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

struct Launcher {
    keeper: Child,
    channel: Channel,
    started: Started,
    setup: Setup,
}

impl Launcher {
    fn start(setup: &Setup) -> anyhow::Result<Self> {
        let mut launcher = Self::spawn(setup).context("cannot start a launcher")?;
        let ready: Option<Ready> = launcher.reply(&|| false)?;
        launcher.started = ready.transpose().map_err(|cause| anyhow!(cause))?.unwrap_or_default();
        Ok(launcher)
    }

    fn spawn(setup: &Setup) -> io::Result<Self> {
        let (ours, theirs) =
            rustix::net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        sockopt::set_socket_timeout(&ours, sockopt::Timeout::Recv, Some(STOP_POLL_INTERVAL))?;
        let channel = Channel::new(ours);
        channel.send(setup, &[])?;
        let mut command = process::Command::new("/proc/self/exe");
        command.arg0(LAUNCHER_NAME).stdin(theirs);
        command.stdout(process::Stdio::null()).stderr(process::Stdio::null());
        // The launcher leaves the terminal's process group at once, so that Ctrl-C reaches docket alone.
        command.process_group(0);
        if setup.sandbox.is_some() {
            command.env_clear();
        }
        Ok(Self { keeper: command.spawn()?, channel, started: Started::default(), setup: setup.clone() })
    }

    /// Waits for a reply, and returns `None` if told to stop first.
    fn reply<T: DeserializeOwned>(&mut self, stop: Stop<'_>) -> anyhow::Result<Option<T>> {
        loop {
            match self.channel.receive() {
                Ok(received) => return Ok(Some(received.message)),
                Err(error) if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    return Err(error)
                        .context("docket's launcher was killed; if the program does that, use --sandbox");
                }
                Err(_) if stop() => return Ok(None),
                Err(_) => {}
            }
        }
    }

    fn hang_up(&self) {
        let _ = rustix::net::shutdown(&self.channel, Shutdown::Both);
    }
}

impl Drop for Launcher {
    /// The keeper exits only when the program's processes and files are gone.
    fn drop(&mut self) {
        self.hang_up();
        let _ = self.keeper.wait();
    }
}
