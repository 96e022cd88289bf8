//! Brightspace writes `USER-ASSIGNMENT - Name - Oct 10, 2025 1022 AM`, as a folder or with ` - own name` after it.

use super::{Batch, Label, local_time};
use crate::bundle::Entry;
use crate::grade::names::is_number;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub(super) fn label(entry: &Entry) -> Option<Label> {
    let (ids, rest) = entry.name.split_once(" - ")?;
    let (user, assignment) =
        ids.split_once('-').filter(|(user, other)| is_number(user) && is_number(other))?;
    // Some versions leave out the space after the name.
    rest.match_indices("- ").find_map(|(at, gap)| {
        let after = &rest[at + gap.len()..];
        let unnamed = if entry.is_folder() { "" } else { &entry.name };
        let (date, own_name) = after.split_once(" - ").unwrap_or((after, unnamed));
        let label = Label::new(&rest[..at], Some(user), own_name, Batch::Brightspace(assignment.to_owned()));
        words(date).any(is_year).then(|| Label { sent: timestamp(date).and_then(local_time), ..label })
    })
}

/// The download's own table of contents is nobody's work.
pub fn drop_index(entries: &mut Vec<Entry>) {
    if entries.iter().any(|entry| label(entry).is_some()) {
        entries.retain(|entry| entry.name != "index.html");
    }
}

fn words(date: &str) -> impl Iterator<Item = &str> {
    date.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_year(word: &str) -> bool {
    is_number(word) && word.len() == 4 && word.starts_with("20")
}

/// Reads a date with an English month on either side of its day. The time has lost its colon.
fn timestamp(date: &str) -> Option<[u32; 6]> {
    let date = date.to_lowercase();
    let month = words(&date).find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)))?;
    let mut numbers = words(&date).filter(|word| is_number(word));
    let day = numbers.next()?.parse().ok()?;
    let year = numbers.next().filter(|word| is_year(word))?.parse().ok()?;
    let time: u32 = numbers.take(2).collect::<String>().parse().ok()?;
    let half_day = words(&date).find_map(|word| ["am", "pm"].iter().position(|half| word == *half));
    let hour = half_day.map_or(time / 100, |half| time / 100 % 12 + 12 * half as u32);
    Some([year, month as u32 + 1, day, hour, time % 100, 0])
}
