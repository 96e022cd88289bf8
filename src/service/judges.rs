//! Judges the queue in this process.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::task::JoinSet;
use tracing::warn;

use super::Service;
use super::database::Job;
use super::live::LiveCase;
use crate::judge::Event;
use crate::model::MIB;
use crate::process::{Retries, free_bytes};
use crate::service::blocking::block_in_place;
use crate::store;

const RETRY_DELAY: Duration = Duration::from_secs(1);
/// This limit keeps a submission that crashes the server from doing so for ever.
const MAX_CRASHES: u32 = 25;
const MIN_FREE_BYTES: u64 = 16 * MIB;

pub async fn run(service: Arc<Service>, jobs: usize) {
    let retries = Arc::new(Retries::shared_by(jobs));
    retry(&service, || service.database.recover()).await;
    let judge = |_| {
        let (service, retries) = (service.clone(), retries.clone());
        async move { while judge_next(&service, &retries).await.is_some() {} }.boxed()
    };
    JoinSet::from_iter((0..jobs).map(judge)).join_all().await;
}

/// Judges the next job, or waits for one. Returns `None` at shutdown.
async fn judge_next(service: &Service, retries: &Arc<Retries>) -> Option<()> {
    let Some(job) = retry(service, || service.database.take(1, &service.course.ready())).await?.pop() else {
        return service.shutdown.unless_asked(service.has_work.notified()).await;
    };
    service.has_work.notify_one();
    let outcome = judge(service, &job, retries).await;
    service.live.forget(&job.ticket);
    if outcome.is_none() {
        // Otherwise the next start would count this as a crash.
        let _ = service.database.requeue(&job.ticket);
    }
    outcome
}

async fn judge(service: &Service, job: &Job, retries: &Arc<Retries>) -> Option<()> {
    if job.crashes >= MAX_CRASHES {
        let cause = format!("the server died {MAX_CRASHES} times while it judged this");
        return retry(service, || service.record_judge_error(job, &cause)).await;
    }
    let observe = |event: Event<'_>| {
        if let Event::Judged { result, .. } = event {
            let case = LiveCase { name: result.name.clone(), verdict: result.verdict };
            service.live.add(&job.ticket, None, [case]);
        }
    };
    let judged = || {
        service.live.forget(&job.ticket);
        let Some(edition) = service.edition_for(job)? else { return Ok(None) };
        service.live.add(&job.ticket, None, []);
        let Some(upload) = service.upload_for(job)? else { return Ok(None) };
        let judged =
            block_in_place(|| edition.judge(upload, retries, &observe, &|| service.shutdown.is_asked()));
        let report = judged
            .or_else(|changed| {
                let slot = service.course.slot_with(job.assignment);
                slot.map(|slot| service.refreshed(&slot, true)).transpose().and(Err(changed))
            })?
            .map(|judged| judged.report);
        if report.as_ref().is_some_and(|report| !report.verdict().is_conclusive()) {
            ensure_disk_space()?;
        }
        Ok(report.map(|report| (report, edition.digest)))
    };
    let Some((report, edition)) = retry(service, judged).await? else {
        return (!service.shutdown.is_asked()).then_some(());
    };
    retry(service, || service.record(job, &report, edition)).await
}

/// Fails if a disk is full, since a `JE` that this may have caused must not be recorded.
pub fn ensure_disk_space() -> anyhow::Result<()> {
    for folder in store::folder("builds").into_iter().chain([std::env::temp_dir()]) {
        let is_full = free_bytes(&folder).is_some_and(|free| free < MIN_FREE_BYTES);
        anyhow::ensure!(!is_full, "the disk that holds {} is full", folder.display());
    }
    Ok(())
}

/// Retries until `attempt` succeeds, as it will once a full disk has space. Returns `None` at shutdown.
async fn retry<T>(service: &Service, attempt: impl Fn() -> anyhow::Result<T>) -> Option<T> {
    for failures in 0_u64.. {
        if service.shutdown.is_asked() {
            break;
        }
        match attempt() {
            Ok(value) => return Some(value),
            Err(error) if failures % 60 == 0 => warn!("judging waits: {error:#}"),
            Err(_) => {}
        }
        service.shutdown.pause(RETRY_DELAY).await;
    }
    None
}
