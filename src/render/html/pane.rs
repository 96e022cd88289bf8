//! Lays excerpts out as numbered lines, so that an answer and an output can stand side by side.

use serde::Serialize;

use crate::model::{Excerpt, Excerpts, printable};

#[derive(Default, Serialize)]
pub struct Line {
    /// A line has no number if it only keeps the sides aligned, or says that more follows.
    pub number: Option<u64>,
    pub before: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub differs: bool,
}

pub fn titles(excerpts: &Excerpts) -> [String; 3] {
    match excerpts.part.as_deref().map(printable) {
        Some(part) => ["Input".to_owned(), format!("Expected {part}"), format!("Actual {part}")],
        None => ["Input", "Answer", "Output"].map(str::to_owned),
    }
}

/// Returns a pane for each of the [`titles`]. The marked lines are aligned, and later ones are compared as text.
pub fn panes(excerpts: &Excerpts) -> [Vec<Line>; 3] {
    let [input, mut answer, mut output] = [&excerpts.input, &excerpts.answer, &excerpts.output].map(lines);
    let marked = |lines: &[Line]| lines.iter().position(|line| line.marked.is_some());
    if let Some((left, right)) = marked(&answer).zip(marked(&output)) {
        let marked_row = left.max(right);
        answer.splice(..0, (left..marked_row).map(|_| Line::default()));
        output.splice(..0, (right..marked_row).map(|_| Line::default()));
        for row in marked_row..answer.len().max(output.len()) {
            let words = |lines: &[Line]| {
                lines.get(row).map(|line| line.before.split_whitespace().collect::<Vec<_>>().join(" "))
            };
            let (expected, actual) = (words(&answer), words(&output));
            // Past the end of an excerpt, nothing is known of a side that goes on.
            let is_known =
                (expected.is_some() || !excerpts.answer.more) && (actual.is_some() || !excerpts.output.more);
            let differs =
                row == marked_row || (is_known && expected.unwrap_or_default() != actual.unwrap_or_default());
            let sides = answer.get_mut(row).into_iter().chain(output.get_mut(row));
            sides.for_each(|line| line.differs = differs);
        }
    }
    let finish = |mut lines: Vec<Line>, excerpt: &Excerpt| {
        lines.extend(excerpt.more.then(|| Line { before: "…".to_owned(), ..Line::default() }));
        lines
    };
    // A case that has no input gets no pane for it.
    let has_input =
        excerpts.input.more || input.iter().any(|line| !line.before.is_empty()) || input.len() > 1;
    [
        if has_input { finish(input, &excerpts.input) } else { Vec::new() },
        finish(answer, &excerpts.answer),
        finish(output, &excerpts.output),
    ]
}

fn lines(excerpt: &Excerpt) -> Vec<Line> {
    let plain = |text: &str| Line { before: printable(text), ..Line::default() };
    let mut lines: Vec<Line> = excerpt.before.split('\n').map(plain).collect();
    let mut rest = excerpt.after.split('\n');
    if let Some(last) = lines.last_mut() {
        last.marked = excerpt.marked.as_deref().map(printable);
        let part = if last.marked.is_some() { &mut last.after } else { &mut last.before };
        part.push_str(&printable(rest.next().unwrap_or_default()));
    }
    lines.extend(rest.map(plain));
    for (line, offset) in lines.iter_mut().zip(0..) {
        line.number = excerpt.line.checked_add(offset);
    }
    lines
}
