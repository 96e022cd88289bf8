//! Cameras that can see no cell in common do not affect each other. Searching such groups one at a
//! time adds their costs instead of multiplying them.

use std::collections::BTreeMap;

use super::mask::Wide;
use super::turns::Turns;
use crate::model::{Budget, Unsolved};

pub fn split(
    cameras: Vec<Turns<Wide>>,
    cells: usize,
    budget: &mut Budget<'_>,
) -> Result<Vec<Vec<Turns<Wide>>>, Unsolved> {
    budget.reserve(cells * size_of::<Option<u32>>())?;
    let mut first_viewer: Vec<Option<u32>> = vec![None; cells];
    let mut leaders: Vec<usize> = (0..cameras.len()).collect();
    for (camera, turns) in cameras.iter().enumerate() {
        for cell in turns.masks.iter().flat_map(Wide::cells) {
            budget.spend(4)?;
            let other = *first_viewer[cell].get_or_insert(camera as u32) as usize;
            let ours = leader(&mut leaders, camera);
            leaders[ours] = leader(&mut leaders, other);
        }
    }
    let mut parts = BTreeMap::<usize, Vec<_>>::new();
    for (camera, turns) in cameras.into_iter().enumerate() {
        parts.entry(leader(&mut leaders, camera)).or_default().push(turns);
    }
    Ok(parts.into_values().collect())
}

/// The find of a union-find, with path halving.
fn leader(leaders: &mut [usize], mut camera: usize) -> usize {
    while leaders[camera] != camera {
        leaders[camera] = leaders[leaders[camera]];
        camera = leaders[camera];
    }
    camera
}
