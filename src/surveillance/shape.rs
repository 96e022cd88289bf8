//! Boards of a chosen size, with a chosen number of cameras and walls.

use std::str::FromStr;

use fastrand::Rng;

use super::grid::{EMPTY, Grid, LONGEST_SIDE, MAX_CAMERAS, WALL};

const LONGEST_MADE: usize = 1024;

/// `N`, or `A..B` with both ends included.
#[derive(Clone, Copy, Debug)]
pub struct Span(usize, usize);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
        match (least.trim().parse(), most.trim_start_matches('=').trim().parse()) {
            (Ok(least), Ok(most)) if least <= most => Ok(Self(least, most)),
            _ => Err(format!("`{text}` is not a number or a range; write one like 8 or 2..5")),
        }
    }
}

/// What is left out varies within the contest's limits.
#[derive(Clone, Copy)]
pub struct Shape {
    rows: Span,
    columns: Span,
    cameras: Span,
    walls: Option<Span>,
}

impl Shape {
    pub fn new([rows, columns, cameras, walls]: [Option<Span>; 4]) -> Result<Self, String> {
        let [rows, columns] = [rows, columns].map(|side| side.unwrap_or(Span(1, LONGEST_SIDE)));
        if rows.0.min(columns.0) == 0 || rows.1.max(columns.1) > LONGEST_MADE {
            return Err(format!("a side must be from 1 to {LONGEST_MADE}"));
        }
        let shape = Self { rows, columns, cameras: cameras.unwrap_or(Span(0, MAX_CAMERAS)), walls };
        if shape.least_area() > rows.1 * columns.1 {
            return Err(format!(
                "that many cameras and walls do not fit on a board of {} by {}",
                rows.1, columns.1
            ));
        }
        Ok(shape)
    }

    fn least_area(&self) -> usize {
        self.cameras.0.saturating_add(self.walls.map_or(0, |walls| walls.0))
    }

    pub fn is_within_the_contests_limits(&self) -> bool {
        self.rows.1.max(self.columns.1) <= LONGEST_SIDE && self.cameras.1 <= MAX_CAMERAS
    }

    pub fn board(&self, seed: u64) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let needed = self.least_area();
        let rows = rng.usize(self.rows.0.max(needed.div_ceil(self.columns.1))..=self.rows.1);
        let columns = rng.usize(self.columns.0.max(needed.div_ceil(rows))..=self.columns.1);
        let area = rows * columns;
        let Span(fewest_walls, most_walls) = self.walls.unwrap_or(Span(0, area / 5));
        let cameras = rng.usize(self.cameras.0..=self.cameras.1.min(area - fewest_walls));
        let mut cells = vec![WALL; rng.usize(fewest_walls..=most_walls.min(area - cameras))];
        cells.extend((0..cameras).map(|_| rng.u8(1..=5)));
        cells.resize(area, EMPTY);
        rng.shuffle(&mut cells);
        Grid(cells.chunks(columns).map(<[u8]>::to_vec).collect()).text()
    }
}
