//! Follows a living tree's CPU time, memory and waiting, through `/proc`.
//!
//! The kernel's figures at reaping are exact, but come too late to enforce a limit, and know
//! nothing of what several processes held at once. Every figure here errs low, never high.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, Instant};

use super::tree::Process;

/// The supervisor looks at the clock at least five times as often as this, unless it has been stopped.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Meter {
    pub peak_memory: u64,
    /// How long the tree was held up by the lack of a core.
    waited: Duration,
    /// How long the supervisor was stopped, and so most likely the tree with it.
    pub paused: Duration,
    last_look: Duration,
    /// Some process ignores SIGCHLD and has children.
    pub loses_children: bool,
    previous_memory: u64,
    /// By id and start time. A parent that ignores SIGCHLD discards its children's time, but not this.
    own_ticks: BTreeMap<(i32, u64), u64>,
    thread_waits: BTreeMap<i32, Duration>,
    supervisor_wait: Option<Duration>,
}

impl Meter {
    /// Gives the tree's CPU time so far. `reaped` is that of the processes that are gone.
    pub fn sample(&mut self, processes: &[Process], reaped: Duration) -> Duration {
        // Parents are read first, so a child that is reaped meanwhile is missed rather than counted twice.
        let mut met = BTreeSet::new();
        let stats: Vec<(&Process, Stat)> = (processes.iter().filter(|process| met.insert(process.id)))
            .filter_map(|process| Some((process, Stat::read(&format!("/proc/{}/stat", process.id))?)))
            .collect();
        self.own_ticks.extend(stats.iter().map(|(process, stat)| ((process.id, stat.start), stat.own_ticks)));
        let is_parent =
            |id| processes.iter().any(|child| child.newest_of.is_some_and(|(parent, _)| parent == id));
        self.loses_children |=
            stats.iter().any(|(process, stat)| stat.ignores_children && is_parent(process.id));
        self.sample_memory(&stats);
        self.sample_waiting(processes);
        let living = stats.iter().map(|(_, stat)| stat.own_ticks + stat.children_ticks).sum();
        self.cpu_seen().max(reaped + ticks(living))
    }

    /// Gives the wall time since the start, and takes a long gap since the last look for a pause.
    pub fn look_at_clock(&mut self, started: Instant) -> Duration {
        let wall = started.elapsed();
        let gap = wall - std::mem::replace(&mut self.last_look, wall);
        self.paused += if gap >= SHORTEST_PAUSE { gap } else { Duration::ZERO };
        wall
    }

    /// Gives the part of the wall time that was not the program's doing.
    pub fn lost(&self) -> Duration {
        self.waited + self.paused
    }

    pub fn cpu_seen(&self) -> Duration {
        ticks(self.own_ticks.values().sum())
    }

    fn sample_memory(&mut self, stats: &[(&Process, Stat)]) {
        let holders: Vec<(String, u64)> =
            (stats.iter().filter(|(process, stat)| !borrows_memory(process, stat)))
                .filter_map(|(process, stat)| resident(process, stat))
                .collect();
        let mut total: u64 = holders.iter().map(|(_, bytes)| bytes).sum();
        if holders.len() > 1 && total > self.peak_memory {
            // Forked processes share pages, which must count once. Finding each one's share is slow.
            total = holders.iter().map(|(folder, bytes)| share(folder).unwrap_or(*bytes)).sum();
        }
        // Shares shift while they are read, so a total counts only once it has lasted for two samples.
        let lasting = total.min(std::mem::replace(&mut self.previous_memory, total));
        self.peak_memory =
            holders.iter().map(|(_, bytes)| *bytes).fold(self.peak_memory.max(lasting), u64::max);
    }

    /// Takes the longest wait among the threads, not their sum: a program gains nothing by crowding itself.
    fn sample_waiting(&mut self, processes: &[Process]) {
        let mut longest = Duration::ZERO;
        let before = std::mem::take(&mut self.thread_waits);
        for Process { id, threads, .. } in processes {
            for &thread in threads {
                let Some(wait) = run_queue_wait(&format!("/proc/{id}/task/{thread}")) else { continue };
                longest = longest.max(wait.saturating_sub(before.get(&thread).copied().unwrap_or_default()));
                self.thread_waits.insert(thread, wait);
            }
        }
        // While the supervisor has no core, the program may be held up at a full pipe.
        let own = run_queue_wait("/proc/thread-self");
        let own_growth = own.zip(self.supervisor_wait).map(|(now, before)| now.saturating_sub(before));
        self.supervisor_wait = own;
        self.waited += longest + own_growth.unwrap_or_default();
    }
}

fn ticks(count: u64) -> Duration {
    Duration::from_millis(count * 1000 / rustix::param::clock_ticks_per_second())
}

fn run_queue_wait(thread_folder: &str) -> Option<Duration> {
    let text = fs::read_to_string(format!("{thread_folder}/schedstat")).ok()?;
    text.split(' ').nth(1)?.parse().ok().map(Duration::from_nanos)
}

/// A living thread's folder, and the process's resident bytes. The first thread may have left the others behind.
fn resident(process: &Process, stat: &Stat) -> Option<(String, u64)> {
    if stat.state != 'Z' {
        return Some((format!("/proc/{}", process.id), stat.resident));
    }
    process.threads.iter().find_map(|thread| {
        let folder = format!("/proc/{}/task/{thread}", process.id);
        let stat = Stat::read(&format!("{folder}/stat")).filter(|stat| stat.state != 'Z')?;
        Some((folder, stat.resident))
    })
}

/// Between `vfork` and `exec`, a child shows the memory of its parent, who sleeps until then.
fn borrows_memory(process: &Process, stat: &Stat) -> bool {
    let parent = |(id, thread)| Stat::read(&format!("/proc/{id}/task/{thread}/stat"));
    !stat.has_executed
        && process
            .newest_of
            .and_then(parent)
            .is_some_and(|parent| parent.state == 'D' && parent.mapped == stat.mapped)
}

/// The proportional set size. `None` if the process hides it.
fn share(folder: &str) -> Option<u64> {
    match fs::read_to_string(format!("{folder}/smaps_rollup")) {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => None,
        // It has ended, unless this kernel has no such file.
        Err(_) => fs::exists("/proc/self/smaps_rollup").ok()?.then_some(0),
        Ok(text) => {
            let kib = text.lines().find_map(|line| line.strip_prefix("Pss:"))?;
            Some(kib.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
        }
    }
}

#[derive(Debug, PartialEq)]
struct Stat {
    state: char,
    has_executed: bool,
    ignores_children: bool,
    own_ticks: u64,
    children_ticks: u64,
    start: u64,
    mapped: u64,
    resident: u64,
}

impl Stat {
    fn read(path: &str) -> Option<Self> {
        Self::parse(&fs::read(path).ok()?)
    }

    fn parse(line: &[u8]) -> Option<Self> {
        const FORKED_WITHOUT_EXEC: u64 = 0x40;
        // The name before the last bracket is the program's to choose, and may be any bytes.
        let rest = str::from_utf8(&line[memchr::memrchr(b')', line)? + 1..]).ok()?;
        let fields: Vec<&str> = rest.split_whitespace().collect();
        // Numbered as in proc(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            state: fields.first()?.chars().next()?,
            has_executed: field(9)? & FORKED_WITHOUT_EXEC == 0,
            ignores_children: field(33)? & 1 << (libc::SIGCHLD - 1) != 0,
            own_ticks: field(14)? + field(15)?,
            children_ticks: field(16)? + field(17)?,
            start: field(22)?,
            mapped: field(23)?,
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_cannot_hide_behind_its_name() {
        let line = b"7 (a) Z 1 \xff\n) R 1 7 7 0 -1 4194368 9 0 0 0 30 4 200 1000 20 0 1 0 555 8192 3 0 0 0 0 0 0 0 0 65536 0";
        let resident = 3 * rustix::param::page_size() as u64;
        let expected = Stat {
            state: 'R',
            has_executed: false,
            ignores_children: true,
            own_ticks: 34,
            children_ticks: 1200,
            start: 555,
            mapped: 8192,
            resident,
        };
        assert_eq!(Stat::parse(line), Some(expected));
    }
}
