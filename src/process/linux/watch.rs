//! Attends to a running program until it ends or passes a bound.

use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::bail;
use rustix::event::{PollFd, PollFlags, poll};

use super::folder;
use super::meter::Meter;
use super::sandbox::Gate;
use super::streams::{Flow, Streams};
use super::tree::{self, Tree};
use crate::process::{Bounds, Ending, Resource};

/// A program that ends sooner than this is never sampled.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
const LONGEST_INTERVAL: Duration = Duration::from_millis(100);
/// A write that wakes its reader costs the writer several times as much as one that does not, so
/// pipes that are only trickling are left alone for this long between reads.
const PIPE_REST: Duration = Duration::from_millis(1);
/// How many times its wall-clock bound a starved program is waited for.
const MAX_STRETCH: u32 = 10;

pub struct Watch<'a> {
    pub started: Instant,
    pub bounds: &'a Bounds,
    /// A pidfd.
    pub program: BorrowedFd<'a>,
    pub docket: BorrowedFd<'a>,
    pub gate: Option<&'a mut Gate>,
    pub tree: &'a mut Tree,
    pub meter: &'a mut Meter,
    pub streams: &'a mut Streams,
    pub buffer: &'a mut [u8],
    pub output_files: &'a [PathBuf],
    /// Writable folders whose size the kernel does not bound.
    pub measured_folders: &'a [PathBuf],
}

impl Watch<'_> {
    /// Gives `None` if the program ended by itself.
    pub fn until_over(mut self) -> anyhow::Result<Option<Ending>> {
        let mut next_sample = self.started + SHORTEST_INTERVAL;
        let mut rest_until = Some(self.started + PIPE_REST);
        loop {
            let [ended, abandoned, asked] =
                self.wait(rest_until.map_or(next_sample, |end| end.min(next_sample)), rest_until.is_none())?;
            if ended {
                return Ok(None);
            }
            if abandoned {
                bail!("docket no longer wants this run");
            }
            if let Some(gate) = self.gate.as_mut().filter(|_| asked) {
                gate.answer(self.tree);
            }
            let now = Instant::now();
            if rest_until.is_none_or(|end| now >= end) {
                rest_until = (self.streams.drain(self.buffer)? == Flow::Trickle).then(|| now + PIPE_REST);
                if self.streams.overflowed() {
                    return Ok(Some(Ending::Exceeded(Resource::Output)));
                }
            }
            if now >= next_sample {
                if let Some(ending) = self.sample() {
                    return Ok(Some(ending));
                }
                // Sampling a large tree is dear, so it is done less often.
                next_sample =
                    Instant::now() + (now.elapsed() * 20).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
            }
        }
    }

    /// Answers whether the program ended, whether docket hung up, and whether the gate holds a call.
    fn wait(&self, until: Instant, for_pipes: bool) -> anyhow::Result<[bool; 3]> {
        let [stdout, stderr] = self.streams.read_ends();
        let gate = self.gate.as_ref().map_or(self.docket, |gate| gate.listener());
        let mut all = [self.program, self.docket, gate, stdout, stderr]
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        let timeout = until.saturating_duration_since(Instant::now()).try_into()?;
        rustix::io::retry_on_intr(|| poll(&mut all[..if for_pipes { 5 } else { 3 }], Some(&timeout)))?;
        Ok([0, 1, 2].map(|index| !all[index].revents().is_empty()))
    }

    fn sample(&mut self) -> Option<Ending> {
        self.tree.reap_ended();
        if self.tree.status.is_some() {
            return None;
        }
        let processes = tree::census();
        let cpu = self.meter.sample(&processes, self.tree.cpu);
        let wall = self.meter.look_at_clock(self.started);
        let passed = [
            (self.meter.peak_memory > self.bounds.memory, Ending::Exceeded(Resource::Memory)),
            (cpu > self.bounds.cpu, Ending::Exceeded(Resource::Cpu)),
            (folder::any_larger(self.output_files, self.bounds.output), Ending::Exceeded(Resource::Output)),
            (
                folder::exceeds(self.measured_folders, &processes, self.bounds.files),
                Ending::Exceeded(Resource::Files),
            ),
            (wall > self.bounds.wall + self.meter.lost(), Ending::Exceeded(Resource::Wall)),
            (wall > self.bounds.wall * MAX_STRETCH, Ending::Starved),
        ];
        passed.into_iter().find_map(|(is_passed, ending)| is_passed.then_some(ending))
    }
}
