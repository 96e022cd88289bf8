//! Adds a part's spots up into tables of a bounded size, which between them hold its whole cost.
//!
//! Going up the tree, each variable gathers its spots, and the other variables of the tables below it. If those
//! fit in one table, the variable's best turn can be read off once the variables above are set. If they do not,
//! the variable gets several tables, which may disagree about it ("mini-buckets"). Only there is the bound
//! less than exact, and only there must the search try more than one turn.

use std::cmp::Reverse;
use std::ops::Range;

use super::puzzle::{Part, Spot};
use super::table::{Cost, Table, View};
use crate::model::{Budget, SolveError};

/// A table is linked with this many earlier tables of its variable. One converges slowly, and more only cost time.
const LINKED_SIBLINGS: usize = 2;
/// A table's links take about this much memory.
const TABLE_OVERHEAD_BYTES: usize = 2048;

#[derive(Default)]
pub struct Clusters<'a> {
    /// The tables are in the order of their first variables.
    pub tables: Vec<Table>,
    /// Each table's links are in the order of the tables that they lead to.
    pub links: Vec<Vec<Link>>,
    /// `of_var[v]` is the range of tables whose first variable is `v`.
    pub of_var: Vec<Range<usize>>,
    /// `loose[v]` holds the spots that fit in no table and whose first watcher is `v`.
    pub loose: Vec<Vec<&'a Spot>>,
    /// Every plan pays this cost, which has been taken out of the tables.
    pub floor: Cost,
    /// One blind cell costs this much. It is large, so that it can be shared out finely.
    pub scale: Cost,
}

/// A link carries cost to another table, through the view of each onto the variables that they share.
pub struct Link {
    pub other: usize,
    pub ours: View,
    pub theirs: View,
}

/// An item waits with the variables on which it depends, until the first of them gathers it.
struct Waiting<T> {
    vars: Vec<usize>,
    item: T,
}

enum Piece<'a> {
    Spot(&'a Spot),
    Table(usize),
}

impl<'a> Clusters<'a> {
    pub fn of(part: &'a Part, most_entries: usize, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        let count = part.vars.len();
        // No entry can pass the cost of leaving every spot blind, so none overflows.
        let scale =
            (Cost::MAX / 2 / (1 + part.spots.iter().map(|spot| spot.cells).sum::<u32>())).min(1 << 12);
        let mut clusters = Self { loose: vec![Vec::new(); count], scale, ..Self::default() };
        let mut waiting: Vec<Vec<Waiting<Piece<'_>>>> = (0..count).map(|_| Vec::new()).collect();
        for spot in &part.spots {
            let vars = spot.vars();
            if part.entries(&vars) <= most_entries {
                waiting[vars[0]].push(Waiting { vars, item: Piece::Spot(spot) });
            } else {
                clusters.loose[vars[0]].push(spot);
            }
        }
        for var in 0..count {
            let first = clusters.tables.len();
            let groups = pack(std::mem::take(&mut waiting[var]), part, most_entries, budget)?;
            for Waiting { vars, item: pieces } in groups {
                let index = clusters.tables.len();
                let size = part.entries(&vars);
                budget.reserve(size * size_of::<Cost>() + TABLE_OVERHEAD_BYTES)?;
                if let Some(&next) = vars.get(1) {
                    waiting[next].push(Waiting { vars: vars[1..].to_vec(), item: Piece::Table(index) });
                }
                clusters.tables.push(Table { vars, costs: vec![0; size] });
                clusters.links.push(Vec::new());
                for piece in pieces {
                    budget.spend(size)?;
                    match piece {
                        Piece::Spot(spot) => clusters.add(index, spot, part),
                        Piece::Table(below) => clusters.link(below, index, part),
                    }
                }
                let siblings = (first..index).rev().take(LINKED_SIBLINGS);
                siblings.for_each(|sibling| clusters.link(sibling, index, part));
            }
            clusters.of_var.push(first..clusters.tables.len());
        }
        clusters.links.iter_mut().for_each(|links| links.sort_by_key(|link| link.other));
        Ok(clusters)
    }

    /// Returns whether all that a variable's turn costs is in one table.
    pub fn is_whole(&self, var: usize) -> bool {
        self.of_var[var].len() <= 1 && self.loose[var].is_empty()
    }

    pub fn is_exact(&self) -> bool {
        (0..self.of_var.len()).all(|var| self.is_whole(var))
    }

    pub fn entries(&self) -> usize {
        self.tables.iter().map(|table| table.costs.len()).sum()
    }

    fn add(&mut self, index: usize, spot: &Spot, part: &Part) {
        let mut costs = vec![spot.cells * self.scale];
        for watcher in &spot.watchers {
            let turns = 0..part.vars[watcher.var].count;
            costs = turns
                .flat_map(|turn| costs.iter().map(move |&cost| if watcher.sees(turn) { 0 } else { cost }))
                .collect();
        }
        let table = &mut self.tables[index];
        table.change(&table.view(&spot.vars(), &part.vars), &costs, |cost, more| cost + more);
    }

    fn link(&mut self, one: usize, another: usize, part: &Part) {
        let view = |ours: usize, theirs: usize| self.tables[ours].view(&self.tables[theirs].vars, &part.vars);
        for (index, other) in [(one, another), (another, one)] {
            self.links[index].push(Link { other, ours: view(index, other), theirs: view(other, index) });
        }
    }
}

/// Groups one variable's pieces, the largest first, each where it adds the fewest variables.
fn pack<'a>(
    mut pieces: Vec<Waiting<Piece<'a>>>,
    part: &Part,
    most_entries: usize,
    budget: &mut Budget<'_>,
) -> Result<Vec<Waiting<Vec<Piece<'a>>>>, SolveError> {
    pieces.sort_by_key(|piece| Reverse(piece.vars.len()));
    let mut groups: Vec<Waiting<Vec<Piece<'_>>>> = Vec::new();
    for Waiting { vars, item } in pieces {
        budget.spend(64 * (1 + groups.len()))?;
        let growth = |known: &[usize]| part.entries(vars.iter().filter(|var| !known.contains(var)));
        let fits = |known: &[usize]| part.entries(known).saturating_mul(growth(known)) <= most_entries;
        match groups.iter_mut().filter(|group| fits(&group.vars)).min_by_key(|group| growth(&group.vars)) {
            Some(group) => {
                group.vars.extend(vars);
                group.vars.sort_unstable();
                group.vars.dedup();
                group.item.push(item);
            }
            None => groups.push(Waiting { vars, item: vec![item] }),
        }
    }
    Ok(groups)
}
