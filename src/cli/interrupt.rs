use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Context;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use crate::process::is_ignored;

/// Turns SIGHUP, SIGINT and SIGTERM into a request to stop, so that the results so far are still reported.
#[derive(Clone)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub fn catch() -> anyhow::Result<Self> {
        let exit_code = Arc::new(AtomicUsize::new(0));
        // Under `nohup`, docket is meant to outlive its terminal.
        let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
            signal_hook::flag::register_usize(signal, exit_code.clone(), 128 + signal as usize)
                .context("cannot catch signals")?;
        }
        // With SIGXFSZ caught, a limit on file size causes an error that can be reported, and does not kill docket.
        signal_hook::flag::register(SIGXFSZ, Arc::default()).context("cannot catch signals")?;
        Ok(Self(exit_code))
    }

    pub fn is_received(&self) -> bool {
        self.exit_code().is_some()
    }

    pub fn exit_code(&self) -> Option<u8> {
        Some(self.0.load(Relaxed) as u8).filter(|&code| code != 0)
    }
}
