//! The fast path of every comparison. It skips tokens that are the same byte for byte, many at a
//! time. It decides nothing. Wherever it stops, the walk in `stream` takes the next token.

use multiversion::multiversion;

use super::is_space;
use crate::problem::Spacing;

const BLOCK: usize = 64;
/// This many gaps of different widths are stepped over before whole blocks are tried again.
const GAPS_BETWEEN_BLOCKS: usize = 32;

/// Returns how many bytes of each side hold equal tokens and acceptable white space, up to a token's end.
/// Both must start at the end of a token, or at the very start.
#[multiversion(targets("x86_64+avx2+bmi1"))]
pub fn equal_tokens(answer: &[u8], output: &[u8], spacing: Spacing) -> [usize; 2] {
    let (mut a, mut b) = (0, 0);
    'alike: loop {
        let blocks = answer[a..].as_chunks().0.iter().zip(output[b..].as_chunks().0);
        let alike = BLOCK * blocks.take_while(|(ours, theirs)| are_alike(ours, theirs, spacing)).count();
        (a, b) = (a + alike, b + alike);
        for _ in 0..GAPS_BETWEEN_BLOCKS {
            let equal = equal_bytes(&answer[a..], &output[b..]);
            (a, b) = (a + equal, b + equal);
            if equal >= BLOCK {
                continue 'alike;
            }
            let [Gap { width: ours, breaks: our_breaks }, Gap { width: theirs, breaks: their_breaks }] =
                [gap(&answer[a..]), gap(&output[b..])];
            let is_in_a_gap =
                (ours > 0 && theirs > 0) || (ours + theirs > 0 && a > 0 && is_space(answer[a - 1]));
            let lines_differ = spacing == Spacing::LineBreaks && our_breaks != their_breaks;
            if !is_in_a_gap || spacing == Spacing::All || lines_differ {
                break 'alike;
            }
            (a, b) = (a + ours, b + theirs);
        }
    }
    // The last token may go on, and the gap before it may not have been seen whole.
    [&answer[..a], &output[..b]].map(|passed| {
        let last_gap = passed.iter().rposition(|&byte| is_space(byte)).unwrap_or(0);
        passed[..last_gap].iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)
    })
}

/// Compares without a branch for each byte, so that it compiles to vector instructions.
#[inline(always)]
fn are_alike(ours: &[u8; BLOCK], theirs: &[u8; BLOCK], spacing: Spacing) -> bool {
    let significant = if spacing == Spacing::LineBreaks { b'\n' } else { 0 };
    let is_free = |byte: u8| ((byte == b' ') | (byte.wrapping_sub(b'\t') <= 4)) & (byte != significant);
    let faults = |all: u8, (&a, &b): (&u8, &u8)| all | u8::from((a != b) & !(is_free(a) & is_free(b)));
    ours == theirs || (spacing != Spacing::All && ours.iter().zip(theirs).fold(0, faults) == 0)
}

/// Counts the equal bytes at the start, and stops once it has a block.
#[inline(always)]
fn equal_bytes(ours: &[u8], theirs: &[u8]) -> usize {
    let mut equal = 0;
    while let (Some(a), Some(b)) = (ours[equal..].first_chunk(), theirs[equal..].first_chunk()) {
        let unequal = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if unequal != 0 || equal >= BLOCK {
            return equal + unequal.trailing_zeros() as usize / 8;
        }
        equal += 8;
    }
    equal + ours[equal..].iter().zip(&theirs[equal..]).take_while(|(a, b)| a == b).count()
}

struct Gap {
    width: usize,
    breaks: usize,
}

/// Measures the white space at the start of `text`.
#[inline(always)]
fn gap(text: &[u8]) -> Gap {
    let spaces = text.iter().take_while(|&&byte| is_space(byte));
    spaces.fold(Gap { width: 0, breaks: 0 }, |gap, &byte| Gap {
        width: gap.width + 1,
        breaks: gap.breaks + usize::from(byte == b'\n'),
    })
}
