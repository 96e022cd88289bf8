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
    page: Mutex<io::Result<Page>>,
}

struct Page {
    file: BufWriter<File>,
    /// Whose line is unfinished.
    speaking: Option<Speaker>,
    bytes: usize,
}

impl Transcript {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file = fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| File::create(path))
            .with_context(|| failed(path))?;
        Ok(Self {
            path: path.into(),
            page: Mutex::new(Ok(Page { file: BufWriter::new(file), speaking: None, bytes: 0 })),
        })
    }

    /// Passes one side's words on until it closes its end. They are recorded first, so that no reply comes before them.
    pub fn relay(&self, speaker: Speaker, mut from: PipeReader, mut to: PipeWriter) {
        let mut buffer = [0; 16 << 10];
        loop {
            let count = match from.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(count) => count,
            };
            let mut page = self.page.lock().unwrap_or_else(PoisonError::into_inner);
            if let Ok(Err(error)) = page.as_mut().map(|page| page.record(speaker, &buffer[..count])) {
                *page = Err(error);
            }
            drop(page);
            // With nobody left to hear it, the rest is still worth recording.
            let _ = to.write_all(&buffer[..count]);
        }
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let page = self.page.into_inner().unwrap_or_else(PoisonError::into_inner);
        let finished = page.and_then(|mut page| {
            page.end_line()?;
            if page.bytes > MAX_BYTES {
                writeln!(page.file, "[the rest is left out]")?;
            }
            page.file.flush()
        });
        finished.with_context(|| failed(&self.path))
    }
}

fn failed(path: &Path) -> String {
    format!("cannot write the transcript {}", path.display())
}

impl Page {
    fn record(&mut self, speaker: Speaker, words: &[u8]) -> io::Result<()> {
        let room = MAX_BYTES.saturating_sub(self.bytes);
        self.bytes += words.len();
        for line in words[..words.len().min(room)].split_inclusive(|&byte| byte == b'\n') {
            if self.speaking != Some(speaker) {
                self.end_line()?;
                self.file.write_all(&[speaker as u8])?;
            }
            self.file.write_all(line)?;
            self.speaking = Some(speaker).filter(|_| !line.ends_with(b"\n"));
        }
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.speaking.take().map_or(Ok(()), |_| writeln!(self.file))
    }
}
