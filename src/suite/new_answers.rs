//! Chooses where a case's missing answer goes, so that it is named as the suite's others are.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Suite, bytes_as_path};
use crate::model::Case;
use crate::problem::Cases;

/// This many answered cases show how answers are named.
const EXAMPLES: usize = 50;

impl Suite {
    /// Returns a function that gives the path of a case's new answer, or `None` if no free name would pair with its input.
    pub fn answer_namer(&self, cases: &Cases) -> impl Fn(&Case) -> Option<PathBuf> + Sync {
        let ending = cases.list.as_ref().map_or(".out", |list| &list.answer_ending);
        let choices = move |case: &Case| match case.input.filter(|_| cases.list.is_none()) {
            Some(input) => self.layout.answers_of(self.store.inner(input)),
            None => vec![format!("{}{ending}", case.name).into_bytes()],
        };
        let style = |case: &Case| {
            choices(case)
                .iter()
                .position(|path| Some(&path[..]) == case.answer.map(|file| self.store.inner(file)))
        };
        let answered = self.all_cases().filter(|case| case.answer.is_some() && case.input.is_some());
        let styles = Vec::from_iter(answered.take(EXAMPLES).filter_map(style));
        let count = |style: &&usize| styles.iter().filter(|other| other == style).count();
        let usual = styles.iter().max_by_key(count).copied().unwrap_or(0);
        let taken: HashSet<&[u8]> = self.store.files.iter().collect();
        move |case| {
            let choices = choices(case);
            let chosen = choices.get(usual).or(choices.first()).filter(|path| !taken.contains(&path[..]))?;
            Some(self.store.path.join(bytes_as_path(chosen)))
        }
    }
}
