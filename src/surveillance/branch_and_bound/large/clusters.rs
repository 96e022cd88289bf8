//! Adds a part's spots up into tables of a bounded size, which between them hold its whole cost.
//!
//! Going up the tree, each dial gathers its spots, and the other dials of the tables below it. If those
//! fit in one table, the dial's best turn can be read off once the dials above are set. If they do not,
//! the dial gets several tables, which may disagree about it ("mini-buckets"). Only there is the bound
//! less than exact, and only there must the search try more than one turn.

use std::cmp::Reverse;
use std::ops::Range;

use super::puzzle::{Part, Spot};
use super::table::{Cost, Table, View, entries};
use crate::model::{Budget, SolveError};

/// How many of its dial's earlier tables a table is linked with. One converges slowly, and more only cost time.
const LINKED_SIBLINGS: usize = 2;
/// About what a table's links take.
const TABLE_OVERHEAD_BYTES: usize = 2048;

pub struct Clusters<'a> {
    /// In the order of their first dials.
    pub tables: Vec<Table>,
    /// For each table, in the order of the other tables.
    pub links: Vec<Vec<Link>>,
    /// For each dial, the tables of which it is the first.
    pub of_dial: Vec<Range<usize>>,
    /// For each dial, the spots of which it is the first watcher and that fit in no table.
    pub loose: Vec<Vec<&'a Spot>>,
    /// The cost that has been taken out of the tables, because every plan pays it.
    pub floor: Cost,
    /// The cost of one blind cell: large, so that it can be shared out finely.
    pub scale: Cost,
}

/// A way for cost to go to another table: the view of each onto the dials that they share.
pub struct Link {
    pub other: usize,
    pub ours: View,
    pub theirs: View,
}

/// Something that a dial must gather, with the dials on which it depends.
type Waiting<T> = (Vec<usize>, T);

enum Piece<'a> {
    Spot(&'a Spot),
    Table(usize),
}

impl<'a> Clusters<'a> {
    pub fn of(part: &'a Part, most_entries: usize, budget: &mut Budget<'_>) -> Result<Self, SolveError> {
        let count = part.dials.len();
        // No entry can pass the cost of leaving every spot blind, so none overflows.
        let scale =
            (Cost::MAX / 2 / (1 + part.spots.iter().map(|spot| spot.cells).sum::<u32>())).min(1 << 12);
        let mut clusters = Self {
            tables: Vec::new(),
            links: Vec::new(),
            of_dial: Vec::new(),
            loose: vec![Vec::new(); count],
            floor: 0,
            scale,
        };
        let mut waiting: Vec<Vec<Waiting<Piece<'_>>>> = (0..count).map(|_| Vec::new()).collect();
        for spot in &part.spots {
            let dials: Vec<_> = spot.watchers.iter().map(|watcher| watcher.dial).collect();
            if entries(dials.iter().copied(), &part.dials) <= most_entries {
                waiting[dials[0]].push((dials, Piece::Spot(spot)));
            } else {
                clusters.loose[dials[0]].push(spot);
            }
        }
        for dial in 0..count {
            let first = clusters.tables.len();
            for (dials, pieces) in pack(std::mem::take(&mut waiting[dial]), part, most_entries, budget)? {
                let (index, size) = (clusters.tables.len(), entries(dials.iter().copied(), &part.dials));
                budget.reserve(size * size_of::<Cost>() + TABLE_OVERHEAD_BYTES)?;
                if let Some(&next) = dials.get(1) {
                    waiting[next].push((dials[1..].to_vec(), Piece::Table(index)));
                }
                clusters.tables.push(Table { dials, costs: vec![0; size] });
                clusters.links.push(Vec::new());
                for piece in pieces {
                    budget.spend(size)?;
                    match piece {
                        Piece::Spot(spot) => clusters.add(index, spot, part),
                        Piece::Table(below) => clusters.link(below, index, part),
                    }
                }
                (first..index)
                    .rev()
                    .take(LINKED_SIBLINGS)
                    .for_each(|sibling| clusters.link(sibling, index, part));
            }
            clusters.of_dial.push(first..clusters.tables.len());
        }
        clusters.links.iter_mut().for_each(|links| links.sort_by_key(|link| link.other));
        Ok(clusters)
    }

    /// Whether all that a dial's turn costs is in one table.
    pub fn is_whole(&self, dial: usize) -> bool {
        self.of_dial[dial].len() <= 1 && self.loose[dial].is_empty()
    }

    pub fn is_exact(&self) -> bool {
        (0..self.of_dial.len()).all(|dial| self.is_whole(dial))
    }

    pub fn entries(&self) -> usize {
        self.tables.iter().map(|table| table.costs.len()).sum()
    }

    fn add(&mut self, index: usize, spot: &Spot, part: &Part) {
        let mut costs = vec![spot.cells * self.scale];
        for watcher in &spot.watchers {
            let turns = 0..part.dials[watcher.dial].count;
            costs = turns
                .flat_map(|turn| costs.iter().map(move |&cost| if watcher.sees(turn) { 0 } else { cost }))
                .collect();
        }
        let dials: Vec<_> = spot.watchers.iter().map(|watcher| watcher.dial).collect();
        let table = &mut self.tables[index];
        table.change(&table.view(&dials, &part.dials), &costs, |cost, more| cost + more);
    }

    fn link(&mut self, one: usize, another: usize, part: &Part) {
        let view =
            |ours: usize, theirs: usize| self.tables[ours].view(&self.tables[theirs].dials, &part.dials);
        for (index, other) in [(one, another), (another, one)] {
            self.links[index].push(Link { other, ours: view(index, other), theirs: view(other, index) });
        }
    }
}

/// Groups one dial's pieces, the largest first, each where it adds the fewest dials.
fn pack<'a>(
    mut pieces: Vec<Waiting<Piece<'a>>>,
    part: &Part,
    most_entries: usize,
    budget: &mut Budget<'_>,
) -> Result<Vec<Waiting<Vec<Piece<'a>>>>, SolveError> {
    pieces.sort_by_key(|(dials, _)| Reverse(dials.len()));
    let mut groups: Vec<Waiting<Vec<Piece<'_>>>> = Vec::new();
    for (dials, piece) in pieces {
        budget.spend(64 * (1 + groups.len()))?;
        let growth = |group: &[usize]| {
            entries(dials.iter().copied().filter(|dial| !group.contains(dial)), &part.dials)
        };
        let roomy = groups.iter_mut().filter(|(group, _)| {
            entries(group.iter().copied(), &part.dials).saturating_mul(growth(group)) <= most_entries
        });
        match roomy.min_by_key(|(group, _)| growth(group)) {
            Some((group, pieces)) => {
                group.extend(dials);
                group.sort_unstable();
                group.dedup();
                pieces.push(piece);
            }
            None => groups.push((dials, vec![piece])),
        }
    }
    Ok(groups)
}
