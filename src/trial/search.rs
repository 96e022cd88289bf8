use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::ThreadPool;

use crate::model::Stop;

pub struct Hit<T> {
    pub index: u64,
    pub value: T,
}

/// Probes in parallel, and returns what a single thread would have found first. Probes start in order,
/// and only those past a hit are stopped. `is_time_up` lets the running ones finish.
pub fn first<T: Send>(
    pool: &ThreadPool,
    indexes: Range<u64>,
    is_time_up: Stop<'_>,
    stop: Stop<'_>,
    probe: impl Fn(u64, Stop<'_>) -> Option<T> + Sync,
) -> Option<Hit<T>> {
    let (next, end) = (AtomicU64::new(indexes.start), AtomicU64::new(indexes.end));
    let hits = pool.broadcast(|_| {
        while !is_time_up() && !stop() {
            let index = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < end.load(Relaxed))?;
            if let Some(value) = probe(index, &|| stop() || index >= end.load(Relaxed)) {
                end.fetch_min(index, Relaxed);
                return Some(Hit { index, value });
            }
        }
        None
    });
    hits.into_iter().flatten().min_by_key(|hit| hit.index)
}
