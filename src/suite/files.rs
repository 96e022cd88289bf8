//! The paths of a suite's files, end to end in one buffer: a million of them would otherwise cost
//! more in pointers and small allocations than in text.

use std::ops::Index;

#[derive(Default)]
pub struct Files {
    /// Each path is relative to the suite, with `/` between its parts.
    paths: Vec<u8>,
    ends: Vec<usize>,
    /// Each file of a zip has its index in the archive here. The files of a folder have none.
    entries: Vec<Option<u32>>,
}

impl Files {
    pub fn push(&mut self, path: &[u8], entry: Option<u32>) {
        if entry.is_some() {
            self.entries.resize(self.len(), None);
            self.entries.push(entry);
        }
        self.paths.extend(path);
        self.ends.push(self.paths.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn entry(&self, file: usize) -> Option<u32> {
        *self.entries.get(file)?
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|file| &self[file])
    }
}

impl Index<usize> for Files {
    type Output = [u8];

    fn index(&self, file: usize) -> &[u8] {
        &self.paths[file.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[file]]
    }
}
