//! What the cache holds, for the terminal.

use std::fmt;
use std::path::PathBuf;

use bytesize::ByteSize;

use super::style::grouped;
use super::table::Table;
use crate::model::{Size, printable};
use crate::store::Usage;

#[rustfmt::skip]
const CONTENTS: [(&str, &str); 9] = [
    ("builds", "Programs and precompiled headers"),
    ("cargo", "Cargo projects' dependencies"),
    ("cases", "Generated cases"),
    ("failures", "The cases that failed last time"),
    ("fetched", "Files that a worker has fetched"),
    ("headers", "Lists of precompiled headers"),
    ("results", "Results of grade and validate"),
    ("slow-cases", "The cases to start first"),
    ("time-limits", "Derived time limits"),
];

pub struct CacheSummary {
    pub folder: PathBuf,
    pub usage: Vec<Usage>,
    pub limit: Size,
    pub was_cleared: bool,
}

impl fmt::Display for CacheSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["Folder", "Holds", "Entries", "Size"], 2);
        for Usage { name, entries, bytes } in &self.usage {
            let holds = CONTENTS.iter().find(|(known, _)| known == name).map_or("", |(_, holds)| holds);
            table.row([printable(name), holds.to_owned(), grouped(*entries), ByteSize(*bytes).to_string()]);
        }
        if !self.usage.is_empty() {
            writeln!(f, "{table}")?;
        }
        let (folder, total) = (
            printable(&self.folder.to_string_lossy()),
            ByteSize(self.usage.iter().map(|usage| usage.bytes).sum()),
        );
        writeln!(f, "{folder} holds {total}, and its limit is {}.", self.limit)?;
        if self.was_cleared && !self.usage.is_empty() {
            writeln!(f, "What is left may be in use by a docket that is running.")?;
        }
        Ok(())
    }
}
