//! Orders a part's dials so that it falls apart again and again as they are set.
//!
//! Two dials are neighbours if they share a spot. The dials are taken away one by one, and the neighbours
//! of each become neighbours of one another. The first of them to go next is its parent. Once the dials
//! above one are set, the branches below it share no spot. Taking the dial that adds the fewest new
//! neighbours ("minimum fill") keeps the tree shallow and the contexts small.

use std::collections::BTreeSet;

use super::puzzle::Part;
use crate::model::{Budget, SolveError};

/// Children come before their parents, so the last dial is the root.
pub struct Tree {
    pub children: Vec<Vec<usize>>,
    /// The dials above each one on which its branch depends, in order.
    pub contexts: Vec<Vec<usize>>,
}

impl Tree {
    /// Gives the part back with its dials in the tree's order.
    pub fn arrange(mut part: Part, budget: &mut Budget<'_>) -> Result<(Part, Self), SolveError> {
        let mut graph = Graph::of(&part, budget)?;
        let order = graph.take_apart(budget)?;
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &dial)| places[dial] = place);
        part.dials = order.iter().map(|&dial| part.dials[dial]).collect();
        for spot in &mut part.spots {
            spot.watchers.iter_mut().for_each(|watcher| watcher.dial = places[watcher.dial]);
            spot.watchers.sort_unstable();
        }
        let mut tree = Self { children: vec![Vec::new(); order.len()], contexts: Vec::new() };
        for (place, &dial) in order.iter().enumerate() {
            let mut context: Vec<_> = graph.neighbours[dial].iter().map(|&other| places[other]).collect();
            context.sort_unstable();
            context.first().into_iter().for_each(|&parent| tree.children[parent].push(place));
            tree.contexts.push(context);
        }
        let mut depths = Vec::new();
        for children in &tree.children {
            depths.push(1 + children.iter().map(|&child| depths[child]).max().unwrap_or(0));
        }
        budget.recurse(depths.pop().unwrap_or(0))?;
        Ok((part, tree))
    }
}

struct Graph {
    neighbours: Vec<Vec<usize>>,
    /// Scratch space, all false between calls.
    is_marked: Vec<bool>,
}

impl Graph {
    fn of(part: &Part, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        let count = part.dials.len();
        let mut graph = Self { neighbours: vec![Vec::new(); count], is_marked: vec![false; count] };
        for spot in &part.spots {
            graph.join(&spot.watchers.iter().map(|watcher| watcher.dial).collect::<Vec<_>>(), budget)?;
        }
        Ok(graph)
    }

    /// Gives the order. Each dial is left with the neighbours that it had when it went.
    fn take_apart(&mut self, budget: &mut Budget<'_>) -> Result<Vec<usize>, SolveError> {
        let mut fills: Vec<_> =
            (0..self.neighbours.len()).map(|dial| self.fill(dial, budget)).collect::<Result<_, _>>()?;
        let mut queue: BTreeSet<_> = fills.iter().copied().zip(0..).collect();
        let mut order = Vec::new();
        while let Some((_, dial)) = queue.pop_first() {
            let others = self.neighbours[dial].clone();
            others.iter().for_each(|&other| self.neighbours[other].retain(|&near| near != dial));
            self.join(&others, budget)?;
            for other in others {
                queue.remove(&(fills[other], other));
                fills[other] = self.fill(other, budget)?;
                queue.insert((fills[other], other));
            }
            order.push(dial);
        }
        Ok(order)
    }

    /// Makes these dials neighbours of one another.
    fn join(&mut self, dials: &[usize], budget: &mut Budget<'_>) -> Result<(), SolveError> {
        for &dial in dials {
            let (known, is_marked) = (&mut self.neighbours[dial], &mut self.is_marked);
            let before = known.len();
            known.iter().for_each(|&other| is_marked[other] = true);
            known.extend(dials.iter().filter(|&&other| other != dial && !is_marked[other]));
            known.iter().for_each(|&other| is_marked[other] = false);
            budget.spend(3 * known.len())?;
            budget.reserve(3 * size_of::<usize>() * (known.len() - before))?;
        }
        Ok(())
    }

    /// How many pairs of its neighbours are not yet neighbours, and then how many it has.
    fn fill(&mut self, dial: usize, budget: &mut Budget<'_>) -> Result<(usize, usize), SolveError> {
        let others = &self.neighbours[dial];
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
