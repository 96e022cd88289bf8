//! Describes a mismatch: its line, its token, and a short excerpt of each side.

use std::io;

use super::excerpt::boundary;
use super::is_space;
use super::stream::{Mismatch, MismatchKind};
use crate::content::Content;
use crate::model::escaped;

const EXCERPT_BYTES: usize = 48;
/// This much of a long token is shown before the byte that differs.
const LEAD_BYTES: u64 = 24;

pub fn describe(mismatch: &Mismatch, answer: &Content, output: &Content) -> io::Result<String> {
    let Mismatch { answer_at, output_at, .. } = *mismatch;
    let is_short = output_at == output.len() && mismatch.kind != MismatchKind::Space;
    // An output that ends early has no position for what is missing, so the answer's is used.
    let Position { line, token } =
        if is_short { position(answer, answer_at)? } else { position(output, output_at)? };
    let (expected, got) = match mismatch.kind {
        MismatchKind::Tokens { common_bytes } => {
            let skipped = if common_bytes < EXCERPT_BYTES as u64 - 8 { 0 } else { common_bytes - LEAD_BYTES };
            (excerpt(answer, answer_at, skipped)?, excerpt(output, output_at, skipped)?)
        }
        MismatchKind::LineBreaks { expected, got } => {
            let breaks = |count| match count {
                0 => "no line break".to_owned(),
                1 => "1 line break".to_owned(),
                _ => format!("{count} line breaks"),
            };
            let before = |content, at, count| {
                io::Result::Ok(format!("{} before {}", breaks(count), excerpt(content, at, 0)?))
            };
            (before(answer, answer_at, expected)?, before(output, output_at, got)?)
        }
        MismatchKind::Space => (space(answer, answer_at)?, space(output, output_at)?),
    };
    Ok(format!("line {line}, token {token}: expected {expected}, got {got}"))
}

/// A position is a line, and the number of a token within it. Both count from 1.
pub struct Position {
    pub line: u64,
    token: u64,
}

/// Returns the position of the next token from `offset` on.
pub fn position(content: &Content, offset: u64) -> io::Result<Position> {
    let (mut line, mut token, mut is_in_token, mut left) = (1, 1, false, offset);
    content.any_chunk(|chunk| {
        let mut chunk = &chunk[..left.min(chunk.len() as u64) as usize];
        left -= chunk.len() as u64;
        if let Some(last_break) = memchr::memrchr(b'\n', chunk) {
            line += memchr::memchr_iter(b'\n', chunk).count() as u64;
            (token, is_in_token, chunk) = (1, false, &chunk[last_break + 1..]);
        }
        for &byte in chunk {
            token += u64::from(!is_in_token && !is_space(byte));
            is_in_token = !is_space(byte);
        }
        left == 0
    })?;
    Ok(Position { line, token })
}

fn excerpt(content: &Content, token_at: u64, skipped: u64) -> io::Result<String> {
    if token_at == content.len() {
        return Ok("the end of the output".to_owned());
    }
    let bytes = content.slice(token_at + skipped, EXCERPT_BYTES + 4)?;
    let mut token = bytes.split(|&byte| is_space(byte)).next().unwrap_or_default();
    let (before, after) = (skipped > 0, token.len() > EXCERPT_BYTES + 3);
    if after {
        token = &token[..boundary(token, EXCERPT_BYTES)];
    }
    if before {
        token = &token[boundary(token, 0)..];
    }
    let dots = |is_cut| if is_cut { "…" } else { "" };
    Ok(format!("{}{}{}", dots(before), escaped(token), dots(after)))
}

fn space(content: &Content, offset: u64) -> io::Result<String> {
    Ok(match content.slice(offset, 1)?.first() {
        Some(b' ') => "a space".to_owned(),
        Some(b'\t') => "a tab".to_owned(),
        Some(b'\n') => "a line break".to_owned(),
        Some(b'\r') => "a carriage return".to_owned(),
        Some(&byte) if is_space(byte) => escaped(&[byte]),
        _ => excerpt(content, offset, 0)?,
    })
}
