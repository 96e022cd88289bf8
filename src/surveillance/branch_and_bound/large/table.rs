//! A cost for every way to set a few dials.

use super::puzzle::Dial;

/// Blind cells, times [`Clusters::scale`](super::clusters::Clusters::scale). Whole numbers keep every bound exact.
pub type Cost = u32;

pub struct Table {
    /// In order. The first one's turn is the lowest digit of an index.
    pub dials: Vec<usize>,
    pub costs: Vec<Cost>,
}

/// For each entry of a table, the entry that it falls under in a table over fewer dials. It is kept as
/// two short lists, for the low and the high digits, of which every pair adds up to one index.
pub struct View {
    low: Vec<u32>,
    high: Vec<u32>,
    pub entries: usize,
}

/// How many ways there are to set these dials.
pub fn entries(of: impl IntoIterator<Item = usize>, dials: &[Dial]) -> usize {
    of.into_iter().fold(1, |entries, dial| entries.saturating_mul(dials[dial].count.into()))
}

impl Table {
    pub fn view(&self, onto: &[usize], dials: &[Dial]) -> View {
        let mut view = View { low: Vec::with_capacity(self.costs.len().min(64)), high: vec![0], entries: 1 };
        view.low.push(0);
        for dial in &self.dials {
            let count = usize::from(dials[*dial].count);
            let stride = if onto.contains(dial) { view.entries } else { 0 };
            view.entries = view.entries.max(stride * count);
            let digits =
                if view.low.len().pow(2) < 16 * self.costs.len() { &mut view.low } else { &mut view.high };
            for index in 0..digits.len() * (count - 1) {
                digits.push(digits[index] + stride as u32);
            }
        }
        view
    }

    /// Takes out what every entry has.
    pub fn take_least(&mut self) -> Cost {
        let least = self.costs.iter().fold(Cost::MAX, |least, &cost| least.min(cost));
        self.costs.iter_mut().for_each(|cost| *cost -= least);
        least
    }

    /// The least cost under each entry of the view.
    pub fn least_under(&self, view: &View, least: &mut Vec<Cost>) {
        least.clear();
        least.resize(view.entries, Cost::MAX);
        for (costs, &high) in self.costs.chunks_exact(view.low.len()).zip(&view.high) {
            let least = &mut least[high as usize..];
            costs
                .iter()
                .zip(&view.low)
                .for_each(|(&cost, &low)| least[low as usize] = least[low as usize].min(cost));
        }
    }

    /// Changes each cost by the amount for the entry that it falls under.
    pub fn change(&mut self, view: &View, amounts: &[Cost], by: impl Fn(Cost, Cost) -> Cost) {
        for (costs, &high) in self.costs.chunks_exact_mut(view.low.len()).zip(&view.high) {
            let amounts = &amounts[high as usize..];
            costs.iter_mut().zip(&view.low).for_each(|(cost, &low)| *cost = by(*cost, amounts[low as usize]));
        }
    }

    /// The cost of each turn of the first dial, with the others as they are set.
    pub fn row(&self, turns: &[u8], dials: &[Dial]) -> &[Cost] {
        let count = |dial: usize| usize::from(dials[dial].count);
        let row = self.dials[1..].iter().rfold(0, |row, &dial| row * count(dial) + usize::from(turns[dial]));
        &self.costs[row * count(self.dials[0])..][..count(self.dials[0])]
    }
}
