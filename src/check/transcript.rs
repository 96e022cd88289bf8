//! A record of an interaction, in the Kattis format's `.interaction` form: a line that the solver
//! read starts with `<`, and one that it wrote with `>`.

use std::fs::{self, File};
use std::io::{self, BufWriter, PipeReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Context;

const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Speaker {
    Interactor = b'<',
    Solver = b'>',
}

pub struct Transcript {
    path: PathBuf,
    log: Mutex<io::Result<Log>>,
}

struct Log {
    file: BufWriter<File>,
    /// This speaker's last line has no line break yet.
    open_line: Option<Speaker>,
    bytes: usize,
}

impl Transcript {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file = fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| File::create(path))
            .with_context(|| write_error(path))?;
        let log = Log { file: BufWriter::new(file), open_line: None, bytes: 0 };
        Ok(Self { path: path.into(), log: Mutex::new(Ok(log)) })
    }

    /// Relays one side's output until it ends. It is recorded first, so that no reply comes before it.
    pub fn relay(&self, speaker: Speaker, mut from: PipeReader, mut to: PipeWriter) {
        let mut buffer = [0; 16 << 10];
        loop {
            let count = match from.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(count) => count,
            };
            let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
            if let Ok(Err(error)) = log.as_mut().map(|log| log.record(speaker, &buffer[..count])) {
                *log = Err(error);
            }
            drop(log);
            // The rest is still worth recording when the reader has gone.
            let _ = to.write_all(&buffer[..count]);
        }
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let log = self.log.into_inner().unwrap_or_else(PoisonError::into_inner);
        let finished = log.and_then(|mut log| {
            log.end_line()?;
            if log.bytes > MAX_BYTES {
                writeln!(log.file, "[the rest is left out]")?;
            }
            log.file.flush()
        });
        finished.with_context(|| write_error(&self.path))
    }
}

fn write_error(path: &Path) -> String {
    format!("cannot write the transcript {}", path.display())
}

impl Log {
    fn record(&mut self, speaker: Speaker, data: &[u8]) -> io::Result<()> {
        let room = MAX_BYTES.saturating_sub(self.bytes);
        self.bytes += data.len();
        for line in data[..data.len().min(room)].split_inclusive(|&byte| byte == b'\n') {
            if self.open_line != Some(speaker) {
                self.end_line()?;
                self.file.write_all(&[speaker as u8])?;
            }
            self.file.write_all(line)?;
            self.open_line = Some(speaker).filter(|_| !line.ends_with(b"\n"));
        }
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.open_line.take().map_or(Ok(()), |_| writeln!(self.file))
    }
}
