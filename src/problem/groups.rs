//! Groups as the settings define them, and which cases each one holds.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{Case, CaseId, Filter, Group, Scoring, SharedSort, did_you_mean};

#[derive(Clone, Serialize, Deserialize)]
pub struct GroupRule {
    pub name: String,
    pub cases: Filter,
    pub points: f64,
    pub scoring: Scoring,
    pub hidden: bool,
    pub requires: Vec<String>,
}

/// The rules are in natural order, each with the index of every group that it requires, directly or not.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct GroupRules(Vec<(GroupRule, Vec<usize>)>);

impl GroupRules {
    pub fn new(mut rules: Vec<GroupRule>) -> anyhow::Result<Self> {
        rules.order_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        let required = |rule| all_required(rule, &rules).with_context(|| format!("[groups.{}]", rule.name));
        let requirements: Vec<Vec<usize>> = rules.iter().map(required).collect::<anyhow::Result<_>>()?;
        Ok(Self(rules.into_iter().zip(requirements).collect()))
    }

    /// Matches the rules against the whole suite, whatever is selected.
    pub fn resolve(&self, cases: &[Case]) -> anyhow::Result<Vec<Group>> {
        let mut groups = Vec::new();
        for (rule, requires) in &self.0 {
            let held = rule.cases.select(cases).with_context(|| format!("[groups.{}]", rule.name))?;
            let members = Vec::from_iter(CaseId::all(cases.len()).filter(|&index| held[index]));
            let GroupRule { name, points, scoring, hidden, .. } = rule.clone();
            groups.push(Group {
                name,
                points,
                scoring,
                hidden,
                requires: requires.clone(),
                size: members.len(),
                members,
                ..Group::default()
            });
        }
        Ok(groups)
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
