//! Puts centres in an order in which neighbours stand together, so that a row is near few groups.

use super::points::{Points, Rounder};
use crate::kernel::row::accumulate;
use crate::simd::Precision;
use crate::simd::lanes::MAX_LANES;
use crate::{Centres, Result, Runtime};

/// How often a cut is turned to lie between the means of its two sides.
const TURNS: usize = 3;

/// Halves `members` again and again, until each part is one group of `size`. Only the last is smaller.
/// `points` are the rounded `centres`.
pub fn arrange(centres: &Centres, points: &Points, members: &mut [u32], size: usize, runtime: &Runtime) -> Result<()> {
    if members.len() <= size {
        return Ok(());
    }
    let (isa, cut) = (runtime.isa, members.len().div_ceil(size) / 2 * size);
    let mut rounder = Rounder::new(isa, &points.transform);
    let mut poles = Points::zeros(&points.transform, 2, Precision::Short, MAX_LANES)?;
    for turn in 0..=TURNS {
        // Evenly spaced members stand in for a side, and at first a single one does.
        let picks = if turn == 0 { 1 } else { 32 };
        for (pole, side) in [&members[..cut], &members[cut..]].into_iter().enumerate() {
            let picked = side.iter().step_by(side.len().div_ceil(picks));
            let (mut mean, share) = (vec![0.0; centres.dim()], 1.0 / picked.len() as f64);
            picked.for_each(|&member| _ = accumulate(isa, &mut mean, share, &centres[member as usize]));
            poles.set(pole, &mean, &mut rounder);
        }
        let leaning = |&member: &u32| {
            let [a, b] = [0, 1].map(|pole| points.distance(isa, member as usize, &poles, pole).high);
            (a * a - b * b, member)
        };
        let mut leanings: Vec<(f32, u32)> = members.iter().map(leaning).collect();
        leanings.select_nth_unstable_by(cut, |a, b| a.0.total_cmp(&b.0));
        members.iter_mut().zip(leanings).for_each(|(member, leaning)| *member = leaning.1);
    }
    let nanos = members.len() * centres.dim();
    let sides: [&mut [u32]; 2] = members.split_at_mut(cut).into();
    runtime.map(sides.into_iter(), nanos, |side| arrange(centres, points, side, size, runtime))?;
    Ok(())
}
