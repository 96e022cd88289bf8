//! Several files as one zip.

use std::collections::HashMap;
use std::io::{self, Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::model::{Report, file_names};

pub struct PackedFile {
    pub path: String,
    pub bytes: Vec<u8>,
}

pub fn zip(files: &mut dyn Iterator<Item = io::Result<PackedFile>>, out: &mut dyn Write) -> io::Result<()> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        let PackedFile { path, bytes } = file?;
        zip.start_file(path, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    out.write_all(zip.finish()?.get_ref())
}

/// Packs everyone's feedback. `participants` gives Moodle's number for a run's name, and Moodle finds the student by that.
pub fn feedback_zip(
    report: &Report,
    participants: &HashMap<String, String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Moodle splits a folder's name at its underscores.
    let names = file_names(report.runs.iter().map(|run| &*run.name), "").into_iter();
    let mut pages = report.runs.iter().zip(names).map(|(run, name)| {
        let path = match participants.get(&run.name) {
            Some(id) => format!("{}_{id}_assignsubmission_file/feedback.html", name.replace('_', " ")),
            None => format!("{name}.html"),
        };
        let mut bytes = Vec::new();
        super::feedback(report, run, &mut bytes).map(|()| PackedFile { path, bytes })
    });
    zip(&mut pages, out)
}
