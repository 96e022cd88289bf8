//! Reads just enough of a source file to know whether a program can start there, what it defines and
//! what it needs. It is no parser: a file that does not compile must still get an outline.

mod c;
mod go;
mod jvm;
mod scripts;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeSet;
use std::path::Path;

use tokens::{is_name, is_name_character, literal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    C,
    Cpp,
    Java,
    Kotlin,
    Go,
    Rust,
    Python,
    JavaScript,
    Other,
}

impl Syntax {
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match &*extension.to_lowercase() {
            "c" if extension == "c" => Self::C,
            "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "inc" | "ipp" | "tpp" => {
                Self::Cpp
            }
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "py" | "py2" | "py3" => Self::Python,
            "js" | "cjs" | "mjs" => Self::JavaScript,
            _ => Self::Other,
        }
    }

    pub fn is_c_family(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// Lists the endings that an import may leave off the name of its file.
    pub fn import_endings(self) -> &'static [&'static str] {
        match self {
            Self::Python => &[".py", "/__init__.py"],
            Self::JavaScript => &["", ".js", ".cjs", ".mjs", "/index.js"],
            Self::Rust => &[".rs", "/mod.rs"],
            _ => &[""],
        }
    }

    /// Lists the files that importing `name` may load. Python also loads each package above the module.
    pub fn imported_paths(self, name: &str) -> Vec<String> {
        let packages = name.match_indices('/').filter(|_| self == Self::Python);
        let packages = packages.map(|(at, _)| format!("{}/__init__.py", &name[..at]));
        self.import_endings().iter().map(|end| format!("{name}{end}")).chain(packages).collect()
    }

    /// Returns whether `name` is looked for beside the main script, and not beside the file that imports it.
    pub fn is_beside_main_script(self, name: &str) -> bool {
        self == Self::Python && !name.starts_with('.')
    }
}

/// The variants say how surely a file is an entry point, the surest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Start {
    Sure,
    /// The file's `main` is inside an `#if`, or the file is a script that only assigns or imports.
    Possible,
    #[default]
    Never,
}

/// A definition is a symbol that a file provides to the files that are linked with it.
#[derive(Debug)]
pub struct Definition<'a> {
    /// A file that needs the definition mentions this name.
    pub name: &'a str,
    /// Two definitions with the same identity would clash.
    pub identity: String,
    pub is_variable: bool,
}

#[derive(Debug, Default)]
pub struct Outline<'a> {
    pub start: Start,
    pub has_void_main: bool,
    /// The classes are written as the `java` command takes them, the likeliest first.
    pub main_classes: Vec<String>,
    /// Java's compiler wants the file to have this name.
    pub file_stem: Option<&'a str>,
    /// The included or imported paths have `/` between folders.
    pub imports: Vec<String>,
    pub definitions: Vec<Definition<'a>>,
    /// The file mentions these names and does not define them.
    pub uses: BTreeSet<&'a str>,
    pub literals: Vec<&'a str>,
}

#[rustfmt::skip]
const TEST_FRAMEWORKS: &[&str] = &[
    "junit", "testng", "unittest", "pytest", "gtest/gtest.h", "catch.hpp", "doctest.h", "unity.h", "cmocka.h", "node:test",
];

/// A package's or a module's name is copied for each name in it, so it is cut to this many bytes.
const LONGEST_PREFIX: usize = 255;

/// The program that an IDE puts in a new project prints one of these.
const GREETINGS: [&str; 6] =
    ["hello, world", "hello world", "hello and welcome", "hello from", "hello, js", "pycharm"];
const INPUT_NAMES: [&str; 10] =
    ["input", "stdin", "open", "scanf", "getchar", "fgets", "cin", "Scanner", "BufferedReader", "readln"];

impl<'a> Outline<'a> {
    pub fn of(path: &'a Path, text: &'a str) -> Self {
        let syntax = Syntax::of(path);
        let tokens = tokens::of(text, syntax);
        let mut outline =
            Self { literals: tokens.iter().filter_map(|token| literal(token)).collect(), ..Self::default() };
        let words = tokens.iter().flat_map(|token| token.split(|c| !is_name_character(c)));
        outline.uses.extend(words.filter(|word| is_name(word)));
        match syntax {
            Syntax::C | Syntax::Cpp => c::read(&tokens, syntax, &mut outline),
            Syntax::Java => jvm::read_java(&tokens, &mut outline),
            Syntax::Kotlin => jvm::read_kotlin(path, &tokens, &mut outline),
            Syntax::Go => go::read(path, &tokens, &mut outline),
            Syntax::Rust => scripts::read_rust(&tokens, &mut outline),
            Syntax::Python | Syntax::JavaScript => scripts::read(text, &tokens, syntax, &mut outline),
            Syntax::Other => scripts::read_unknown(path, text, &mut outline),
        }
        outline
    }

    pub fn uses_a_test_framework(&self) -> bool {
        let is_imported = |name: &&str| self.imports.iter().any(|import| import == name);
        TEST_FRAMEWORKS
            .iter()
            .any(|name| self.uses.contains(name) || is_imported(name) || self.literals.contains(name))
    }

    pub fn is_hello_world(&self) -> bool {
        let is_greeting =
            |text: &&str| GREETINGS.iter().any(|greeting| text.to_lowercase().starts_with(greeting));
        self.literals.iter().take(4).any(is_greeting)
            && !INPUT_NAMES.iter().any(|name| self.uses.contains(name))
    }

    fn define(&mut self, name: &'a str, identity: String) {
        self.uses.remove(name);
        self.definitions.push(Definition { name, identity, is_variable: false });
    }
}

fn prefix(name: &str) -> String {
    name[..name.floor_char_boundary(LONGEST_PREFIX)].to_owned()
}
