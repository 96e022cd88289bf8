use std::fmt;

use console::{Alignment, measure_text_width, pad_str};

use super::style::{BOLD, paint};

/// Columns lined up by the width that their text takes on a terminal.
pub struct Table {
    rows: Vec<Vec<String>>,
    figures_from: usize,
}

impl Table {
    /// The columns from `figures_from` on are set to the right.
    pub fn new(headings: impl IntoIterator<Item = impl fmt::Display>, figures_from: usize) -> Self {
        Self { rows: vec![headings.into_iter().map(|heading| paint(BOLD, heading)).collect()], figures_from }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &String| measure_text_width(cell))
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for row in &self.rows {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let alignment = if column < self.figures_from { Alignment::Left } else { Alignment::Right };
                pad_str(cell, widths[column], alignment, None)
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
