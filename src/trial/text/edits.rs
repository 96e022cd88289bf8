//! The ways to make a text smaller.

use std::collections::BTreeMap;
use std::ops::Range;

use super::counts::{Count, List};
use super::{Number, Place, Text};
use crate::model::{Candidates, SharedSort, chunks};

/// At most this many numbers or words are edited one by one, which bounds the work on a large input.
const MAX_TOKENS: usize = 5_000;

fn edited<T: Sync + 'static>(
    text: Text,
    edits: Vec<T>,
    apply: impl Fn(&mut Text, &T) + Sync + 'static,
) -> Candidates {
    Candidates::of(edits, move |edit| {
        let mut text = text.clone();
        apply(&mut text, edit);
        text.bytes()
    })
}

/// Cuts items and lowers their count. At least `kept` items stay.
pub fn with_less_counted(text: Text, counts: Vec<Count>, kept: usize) -> Candidates {
    let mut edits = Vec::new();
    for (index, Count { place, lists }) in counts.iter().enumerate() {
        let length = lists.iter().map(|list| list.length(&text, *place)).min().unwrap_or(0);
        let count = text.number(*place).unwrap_or(0);
        let may_have_labels = length <= MAX_TOKENS && !matches!(lists[..], [List::Blocks(_)]);
        for chunk in chunks(length, kept).filter(|chunk| chunk.len() as i128 <= count) {
            let labels = (0..2).filter(|_| may_have_labels && chunk.len() == 1).map(Some);
            edits.extend([None].into_iter().chain(labels).map(|label| (index, length, chunk.clone(), label)));
        }
    }
    edits.order_by_key(|(_, _, chunk, _)| std::cmp::Reverse(chunk.len()));
    edited(text, edits, move |text, (index, length, chunk, label)| {
        cut(text, &counts[*index], *length, chunk, *label)
    })
}

/// Cuts items. In a permutation or a tree, an item's number goes with it, and those above close the gap.
/// `label` says which of the item's tokens is that number.
fn cut(text: &mut Text, count: &Count, length: usize, chunk: &Range<usize>, label: Option<usize>) {
    let Count { place, lists } = count;
    let count = text.number(*place).unwrap_or(0);
    let mut gone = Vec::new();
    let mut lines_gone = 0..0;
    for list in lists {
        // Where lists differ in length, as a tree's vertices and edges do, their ends are kept level.
        let shift = list.length(text, *place) - length;
        let (start, end) = (chunk.start + shift, chunk.end + shift);
        match list {
            List::Rest(width) => {
                let first = place.token + 1;
                gone.extend(text.0[place.line].drain(first + start * width..first + end * width))
            }
            List::Tokens(lines, width) => {
                lines.iter().for_each(|&line| gone.extend(text.0[line].drain(start * width..end * width)))
            }
            List::Letters(lines) => lines
                .iter()
                .for_each(|&line| text.0[line].iter_mut().for_each(|word| drop(word.drain(start..end)))),
            List::Rows(lines) => lines_gone = lines.start + start..lines.start + end,
            List::Blocks(blocks) => lines_gone = blocks[start].start..blocks[end - 1].end,
        }
    }
    let gone = Text(vec![text.0[lines_gone.clone()].iter().flatten().cloned().chain(gone).collect()]);
    let label = label.and_then(|token| gone.number(Place { line: 0, token }));
    if let Some(label) = label.filter(|label| (0..=count).contains(label)) {
        let is_item = |number: &Number| lists.iter().any(|list| list.holds_data_in(number.place.line));
        let above =
            text.numbers().filter(|number| (label + 1..=count).contains(&number.value)).filter(is_item);
        above.collect::<Vec<_>>().into_iter().for_each(|number| text.set(number.place, number.value - 1));
    }
    text.0.drain(lines_gone);
    text.set(*place, count - chunk.len() as i128);
}

pub fn without_lines(text: Text) -> Candidates {
    let edits = chunks(text.0.len(), 1).collect();
    edited(text, edits, |text, chunk| drop(text.0.drain(chunk.clone())))
}

pub fn without_tokens(text: Text) -> Candidates {
    let of_line =
        |(index, line): (usize, &Vec<Vec<u8>>)| chunks(line.len(), 1).map(move |chunk| (index, chunk));
    let edits = text.0.iter().enumerate().flat_map(of_line).collect();
    edited(text, edits, |text, (line, chunk)| drop(text.0[*line].drain(chunk.clone())))
}

/// Sets whole stretches of numbers to the least there is, or to 1.
pub fn with_numbers_levelled(mut numbers: Vec<Number>, least: i128, text: Text) -> Candidates {
    numbers.retain(|number| number.value != least);
    let stretches = chunks(numbers.len(), 0).filter(|chunk| chunk.len() > 1).take(MAX_TOKENS);
    let edits = stretches.flat_map(|chunk| (least..=1).map(move |level| (chunk.clone(), level))).collect();
    edited(text, edits, move |text, (chunk, level)| {
        numbers[chunk.clone()].iter().for_each(|number| text.set(number.place, *level))
    })
}

/// Lowers equal numbers together, for a failure that needs them equal, and for the vertices of a graph.
pub fn with_equal_numbers_lowered(numbers: Vec<Number>, least: i128, text: Text) -> Candidates {
    let mut places = BTreeMap::<i128, Vec<Place>>::new();
    numbers.into_iter().for_each(|number| places.entry(number.value).or_default().push(number.place));
    let shared = places.iter().filter(|(_, places)| places.len() > 1).take(MAX_TOKENS);
    let edits =
        shared.flat_map(|(&number, _)| lower(number, least).map(move |value| (number, value))).collect();
    edited(text, edits, move |text, (number, value)| {
        places[number].iter().for_each(|&place| text.set(place, *value))
    })
}

pub fn with_a_number_lowered(numbers: Vec<Number>, least: i128, text: Text) -> Candidates {
    let lowered = |Number { place, value }| lower(value, least).map(move |value| Number { place, value });
    let edits = numbers.into_iter().take(MAX_TOKENS).flat_map(lowered).collect();
    edited(text, edits, |text, number| text.set(number.place, number.value))
}

/// Lists numbers nearer to zero: the smallest few, and then ever nearer to this one, as in a binary search.
fn lower(number: i128, least: i128) -> impl Iterator<Item = i128> {
    let steps = std::iter::successors(Some(number / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
    let smallest = (least..=3).chain([-1, -number].into_iter().filter(move |_| number < 0));
    smallest
        .chain([number / 10].into_iter().filter(|&tenth| tenth != 0))
        .chain(steps.map(move |step| number - step))
        .filter(move |&value| value != number && value.abs() <= number.abs())
}

/// Makes the letters of a word alike, and cuts letters from the words that `may_shorten` allows.
pub fn with_plainer_words(text: Text, may_shorten: &dyn Fn(Place) -> bool) -> Candidates {
    let mut edits = Vec::new();
    for place in text.places().filter(|&place| text.number(place).is_none()).take(MAX_TOKENS) {
        let word = &text.0[place.line][place.token];
        let may_shorten = may_shorten(place);
        let stretches = |kept| chunks(word.len(), kept).take(MAX_TOKENS).filter(|_| word.is_ascii());
        edits.extend(stretches(1).filter(|_| may_shorten).map(|chunk| (place, chunk, None)));
        let plainest = word.iter().copied().filter(u8::is_ascii_alphanumeric).min();
        edits.extend(stretches(0).filter(|_| plainest.is_some()).map(|chunk| (place, chunk, plainest)));
    }
    edited(text, edits, |text, (Place { line, token }, chunk, letter)| {
        let word = &mut text.0[*line][*token];
        match letter {
            Some(letter) => word[chunk.clone()]
                .iter_mut()
                .filter(|old| old.is_ascii_alphanumeric())
                .for_each(|old| *old = *letter),
            None => drop(word.drain(chunk.clone())),
        }
    })
}
