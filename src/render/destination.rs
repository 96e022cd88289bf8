//! A report's destination. It is checked before the run, and a file is replaced atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::content::{replace, temp_file_beside};

#[derive(PartialEq)]
pub enum Destination {
    StandardOutput,
    File(PathBuf),
    /// A stream is a device or a pipe, which must not be replaced.
    Stream(PathBuf),
}

impl Destination {
    /// `inputs` are the files that the run reads, which a mistyped path must not replace.
    pub fn check(path: &Path, mut inputs: impl Iterator<Item = impl AsRef<Path>>) -> anyhow::Result<Self> {
        let mut checked = || {
            if path == Path::new("-") || path == Path::new("/dev/stdout") {
                return Ok(Self::StandardOutput);
            }
            ensure!(!path.is_dir() && !path.as_os_str().as_encoded_bytes().ends_with(b"/"), "it is a folder");
            let is_special = ["/dev/fd", "/dev/stderr", "/proc"].iter().any(|root| path.starts_with(root));
            match path.metadata() {
                Ok(file) if !file.is_file() || is_special => return Ok(Self::Stream(path.into())),
                Ok(_) => drop(File::options().append(true).open(path)?),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error.into()),
            }
            // Through a link, it is the file that is replaced and not the link.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let is_target = |input: &Path| {
                input.file_name() == target.file_name()
                    && input.canonicalize().is_ok_and(|input| input == target)
            };
            ensure!(!inputs.any(|input| is_target(input.as_ref())), "this run reads that file");
            ensure!(target.parent().is_some_and(Path::is_dir), "its folder does not exist");
            temp_file_beside(&target).map_err(|error| io::Error::from(error.kind()))?;
            Ok(Self::File(target))
        };
        checked().with_context(|| format!("cannot write a report to {}; choose another path", path.display()))
    }

    /// Creates a folder for reports if it is missing, and checks that it is writable.
    pub fn check_folder(path: &Path) -> anyhow::Result<()> {
        let checked = fs::create_dir_all(path).and_then(|()| temp_file_beside(&path.join("page")));
        let checked = checked.map(drop).map_err(|error| io::Error::from(error.kind()));
        checked.with_context(|| format!("cannot write pages in {}; choose another folder", path.display()))
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn write(&self, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(64 << 10, out);
            render(&mut out).and_then(|()| out.flush())
        };
        let (path, written) = match self {
            Self::StandardOutput => match buffered(&mut io::stdout().lock()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
                written => (Path::new("standard output"), written),
            },
            Self::Stream(path) => {
                (&**path, File::options().append(true).open(path).and_then(|mut out| buffered(&mut out)))
            }
            Self::File(path) => (&**path, replace(path, buffered)),
        };
        written.with_context(|| format!("cannot write the report to {}", path.display()))
    }
}
