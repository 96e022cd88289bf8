//! Measures `run --nats`, with real workers and a real `nats-server` on this machine.
//! Arguments after `--` choose among `two`, `trivial` and `hundred`.

#![allow(dead_code, reason = "it borrows the tests' helpers")]

#[path = "../tests/cli/service/harness.rs"]
mod harness;
#[path = "support/mod.rs"]
mod measure;
#[path = "../tests/cli/support.rs"]
mod support;

use harness::Daemon;
use measure::{alternate, docket, run_chosen, seconds, succeed};
use support::*;

fn main() {
    run_chosen(&[("two", two), ("trivial", trivial), ("hundred", hundred)]);
}

struct Farm {
    address: String,
    workers: Vec<Daemon>,
    nats: Daemon,
    elsewhere: Scratch,
}

impl Farm {
    fn of(workers: usize, jobs: usize) -> Self {
        let (address, elsewhere) = (own_address(), Scratch::new());
        let nats = elsewhere.nats(&address, "");
        let worker = |number| elsewhere.worker(&address, &format!("-j {jobs} --data {number}"));
        Self { workers: (0..workers).map(worker).collect(), address, nats, elsewhere }
    }

    fn run(&self, suite: &Scratch) {
        run(suite, &["--nats", &self.address]);
    }
}

fn run(suite: &Scratch, options: &[&str]) {
    succeed(docket(&suite.path("")).args(["run", "-s", "sum.c", "--time-limit", "5s"]).args(options));
}

fn sums(count: usize, before: &str) -> Scratch {
    let suite = Scratch::new();
    (0..count)
        .for_each(|case| _ = suite.case(&case.to_string(), format!("{case} 1\n"), format!("{}\n", case + 1)));
    suite.write("sum.c", c(&format!("{before} {SUM}")));
    suite
}

fn two() {
    let (suite, one, two) = (sums(400, "burn(0.05);"), Farm::of(1, 1), Farm::of(2, 1));
    let ratios = alternate(3, || one.run(&suite), || two.run(&suite));
    println!("Two one-job workers against one, on 400 cases of 50 ms: {ratios} times the work");
}

fn trivial() {
    let (suite, farm) = (sums(2000, ""), Farm::of(1, 2));
    let ratios = alternate(11, || farm.run(&suite), || run(&suite, &["-j", "2"]));
    println!("2,000 trivial cases on a two-job worker: {ratios} times a local run's time");
}

fn hundred() {
    let (suite, farm) = (sums(10_000, "sleep(1);"), Farm::of(100, 1));
    let ratio = seconds(|| farm.run(&suite)) / 100.0;
    println!(
        "100 one-job workers on 10,000 cases that sleep for 1 s: {ratio:.2} times the least possible time"
    );
}
