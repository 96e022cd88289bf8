//! Walks two streams side by side to their first difference. It keeps only offsets: what people are
//! told about a difference is worked out afterwards, when there is one.

use std::io::{self, BufRead};

use super::fast_path::equal_tokens;
use super::is_space;
use super::number::Number;
use crate::problem::{Rule, Spacing};

#[derive(Debug, PartialEq)]
pub struct Mismatch {
    pub kind: MismatchKind,
    pub answer_at: u64,
    pub output_at: u64,
}

#[derive(Debug, PartialEq)]
pub enum MismatchKind {
    /// The offsets are where the tokens start, or the end of a side that has none left.
    Tokens { common_bytes: u64 },
    /// The offsets are those of the tokens that follow.
    LineBreaks { expected: usize, got: usize },
    /// The offsets are those of the first bytes that differ.
    Space,
}

pub fn mismatch(rule: &Rule, answer: impl BufRead, output: impl BufRead) -> io::Result<Option<Mismatch>> {
    let mut pair =
        Pair { answer: Side { reader: answer, offset: 0 }, output: Side { reader: output, offset: 0 } };
    let mut numbers = rule.reads_numbers().then(|| [Number::default(), Number::default()]);
    // Each round starts where a token has just ended on both sides.
    loop {
        pair.skip_equal_tokens(rule.spacing)?;
        let (mut expected, mut got) = (0, 0);
        if rule.spacing == Spacing::All {
            pair.skip_alike(|a, b| is_space(a) && a == b, |_, _| {})?;
            if pair.next()?.into_iter().flatten().any(is_space) {
                return Ok(Some(pair.mismatch(MismatchKind::Space)));
            }
        } else {
            pair.answer.skip(is_space, |space| expected += line_breaks(space))?;
            pair.output.skip(is_space, |space| got += line_breaks(space))?;
        }
        match pair.next()? {
            [None, None] => return Ok(None),
            [Some(_), Some(_)] if rule.spacing == Spacing::LineBreaks && expected != got => {
                return Ok(Some(pair.mismatch(MismatchKind::LineBreaks { expected, got })));
            }
            _ => {}
        }
        let [answer_at, output_at] = [pair.answer.offset, pair.output.offset];
        if let Some(common_bytes) = pair.compare_tokens(rule, numbers.as_mut())? {
            return Ok(Some(Mismatch { kind: MismatchKind::Tokens { common_bytes }, answer_at, output_at }));
        }
    }
}

fn line_breaks(space: &[u8]) -> usize {
    space.iter().filter(|&&byte| byte == b'\n').count()
}

struct Side<R> {
    reader: R,
    offset: u64,
}

impl<R: BufRead> Side<R> {
    fn advance(&mut self, count: usize) {
        self.reader.consume(count);
        self.offset += count as u64;
    }

    /// Moves past the bytes that pass `test`, and shows them to `visit`.
    fn skip(&mut self, test: impl Fn(u8) -> bool, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
        loop {
            let chunk = self.reader.fill_buf()?;
            let count = chunk.iter().take_while(|&&byte| test(byte)).count();
            visit(&chunk[..count]);
            let is_over = count < chunk.len() || count == 0;
            self.advance(count);
            if is_over {
                return Ok(());
            }
        }
    }
}

struct Pair<A, O> {
    answer: Side<A>,
    output: Side<O>,
}

impl<A: BufRead, O: BufRead> Pair<A, O> {
    fn chunks(&mut self) -> io::Result<[&[u8]; 2]> {
        Ok([self.answer.reader.fill_buf()?, self.output.reader.fill_buf()?])
    }

    fn next(&mut self) -> io::Result<[Option<u8>; 2]> {
        Ok(self.chunks()?.map(|chunk| chunk.first().copied()))
    }

    fn advance(&mut self, count: usize) {
        self.answer.advance(count);
        self.output.advance(count);
    }

    fn mismatch(&self, kind: MismatchKind) -> Mismatch {
        Mismatch { kind, answer_at: self.answer.offset, output_at: self.output.offset }
    }

    /// Runs the fast path over what is already buffered.
    fn skip_equal_tokens(&mut self, spacing: Spacing) -> io::Result<()> {
        let [answer, output] = self.chunks()?;
        let [in_answer, in_output] = equal_tokens(answer, output, spacing);
        self.answer.advance(in_answer);
        self.output.advance(in_output);
        Ok(())
    }

    /// Moves both sides past the bytes that are `alike`, shows them to `visit`, and counts them.
    fn skip_alike(
        &mut self,
        alike: impl Fn(u8, u8) -> bool,
        mut visit: impl FnMut(&[u8], &[u8]),
    ) -> io::Result<u64> {
        let start = self.answer.offset;
        loop {
            let [a, b] = self.chunks()?;
            let count = a.iter().zip(b).take_while(|&(&a, &b)| alike(a, b)).count();
            visit(&a[..count], &b[..count]);
            let is_over = count < a.len().min(b.len()) || count == 0;
            self.advance(count);
            if is_over {
                return Ok(self.answer.offset - start);
            }
        }
    }

    /// Returns `None` if the tokens match, and otherwise how many bytes they have in common.
    fn compare_tokens(
        &mut self,
        rule: &Rule,
        mut numbers: Option<&mut [Number; 2]>,
    ) -> io::Result<Option<u64>> {
        numbers.iter_mut().flat_map(|numbers| numbers.iter_mut()).for_each(Number::clear);
        let alike =
            |a: u8, b: u8| !is_space(a) && (a == b || (rule.ignore_case && a.eq_ignore_ascii_case(&b)));
        let common_bytes = self.skip_alike(alike, |a, b| {
            if let Some([expected, got]) = &mut numbers {
                expected.read(a);
                got.read(b);
            }
        })?;
        if self.next()?.into_iter().all(|byte| byte.is_none_or(is_space)) {
            return Ok(None);
        }
        let Some([expected, got]) = numbers else { return Ok(Some(common_bytes)) };
        self.answer.skip(|byte| !is_space(byte), |rest| expected.read(rest))?;
        self.output.skip(|byte| !is_space(byte), |rest| got.read(rest))?;
        Ok((!expected.accepts(got, rule)).then_some(common_bytes))
    }
}
