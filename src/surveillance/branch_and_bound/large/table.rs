//! A cost for every way to set a few variables.

use super::puzzle::Variable;

/// A cost is blind cells times [`scale`](super::clusters::Clusters::scale). Whole numbers keep every bound exact.
pub type Cost = u32;

pub struct Table {
    /// The variables are sorted, and the first one's turn is the lowest digit of an index.
    pub vars: Vec<usize>,
    pub costs: Vec<Cost>,
}

/// A view maps each entry of a table to the one that it falls under in a table over fewer variables. It is kept as
/// two short lists, for the low and the high digits, of which every pair adds up to one index.
pub struct View {
    low: Vec<u32>,
    high: Vec<u32>,
    pub entries: usize,
}

impl Table {
    pub fn view(&self, onto: &[usize], vars: &[Variable]) -> View {
        let mut view = View { low: Vec::with_capacity(self.costs.len().min(64)), high: vec![0], entries: 1 };
        view.low.push(0);
        for var in &self.vars {
            let count = usize::from(vars[*var].count);
            let stride = if onto.contains(var) { view.entries } else { 0 };
            view.entries = view.entries.max(stride * count);
            let digits =
                if view.low.len().pow(2) < 16 * self.costs.len() { &mut view.low } else { &mut view.high };
            for index in 0..digits.len() * (count - 1) {
                digits.push(digits[index] + stride as u32);
            }
        }
        view
    }

    /// Subtracts the least cost from every entry, and returns it.
    pub fn take_least(&mut self) -> Cost {
        let least = self.costs.iter().fold(Cost::MAX, |least, &cost| least.min(cost));
        self.costs.iter_mut().for_each(|cost| *cost -= least);
        least
    }

    /// Fills `least` with the least cost under each entry of the view.
    pub fn least_under(&self, view: &View, least: &mut Vec<Cost>) {
        least.clear();
        least.resize(view.entries, Cost::MAX);
        for (costs, &high) in self.costs.chunks_exact(view.low.len()).zip(&view.high) {
            let least = &mut least[high as usize..];
            let entries = costs.iter().zip(&view.low);
            entries.for_each(|(&cost, &low)| least[low as usize] = least[low as usize].min(cost));
        }
    }

    /// Changes each cost by the amount for the entry that it falls under.
    pub fn change(&mut self, view: &View, amounts: &[Cost], by: impl Fn(Cost, Cost) -> Cost) {
        for (costs, &high) in self.costs.chunks_exact_mut(view.low.len()).zip(&view.high) {
            let amounts = &amounts[high as usize..];
            costs.iter_mut().zip(&view.low).for_each(|(cost, &low)| *cost = by(*cost, amounts[low as usize]));
        }
    }

    /// Returns the cost of each turn of the first variable, with the others as they are set.
    pub fn row(&self, turns: &[u8], vars: &[Variable]) -> &[Cost] {
        let count = |var: usize| usize::from(vars[var].count);
        let row = self.vars[1..].iter().rfold(0, |row, &var| row * count(var) + usize::from(turns[var]));
        &self.costs[row * count(self.vars[0])..][..count(self.vars[0])]
    }
}
