//! Sets of cells as bits: one word for a contest-size board, and only the words in use for a larger one.

pub trait Mask: Default {
    /// The cells seen so far, over the whole board.
    type Seen;

    fn nothing_seen(cells: usize) -> Self::Seen;
    fn of(cells: impl Iterator<Item = usize>) -> Self;
    fn union<'a>(masks: impl Iterator<Item = &'a Self>) -> Self
    where
        Self: 'a;
    /// How many words an operation on this mask touches.
    fn words(&self) -> usize;
    /// How many of these cells are not seen yet.
    fn gain(&self, seen: &Self::Seen) -> u32;
    /// Those of these cells that are not seen yet.
    fn unseen(&self, seen: &Self::Seen) -> Self;
    fn is_within(&self, other: &Self) -> bool;
    /// Marks unseen cells as seen, or takes that back.
    fn toggle(&self, seen: &mut Self::Seen);
}

impl Mask for u64 {
    type Seen = u64;

    fn nothing_seen(_: usize) -> u64 {
        0
    }

    fn of(cells: impl Iterator<Item = usize>) -> Self {
        cells.fold(0, |mask, cell| mask | 1 << cell)
    }

    fn union<'a>(masks: impl Iterator<Item = &'a Self>) -> Self {
        masks.fold(0, |all, mask| all | mask)
    }

    fn words(&self) -> usize {
        1
    }

    fn gain(&self, seen: &u64) -> u32 {
        self.unseen(seen).count_ones()
    }

    fn unseen(&self, seen: &u64) -> Self {
        self & !seen
    }

    fn is_within(&self, other: &Self) -> bool {
        self & !other == 0
    }

    fn toggle(&self, seen: &mut u64) {
        *seen ^= self;
    }
}

/// The words that are not zero, each with its index, in order.
#[derive(Default)]
pub struct Wide(Vec<(usize, u64)>);

impl Wide {
    fn from_words(words: impl Iterator<Item = (usize, u64)>) -> Self {
        let mut words: Vec<_> = words.collect();
        words.sort_unstable_by_key(|&(index, _)| index);
        words.dedup_by(|(index, bits), (kept_index, kept_bits)| {
            if index == kept_index {
                *kept_bits |= *bits;
            }
            index == kept_index
        });
        words.shrink_to_fit();
        Self(words)
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|&(index, bits)| {
            std::iter::successors(Some(bits), |bits| Some(bits & (bits - 1)).filter(|&rest| rest != 0))
                .map(move |bits| index * 64 + bits.trailing_zeros() as usize)
        })
    }
}

impl Mask for Wide {
    type Seen = Vec<u64>;

    fn nothing_seen(cells: usize) -> Vec<u64> {
        vec![0; cells.div_ceil(64)]
    }

    fn of(cells: impl Iterator<Item = usize>) -> Self {
        Self::from_words(cells.map(|cell| (cell / 64, 1 << (cell % 64))))
    }

    fn union<'a>(masks: impl Iterator<Item = &'a Self>) -> Self {
        Self::from_words(masks.flat_map(|mask| mask.0.iter().copied()))
    }

    fn words(&self) -> usize {
        self.0.len()
    }

    fn gain(&self, seen: &Vec<u64>) -> u32 {
        self.0.iter().map(|&(index, bits)| bits.gain(&seen[index])).sum()
    }

    fn unseen(&self, seen: &Vec<u64>) -> Self {
        let words = self.0.iter().map(|&(index, bits)| (index, bits.unseen(&seen[index])));
        Self(words.filter(|&(_, bits)| bits != 0).collect())
    }

    fn is_within(&self, other: &Self) -> bool {
        let mut theirs = other.0.iter();
        self.0.iter().all(|(index, bits)| {
            theirs
                .find(|word| word.0 >= *index)
                .is_some_and(|word| word.0 == *index && bits.is_within(&word.1))
        })
    }

    fn toggle(&self, seen: &mut Vec<u64>) {
        self.0.iter().for_each(|&(index, bits)| bits.toggle(&mut seen[index]));
    }
}
