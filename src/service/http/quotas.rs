//! How much each token may ask for.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use governor::clock::{Clock, DefaultClock};
use governor::{DefaultDirectRateLimiter, NotUntil, Quota, RateLimiter};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Caller, Refusal, Reply};

/// Requests a second, and how many may be open at once. Five seconds' worth may come in a burst.
const STUDENT: (u32, usize) = (20, 16);
const ADMIN: (u32, usize) = (5_000, 1_024);
const BURST_SECONDS: u32 = 5;
/// Of one student's, so that nobody can fill the queue alone.
const MAX_WAITING: u32 = 10;
const QUEUE_PAUSE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy)]
pub struct Quotas {
    /// In bytes.
    pub upload: u64,
    pub queue: u32,
    pub submissions_a_minute: NonZeroU32,
}

impl Quotas {
    pub(super) fn admit_to_queue(&self, waiting: u32) -> Reply<()> {
        let full = || {
            Refusal::for_now(format!("the queue is full, at {}; try again shortly", self.queue), QUEUE_PAUSE)
        };
        (waiting < self.queue).then_some(()).ok_or_else(full)
    }
}

pub struct Meters {
    submissions_a_minute: NonZeroU32,
    /// Only those with a valid token get one.
    all: Mutex<HashMap<Caller, Arc<Meter>>>,
}

struct Meter {
    requests: DefaultDirectRateLimiter,
    open: Arc<Semaphore>,
    submissions: DefaultDirectRateLimiter,
}

impl Meters {
    pub fn new(quotas: &Quotas) -> Self {
        Self { submissions_a_minute: quotas.submissions_a_minute, all: Mutex::default() }
    }

    /// The pass is to be held until the request has been answered.
    pub fn admit_request(&self, caller: &Caller) -> Reply<OwnedSemaphorePermit> {
        let (meter, (rate, open)) = (self.of(caller), allowance(caller));
        meter
            .requests
            .check()
            .map_err(|until| too_soon(format!("a token may make {rate} requests a second"), &until))?;
        let too_many =
            |_| Refusal::for_now(format!("a token may have {open} requests open at once"), Duration::ZERO);
        meter.open.clone().try_acquire_owned().map_err(too_many)
    }

    /// `waiting` is how many of this student's are in the queue. The administrator may be sending a whole class's.
    pub fn admit_submission(&self, caller: &Caller, waiting: u32) -> Reply<()> {
        if *caller == Caller::Admin {
            return Ok(());
        } else if waiting >= MAX_WAITING {
            return Err(Refusal::for_now(
                format!("{MAX_WAITING} of your submissions are waiting; let one finish first"),
                QUEUE_PAUSE,
            ));
        }
        let rule = || format!("the most submissions in a minute is {}", self.submissions_a_minute);
        self.of(caller).submissions.check().map_err(|until| too_soon(rule(), &until))
    }

    fn of(&self, caller: &Caller) -> Arc<Meter> {
        let new = || {
            let (rate, open) = allowance(caller);
            let [rate, burst] =
                [rate, rate * BURST_SECONDS].map(|count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
            Arc::new(Meter {
                requests: RateLimiter::direct(Quota::per_second(rate).allow_burst(burst)),
                open: Semaphore::new(open).into(),
                submissions: RateLimiter::direct(Quota::per_minute(self.submissions_a_minute)),
            })
        };
        self.all
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(caller.clone())
            .or_insert_with(new)
            .clone()
    }
}

fn allowance(caller: &Caller) -> (u32, usize) {
    if *caller == Caller::Admin { ADMIN } else { STUDENT }
}

fn too_soon(rule: String, until: &NotUntil<<DefaultClock as Clock>::Instant>) -> Refusal {
    let wait = until.wait_time_from(DefaultClock::default().now());
    Refusal::for_now(format!("{rule}; try again in {} s", wait.as_secs() + 1), wait)
}
