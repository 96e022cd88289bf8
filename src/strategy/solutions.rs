//! A package's solutions as strategies.

use std::collections::BTreeMap;

use super::{Kind, Strategy};
use crate::model::Note;
use crate::problem::{Problem, Solution};
use crate::program::{Origin, missing_toolchains};

/// These are the strategies that a command chose, with a note on any that it had to leave out.
#[derive(Default)]
pub struct Chosen {
    pub strategies: Vec<Strategy>,
    pub notes: Vec<Note>,
}

impl From<Vec<Strategy>> for Chosen {
    fn from(strategies: Vec<Strategy>) -> Self {
        Self { strategies, notes: Vec::new() }
    }
}

impl Chosen {
    /// Chooses the wanted solutions whose languages are installed.
    pub fn solutions(problem: &Problem, is_wanted: impl Fn(&Solution) -> bool) -> Self {
        let (mut strategies, mut skipped) = (Vec::new(), BTreeMap::<String, Vec<&str>>::new());
        let mut missing = missing_toolchains(problem);
        for solution in problem.solutions() {
            match missing(&solution.path) {
                None => strategies.extend(is_wanted(solution).then(|| Strategy::of_solution(solution))),
                Some(cause) => skipped.entry(cause).or_default().push(&solution.name),
            }
        }
        let notes = skipped
            .iter()
            .map(|(cause, names)| Note::warning(format!("skipped {}: {cause}", names.join(", "))));
        Self { strategies, notes: notes.collect() }
    }
}

impl Strategy {
    pub fn of_solution(Solution { name, path, .. }: &Solution) -> Self {
        Self { name: name.clone(), kind: Kind::Program(Origin::at(path.clone(), None)) }
    }

    /// Finds the solution that this strategy is, by whichever path it was named.
    pub fn solution<'a>(&self, problem: &'a Problem) -> Option<&'a Solution> {
        let (path, all) = (self.origin()?.path()?, problem.solutions());
        let real = path.canonicalize().ok()?;
        let by_file = || all.iter().find(|ours| ours.path.canonicalize().is_ok_and(|ours| ours == real));
        all.iter().find(|ours| ours.path == path).or_else(by_file)
    }
}
