//! Makes one kind of tree of the two versions' ways to score, and says what each case is worth in it.

use std::sync::Arc;

use anyhow::{bail, ensure};

use super::data::{Data, Folder};
use super::group_file::{GraderKind, GroupFile, OnReject};
use super::problem_file::{ProblemFile, Version};
use super::reader::Reader;
use crate::model::{CaseId, Grading, Group, Scoring, did_you_mean};
use crate::problem::CheckerScore;

const POINTS: [(&str, Scoring); 4] =
    [("sum", Scoring::Sum), ("avg", Scoring::Mean), ("min", Scoring::Min), ("max", Scoring::Max)];

struct Tree<'a> {
    data: &'a mut Data,
    problem: &'a ProblemFile,
    reader: &'a Reader<'a>,
    /// Each group has the index of its folder here. The root comes last.
    folders: Vec<usize>,
    groups: Vec<Group>,
}

/// Returns no groups for a problem that is only passed or failed.
pub fn plan(data: &mut Data, problem: &ProblemFile, reader: &mut Reader<'_>) -> anyhow::Result<Vec<Group>> {
    let having = |has: fn(&GroupFile) -> bool| {
        data.folders.iter().find(|folder| has(&folder.settings)).map(|folder| format!("data/{}", folder.name))
    };
    let (legacy, current) = (having(GroupFile::has_legacy_scoring), having(GroupFile::has_current_scoring));
    match (&legacy, &current) {
        (Some(legacy), Some(current)) if problem.is_scoring => bail!(
            "{} is scored as in the legacy version, and {current} as in 2025-09; keep to one",
            reader.shown(legacy)
        ),
        (_, Some(current)) if !problem.is_scoring => reader
            .stray(current, "is taken without its scores, since problem.yaml does not say `type: scoring`"),
        _ => {}
    }
    let is_legacy = legacy.is_some() || (problem.version == Version::Legacy && current.is_none());
    let mut tree = Tree::new(data, problem, reader, is_legacy);
    if is_legacy {
        tree.as_legacy()?;
    } else if problem.is_scoring {
        tree.as_current(tree.groups.len() - 1, 0.0, false)?;
    }
    let Tree { groups, data, .. } = tree;
    if !problem.is_scoring {
        data.cases
            .iter_mut()
            .for_each(|case| Arc::make_mut(&mut case.spec).checker_score = CheckerScore::PassOrFail);
    }
    for example in &mut data.examples {
        Arc::make_mut(&mut example.spec).checker_score = CheckerScore::Ignored;
    }
    let is_needed = problem.is_scoring || groups.iter().any(|group| !is_strict(group));
    ensure!(
        !is_needed || groups.iter().all(|group| group.name.len() <= 1024),
        "a group's name is longer than 1024 bytes"
    );
    Ok(if is_needed { groups } else { Vec::new() })
}

/// Returns whether one failure in a group is sure to fail it.
fn is_strict(group: &Group) -> bool {
    group.scoring != Scoring::Custom
        && !group.grading.iter().any(|grading| Grading::LENIENT_FLAGS.iter().any(|flag| grading.has(flag)))
}

impl<'a> Tree<'a> {
    fn new(data: &'a mut Data, problem: &'a ProblemFile, reader: &'a Reader<'a>, is_legacy: bool) -> Self {
        let is_group = |folder: &Folder| {
            let is_marked = !folder.is_sample && (folder.has_file || problem.version != Version::Current);
            !folder.cases.is_empty() && (is_legacy || folder.parent == Some(0) || is_marked)
        };
        let folders: Vec<usize> =
            (1..data.folders.len()).filter(|&index| is_group(&data.folders[index])).chain([0]).collect();
        let group = |&index: &usize| {
            let Folder { name, cases, parent, .. } = &data.folders[index];
            let mut outer = std::iter::successors(*parent, |&outer| data.folders[outer].parent);
            let parent = outer.find_map(|outer| folders.iter().position(|&other| other == outer));
            Group {
                name: if name.is_empty() { "data".to_owned() } else { name.clone() },
                members: cases.clone().map(CaseId).collect(),
                size: cases.len(),
                grading: Some(Grading { parent, ..Grading::default() }),
                ..Group::default()
            }
        };
        let groups = folders.iter().map(group).collect();
        Self { data, problem, reader, folders, groups }
    }

    fn folder(&self, group: usize) -> &Folder {
        &self.data.folders[self.folders[group]]
    }

    fn fault<T>(&self, group: usize, cause: &str) -> anyhow::Result<T> {
        bail!(
            "{}: {cause}",
            self.reader.shown(format!("data/{}", self.folder(group).name).trim_end_matches('/'))
        )
    }

    fn inner(&self, group: usize) -> Vec<usize> {
        (0..self.groups.len()).filter(|&other| self.groups[other].parent() == Some(group)).collect()
    }

    /// Lists a group's cases that are in none of its inner groups.
    fn own_cases(&self, group: usize) -> Vec<usize> {
        let inner = self.inner(group);
        self.folder(group)
            .cases
            .clone()
            .filter(|case| inner.iter().all(|&other| !self.folder(other).cases.contains(case)))
            .collect()
    }

    fn as_legacy(&mut self) -> anyhow::Result<()> {
        for index in 0..self.groups.len() {
            let file = self.folder(index).settings.clone();
            let grading = Grading {
                parent: self.groups[index].parent(),
                accept: file.accept_score.map_or(1.0, |score| score.0),
                reject: file.reject_score.map_or(0.0, |score| score.0),
                stops: file.on_reject != Some(OnReject::Continue),
                must_be_accepted: self.problem.is_scoring && self.groups[index].is_root(),
                flags: file.grader_flags.unwrap_or_default().0,
                range: file
                    .range
                    .map_or([None; 2], |range| range.0.map(|end| Some(end).filter(|end| end.is_finite()))),
            };
            self.groups[index].scoring = if file.grading == Some(GraderKind::Custom) {
                Scoring::Custom
            } else {
                let known = POINTS
                    .iter()
                    .map(|(name, _)| *name)
                    .chain(Grading::STRICT_FLAGS)
                    .chain(Grading::LENIENT_FLAGS);
                if let Some(flag) = grading.flags.iter().find(|flag| known.clone().all(|name| name != *flag))
                {
                    let fix = did_you_mean(flag, known);
                    return self
                        .fault(index, &format!("`{flag}` is not a flag of the default grader; {fix}"));
                }
                grading.last_of(&POINTS).unwrap_or(Scoring::Sum)
            };
            self.groups[index].grading = Some(grading);
        }
        // A group's folder comes before those inside it.
        for index in (0..self.groups.len() - 1).rev().chain([self.groups.len() - 1]) {
            self.groups[index].points = self.best_of(index);
            let score = if self.problem.gives_scores {
                CheckerScore::Unbounded { is_required: false }
            } else {
                CheckerScore::PassOrFail
            };
            let ends = self.ended_by_a_failure_in(index);
            for case in self.own_cases(index) {
                let spec = Arc::make_mut(&mut self.data.cases[case].spec);
                (spec.checker_score, spec.ends) = (score, ends.clone());
            }
        }
        Ok(())
    }

    /// Returns what passing every case of a group earns, or the top of its range if that is less or unknown.
    fn best_of(&self, index: usize) -> f64 {
        let (group, cases) = (&self.groups[index], self.own_cases(index).len());
        let Some(grading) = group.grading.as_ref().filter(|_| !self.problem.is_minimizing()) else {
            return f64::INFINITY;
        };
        let is_open = self.problem.gives_scores && self.problem.needs_validator;
        let of_cases = std::iter::repeat_n(if is_open { f64::INFINITY } else { grading.accept }, cases);
        let mut parts: Vec<f64> =
            of_cases.chain(self.inner(index).into_iter().map(|inner| self.groups[inner].points)).collect();
        if group.is_root() && grading.has("ignore_sample") {
            parts.drain(..parts.len() - 1);
        }
        let (count, parts) = (parts.len() as f64, parts.into_iter());
        let earned = match group.scoring {
            Scoring::Sum => parts.sum(),
            Scoring::Mean => parts.sum::<f64>() / count,
            Scoring::Min => parts.fold(f64::INFINITY, f64::min),
            Scoring::Max => parts.fold(f64::MIN, f64::max),
            Scoring::All | Scoring::Custom => f64::INFINITY,
        };
        // A range may only be inherited, and then says nothing of this group.
        earned.min(grading.range[1].unwrap_or(f64::INFINITY))
    }

    /// Returns the prefix of the cases that do not count after one of this group's own has failed.
    fn ended_by_a_failure_in(&self, index: usize) -> Option<String> {
        let stops = |group: &usize| self.groups[*group].grading.as_ref().is_some_and(|grading| grading.stops);
        let outer = |&group: &usize| {
            self.groups[group].parent().filter(|_| is_strict(&self.groups[group])).filter(stops)
        };
        let outermost = std::iter::successors(Some(index).filter(stops), outer).last()?;
        Some(format!("{}/", self.folder(outermost).name).trim_start_matches('/').to_owned())
    }

    /// `share` is the most that the group can earn unless it says otherwise. In `all_or_nothing`, only passing counts.
    fn as_current(&mut self, index: usize, share: f64, all_or_nothing: bool) -> anyhow::Result<()> {
        let folder = self.folder(index);
        let (file, is_sample, is_root) = (folder.settings.clone(), folder.is_sample, folder.parent.is_none());
        let is_secret = folder.parent == Some(0) && !is_sample;
        if (is_sample || is_root)
            && (file.max_score().is_some_and(|most| most > 0.0) || !file.required().is_empty())
        {
            return self
                .fault(index, "only data/secret and its groups can have a `max_score` or a `require_pass`");
        }
        let most =
            if is_sample { 0.0 } else { file.max_score().unwrap_or(if is_secret { 100.0 } else { share }) };
        let scoring = file.aggregation().filter(|_| !is_root && !is_sample);
        let scoring = scoring.unwrap_or(if is_secret || is_root { Scoring::Sum } else { Scoring::All });
        if scoring == Scoring::All && most.is_infinite() {
            return self.fault(index, "a group that is passed or failed needs a `max_score`");
        }
        let (inner, cases) = (self.inner(index), self.own_cases(index));
        let given: Vec<f64> =
            inner.iter().filter_map(|&group| self.folder(group).settings.max_score()).collect();
        let all_or_nothing = all_or_nothing || scoring == Scoring::All;
        if self.problem.version == Version::Current && !is_root && !all_or_nothing {
            if !inner.is_empty() && !cases.is_empty() {
                return self.fault(index,
                    "it holds both groups and cases; give each folder a test_group.yaml, and move the rest into one",
                );
            } else if let Some(&group) = inner
                .iter()
                .find(|&&group| most.is_finite() && self.folder(group).settings.max_score().is_none())
            {
                return self.fault(group, "it needs a `max_score`, since the group around it has one");
            }
        }
        let share = match scoring {
            Scoring::Sum if most.is_finite() => {
                (most - given.iter().sum::<f64>()).max(0.0)
                    / (cases.len() + inner.len() - given.len()).max(1) as f64
            }
            Scoring::All => 0.0,
            _ => most,
        };
        for case in cases {
            Arc::make_mut(&mut self.data.cases[case].spec).checker_score = match share {
                _ if is_sample => CheckerScore::Ignored,
                _ if all_or_nothing => CheckerScore::PassOrFail,
                f64::INFINITY => CheckerScore::Unbounded { is_required: true },
                _ => CheckerScore::UpTo(share),
            };
        }
        for &group in &inner {
            self.as_current(group, share, all_or_nothing)?;
        }
        let requires =
            file.required().iter().map(|name| self.required(index, name)).collect::<Result<Vec<_>, _>>()?;
        let mut requires = requires.concat();
        requires.sort_unstable();
        requires.dedup();
        let points = if is_root { inner.iter().map(|&group| self.groups[group].points).sum() } else { most };
        let grading = Grading {
            parent: self.groups[index].parent(),
            accept: if share.is_finite() { share } else { 0.0 },
            flags: vec!["first_error".to_owned()],
            range: [None, Some(most).filter(|most| most.is_finite() && !is_root)],
            ..Grading::default()
        };
        let group = &mut self.groups[index];
        *group = Group { points, scoring, requires, grading: Some(grading), ..std::mem::take(group) };
        Ok(())
    }

    /// Lists the group of this name, and all that it requires in turn.
    fn required(&self, index: usize, name: &str) -> anyhow::Result<Vec<usize>> {
        let earlier =
            || (0..index).filter(|&other| self.folder(other).cases.end <= self.folder(index).cases.start);
        let is_named =
            |&other: &usize| [name.to_owned(), format!("secret/{name}")].contains(&self.groups[other].name);
        match earlier().find(is_named) {
            Some(other) => Ok([&self.groups[other].requires[..], &[other]].concat()),
            // A package need have no samples.
            None if name == "sample" => Ok(Vec::new()),
            None => {
                let fix = did_you_mean(name, earlier().map(|other| &*self.groups[other].name));
                self.fault(index, &format!("`require_pass` names `{name}`, which is no earlier group; {fix}"))
            }
        }
    }
}
