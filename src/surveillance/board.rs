//! The office, and the lines of sight through it.

use super::camera::{Camera, Direction, Kind};
use super::grid::{EMPTY, WALL};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Blind,
    Seen,
    Camera,
    Wall,
}

#[derive(Debug, PartialEq)]
pub struct Board {
    pub rows: usize,
    pub columns: usize,
    /// The cells and the cameras are both in reading order.
    pub cells: Vec<Cell>,
    pub cameras: Vec<Camera>,
}

impl Board {
    #[inline]
    pub fn new(columns: usize, digits: Vec<u8>) -> Self {
        let mut cameras = Vec::with_capacity(8);
        for (chunk, start) in digits.chunks(64).zip((0..).step_by(64)) {
            for offset in bits(mask_of(chunk, |digit| digit != EMPTY && digit != WALL)) {
                let (place, kind) = (start + offset as u32, Kind::ALL[usize::from(chunk[offset]) - 1]);
                cameras.push(Camera { row: place / columns as u32, column: place % columns as u32, kind });
            }
        }
        let cell = |digit| match digit {
            EMPTY => Cell::Blind,
            WALL => Cell::Wall,
            _ => Cell::Camera,
        };
        Self { rows: digits.len() / columns, columns, cells: digits.into_iter().map(cell).collect(), cameras }
    }

    pub fn position(&self, camera: &Camera) -> usize {
        camera.row as usize * self.columns + camera.column as usize
    }

    /// Lists the empty cells that a camera sees in one direction: through other cameras, up to a wall or the edge.
    pub fn ray(&self, camera: &Camera, direction: Direction) -> impl Iterator<Item = usize> {
        let (row, column, width) = (camera.row as usize, camera.column as usize, self.columns as isize);
        let (stride, length) = match direction {
            Direction::Up => (-width, row),
            Direction::Right => (1, self.columns - 1 - column),
            Direction::Down => (width, self.rows - 1 - row),
            Direction::Left => (-1, column),
        };
        let start = self.position(camera);
        (1..length as isize + 1)
            .map(move |step| start.wrapping_add_signed(step * stride))
            .take_while(|&cell| self.cells[cell] != Cell::Wall)
            .filter(|&cell| self.cells[cell] != Cell::Camera)
    }

    /// Marks a ray on a copy of this board's cells.
    pub fn watch(&self, cells: &mut [Cell], camera: &Camera, direction: Direction) {
        self.ray(camera, direction).for_each(|cell| cells[cell] = Cell::Seen);
    }

    /// Returns an upper bound on the steps that one camera's rays take.
    pub fn steps_per_camera(&self) -> usize {
        self.rows + self.columns
    }
}

pub fn blind_spots(cells: &[Cell]) -> usize {
    cells.iter().filter(|&&cell| cell == Cell::Blind).count()
}

/// Returns a bit for each of the first 64 items. It is branchless, since branches on cells cannot be predicted.
#[inline]
pub fn mask_of<T: Copy>(items: &[T], is_set: impl Fn(T) -> bool) -> u64 {
    let mut flags = [0; 64];
    flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = u8::from(is_set(item)));
    // The multiplication gathers the low bits of eight bytes in the top one.
    let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |mask, flags| mask << 8 | gather(flags))
}

/// Lists the indices of a mask's set bits, lowest first.
#[inline]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}
