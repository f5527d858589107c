//! Tries a doubtful change on the clusters around it, while all other rows keep their labels.
//!
//! The changes are those of breathing k-means (Fritzke 2020) and random swap (Fränti 2018). Keeping
//! them local makes a trial cost the same however many clusters there are.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::move_costs::MoveCosts;
use super::relocate::Relocation;
use super::{BETTER, refine_briefly};
use crate::algorithm::assignment::Rule;
use crate::data::Rows;
use crate::family::Family;
use crate::random::Generator;
use crate::solution::Solution;
use crate::{Centres, Result, Runtime, buffer};

/// Nearly all of a change's gain shows after this many iterations.
const ITERATIONS: u32 = 2;

/// The least number of clusters around a swap. A few regions are far larger, since some gains
/// need a whole neighbourhood to shift.
const SMALLEST_REGION: f64 = 7.0;

#[derive(Debug, Clone, Copy)]
enum Change {
    Relocate(Relocation),
    /// Moves a centre onto a row.
    Swap {
        cluster: usize,
        row: u32,
    },
}

pub struct Trial {
    change: Change,
    /// The clusters that may change.
    pub region: Vec<usize>,
    /// How many rows they have.
    pub rows: usize,
}

pub struct Win {
    pub gain: f64,
    /// One for each cluster of the region.
    pub centres: Centres,
}

/// A source of trials. Its chances were tuned on public benchmark sets, and matter little.
pub struct Trials<'a> {
    costs: &'a MoveCosts,
    drops: Vec<usize>,
    splits: Vec<usize>,
}

impl<'a> Trials<'a> {
    /// `None` if no cluster can be split, as nothing can then be gained.
    pub fn new(costs: &'a MoveCosts) -> Option<Self> {
        let splits = costs.by_split_gain();
        (!splits.is_empty()).then(|| Self { costs, drops: costs.by_drop_cost(), splits })
    }

    /// The greatest split with the cheapest other drop. It is not sure to gain where the two clusters
    /// touch, as they always do among very few, and chance might pass it over.
    pub fn likeliest(&self) -> Trial {
        let split = self.splits[0];
        let relocation = Relocation { dropped: self.drops[usize::from(self.drops[0] == split)], split };
        self.trial(Change::Relocate(relocation), self.region_of(relocation, SMALLEST_REGION))
    }

    pub fn draw(&self, generator: &mut Generator) -> Trial {
        let clusters = &self.costs.clusters;
        let size = SMALLEST_REGION / (1.0 - generator.random::<f64>()).cbrt();
        let mut favour = |ranked: &[usize]| ranked[(generator.random::<f64>().powi(3) * ranked.len() as f64) as usize];
        let (dropped, split) = (favour(&self.drops), favour(&self.splits));
        let swap = |cluster: usize, into: usize, generator: &mut Generator| Change::Swap {
            cluster,
            row: *clusters[into].members.choose(generator).expect("no cluster is empty"),
        };

        let (change, region) = if dropped != split && generator.random_bool(0.85) {
            let region = self.region_of(Relocation { dropped, split }, size);
            let relocate = Change::Relocate(Relocation { dropped, split });
            (if generator.random_bool(0.75) { relocate } else { swap(dropped, split, generator) }, region)
        } else {
            let region = self.region(vec![generator.random_range(0..clusters.len())], size);
            let near = region[generator.random_range(0..region.len().min(5))];
            (swap(region[0], near, generator), region)
        };
        self.trial(change, region)
    }

    fn trial(&self, change: Change, region: Vec<usize>) -> Trial {
        Trial { change, rows: region.iter().map(|&cluster| self.costs.clusters[cluster].members.len()).sum(), region }
    }

    fn region_of(&self, Relocation { dropped, split }: Relocation, size: f64) -> Vec<usize> {
        let partner = self.costs.clusters[dropped].merges_with.filter(|&partner| partner != split);
        self.region([dropped, split].into_iter().chain(partner).collect(), 1.5 * size)
    }

    /// Adds the clusters that border most on `region`, until it has `size` of them or no neighbour.
    fn region(&self, mut region: Vec<usize>, size: f64) -> Vec<usize> {
        let mut frontier: Vec<(usize, f64)> = Vec::new();
        let mut expanded = 0;
        while (region.len() as f64) < size {
            // The borders of the changed clusters themselves count most.
            let importance = if expanded == 0 { 4.0 } else { 1.0 };
            let neighbours = region[expanded..].iter().flat_map(|&cluster| &self.costs.clusters[cluster].neighbours);
            for &(other, share) in neighbours.filter(|(other, _)| !region.contains(other)) {
                match frontier.iter_mut().find(|(known, _)| *known == other) {
                    Some((_, border)) => *border += importance * share,
                    None => frontier.push((other, importance * share)),
                }
            }
            expanded = region.len();
            let longest = (0..frontier.len()).max_by(|&a, &b| frontier[a].1.total_cmp(&frontier[b].1));
            let Some(longest) = longest else { break };
            region.push(frontier.swap_remove(longest).0);
        }
        region
    }
}

impl Trial {
    pub fn run<R: Rows, F: Family<R>>(
        &self,
        rows: &R,
        current: &Solution,
        rule: Rule,
        costs: &MoveCosts,
        runtime: &Runtime,
    ) -> Result<Option<Win>> {
        let mut start = Centres::zeros(self.region.len(), rows.dim())?;
        for (centre, &cluster) in start.iter_mut().zip(&self.region) {
            centre.copy_from_slice(&current.centres[cluster]);
        }
        let mut place = |cluster: usize, centre: &[f64]| {
            let slot = self.region.iter().position(|&member| member == cluster).expect("the region holds the change");
            start[slot].copy_from_slice(centre);
        };
        match self.change {
            Change::Relocate(relocation) => relocation.apply::<R, F>(current, costs, place),
            Change::Swap { cluster, row } => place(cluster, &rows.centres_at(&[row])?[0]),
        }
        let part = (self.rows < rows.count()).then(|| self.copy_region(rows, costs)).transpose()?;
        let after = refine_briefly::<R, F>(part.as_ref().unwrap_or(rows), &start, rule, ITERATIONS, runtime)?;
        let gain = self.region.iter().map(|&cluster| current.within[cluster]).sum::<f64>() - after.total;
        Ok((gain > BETTER * current.total).then_some(Win { gain, centres: after.centres }))
    }

    fn copy_region<R: Rows>(&self, rows: &R, costs: &MoveCosts) -> Result<R> {
        let mut chosen = buffer::with_capacity(self.rows)?;
        self.region.iter().for_each(|&cluster| chosen.extend_from_slice(&costs.clusters[cluster].members));
        rows.select(&chosen, rows.weights().select(&chosen)?)
    }
}
