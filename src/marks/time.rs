//! Dates and times as teachers type them. One without an offset is in this machine's zone.

use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde::{Deserialize, Deserializer, Serialize, de};

const EXAMPLES: &str = "write one like 2027-03-01, '2027-03-01 18:00' or 2027-03-01T18:00+09:00";

/// A deadline is the last moment at which work is in time. A date alone means the end of that day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Deadline(pub Timestamp);

/// An opening is the first moment at which students see an assignment. A date alone means the start of that day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Opening(pub Timestamp);

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end_of_day = civil::time(23, 59, 59, 999_000_000);
        let time = parse(text.trim(), end_of_day, &TimeZone::system());
        time.map(Self).ok_or_else(|| format!("`{text:.40}` is not a deadline; {EXAMPLES}"))
    }
}

impl FromStr for Opening {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = parse(text.trim(), civil::Time::midnight(), &TimeZone::system());
        time.map(Self).ok_or_else(|| format!("`{text:.40}` is not a date; {EXAMPLES}"))
    }
}

impl<'de> Deserialize<'de> for Deadline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        quoted_or_not(deserializer)
    }
}

impl<'de> Deserialize<'de> for Opening {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        quoted_or_not(deserializer)
    }
}

/// TOML has dates of its own, which need no quotes.
fn quoted_or_not<'de, T: FromStr<Err = String>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(de::Error::custom)
}

fn parse(text: &str, time_of_a_date: civil::Time, zone: &TimeZone) -> Option<Timestamp> {
    // With the year in front, a date means the same everywhere, whatever divides its parts.
    let with_separator = |separator: char| {
        let date = format!("%Y{separator}%m{separator}%d");
        let times = ["%H:%M", "%H:%M:%S", "%I:%M %p"].map(|time| format!("{date} {time}"));
        let whole_day = civil::Date::strptime(&date, text).ok().map(|date| date.to_datetime(time_of_a_date));
        whole_day.or_else(|| times.iter().find_map(|format| civil::DateTime::strptime(format, text).ok()))
    };
    let local = || {
        let spelled = ['-', '/', '.'].into_iter().find_map(with_separator);
        let standard = || match text.parse::<civil::Date>() {
            Ok(date) if !text.contains([':', 'T', 't', ' ']) => Some(date.to_datetime(time_of_a_date)),
            _ => text.parse().ok(),
        };
        spelled.or_else(standard).filter(|time| time.year() >= 1970)
    };
    let zoned = || text.parse::<jiff::ZonedDateTime>().ok().map(|time| time.timestamp());
    text.parse().ok().or_else(zoned).or_else(|| zone.to_timestamp(local()?).ok())
}

/// Shows a time in this machine's zone, which it names.
pub fn show_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_in_the_machines_zone_unless_it_names_one() {
        let zone = TimeZone::fixed(jiff::tz::offset(9));
        let read = |text| parse(text, civil::time(23, 59, 0, 0), &zone).map(|time| time.to_string());
        for text in ["2027-03-01", "2027/3/1", "2027.03.01", "20270301"] {
            assert_eq!(read(text).unwrap(), "2027-03-01T14:59:00Z", "{text}");
        }
        for text in ["2027-03-01 18:00", "2027-03-01T18:00", "2027/3/1 6:00 PM", "2027-03-01T08:00-01:00"] {
            assert_eq!(read(text).unwrap(), "2027-03-01T09:00:00Z", "{text}");
        }
        let unclear = ["", "soon", "2027-02-30", "1/3/2027", "01/03/27", "2027-03-01 25:00"];
        assert_eq!(unclear.map(read), [const { None }; 6]);
    }
}
