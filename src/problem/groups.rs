//! Groups as the settings define them, and which cases each one holds.

use std::collections::BTreeSet;

use anyhow::Context;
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
        let direct = rules
            .iter()
            .map(|rule| directly_required(rule, &rules).with_context(|| format!("[groups.{}]", rule.name)));
        let direct: Vec<Vec<usize>> = direct.collect::<anyhow::Result<_>>()?;
        let required = |(index, rule): (usize, &GroupRule)| {
            all_required(index, &direct).with_context(|| {
                format!(
                    "[groups.{}]: it requires itself, directly or through other groups; break the circle",
                    rule.name
                )
            })
        };
        let requirements: Vec<Vec<usize>> =
            rules.iter().enumerate().map(required).collect::<anyhow::Result<_>>()?;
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

fn directly_required(rule: &GroupRule, rules: &[GroupRule]) -> anyhow::Result<Vec<usize>> {
    let index_of = |name: &String| {
        let names = rules.iter().map(|other| other.name.as_str());
        let index = names.clone().position(|other| other == name);
        index.with_context(|| {
            format!("it requires `{name}`, which is not a group; {}", did_you_mean(name, names))
        })
    };
    rule.requires.iter().map(index_of).collect()
}

/// Lists the groups that one requires, directly or not, or returns `None` if it is among them.
pub fn all_required(group: usize, direct: &[Vec<usize>]) -> Option<Vec<usize>> {
    let (mut found, mut pending) = (BTreeSet::new(), direct[group].clone());
    while let Some(other) = pending.pop() {
        if found.insert(other) {
            pending.extend(&direct[other]);
        }
    }
    (!found.contains(&group)).then(|| found.into_iter().collect())
}
