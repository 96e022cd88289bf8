//! Runs what the docs show. A block that follows `<!-- in FOLDER -->` is run in a copy of that folder, one for
//! each page. Each command must exit with 0 unless it ends in `# exits with N`, and in a `console` block it must
//! print what is shown, apart from times and sizes. There, a line `…` stands for any output.

use std::collections::HashMap;
use std::path::Path;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Returns each command in a code block, with the output that is shown for it.
fn commands(block: &str) -> Vec<(String, Option<String>)> {
    let (kind, text) = block.split_once('\n').unwrap();
    if kind == "sh" {
        return text.replace("\\\n", "").lines().map(|line| (line.to_owned(), None)).collect();
    }
    let command =
        |text: &str| text.split_once('\n').map(|(line, shown)| (line.to_owned(), Some(shown.to_owned())));
    format!("\n{text}").split("\n$ ").skip(1).map(|text| command(&format!("{text}\n")).unwrap()).collect()
}

fn without_measures(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with("Slowest:"));
    // Only the first word of a comparison's speed is the same in every run.
    let lines =
        lines.map(|line| line.strip_prefix("Speed:").and_then(|rest| rest.split(':').next()).unwrap_or(line));
    let words: Vec<&str> =
        lines.flat_map(|line| line.split([' ', '(', ')', ','])).filter(|word| !word.is_empty()).collect();
    let is_unit = |at: usize| words.get(at).is_some_and(|word| ["µs", "ms", "s", "MiB"].contains(word));
    Vec::from_iter((0..words.len()).filter(|&at| !is_unit(at) && !is_unit(at + 1)).map(|at| words[at]))
        .join(" ")
}

fn is_as_shown(output: &str, shown: &str) -> bool {
    let pieces = shown.split("…\n").map(|piece| regex::escape(&without_measures(piece)));
    let pattern = format!("^{}$", Vec::from_iter(pieces).join(".*"));
    regex::Regex::new(&pattern).unwrap().is_match(&without_measures(output))
}

fn follow(page: &str) {
    follow_with(page, "$DOCKET");
}

/// The folder of `tool` comes first on the `PATH`.
fn follow_with(page: &str, tool: &str) {
    let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let (mut folders, mut count) = (HashMap::new(), 0);
    let mut servers: Vec<(Running, String)> = Vec::new();
    for marked in text.split("<!-- in ").skip(1) {
        let (folder, rest) = marked.split_once(" -->\n```").unwrap();
        let scratch: &Scratch = folders.entry(folder).or_insert_with(|| {
            let scratch = Scratch::new();
            if folder != "an empty folder" {
                scratch.copy_in(folder);
            }
            scratch
        });
        for (line, shown) in commands(rest.split_once("```").unwrap().0) {
            count += 1;
            if let Some(arguments) = line.strip_prefix("docket serve") {
                let address = own_address();
                servers.push((scratch.start(&format!("serve --listen {address} {arguments}")), address));
                eventually(|| std::net::TcpStream::connect(&servers.last()?.1).ok());
                continue;
            }
            let server = servers.last().map_or("", |(_, address)| address);
            let outcome = scratch.shell(&format!(
                "PATH=$(dirname {tool}):$(dirname $DOCKET):$PATH; export DOCKET_SERVER=http://{server}; {line}"
            ));
            let code = line.split_once("# exits with ").map_or(0, |(_, code)| code[..1].parse().unwrap());
            let failures = ["\nFailed: ", "\nWA (", "\nRegression: ", "Newly failing:"];
            let is_a_failure =
                shown.as_ref().is_some_and(|shown| failures.iter().any(|text| shown.contains(text)));
            assert_eq!(
                outcome.code,
                code + i32::from(is_a_failure),
                "{page}: {line}\n{}{}",
                outcome.out,
                outcome.err
            );
            shown.inspect(|shown| {
                assert!(
                    is_as_shown(&outcome.out, shown),
                    "{page}: {line}\n{}\nbut it shows\n{shown}",
                    outcome.out
                )
            });
        }
    }
    assert!(count > 0, "{page} has nothing to run");
}

#[test]
fn the_readme() {
    follow("README.md");
}

#[test]
#[cfg(feature = "mutation")]
fn the_validation_tutorial() {
    follow("docs/tutorial-validation.md");
}

#[test]
fn the_regression_tutorial() {
    follow("docs/tutorial-regression.md");
}

#[test]
fn the_grading_tutorial() {
    follow("docs/tutorial-grading.md");
}

#[test]
fn a_contestant() {
    follow("docs/judging.md");
    follow("docs/surveillance.md");
    follow("docs/reference.md");
}

#[test]
#[cfg(feature = "mutation")]
fn a_setter() {
    follow("docs/validation.md");
}

#[test]
#[ignore = "needs git"]
fn a_solvers_author() {
    follow("docs/regression.md");
}

#[test]
fn a_heuristics_author() {
    follow("docs/scores.md");
}

#[test]
fn a_teacher() {
    follow("docs/grading.md");
    follow("docs/assignments.md");
    follow("docs/marks.md");
    #[cfg(feature = "service")]
    ["docs/service.md", "docs/course.md"].into_iter().for_each(follow);
}

#[test]
#[ignore = "needs Make, CMake and Cargo"]
fn a_teacher_of_projects() {
    follow("docs/projects.md");
}

#[test]
#[ignore = "needs pytest, a JDK, JUnit 5 and GoogleTest"]
fn a_teacher_with_unit_tests() {
    // The Python beside pytest is one that has it.
    follow_with("docs/unit-tests.md", "$(command -v pytest)");
}

#[test]
fn every_link_leads_somewhere() {
    let pages = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others =
        ["README.md", "ARCHITECTURE.md", "examples/README.md"].map(|page| Path::new(ROOT).join(page));
    for page in pages.chain(others).filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_headed = |line: &str| {
                let words = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && words.replace(|c: char| !c.is_alphanumeric() && c != '-', "") == anchor
            };
            let has_anchor = || std::fs::read_to_string(&target).unwrap().lines().any(is_headed);
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{}: {link}", page.display());
        }
    }
}
