//! The folders and the cases under `data/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use walkdir::WalkDir;

use super::group_file::{GroupFile, arguments};
use super::problem_file::{ProblemFile, Version};
use super::reader::{Entry, Reader};
use crate::problem::{
    Arguments, CaseSpec, Example, ExampleKind, ListedCase, MAX_WORKING_FILES, NamedFile, is_called,
};

const MAX_DEPTH: usize = 16;
const MAX_FOLDERS: usize = 10_000;
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
/// A case may have these files beside its input.
#[rustfmt::skip]
const COMPANIONS: &[&str] = &[
    ".ans", ".out", ".yaml", ".files", ".in.statement", ".ans.statement", ".in.download", ".ans.download", ".desc", ".hint",
    ".png", ".jpg", ".jpeg", ".svg", ".pdf",
];

#[derive(Default)]
pub struct Data {
    /// The folder `data` comes first, and each folder comes before those inside it.
    pub folders: Vec<Folder>,
    pub cases: Vec<ListedCase>,
    pub lone_answers: Vec<Arc<str>>,
    pub examples: Vec<Example>,
    /// Links lead into these folders outside the package.
    pub linked: BTreeSet<PathBuf>,
}

pub struct Folder {
    /// The name is relative to `data`.
    pub name: String,
    pub parent: Option<usize>,
    /// The settings include those that the folder inherits.
    pub settings: GroupFile,
    pub has_file: bool,
    pub is_sample: bool,
    /// The range covers the cases at any depth inside the folder.
    pub cases: std::ops::Range<usize>,
}

struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    problem: &'a ProblemFile,
    data: Data,
    /// The walk has a purpose only while it is among the examples for validators.
    purpose: Option<ExampleKind>,
}

pub fn read(reader: &mut Reader<'_>, problem: &ProblemFile) -> anyhow::Result<Data> {
    let no_cases = format!(
        "{} holds no cases; they go in data/sample and data/secret, as 1.in and 1.ans",
        reader.location.shown.display()
    );
    ensure!(reader.folder_named("", &["data"])?.is_some_and(|path| path == "data"), no_cases);
    let mut walk = Walk { reader, problem, data: Data::default(), purpose: None };
    let root = walk.enter("data", None, false)?;
    let mut known = Vec::new();
    let parts: [(&[&str], _); 5] = [
        (&["sample", "samples"], None),
        (&["secret", "secrets"], None),
        (&["invalid_input", "invalid_inputs"], Some(ExampleKind::InvalidInput)),
        (&["invalid_output", "invalid_outputs"], Some(ExampleKind::InvalidOutput)),
        (&["valid_output", "valid_outputs"], Some(ExampleKind::ValidOutput)),
    ];
    for (names, purpose) in parts {
        if let Some(path) = walk.reader.folder_named("data", names)? {
            walk.purpose = purpose;
            walk.folder(&path, root, names[0] == "sample")?;
            known.push(path);
        }
    }
    for Entry { name, path, .. } in walk.reader.entries("data")? {
        if !known.contains(&path) && !GROUP_FILES.contains(&&*name) {
            walk.reader.stray_unless_generator(&path, "is in neither sample nor secret, so it is not judged");
        }
    }
    walk.data.folders[root].cases = 0..walk.data.cases.len();
    ensure!(!walk.data.cases.is_empty(), no_cases);
    Ok(walk.data)
}

impl Data {
    pub fn has_only_samples(&self) -> bool {
        self.folders.iter().any(|folder| folder.is_sample && folder.cases.len() == self.cases.len())
    }

    /// Checks that arguments for one validator name a real one. Naming an output validator also chooses it.
    pub fn address_arguments(&mut self, of_inputs: &[PathBuf], of_outputs: &[PathBuf]) -> anyhow::Result<()> {
        let is_among =
            |programs: &[PathBuf], name: &str| programs.iter().any(|program| is_called(program, name));
        let examples = self.examples.iter_mut().map(|example| (&example.name, &mut example.spec));
        for (name, spec) in self.cases.iter_mut().map(|case| (&case.name, &mut case.spec)).chain(examples) {
            let CaseSpec { checker_args, validator_args, only_checker, .. } = Arc::make_mut(spec);
            let sides = [(&*validator_args, of_inputs, "input"), (&*checker_args, of_outputs, "output")];
            for (arguments, programs, side) in sides {
                if let Some(unknown) = arguments.by_name.keys().find(|name| !is_among(programs, name)) {
                    bail!("the settings of {name} name `{unknown}`, which is no {side} validator");
                }
            }
            let Arguments { for_all, by_name } = checker_args;
            let named = for_all.pop_if(|last| of_outputs.len() > 1 && is_among(of_outputs, last));
            *only_checker = named.or(by_name.keys().next().filter(|_| by_name.len() == 1).cloned());
        }
        Ok(())
    }
}

impl Walk<'_, '_> {
    fn enter(&mut self, path: &str, parent: Option<usize>, is_sample: bool) -> anyhow::Result<usize> {
        let (shown, fix) = (self.reader.shown(path), "look for a loop of links");
        ensure!(path.split('/').count() <= MAX_DEPTH, "{shown} is more than {MAX_DEPTH} levels deep; {fix}");
        ensure!(
            self.data.folders.len() < MAX_FOLDERS,
            "{shown} makes more than {MAX_FOLDERS} folders of cases; {fix}"
        );
        let mut files = GROUP_FILES.map(|name| format!("{path}/{name}"));
        if self.problem.version == Version::Legacy {
            files.reverse();
        }
        let mut present = files.iter().filter(|file| self.reader.real(file).symlink_metadata().is_ok());
        let (file, other) = (present.next(), present.next());
        other.inspect(|other| self.reader.stray(other, "is ignored for the other settings file beside it"));
        let own: GroupFile = file.map(|file| self.reader.yaml(file)).transpose()?.unwrap_or_default();
        let own = own.overruled_by(&self.problem.for_every_group);
        let settings = match parent {
            Some(parent) => own.within(&self.data.folders[parent].settings),
            None => own,
        };
        let name = path.strip_prefix("data/").unwrap_or_default().to_owned();
        let (cases, has_file) = (self.data.cases.len()..self.data.cases.len(), file.is_some());
        self.data.folders.push(Folder { name, parent, settings, has_file, is_sample, cases });
        Ok(self.data.folders.len() - 1)
    }

    fn folder(&mut self, path: &str, parent: usize, is_sample: bool) -> anyhow::Result<()> {
        let index = self.enter(path, Some(parent), is_sample)?;
        let entries = self.reader.entries(path)?;
        let names: BTreeSet<&str> = entries.iter().map(|entry| &*entry.name).collect();
        // Cases and folders go together in the order of their names, without a case's extension.
        let mut parts = BTreeMap::new();
        for Entry { name, path, is_folder } in &entries {
            self.note_link(path);
            let owner = COMPANIONS.iter().find_map(|end| name.strip_suffix(end));
            if owner.is_some_and(|stem| names.contains(&*format!("{stem}.in")))
                || GROUP_FILES.contains(&&**name)
            {
                continue;
            } else if *is_folder {
                parts.insert((&**name, true), path);
            } else if let Some(stem) = name.strip_suffix(".in") {
                parts.insert((stem, false), path);
            } else if let Some(case) =
                path["data/".len()..].strip_suffix(".ans").filter(|_| self.purpose.is_none())
            {
                self.data.lone_answers.push(case.into());
            } else if ![".interaction", ".statement", ".download"].iter().any(|end| name.ends_with(end)) {
                self.reader.stray_unless_generator(path, "belongs to no case");
            }
        }
        for ((stem, is_folder), path) in parts {
            if is_folder {
                self.folder(path, index, is_sample)?;
            } else {
                self.case(&path[..path.len() - ".in".len()], index, &|end| {
                    names.contains(&*format!("{stem}{end}"))
                })?;
            }
        }
        let folder = &mut self.data.folders[index];
        folder.cases.end = self.data.cases.len();
        if folder.cases.is_empty() && self.purpose.is_none() && !is_sample && parent != 0 {
            let (is_scored, shown) = (self.problem.is_scoring && folder.has_file, self.reader.shown(path));
            ensure!(!is_scored, "{shown} is a group without cases, so its points cannot be earned");
            self.reader.stray(path, "holds no cases");
        }
        Ok(())
    }

    /// `stem` is the path of the case's files without their extensions, and `has` says which extensions exist.
    fn case(&mut self, stem: &str, folder: usize, has: &dyn Fn(&str) -> bool) -> anyhow::Result<()> {
        let Folder { settings, is_sample, .. } = &self.data.folders[folder];
        let own: GroupFile =
            if has(".yaml") { self.reader.yaml(&format!("{stem}.yaml"))? } else { GroupFile::default() };
        let settings = own.within(settings);
        let mut checker_args = arguments(settings.output_validator_args.as_ref());
        checker_args.for_all.splice(..0, self.problem.validator_flags.iter().cloned());
        let shown = |ends: &[&str]| {
            ends.iter().find(|end| has(end)).map(|end| self.reader.real(&format!("{stem}{end}")))
        };
        let spec = CaseSpec {
            shown_input: shown(&[".in.statement"]),
            shown_answer: shown(&[".out", ".ans.statement"]),
            arguments: settings.args.unwrap_or_default().0,
            files: if has(".files") { self.files(&format!("{stem}.files"))? } else { Vec::new() },
            checker_args,
            validator_args: arguments(settings.input_validator_args.as_ref()),
            is_hidden: !settings.full_feedback.unwrap_or(*is_sample),
            ..CaseSpec::default()
        };
        let (name, spec) = (&stem["data/".len()..], Arc::new(spec));
        let example = |kind, output: &str| {
            let [input, answer, output] = [".in", ".ans", output].map(|end| format!("{stem}{end}").into());
            Example { kind, name: name.into(), spec: spec.clone(), input, answer, output }
        };
        if let Some(kind) = self.purpose {
            self.data.examples.push(example(kind, ".out"));
            return Ok(());
        }
        // What a statement shows as a sample's output must be accepted.
        let shown = if has(".out") {
            Some(".out")
        } else {
            (has(".ans") && !has(".ans.statement")).then_some(".ans")
        };
        let is_shown = *is_sample && !self.problem.is_interactive && self.problem.passes == 1;
        self.data
            .examples
            .extend(shown.filter(|_| is_shown).map(|output| example(ExampleKind::ValidOutput, output)));
        let (input, answer) = (format!("{name}.in"), has(".ans").then(|| format!("{name}.ans")));
        self.data.cases.push(ListedCase { name: name.into(), input, answer, spec });
        Ok(())
    }

    fn files(&self, path: &str) -> anyhow::Result<Vec<NamedFile>> {
        let walk = WalkDir::new(self.reader.real(path)).min_depth(1).follow_links(true).sort_by_file_name();
        let (mut files, shown) = (Vec::new(), self.reader.shown(path));
        for entry in walk.into_iter().filter_entry(|entry| !entry.is_hidden()) {
            let entry = entry.with_context(|| format!("cannot read {shown}"))?;
            if !entry.file_type().is_dir() {
                let name = entry.relative_path().display().to_string();
                files.push(NamedFile { name, path: entry.into_path() });
            }
            ensure!(
                files.len() <= MAX_WORKING_FILES,
                "{shown} holds more than the {MAX_WORKING_FILES} files that docket takes"
            );
        }
        Ok(files)
    }

    fn note_link(&mut self, path: &str) {
        let real = self.reader.real(path);
        let target = real.is_symlink().then(|| real.canonicalize().ok()).flatten();
        if let Some(target) = target.filter(|target| !target.starts_with(&self.reader.location.folder)) {
            self.reader.misnamed(path, "is taken from outside the package, which the format does not allow");
            self.data.linked.insert(if target.is_dir() { target } else { target.with_file_name("") });
        }
    }
}
