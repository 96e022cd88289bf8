//! Boards as plain digits, for making and changing inputs.

use fastrand::Rng;

use crate::model::Bound;

pub const EMPTY: u8 = 0;
pub const WALL: u8 = 6;
/// The contest sets these two limits.
pub const LONGEST_SIDE: usize = 8;
pub const MAX_CAMERAS: usize = 8;

#[derive(Clone)]
pub struct Grid(pub Vec<Vec<u8>>);

impl Grid {
    pub fn new(columns: usize, cells: &[u8]) -> Self {
        Self(cells.chunks(columns).map(<[u8]>::to_vec).collect())
    }

    pub fn read(input: &[u8]) -> Option<Self> {
        super::parse::digits(input).ok().map(|digits| Self::new(digits.columns, &digits.cells))
    }

    /// Generates any legal board. Sizes, walls and kinds of camera all vary, since each mistake needs its own mix.
    pub fn random(rng: &mut Rng) -> Self {
        let mut side = || rng.usize(1..=LONGEST_SIDE).max(rng.usize(1..=LONGEST_SIDE));
        let (rows, columns) = (side(), side());
        let kinds: Vec<u8> = (0..rng.usize(1..=8)).map(|_| rng.u8(1..=5)).collect();
        Self::scattered(rng, rows, columns, &kinds)
    }

    pub fn scattered(rng: &mut Rng, rows: usize, columns: usize, kinds: &[u8]) -> Self {
        let area = rows * columns;
        let most_cameras = MAX_CAMERAS.min(if rng.u8(..8) == 0 { area } else { area.div_ceil(3) });
        let cameras = rng.usize(0..=most_cameras).max(rng.usize(0..=most_cameras));
        let most_walls = (area - cameras) / [1, 3, 6, 12][rng.usize(..4)];
        let mut cells = vec![WALL; rng.usize(0..=most_walls)];
        cells.extend((0..cameras).filter_map(|_| rng.choice(kinds)));
        cells.resize(area, EMPTY);
        rng.shuffle(&mut cells);
        Self::new(columns, &cells)
    }

    pub fn rows(&self) -> usize {
        self.0.len()
    }

    pub fn columns(&self) -> usize {
        self.0[0].len()
    }

    pub fn cameras(&self) -> impl Iterator<Item = u8> {
        self.0.iter().flatten().copied().filter(|cell| ![EMPTY, WALL].contains(cell))
    }

    pub fn transposed(&self) -> Self {
        Self((0..self.columns()).map(|column| self.0.iter().map(|row| row[column]).collect()).collect())
    }

    /// Describes the contest's limit that the board exceeds, if any.
    pub fn excess(&self) -> Option<String> {
        let (rows, columns, cameras) = (self.rows(), self.columns(), self.cameras().count());
        if rows.max(columns) > LONGEST_SIDE {
            return Some(format!("the board is {rows} by {columns}, and no side may pass {LONGEST_SIDE}"));
        }
        (cameras > MAX_CAMERAS).then(|| format!("it has {cameras} cameras, and the most is {MAX_CAMERAS}"))
    }

    pub fn bounds(&self) -> Vec<Bound> {
        let sizes = [
            ("N", self.rows(), [1, LONGEST_SIDE]),
            ("M", self.columns(), [1, LONGEST_SIDE]),
            ("cameras", self.cameras().count(), [0, MAX_CAMERAS]),
        ];
        let mut bounds = Vec::new();
        let mut add = |name, is_reached| bounds.push(Bound { name, is_reached, variable: None });
        for (name, value, ends) in sizes {
            ends.into_iter().for_each(|end| add(format!("{name} = {end}"), value == end));
        }
        let has = |digit| self.0.iter().any(|row| row.contains(&digit));
        (1..=5).for_each(|kind| add(format!("a camera of kind {kind}"), has(kind)));
        add("a wall".to_owned(), has(WALL));
        bounds
    }

    pub fn text(&self) -> Vec<u8> {
        let mut text = format!("{} {}\n", self.rows(), self.columns()).into_bytes();
        for row in &self.0 {
            text.extend(row.iter().flat_map(|cell| [b'0' + cell, b' ']));
            text.pop();
            text.push(b'\n');
        }
        text
    }
}
