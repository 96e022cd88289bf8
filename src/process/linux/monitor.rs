//! Monitors a running program until it ends or exceeds a limit.

use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::bail;
use rustix::event::{PollFd, PollFlags, poll};

use super::folder;
use super::meter::Meter;
use super::sandbox::Broker;
use super::streams::{Streams, Volume};
use super::tree::{self, Tree};
use crate::process::{Bounds, Ending, Resource};

/// A program that ends sooner than this is never sampled.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
const LONGEST_INTERVAL: Duration = Duration::from_millis(100);
/// The interval grows by this factor each time that a program is found to have only slept.
const IDLE_BACKOFF: f64 = 1.5;
/// Many processes or threads are slow to read, so the interval is at least this many times what a sample took.
const INTERVAL_PER_SAMPLE_TIME: u32 = 40;
/// A write that wakes its reader costs the writer several times as much as one that does not, so
/// pipes that carry little are left alone for this long between reads.
const READ_DELAY: Duration = Duration::from_millis(1);
/// A starved program is waited for this many times its wall limit.
const MAX_WALL_FACTOR: u32 = 10;

pub struct Monitor<'a> {
    pub started: Instant,
    pub bounds: &'a Bounds,
    pub pidfd: BorrowedFd<'a>,
    pub docket: BorrowedFd<'a>,
    pub broker: Option<&'a mut Broker>,
    pub tree: &'a mut Tree,
    pub meter: &'a mut Meter,
    pub streams: &'a mut Streams,
    pub buffer: &'a mut [u8],
    pub output_files: &'a [PathBuf],
    /// The kernel does not limit the size of these writable folders.
    pub measured_folders: &'a [PathBuf],
}

impl Monitor<'_> {
    /// Returns `None` if the program ended by itself.
    pub fn run(mut self) -> anyhow::Result<Option<Ending>> {
        let (mut next_sample, mut interval) = (self.started + SHORTEST_INTERVAL, SHORTEST_INTERVAL);
        let mut next_read = Some(self.started + READ_DELAY);
        loop {
            let [ended, abandoned, asked] =
                self.wait(next_read.map_or(next_sample, |end| end.min(next_sample)), next_read.is_none())?;
            if ended {
                return Ok(None);
            }
            if abandoned {
                bail!("docket no longer wants this run");
            }
            if let Some(broker) = self.broker.as_mut().filter(|_| asked) {
                broker.respond(self.tree);
            }
            let now = Instant::now();
            if next_read.is_none_or(|end| now >= end) {
                next_read = (self.streams.drain(self.buffer)? == Volume::Low).then(|| now + READ_DELAY);
                if self.streams.overflowed() {
                    return Ok(Some(Ending::Exceeded(Resource::Output)));
                }
            }
            if now >= next_sample {
                let before = (self.meter.cpu_seen(), self.meter.peak_memory);
                if let Some(ending) = self.sample() {
                    return Ok(Some(ending));
                }
                let is_idle = before == (self.meter.cpu_seen(), self.meter.peak_memory);
                interval = next_interval(interval, is_idle, now.elapsed());
                next_sample = Instant::now() + interval;
            }
        }
    }

    /// Returns whether the program ended, whether docket hung up, and whether the broker has a notification.
    fn wait(&self, until: Instant, for_pipes: bool) -> anyhow::Result<[bool; 3]> {
        let [stdout, stderr] = self.streams.read_ends();
        let broker = self.broker.as_ref().map_or(self.docket, |broker| broker.listener.as_fd());
        let mut all = [self.pidfd, self.docket, broker, stdout, stderr]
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
        let processes = tree::descendants();
        let cpu = self.meter.sample(&processes, self.tree.cpu, self.bounds.memory);
        let wall = self.meter.wall_time(self.started);
        let writes_too_much = folder::any_larger(self.output_files, self.bounds.output);
        let stores_too_much = folder::exceeds(self.measured_folders, &processes, self.bounds.files);
        let passed = [
            (self.meter.peak_memory > self.bounds.memory, Ending::Exceeded(Resource::Memory)),
            (cpu > self.bounds.cpu, Ending::Exceeded(Resource::Cpu)),
            (writes_too_much, Ending::Exceeded(Resource::Output)),
            (stores_too_much, Ending::Exceeded(Resource::Files)),
            (wall > self.bounds.wall + self.meter.lost(), Ending::Exceeded(Resource::Wall)),
            (wall > self.bounds.wall * MAX_WALL_FACTOR, Ending::Starved),
        ];
        passed.into_iter().find_map(|(is_passed, ending)| is_passed.then_some(ending))
    }
}

fn next_interval(last: Duration, is_idle: bool, sample_time: Duration) -> Duration {
    let least = if is_idle { last.mul_f64(IDLE_BACKOFF) } else { SHORTEST_INTERVAL };
    least.max(sample_time * INTERVAL_PER_SAMPLE_TIME).min(LONGEST_INTERVAL)
}
