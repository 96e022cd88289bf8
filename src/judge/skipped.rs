//! The cases that one strategy need not be judged on, after what it got on an earlier one.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Cases are known here by their places in the order of judging.
pub struct Skipped {
    places: usize,
    last_wanted: AtomicUsize,
    stretches: OnceLock<Vec<AtomicBool>>,
}

impl Skipped {
    pub fn among(places: usize) -> Self {
        Self { places, last_wanted: usize::MAX.into(), stretches: OnceLock::new() }
    }

    pub fn add_all_after(&self, place: usize) {
        self.last_wanted.fetch_min(place, Relaxed);
    }

    pub fn add(&self, places: Range<usize>) {
        let marks = self.stretches.get_or_init(|| (0..self.places).map(|_| false.into()).collect());
        marks[places].iter().for_each(|mark| mark.store(true, Relaxed));
    }

    pub fn has(&self, place: usize) -> bool {
        place > self.last_wanted.load(Relaxed)
            || self.stretches.get().is_some_and(|marks| marks[place].load(Relaxed))
    }
}
