//! docket's side: a pool of launchers, each lent to one run at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType, sockopt};
use serde::de::DeserializeOwned;

use super::channel::{Channel, Ready, Reply, Request, Setup};
use super::keeper::LAUNCHER_NAME;
use crate::content::Content;
use crate::model::{Isolation, Stop};
use crate::process::{Bounds, Command, FOLDER_BYTES, Finished, Sandbox, Unfinished};

/// How soon a wait for a launcher notices that it should stop.
const PATIENCE: Duration = Duration::from_millis(25);

pub struct Launchers {
    setup: Setup,
    idle: Mutex<Vec<Launcher>>,
    /// Why the sandbox does without namespaces, if it does.
    pub without_namespaces: Option<String>,
}

impl Launchers {
    pub fn unconfined() -> Self {
        let temp = std::env::temp_dir();
        let temp = temp.canonicalize().unwrap_or(temp).into();
        let setup = Setup { temp, folder_bytes: FOLDER_BYTES, sandbox: None, namespaces: false };
        Self { setup, idle: Mutex::default(), without_namespaces: None }
    }

    /// Fails if this machine cannot confine programs. Each way is tried in full, since some
    /// systems allow the first steps of making namespaces and refuse a later one.
    pub fn confined(sandbox: Sandbox) -> anyhow::Result<Self> {
        let mut launchers = Self::unconfined();
        launchers.setup.sandbox = Some(sandbox);
        launchers.setup.namespaces = true;
        let first = Launcher::start(&launchers.setup).or_else(|error| {
            launchers.without_namespaces = Some(format!("{error:#}"));
            launchers.setup.namespaces = false;
            Launcher::start(&launchers.setup)
        })?;
        launchers.idle().push(first);
        Ok(launchers)
    }

    pub fn is_confined(&self) -> bool {
        self.setup.sandbox.is_some()
    }

    pub fn isolation(&self) -> Isolation {
        let sandbox = self.is_confined();
        let used = [(sandbox, "landlock"), (sandbox, "seccomp"), (self.setup.namespaces, "namespaces")];
        Isolation {
            sandbox,
            mechanisms: used.into_iter().filter_map(|(is_used, name)| is_used.then_some(name)).collect(),
        }
    }

    /// Runs a command to its end. When this returns, none of its processes is left.
    pub fn run(
        &self,
        command: &Command,
        input: &Content,
        bounds: Bounds,
        stop: Stop<'_>,
    ) -> Result<Finished, Unfinished> {
        let input = self.input_file(input).context("cannot prepare the input")?;
        let output = memory_file("output").context("cannot make room for the output")?;
        let mut launcher = self.borrow(bounds.files.next_power_of_two())?;
        let request = Request { command: Cow::Borrowed(command), bounds };
        launcher
            .channel
            .send(&request, &[input.as_fd(), output.as_fd()])
            .context("cannot reach the launcher")?;
        let reply: Reply = launcher.reply(stop)?.ok_or(Unfinished::Stopped)?;
        if reply.reusable {
            self.idle().push(launcher);
        }
        let exit = reply.exit.map_err(Unfinished::Trouble)?;
        Ok(Finished { exit, output: Content::of_file(output).context("cannot read the output")? })
    }

    /// A sealed copy can be opened again as `/dev/stdin` inside the sandbox, and leads nowhere.
    /// Outside it, a large input is not worth copying.
    fn input_file(&self, input: &Content) -> io::Result<File> {
        let mut file = match input {
            Content::File { file, .. } if !self.is_confined() => file.try_clone()?,
            _ => {
                let mut copy = memory_file("input")?;
                io::copy(&mut input.reader(), &mut copy)?;
                rustix::fs::fcntl_add_seals(&copy, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
                copy
            }
        };
        file.rewind()?;
        Ok(file)
    }

    fn borrow(&self, folder_bytes: u64) -> anyhow::Result<Launcher> {
        let idle = self.idle().pop();
        // Only with namespaces is the folder's size fixed when the launcher starts.
        match idle.filter(|launcher| !self.setup.namespaces || launcher.folder_bytes == folder_bytes) {
            Some(launcher) => Ok(launcher),
            None => Launcher::start(&Setup { folder_bytes, ..self.setup.clone() }),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Launcher>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Launchers {
    /// Lets them all wind up at once, before each is waited for.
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
    folder_bytes: u64,
}

impl Launcher {
    fn start(setup: &Setup) -> anyhow::Result<Self> {
        let mut launcher = Self::spawn(setup).context("cannot start a launcher")?;
        let ready: Option<Ready> = launcher.reply(&|| false)?;
        ready.transpose().map_err(|cause| anyhow!(cause))?;
        Ok(launcher)
    }

    fn spawn(setup: &Setup) -> io::Result<Self> {
        let (ours, theirs) =
            rustix::net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        sockopt::set_socket_timeout(&ours, sockopt::Timeout::Recv, Some(PATIENCE))?;
        let channel = Channel::new(ours);
        channel.send(setup, &[])?;
        let mut command = std::process::Command::new("/proc/self/exe");
        command.arg0(LAUNCHER_NAME).stdin(theirs).stdout(Stdio::null()).stderr(Stdio::null());
        // Out of the terminal's group from the start, so that Ctrl-C reaches docket alone.
        command.process_group(0);
        if setup.sandbox.is_some() {
            command.env_clear();
        }
        Ok(Self { keeper: command.spawn()?, channel, folder_bytes: setup.folder_bytes })
    }

    /// Gives `None` if told to stop first.
    fn reply<T: DeserializeOwned>(&mut self, stop: Stop<'_>) -> anyhow::Result<Option<T>> {
        loop {
            match self.channel.receive() {
                Ok((reply, _)) => return Ok(Some(reply)),
                Err(error)
                    if !matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) =>
                {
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
