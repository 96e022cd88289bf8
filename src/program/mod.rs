//! Turns what a user names (a source, an executable or a command line) into something that can be run.

mod build;
mod cache;
mod compile;
mod conventions;
mod data;
mod depfile;
mod kinds;
mod outline;
mod overlay;
mod project;
mod reader;
mod scripted;
mod search_paths;
mod selection;
mod source;
mod stamp;
mod start;
mod submission;
mod supplied;
mod tool;
mod toolchain;
mod variants;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};

use crate::bundle::Bundle;
use crate::content::{Content, NamedContent};
use crate::language::{Language, Languages};
use crate::model::{BuildError, Digest, Limits, MIB, RunError, SharedSort, Stop};
use crate::problem::{Conventions, DeclaredProgram};
use crate::process::{Command, GivenFile, Launchers, Link, Retries, add_where_free};
use build::Recipe;
use cache::Build;
pub use cache::Cache;
use compile::Compile;
pub use kinds::usual_build_line;
use overlay::{Overlay, SuppliedData};
pub use reader::SourceReader;
pub use selection::is_test;
pub use source::SourceFile;
use source::{ReadScope, Source};
pub use stamp::FileStamp;
pub use submission::SourceNote;
use tool::Tool;
pub use tool::Tools;
use toolchain::command_using;
pub use toolchain::{Toolchain, missing_toolchains};
pub use variants::{Prepared, Variant, Variants};

/// Sanitized programs are slower and larger, which must not turn into a verdict.
const SANITIZER_TIME_FACTOR: f64 = 3.0;
const SANITIZER_MEMORY_FACTOR: u64 = 3;
const SANITIZER_MEMORY_EXTRA: u64 = 128 * MIB;
/// Contest programs leave their memory to the exit, so a leak is no finding.
const SANITIZER_OPTIONS: [(&str, &str); 2] = [
    ("ASAN_OPTIONS", "detect_leaks=0:print_legend=0:quarantine_size_mb=32:color=never"),
    ("UBSAN_OPTIONS", "color=never"),
];

/// A command may name scripts with these extensions, beside the sources of docket's own languages.
const SCRIPT_EXTENSIONS: [&str; 9] = ["awk", "bash", "jar", "lua", "php", "pl", "rb", "sed", "sh"];

/// A path names a source file, a source folder or an executable. A command has at least one word.
#[derive(Clone, Debug)]
pub enum Origin {
    Path { path: PathBuf, language: Option<String> },
    Command { words: Vec<String>, folder: PathBuf },
    Submission(Arc<Bundle>),
}

impl Origin {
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
    /// These files, the program's own and the problem's, go in the working folder.
    files: Vec<Arc<NamedContent>>,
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

    /// Adds the program's working files to `files`, where their names are free and not `reserved`.
    pub fn with_working_files<'a>(
        &'a self,
        mut files: Vec<GivenFile<'a>>,
        reserved: &[&'a str],
    ) -> Vec<GivenFile<'a>> {
        add_where_free(&mut files, self.files.iter().map(|file| GivenFile::from(&**file)), reserved);
        files
    }

    /// Shortens the build's paths in the program's output to the names that its author knows.
    pub fn without_build_paths(&self, text: Vec<u8>) -> Vec<u8> {
        match self.build.as_ref().or(self.copy.as_ref()) {
            Some(build) if !text.is_empty() => build.without_its_paths(&text),
            _ => text,
        }
    }

    /// Returns a digest that changes whenever the program does. A build's folder is named after its inputs, and
    /// a script that runs in place may import those beside it.
    pub fn fingerprint(&self) -> Digest {
        let mut files: Vec<PathBuf> = self.stamps.iter().map(|stamp| stamp.path().to_owned()).collect();
        for script in files.clone().iter().filter(|file| file.extension().is_some()) {
            let entries = script.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
            let siblings = entries.map(|entry| entry.path());
            files.extend(siblings.filter(|path| path.extension() == script.extension()));
        }
        files.extend(self.command.readable.iter().map(PathBuf::from));
        files.order();
        let digests = files.iter().map(|file| Content::open(file).and_then(|content| content.digest()).ok());
        let digests = digests.chain(self.files.iter().map(|file| file.content.digest().ok()));
        Digest::cache_key(&(&self.command, self.limits, self.source_digest, digests.collect::<Vec<_>>()))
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

/// An identity holds what is known of a strategy before it is built.
#[derive(Clone, Copy)]
pub struct Identity {
    /// The fingerprint changes whenever the strategy's results could.
    pub fingerprint: Digest,
    pub source_digest: Option<Digest>,
    pub limits: Limits,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Strategy,
    Jury,
}

pub struct Builder<'a> {
    pub languages: &'a Languages,
    pub launchers: &'a Launchers,
    pub retries: &'a Retries,
    /// These canonical folders hold the suite. No confined program is given their data.
    pub suite: &'a [PathBuf],
    pub sanitize: bool,
    /// Programs use these files in place of standard input and output. Commands then work in a private folder too.
    pub own_files: Option<[&'a str; 2]>,
    pub reader: SourceReader<'a>,
    /// The settings and the cases' lines know the program by these names, the likeliest first.
    pub program_names: Vec<String>,
    pub conventions: Option<&'a Conventions>,
    pub tools: Tools,
    pub cache: OnceLock<Cache>,
}

impl<'a> Builder<'a> {
    pub fn program(&self, origin: &Origin, limits: Limits, stop: Stop<'_>) -> Result<Program, BuildError> {
        let program = match origin {
            Origin::Command { words, folder } => self
                .with_supplied_data(Program::plain(self.command_line(words, folder, stop)?, limits), stop)?,
            Origin::Path { path, language } => match self.overlay_at(path, language.as_deref())? {
                Some(overlay) => {
                    Program { notes: overlay.notes.clone(), ..self.overlaid(&overlay, limits, stop)? }
                }
                None => {
                    let program = self.at_path(path, language.as_deref(), Role::Strategy, limits, stop);
                    self.with_supplied_data(program.map_err(|error| with_build_hint(error, path))?, stop)?
                }
            },
            Origin::Submission(bundle) => self.overlaid(&self.reader.submission(bundle)?, limits, stop)?,
        };
        Ok(Program { name: self.reader.rules.name.clone().or(program.name), ..program })
    }

    /// Returns `None` for a program that is built as it is: an executable, a package's own, or any if the problem has no say.
    fn overlay_at(&self, path: &Path, language: Option<&str>) -> Result<Option<Overlay<'a>>, BuildError> {
        let is_source = path.is_dir()
            || language.is_some()
            || self.languages.of_file(path).is_some()
            || self.reader.rules.has_own_commands();
        let is_declared = || std::path::absolute(path).is_ok_and(|path| self.declared(&path).is_some());
        if !self.reader.shapes_programs() || !is_source || is_declared() {
            return Ok(None);
        }
        self.reader.at_path(path, language, self.scope()).map(Some).map_err(|error| match error {
            BuildError::Run(error) => error.context(path.display()).into(),
            error => error,
        })
    }

    fn overlaid(&self, overlay: &Overlay<'a>, limits: Limits, stop: Stop<'_>) -> Result<Program, BuildError> {
        if self.reader.makes_projects() {
            return self.project(overlay, limits, stop);
        }
        self.build_from(&self.source_of(overlay)?, limits, stop)
    }

    fn source_of(&self, overlay: &Overlay<'a>) -> Result<Source<'a>, BuildError> {
        self.for_role(Source::of_overlay(overlay, &self.reader)?, Role::Strategy)
    }

    /// Gives the teacher's data to a program that was built without the teacher's code.
    fn with_supplied_data(&self, mut program: Program, stop: Stop<'_>) -> Result<Program, BuildError> {
        if self.reader.unit_tests.is_some() {
            return self.with_tests(program, stop);
        } else if self.reader.shapes_programs() {
            let SuppliedData { support, defaults } = self.reader.without_source()?.data;
            program.files = [support, program.files, defaults].concat();
        }
        Ok(program)
    }

    pub fn identify(&self, bundle: &Bundle, limits: Limits, stop: Stop<'_>) -> Result<Identity, BuildError> {
        let overlay = self.reader.submission(bundle)?;
        if self.reader.makes_projects() {
            return self.identify_project(&overlay, limits, stop);
        }
        let source = self.source_of(&overlay)?;
        let toolchain = self.toolchain(source.language, stop)?;
        let key = Compile { source: &source, toolchain: &toolchain, is_confined: self.is_confined() }.key();
        let start = source.start()?.map(Path::as_os_str);
        let data: Vec<_> = source.data.iter().map(source::SourceFile::digest).collect();
        Ok(Identity {
            fingerprint: Digest::cache_key(&(
                key,
                source.language,
                &source.class,
                start,
                data,
                &self.reader.rules.name,
            )),
            source_digest: Some(source.digest()),
            limits: with_allowances(limits, &source),
        })
    }

    /// Builds a checker or an interactor.
    pub fn jury_program(&self, path: &Path, limits: Limits, stop: Stop<'_>) -> Result<Program, BuildError> {
        self.at_path(path, None, Role::Jury, limits, stop)
    }

    fn at_path(
        &self,
        path: &Path,
        language: Option<&str>,
        role: Role,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Program, BuildError> {
        let named = || path.display().to_string();
        let path = std::path::absolute(path).with_context(named)?;
        let is_scripted = self.declared(&path).is_some_and(|declared| declared.language.is_none());
        if let Some(conventions) = self.conventions.filter(|_| is_scripted) {
            return self.scripted(&path, conventions, role, limits, stop);
        }
        match self.source(&path, language, role) {
            Ok(Some(source)) => self.build_from(&source, limits, stop),
            Ok(None) => Ok(Program::plain(self.executable(path)?, limits)),
            Err(BuildError::Run(error)) => Err(error.context(named()).into()),
            Err(error) => Err(error),
        }
    }

    fn cache(&self) -> &Cache {
        self.cache.get_or_init(Cache::open)
    }

    fn is_confined(&self) -> bool {
        self.launchers.is_confined()
    }

    fn toolchain<'l>(&self, language: &'l Language, stop: Stop<'_>) -> Result<Toolchain<'l>, RunError> {
        Toolchain::find(language, &self.tools, &self.languages.folder, stop)
    }

    fn declared(&self, path: &Path) -> Option<&DeclaredProgram> {
        self.conventions?.declared(path)
    }

    fn scope(&self) -> ReadScope<'_> {
        let (suite, reserved) = (self.suite, &self.reader.reserved);
        ReadScope { confined: self.is_confined(), suite, reserved, package: None, entry: None }
    }

    /// Returns `None` for a file in no language.
    fn source(
        &self,
        path: &Path,
        language: Option<&str>,
        role: Role,
    ) -> Result<Option<Source<'a>>, BuildError> {
        let declared = self.conventions.zip(self.declared(path));
        let scope = declared.map_or(self.scope(), |(conventions, own)| conventions.scope(self.scope(), own));
        let language = language.or(declared.and_then(|(_, own)| own.language.as_deref()));
        let language = language.map(|name| self.languages.named(name)).transpose()?;
        let mut source = match (path.is_dir(), language.or_else(|| self.languages.of_file(path))) {
            (true, _) => Source::of_folder(path, language, self.languages, scope)?,
            (false, Some(language)) => Source::of_file(path, language, scope)?,
            (false, None) => return Ok(None),
        };
        if let Some((conventions, _)) = declared {
            conventions.adopt(&mut source);
        }
        let source = self.for_role(source, role)?;
        source.start()?;
        Ok(Some(source))
    }

    fn for_role(&self, mut source: Source<'a>, role: Role) -> Result<Source<'a>, BuildError> {
        if role == Role::Jury {
            source.data.clear();
            source.find_testlib();
            return Ok(source);
        }
        if !source.is_packaged {
            self.reader.ensure_allowed(&source.language.name)?;
        }
        source.is_sanitized = self.sanitize && !source.language.sanitize.0.is_empty();
        let Some(conventions) = self.conventions else { return Ok(source) };
        let find_pypy = || self.tools.find("pypy3".as_ref(), &self.languages.folder, &|| false);
        conventions.submit(source, self.languages, self.scope(), || matches!(find_pypy(), Ok(Some(_))))
    }

    fn build_from(&self, source: &Source<'_>, limits: Limits, stop: Stop<'_>) -> Result<Program, BuildError> {
        let language = source.language;
        let toolchain = self.toolchain(language, stop)?;
        let build =
            self.build(&Compile { source, toolchain: &toolchain, is_confined: self.is_confined() }, stop)?;
        if language.uses("{class}") && source.class.is_none() && !source.needs_no_start {
            return Err(BuildError::Compile("no class has a `main` method".to_owned()));
        }

        let (is_sanitized, limits) = (source.is_sanitized, with_allowances(limits, source));
        let folder = if source.in_place { source.origin.clone() } else { build.sources() };
        let values = compile::values(source, &build, &folder, limits.memory)?;
        let mut command = toolchain.command(&language.run, values, self.is_confined());
        command.readable.extend([build.sources().into(), build.products().into()]);
        let library_folders =
            source.libraries.iter().filter(|path| path.extension().is_some_and(|end| end == "so"));
        let library_folders = library_folders.map(|path| build.sources().join(path).with_file_name(""));
        let search_path = std::env::join_paths(library_folders).ok().filter(|paths| !paths.is_empty());
        command.env.extend(search_path.map(|paths| ("LD_LIBRARY_PATH".into(), paths)));
        if is_sanitized {
            command.env.extend(SANITIZER_OPTIONS.map(|(name, value)| (name.into(), value.into())));
        }
        let read_in_place = source.units().filter(|_| source.in_place && language.is_interpreted());
        let stamps = read_in_place.map(|unit| FileStamp::of(source.origin.join(unit))).collect();
        let own_sources = build.files_read().filter(|path| !path.starts_with("/usr"));
        Ok(Program {
            command,
            name: source.original_name.as_deref().or(source.main().ok()).and_then(stem),
            limits,
            out_of_memory: language.out_of_memory.clone(),
            is_sanitized,
            source_digest: Some(source.digest()),
            sources: own_sources.map(|path| source.origin.join(path)).collect(),
            files: source.working_files()?,
            stamps,
            build: Some(build),
            ..Program::default()
        })
    }

    fn executable(&self, path: PathBuf) -> anyhow::Result<Command> {
        let tool = tool::locate(path.as_os_str(), Path::new("/")).map(Tool::standalone).with_context(|| {
            let path = path.display();
            format!("{path} is neither executable nor in a language that docket knows; use `chmod +x`, or --language")
        })?;
        Ok(command_using(vec![tool.path.clone().into()], [&tool].into_iter(), self.is_confined()))
    }

    fn command_line(&self, words: &[String], folder: &Path, stop: Stop<'_>) -> Result<Command, RunError> {
        let folder = folder.canonicalize().with_context(|| format!("cannot work in {}", folder.display()))?;
        let (name, arguments) = words.split_first().context("the command is empty")?;
        // A command that is given by its path may be the very program to confine, so it is not run here.
        let tool = if name.contains('/') {
            tool::locate(name.as_ref(), &folder).map(Tool::untrusted)
        } else {
            self.tools.find(name.as_ref(), &folder, stop)?
        };
        let tool = tool.with_context(|| {
            format!("`{name}` was not found, or is not executable; install it, or give its path")
        })?;
        let named_by = |word: &String| folder.join(word).canonicalize().ok().filter(|_| !word.is_empty());
        let argument = |word: &String| {
            let is_elsewhere =
                self.own_files.is_some_and(|own| !own.contains(&word.trim_start_matches("./")));
            named_by(word).filter(|_| is_elsewhere).map_or(word.into(), OsString::from)
        };
        let words = [tool.path.clone().into()].into_iter().chain(arguments.iter().map(argument)).collect();

        let mut command = command_using(words, [&tool].into_iter(), self.is_confined());
        let scripts =
            arguments.iter().filter_map(named_by).filter(|file| file.is_file() && self.is_script(file));
        command.readable.extend(scripts.map(Into::into));
        command.folder = self.own_files.is_none().then(|| folder.into());
        Ok(command)
    }

    fn is_script(&self, path: &Path) -> bool {
        self.languages.of_file(path).is_some()
            || path.extension().is_some_and(|ours| SCRIPT_EXTENSIONS.iter().any(|known| ours == *known))
    }
}

/// Adds to a folder's failure that its build file was not used.
fn with_build_hint(error: BuildError, folder: &Path) -> BuildError {
    let names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let hints = names.filter_map(|name| {
        let line = usual_build_line(name.to_str()?)?;
        Some(format!("its {} was not used; to build with it, give --build '{line}'", name.display()))
    });
    match (error, hints.min()) {
        (BuildError::Compile(message), Some(hint)) => BuildError::Compile(format!("{hint}\n{message}")),
        (BuildError::Run(RunError::Judge(message)), Some(hint)) => {
            RunError::Judge(format!("{message}\n{hint}")).into()
        }
        (error, _) => error,
    }
}

/// Returns whether a program, and no test of one, could start from this file.
pub fn is_entry_point(path: &Path, text: &str) -> bool {
    let outline = outline::Outline::of(path, text);
    outline.start == outline::Start::Sure
        && !outline.uses_a_test_framework()
        && outline::Syntax::of(path) != outline::Syntax::Other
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

fn with_allowances(mut limits: Limits, source: &Source<'_>) -> Limits {
    limits.time = limits.time.mul_f64(source.language.time_multiplier);
    if source.is_sanitized {
        limits.time = limits.time.mul_f64(SANITIZER_TIME_FACTOR);
        limits.memory = limits.memory * SANITIZER_MEMORY_FACTOR + SANITIZER_MEMORY_EXTRA;
    }
    limits
}
