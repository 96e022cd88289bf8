use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::{FutureExt, LocalBoxFuture};
use tokio_util::sync::CancellationToken;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Threads that are still busy at the end get this long to finish.
const GRACE_PERIOD: Duration = Duration::from_secs(5);

/// A shutdown is a request to stop, which the engine polls and async tasks await.
#[derive(Clone)]
pub struct Shutdown {
    is_asked: Arc<dyn Fn() -> bool + Send + Sync>,
    token: CancellationToken,
}

impl Shutdown {
    pub fn when(is_asked: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_asked: Arc::new(is_asked), token: CancellationToken::new() }
    }

    pub(super) fn is_asked(&self) -> bool {
        (self.is_asked)() || self.token.is_cancelled()
    }

    /// Runs `work`, or returns `None` if the shutdown comes first. Boxing keeps `work` from being compiled repeatedly.
    pub(super) fn unless_asked<'a, T: 'a>(
        &'a self,
        work: impl Future<Output = T> + Send + 'a,
    ) -> impl Future<Output = Option<T>> + Send + 'a {
        self.token.run_until_cancelled(work.boxed())
    }

    pub(super) async fn pause(&self, time: Duration) {
        self.unless_asked(tokio::time::sleep(time)).await;
    }

    /// Starts the runtime, and ends every task when `work` has ended.
    pub(super) fn run(&self, work: LocalBoxFuture<'_, anyhow::Result<()>>) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Runtime::new().context("cannot start threads")?;
        let watcher = self.clone();
        // Waking the runtime this often would be most of an idle worker's cost.
        let watch = move || {
            while !watcher.is_asked() {
                std::thread::sleep(POLL_INTERVAL);
            }
            watcher.token.cancel();
        };
        std::thread::Builder::new().spawn(watch).context("cannot start threads")?;
        let outcome = runtime.block_on(work);
        self.token.cancel();
        runtime.shutdown_timeout(GRACE_PERIOD);
        outcome
    }
}
