//! Random rows, asked of the dice just as `kmeans()` asks them of R's generator.

use std::collections::HashMap;

use rand::Rng;

use super::{Dice, Generator, Start};
use crate::data::{distinct, Rows};
use crate::{buffer, Result, Runtime};

/// A single start is drawn from all rows, and again from the distinct ones if it holds duplicates.
/// Several starts are all drawn from the distinct rows, which `known` keeps for later calls.
pub(super) fn starts(
    rows: &impl Rows,
    known: &mut Option<Vec<u32>>,
    clusters: usize,
    count: usize,
    dice: &mut dyn Dice,
    runtime: &Runtime,
) -> Result<Vec<Start>> {
    if count == 1 {
        let chosen = dice.sample(rows.count(), clusters, 1)?;
        if distinct::count_up_to(rows, chosen.iter().map(|&row| row as usize), clusters)? == clusters {
            return Ok(vec![Start::Rows(chosen)]);
        }
    }
    let distinct = match known {
        Some(distinct) => distinct,
        None => known.insert(distinct::all(rows, runtime)?),
    };
    let draws = dice.sample(distinct.len(), clusters, count)?;
    let start = |draw: &[u32]| Start::Rows(draw.iter().map(|&at| distinct[at as usize]).collect());
    buffer::collect(draws.chunks_exact(clusters).map(start))
}

/// `size` different numbers below `population`: the start of a shuffle, of which only the
/// displaced entries are stored.
pub fn sample(generator: &mut Generator, population: usize, size: usize) -> Vec<u32> {
    let mut displaced = HashMap::with_capacity_and_hasher(size, foldhash::fast::FixedState::default());
    let draw = |front: u32| {
        let pick = generator.random_range(front..population as u32);
        let replacement = displaced.get(&front).copied().unwrap_or(front);
        displaced.insert(pick, replacement).unwrap_or(pick)
    };
    (0..size as u32).map(draw).collect()
}
