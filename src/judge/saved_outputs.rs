//! Keeps each strategy's outputs in a folder, under the names of the cases.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};

use super::Workspace;
use crate::content::{Content, temp_file_beside};
use crate::model::file_names;

pub struct SavedOutputs {
    folder: PathBuf,
}

impl SavedOutputs {
    /// Makes a folder for each strategy, or none if outputs are not to be saved.
    pub fn prepare(workspace: &Workspace<'_>) -> anyhow::Result<Vec<Self>> {
        let Some(folder) = &workspace.setup.options.saved_outputs else { return Ok(Vec::new()) };
        let strategies = workspace.strategies;
        let folders = match strategies {
            [_] => vec![folder.clone()],
            _ => {
                let names = file_names(strategies.iter().map(|strategy| &*strategy.name), "");
                names.into_iter().map(|name| folder.join(name)).collect()
            }
        };
        let prepare = |folder: PathBuf| {
            make_outside(&folder, &workspace.suite_folders).with_context(|| {
                format!("cannot save outputs in {}; choose another folder", folder.display())
            })?;
            Ok(Self { folder })
        };
        folders.into_iter().map(prepare).collect()
    }

    /// Without an output, it removes that of an earlier run, which would pass for this one's.
    pub fn save(&self, case: &str, output: Option<&Content>) -> anyhow::Result<()> {
        let path = self.folder.join(format!("{}.out", case.replace("../", "__/").trim_start_matches('/')));
        let saved = || match output {
            Some(output) => {
                fs::create_dir_all(path.with_file_name(""))?;
                let mut draft = temp_file_beside(&path)?;
                io::copy(&mut output.reader(), &mut draft)?;
                Ok(draft.persist(&path).map(drop)?)
            }
            None if path.exists() => fs::remove_file(&path),
            None => Ok(()),
        };
        saved().with_context(|| format!("cannot save the output as {}", path.display()))
    }
}

fn make_outside(folder: &Path, suite: &[PathBuf]) -> anyhow::Result<()> {
    let absolute = std::path::absolute(folder)?;
    let nearest = absolute.ancestors().find_map(|above| above.canonicalize().ok()).unwrap_or_default();
    let is_inside = suite.iter().any(|suite| nearest.starts_with(suite));
    ensure!(
        !is_inside,
        "it is among the cases, where outputs would pass for answers (`docket accept` writes those)"
    );
    fs::create_dir_all(folder)?;
    Ok(temp_file_beside(&folder.join("case")).map(drop).map_err(|error| io::Error::from(error.kind()))?)
}
