//! The bytes of an input, an answer or an output: in memory when they are few, in a file otherwise.

mod decode;
mod replace;
pub mod sheet;
mod text;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use crate::model::Digest;
pub use decode::{decode, encoding_of};
pub use replace::{replace, temp_file_beside};

const CHUNK_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    File { file: File, length: u64 },
}

/// Reads a settings file, docket's own or a package's, and converts its line ends to LF.
pub fn read_settings(path: &Path) -> io::Result<String> {
    let content = Content::open(path)?;
    if content.len() > crate::model::MIB {
        return Err(io::Error::other("it is larger than 1MiB, so it is not a settings file"));
    }
    content.text()
}

pub fn digest_of(path: &Path) -> io::Result<Digest> {
    Content::open(path)?.digest()
}

/// This content goes into a working folder under a name.
pub struct NamedContent {
    pub name: String,
    pub content: Content,
}

impl Default for Content {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

impl Content {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Without the flag, opening a named pipe would wait for a writer for ever.
        Self::of_file(File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?)
    }

    pub fn of_file(file: File) -> io::Result<Self> {
        // This runs for each file of each case, and `fstat` asks the kernel for less than `File::metadata` does.
        let status = rustix::fs::fstat(&file)?;
        if !rustix::fs::FileType::from_raw_mode(status.st_mode).is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let length = status.st_size as u64;
        if length > CHUNK_BYTES as u64 {
            return Ok(Self::File { file, length });
        }
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, 0)?;
        Ok(Self::Bytes(bytes))
    }

    /// Reads a stream to its end. A long stream is stored in an unnamed temporary file.
    pub fn of_stream(mut stream: impl Read) -> io::Result<Self> {
        let mut start = Vec::new();
        if stream.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut start)? < CHUNK_BYTES {
            return Ok(Self::Bytes(start));
        }
        let mut file = tempfile::tempfile()?;
        io::copy(&mut start.chain(stream), &mut file)?;
        Self::of_file(file)
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
        }
    }

    /// Returns a reader at offset 0. Readers do not disturb each other.
    pub fn reader(&self) -> Box<dyn BufRead + '_> {
        match self {
            Self::Bytes(bytes) => Box::new(bytes.as_slice()),
            Self::File { .. } => Box::new(BufReader::with_capacity(CHUNK_BYTES, Cursor::new(self))),
        }
    }

    pub fn reader_at(&self, offset: u64) -> Cursor<&Self> {
        Cursor { content: self, offset }
    }

    /// Returns up to `count` bytes from `offset` on.
    pub fn slice(&self, offset: u64, count: usize) -> io::Result<Cow<'_, [u8]>> {
        let offset = offset.min(self.len());
        let count = (self.len() - offset).min(count as u64) as usize;
        match self {
            Self::Bytes(bytes) => Ok(bytes[offset as usize..][..count].into()),
            Self::File { file, .. } => {
                let mut bytes = vec![0; count];
                file.read_exact_at(&mut bytes, offset).map(|()| bytes.into())
            }
        }
    }

    pub fn any_chunk(&self, mut test: impl FnMut(&[u8]) -> bool) -> io::Result<bool> {
        let mut reader = self.reader();
        loop {
            let chunk = reader.fill_buf()?;
            let length = chunk.len();
            if length == 0 || test(chunk) {
                return Ok(length > 0);
            }
            reader.consume(length);
        }
    }

    /// Returns the first `most` bytes as printable text.
    pub fn readable_start(&self, most: usize) -> io::Result<String> {
        Ok(crate::model::readable(&self.slice(0, most)?).into_owned())
    }

    /// Returns whether these are the bytes of a script or a program. Archives often lose the mode that says so.
    pub fn is_executable(&self) -> io::Result<bool> {
        Ok(matches!(self.slice(0, 4)?[..], [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F']))
    }

    pub fn digest(&self) -> io::Result<Digest> {
        match self {
            Self::Bytes(bytes) => Ok(blake3::hash(bytes).into()),
            Self::File { .. } => Digest::of_stream(Cursor::new(self)),
        }
    }

    /// Decodes a short text that someone typed, and converts its line ends to LF.
    pub fn text(&self) -> io::Result<String> {
        Ok(decode(&self.bytes()?).replace("\r\n", "\n").replace('\r', "\n"))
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

/// A cursor reads shared content at its own offset.
#[derive(Clone, Debug)]
pub struct Cursor<C> {
    content: C,
    offset: u64,
}

impl<C: Deref<Target = Content>> Cursor<C> {
    pub fn new(content: C) -> Self {
        Self { content, offset: 0 }
    }
}

impl<C: Deref<Target = Content>> Read for Cursor<C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let offset = self.offset.min(self.content.len());
        let count = match &*self.content {
            Content::Bytes(bytes) => (&bytes[offset as usize..]).read(buffer)?,
            Content::File { file, length } => {
                let count = (length - offset).min(buffer.len() as u64) as usize;
                file.read_at(&mut buffer[..count], offset)?
            }
        };
        self.offset += count as u64;
        Ok(count)
    }
}

impl<C: Deref<Target = Content>> Seek for Cursor<C> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(change) => self.offset.checked_add_signed(change),
            SeekFrom::End(change) => self.content.len().checked_add_signed(change),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
