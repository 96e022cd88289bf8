//! Times as reports hold them: in milliseconds, or `null` if they were not measured.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A year is far past any limit, and small enough that no sum of times overflows.
const MOST: f64 = 3e10;

pub fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

pub fn time(millis: f64) -> Result<Duration, String> {
    let nanos = (0.0..=MOST).contains(&millis).then_some((millis * 1e6).round() as u64);
    nanos.map(Duration::from_nanos).ok_or_else(|| format!("{millis:e} is not a time in milliseconds"))
}

pub fn serialize<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(millis).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    Option::deserialize(deserializer)?.map(time).transpose().map_err(de::Error::custom)
}
