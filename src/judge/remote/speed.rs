//! Compares the workers' speeds. Time limits are not scaled, so a slow worker may fail what a quick one passes.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use crate::model::Note;
use crate::process::thread_cpu_time;

const TOLERATED_RATIO: f64 = 1.2;
const TRIES: usize = 40;

/// Returns the least CPU time that some fixed work takes here. Other load only adds to that, so the least is steady.
pub fn pace() -> Duration {
    let once = |_| {
        let (started, mut table, mut state) = (thread_cpu_time(), [0_u32; 4096], black_box(1_u32));
        for _ in 0..50_000 {
            let cell = &mut table[(state >> 20) as usize];
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223) ^ (*cell / (state | 1));
            *cell = state;
        }
        black_box(table);
        thread_cpu_time() - started
    };
    (0..TRIES).map(once).min().unwrap_or_default()
}

pub fn warning(paces: &BTreeMap<Arc<str>, Duration>) -> Option<Note> {
    let (quick, least) = paces.iter().min_by_key(|(_, pace)| **pace)?;
    let (slow, most) = paces.iter().max_by_key(|(_, pace)| **pace)?;
    let ratio = most.div_duration_f64(*least);
    (ratio > TOLERATED_RATIO).then(|| {
        Note::warning(format!(
            "the workers' speeds differ: {quick} is {:.0}% faster than {slow}. Time limits are not scaled, so a verdict \
             near the limit depends on the worker; use machines of one kind",
            100.0 * (ratio - 1.0)
        ))
    })
}

#[test]
fn only_speeds_that_differ_by_more_than_a_fifth_are_warned_of() {
    let among = |micros: [u64; 3]| {
        warning(&["a", "b", "c"].into_iter().map(Arc::from).zip(micros.map(Duration::from_micros)).collect())
    };
    assert_eq!(among([110, 100, 119]), None);
    assert!(among([125, 110, 100]).unwrap().text.contains("c is 25% faster than a"));
}
