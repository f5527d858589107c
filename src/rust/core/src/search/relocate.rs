//! Moves a centre from where it is least missed to where it helps most.

use super::move_costs::{ClusterCosts, MoveCosts};
use crate::data::Rows;
use crate::family::Family;
use crate::solution::Solution;
use crate::{Centres, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Relocation {
    pub dropped: usize,
    pub split: usize,
}

impl Relocation {
    /// Calls `place` with each cluster whose centre changes, and its new centre.
    pub fn apply<R: Rows, F: Family<R>>(
        self,
        solution: &Solution,
        costs: &MoveCosts,
        mut place: impl FnMut(usize, &[f64]),
    ) {
        if let Some(partner) = costs.clusters[self.dropped].merges_with {
            let (a, b) = (solution.stats[self.dropped].mass, solution.stats[partner].mass);
            let pairs = solution.centres[self.dropped].iter().zip(&solution.centres[partner]);
            let mut merged: Vec<f64> = pairs.map(|(x, y)| y + (x - y) * (a / (a + b))).collect();
            F::centre_from_mean(&mut merged);
            place(partner, &merged);
        }
        let halves = costs.clusters[self.split].split.halves.as_ref().expect("the cluster can be split");
        place(self.split, &halves[0]);
        place(self.dropped, &halves[1]);
    }
}

/// The centres after all relocations that gain more than they cost, if there are any. No two of
/// them touch the same cluster, so their gains add up.
pub fn all_sure<R: Rows, F: Family<R>>(solution: &Solution, costs: &MoveCosts) -> Result<Option<Centres>> {
    let clusters = &costs.clusters;
    let mut centres = None;
    let mut touched = vec![false; clusters.len()];
    let drops = costs.by_drop_cost();
    for split in costs.by_split_gain() {
        let receivers = |dropped: usize| {
            let ClusterCosts { merges_with, neighbours, .. } = &clusters[dropped];
            let dispersed = neighbours.iter().map(|&(other, _)| other).filter(|_| merges_with.is_none());
            dispersed.chain(*merges_with).chain([dropped])
        };
        let mut worthwhile = drops.iter().take_while(|&&drop| clusters[drop].drop_cost < clusters[split].split.gain);
        let is_free = |&&dropped: &&usize| receivers(dropped).all(|other| !touched[other] && other != split);
        let Some(&dropped) = worthwhile.find(is_free).filter(|_| !touched[split]) else { continue };
        receivers(dropped).chain([split]).for_each(|cluster| touched[cluster] = true);
        let centres = match &mut centres {
            Some(centres) => centres,
            None => centres.insert(solution.centres.try_clone()?),
        };
        Relocation { dropped, split }
            .apply::<R, F>(solution, costs, |cluster, centre| centres[cluster].copy_from_slice(centre));
    }
    Ok(centres)
}
