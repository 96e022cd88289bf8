//! A package's program that is a folder with a `build` script, a `run` script, or both.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Context;

use super::cache::{self, Build};
use super::compile::{self, make_executable};
use super::conventions::{Conventions, working_files};
use super::source::SourceFile;
use super::tool::Tool;
use super::toolchain::command_using;
use super::{Builder, Program, Role};
use crate::content::Content;
use crate::model::{BuildError, Digest, Limits, Stop, readable};
use crate::process::{Command, Ending, Job};

/// Those that the format lets a script count on, and Java's.
const TOOLS: [&str; 4] = ["python3", "cc", "c++", "javac"];

impl Builder<'_> {
    pub(super) fn scripted(
        &self,
        folder: &Path,
        conventions: &Conventions,
        role: Role,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        let (mut files, confined) = (conventions.read(folder, self.reach())?, self.launchers.is_confined());
        if role == Role::Strategy {
            files.extend(conventions.included("default", self.reach())?);
        }
        let find = |name: &&str| self.tools.find(name.as_ref(), self.settings_folder, stop).ok()?;
        let tools: Vec<Tool> = TOOLS.iter().filter_map(find).collect();
        let source_digest = crate::problem::identity::of_scripted_source(
            files.iter().map(|file| (&*file.path, &*file.bytes)),
        );
        let key =
            Digest::cache_key(&(source_digest, Vec::from_iter(tools.iter().map(Tool::identity)), confined));
        let command = |build: &Build, script: &str| {
            let mut command =
                command_using(invocation(&build.products().join(script)), tools.iter(), confined);
            command.readable.extend([build.sources().into(), build.products().into()]);
            command.folder = Some(build.products().into());
            command
        };
        let build = match self.cache().find(key, folder) {
            Some(build) => build,
            None => {
                let build = self
                    .laid_out(&files)
                    .context("cannot make a build folder; free some space or set XDG_CACHE_HOME")?;
                if build.products().join("build").is_file() {
                    self.run_build(command(&build, "build"), &build, conventions, stop)?;
                }
                // Keeping a build moves it.
                if knows_its_place(&build) {
                    build
                } else {
                    self.cache().keep(key, build, folder, &[], SystemTime::now())
                }
            }
        };
        let mut command = command(&build, "run");
        // A solver must start each case afresh, so it works among copies.
        command.folder.take_if(|_| role == Role::Strategy);
        let files = working_files(files.iter().filter(|_| role == Role::Strategy))?;
        Ok(Program {
            source_digest: Some(source_digest),
            files,
            stamps: Vec::new(),
            build: Some(build),
            ..Program::plain(command, limits)
        })
    }

    fn laid_out(&self, files: &[SourceFile]) -> anyhow::Result<Build> {
        let build = self.cache().start()?;
        files.iter().try_for_each(|file| file.copy_to(&build.products()))?;
        // The sandbox refuses the real one, and all that is built is made executable anyway.
        fs::write(build.sources().join("chmod"), "#!/bin/sh\n")?;
        make_executable(&build.sources()).and_then(|()| make_executable(&build.products()))?;
        Ok(build)
    }

    fn run_build(
        &self,
        mut command: Command,
        build: &Build,
        conventions: &Conventions,
        stop: Stop<'_>,
    ) -> Result<(), BuildError> {
        command.writable = Some(build.products().into());
        for (_, path) in command.env.iter_mut().filter(|(name, _)| name == "PATH") {
            *path = [build.sources().as_os_str(), path].join(":".as_ref());
        }
        let finished =
            self.launchers.run(Job::new(&command, compile::bounds(conventions.build_time)), stop)?;
        let cause = match finished.exit.ending {
            Ending::Exited(0) if build.products().join("run").is_file() => {
                return Ok(make_executable(&build.products())?);
            }
            Ending::Exited(0) => "left no file called `run`".to_owned(),
            Ending::Exited(code) => format!("exited with code {code}"),
            _ => "was killed, or passed its limits of time or memory".to_owned(),
        };
        let said = finished.output.slice(0, 4096).unwrap_or_default();
        let words =
            format!("the build script {cause}\n{}{}", readable(&said), readable(&finished.exit.stderr));
        Err(BuildError::Compile(words.trim_end().to_owned()))
    }
}

/// A script that names no interpreter is for the shell.
fn invocation(script: &Path) -> Vec<OsString> {
    let starts_with = |magic: &[u8]| {
        Content::open(script).is_ok_and(|file| file.slice(0, magic.len()).is_ok_and(|start| *start == *magic))
    };
    let shell = (!starts_with(b"#!") && !starts_with(b"\x7fELF")).then(|| "/bin/sh".into());
    shell.into_iter().chain([script.into()]).collect()
}

/// Whether the script wrote the build's own path into something that it made.
fn knows_its_place(build: &Build) -> bool {
    let place = build.products();
    let holds_it = |file: &Path| {
        let bytes = fs::read(place.join(file)).unwrap_or_default();
        memchr::memmem::find(&bytes, place.as_os_str().as_encoded_bytes()).is_some()
    };
    let has_links =
        || walkdir::WalkDir::new(&place).into_iter().flatten().any(|entry| entry.path_is_symlink());
    cache::files_in(&place).is_none_or(|files| files.iter().any(|file| holds_it(file))) || has_links()
}
