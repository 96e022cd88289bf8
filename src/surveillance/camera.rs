//! The kinds of camera and the ways that they can be turned.

/// The directions are in clockwise order, so that adding one is a quarter-turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Up,
    Right,
    Down,
    Left,
}

use Direction::{Down, Left, Right, Up};

impl Direction {
    pub const ALL: [Self; 4] = [Up, Right, Down, Left];

    pub fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }
}

/// A facing is the set of directions in which a camera looks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facing(u8);

impl Facing {
    pub const fn of(directions: &[Direction]) -> Self {
        match directions {
            [] => Self(0),
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    pub const fn with(self, direction: Direction) -> Self {
        Self(self.0 | 1 << direction as u8)
    }

    pub fn contains(self, direction: Direction) -> bool {
        self.with(direction) == self
    }

    pub fn directions(self) -> impl Iterator<Item = Direction> {
        Direction::ALL.into_iter().filter(move |&direction| self.contains(direction))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    One = 1,
    Opposite,
    Corner,
    Three,
    Four,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::One, Self::Opposite, Self::Corner, Self::Three, Self::Four];

    /// Lists the directions in which the camera looks before it is turned.
    pub fn lenses(self) -> &'static [Direction] {
        match self {
            Self::One => &[Up],
            Self::Opposite => &[Up, Down],
            Self::Corner => &[Up, Right],
            Self::Three => &[Up, Right, Down],
            Self::Four => &Direction::ALL,
        }
    }

    pub fn facing(self, quarters: usize) -> Facing {
        let lenses = [0b0001u8, 0b0101, 0b0011, 0b0111, 0b1111][self as usize - 1];
        Facing((lenses * 0x11).rotate_left(quarters as u32) & 0xF)
    }

    /// Lists the distinct facings that turning the camera yields.
    pub fn facings(self) -> &'static [Facing] {
        const fn of(directions: &[Direction]) -> Facing {
            Facing::of(directions)
        }
        const fn all_but(direction: Direction) -> Facing {
            Facing(0xF ^ of(&[direction]).0)
        }
        match self {
            Self::One => &const { [of(&[Up]), of(&[Right]), of(&[Down]), of(&[Left])] },
            Self::Opposite => &const { [of(&[Up, Down]), of(&[Right, Left])] },
            Self::Corner => {
                &const { [of(&[Up, Right]), of(&[Right, Down]), of(&[Down, Left]), of(&[Left, Up])] }
            }
            Self::Three => &const { [all_but(Left), all_but(Up), all_but(Right), all_but(Down)] },
            Self::Four => &const { [of(&Direction::ALL)] },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub row: u32,
    pub column: u32,
    pub kind: Kind,
}
