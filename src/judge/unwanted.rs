//! The cases that one strategy need not be judged on, after what it got on an earlier one.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// By their turns in the order of judging.
pub struct Unwanted {
    turns: usize,
    last_wanted: AtomicUsize,
    stretches: OnceLock<Vec<AtomicBool>>,
}

impl Unwanted {
    pub fn among(turns: usize) -> Self {
        Self { turns, last_wanted: usize::MAX.into(), stretches: OnceLock::new() }
    }

    pub fn add_all_after(&self, turn: usize) {
        self.last_wanted.fetch_min(turn, Relaxed);
    }

    pub fn add(&self, turns: Range<usize>) {
        let marks = self.stretches.get_or_init(|| (0..self.turns).map(|_| false.into()).collect());
        marks[turns].iter().for_each(|mark| mark.store(true, Relaxed));
    }

    pub fn has(&self, turn: usize) -> bool {
        turn > self.last_wanted.load(Relaxed)
            || self.stretches.get().is_some_and(|marks| marks[turn].load(Relaxed))
    }
}
