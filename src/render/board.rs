use super::style::{BAD, BOLD, DIM, GOOD, count, paint};
use crate::surveillance::{Drawing, Tile};

/// Draws a solved board, two characters to a cell, with a legend. It can be read without the colours.
pub fn board(drawing: &Drawing) -> String {
    let tile = |tile: &Tile| match tile {
        Tile::Blind => paint(BAD, " x"),
        Tile::Seen => paint(GOOD, " ·"),
        Tile::Wall => paint(DIM, "██"),
        Tile::Camera(kind, glyph) => paint(BOLD, format_args!("{kind}{glyph}")),
    };
    let rows: String =
        drawing.rows().map(|row| row.iter().map(tile).collect::<Vec<_>>().join(" ") + "\n").collect();
    let [camera, seen, blind, wall] =
        [Tile::Camera(3, '└'), Tile::Seen, Tile::Blind, Tile::Wall].each_ref().map(tile);
    let blind_spots = count(drawing.blind_spots(), "blind spot");
    format!(
        "{rows}\n{camera} a camera and where it looks  {seen} seen  {blind} blind  {wall} wall\n{blind_spots}\n"
    )
}
