//! The office, and the lines of sight through it.

use super::camera::{Camera, Direction};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// Empty, and not seen so far.
    Blind,
    /// Empty, and marked by [`Board::watch`].
    Seen,
    Camera,
    Wall,
}

#[derive(Debug, PartialEq)]
pub struct Board {
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub cells: Vec<Cell>,
    /// In reading order.
    pub cameras: Vec<Camera>,
}

impl Board {
    pub fn position(&self, camera: &Camera) -> usize {
        camera.row as usize * self.columns + camera.column as usize
    }

    /// The empty cells that a camera sees in one direction: through other cameras, up to a wall or the edge.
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

    /// An upper bound on the steps that one camera's rays take.
    pub fn steps_per_camera(&self) -> usize {
        self.rows + self.columns
    }
}

pub fn blind_spots(cells: &[Cell]) -> usize {
    cells.iter().filter(|&&cell| cell == Cell::Blind).count()
}
