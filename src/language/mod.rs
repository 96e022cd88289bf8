//! The table of languages: `languages.toml`, as changed and extended by the settings.

mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{SharedSort, Time, Words, did_you_mean};
pub use template::{Template, Values, fill_in};

/// An entry describes a language. What it leaves out comes from the language that it changes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LanguageEntry {
    /// Take the other keys from this language.
    like: Option<String>,
    /// Sources have these extensions.
    extensions: Option<Vec<String>>,
    /// The files that sources include have these extensions.
    headers: Option<Vec<String>>,
    /// The tool is the compiler or the interpreter.
    tool: Option<String>,
    /// A lone source gets this name while it is built.
    file_name: Option<String>,
    /// This command builds a source.
    compile: Option<Template>,
    /// This command runs a program.
    run: Option<Template>,
    /// These words replace `{flags}`.
    flags: Option<Words>,
    /// These flags make the compiler print a make rule of what it read.
    dependencies: Option<Words>,
    /// `--sanitize` adds these flags.
    sanitize: Option<Words>,
    /// The commands get these environment variables.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// The time limit is multiplied by this.
    time_multiplier: Option<f64>,
    /// The compiler may take this long.
    build_time: Option<Time>,
    /// These texts on standard error turn a crash into `MLE`.
    out_of_memory: Option<Vec<String>>,
    /// Someone who lacks the tool is told to install this.
    install: Option<String>,
    /// The sample is a program that is known to compile.
    sample: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Language {
    pub name: String,
    extensions: Vec<String>,
    headers: Vec<String>,
    pub tool: Option<String>,
    pub file_name: Option<String>,
    pub compile: Template,
    pub run: Template,
    pub flags: Words,
    pub dependencies: Words,
    pub sanitize: Words,
    pub env: BTreeMap<String, String>,
    pub time_multiplier: f64,
    pub build_time: Duration,
    pub out_of_memory: Vec<String>,
    pub install: Option<String>,
    pub sample: Option<String>,
}

impl Language {
    fn new(name: &str, entry: &LanguageEntry, base: Option<&Self>) -> anyhow::Result<Self> {
        let blank = Self { time_multiplier: 1.0, build_time: Duration::from_secs(30), ..Self::default() };
        let (entry, base) = (entry.clone(), base.cloned().unwrap_or(blank));
        let bare =
            |list: Vec<String>| list.iter().map(|text| text.trim_start_matches('.').to_owned()).collect();
        let language = Self {
            name: name.to_owned(),
            extensions: entry.extensions.map_or(base.extensions, bare),
            headers: entry.headers.map_or(base.headers, bare),
            install: entry.install.or(base.install.filter(|_| entry.tool.is_none())),
            // Another command may want another kind of program: one without a `main`, say.
            sample: entry.sample.or(base.sample.filter(|_| entry.compile.is_none())),
            tool: entry.tool.or(base.tool),
            file_name: entry.file_name.or(base.file_name),
            compile: entry.compile.unwrap_or(base.compile),
            run: entry.run.unwrap_or(base.run),
            flags: entry.flags.unwrap_or(base.flags),
            dependencies: entry.dependencies.unwrap_or(base.dependencies),
            sanitize: entry.sanitize.unwrap_or(base.sanitize),
            env: base.env.into_iter().chain(entry.env).collect(),
            time_multiplier: entry.time_multiplier.unwrap_or(base.time_multiplier),
            build_time: entry.build_time.map_or(base.build_time, |time| time.0),
            out_of_memory: entry.out_of_memory.unwrap_or(base.out_of_memory),
        };
        language.check()?;
        Ok(language)
    }

    fn check(&self) -> anyhow::Result<()> {
        ensure!(!self.run.is_empty(), "`run` is empty");
        ensure!((0.01..=100.0).contains(&self.time_multiplier), "`time_multiplier` must be from 0.01 to 100");
        ensure!(self.tool.is_some() || !self.uses("{tool}"), "a command has {{tool}}, so it needs `tool`");
        ensure!(
            self.flags.0.is_empty() || self.uses("{flags}"),
            "`flags` has no effect: no command has {{flags}}"
        );
        ensure!(
            !self.file_name.as_ref().is_some_and(|name| name.contains('/')),
            "`file_name` cannot hold a `/`"
        );
        Ok(())
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.compile.has(placeholder) || self.run.has(placeholder)
    }

    /// Returns whether a program runs from its source.
    pub fn is_interpreted(&self) -> bool {
        self.run.has("{main}") || self.run.has("{sources}")
    }

    pub fn is_source(&self, path: &Path) -> bool {
        extension(path).is_some_and(|ours| self.extensions.iter().any(|known| same_extension(known, ours)))
    }

    pub fn is_header(&self, path: &Path) -> bool {
        extension(path).is_some_and(|ours| self.headers.iter().any(|known| known.eq_ignore_ascii_case(ours)))
    }

    pub fn extensions(&self) -> &[String] {
        &self.extensions
    }
}

fn extension(path: &Path) -> Option<&str> {
    path.extension()?.to_str()
}

/// Letter case matters only in `.c` and `.C`, which are two languages.
fn same_extension(a: &str, b: &str) -> bool {
    if a.len() == 1 { a == b } else { a.eq_ignore_ascii_case(b) }
}

/// A package changes these things in the languages that its programs are built in.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PackageDefaults {
    /// The standard replaces the `-std=` flag of C++.
    pub cpp_standard: String,
    /// Every compiler gets at least this much time.
    pub build_time: Duration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Languages {
    /// `None` stands for the built-in table, so that a run of built-in strategies never has to read it.
    changed: Option<Vec<Language>>,
    /// A tool that is named by a relative path lies in this folder.
    pub folder: PathBuf,
}

impl Languages {
    /// The languages of `package_languages.toml` are known for a package, and otherwise only if `changes` name them.
    pub fn new(
        changes: &BTreeMap<String, LanguageEntry>,
        package: Option<&PackageDefaults>,
        folder: &Path,
    ) -> anyhow::Result<Self> {
        let changed = (!changes.is_empty() || package.is_some()).then(|| Self::table(changes, package));
        Ok(Self { changed: changed.transpose()?, folder: Path::new(".").join(folder) })
    }

    /// Lists the languages in the order in which they claim an extension: those whose settings list it come first.
    fn table(
        changes: &BTreeMap<String, LanguageEntry>,
        package: Option<&PackageDefaults>,
    ) -> anyhow::Result<Vec<Language>> {
        let mut built_in: BTreeMap<String, LanguageEntry> = toml::from_str(include_str!("languages.toml"))?;
        let mut more: BTreeMap<String, LanguageEntry> = if package.is_some() || !changes.is_empty() {
            toml::from_str(include_str!("package_languages.toml"))?
        } else {
            BTreeMap::new()
        };
        let builds_on = |name: &String, (own, entry): (&String, &LanguageEntry)| {
            entry.like.as_ref().map_or(own == name && entry.run.is_none(), |like| like == name)
        };
        more.retain(|name, _| package.is_some() || changes.iter().any(|change| builds_on(name, change)));
        if let Some((compile, package)) =
            built_in.get_mut("cpp").and_then(|cpp| cpp.compile.as_mut()).zip(package)
        {
            *compile = compile.replaced("-std=gnu++20", &package.cpp_standard);
        }
        let mut table = Vec::new();
        // A language that is like another takes that one's changes too, so it is made after it.
        let (alike, plain): (Vec<_>, Vec<_>) = changes.iter().partition(|(_, entry)| entry.like.is_some());
        for (name, entry) in built_in.iter().chain(&more).chain(plain).chain(alike) {
            Self::add(&mut table, name, entry).with_context(|| format!("[languages.{name}]"))?;
        }
        table.order_by_key(|language| {
            changes.get(&language.name).is_none_or(|entry| entry.extensions.is_none())
        });
        let least_time = package.map_or(Duration::ZERO, |package| package.build_time);
        table.iter_mut().for_each(|language| language.build_time = language.build_time.max(least_time));
        Ok(table)
    }

    fn add(table: &mut Vec<Language>, name: &str, entry: &LanguageEntry) -> anyhow::Result<()> {
        let base = match &entry.like {
            Some(other) => Some(named(table, other)?),
            None => table.iter().find(|language| language.name == name),
        };
        if base.is_none() && entry.run.is_none() {
            let nearest = did_you_mean(name, table.iter().map(|language| &*language.name));
            bail!("a new language needs `run`, or `like`. To change one that docket knows, {nearest}");
        }
        let language = Language::new(name, entry, base)?;
        match table.iter_mut().find(|known| known.name == name) {
            Some(known) => *known = language,
            None => table.push(language),
        }
        Ok(())
    }

    fn all(&self) -> &[Language] {
        static BUILT_IN: LazyLock<Vec<Language>> =
            LazyLock::new(|| Languages::table(&BTreeMap::new(), None).expect("the built-in table is valid"));
        self.changed.as_ref().unwrap_or_else(|| &BUILT_IN)
    }

    pub fn named(&self, name: &str) -> anyhow::Result<&Language> {
        named(self.all(), name)
    }

    /// Finds a language as people write it: `Python`, `python3`, `py` or `C++`.
    pub fn called(&self, word: &str) -> anyhow::Result<&Language> {
        let lower = word.to_lowercase();
        let by_extension = || self.of_file(format!("a.{}", lower.trim_start_matches('.')).as_ref());
        let by_other_name = || {
            self.named(&lower)
                .ok()
                .or_else(by_extension)
                .or(self.named("python").ok().filter(|_| lower == "python3"))
        };
        self.named(word).or_else(|error| by_other_name().ok_or(error))
    }

    pub fn of_file(&self, path: &Path) -> Option<&Language> {
        self.iter().find(|language| language.is_source(path))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.all().iter()
    }
}

fn named<'a>(table: &'a [Language], name: &str) -> anyhow::Result<&'a Language> {
    let nearest = || did_you_mean(name, table.iter().map(|language| &*language.name));
    let found = table.iter().find(|language| language.name == name);
    found.ok_or_else(|| anyhow!("`{name}` is not a language; {}", nearest()))
}

pub fn asks_for_python2(text: &[u8]) -> bool {
    let first = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    first.starts_with(b"#!") && memchr::memmem::find(first, b"python2").is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(changes: &str) -> anyhow::Result<Languages> {
        Languages::new(&toml::from_str(changes)?, None, "".as_ref())
    }

    fn language_of(table: &Languages, file: &str) -> String {
        table.of_file(Path::new(file)).unwrap().name.clone()
    }

    #[test]
    fn an_extension_names_its_language() {
        let table = table("").unwrap();
        for (file, language) in
            [("a.c", "c"), ("a.C", "cpp"), ("A.CPP", "cpp"), ("a.b.py", "python"), ("a.kt", "kotlin")]
        {
            assert_eq!(language_of(&table, file), language);
        }
    }

    #[test]
    fn a_new_language_takes_an_extension_only_by_listing_it() {
        let pypy = "[pypy]\nlike = 'python'\ntool = 'pypy3'\n";
        assert_eq!(language_of(&table(pypy).unwrap(), "a.py"), "python");
        let claiming = table(&format!("{pypy}extensions = ['.py']\n[python]\ntime_multiplier = 3")).unwrap();
        assert_eq!(language_of(&claiming, "a.py"), "pypy");
        assert_eq!(claiming.named("pypy").unwrap().time_multiplier, 3.0);
    }

    #[test]
    fn a_packages_language_can_be_changed_in_any_settings() {
        assert!(table("").unwrap().of_file(Path::new("a.rb")).is_none());
        assert_eq!(language_of(&table("[ruby]\ntool = 'ruby3'").unwrap(), "a.rb"), "ruby");
    }

    #[test]
    fn a_language_that_cannot_work_is_refused() {
        for (changes, words) in [
            ("[perl]\nextensions = ['pl']", "needs `run`"),
            ("[perl]\nrun = '{tool} {main}'", "needs `tool`"),
            ("[perl]\nrun = 'perl {mian}'", "did you mean `{main}`?"),
            ("[pypy]\nlike = 'pyhton'", "did you mean `python`?"),
            ("[c]\ntime_multiplier = nan", "from 0.01 to 100"),
            ("[c]\ncompile = 'cc {sources}'\nflags = '-O0'", "has no effect"),
        ] {
            let message = format!("{:#}", table(changes).unwrap_err());
            assert!(message.contains(words), "{message}");
        }
    }
}
