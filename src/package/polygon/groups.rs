//! The groups that earn points. A problem without points has none, whatever groups it has for its validators.

use std::collections::BTreeMap;

use super::testsets::Test;
use super::xml::Element;
use crate::model::{CaseId, Grading, Group, Scoring};
use crate::package::draft;
use crate::problem::all_required;

const MAX_GROUPS: usize = 1000;
/// The tests that are in no group make one of this name.
const UNGROUPED: &str = "tests";

pub fn read(testset: &Element<'_>, tests: &[Test<'_>]) -> anyhow::Result<Vec<Group>> {
    if tests[0].is_open {
        return Ok(vec![unbounded(tests.iter().filter(|test| test.is_main).count())]);
    }
    let (mut names, mut members) = (Vec::new(), BTreeMap::<&str, Vec<CaseId>>::new());
    for (id, test) in CaseId::all(tests.len()).zip(tests).filter(|(_, test)| test.is_main) {
        let name = test.group.unwrap_or(UNGROUPED);
        names.extend((!members.contains_key(name)).then_some(name));
        members.entry(name).or_default().push(id);
    }
    if names.len() > MAX_GROUPS {
        return Err(testset.mistake(format!("the testset has more than {MAX_GROUPS} groups")));
    }
    let elements = testset.all("groups/group");
    let element_of = |name: &str| elements.iter().copied().find(|element| element.get("name") == Some(name));
    let mut direct = Vec::new();
    for element in names.iter().map(|name| element_of(name)) {
        let mut required = Vec::new();
        for dependency in element.iter().flat_map(|element| element.all("dependencies/dependency")) {
            let name = dependency.required("group")?;
            match names.iter().position(|&known| known == name) {
                Some(index) => required.push(index),
                // A group without tests cannot fail.
                None if element_of(name).is_some() => {}
                None => return Err(dependency.mistake(format!("there is no group `{name:.100}`"))),
            }
        }
        direct.push(required);
    }
    let mut groups = Vec::new();
    for (index, &name) in names.iter().enumerate() {
        let element = element_of(name);
        let circle = || {
            element
                .unwrap_or(testset)
                .mistake("the group depends on itself, directly or through others; break the circle")
        };
        let requires = all_required(index, &direct).ok_or_else(circle)?;
        groups.push(Group { name: name.to_owned(), requires, ..scored(element, &members[name], tests)? });
    }
    Ok(if groups.iter().any(|group| group.points > 0.0) { groups } else { Vec::new() })
}

/// Adds up the checker's points on the first cases.
fn unbounded(size: usize) -> Group {
    let grading = Grading { accept: 0.0, flags: vec!["first_error".to_owned()], ..Grading::default() };
    Group {
        name: UNGROUPED.to_owned(),
        points: f64::INFINITY,
        scoring: Scoring::Sum,
        members: CaseId::all(size).collect(),
        size,
        grading: Some(grading),
        ..Group::default()
    }
}

fn scored(element: Option<&Element<'_>>, members: &[CaseId], tests: &[Test<'_>]) -> anyhow::Result<Group> {
    let (own, size) = (members.iter().map(|id| &tests[id.0]), members.len());
    let points: f64 = own.clone().map(|test| test.points).sum();
    let group = Group { points, members: members.into(), size, ..Group::default() };
    match element.and_then(|element| Some((element, element.get("points-policy")?))) {
        Some((element, "complete-group")) => {
            let stated =
                element.get("points").map(|text| element.check(draft::points(element.number(text)?)));
            Ok(Group { scoring: Scoring::All, points: stated.transpose()?.unwrap_or(points), ..group })
        }
        None | Some((_, "each-test")) => {
            let are_equal = own.clone().all(|test| test.points == tests[members[0].0].points);
            let weights = own
                .filter(|_| !are_equal)
                .map(|test| (test.name.clone(), test.points * size as f64 / points));
            Ok(Group { scoring: Scoring::Sum, weights: weights.collect(), ..group })
        }
        Some((element, other)) => {
            Err(element.mistake(format!("`{other:.40}` is neither complete-group nor each-test")))
        }
    }
}
