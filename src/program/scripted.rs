//! The recipe for a package's program that is a folder with a `build` script, a `run` script, or both.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use super::build::{NO_ROOM, Recipe, Step, make_executable};
use super::cache::{self, Build};
use super::conventions::working_files;
use super::files::SourceFile;
use super::project::needs_a_shell;
use super::tool::Tool;
use super::toolchain::command_using;
use super::{Builder, Program, Role};
use crate::model::{BuildError, Digest, Limits, Stop};
use crate::problem::{Conventions, identity};
use crate::process::{Command, Finished};

/// A script can count on these tools.
const TOOLS: [&str; 4] = ["python3", "cc", "c++", "javac"];

struct Script<'a> {
    folder: &'a Path,
    files: Vec<SourceFile>,
    tools: Vec<Tool>,
    time: Duration,
    is_confined: bool,
}

impl Builder<'_> {
    pub(super) fn scripted(
        &self,
        folder: &Path,
        conventions: &Conventions,
        role: Role,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        let mut files = conventions.read(folder, self.scope())?;
        if role == Role::Strategy {
            files.extend(conventions.included(None, self.scope())?);
        }
        let find = |name: &&str| self.tools.find(name.as_ref(), &self.languages.folder, stop).ok()?;
        let tools = TOOLS.iter().filter_map(find).collect();
        let is_confined = self.is_confined();
        let script = Script { folder, files, tools, time: conventions.defaults.build_time, is_confined };
        let build = self.build(&script, stop)?;
        let mut command = script.command(&build, "run");
        // A solver must start each case from scratch, so it works among copies.
        command.folder.take_if(|_| role == Role::Strategy);
        Ok(Program {
            command,
            limits,
            source_digest: Some(script.digest()),
            files: working_files(script.files.iter().filter(|_| role == Role::Strategy))?,
            build: Some(build),
            ..Program::default()
        })
    }
}

impl Script<'_> {
    fn digest(&self) -> Digest {
        identity::of_scripted_source(self.files.iter().map(|file| (&*file.path, &*file.bytes)))
    }

    fn command(&self, build: &Build, script: &str) -> Command {
        let mut command =
            command_using(invocation(&build.products().join(script)), self.tools.iter(), self.is_confined);
        command.readable.extend([build.sources().into(), build.products().into()]);
        Command { folder: Some(build.products().into()), ..command }
    }
}

impl Recipe for Script<'_> {
    fn key(&self) -> Digest {
        let tools = Vec::from_iter(self.tools.iter().map(Tool::identity));
        Digest::cache_key(&(self.digest(), tools, self.is_confined))
    }

    fn origin(&self) -> &Path {
        self.folder
    }

    fn prepare(&self, build: &Build) -> anyhow::Result<Option<Step>> {
        self.files.iter().try_for_each(|file| file.copy_to(&build.products())).context(NO_ROOM)?;
        // The sandbox refuses the real chmod, and all that is built is made executable anyway.
        fs::write(build.sources().join("chmod"), "#!/bin/sh\n").context(NO_ROOM)?;
        make_executable(&build.sources()).and_then(|()| make_executable(&build.products()))?;
        let mut command = self.command(build, "build");
        for (_, path) in command.env.iter_mut().filter(|(name, _)| name == "PATH") {
            *path = [build.sources().as_os_str(), path].join(":".as_ref());
        }
        let step = Step {
            name: "build script",
            command,
            time: self.time,
            shows_output: true,
            explains_itself: false,
            product: Some("run"),
            is_on_a_copy: false,
        };
        Ok(build.products().join("build").is_file().then_some(step))
    }

    fn files_read(&self, build: &Build, _: Option<&Finished>) -> anyhow::Result<Option<Vec<PathBuf>>> {
        // Caching a build moves it.
        Ok((!is_tied_to_its_path(build)).then(Vec::new))
    }
}

fn invocation(script: &Path) -> Vec<OsString> {
    let shell = needs_a_shell(script).then(|| "/bin/sh".into());
    shell.into_iter().chain([script.into()]).collect()
}

/// Returns whether the build holds a link or its own path, so that it cannot be moved.
fn is_tied_to_its_path(build: &Build) -> bool {
    let place = build.products();
    let holds_it = |file: &Path| {
        let bytes = fs::read(place.join(file)).unwrap_or_default();
        memchr::memmem::find(&bytes, place.as_os_str().as_encoded_bytes()).is_some()
    };
    let has_links =
        || walkdir::WalkDir::new(&place).into_iter().flatten().any(|entry| entry.path_is_symlink());
    cache::files_in(&place).is_none_or(|files| files.iter().any(|file| holds_it(file))) || has_links()
}
