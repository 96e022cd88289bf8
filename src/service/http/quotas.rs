//! Rate limits and quotas for each token.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use governor::clock::{Clock, DefaultClock};
use governor::{DefaultDirectRateLimiter, NotUntil, Quota, RateLimiter};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{ApiError, Caller, Reply};

const STUDENT: RequestLimits = RequestLimits { per_second: 20, concurrent: 16 };
const STAFF: RequestLimits = RequestLimits { per_second: 5_000, concurrent: 1_024 };
const BURST_SECONDS: u32 = 5;
/// One student may have only this many submissions queued for an assignment, so that nobody can fill the queue alone.
const MAX_WAITING: u32 = 10;
const QUEUE_RETRY_AFTER: Duration = Duration::from_secs(4);

struct RequestLimits {
    per_second: u32,
    concurrent: usize,
}

#[derive(Clone, Copy)]
pub struct Quotas {
    pub upload_bytes: u64,
    pub queue: u32,
    pub submissions_per_minute: NonZeroU32,
}

impl Quotas {
    pub(super) fn admit_to_queue(&self, waiting: u32) -> Reply<()> {
        let message = || format!("the queue is full, at {}; try again shortly", self.queue);
        if waiting < self.queue { Ok(()) } else { Err(ApiError::retry_after(message(), QUEUE_RETRY_AFTER)) }
    }
}

pub struct RateLimiters {
    submissions_per_minute: NonZeroU32,
    /// Only callers with a valid token get an entry.
    all: Mutex<HashMap<Caller, Arc<Limiter>>>,
}

struct Limiter {
    requests: DefaultDirectRateLimiter,
    open: Arc<Semaphore>,
    submissions: DefaultDirectRateLimiter,
}

impl RateLimiters {
    pub fn new(quotas: &Quotas) -> Self {
        Self { submissions_per_minute: quotas.submissions_per_minute, all: Mutex::default() }
    }

    /// Checks the caller's request limits, and returns a permit to hold until the reply has been sent.
    pub fn admit_request(&self, caller: &Caller) -> Reply<OwnedSemaphorePermit> {
        let limiter = self.of(caller);
        let RequestLimits { per_second, concurrent } = request_limits(caller);
        let rule = || format!("a token may make {per_second} requests a second");
        limiter.requests.check().map_err(|until| rate_limited(rule(), &until))?;
        let rule = || format!("a token may have {concurrent} requests open at once");
        limiter.open.clone().try_acquire_owned().map_err(|_| ApiError::retry_after(rule(), Duration::ZERO))
    }

    /// Checks the limits of a student who has `waiting` submissions queued.
    /// The administrator is exempt, since they may be sending a whole class's.
    pub fn admit_submission(&self, caller: &Caller, waiting: u32) -> Reply<()> {
        if *caller == Caller::Admin {
            return Ok(());
        } else if waiting >= MAX_WAITING {
            let message = format!("{MAX_WAITING} of your submissions are waiting; let one finish first");
            return Err(ApiError::retry_after(message, QUEUE_RETRY_AFTER));
        }
        let rule = || format!("the most submissions in a minute is {}", self.submissions_per_minute);
        self.of(caller).submissions.check().map_err(|until| rate_limited(rule(), &until))
    }

    fn of(&self, caller: &Caller) -> Arc<Limiter> {
        let new = || {
            let RequestLimits { per_second: rate, concurrent } = request_limits(caller);
            let [rate, burst] =
                [rate, rate * BURST_SECONDS].map(|count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
            Arc::new(Limiter {
                requests: RateLimiter::direct(Quota::per_second(rate).allow_burst(burst)),
                open: Semaphore::new(concurrent).into(),
                submissions: RateLimiter::direct(Quota::per_minute(self.submissions_per_minute)),
            })
        };
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(caller.clone()).or_insert_with(new).clone()
    }
}

fn request_limits(caller: &Caller) -> RequestLimits {
    if caller.student().is_some() { STUDENT } else { STAFF }
}

fn rate_limited(rule: String, until: &NotUntil<<DefaultClock as Clock>::Instant>) -> ApiError {
    let wait = until.wait_time_from(DefaultClock::default().now());
    ApiError::retry_after(format!("{rule}; try again in {} s", wait.as_secs() + 1), wait)
}
