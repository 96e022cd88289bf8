//! Lays excerpts out as numbered lines, so that an answer and an output can stand side by side.

use serde::Serialize;

use crate::model::{Excerpt, Excerpts, printable};

pub const TITLES: [&str; 3] = ["Input", "Answer", "Output"];

#[derive(Default, Serialize)]
pub struct Line {
    /// `None` for a line that is only there to keep the sides level, or to say that more follows.
    pub number: Option<u64>,
    pub before: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub differs: bool,
}

/// Under the headings in [`TITLES`]. The marked lines are level, and those after them are compared as text.
pub fn panes(excerpts: &Excerpts) -> [Vec<Line>; 3] {
    let [input, mut answer, mut output] = [&excerpts.input, &excerpts.answer, &excerpts.output].map(lines);
    let marked = |lines: &[Line]| lines.iter().position(|line| line.marked.is_some());
    if let Some((left, right)) = marked(&answer).zip(marked(&output)) {
        let level = left.max(right);
        answer.splice(..0, (left..level).map(|_| Line::default()));
        output.splice(..0, (right..level).map(|_| Line::default()));
        for row in level..answer.len().max(output.len()) {
            let words = |lines: &[Line]| {
                lines.get(row).map(|line| line.before.split_whitespace().collect::<Vec<_>>().join(" "))
            };
            let (ours, theirs) = (words(&answer), words(&output));
            // Past the end of an excerpt, nothing is known of a side that goes on.
            let is_known =
                (ours.is_some() || !excerpts.answer.more) && (theirs.is_some() || !excerpts.output.more);
            let differs =
                row == level || (is_known && ours.unwrap_or_default() != theirs.unwrap_or_default());
            [&mut answer, &mut output]
                .into_iter()
                .filter_map(|side| side.get_mut(row))
                .for_each(|line| line.differs = differs);
        }
    }
    let ended = |mut lines: Vec<Line>, excerpt: &Excerpt| {
        lines.extend(excerpt.more.then(|| Line { before: "…".to_owned(), ..Line::default() }));
        lines
    };
    [ended(input, &excerpts.input), ended(answer, &excerpts.answer), ended(output, &excerpts.output)]
}

fn lines(excerpt: &Excerpt) -> Vec<Line> {
    let plain = |text: &str| Line { before: printable(text), ..Line::default() };
    let mut lines: Vec<Line> = excerpt.before.split('\n').map(plain).collect();
    let mut rest = excerpt.after.split('\n');
    if let Some(joint) = lines.last_mut() {
        joint.marked = excerpt.marked.as_deref().map(printable);
        let part = if joint.marked.is_some() { &mut joint.after } else { &mut joint.before };
        part.push_str(&printable(rest.next().unwrap_or_default()));
    }
    lines.extend(rest.map(plain));
    for (line, offset) in lines.iter_mut().zip(0..) {
        line.number = excerpt.line.checked_add(offset);
    }
    lines
}
