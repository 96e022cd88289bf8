//! A program's standard output and error. They are pipes, so that `/dev/stdout` opens as it does in
//! a shell, and so that a flood is counted before it is stored.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use anyhow::{Context, Result};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, fcntl_setpipe_size, pipe_with};

use crate::process::Stderr;

/// This much is kept of each end of standard error: compilers say most at the start, and crashes at the end.
const KEPT_BYTES: usize = 8 << 10;
const WIDE_PIPE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Volume {
    Empty,
    Low,
    High,
}

pub struct StdioFiles {
    pub input: File,
    pub output: File,
    pub stderr: Option<File>,
}

pub struct Streams {
    captures_output: bool,
    is_mixed: bool,
    files: Option<StdioFiles>,
    stdout: Pipe,
    stderr: Pipe,
    /// The output may grow by this much. It is `None` once the limit is exceeded.
    room: Option<u64>,
    errors: HeadAndTail,
    /// Standard error is kept whole in this file, which has a limit of its own.
    kept_errors: Option<File>,
    room_for_errors: Option<u64>,
}

impl Streams {
    pub fn new(mut files: StdioFiles, captures_output: bool, stderr: Stderr, limit: u64) -> io::Result<Self> {
        let is_mixed = stderr == Stderr::InOutput;
        let (stdout, stderr) = (Pipe::new()?, Pipe::new()?);
        let errors = HeadAndTail::default();
        let (room, kept_errors) = (Some(limit), files.stderr.take());
        Ok(Self {
            captures_output,
            is_mixed,
            files: Some(files),
            stdout,
            stderr,
            room,
            errors,
            kept_errors,
            room_for_errors: room,
        })
    }

    pub fn read_ends(&self) -> [BorrowedFd<'_>; 2] {
        [self.stdout.read.as_fd(), self.stderr.read.as_fd()]
    }

    /// Lends the program's three descriptors while it is started.
    pub fn lend<T>(&mut self, start: impl FnOnce([BorrowedFd<'_>; 3]) -> Result<T>) -> Result<T> {
        let files = self.files.take().context("the streams are in use")?;
        let stdout = if self.captures_output { self.stdout.write.as_fd() } else { files.output.as_fd() };
        let stderr = if self.is_mixed { stdout } else { self.stderr.write.as_fd() };
        let started = start([files.input.as_fd(), stdout, stderr]);
        // A copy of a pipe's end kept here would keep it from closing.
        self.files = self.captures_output.then_some(files);
        started
    }

    pub fn drain(&mut self, buf: &mut [u8]) -> Result<Volume> {
        let out = self.stdout.drain(buf, |bytes| {
            self.room = self.room.and_then(|room| room.checked_sub(bytes.len() as u64));
            self.room.and(self.files.as_mut()).map_or(Ok(()), |files| files.output.write_all(bytes))
        });
        let err = self.stderr.drain(buf, |bytes| {
            self.errors.push(bytes);
            let Some(file) = &mut self.kept_errors else { return Ok(()) };
            self.room_for_errors = self.room_for_errors.and_then(|room| room.checked_sub(bytes.len() as u64));
            self.room_for_errors.map_or(Ok(()), |_| file.write_all(bytes))
        });
        Ok(out.context("cannot store the program's output")?.max(err?))
    }

    pub fn overflowed(&self) -> bool {
        self.room.and(self.room_for_errors).is_none()
    }

    pub fn into_stderr(self) -> Vec<u8> {
        self.errors.joined()
    }
}

struct Pipe {
    read: OwnedFd,
    /// The write end is held open, so that the program closing its own does not wake us for nothing.
    write: OwnedFd,
    widened: bool,
}

impl Pipe {
    fn new() -> io::Result<Self> {
        let (read, write) = pipe_with(PipeFlags::CLOEXEC)?;
        rustix::fs::fcntl_setfl(&read, OFlags::NONBLOCK)?;
        Ok(Self { read, write, widened: false })
    }

    /// Reads no more than the pipe held at first, so that a flood cannot keep us from the limits.
    fn drain(&mut self, buf: &mut [u8], mut keep: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<Volume> {
        let held = rustix::io::ioctl_fionread(&self.read)? as usize;
        let mut taken = 0;
        while taken < held {
            match rustix::io::read(&self.read, &mut *buf) {
                // The program can open its own pipe for reading, and take the bytes back.
                Ok(0) | Err(Errno::AGAIN) => break,
                count => taken += count.map(|count| keep(&buf[..count]).map(|()| count))??,
            }
        }
        let capacity = if self.widened { WIDE_PIPE_BYTES } else { buf.len() };
        Ok(match taken {
            0 => Volume::Empty,
            _ if taken < capacity / 4 => Volume::Low,
            _ => {
                self.widened = self.widened || fcntl_setpipe_size(&self.read, WIDE_PIPE_BYTES).is_ok();
                Volume::High
            }
        })
    }
}

#[derive(Default)]
struct HeadAndTail {
    start: Vec<u8>,
    end: Vec<u8>,
    length: usize,
}

impl HeadAndTail {
    fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(first);
        self.end.extend(&rest[rest.len().saturating_sub(KEPT_BYTES)..]);
        self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES));
    }

    fn joined(self) -> Vec<u8> {
        if self.length <= 2 * KEPT_BYTES {
            return [self.start, self.end].concat();
        }
        // Half a line could pass for a whole one, with another number at its end.
        let whole_lines = memchr::memrchr(b'\n', &self.start).unwrap_or(self.start.len());
        [&self.start[..whole_lines], b"\n[...]\n", &self.end].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_whole_first_lines_and_its_end_and_a_short_one_everything() {
        let bytes = Vec::from_iter((0..10_000).flat_map(|line| format!("{line:09}\n").into_bytes()));
        for chunk_length in [1000, 9000, 70_000] {
            let joined = |bytes: &[u8]| {
                let mut ends = HeadAndTail::default();
                bytes.chunks(chunk_length).for_each(|chunk| ends.push(chunk));
                ends.joined()
            };
            assert_eq!(joined(&bytes[..2 * KEPT_BYTES]), bytes[..2 * KEPT_BYTES]);
            let expected =
                [&bytes[..KEPT_BYTES / 10 * 10], b"[...]\n", &bytes[100_000 - KEPT_BYTES..]].concat();
            assert_eq!(joined(&bytes), expected);
        }
    }
}
