//! Parallel loops on the current rayon pool.
//!
//! Each chain of rayon's own iterators compiles to some 20 KB of code. These functions share one chain.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Hands out one index at a time, since one item may take far longer than the rest.
pub fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

/// Maps the items in parallel, and keeps their order.
pub fn filter_map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Option<R> + Sync,
) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().and_then(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    filter_map(items, |item| Some(work(item)))
}

/// Maps the items in parallel, and starts no more work after a failure.
pub fn try_map<T: Send, R: Send, E: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let has_failed = AtomicBool::new(false);
    let attempt = |item| {
        (!has_failed.load(Relaxed)).then(|| work(item).inspect_err(|_| has_failed.store(true, Relaxed)))
    };
    filter_map(items, attempt).into_iter().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_their_order_and_a_failure_is_never_lost() {
        let odd = super::filter_map(0..1000, |n| (n % 2 == 1).then_some(n));
        assert_eq!(odd, Vec::from_iter((1..1000).step_by(2)));
        assert_eq!(super::try_map(0..1000, |n| if n == 700 { Err(n) } else { Ok(n) }), Err(700));
    }
}
