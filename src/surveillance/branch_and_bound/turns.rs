//! Each camera's turns as masks, without those that another turn makes pointless.

use super::mask::Mask;
use crate::model::{Budget, Unsolved};
use crate::surveillance::board::Board;
use crate::surveillance::camera::{Direction, Facing};

pub struct Turns<M> {
    /// An index into the board's cameras.
    pub camera: usize,
    /// How many turns are left. The masks after them are empty, so that loops need no bound.
    pub count: usize,
    pub masks: [M; 4],
    pub facings: [Facing; 4],
}

impl<M: Mask> Turns<M> {
    pub fn of(board: &Board, index: usize) -> Self {
        let camera = &board.cameras[index];
        let rays = Direction::ALL.map(|direction| M::of(board.ray(camera, direction)));
        let facings = camera.kind.facings();
        let mut turns = Self {
            camera: index,
            count: facings.len(),
            masks: Default::default(),
            facings: Default::default(),
        };
        for (turn, &facing) in facings.iter().enumerate() {
            turns.masks[turn] = M::union(facing.directions().map(|direction| &rays[direction as usize]));
            turns.facings[turn] = facing;
        }
        turns
    }

    pub fn words(&self) -> usize {
        self.masks.iter().map(M::words).sum()
    }

    /// Forgets the cells that are seen anyway, then drops each turn that sees nothing beyond some other turn.
    fn drop_dominated(&mut self, seen: &M::Seen) {
        self.masks.iter_mut().for_each(|mask| *mask = mask.unseen(seen));
        for turn in (0..self.count).rev() {
            if (0..self.count).any(|other| other != turn && self.masks[turn].is_within(&self.masks[other])) {
                self.count -= 1;
                self.masks[turn] = M::default();
                self.masks.swap(turn, self.count);
                self.facings.swap(turn, self.count);
            }
        }
    }
}

/// Fixes and removes every camera that is left with one turn, and counts the cells that those see.
/// What one of them sees can leave another with one turn, so this repeats until nothing changes.
pub fn settle_forced<M: Mask>(
    cameras: &mut Vec<Turns<M>>,
    seen: &mut M::Seen,
    facings: &mut [Facing],
    budget: &mut Budget<'_>,
) -> Result<u32, Unsolved> {
    let mut covered = 0;
    loop {
        let covered_before = covered;
        for turns in cameras.iter_mut() {
            budget.spend(16 + 4 * turns.words())?;
            turns.drop_dominated(seen);
            if turns.count == 1 {
                covered += turns.masks[0].gain(seen);
                turns.masks[0].toggle(seen);
                facings[turns.camera] = turns.facings[0];
            }
        }
        cameras.retain(|turns| turns.count > 1);
        if covered == covered_before {
            return Ok(covered);
        }
    }
}
