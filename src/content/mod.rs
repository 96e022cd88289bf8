//! The bytes of an input, an answer or an output: in memory when they are few, in a file otherwise.

mod text;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

const CHUNK_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    File { file: File, length: u64 },
}

impl Content {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Without the flag, opening a named pipe would wait for a writer for ever.
        Self::of_file(File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?)
    }

    pub fn of_file(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let length = metadata.len();
        if length > CHUNK_BYTES as u64 {
            return Ok(Self::File { file, length });
        }
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, 0)?;
        Ok(Self::Bytes(bytes))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
        }
    }

    /// Reads from the start. Readers do not disturb each other.
    pub fn reader(&self) -> Box<dyn BufRead + '_> {
        match self {
            Self::Bytes(bytes) => Box::new(bytes.as_slice()),
            Self::File { file, .. } => {
                Box::new(BufReader::with_capacity(CHUNK_BYTES, Cursor { file, offset: 0 }))
            }
        }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.into()),
            Self::File { .. } => {
                let mut bytes = Vec::new();
                self.reader().read_to_end(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }
}

struct Cursor<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}
