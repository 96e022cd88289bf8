use std::sync::{Condvar, Mutex, PoisonError, RwLock};

/// Lets work share the machine, and gives it to one piece of work alone when its result is in doubt.
#[derive(Default)]
pub struct Retries {
    machine: RwLock<()>,
    seats: Option<Seats>,
}

impl Retries {
    /// For several judgings at once, which together must run no more than `jobs` programs at a time.
    pub fn shared_by(jobs: usize) -> Self {
        let line = Mutex::new(Line { next: 0, admitted: jobs });
        Self { machine: RwLock::default(), seats: Some(Seats { line, freed: Condvar::new() }) }
    }

    /// Gives the result that counts, and whether it is from a second try.
    pub fn run<T>(&self, attempt: impl Fn() -> T, is_doubtful: impl Fn(&T) -> bool) -> (T, bool) {
        let _seat = self.seats.as_ref().map(Seats::take);
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let first = attempt();
        drop(shared);
        if !is_doubtful(&first) {
            return (first, false);
        }
        drop(first);
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        (attempt(), true)
    }
}

/// Given out in the order of asking, so that a long judging cannot keep a short one waiting.
struct Seats {
    line: Mutex<Line>,
    freed: Condvar,
}

struct Line {
    next: usize,
    /// Numbers below this may sit.
    admitted: usize,
}

struct Seat<'a>(&'a Seats);

impl Seats {
    fn take(&self) -> Seat<'_> {
        let mut line = self.line.lock().unwrap_or_else(PoisonError::into_inner);
        let number = line.next;
        line.next += 1;
        drop(self.freed.wait_while(line, |line| number >= line.admitted));
        Seat(self)
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.0.line.lock().unwrap_or_else(PoisonError::into_inner).admitted += 1;
        self.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn no_more_run_at_once_than_there_are_seats() {
        let (retries, running, most) =
            (super::Retries::shared_by(2), AtomicUsize::new(0), AtomicUsize::new(0));
        let attempt = || {
            most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(2));
            running.fetch_sub(1, SeqCst);
        };
        std::thread::scope(|scope| {
            for thread in 0..16 {
                let retries = &retries;
                scope.spawn(move || retries.run(attempt, |()| thread % 4 == 0));
            }
        });
        assert!((1..=2).contains(&most.into_inner()));
    }
}
