//! The outer process of a launcher. It outlives the supervisor, and leaves nothing behind.

use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use rustix::process::{Pid, WaitId, WaitIdOptions, WaitIdStatus};

use super::channel::{Channel, Ready, Setup};
use super::tree::Tree;
use super::{folder, raw, sandbox, supervisor};

/// The name omits "docket", so that `pkill docket` spares the launchers, which then clean up.
pub const LAUNCHER_NAME: &str = "case-launcher";

const RESUME_DELAY: Duration = Duration::from_millis(500);

/// Serves as a launcher if docket started this process as one, and returns the exit code.
pub fn serve_if_launcher() -> Option<ExitCode> {
    (std::env::args_os().next()? == LAUNCHER_NAME)
        .then(|| serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn serve() -> anyhow::Result<()> {
    raw::block_signals();
    raw::close_inherited_descriptors()?;
    rustix::thread::set_name(&std::ffi::CString::new(LAUNCHER_NAME)?)?;
    let mut channel = Channel::new(std::io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let setup: Setup = channel.receive()?.message;

    let private = match folder::create(Path::new(&setup.temp_folder)) {
        Ok(private) => private,
        Err(error) => return report_error(&channel, &error),
    };
    let result = match fork_supervisor(&setup) {
        Ok(None) => return supervisor::serve(channel, &setup, &private),
        Ok(Some(supervisor)) => {
            drop(channel);
            wait_and_clean_up(supervisor)
        }
        Err(error) => report_error(&channel, &error),
    };
    folder::remove(&private)?;
    result
}

pub fn report_error(channel: &Channel, error: &anyhow::Error) -> anyhow::Result<()> {
    Ok(channel.send(&Ready::Err(format!("{error:#}")), &[])?)
}

fn fork_supervisor(setup: &Setup) -> anyhow::Result<Option<Pid>> {
    Tree::adopt_orphans()?;
    if setup.namespaces {
        sandbox::enter_namespaces()?;
    }
    raw::fork().context("cannot start a launcher")
}

fn wait_and_clean_up(supervisor: Pid) -> anyhow::Result<()> {
    // An unconfined program can stop its supervisor as well as kill it. Either ends the launcher.
    let ended = WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT;
    let is_stopped = |status: Option<WaitIdStatus>| status.is_some_and(|status| status.stopped());
    while is_stopped(rustix::process::waitid(WaitId::Pid(supervisor), ended)?) {
        // When all of docket is paused and resumed, this process may be the first to wake.
        std::thread::sleep(RESUME_DELAY);
        if is_stopped(rustix::process::waitid(WaitId::Pid(supervisor), ended | WaitIdOptions::NOHANG)?) {
            break;
        }
    }
    Tree::new(None, 0).end();
    Ok(())
}
