use std::sync::{Condvar, Mutex, PoisonError, RwLock};

/// Attempts run side by side, and one whose result is in doubt is retried alone.
#[derive(Default)]
pub struct Retries {
    machine: RwLock<()>,
    jobs: Option<Semaphore>,
}

pub struct Tried<T> {
    pub result: T,
    pub retried: bool,
}

impl Retries {
    /// Lets all users of the returned value run at most `jobs` programs at a time between them.
    pub fn shared_by(jobs: usize) -> Self {
        let queue = Mutex::new(Queue { next_ticket: 0, admitted: jobs });
        Self { machine: RwLock::default(), jobs: Some(Semaphore { queue, freed: Condvar::new() }) }
    }

    pub fn run<T>(&self, attempt: impl Fn() -> T, needs_retry: impl Fn(&T) -> bool) -> Tried<T> {
        let _permit = self.jobs.as_ref().map(Semaphore::acquire);
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let first = attempt();
        drop(shared);
        if !needs_retry(&first) {
            return Tried { result: first, retried: false };
        }
        drop(first);
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        Tried { result: attempt(), retried: true }
    }
}

/// Permits go out in the order of asking, so that a long judging cannot keep a short one waiting.
struct Semaphore {
    queue: Mutex<Queue>,
    freed: Condvar,
}

struct Queue {
    next_ticket: usize,
    /// The tickets below this number have been given a permit.
    admitted: usize,
}

struct Permit<'a>(&'a Semaphore);

impl Semaphore {
    fn acquire(&self) -> Permit<'_> {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        drop(self.freed.wait_while(queue, |queue| ticket >= queue.admitted));
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner).admitted += 1;
        self.0.freed.notify_all();
    }
}

#[test]
fn exactly_as_many_run_at_once_as_there_are_jobs() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    let (retries, running, most) = (Retries::shared_by(2), AtomicUsize::new(0), AtomicUsize::new(0));
    let started = std::time::Instant::now();
    let attempt = || {
        most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
        // Nothing ends until all have asked and two have overlapped, so any third permit would show.
        let have_all_asked = || retries.jobs.as_ref().unwrap().queue.lock().unwrap().next_ticket == 16;
        while !(have_all_asked() && most.load(SeqCst) >= 2) && started.elapsed().as_secs() < 30 {
            std::thread::yield_now();
        }
        running.fetch_sub(1, SeqCst);
    };
    std::thread::scope(|scope| (0..16).for_each(|_| drop(scope.spawn(|| retries.run(attempt, |()| false)))));
    assert_eq!(most.into_inner(), 2);
}
