//! Drops the turns that some best plan does without. On a random board that settles most cameras, and
//! it goes on by itself: each turn that goes leaves cells surely seen, or to one variable alone.

use super::puzzle::{Choice, Puzzle, Sight, Turns, Variable};
use crate::model::{Budget, SolveError};
use crate::surveillance::camera::Facing;

/// Sets and removes the variables that are left with one turn. Returns how many cells nothing can see any more.
pub fn reduce(
    puzzle: &mut Puzzle,
    facings: &mut [Facing],
    budget: &mut Budget<'_>,
) -> Result<usize, SolveError> {
    let Puzzle { choices, is_open } = puzzle;
    let mut watchers = vec![0u32; is_open.len()];
    choices.iter().flat_map(|choice| &choice.sights).for_each(|sight| watchers[sight.cell as usize] += 1);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for Choice { var, sights } in choices.iter_mut() {
            budget.spend(64 + 4 * sights.len())?;
            sights.retain(|sight| is_open[sight.cell as usize]);
            let kept = undominated(var, sights, &watchers);
            if kept != var.all() {
                has_changed = true;
                keep(var, sights, kept);
                sights.retain(|&Sight { cell, turns }| {
                    is_open[cell as usize] = turns != var.all();
                    watchers[cell as usize] -= u32::from(turns == 0);
                    turns != 0 && turns != var.all()
                });
            }
            if var.count == 1 {
                var.set(0, facings);
            }
        }
        choices.retain(|choice| choice.var.count > 1);
    }
    Ok(is_open.iter().zip(watchers).filter(|&(&is_open, watchers)| is_open && watchers == 0).count())
}

/// Returns the turns to keep. A turn is dominated if changing to another one gains, in cells that no other variable
/// can see, as much as it could possibly lose.
fn undominated(var: &Variable, sights: &[Sight], watchers: &[u32]) -> Turns {
    let (mut all, mut own) = ([0; 16], [0; 16]);
    for sight in sights {
        all[usize::from(sight.turns)] += 1;
        own[usize::from(sight.turns)] += u32::from(watchers[sight.cell as usize] == 1);
    }
    let only = |cells: &[u32; 16], by: u8, not_by: u8| -> u32 {
        cells.iter().zip(0_u32..).map(|(cells, turns)| cells * (turns >> by & !(turns >> not_by) & 1)).sum()
    };
    (0..var.count).fold(var.all(), |kept, turn| {
        let mut others = (0..var.count).filter(|&other| other != turn && kept >> other & 1 == 1);
        let is_dominated = others.any(|other| only(&own, other, turn) >= only(&all, turn, other));
        if is_dominated { kept & !(1 << turn) } else { kept }
    })
}

/// Drops the other turns, and renumbers the kept ones from 0.
fn keep(var: &mut Variable, sights: &mut [Sight], kept: Turns) {
    for turn in (0..var.count).rev().filter(|turn| kept >> turn & 1 == 0) {
        var.facings.copy_within(usize::from(turn) + 1.., usize::from(turn));
        var.count -= 1;
        let below = (1 << turn) - 1;
        sights.iter_mut().for_each(|sight| sight.turns = sight.turns & below | sight.turns >> 1 & !below);
    }
}
