//! Guesses which numbers count what: tokens, letters, lines, or whole tests.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use super::{Place, Text};

/// Counts stand at the start of a line, and in a large input the first ones say enough.
const FIRST_TOKENS: usize = 4;
const MAX_COUNTS: usize = 100;

#[derive(Clone)]
pub struct Count {
    pub place: Place,
    /// Each list loses an item when the count goes down by one.
    pub lists: Vec<List>,
}

#[derive(Clone, PartialEq)]
pub enum List {
    /// The list is the rest of the count's own line, in items of this many tokens.
    Rest(usize),
    /// The list is the tokens of each of these lines, in items of this many.
    Tokens(Vec<usize>, usize),
    /// The list is the letters of each of these lines.
    Letters(Vec<usize>),
    Rows(Range<usize>),
    /// Each item is a test of several lines.
    Blocks(Vec<Range<usize>>),
}

/// A role is what stays the same about a count while the input shrinks.
#[derive(PartialEq)]
pub struct Role {
    is_on_first_line: bool,
    token: usize,
    lists: Vec<Discriminant<List>>,
}

impl Count {
    pub fn role(&self) -> Role {
        let lists = self.lists.iter().map(discriminant).collect();
        Role { is_on_first_line: self.place.line == 0, token: self.place.token, lists }
    }

    /// Returns whether the token's value, or its length, must stay as it is.
    pub fn fixes(&self, place: Place) -> bool {
        let counts_letters =
            |list: &List| matches!(list, List::Letters(lines) if lines.contains(&place.line));
        place == self.place || self.lists.iter().any(counts_letters)
    }
}

impl List {
    pub fn length(&self, text: &Text, Place { line, token }: Place) -> usize {
        match self {
            Self::Rest(width) => (text.0[line].len() - token - 1) / width,
            Self::Tokens(lines, width) => text.0[lines[0]].len() / width,
            Self::Letters(lines) => text.0[lines[0]][0].len(),
            Self::Rows(lines) => lines.len(),
            Self::Blocks(blocks) => blocks.len(),
        }
    }

    pub fn holds_data_in(&self, line: usize) -> bool {
        match self {
            Self::Tokens(lines, _) | Self::Letters(lines) => lines.binary_search(&line).is_ok(),
            Self::Rows(lines) => lines.contains(&line),
            Self::Rest(_) | Self::Blocks(_) => false,
        }
    }
}

/// Lists every reading of each count. Where none fits, a first line is taken to count the lines below it.
pub fn possible(text: &Text) -> Vec<Count> {
    let mut counts = Vec::new();
    each_count(text, |place, lists| {
        let together = fitting(lists.clone());
        counts.extend((together.len() > 1).then_some(Count { place, lists: together }));
        let all_below = (place.line == 0 && lists.is_empty()).then_some(List::Rows(1..text.0.len()));
        counts.extend(lists.into_iter().chain(all_below).map(|list| Count { place, lists: vec![list] }));
        Vec::new()
    });
    counts
}

/// Lists one reading of each count, for an input as the generator made it.
pub fn likely(text: &Text) -> Vec<Count> {
    let mut counts = Vec::new();
    each_count(text, |place, lists| {
        let mut lists = fitting(lists);
        // In `3 3`, the first counts the rows of a grid and the second its columns. In a graph, the second counts the rows.
        let twin = (0..text.0[place.line].len().min(FIRST_TOKENS)).find(|&other| {
            other != place.token && text.number(Place { token: other, ..place }) == text.number(place)
        });
        let is_grid = lists.len() > 1;
        lists.retain(|list| {
            twin.is_none_or(|twin| matches!(list, List::Rows(_)) == ((place.token < twin) == is_grid))
        });
        // A 1 fits nearly anything. It stays as it is, and the lines below it are read for themselves.
        counts.extend((!lists.is_empty()).then(|| Count { place, lists: lists.clone() }));
        if text.number(place) == Some(1) { Vec::new() } else { lists }
    });
    counts
}

/// Lists only the readings that the first input had. In a small input, many others fit by chance.
pub fn in_roles(text: &Text, roles: &[Role]) -> Vec<Count> {
    let mut counts = Vec::new();
    each_count(text, |place, lists| {
        let in_role = |role: &Role| {
            let kinds =
                role.lists.iter().map(|kind| lists.iter().find(|list| discriminant(*list) == *kind).cloned());
            Some(Count { place, lists: kinds.collect::<Option<_>>()? }).filter(|count| count.role() == *role)
        };
        let is_one = text.number(place) == Some(1);
        let is_here = |role: &Role| role.is_on_first_line == (place.line == 0) && role.token == place.token;
        let fixed = || (is_one && roles.iter().any(is_here)).then_some(Count { place, lists: Vec::new() });
        let Some(count) = roles.iter().find_map(in_role).or_else(fixed) else { return Vec::new() };
        counts.push(count.clone());
        if is_one { Vec::new() } else { count.lists }
    });
    counts
}

/// Keeps the lists that can shrink together. Tests of several lines rule the others out.
fn fitting(mut lists: Vec<List>) -> Vec<List> {
    if let Some(whole) = lists.iter().find(|list| matches!(list, List::Blocks(_))) {
        return vec![whole.clone()];
    }
    lists.dedup_by_key(|list| discriminant(list));
    // In a column of single letters, the letters are the tokens.
    if lists.iter().any(|list| matches!(list, List::Letters(_))) {
        lists.retain(|list| !matches!(list, List::Tokens(..)));
    }
    lists
}

/// Passes each number's possible lists to `visit`, which returns those that the number really counts.
/// A line of data can count only its own tokens.
fn each_count(text: &Text, mut visit: impl FnMut(Place, Vec<List>) -> Vec<List>) {
    let (mut data, mut ends, mut visited) = (Vec::<List>::new(), vec![text.0.len()], 0);
    for (line, tokens) in text.0.iter().enumerate() {
        let is_data = data.iter().any(|list| list.holds_data_in(line));
        for token in 0..tokens.len().min(if is_data { 1 } else { FIRST_TOKENS }) {
            let Some(count) = value(text, Place { line, token }).filter(|&count| count > 0) else { continue };
            let end = ends.iter().copied().filter(|&end| end > line).min().unwrap_or(line + 1);
            let mut lists = Vec::from_iter(rest_of_line(tokens.len() - token - 1, count));
            if is_data {
                lists.retain(|list| *list == List::Rest(1) && count > 2);
            } else if tokens.len() <= FIRST_TOKENS {
                lists.extend(below(text, line, count, end));
            }
            if let Some(List::Blocks(blocks)) = lists.iter().find(|list| matches!(list, List::Blocks(_))) {
                ends.extend(blocks.iter().take(MAX_COUNTS).map(|block| block.end));
            }
            visited += usize::from(!is_data || !lists.is_empty());
            if visited > MAX_COUNTS {
                return;
            }
            data.extend(visit(Place { line, token }, lists));
        }
    }
}

fn value(text: &Text, place: Place) -> Option<usize> {
    text.number(place).and_then(|number| u32::try_from(number).ok()).map(|number| number as usize)
}

fn rest_of_line(rest: usize, count: usize) -> Option<List> {
    (1..=3).find(|width| rest == count * width && (count > 1 || *width == 1)).map(List::Rest)
}

/// Lists what a count on this line may count in the lines from there to `end`.
fn below(text: &Text, line: usize, count: usize, end: usize) -> Vec<List> {
    let having = |matches: &dyn Fn(&[Vec<u8>]) -> bool| {
        Some(Vec::from_iter((line + 1..end).filter(|&at| matches(&text.0[at]))))
            .filter(|lines| !lines.is_empty())
    };
    let others = (0..text.0[line].len()).filter_map(|token| value(text, Place { line, token }));
    let others: Vec<usize> = others.filter(|&other| other != count).collect();
    let widths = [(count, 1), (2 * count, 2), (count - 1, 1), (count + 1, 1)];
    let widths = widths
        .into_iter()
        .filter(|&(tokens, _)| tokens == count || (tokens > FIRST_TOKENS && !others.contains(&tokens)));
    let tokens =
        widths.filter_map(|(tokens, width)| Some(List::Tokens(having(&|line| line.len() == tokens)?, width)));
    let is_word = |word: &[u8]| {
        word.len() > 18
            || word.iter().any(|byte| !byte.is_ascii_digit() && *byte != b'-')
            || word.iter().all(|byte| b"01".contains(byte))
    };
    let letters =
        having(&|line| matches!(line, [word] if word.len() == count && is_word(word))).map(List::Letters);
    let rows = rows(text, line, count, &others, end);
    tokens.chain(letters).chain(rows).chain(blocks(text, line + 1, count, end)).collect()
}

/// Finds as many lines as the count, or one fewer as in a tree. They may follow an array or two, or the
/// rows of another count.
fn rows(text: &Text, line: usize, count: usize, others: &[usize], end: usize) -> Vec<List> {
    let width = |at: usize| text.0[at].len();
    let fits = |lines: &Range<usize>| {
        let is_even = || lines.clone().all(|at| width(at) == width(lines.start));
        let is_followed = |length: usize| lines.end + length == end;
        let is_set_apart = |at: usize| width(at) != width(at - 1) || others.contains(&(at - line - 1));
        let starts_well = || lines.start == line + 1 || is_set_apart(lines.start);
        let changes_width = || width(lines.end) != width(lines.start);
        let precedes_others = || others.iter().any(|&other| is_followed(other));
        let ends_well = || is_followed(0) || (is_even() && (changes_width() || precedes_others()));
        let is_in_range = !lines.is_empty() && lines.end <= end;
        is_in_range && starts_well() && ends_well() && (lines.len() == count || is_even())
    };
    let skips = || (0..3).chain(others.iter().flat_map(|&other| [other, other + 1, other.saturating_sub(1)]));
    let of_length = |length: usize| skips().map(|skip| line + 1 + skip..line + 1 + skip + length).find(fits);
    // One fewer is likely only if no other number beside it says just that.
    let tree = || of_length(count - 1).filter(|_| count > 2 && !others.contains(&(count - 1)));
    Vec::from_iter(of_length(count).or_else(tree).map(List::Rows))
}

/// Finds tests that exactly fill the lines. Each has a header, a few fixed lines, and as many more as
/// numbers in the header say.
fn blocks(text: &Text, start: usize, count: usize, end: usize) -> Option<List> {
    let split = |sizes: &[usize], more: usize| {
        let (mut blocks, mut at) = (Vec::new(), start);
        while at < end && blocks.len() < count {
            let sizes =
                sizes.iter().map(|&token| value(text, Place { line: at, token })).sum::<Option<usize>>()?;
            let has_like_header = text.0[at].len() == text.0[start].len() && text.0[at].len() <= FIRST_TOKENS;
            blocks.push(Some(at..at + sizes + more).filter(|block| has_like_header && !block.is_empty())?);
            at += sizes + more;
        }
        let is_a_table = (start..end).all(|at| text.0[at].len() == text.0[start].len()) && sizes.is_empty();
        (at == end && blocks.len() == count && end - start > count && !is_a_table)
            .then_some(List::Blocks(blocks))
    };
    let has_arrays = || (start..end).all(|at| text.0[at].len() == count) && count > 1;
    let sums: [&[usize]; 5] = [&[], &[0], &[1], &[2], &[0, 1]];
    sums.into_iter().filter(|_| !has_arrays()).find_map(|sizes| (0..=4).find_map(|more| split(sizes, more)))
}
