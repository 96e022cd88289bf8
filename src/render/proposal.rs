//! Shows on the terminal how answers would change.

use std::fmt;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::style::{self, BAD, BOLD, DIM, GOOD, more, paint};
use super::summary::notes;
use crate::content::Content;
use crate::model::{AnswerChange, Proposal, Verdict, escaped, printable};

const FILES_SHOWN: usize = 20;
const LINES_SHOWN: usize = 10;
const REFUSALS_SHOWN: usize = 5;
const LINE_WIDTH: usize = 160;
/// Of a longer file, this much is compared, from just before the first difference.
const COMPARED_BYTES: usize = 256 << 10;
const DIFF_TIME: Duration = Duration::from_millis(200);

pub struct ProposalSummary<'a> {
    pub proposal: &'a Proposal,
    pub verbose: bool,
}

impl fmt::Display for ProposalSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Proposal { changes, refused, .. } = self.proposal;
        // An answer that is lost matters more than one that is new.
        let (new, changed): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.is_new);
        let most = style::limit(FILES_SHOWN, self.verbose);
        for change in changed.iter().chain(&new).take(most) {
            let title = if change.is_new { "Create" } else { "Change" };
            writeln!(f, "{} {}", paint(BOLD, title), printable(&change.path.to_string_lossy()))?;
            let lines = difference(change).unwrap_or_else(|error| vec![format!("cannot be shown: {error}")]);
            let shown = style::limit(if change.is_new { LINES_SHOWN / 3 } else { LINES_SHOWN }, self.verbose);
            lines.iter().take(shown).try_for_each(|line| writeln!(f, "    {line}"))?;
            if lines.len() > shown {
                write!(f, "    {}", more(lines.len() - shown, "more line"))?;
            }
        }
        f.write_str(&more(changes.len().saturating_sub(most), "more file"))?;

        let mut distinct = Vec::from_iter(refused);
        distinct.dedup_by(|later, first| {
            later.verdict == Verdict::CompileError && later.message == first.message
        });
        let most = style::limit(REFUSALS_SHOWN, self.verbose);
        for case in distinct.iter().take(most) {
            writeln!(
                f,
                "{} {} is left as it is",
                style::verdict(case.verdict),
                paint(BOLD, printable(&case.name))
            )?;
            f.write_str(&style::indented(&case.message, true, style::limit(LINES_SHOWN / 2, self.verbose)))?;
        }
        f.write_str(&more(distinct.len().saturating_sub(most), "more failure"))?;
        f.write_str(&notes(&self.proposal.notes))
    }
}

/// Returns the lines of a unified diff, each with its number.
fn difference(AnswerChange { path, is_new, draft, .. }: &AnswerChange) -> std::io::Result<Vec<String>> {
    let (old, new) = (if *is_new { Content::default() } else { Content::open(path)? }, Content::open(draft)?);
    let [old, new] = [old.bytes()?, new.bytes()?];
    // Line ends and such are seldom what changed, and would mark every line.
    let [old, new] = [&old, &new].map(|text| text.split_inclusive(|&byte| byte == b'\n'));
    let is_same = |(old, new): &(&[u8], &[u8])| old.trim_ascii_end() == new.trim_ascii_end();
    let skipped = old.clone().zip(new.clone()).take_while(is_same).count().saturating_sub(1);
    // Where the first difference is far into a long line, the start of each line is left out.
    let first = old.clone().zip(new.clone()).find(|both| !is_same(both));
    let column =
        first.map_or(0, |(old, new)| old.iter().zip(new).take_while(|(old, new)| old == new).count());
    let start = if column > LINE_WIDTH / 2 { column - LINE_WIDTH / 4 } else { 0 };
    let part = |line: &[u8]| {
        let rest = line.trim_ascii_end().get(start..).unwrap_or_default();
        format!("{}{}", if start > 0 { "…" } else { "" }, escaped(&rest[..rest.len().min(COMPARED_BYTES)]))
    };
    let [old, new] = [old, new].map(|lines| {
        let mut room = COMPARED_BYTES;
        let lines = lines.skip(skipped).take_while(|line| {
            let had_room = room > 0;
            room = room.saturating_sub(line.len());
            had_room
        });
        Vec::from_iter(lines.map(part))
    });
    let [old, new] = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(String::as_str)));
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    let shown = |change: similar::Change<&str>| {
        let number = skipped + 1 + change.new_index().or(change.old_index()).unwrap_or(0);
        let colour = match change.tag() {
            ChangeTag::Equal => DIM,
            ChangeTag::Delete => BAD,
            ChangeTag::Insert => GOOD,
        };
        let text = style::name(change.value(), LINE_WIDTH);
        format!(
            "{} {}",
            paint(DIM, format_args!("{number:>4}")),
            paint(colour, format_args!("{} {text}", change.tag()))
        )
    };
    let operations = diff.grouped_ops(1).concat();
    let lines =
        Vec::from_iter(operations.iter().flat_map(|operation| diff.iter_changes(operation)).map(shown));
    Ok(match (lines.is_empty(), is_new) {
        (true, true) => vec![paint(DIM, "(empty)")],
        (true, false) => vec![paint(DIM, "(only blanks at the ends of lines differ)")],
        _ => lines,
    })
}
