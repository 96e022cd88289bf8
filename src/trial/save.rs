//! Adds cases to a folder, as `.in` and `.out` pairs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::content::Content;
use crate::judge::OpenCase;
use crate::model::Note;
use crate::problem::{CASE_EXTENSIONS, Layout, Mode, Problem};

/// Checks that the folder can be written. Call it before the work, which may be long.
pub fn ensure_writable(folder: &Path) -> anyhow::Result<()> {
    let nearest = folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(Path::new("."));
    let tried = tempfile::tempfile_in(nearest).map(drop).map_err(|error| io::Error::from(error.kind()));
    tried.with_context(|| {
        format!("cannot save a case in {}; give a folder that you can write", folder.display())
    })
}

pub fn layout_warning(problem: &Problem) -> Option<Note> {
    let warning = "new cases are .in and .out files, so rename them to fit the suite's own patterns";
    matches!(problem.cases.layout, Layout::Given(_)).then(|| Note::warning(warning))
}

pub struct Saver<'a> {
    folder: &'a Path,
    ends_lines: bool,
    /// Where outputs have values, one pair would hide the inputs that have no answer.
    writes_answers: bool,
}

impl<'a> Saver<'a> {
    pub fn new(folder: &'a Path, problem: &Problem) -> Self {
        Self {
            folder,
            ends_lines: problem.check.rule.mode != Mode::Exact,
            writes_answers: problem.check.relative().is_none(),
        }
    }

    pub fn existing_files(&self, name: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let files = CASE_EXTENSIONS.map(|extension| self.folder.join(format!("{name}.{extension}")));
        files.into_iter().filter(|file| file.symlink_metadata().is_ok())
    }

    /// Saves a case and returns the input's path. A name that is taken gets a number, and half a case is
    /// never left behind.
    pub fn save(&self, name: &str, case: &OpenCase) -> anyhow::Result<PathBuf> {
        let saved = || -> io::Result<PathBuf> {
            fs::create_dir_all(self.folder)?;
            let mut stems =
                [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
            let stem = stems.find(|stem| self.existing_files(stem).next().is_none()).unwrap_or_default();
            let [input_path, answer_path] =
                ["in", "out"].map(|extension| self.folder.join(format!("{stem}.{extension}")));
            let empty = Content::default();
            let answer = case.answer.as_ref().unwrap_or(&empty);
            let ended = if self.ends_lines { answer.with_final_newline()? } else { None };
            if self.writes_answers {
                write(&answer_path, ended.as_ref().unwrap_or(answer))?;
            }
            write(&input_path, &case.input).inspect_err(|_| drop(fs::remove_file(&answer_path)))?;
            Ok(input_path)
        };
        saved().with_context(|| format!("cannot save a case in {}", self.folder.display()))
    }
}

fn write(path: &Path, content: &Content) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    io::copy(&mut content.reader(), &mut file).map(drop).inspect_err(|_| drop(fs::remove_file(path)))
}
