//! Judges a Rust function on the cases of the `gate` example, which ask how many primes are at most `n`.

use std::process::ExitCode;
use std::time::Duration;

use docket::{Judge, Verdict};

fn count_primes(input: &str) -> usize {
    let n: usize = input.trim().parse().expect("the input is a number");
    let mut is_prime = vec![true; n + 1];
    for factor in 2..=n.isqrt() {
        if is_prime[factor] {
            (factor * factor..=n).step_by(factor).for_each(|multiple| is_prime[multiple] = false);
        }
    }
    is_prime.iter().skip(2).filter(|&&is_so| is_so).count()
}

fn main() -> Result<ExitCode, docket::Error> {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gate/tests");
    let report = Judge::new(cases).time_limit(Duration::from_secs(1)).run("sieve", count_primes)?;
    print!("{report}");
    Ok(if report.verdict() == Verdict::Accepted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
