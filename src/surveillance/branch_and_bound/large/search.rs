//! Sets the variables from the root of the tree down, solving each variable's branches apart.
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

const MAX_MEMO_ENTRIES: usize = 1 << 20;

/// Returns each variable's turn in a best plan, unless that takes more than `steps_left`. `at_least` is the fewest
/// blind cells that are not ruled out, and rises as more are.
pub fn best(
    part: &Part,
    tree: &Tree,
    clusters: &Clusters<'_>,
    at_least: &mut usize,
    steps_left: usize,
    budget: &mut Budget<'_>,
) -> Result<Option<Vec<u8>>, SolveError> {
    let mut is_settled = Vec::new();
    for (var, children) in tree.children.iter().enumerate() {
        is_settled.push(clusters.is_whole(var) && children.iter().all(|&child| is_settled[child]));
    }
    let turns = vec![0; part.vars.len()];
    let mut search =
        Search { part, tree, clusters, is_settled, turns, memo: HashMap::new(), steps_left, budget };
    match search.deepen(at_least) {
        Ok(()) => Ok(Some(search.turns)),
        Err(Halt::OutOfSteps) => Ok(None),
        Err(Halt::SolveError(error)) => Err(error),
    }
}

enum Halt {
    OutOfSteps,
    SolveError(SolveError),
}

/// An outcome is a branch's least cost and the top variable's turn for it or, without a turn, a lower bound.
#[derive(Clone, Copy, Default)]
struct Outcome {
    cost: Cost,
    turn: Option<u8>,
}

struct Search<'a, 'b> {
    part: &'a Part,
    tree: &'a Tree,
    clusters: &'a Clusters<'a>,
    /// A branch is settled if its bound is exact, so that its best plan costs nothing more.
    is_settled: Vec<bool>,
    turns: Vec<u8>,
    /// The key is a variable and the turns of its context.
    memo: HashMap<(usize, u64), Outcome>,
    steps_left: usize,
    budget: &'a mut Budget<'b>,
}

impl Search<'_, '_> {
    fn deepen(&mut self, at_least: &mut usize) -> Result<(), Halt> {
        let &Clusters { floor, scale, .. } = self.clusters;
        let root = self.turns.len() - 1;
        let mut outcome = Outcome::default();
        while outcome.turn.is_none() {
            *at_least = (*at_least).max((floor + outcome.cost).div_ceil(scale) as usize);
            outcome = self.solve(root, *at_least as Cost * scale - floor)?;
        }
        self.steps_left = usize::MAX;
        let mut allowed = outcome.cost;
        for var in (0..=root).rev() {
            let turn = self.solve(var, allowed)?.turn.unwrap_or_default();
            self.turns[var] = turn;
            allowed -= self.costs(var)[usize::from(turn)];
        }
        Ok(())
    }

    /// Returns an outcome with a turn if the branch can be set for at most `allowed`, and else a cost above that.
    fn solve(&mut self, var: usize, mut allowed: Cost) -> Result<Outcome, Halt> {
        let key = self.key(var);
        let known = key.and_then(|key| self.memo.get(&key).copied()).unwrap_or_default();
        if known.cost > allowed {
            return Ok(Outcome { turn: None, ..known });
        } else if known.turn.is_some() {
            return Ok(known);
        }
        self.spend(64 + 16 * self.clusters.of_var[var].len() + 4 * self.clusters.loose[var].len())?;
        let costs = self.costs(var);
        let mut order = [0, 1, 2, 3];
        let order = &mut order[..self.part.vars[var].count.into()];
        order.sort_unstable_by_key(|&turn| costs[usize::from(turn)]);
        let mut best = Outcome { cost: Cost::MAX, turn: None };
        for &turn in &*order {
            self.turns[var] = turn;
            let mut cost = costs[usize::from(turn)];
            for &child in &self.tree.children[var] {
                if cost <= allowed && !self.is_settled[child] {
                    cost += self.solve(child, allowed - cost)?.cost;
                }
            }
            if cost <= allowed {
                best = Outcome { cost, turn: Some(turn) };
                // Two plans for one branch differ by whole cells.
                let better = cost.checked_sub(self.clusters.scale);
                let Some(better) = better.filter(|&better| better >= known.cost) else { break };
                allowed = better;
            } else if best.turn.is_none() {
                best.cost = best.cost.min(cost);
            }
        }
        if let Some(key) = key.filter(|_| self.memo.len() < MAX_MEMO_ENTRIES) {
            self.budget.reserve(64).map_err(Halt::SolveError)?;
            self.memo.insert(key, best);
        }
        Ok(best)
    }

    /// Returns the cost that each turn adds, with the variables above as they are set.
    fn costs(&self, var: usize) -> [Cost; 4] {
        let mut costs = [0; 4];
        for table in &self.clusters.tables[self.clusters.of_var[var].clone()] {
            let row = table.row(&self.turns, &self.part.vars);
            costs.iter_mut().zip(row).for_each(|(cost, more)| *cost += more);
        }
        for spot in &self.clusters.loose[var] {
            if !spot.watchers[1..].iter().any(|watcher| watcher.sees(self.turns[watcher.var])) {
                let blind = (0..4).filter(|&turn| !spot.watchers[0].sees(turn));
                blind.for_each(|turn| costs[usize::from(turn)] += spot.cells * self.clusters.scale);
            }
        }
        costs
    }

    /// Returns the memo key of a branch that can recur, which needs its context to drop a variable of its parent's.
    fn key(&self, var: usize) -> Option<(usize, u64)> {
        let context = &self.tree.contexts[var];
        let recurs = context.first().is_some_and(|&parent| context.len() <= self.tree.contexts[parent].len());
        (recurs && context.len() <= 32)
            .then(|| (var, context.iter().fold(0, |key, &above| key << 2 | u64::from(self.turns[above]))))
    }

    fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Halt::OutOfSteps)?;
        self.budget.spend(steps).map_err(Halt::SolveError)
    }
}
