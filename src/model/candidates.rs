//! What a shrinker offers in place of an input.

use std::ops::Range;

/// Candidates come with the boldest cuts first, and each is made only when it is asked for.
pub struct Candidates {
    pub count: usize,
    pub make: Box<dyn Fn(usize) -> Vec<u8> + Sync>,
}

impl Candidates {
    pub fn of<T: Sync + 'static>(edits: Vec<T>, make: impl Fn(&T) -> Vec<u8> + Sync + 'static) -> Self {
        Self { count: edits.len(), make: Box::new(move |index| make(&edits[index])) }
    }
}

/// Lists ranges to cut from a list that must keep `kept` items: the whole, then halves, quarters and so on.
pub fn chunks(length: usize, kept: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)));
    let of_size = move |size: usize| {
        (0..length).step_by(size.max(1)).rev().map(move |start| start..length.min(start + size))
    };
    sizes.flat_map(of_size).filter(move |chunk| length - chunk.len() >= kept)
}

#[cfg(test)]
mod tests {
    #[test]
    fn chunks_come_largest_first_and_end_with_every_item() {
        assert_eq!(Vec::from_iter(super::chunks(3, 0)), [0..3, 2..3, 0..2, 2..3, 1..2, 0..1]);
        assert_eq!(Vec::from_iter(super::chunks(2, 1)), [1..2, 0..1]);
        assert_eq!(super::chunks(0, 0).chain(super::chunks(1, 1)).count(), 0);
    }
}
