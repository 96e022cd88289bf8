//! Decides whether a shared build will save more time than it takes to make.
//!
//! A build asks for a set of things, such as headers, and can use a shared build of any subset. Two signs say how many
//! more builds will ask for the same: the share of this judging's builds that have, and how many did earlier in this
//! process, as in a service or a watch. So a single run never pays for a shared build, though it uses one that exists.

use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::model::Digest;

pub type Wants = BTreeSet<String>;

/// Making a shared build takes about this many times what it saves one build.
const COST_FACTOR: f64 = 3.0;
const FIXED_SECONDS: f64 = 0.3;
const MAX_REMEMBERED: usize = 100;

static JUDGINGS: AtomicUsize = AtomicUsize::new(0);
static REQUESTS: Mutex<VecDeque<Request>> = Mutex::new(VecDeque::new());

struct Request {
    judging: usize,
    /// Only builds with the same compiler and flags can share anything.
    conditions: Digest,
    wants: Wants,
}

pub struct Demand {
    judging: usize,
    programs: usize,
    builds: AtomicUsize,
}

impl Demand {
    pub fn of(programs: usize) -> Self {
        Self { judging: JUDGINGS.fetch_add(1, Relaxed), programs, builds: 0.into() }
    }

    pub(super) fn count_build(&self) {
        self.builds.fetch_add(1, Relaxed);
    }

    /// Records a request, and returns the subset that is best worth a new shared build, if any is. `seconds` says
    /// what a subset saves each build, and `already_saved` is that of the best that exists.
    pub(super) fn worth_making(
        &self,
        conditions: Digest,
        wants: &Wants,
        seconds: &dyn Fn(&Wants) -> f64,
        already_saved: f64,
    ) -> Option<Wants> {
        let mut requests = REQUESTS.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = || requests.iter().filter(|request| request.conditions == conditions);
        let builds = self.builds.load(Relaxed);
        let (sampled, left) =
            (builds.saturating_sub(1).clamp(1, MAX_REMEMBERED), self.programs.saturating_sub(builds));
        let gain = |subset: &Wants| {
            let users = earlier().filter(|request| request.wants.is_superset(subset));
            let (here, before): (Vec<_>, Vec<_>) = users.partition(|request| request.judging == self.judging);
            // One build that agrees with this one may be chance.
            let share = (here.len() as f64 - 0.5).max(0.0) / sampled as f64;
            let uses = 1.0 + before.len() as f64 + share * left as f64;
            uses * (seconds(subset) - already_saved) - COST_FACTOR * seconds(subset) - FIXED_SECONDS
        };
        let subsets = BTreeSet::from_iter(earlier().map(|request| &request.wants & wants));
        let best =
            subsets.into_iter().map(|subset| (gain(&subset), subset)).max_by(|a, b| a.0.total_cmp(&b.0));
        requests.push_front(Request { judging: self.judging, conditions, wants: wants.clone() });
        requests.truncate(MAX_REMEMBERED);
        best.filter(|(gain, _)| *gain > 0.0).map(|(_, subset)| subset)
    }
}

#[test]
fn a_shared_build_is_made_only_for_many_builds_and_of_what_they_have_in_common() {
    let ask = |demand: &Demand, test: &str, names: &str| {
        demand.count_build();
        let wants = names.split(' ').map(str::to_owned).collect();
        let made = demand.worth_making(Digest::of([test]), &wants, &|subset| subset.len() as f64, 0.0);
        made.map(|subset| Vec::from_iter(subset).join(" ")).unwrap_or_default()
    };
    let (few, class) = (Demand::of(4), Demand::of(200));
    assert_eq!([(); 4].map(|()| ask(&few, "few", "a")), [""; 4]);
    assert_eq!(["a b c", "b c d"].map(|names| ask(&class, "class", names)), ["", "b c"]);
    assert_eq!([(); 4].map(|()| ask(&Demand::of(1), "service", "a")), ["", "", "", "a"]);
}
