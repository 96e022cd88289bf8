use std::fmt;

use console::{Alignment, measure_text_width, pad_str};

use super::style::{BOLD, paint};

/// A table aligns its columns by the width that their text takes on a terminal.
pub struct Table {
    rows: Vec<Vec<String>>,
    left_columns: usize,
}

impl Table {
    /// The first `left_columns` columns are left-aligned, and the rest are right-aligned.
    pub fn new(headings: impl IntoIterator<Item = impl fmt::Display>, left_columns: usize) -> Self {
        let headings = headings.into_iter().map(|heading| paint(BOLD, heading)).collect();
        Self { rows: vec![headings], left_columns }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells_in = |column: usize| self.rows.iter().filter_map(move |row| row.get(column));
        let width = |column| cells_in(column).map(|cell| measure_text_width(cell)).max();
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for row in &self.rows {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let alignment = if column < self.left_columns { Alignment::Left } else { Alignment::Right };
                pad_str(cell, widths[column], alignment, None)
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
