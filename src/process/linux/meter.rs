//! Follows a living tree's CPU time, memory and waiting, through `/proc`.
//!
//! The kernel's figures at reaping are exact, but come too late to enforce a limit, and know
//! nothing of what several processes held at once. Every figure here errs low, never high.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, Instant};

use super::tree::{Process, Thread};

/// The supervisor looks at the clock at least five times as often as this, unless it has been stopped.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// The memory of several processes may be measured low by one part in this many.
const MEMORY_PRECISION: u64 = 20;

#[derive(Default)]
pub struct Meter {
    pub peak_memory: u64,
    /// The tree was held up for this long by the lack of a core.
    waited: Duration,
    /// The supervisor was stopped for this long, and so most likely the tree was too.
    pub paused: Duration,
    last_wall_time: Duration,
    /// If set, some process ignores SIGCHLD and has children.
    pub loses_children: bool,
    previous_memory: u64,
    /// The key is a process's id and start time. These ticks survive when a parent that ignores SIGCHLD discards its
    /// children's time.
    own_ticks: BTreeMap<(i32, u64), u64>,
    thread_waits: BTreeMap<i32, Duration>,
    supervisor_wait: Option<Duration>,
}

impl Meter {
    /// Returns the tree's CPU time so far. `reaped` is the CPU time of the processes that are gone.
    pub fn sample(&mut self, processes: &[Process], reaped: Duration, memory_limit: u64) -> Duration {
        // Parents are read first, so a child that is reaped meanwhile is missed rather than counted twice.
        let mut met = BTreeSet::new();
        let stats: Vec<(&Process, Stat)> = (processes.iter().filter(|process| met.insert(process.id)))
            .filter_map(|process| Some((process, Stat::read(&format!("/proc/{}/stat", process.id))?)))
            .collect();
        self.own_ticks.extend(stats.iter().map(|(process, stat)| ((process.id, stat.start), stat.own_ticks)));
        let parents = processes.iter().filter_map(|child| child.newest_of);
        let is_parent = |id| parents.clone().any(|parent| parent.process == id);
        self.loses_children |=
            stats.iter().any(|(process, stat)| stat.ignores_children && is_parent(process.id));
        let owners = stats.iter().filter(|(process, stat)| !borrows_memory(process, stat));
        self.sample_memory(
            owners.filter_map(|(process, stat)| resident(process, stat)).collect(),
            memory_limit,
        );
        self.sample_waiting(processes);
        let living = stats.iter().map(|(_, stat)| stat.own_ticks + stat.children_ticks).sum();
        self.cpu_seen().max(reaped + ticks(living))
    }

    /// Returns the wall time since the start, and counts a long gap since the last call as a pause.
    pub fn wall_time(&mut self, started: Instant) -> Duration {
        let wall = started.elapsed();
        let gap = wall - std::mem::replace(&mut self.last_wall_time, wall);
        self.paused += if gap >= SHORTEST_PAUSE { gap } else { Duration::ZERO };
        wall
    }

    /// Returns the part of the wall time that was not the program's doing.
    pub fn lost(&self) -> Duration {
        self.waited + self.paused
    }

    pub fn cpu_seen(&self) -> Duration {
        ticks(self.own_ticks.values().sum())
    }

    fn sample_memory(&mut self, holders: Vec<Resident>, limit: u64) {
        self.peak_memory = holders.iter().fold(self.peak_memory, |peak, held| peak.max(held.bytes));
        let mut total: u64 = holders.iter().map(|held| held.bytes).sum();
        // Forked processes share pages, which must count once. Finding each one's share is slow, so it is not done
        // for the little that a compiler's driver or a shell adds, unless that could pass the limit.
        if total > self.peak_memory {
            let matters = total > limit.min(self.peak_memory + self.peak_memory / MEMORY_PRECISION);
            let shares = holders.iter().map(|held| pss(&held.proc_folder).unwrap_or(held.bytes));
            total = if matters { shares.sum() } else { self.peak_memory };
        }
        // Shares shift while they are read, so a total counts only once it has lasted for two samples.
        let lasting = total.min(std::mem::replace(&mut self.previous_memory, total));
        self.peak_memory = self.peak_memory.max(lasting);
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

struct Resident {
    proc_folder: String,
    bytes: u64,
}

/// Reads a process's memory through a living thread, since the first thread may have exited before the others.
fn resident(process: &Process, stat: &Stat) -> Option<Resident> {
    if stat.state != 'Z' {
        return Some(Resident { proc_folder: format!("/proc/{}", process.id), bytes: stat.resident });
    }
    process.threads.iter().find_map(|thread| {
        let folder = format!("/proc/{}/task/{thread}", process.id);
        let stat = Stat::read(&format!("{folder}/stat")).filter(|stat| stat.state != 'Z')?;
        Some(Resident { proc_folder: folder, bytes: stat.resident })
    })
}

/// Between `vfork` and `exec`, a child shows the memory of its parent, who sleeps until then.
fn borrows_memory(process: &Process, stat: &Stat) -> bool {
    let read = |Thread { process, id }| Stat::read(&format!("/proc/{process}/task/{id}/stat"));
    let is_lending = |parent: Stat| parent.state == 'D' && parent.mapped == stat.mapped;
    !stat.has_executed && process.newest_of.and_then(read).is_some_and(is_lending)
}

/// Returns the proportional set size, or `None` if the process hides it.
fn pss(folder: &str) -> Option<u64> {
    match fs::read_to_string(format!("{folder}/smaps_rollup")) {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => None,
        // The process has ended, unless this kernel has no such file.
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
        // The fields are numbered as in proc(5).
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
