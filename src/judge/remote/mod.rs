//! The engine's other executor: workers build the strategies and run them.
//!
//! ```text
//! Client ── Job: the manifest, one strategy, some open cases ──► Host ──► an Engine of its own
//!        ◄─ Reply: how the build went, results and notes ───────
//! ```
//!
//! The client opens the cases, keeps the results and scores them, as in any run, so a worker needs no suite. A job
//! names everything by its digest. It has a time budget, and a worker hands back the cases that it did not reach.
//! `schedule` sizes the jobs. Whatever carries them implements [`crate::transfer::Workers`].

mod case;
mod client;
mod commands;
mod host;
mod manifest;
mod messages;
mod schedule;
mod session;
mod speed;
mod strategy;

pub(super) use client::{Client, Recipient, Wanted};
pub use host::{Host, Site};
pub use manifest::{Manifest, Unpacked};
pub use messages::Job;
pub(super) use schedule::Line;
