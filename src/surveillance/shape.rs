//! Boards of a chosen size, with a chosen number of cameras and walls.

use std::str::FromStr;

use fastrand::Rng;

use super::grid::{EMPTY, Grid, LONGEST_SIDE, MAX_CAMERAS, WALL};

const MAX_GENERATED_SIDE: usize = 1024;

/// A span is written `N`, or `A..B` with both ends included.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    min: usize,
    max: usize,
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (min, max) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
        match (min.trim().parse(), max.trim_start_matches('=').trim().parse()) {
            (Ok(min), Ok(max)) if min <= max => Ok(Self { min, max }),
            _ => Err(format!("`{text}` is not a number or a range; write one like 8 or 2..5")),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    rows: Span,
    columns: Span,
    cameras: Span,
    walls: Option<Span>,
}

impl Shape {
    /// Lets each span that is `None` vary within the contest's limits.
    pub fn new([rows, columns, cameras, walls]: [Option<Span>; 4]) -> Result<Self, String> {
        let [rows, columns] = [rows, columns].map(|side| side.unwrap_or(Span { min: 1, max: LONGEST_SIDE }));
        if rows.min.min(columns.min) == 0 || rows.max.max(columns.max) > MAX_GENERATED_SIDE {
            return Err(format!("a side must be from 1 to {MAX_GENERATED_SIDE}"));
        }
        let cameras = cameras.unwrap_or(Span { min: 0, max: MAX_CAMERAS });
        let shape = Self { rows, columns, cameras, walls };
        if shape.least_area() > rows.max * columns.max {
            let size = format!("{} by {}", rows.max, columns.max);
            return Err(format!("that many cameras and walls do not fit on a board of {size}"));
        }
        Ok(shape)
    }

    fn least_area(&self) -> usize {
        self.cameras.min.saturating_add(self.walls.map_or(0, |walls| walls.min))
    }

    pub fn is_within_the_contests_limits(&self) -> bool {
        self.rows.max.max(self.columns.max) <= LONGEST_SIDE && self.cameras.max <= MAX_CAMERAS
    }

    pub fn board(&self, seed: u64) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let needed = self.least_area();
        let rows = rng.usize(self.rows.min.max(needed.div_ceil(self.columns.max))..=self.rows.max);
        let columns = rng.usize(self.columns.min.max(needed.div_ceil(rows))..=self.columns.max);
        let area = rows * columns;
        let walls = self.walls.unwrap_or(Span { min: 0, max: area / 5 });
        let cameras = rng.usize(self.cameras.min..=self.cameras.max.min(area - walls.min));
        let mut cells = vec![WALL; rng.usize(walls.min..=walls.max.min(area - cameras))];
        cells.extend((0..cameras).map(|_| rng.u8(1..=5)));
        cells.resize(area, EMPTY);
        rng.shuffle(&mut cells);
        Grid::new(columns, &cells).text()
    }
}
