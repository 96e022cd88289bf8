//! Drops the turns that some best plan does without. On a random board that settles most cameras, and
//! it goes on by itself: each turn that goes leaves cells surely seen, or to one dial alone.

use super::puzzle::{Dial, Puzzle, Sight, Turns};
use crate::model::{Budget, SolveError};
use crate::surveillance::camera::Facing;

/// Sets and removes the dials that are left with one turn. Gives the cells that nothing can see any more.
pub fn reduce(
    puzzle: &mut Puzzle,
    facings: &mut [Facing],
    budget: &mut Budget<'_>,
) -> Result<usize, SolveError> {
    let Puzzle { dials, is_open } = puzzle;
    let mut watchers = vec![0u32; is_open.len()];
    dials.iter().flat_map(|(_, sights)| sights).for_each(|sight| watchers[sight.cell as usize] += 1);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (dial, sights) in dials.iter_mut() {
            budget.spend(64 + 4 * sights.len())?;
            sights.retain(|sight| is_open[sight.cell as usize]);
            let kept = undominated(dial, sights, &watchers);
            if kept != dial.all() {
                has_changed = true;
                keep(dial, sights, kept);
                sights.retain(|&Sight { cell, turns }| {
                    is_open[cell as usize] = turns != dial.all();
                    watchers[cell as usize] -= u32::from(turns == 0);
                    turns != 0 && turns != dial.all()
                });
            }
            if dial.count == 1 {
                dial.set(0, facings);
            }
        }
        dials.retain(|(dial, _)| dial.count > 1);
    }
    Ok(is_open.iter().zip(watchers).filter(|&(&is_open, watchers)| is_open && watchers == 0).count())
}

/// A turn is dominated if changing to another one gains, in cells that no other dial can see, as much
/// as it could possibly lose.
fn undominated(dial: &Dial, sights: &[Sight], watchers: &[u32]) -> Turns {
    let (mut all, mut own) = ([0; 16], [0; 16]);
    for sight in sights {
        all[usize::from(sight.turns)] += 1;
        own[usize::from(sight.turns)] += u32::from(watchers[sight.cell as usize] == 1);
    }
    let only = |cells: &[u32; 16], by: u8, not_by: u8| -> u32 {
        cells.iter().zip(0_u32..).map(|(cells, turns)| cells * (turns >> by & !(turns >> not_by) & 1)).sum()
    };
    (0..dial.count).fold(dial.all(), |kept, turn| {
        let mut others = (0..dial.count).filter(|&other| other != turn && kept >> other & 1 == 1);
        if others.any(|other| only(&own, other, turn) >= only(&all, turn, other)) {
            kept & !(1 << turn)
        } else {
            kept
        }
    })
}

/// Numbers the kept turns from 0 again.
fn keep(dial: &mut Dial, sights: &mut [Sight], kept: Turns) {
    for turn in (0..dial.count).rev().filter(|turn| kept >> turn & 1 == 0) {
        dial.facings.copy_within(usize::from(turn) + 1.., usize::from(turn));
        dial.count -= 1;
        let below = (1 << turn) - 1;
        sights.iter_mut().for_each(|sight| sight.turns = sight.turns & below | sight.turns >> 1 & !below);
    }
}
