//! What building and running a program needs to know of its suite, for a worker that gets the cases one by one.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Parts, Suite};
use crate::model::Case;
use crate::problem::Layout;

/// These facts hold of all the cases, selected or not.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    /// Some case gives or takes files.
    pub uses_files: bool,
    /// The cases' lines start the program by these names.
    pub program_names: BTreeSet<String>,
    pub has_hidden_groups: bool,
    /// The cases are unit tests that write their report to a file, and do not print it.
    pub tests_write_report: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outline {
    facts: Facts,
    layout: Layout,
    names: Vec<Arc<str>>,
    hidden: Vec<Arc<str>>,
}

impl Suite {
    pub(super) fn with_facts(self) -> Self {
        let lines = self.parts.values().filter_map(|parts| parts.spec.as_ref()?.line.as_ref());
        let facts = Facts {
            uses_files: self.parts.values().any(Parts::uses_files),
            program_names: lines.filter_map(|line| line.program_names.first().cloned()).collect(),
            has_hidden_groups: self.groups.iter().any(|group| group.hidden),
            ..self.facts
        };
        Self { facts, ..self }
    }

    /// Only unit tests and ready outputs are matched with cases by name, so the names are optional.
    pub fn outline(&self, with_names: bool) -> Outline {
        Outline {
            facts: self.facts.clone(),
            layout: self.layout.clone(),
            names: self.all_names().filter(|_| with_names).cloned().collect(),
            hidden: self.hidden_names().filter(|_| with_names).cloned().collect(),
        }
    }

    /// Makes a suite of which no case is selected.
    pub fn of_outline(Outline { facts, layout, names, hidden }: Outline) -> Self {
        let unselected = names.into_iter().map(|name| Case { name, input: None, answer: None }).collect();
        Self { facts, layout, unselected, in_hidden_groups: hidden, ..Self::default() }
    }
}
