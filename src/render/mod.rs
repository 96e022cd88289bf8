//! Reports in every format. Text for the terminal always carries its colours;
//! the stream that prints it takes them out where they are not wanted.

mod bisection;
mod board;
mod cache;
mod changes;
mod class;
mod comparison;
mod conclusion;
mod counterexample;
mod destination;
mod feedback;
mod findings;
mod gradebook;
mod gradescope;
mod html;
mod junit;
mod mark;
mod markdown;
mod progress;
mod proposal;
mod quality;
mod repeats;
mod run;
mod screen;
mod sheet;
mod stats;
mod style;
mod summary;
mod table;
mod validation;
mod values;
mod zip;

use std::io::{self, Write};

use crate::model::Report;
pub use board::board;
pub use cache::CacheSummary;
pub use destination::Destination;
pub use feedback::Feedback;
pub use gradebook::{CourseRow, course_gradebook, gradebook};
pub use gradescope::gradescope;
pub use html::{SCRIPTS, STYLE, feedback, html};
pub use junit::junit;
pub use markdown::markdown;
pub use progress::{Progress, print_above_bars};
pub use proposal::ProposalSummary;
pub use sheet::{BYTE_ORDER_MARK, results, tokens};
pub use stats::tally;
pub use style::{BAD, BOLD, DIM, GOOD, count, lines, paint};
pub use summary::{Summary, notes};
pub use table::Table;
pub use zip::{PackedFile, feedback_zip, zip};

pub fn json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, report)?;
    writeln!(out)
}
