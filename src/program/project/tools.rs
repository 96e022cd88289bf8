//! Finds the tools that the teacher's lines name, so that the sandbox shows them and a missing one is nobody's zero.

use anyhow::anyhow;

use crate::language::Language;
use crate::model::shell::commands;
use crate::model::{RunError, Stop};
use crate::program::Builder;
use crate::program::tool::Tool;

#[rustfmt::skip]
const COMPILERS: &[&str] = &[
    "cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "javac", "kotlinc", "go", "make", "cmake", "ninja", "cargo",
    "mvn", "gradle",
];
const RUNTIMES: [&str; 6] = ["python", "python3", "pytest", "java", "node", "ctest"];

pub fn has_a_compiler(line: &str) -> bool {
    commands(line).any(|command| COMPILERS.contains(&command))
}

pub fn missing(name: &str) -> RunError {
    anyhow!("`{name}` was not found; install it, or give its path").into()
}

pub fn needed(
    language: Option<&Language>,
    builder: &Builder<'_>,
    stop: Stop<'_>,
) -> Result<Vec<Tool>, RunError> {
    let rules = builder.reader.rules;
    let lines = rules.build.as_deref().into_iter().chain(builder.reader.unit_tests);
    let names = lines.clone().flat_map(commands).chain(rules.start.first().map(String::as_str));
    let has_alternatives = lines.clone().any(|line| line.contains("||") || line.contains("if "));
    let find = |name: &str| builder.tools.find(name.as_ref(), &builder.languages.folder, stop);

    // A build file calls the language's compiler without the line naming it.
    let toolchain = language.and_then(|language| builder.toolchain(language, stop).ok());
    let mut tools = Vec::from_iter(toolchain.into_iter().flat_map(|found| found.tools).map(|(_, tool)| tool));
    for name in names.filter(|name| name.starts_with('/') || !name.contains(['/', '$'])) {
        // The `cargo` on the `PATH` is often rustup's shim, and the real one lies beside the real `rustc`.
        tools.extend(if name == "cargo" { find("rustc")? } else { None });
        let is_known = COMPILERS.contains(&name) || RUNTIMES.contains(&name);
        match find(name)? {
            None if is_known && !has_alternatives => return Err(missing(name)),
            found => tools.extend(found),
        }
    }
    if rules.build.is_some() {
        tools.extend(find("cc")?.into_iter().chain(find("c++")?));
    }
    Ok(tools)
}
