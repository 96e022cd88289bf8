//! Orders a part's variables so that it falls apart again and again as they are set.
//!
//! Two variables are neighbours if they share a spot. The variables are taken away one by one, and the neighbours
//! of each become neighbours of one another. The first of them to go next is its parent. Once the variables
//! above one are set, the branches below it share no spot. Taking the variable that adds the fewest new
//! neighbours ("minimum fill") keeps the tree shallow and the contexts small.

use std::collections::BTreeSet;

use super::puzzle::Part;
use crate::model::{Budget, SolveError};

/// Children come before their parents, so the last variable is the root.
pub struct Tree {
    pub children: Vec<Vec<usize>>,
    /// Each variable's context lists, in order, the variables above it on which its branch depends.
    pub contexts: Vec<Vec<usize>>,
}

impl Tree {
    /// Builds the tree, and renumbers the part's variables in its order.
    pub fn arrange(part: &mut Part, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        let mut graph = Graph::of(part, budget)?;
        let order = graph.eliminate(budget)?;
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &var)| places[var] = place);
        part.vars = order.iter().map(|&var| part.vars[var]).collect();
        for spot in &mut part.spots {
            spot.watchers.iter_mut().for_each(|watcher| watcher.var = places[watcher.var]);
            spot.watchers.sort_unstable();
        }
        let mut tree = Self { children: vec![Vec::new(); order.len()], contexts: Vec::new() };
        for (place, &var) in order.iter().enumerate() {
            let mut context: Vec<_> = graph.neighbours[var].iter().map(|&other| places[other]).collect();
            context.sort_unstable();
            context.first().into_iter().for_each(|&parent| tree.children[parent].push(place));
            tree.contexts.push(context);
        }
        let mut depths = Vec::new();
        for children in &tree.children {
            depths.push(1 + children.iter().map(|&child| depths[child]).max().unwrap_or(0));
        }
        budget.recurse(depths.pop().unwrap_or(0))?;
        Ok(tree)
    }
}

struct Graph {
    neighbours: Vec<Vec<usize>>,
    /// This scratch space is all false between calls.
    is_marked: Vec<bool>,
}

impl Graph {
    fn of(part: &Part, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        let count = part.vars.len();
        let mut graph = Self { neighbours: vec![Vec::new(); count], is_marked: vec![false; count] };
        for spot in &part.spots {
            graph.join(&spot.vars(), budget)?;
        }
        Ok(graph)
    }

    /// Returns the elimination order. Each variable keeps the neighbours that it had when it was eliminated.
    fn eliminate(&mut self, budget: &mut Budget<'_>) -> Result<Vec<usize>, SolveError> {
        let mut fills: Vec<_> =
            (0..self.neighbours.len()).map(|var| self.fill(var, budget)).collect::<Result<_, _>>()?;
        let mut queue: BTreeSet<_> = fills.iter().copied().zip(0..).collect();
        let mut order = Vec::new();
        while let Some((_, var)) = queue.pop_first() {
            let others = self.neighbours[var].clone();
            others.iter().for_each(|&other| self.neighbours[other].retain(|&near| near != var));
            self.join(&others, budget)?;
            for other in others {
                queue.remove(&(fills[other], other));
                fills[other] = self.fill(other, budget)?;
                queue.insert((fills[other], other));
            }
            order.push(var);
        }
        Ok(order)
    }

    /// Makes these variables neighbours of one another.
    fn join(&mut self, vars: &[usize], budget: &mut Budget<'_>) -> Result<(), SolveError> {
        for &var in vars {
            let (known, is_marked) = (&mut self.neighbours[var], &mut self.is_marked);
            let before = known.len();
            known.iter().for_each(|&other| is_marked[other] = true);
            known.extend(vars.iter().filter(|&&other| other != var && !is_marked[other]));
            known.iter().for_each(|&other| is_marked[other] = false);
            budget.spend(3 * known.len())?;
            budget.reserve(3 * size_of::<usize>() * (known.len() - before))?;
        }
        Ok(())
    }

    /// Returns a sort key: how many pairs of the variable's neighbours are not yet joined, then how many it has.
    fn fill(&mut self, var: usize, budget: &mut Budget<'_>) -> Result<(usize, usize), SolveError> {
        let others = &self.neighbours[var];
        others.iter().for_each(|&other| self.is_marked[other] = true);
        let mut missing = 0;
        for near in others.iter().map(|&other| &self.neighbours[other]) {
            budget.spend(near.len())?;
            missing += others.len() - 1 - near.iter().filter(|&&near| self.is_marked[near]).count();
        }
        others.iter().for_each(|&other| self.is_marked[other] = false);
        Ok((missing / 2, others.len()))
    }
}
