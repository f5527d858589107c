//! What each cluster of a solution is worth: the cost of dropping its centre, and the gain from
//! splitting it in two.

use super::{is_codebook, refine_briefly};
use crate::algorithm::assignment::Rule;
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::init::plus_plus;
use crate::kernel::row::quick_distance;
use crate::random::generator;
use crate::simd::Isa;
use crate::solution::Solution;
use crate::{Centres, Result, Runtime, nearest};

pub struct MoveCosts {
    pub clusters: Vec<ClusterCosts>,
}

pub struct ClusterCosts {
    pub members: Vec<u32>,
    /// The runners-up of its rows, the most frequent first, each with its share of them.
    pub neighbours: Vec<(usize, f64)>,
    /// At most what it costs to drop the centre.
    pub drop_cost: f64,
    /// The neighbour to merge with, where that costs less than leaving each row to its runner-up.
    pub merges_with: Option<usize>,
    pub split: Split,
}

#[derive(Clone)]
pub struct Split {
    pub gain: f64,
    /// `None` if all rows are alike.
    pub halves: Option<Centres>,
}

impl MoveCosts {
    /// Splits are taken over from `earlier` for the clusters that have not changed.
    pub fn new<R: Rows, F: Family<R>>(
        rows: &R,
        solution: &Solution,
        earlier: Option<&Self>,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Solution { labels, centres, .. } = solution;
        let index = F::Index::new(runtime.isa, rows, centres)?;
        let pairs = nearest::pairs(rows, &index, runtime)?;
        let alternatives = nearest::map_each_row(rows, runtime, |row| {
            let other = pairs[row][usize::from(pairs[row][0] == labels[row])];
            (other, rows.weight(row) * F::loss(index.quick(rows, row, other as usize)))
        })?;
        drop(pairs);
        let tasks = solution.partition().members()?.into_iter().enumerate();
        let clusters = runtime.map(tasks, Split::nanos(rows), |(own, members)| {
            let neighbours = tally(members.iter().map(|&row| alternatives[row as usize].0));
            let dispersal = members.iter().map(|&row| alternatives[row as usize].1).sum::<f64>() - solution.within[own];
            let takers = members.iter().map(|&row| (alternatives[row as usize].0, row));
            let has_relief = is_codebook::<R, F>(rows, centres.count());
            let dispersal = dispersal - if has_relief { relief(runtime.isa, rows, solution, takers) } else { 0.0 };
            let mergers = neighbours.iter().take(4).filter_map(|&(other, _)| {
                Some((F::merger_cost(runtime.isa, [own, other].map(|at| solution.cluster(at)))?, Some(other)))
            });
            let (drop_cost, merges_with) =
                mergers.fold((dispersal, None), |best, next| if next.0 < best.0 { next } else { best });
            let split = match earlier.map(|earlier| &earlier.clusters[own]) {
                Some(before) if before.members == members => before.split.clone(),
                _ => Split::new::<R, F>(rows, &members, solution.within[own], seed.wrapping_add(own as u64), runtime)?,
            };
            Ok(ClusterCosts { members, neighbours, drop_cost, merges_with, split })
        })?;
        Ok(Self { clusters })
    }

    /// The clusters from the cheapest to drop to the dearest.
    pub fn by_drop_cost(&self) -> Vec<usize> {
        self.ranked(|cluster| cluster.drop_cost)
    }

    /// The clusters that can be split, from the greatest gain to the least.
    pub fn by_split_gain(&self) -> Vec<usize> {
        let mut ranked = self.ranked(|cluster| -cluster.split.gain);
        ranked.retain(|&cluster| self.clusters[cluster].split.halves.is_some());
        ranked
    }

    /// Whether even the best split gains under a quarter of what the cheapest drop costs.
    pub fn is_hopeless(&self) -> bool {
        let most_gain = self.clusters.iter().fold(0.0, |most, cluster| cluster.split.gain.max(most));
        self.clusters.iter().all(|cluster| 4.0 * most_gain < cluster.drop_cost)
    }

    fn ranked(&self, key: impl Fn(&ClusterCosts) -> f64) -> Vec<usize> {
        let mut ranked: Vec<usize> = (0..self.clusters.len()).collect();
        ranked.sort_by(|&a, &b| key(&self.clusters[a]).total_cmp(&key(&self.clusters[b])));
        ranked
    }
}

impl Split {
    /// A rough time for splitting every cluster.
    pub fn nanos(rows: &impl Rows) -> usize {
        rows.count() * (40 + 3 * rows.width())
    }

    /// Makes two of a cluster whose loss is `within`.
    pub fn new<R: Rows, F: Family<R>>(
        rows: &R,
        members: &[u32],
        within: f64,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        if members.iter().all(|&row| rows.same(row as usize, members[0] as usize)) {
            return Ok(Self { gain: 0.0, halves: None });
        }
        let cluster = rows.select(members, rows.weights().select(members)?)?;
        let seeds = plus_plus::choose::<R, F>(&cluster, 2, 3, &mut generator(seed, 0), runtime)?;
        let halves = refine_briefly::<R, F>(&cluster, &cluster.centres_at(&seeds)?, Rule::Nearest, 1, runtime)?;
        Ok(Self { gain: within - halves.total, halves: Some(halves.centres) })
    }
}

/// What the means save by following the rows that they take in. `takers` has each row after its new cluster.
fn relief(isa: Isa, rows: &impl Rows, solution: &Solution, takers: impl Iterator<Item = (u32, u32)>) -> f64 {
    let (mut takers, mut mean): (Vec<_>, _) = (takers.collect(), vec![0.0; rows.dim()]);
    takers.sort_unstable();
    let of_taker = |taken: &[(u32, u32)]| {
        let mass: f64 = taken.iter().map(|&(_, row)| rows.weight(row as usize)).sum();
        mean.fill(0.0);
        for &(_, row) in taken {
            rows.add_to(isa, &mut mean, rows.weight(row as usize) / mass, row as usize);
        }
        let taker = solution.cluster(taken[0].0 as usize);
        mass * (mass / (mass + taker.mass)) * quick_distance(isa, &mean, taker.centre)
    };
    takers.chunk_by(|a, b| a.0 == b.0).map(of_taker).sum()
}

fn tally(clusters: impl Iterator<Item = u32>) -> Vec<(usize, f64)> {
    let mut clusters: Vec<u32> = clusters.collect();
    clusters.sort_unstable();
    let share = |run: &[u32]| (run[0] as usize, run.len() as f64 / clusters.len() as f64);
    let mut shares: Vec<_> = clusters.chunk_by(|a, b| a == b).map(share).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}
