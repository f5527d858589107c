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

/// Which relocations are made together.
#[derive(Clone, Copy)]
pub struct Daring {
    /// The share of a drop's cost that the split must gain.
    cost_share: f64,
    /// A neighbour that takes no more than this share of a dropped cluster's rows may change too.
    minor_share: f64,
}

impl Daring {
    /// No two relocations touch the same cluster, so their gains add up.
    pub const SURE: Self = Self { cost_share: 1.0, minor_share: 0.0 };

    /// Counts on the refiner to recover some of each cost.
    pub const BOLD: Self = Self { cost_share: 0.75, minor_share: 0.3 };
}

/// The centres after all relocations that are dared, if there are any.
pub fn all<R: Rows, F: Family<R>>(solution: &Solution, costs: &MoveCosts, daring: Daring) -> Result<Option<Centres>> {
    let clusters = &costs.clusters;
    let mut centres = None;
    let mut touched = vec![false; clusters.len()];
    let drops = costs.by_drop_cost();
    for split in costs.by_split_gain() {
        let receivers = |dropped: usize| {
            let ClusterCosts { merges_with, neighbours, .. } = &clusters[dropped];
            let dispersed = neighbours
                .iter()
                .filter(|&&(_, share)| share > daring.minor_share)
                .map(|&(other, _)| other)
                .filter(|_| merges_with.is_none());
            dispersed.chain(*merges_with).chain([dropped])
        };
        let mut worthwhile =
            drops.iter().take_while(|&&drop| daring.cost_share * clusters[drop].drop_cost < clusters[split].split.gain);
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
