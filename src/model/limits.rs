use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::{deserialize_as_typed, millis};

pub const MIB: u64 = 1 << 20;

/// The limits say what a strategy may use on one case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(into = "LimitsRecord", try_from = "LimitsRecord")]
pub struct Limits {
    pub time: Duration,
    /// The memory limit counts the resident bytes of the whole process tree.
    pub memory: u64,
    /// Unless it is given in bytes, the output limit follows the answer's size.
    pub output: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(2), memory: 512 * MIB, output: None }
    }
}

impl Limits {
    pub fn wall(&self) -> Duration {
        self.time * 2 + Duration::from_secs(1)
    }

    /// A run is stopped somewhat past its time limit, so that a near miss, which a busy machine can cause, can be told from a
    /// run that would never have fitted.
    pub fn cutoff(&self) -> Duration {
        self.time.mul_f64(1.5)
    }

    pub fn output_for(&self, answer_bytes: u64) -> u64 {
        self.output.unwrap_or((64 * MIB).max(answer_bytes.saturating_mul(2)))
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
struct LimitsRecord {
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    /// The output limit is `null` where it follows the answer's size.
    output_bytes: Option<u64>,
}

impl From<Limits> for LimitsRecord {
    fn from(limits: Limits) -> Self {
        let (cpu_ms, wall_ms) = (millis(limits.time), millis(limits.wall()));
        Self { cpu_ms, wall_ms, memory_kib: limits.memory / 1024, output_bytes: limits.output }
    }
}

impl TryFrom<LimitsRecord> for Limits {
    type Error = String;

    fn try_from(record: LimitsRecord) -> Result<Self, String> {
        let memory = record.memory_kib.saturating_mul(1024);
        Ok(Self { time: millis::time(record.cpu_ms)?, memory, output: record.output_bytes })
    }
}

/// A time is read as people write it. A bare number means seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time(pub Duration);

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let time = match text.parse::<f64>() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
        };
        time.filter(|time| (Duration::from_millis(1)..=Duration::from_hours(24)).contains(time))
            .map(Self)
            .ok_or_else(|| {
                format!("`{text}` is not a time from 1ms to 24h; write one like 2s, 1.5s or 500ms")
            })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

/// A size is read as people write it. A bare number means MiB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let bytes = match text.parse::<f64>() {
            Ok(mib) => Some((mib * MIB as f64) as u64),
            Err(_) => text.parse::<ByteSize>().ok().map(|size| size.as_u64()),
        };
        bytes
            .filter(|bytes| (1..=MIB * MIB).contains(bytes))
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a size from 1B to 1TiB; write one like 256MiB or 1GiB"))
    }
}

/// A size is shown exactly, so that it can be typed back.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(MIB << 10, "GiB"), (MIB, "MiB"), (1 << 10, "KiB")];
        let (unit, name) =
            units.into_iter().find(|(unit, _)| self.0.is_multiple_of(*unit)).unwrap_or((1, "B"));
        write!(f, "{}{name}", self.0 / unit)
    }
}

deserialize_as_typed!(Time, Size);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_write_them() {
        for (text, millis) in [("2", 2000), ("0.25", 250), ("1.5s", 1500), ("200ms", 200), (" 1 S", 1000)] {
            let time: Time = text.parse().unwrap();
            assert_eq!(time.0, Duration::from_millis(millis), "{text}");
            assert_eq!(time.to_string().parse(), Ok(time));
        }
        for text in ["0", "-1", "nan", "inf", "1e30", "soon", "", "25h", "1,5"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in [("64", 64 * MIB), ("0.5", MIB / 2), ("1GiB", 1024 * MIB), ("5 MB", 5_000_000)] {
            let size: Size = text.parse().unwrap();
            assert_eq!(size.0, bytes, "{text}");
            assert_eq!(size.to_string().parse(), Ok(size));
        }
        for text in ["0", "-1", "nan", "inf", "2TiB", "much", ""] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_default_output_limit_leaves_room_for_the_answer() {
        assert_eq!(Limits::default().output_for(10), 64 * MIB);
        assert_eq!(Limits::default().output_for(100 * MIB), 200 * MIB);
        assert_eq!(Limits { output: Some(5), ..Limits::default() }.output_for(100), 5);
    }
}
