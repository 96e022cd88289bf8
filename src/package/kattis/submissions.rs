//! The programs under `submissions/`, and what their folders and `submissions.yaml` ask of each.

use std::path::Path;

use super::data::Data;
use super::problem_file::{ProblemFile, Version};
use super::programs::NO_PROGRAM;
use super::reader::{Entry, Reader, plain_name};
use super::submissions_file::{self, Section, Table};
use crate::content::Content;
use crate::model::Group;
use crate::package::languages::{identify, language_of_code};
use crate::problem::VerdictClass::{self, Accepted, Crash, Slow, Wrong};
use crate::problem::{DeclaredProgram, Expectation, PartialScore, Solution};

/// A standard folder of submissions sets the permitted and the required verdicts.
#[derive(Clone, Copy)]
struct Folder {
    name: &'static str,
    aliases: &'static str,
    permitted: &'static [VerdictClass],
    required: &'static [VerdictClass],
}

#[rustfmt::skip]
const FOLDERS: [Folder; 7] = [
    Folder { name: "accepted", aliases: "ac accept correct", permitted: &[Accepted], required: &[] },
    Folder { name: "partially_accepted", aliases: "partial partially_correct", permitted: &VerdictClass::ALL, required: &[] },
    Folder { name: "wrong_answer", aliases: "wa wrong wronganswer wrong_answers", permitted: &[Accepted, Wrong], required: &[Wrong] },
    Folder { name: "time_limit_exceeded", aliases: "tle timelimit time_limit timelimit_exceeded", permitted: &[Accepted, Slow], required: &[Slow] },
    Folder { name: "run_time_error", aliases: "rte re runtime_error run_error run_time_exception", permitted: &[Accepted, Crash], required: &[Crash] },
    Folder { name: "rejected", aliases: "", permitted: &VerdictClass::ALL, required: &[Wrong, Slow, Crash] },
    Folder { name: "brute_force", aliases: "bruteforce", permitted: &[Accepted, Slow, Crash], required: &[Slow, Crash] },
];

pub fn read(
    reader: &mut Reader<'_>,
    problem: &ProblemFile,
    data: &Data,
    groups: &[Group],
) -> anyhow::Result<Vec<Solution>> {
    let Some(root) = reader.folder_named("", &["submissions"])? else { return Ok(Vec::new()) };
    let (file, is_legacy) = (format!("{root}/submissions.yaml"), problem.version == Version::Legacy);
    let rules = submissions_file::read(reader, &file, data)?;
    let (mut submissions, mut names) = (Vec::new(), Vec::new());
    for folder in reader.entries(&root)?.into_iter().filter(|entry| entry.path != file) {
        if !folder.is_folder {
            reader.stray(&folder.path, "is in no folder that says what is expected of it");
            continue;
        }
        let known = known_folder(&folder, reader);
        for Entry { name, path, .. } in reader.entries(&folder.path)? {
            let (name, real) = (format!("{}/{name}", folder.name), reader.real(&path));
            let ours: Vec<&Section> = rules.iter().filter(|rule| rule.submissions.contains(&name)).collect();
            names.push(name.clone());
            let Some(declared) = declared(&real, &ours) else {
                reader.stray(&path, NO_PROGRAM);
                continue;
            };
            let is_barred =
                |language: &&String| !problem.languages.is_empty() && !problem.languages.contains(language);
            if let Some(language) = declared.language.as_ref().filter(is_barred) {
                reader.stray(&path, &format!("is judged, although `languages` does not allow {language}"));
            }
            reader.programs.push(declared);
            let expectations = expectations(&folder.name, known, &ours, is_legacy);
            if expectations.is_empty() {
                let cause = "is no folder that the format knows, so its submissions are not judged";
                reader.stray(&folder.path, cause);
                continue;
            }
            let overall = match known {
                Some(Folder { required: &[only], .. }) if is_legacy && expectations.len() == 1 => Some(only),
                _ => None,
            };
            let is_partial = known.is_some_and(|known| known.name == "partially_accepted");
            let partial = is_partial
                .then(|| PartialScore { best: best_score(problem, groups), must_be_accepted: is_legacy });
            submissions.push(Solution { name, path: real, overall, expectations, partial });
        }
    }
    let is_idle = |rule: &&Section| !names.iter().any(|name| rule.submissions.contains(name));
    for Section { submissions, .. } in rules.iter().filter(is_idle) {
        reader.stray(&format!("{file}: {submissions}"), "matches no submission");
    }
    Ok(submissions)
}

fn known_folder(folder: &Entry, reader: &mut Reader<'_>) -> Option<Folder> {
    let name = plain_name(&folder.name);
    let known = FOLDERS
        .into_iter()
        .find(|known| known.name == name || known.aliases.split(' ').any(|alias| alias == name))?;
    if known.name != folder.name {
        reader.stray(&folder.path, &format!("is taken for {}", known.name));
    }
    Some(known)
}

/// A glob that names a language does not make a program of a binary that it happens to match.
fn declared(path: &Path, rules: &[&Section]) -> Option<DeclaredProgram> {
    let named = rules.iter().find_map(|rule| rule.table.language.as_deref()).map(language_of_code);
    let is_text = || Content::open(path).and_then(|file| file.is_binary()).is_ok_and(|is_binary| !is_binary);
    let found = identify(path).or_else(|| (named.is_some() && is_text()).then(DeclaredProgram::default))?;
    Some(DeclaredProgram {
        path: path.into(),
        language: named.map(str::to_owned).or(found.language.clone()),
        entry: rules.iter().find_map(|rule| rule.table.entrypoint.clone()),
        ..found
    })
}

/// The folder's own name as a glob changes its defaults, and any other glob adds to them.
fn expectations(
    folder: &str,
    known: Option<Folder>,
    rules: &[&Section],
    is_legacy: bool,
) -> Vec<Expectation> {
    let is_own = |rule: &Section| known.is_some() && rule.submissions.to_string() == folder;
    let own = rules.iter().find(|rule| is_own(rule)).map(|rule| rule.table.clone()).unwrap_or_default();
    let mut expectations = Vec::from_iter(known.map(|known| of_folder(known, own, is_legacy)));
    for rule in rules {
        expectations
            .extend((!is_own(rule) && rule.table.expects_anything()).then(|| rule.table.expectation(None)));
        expectations.extend(rule.parts.iter().cloned());
    }
    expectations
}

fn of_folder(Folder { name, permitted, required, .. }: Folder, own: Table, is_legacy: bool) -> Expectation {
    // The legacy version asks less of these two, and times only what is accepted.
    let permitted = match name {
        "time_limit_exceeded" if is_legacy => &[Accepted, Wrong, Slow],
        "run_time_error" if is_legacy => &VerdictClass::ALL[..],
        _ => permitted,
    };
    let expectation = own.or(permitted, required).expectation(None);
    Expectation {
        bounds_from_below: expectation.bounds_from_below && (!is_legacy || name == "accepted"),
        ..expectation
    }
}

fn best_score(problem: &ProblemFile, groups: &[Group]) -> Option<f64> {
    match groups.last() {
        Some(Group { grading: Some(grading), .. }) if problem.is_minimizing() => grading.range[0],
        root => Some(root.map_or(100.0, |root| root.points)).filter(|best| best.is_finite()),
    }
}
