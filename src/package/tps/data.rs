//! Reads `gen/data`, which says how each test is made, and which testsets hold it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::ensure;

use super::{Kind, programs};
use crate::package::draft::{self, Checked, Draft};
use crate::package::manifest::Manifest;
use crate::problem::{GeneratorCall, InputOrigin};

const DATA: &str = "gen/data";
/// Each may include all the others, so this bounds the work.
const MAX_TESTSETS: usize = 200;
/// This bounds the tests of all the testsets together, and the validators' calls.
pub const MAX_USES: usize = 200_000;

pub struct Data {
    pub manifest: Manifest,
    pub tests: Vec<Test>,
    /// Each testset has the indexes of its tests, with those that it includes.
    pub testsets: BTreeMap<String, Testset>,
}

pub struct Test {
    pub name: Arc<str>,
    pub origin: InputOrigin,
    pub line: usize,
}

#[derive(Default)]
pub struct Testset {
    pub is_subtask: bool,
    pub tests: BTreeSet<usize>,
}

/// The lines that are being read belong to this testset. Its tests' names start with `prefix`.
struct Section {
    name: String,
    prefix: String,
    count: usize,
}

struct Parser {
    kind: Kind,
    tests: Vec<Test>,
    testsets: BTreeMap<String, Testset>,
    section: Option<Section>,
    uses: usize,
}

pub fn read(kind: Kind, draft: &mut Draft<'_>) -> anyhow::Result<Data> {
    let location = draft.location;
    let has = |name: &str| location.folder.join(name).exists();
    let shown = location.shown.display();
    ensure!(
        has(DATA) || !has("gen/data.py"),
        "{shown} has no {DATA} yet; in its gen folder, run `python3 data.py > data`"
    );
    let text_of =
        |name| anyhow::Ok(if has(name) { Manifest::read(location, name)?.text } else { String::new() });
    (draft.inputs.header, draft.inputs.footer) = (text_of("gen/input.header")?, text_of("gen/input.footer")?);

    let manifest = Manifest::read(location, DATA)?;
    let mut parser = Parser { kind, tests: Vec::new(), testsets: BTreeMap::new(), section: None, uses: 0 };
    for (text, line) in manifest
        .text
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'))
    {
        parser.read(text, line, draft).map_err(|cause| manifest.mistake(line, cause))?;
    }
    if parser.tests.is_empty() {
        return Err(manifest.mistake(1, "it describes no tests"));
    }
    Ok(Data { manifest, tests: parser.tests, testsets: parser.testsets })
}

impl Parser {
    fn read(&mut self, text: &str, line: usize, draft: &mut Draft<'_>) -> Checked<()> {
        let words = draft::words(text)?;
        let (command, arguments) = words.split_first().ok_or("the line has no command")?;
        if let "@subtask" | "@testset" = &**command {
            return self.start(arguments.first().ok_or("it needs a name")?, command == "@subtask");
        }
        let section = self.section.as_mut().ok_or("start with a line `@subtask NAME` or `@testset NAME`")?;
        let mut added = BTreeSet::new();
        if command == "@include" {
            for name in arguments {
                added.extend(
                    &self
                        .testsets
                        .get(name)
                        .ok_or_else(|| format!("no testset `{name:.100}` comes before this line"))?
                        .tests,
                );
            }
        } else {
            section.count += 1;
            let name = match self.kind {
                Kind::OutputOnly => format!("{:02}", self.tests.len() + 1),
                _ => format!("{}-{:02}", section.prefix, section.count),
            };
            added.insert(self.tests.len());
            self.tests.push(Test { name: name.into(), origin: origin(command, arguments, draft)?, line });
        }
        self.uses += added.len();
        if self.uses > MAX_USES {
            return Err(format!("the testsets together hold more than {MAX_USES} tests"));
        }
        self.testsets.entry(section.name.clone()).or_default().tests.extend(added);
        Ok(())
    }

    fn start(&mut self, name: &str, is_subtask: bool) -> Checked<()> {
        if self.testsets.len() == MAX_TESTSETS {
            return Err(format!("there are more than {MAX_TESTSETS} testsets"));
        }
        let subtasks = self.testsets.values().filter(|testset| testset.is_subtask).count();
        let prefix = if is_subtask { subtasks.to_string() } else { name.to_owned() };
        self.section = Some(Section { name: name.to_owned(), prefix, count: 0 });
        match self.testsets.insert(name.to_owned(), Testset { is_subtask, tests: BTreeSet::new() }) {
            Some(_) => Err(format!("`{name:.100}` is defined twice")),
            None => Ok(()),
        }
    }
}

fn origin(command: &str, arguments: &[String], draft: &mut Draft<'_>) -> Checked<InputOrigin> {
    match (command, arguments) {
        ("manual", [name]) => draft.location.file(&format!("gen/manual/{name}")).map(InputOrigin::File),
        ("copy", [path]) if path.starts_with('/') => draft.location.file(path).map(InputOrigin::File),
        ("copy", [path]) => draft.location.file(&format!("gen/{path}")).map(InputOrigin::File),
        ("manual" | "copy", _) => Err(format!("`{command}` takes one file")),
        _ if command.starts_with('@') => {
            Err(format!("`{command:.40}` is none of @subtask, @testset and @include"))
        }
        _ => {
            let program = programs::find(&format!("gen/{command}"), draft)?;
            let program =
                program.ok_or_else(|| format!("the gen folder has no generator `{command:.100}`"))?;
            let call = GeneratorCall { program, arguments: arguments.into() };
            draft.generate_like(&call);
            Ok(InputOrigin::Generated { call, file: None })
        }
    }
}
