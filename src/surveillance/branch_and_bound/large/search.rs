//! Sets the dials from the root of the tree down, solving each dial's branches apart.
//!
//! No entry of a table is negative, so what has been paid on the way down bounds the whole plan. The
//! search asks first for a plan that costs no more than the bound, and then for one more blind cell at
//! a time, so it never goes where only a poor plan lies.

use std::collections::HashMap;

use super::clusters::Clusters;
use super::puzzle::Part;
use super::table::Cost;
use super::tree::Tree;
use crate::model::{Budget, SolveError};

const MAX_REMEMBERED: usize = 1 << 20;

/// Gives each dial's turn in a best plan, unless that takes more steps than `patience`. `at_least` is the
/// fewest blind cells that are not ruled out, and rises as more are.
pub fn best(
    part: &Part,
    tree: &Tree,
    clusters: &Clusters<'_>,
    at_least: &mut usize,
    patience: usize,
    budget: &mut Budget<'_>,
) -> Result<Option<Vec<u8>>, SolveError> {
    let mut is_settled = Vec::new();
    for (dial, children) in tree.children.iter().enumerate() {
        is_settled.push(clusters.is_whole(dial) && children.iter().all(|&child| is_settled[child]));
    }
    let turns = vec![0; part.dials.len()];
    let mut search =
        Search { part, tree, clusters, is_settled, turns, known: HashMap::new(), patience, budget };
    match search.deepen(at_least) {
        Ok(()) => Ok(Some(search.turns)),
        Err(Halt::Impatient) => Ok(None),
        Err(Halt::SolveError(unsolved)) => Err(unsolved),
    }
}

enum Halt {
    Impatient,
    SolveError(SolveError),
}

/// The least cost of a branch and the turn of its top dial that gives it, or without a turn, a cost that it has at least.
#[derive(Clone, Copy, Default)]
struct Outcome {
    cost: Cost,
    turn: Option<u8>,
}

struct Search<'a, 'b> {
    part: &'a Part,
    tree: &'a Tree,
    clusters: &'a Clusters<'a>,
    /// The branches whose bound is exact, so that their best plans cost nothing more.
    is_settled: Vec<bool>,
    turns: Vec<u8>,
    /// By a dial and the turns of its context.
    known: HashMap<(usize, u64), Outcome>,
    patience: usize,
    budget: &'a mut Budget<'b>,
}

impl Search<'_, '_> {
    fn deepen(&mut self, at_least: &mut usize) -> Result<(), Halt> {
        let (&Clusters { floor, scale, .. }, root) = (self.clusters, self.turns.len() - 1);
        let mut outcome = Outcome::default();
        while outcome.turn.is_none() {
            *at_least = (*at_least).max((floor + outcome.cost).div_ceil(scale) as usize);
            outcome = self.solve(root, *at_least as Cost * scale - floor)?;
        }
        self.patience = usize::MAX;
        let mut allowed = outcome.cost;
        for dial in (0..=root).rev() {
            let turn = self.solve(dial, allowed)?.turn.unwrap_or_default();
            self.turns[dial] = turn;
            allowed -= self.costs(dial)[usize::from(turn)];
        }
        Ok(())
    }

    /// The outcome has a turn if the branch can be set for no more than `allowed`, and else a cost above that.
    fn solve(&mut self, dial: usize, mut allowed: Cost) -> Result<Outcome, Halt> {
        let key = self.key(dial);
        let known = key.and_then(|key| self.known.get(&key).copied()).unwrap_or_default();
        if known.cost > allowed {
            return Ok(Outcome { turn: None, ..known });
        } else if known.turn.is_some() {
            return Ok(known);
        }
        self.spend(64 + 16 * self.clusters.of_dial[dial].len() + 4 * self.clusters.loose[dial].len())?;
        let costs = self.costs(dial);
        let mut order = [0, 1, 2, 3];
        let order = &mut order[..self.part.dials[dial].count.into()];
        order.sort_unstable_by_key(|&turn| costs[usize::from(turn)]);
        let mut best = Outcome { cost: Cost::MAX, turn: None };
        for &turn in &*order {
            self.turns[dial] = turn;
            let mut cost = costs[usize::from(turn)];
            for &child in &self.tree.children[dial] {
                if cost <= allowed && !self.is_settled[child] {
                    cost += self.solve(child, allowed - cost)?.cost;
                }
            }
            if cost <= allowed {
                best = Outcome { cost, turn: Some(turn) };
                // Two plans for one branch differ by whole cells.
                let Some(better) =
                    cost.checked_sub(self.clusters.scale).filter(|&better| better >= known.cost)
                else {
                    break;
                };
                allowed = better;
            } else if best.turn.is_none() {
                best.cost = best.cost.min(cost);
            }
        }
        if let Some(key) = key.filter(|_| self.known.len() < MAX_REMEMBERED) {
            self.budget.reserve(64).map_err(Halt::SolveError)?;
            self.known.insert(key, best);
        }
        Ok(best)
    }

    /// What each turn adds, with the dials above as they are set.
    fn costs(&self, dial: usize) -> [Cost; 4] {
        let mut costs = [0; 4];
        for table in &self.clusters.tables[self.clusters.of_dial[dial].clone()] {
            costs
                .iter_mut()
                .zip(table.row(&self.turns, &self.part.dials))
                .for_each(|(cost, more)| *cost += more);
        }
        for spot in &self.clusters.loose[dial] {
            if !spot.watchers[1..].iter().any(|watcher| watcher.sees(self.turns[watcher.dial])) {
                let blind = (0..4).filter(|&turn| !spot.watchers[0].sees(turn));
                blind.for_each(|turn| costs[usize::from(turn)] += spot.cells * self.clusters.scale);
            }
        }
        costs
    }

    /// A branch comes up again only if its context has forgotten a dial of its parent's.
    fn key(&self, dial: usize) -> Option<(usize, u64)> {
        let context = &self.tree.contexts[dial];
        let recurs = context.first().is_some_and(|&parent| context.len() <= self.tree.contexts[parent].len());
        (recurs && context.len() <= 32)
            .then(|| (dial, context.iter().fold(0, |key, &above| key << 2 | u64::from(self.turns[above]))))
    }

    fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.patience = self.patience.checked_sub(steps).ok_or(Halt::Impatient)?;
        self.budget.spend(steps).map_err(Halt::SolveError)
    }
}
