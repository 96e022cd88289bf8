//! Adds a case to a folder, under a name that nothing there has.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::content::Content;
use crate::judge::OpenCase;

/// To be asked before the search, which may be long.
pub fn save_folder_is_usable(folder: &Path) -> anyhow::Result<()> {
    let nearest = folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(Path::new("."));
    let tried = tempfile::tempfile_in(nearest).map(drop).map_err(|error| io::Error::from(error.kind()));
    tried.with_context(|| {
        format!("cannot save a case in {}; give a folder that you can write", folder.display())
    })
}

/// Gives the input's path. Half a case is never left behind.
pub fn save(folder: &Path, name: &str, case: &OpenCase) -> anyhow::Result<PathBuf> {
    let saved = || -> io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let stems = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
        let is_free = |stem: &String| {
            ["in", "out", "ans"]
                .iter()
                .all(|end| folder.join(format!("{stem}.{end}")).symlink_metadata().is_err())
        };
        let stem = stems.into_iter().find(is_free).unwrap_or_default();
        let [input, answer] = ["in", "out"].map(|end| folder.join(format!("{stem}.{end}")));
        write(&answer, case.answer.as_ref().unwrap_or(&Content::default()))?;
        write(&input, &case.input).inspect_err(|_| drop(fs::remove_file(&answer)))?;
        Ok(input)
    };
    saved().with_context(|| format!("cannot save the case in {}", folder.display()))
}

fn write(path: &Path, content: &Content) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    io::copy(&mut content.reader(), &mut file).map(drop).inspect_err(|_| drop(fs::remove_file(path)))
}
