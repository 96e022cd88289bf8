//! A solved board as tiles, ready to be shown.

use super::board::{Board, Cell};
use super::camera::{Direction, Facing};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tile {
    Blind,
    Seen,
    Wall,
    /// A camera has its digit in the input, and a glyph with an arm for each direction in which it looks.
    Camera(u8, char),
}

pub struct Drawing {
    columns: usize,
    tiles: Vec<Tile>,
}

impl Drawing {
    pub(super) fn new(board: &Board, facings: &[Facing]) -> Self {
        let plain = |&cell| if cell == Cell::Wall { Tile::Wall } else { Tile::Blind };
        let mut tiles: Vec<Tile> = board.cells.iter().map(plain).collect();
        for (camera, &facing) in board.cameras.iter().zip(facings) {
            tiles[board.position(camera)] = Tile::Camera(camera.kind as u8, glyph(facing));
            for direction in facing.directions() {
                board.ray(camera, direction).for_each(|cell| tiles[cell] = Tile::Seen);
            }
        }
        Self { columns: board.columns, tiles }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Tile]> {
        self.tiles.chunks(self.columns)
    }

    pub fn blind_spots(&self) -> usize {
        self.tiles.iter().filter(|&&tile| tile == Tile::Blind).count()
    }
}

fn glyph(facing: Facing) -> char {
    const BY_ARMS: [char; 16] =
        [' ', '↑', '→', '└', '↓', '↕', '┌', '├', '←', '┘', '↔', '┴', '┐', '┤', '┬', '┼'];
    BY_ARMS[facing.directions().map(|direction: Direction| 1 << direction as usize).sum::<usize>()]
}
