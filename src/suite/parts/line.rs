//! Fills the working folder of each case that is a line. It never holds an answer.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::drafts::{Draft, Drafts};
use super::mentions::{Mentions, Mount};
use super::names::{Part, part_name};
use super::read::MAX_GIVEN;
use super::visibility::{SuiteFile, SuiteFiles, Visibility, folders_of};
use super::{Parts, PlacedFile};
use crate::model::{CaseFile, shell};
use crate::problem::{Layout, ShellLine};
use crate::suite::store::Store;

pub struct Lines<'a> {
    store: &'a Store,
    suite_name: &'a str,
    files: SuiteFiles<'a>,
    /// The cases of one folder share a list.
    shared: HashMap<(Mount, String), Arc<[PlacedFile]>>,
    /// Some line names each of these files, which then belongs to the cases that do.
    pub named: HashSet<CaseFile>,
    /// These cases' lines name an answer, which they are not given.
    pub naming_answers: Vec<CaseFile>,
}

impl<'a> Lines<'a> {
    pub fn new(store: &'a Store, layout: &Layout, drafts: &Drafts, suite_name: &'a str) -> Self {
        let (shared, named, naming_answers) = Default::default();
        Self {
            store,
            suite_name,
            files: SuiteFiles::new(store, layout, drafts),
            shared,
            named,
            naming_answers,
        }
    }

    /// Adds their files to the cases that have lines.
    pub fn complete(&mut self, cases: &mut [(&Draft, Parts)]) {
        let mentions = |(draft, parts): &(&Draft, Parts)| {
            let path = String::from_utf8_lossy(self.store.inner(draft.first(Part::Line)?));
            Some(Mentions::of(parts.spec.as_ref()?.line.as_ref()?, &path, self.suite_name, &self.files))
        };
        let all = Vec::from_iter(cases.iter().map(mentions));
        self.named = all.iter().flatten().flat_map(|mentions| &mentions.files).map(|it| it.file).collect();
        for ((draft, parts), mentions) in cases.iter_mut().zip(all) {
            let Some((mentions, own)) = mentions.zip(draft.first(Part::Line)) else { continue };
            self.give(draft, &mentions, parts);
            parts.shared = self.shared_with(own, &mentions.mount);
            let mistake = self.finish_line(draft, &mentions, parts).err();
            parts.mistake =
                mistake.map(|mistake| format!("{}: {mistake}", self.store.path_of(own).display()));
        }
    }

    fn give(&mut self, draft: &Draft, mentions: &Mentions<'a>, parts: &mut Parts) {
        let (mount, store) = (&mentions.mount, self.store);
        let input =
            draft.first(Part::Input).and_then(|file| self.files.get(str::from_utf8(store.inner(file)).ok()?));
        let input = input.map(|file| SuiteFile { visibility: Visibility::Input, ..file });
        let mut given = std::mem::take(&mut parts.given);
        given.push(PlacedFile::new(format!("{}/", mount.name), None));
        for SuiteFile { path, file, visibility } in input.into_iter().chain(mentions.files.iter().copied()) {
            let Some(name) = mount.place(path) else { continue };
            match visibility {
                // A line that names one file twice tests whether the program notices, so any file will do.
                Visibility::Secret
                    if mentions.count(&name) > 1 && draft.every_file().all(|own| own != file) =>
                {
                    given.push(PlacedFile::new(name, None));
                }
                Visibility::Secret if mentions.count(&name) > 0 && part_name(path.as_bytes()).is_none() => {
                    self.naming_answers.extend(draft.first(Part::Line));
                }
                Visibility::Secret => {}
                _ => given.push(PlacedFile {
                    name,
                    file: Some(file),
                    is_input: visibility == Visibility::Input,
                }),
            }
        }
        // OSTEP's runner makes this folder, and looks there for the file that `.other` describes.
        let results = format!("{}-out/", mount.name);
        given.extend(mentions.has_any_in(&results).then(|| PlacedFile::new(results.clone(), None)));
        if let Some(other) = draft.first(Part::Other) {
            let path = String::from_utf8_lossy(store.inner(other));
            let name = path.rsplit('/').next().unwrap_or_default();
            parts.written.push(PlacedFile::new(format!("{results}{name}"), Some(other)));
        }
        // Of two files with one name, the earlier stays.
        let by_name = BTreeMap::from_iter(given.into_iter().rev().map(|file| (file.name.clone(), file)));
        parts.given = by_name.into_values().collect();
    }

    /// Lists the files of no case. Those beside other cases, which may be hidden ones, are left out.
    fn shared_with(&mut self, line: CaseFile, mount: &Mount) -> Arc<[PlacedFile]> {
        let path = String::from_utf8_lossy(self.store.inner(line));
        let own = folders_of(&path).next().unwrap_or_default();
        let is_shared = |SuiteFile { path, file, visibility }: &SuiteFile<'_>| {
            let nearest_cases = folders_of(path).find(|folder| self.files.case_folders.contains(folder));
            *visibility == Visibility::Shared
                && !self.named.contains(file)
                && nearest_cases.is_none_or(|folder| own.starts_with(folder))
        };
        let placed = |file: SuiteFile<'_>| Some(PlacedFile::new(mount.place(file.path)?, Some(file.file)));
        let list = || self.files.starting_with(&mount.prefix).filter(is_shared).filter_map(placed).collect();
        self.shared.entry((mount.clone(), own.to_owned())).or_insert_with(list).clone()
    }

    /// Records how the line gets its input and starts the program. One that never starts it would pass everyone.
    fn finish_line(&self, draft: &Draft, mentions: &Mentions<'_>, parts: &mut Parts) -> Result<(), String> {
        if parts.given().count() > MAX_GIVEN {
            return Err(format!(
                "more than {MAX_GIVEN} files would be copied for it; move those that it does not need out of the suite"
            ));
        }
        let Some(line) = parts.spec.as_mut().and_then(|spec| Arc::make_mut(spec).line.as_mut()) else {
            return Ok(());
        };
        line.read_back = read_back(&line.text);
        line.reads_input = mentions.files.iter().all(|named| Some(named.file) != draft.first(Part::Input));
        if [&line.text, &line.setup]
            .iter()
            .any(|text| text.contains("$PROGRAM") || text.contains("${PROGRAM"))
        {
            return Ok(());
        }
        line.program_names = program_names(line, &parts.given);
        let could_start_it = |file| {
            let text = self.store.open(file).and_then(|content| content.readable_start(64 << 10));
            text.is_ok_and(|text| text.contains("PROGRAM") || text.contains("./"))
        };
        match line.program_names.is_empty()
            && !parts.given.iter().filter_map(|given| given.file).any(could_start_it)
        {
            true => Err("it does not start the program; write $PROGRAM where the program goes".to_owned()),
            false => Ok(()),
        }
    }
}

/// Lists the words of the other commands that follow the program's first start.
fn read_back(text: &str) -> Vec<String> {
    let starts_it = |part: &&str| {
        part.contains("PROGRAM") || shell::commands(part).any(|command| command.starts_with("./"))
    };
    let later =
        text.split([';', '|', '&', '\n']).skip_while(|part| !starts_it(part)).filter(|part| !starts_it(part));
    later.flat_map(shell::words).map(|word| word.trim_start_matches("./").to_owned()).collect()
}

/// Lists each `./NAME` that is no given file and no redirection's, with those that are commands first.
fn program_names(line: &ShellLine, given: &[PlacedFile]) -> Vec<String> {
    let script = format!("{}\n{}", line.text, line.setup);
    let (words, redirected) = (shell::words(&script), Vec::from_iter(shell::redirected(&script)));
    let commands = shell::commands(&script).flat_map(|command| command.split(['<', '>']).next());
    let is_free = |name: &&str| {
        let is_it = |file: &PlacedFile| file.name.trim_end_matches('/') == *name;
        !name.is_empty() && !name.contains(['/', '*', '"', '\'', ')']) && !given.iter().any(is_it)
    };
    let all = commands.chain(words.iter().map(String::as_str).filter(|word| !redirected.contains(word)));
    all.filter_map(|word| word.strip_prefix("./").or(word.strip_prefix("../")))
        .filter(is_free)
        .map(str::to_owned)
        .collect()
}
