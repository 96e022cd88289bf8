//! Groups as the settings define them, and which cases each one holds.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};

use super::Filter;
use crate::model::{Case, Group, Scoring, SharedSort, did_you_mean};

#[derive(Clone)]
pub struct GroupRule {
    pub name: String,
    pub cases: Filter,
    pub points: f64,
    pub scoring: Scoring,
    pub hidden: bool,
    pub requires: Vec<String>,
}

/// In natural order, each with every group that it requires, directly or not.
#[derive(Clone, Default)]
pub struct GroupRules(Vec<(GroupRule, Vec<usize>)>);

impl GroupRules {
    pub fn new(mut rules: Vec<GroupRule>) -> anyhow::Result<Self> {
        rules.order_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        let required = |rule| all_required(rule, &rules).with_context(|| format!("[groups.{}]", rule.name));
        let requirements: Vec<Vec<usize>> = rules.iter().map(required).collect::<anyhow::Result<_>>()?;
        Ok(Self(rules.into_iter().zip(requirements).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Matches the whole suite, whatever is selected. Also gives the names of the cases in no group.
    pub(super) fn resolve<'a>(
        &self,
        cases: &'a [Case],
        selected: &[bool],
    ) -> anyhow::Result<(Vec<Group>, Vec<&'a str>)> {
        let mut is_grouped = vec![self.0.is_empty(); cases.len()];
        let mut groups = Vec::new();
        for (rule, requires) in &self.0 {
            let held = rule.cases.select(cases).with_context(|| format!("[groups.{}]", rule.name))?;
            is_grouped.iter_mut().zip(&held).for_each(|(is_grouped, is_held)| *is_grouped |= is_held);
            let among_selected = held.iter().zip(selected).filter(|(_, is_selected)| **is_selected);
            groups.push(Group {
                name: rule.name.clone(),
                points: rule.points,
                scoring: rule.scoring,
                hidden: rule.hidden,
                requires: requires.clone(),
                members: among_selected
                    .enumerate()
                    .filter_map(|(index, (is_held, _))| is_held.then_some(index))
                    .collect(),
                size: held.iter().filter(|&&is_held| is_held).count(),
                grading: None,
            });
        }
        let ungrouped = cases.iter().zip(is_grouped).filter(|(_, is_grouped)| !is_grouped);
        Ok((groups, ungrouped.map(|(case, _)| &*case.name).collect()))
    }
}

fn all_required(rule: &GroupRule, rules: &[GroupRule]) -> anyhow::Result<Vec<usize>> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(&rule.requires));
    while let Some(name) = pending.pop() {
        ensure!(*name != rule.name, "it requires itself, directly or through other groups; break the circle");
        let index = rules.iter().position(|other| other.name == *name);
        let names = rules.iter().map(|other| other.name.as_str());
        let index = index.with_context(|| {
            format!("it requires `{name}`, which is not a group; {}", did_you_mean(name, names))
        })?;
        if found.insert(index) {
            pending.extend(&rules[index].requires);
        }
    }
    Ok(found.into_iter().collect())
}
