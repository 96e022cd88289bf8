//! Turns what a user names (a source, an executable or a command line) into something that can be run.
//!
//! The `reader` lays the teacher's files over the author's, `selection` chooses the sources among them, and the
//! `builder` runs a recipe for them: the language's compiler, a package's script, or a `project`'s own line.

mod authored;
mod build;
mod builder;
mod cache;
mod command;
mod compile;
mod conventions;
mod data;
mod depfile;
mod files;
mod identity;
mod includes;
mod kinds;
mod outline;
mod overlay;
mod project;
mod reader;
mod scripted;
mod search_paths;
mod selection;
mod sent;
mod shortcuts;
mod source;
mod stamp;
mod start;
mod submission;
mod supplied;
mod tool;
mod toolchain;
mod variants;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;

use crate::bundle::Bundle;
use crate::content::{Content, NamedContent};
use crate::model::{Digest, Limits, MIB};
use crate::process::{Command, GivenFile, Link, add_where_free};
pub use builder::Builder;
use builder::Role;
use cache::Build;
pub use cache::Cache;
pub use files::SourceFile;
pub use identity::Identity;
pub use kinds::usual_build_line;
use overlay::SuppliedData;
pub use reader::{Reading, SourceReader, is_for_building};
pub use selection::is_test;
pub use sent::SentFiles;
pub use shortcuts::Demand;
#[cfg(any(test, fuzzing))]
pub use shortcuts::leading_headers;
pub use stamp::FileStamp;
pub use submission::SourceNote;
pub use tool::Tools;
pub use toolchain::{Toolchain, missing_toolchains};
pub use variants::{Prepared, Variant, Variants};

/// A path names a source file, a source folder or an executable. A command has at least one word.
#[derive(Clone, Debug)]
pub enum Origin {
    Path { path: PathBuf, language: Option<String>, arguments: Vec<String> },
    Command { words: Vec<String>, folder: PathBuf },
    Submission(Arc<Bundle>),
}

impl Origin {
    pub fn at(path: PathBuf, language: Option<String>) -> Self {
        Self::Path { path, language, arguments: Vec::new() }
    }

    /// Returns the words that the user wrote for the program's command line.
    pub fn words_mut(&mut self) -> &mut [String] {
        match self {
            Self::Path { arguments: words, .. } | Self::Command { words, .. } => words,
            Self::Submission(_) => &mut [],
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path { path, .. } => Some(path),
            Self::Command { .. } | Self::Submission(_) => None,
        }
    }
}

#[derive(Default)]
pub struct Program {
    pub command: Command,
    /// A case's line may start the program as `./NAME`.
    pub name: Option<String>,
    /// The limits include the allowances for the language and for sanitizers.
    pub limits: Limits,
    /// The runtime prints one of these messages when it is refused memory.
    pub out_of_memory: Vec<String>,
    pub is_sanitized: bool,
    pub source_digest: Option<Digest>,
    /// The compiler reported that it read these files, apart from the system's.
    pub sources: Vec<PathBuf>,
    /// The teacher is told these things about how a program of their own was put together.
    pub notes: Vec<SourceNote>,
    /// These files, the program's own and a package's, go in the working folder.
    files: Vec<NamedContent>,
    supplied: SuppliedData,
    /// These links in the working folder lead to a project's files.
    pub links: Vec<Link>,
    /// Unit tests work in a copy of these folders.
    pub folders: Vec<PathBuf>,
    /// The stamps cover the user's own files that each run reads.
    stamps: Vec<FileStamp>,
    /// A temporary build stays on the disk as long as it is held here.
    build: Option<Build>,
    /// A project's files are in this build, beside any that the language's compiler made.
    copy: Option<Build>,
}

impl Program {
    fn plain(command: Command, limits: Limits) -> Self {
        let stamps = command.words.iter().take(1).map(|program| FileStamp::of(program.into())).collect();
        let name = if let [executable] = &command.words[..] { stem(executable.as_ref()) } else { None };
        Self { command, name, limits, stamps, ..Self::default() }
    }

    /// Adds the program's working files to `files`, where their names are free. None of its own has a `reserved` name.
    pub fn with_working_files<'a>(
        &'a self,
        mut files: Vec<GivenFile<'a>>,
        reserved: &[&'a str],
    ) -> Vec<GivenFile<'a>> {
        let supplied = |files: &'a [Arc<NamedContent>]| files.iter().map(|file| GivenFile::from(&**file));
        add_where_free(&mut files, supplied(&self.supplied.support), &[]);
        add_where_free(&mut files, self.files.iter().map(GivenFile::from), reserved);
        add_where_free(&mut files, supplied(&self.supplied.defaults), &[]);
        files
    }

    /// Shortens the build's paths in the program's output to the names that its author knows.
    pub fn without_build_paths(&self, text: Vec<u8>) -> Vec<u8> {
        match self.build.as_ref().or(self.copy.as_ref()) {
            Some(build) if !text.is_empty() => build.without_its_paths(&text),
            _ => text,
        }
    }

    /// Returns whether the program's executable or script contains `text`.
    pub fn mentions(&self, text: &str) -> bool {
        let files = self.command.words.iter().filter_map(|word| Content::open(word.as_ref()).ok());
        let mut small_files = files.filter(|file| file.len() <= 64 * MIB);
        small_files.any(|file| file.bytes().is_ok_and(|bytes| contains(&bytes, text)))
    }

    /// Fails if the program has changed, since two versions could together pass a suite that neither passes.
    pub fn ensure_unchanged(&self) -> anyhow::Result<()> {
        let changed = self.stamps.iter().find(|stamp| **stamp != FileStamp::of(stamp.path().to_owned()));
        let Some(stamp) = changed else { return Ok(()) };
        bail!("{} changed while it was being judged; judge it again", stamp.path().display())
    }
}

/// Returns whether a program, and no test of one, could start from this file.
pub fn is_entry_point(path: &Path, text: &str) -> bool {
    let outline = outline::Outline::of(path, text);
    outline.start == outline::Start::Sure
        && !outline.uses_a_test_framework()
        && outline::Syntax::of(path) != outline::Syntax::Other
}

/// Returns the package that a Java source declares.
pub fn java_package(text: &str) -> Option<&str> {
    Some(text.lines().find_map(|line| line.trim().strip_prefix("package "))?.split(';').next()?.trim())
}

fn stem(path: &Path) -> Option<String> {
    Some(path.file_stem()?.to_str()?.to_owned())
}

fn contains(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

fn short_path(path: &Path) -> String {
    format!("{:.100}", path.display().to_string())
}
