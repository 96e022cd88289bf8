//! What `cargo fuzz` runs, from `.fuzz/`. Each target takes any bytes, and asserts what must hold of the result.
//! The tests run them on a few seeds and on mutations of those. An input that once crashed joins the seeds.

mod cases;
mod checks;
mod class;
mod problems;
#[cfg(test)]
mod seeds;

pub use cases::{boards, pairing, shrinker};
pub use checks::{comparers, replies};
pub use class::names;
pub use problems::packages;
#[cfg(test)]
pub(crate) use problems::read_package;

/// Parts are set apart by `|`.
fn parts<const N: usize>(data: &[u8]) -> [&[u8]; N] {
    let mut parts = data.splitn(N, |&byte| byte == b'|');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn lines(data: &[u8]) -> impl Iterator<Item = &[u8]> {
    data.split(|&byte| byte == b'\n')
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
