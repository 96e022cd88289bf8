//! The reports that any command can write: their options, checked before the work and written after it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;

use super::{print, print_error, print_labelled, print_stderr};
use crate::grade::{self, Roster};
use crate::model::{Group, Report, SharedSort, file_names, first_few};
use crate::render::{self, Destination, Summary};

#[derive(Args)]
#[command(next_help_heading = "Reports (`-` is standard output)")]
pub struct ReportOptions {
    /// Everything, for programs and for `docket report`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// JUnit XML, for GitLab, Jenkins and the like
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// A row for each result
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// A summary for a pull request or a job
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// One page that works offline, with a grid, times and differences
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Leave nothing out of the summary
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Marks")]
pub struct MarkOptions {
    /// Write everyone's marks as a CSV that Excel opens
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// Write a page for each student, with nothing of the hidden groups' cases. FILE.zip packs them as Moodle imports them
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Write Gradescope's results.json, for one submission
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
}

impl MarkOptions {
    pub fn is_empty(&self) -> bool {
        self.gradebook.is_none() && self.feedback.is_none() && self.gradescope.is_none()
    }

    fn feedback_zip(&self) -> Option<PathBuf> {
        let is_zip = |path: &PathBuf| {
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) && !path.is_dir()
        };
        self.feedback.clone().filter(is_zip)
    }

    pub fn ensure_complete_groups(&self, groups: &[Group]) -> anyhow::Result<()> {
        if self.is_empty() { Ok(()) } else { grade::ensure_complete_groups(groups) }
    }
}

#[derive(Clone, Copy)]
enum Format {
    Text(fn(&Report, &mut dyn Write) -> io::Result<()>),
    Csv(fn(&Report, &mut dyn Write) -> io::Result<()>),
    Gradebook,
    FeedbackZip,
}

/// This is what a course platform needs to take the marks back.
#[derive(Default)]
pub struct ForPlatform<'a> {
    pub roster: Option<&'a Roster>,
    /// A sheet that has been filled in takes the gradebook's place.
    pub sheet: Option<Vec<u8>>,
}

struct ReportFile {
    destination: Destination,
    format: Format,
}

pub struct Reports {
    files: Vec<ReportFile>,
    feedback: Option<PathBuf>,
}

impl ReportOptions {
    /// Only the JSON report records the suite.
    pub fn needs_digests(&self) -> bool {
        self.json.is_some()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let paths = [&self.json, &self.junit, &self.csv, &self.markdown, &self.html];
        paths.into_iter().filter_map(Option::as_deref)
    }

    /// Checks that each report can be written, and overwrites neither another report nor one of the `inputs`.
    pub fn check(
        &self,
        marks: &MarkOptions,
        inputs: impl Iterator<Item = impl AsRef<Path>> + Clone,
    ) -> anyhow::Result<Reports> {
        let zip = marks.feedback_zip();
        let formats = [
            (&self.json, Format::Text(render::json)),
            (&self.junit, Format::Text(render::junit)),
            (&self.csv, Format::Csv(render::results)),
            (&self.markdown, Format::Text(render::markdown)),
            (&self.html, Format::Text(render::html)),
            (&marks.gradebook, Format::Gradebook),
            (&marks.gradescope, Format::Text(render::gradescope)),
            (&zip, Format::FeedbackZip),
        ];
        let feedback = marks.feedback.clone().filter(|_| zip.is_none());
        if let Some(folder) = &feedback {
            Destination::check_folder(folder)?;
        }
        let mut files: Vec<ReportFile> = Vec::new();
        for (path, format) in formats {
            let Some(path) = path else { continue };
            let destination = Destination::check(path, inputs.clone())?;
            let is_shared =
                files.iter().any(|other| other.destination == destination) && path != Path::new("/dev/null");
            ensure!(!is_shared, "two reports would go to {}; give each its own file", path.display());
            files.push(ReportFile { destination, format });
        }
        Ok(Reports { files, feedback })
    }
}

impl Reports {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.iter().filter_map(|report| report.destination.file());
        files.chain(self.feedback.as_deref())
    }

    pub fn write(&self, summary: Summary<'_>) -> anyhow::Result<()> {
        self.write_for(&ForPlatform::default(), summary)
    }

    /// Writes the reports and the summary. One that fails does not stop the others, so that no result is lost.
    pub fn write_for(&self, platform: &ForPlatform<'_>, summary: Summary<'_>) -> anyhow::Result<()> {
        let report = summary.report;
        let write = |ReportFile { destination, format }: &ReportFile| {
            destination.write(|out| {
                // A program at the end of a pipe would read the byte order mark as part of the first heading.
                if matches!(format, Format::Csv(_) | Format::Gradebook)
                    && *destination != Destination::StandardOutput
                {
                    out.write_all(render::BYTE_ORDER_MARK)?;
                }
                match (format, &platform.sheet) {
                    (Format::Csv(render) | Format::Text(render), _) => render(report, out),
                    (Format::Gradebook, Some(sheet)) => out.write_all(sheet),
                    (Format::Gradebook, None) => render::gradebook(report, out),
                    (Format::FeedbackZip, _) => render::feedback_zip(
                        report,
                        &grade::moodle_participants(report, platform.roster),
                        out,
                    ),
                }
            })
        };
        let feedback = self.feedback.iter().map(|folder| write_feedback(report, folder));
        let mut failures: Vec<_> =
            self.files.iter().map(write).chain(feedback).filter_map(Result::err).collect();
        if self.files.iter().any(|file| file.destination == Destination::StandardOutput) {
            print_stderr(summary);
        } else {
            print(summary)?;
        }
        let last = failures.pop();
        failures.iter().for_each(print_error);
        last.map_or(Ok(()), Err)
    }
}

fn write_feedback(report: &Report, folder: &Path) -> anyhow::Result<()> {
    let files = file_names(report.runs.iter().map(|run| run.name.as_str()), ".html");
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let present = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut stale: Vec<String> =
        present.filter(|name| name.ends_with(".html") && !files.contains(name)).collect();
    stale.order();
    if !stale.is_empty() {
        let names = first_few(stale.iter());
        let message = format!("{} also holds pages that are not of this grading: {names}", folder.display());
        print_labelled("warning:", &message);
    }
    let mut pages = report.runs.iter().zip(files);
    pages.try_for_each(|(run, file)| {
        Destination::File(folder.join(file)).write(|out| render::feedback(report, run, out))
    })
}
