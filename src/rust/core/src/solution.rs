//! A clustering with its centres and losses, in the engine's units.

use crate::data::{CentreIndex, Rows};
use crate::family::{Cluster, Family};
use crate::kernel::row::quick_distance;
use crate::simd::Isa;
use crate::sums::{ClusterStats, Sums};
use crate::{Centres, LEFT_OUT, Partition, Result, Runtime, buffer};

/// Losses are added in chunks of about this many values, whatever the threads.
const CHUNK_VALUES: usize = 1 << 17;

/// Where an algorithm ended. No cluster is empty.
pub struct Refined {
    pub labels: Vec<u32>,
    /// Set where the centres are not simply to be taken afresh from the labels.
    pub centres: Option<Centres>,
    pub convergence: Convergence,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Convergence {
    /// One more than the limit if the limit cut the run short. A run that is stuck ends sooner.
    pub iterations: u32,
    pub converged: bool,
    /// How often a centre had no rows and was moved.
    pub refills: usize,
}

impl Convergence {
    /// The course of a clustering that needs no iterating.
    pub const AT_ONCE: Self = Self { iterations: 1, converged: true, refills: 0 };

    /// `finished` is the iteration that converged, if any did.
    pub fn new(finished: Option<u32>, limit: u32, refills: usize) -> Self {
        Self { iterations: finished.unwrap_or(limit + 1), converged: finished.is_some(), refills }
    }
}

#[derive(Debug, Clone)]
pub struct Solution {
    pub labels: Vec<u32>,
    pub centres: Centres,
    pub stats: Vec<ClusterStats>,
    /// Each cluster's loss.
    pub within: Vec<f64>,
    /// The sum of `within`, which does not depend on how the clusters are numbered.
    pub total: f64,
    pub convergence: Convergence,
}

impl Solution {
    pub fn new<R: Rows, F: Family<R>>(rows: &R, refined: Refined, clusters: usize, runtime: &Runtime) -> Result<Self> {
        let Refined { labels, centres, convergence } = refined;
        let sums = Sums::of(rows, &labels, clusters, runtime)?;
        let centres = centres.map_or_else(|| F::centres(rows, &labels, &sums, runtime), Ok)?;
        let within = losses::<R, F>(rows, &centres, |row| labels[row] as usize, runtime)?;
        Ok(Self { labels, centres, stats: sums.stats, total: accurate_sum(&within), within, convergence })
    }

    /// The solution with given labels, and with their centres unless `centres` are given too.
    pub fn of_labels<R: Rows, F: Family<R>>(
        rows: &R,
        labels: Vec<u32>,
        centres: Option<Centres>,
        clusters: usize,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::new::<R, F>(rows, Refined { labels, centres, convergence: Convergence::AT_ONCE }, clusters, runtime)
    }

    pub fn partition(&self) -> Partition<'_> {
        Partition { labels: &self.labels, clusters: self.centres.count() }
    }

    /// All rows as one cluster.
    pub fn of_all<R: Rows, F: Family<R>>(rows: &R, runtime: &Runtime) -> Result<Self> {
        Self::of_labels::<R, F>(rows, buffer::zeroed(rows.count())?, None, 1, runtime)
    }

    /// The loss about one centre, of all rows that are not left out.
    pub fn undivided_total<R: Rows, F: Family<R>>(&self, rows: &R, runtime: &Runtime) -> Result<f64> {
        if self.within.len() == 1 {
            return Ok(self.total);
        }
        let merged = |row: usize| if self.labels[row] == LEFT_OUT { LEFT_OUT } else { 0 };
        if !F::IS_KMEANS {
            let labels = buffer::collect((0..rows.count()).map(merged))?;
            return Ok(Self::of_labels::<R, F>(rows, labels, None, 1, runtime)?.total);
        }
        let mean = self.overall_mean()?;
        if let Some(total) = with_scatter_of_means(runtime.isa, self.total, &self.centres, &self.stats, &mean[0]) {
            return Ok(total);
        }
        Ok(losses::<R, F>(rows, &mean, |row| merged(row) as usize, runtime)?[0].max(self.total))
    }

    pub fn cluster(&self, cluster: usize) -> Cluster<'_> {
        Cluster { centre: &self.centres[cluster], mass: self.stats[cluster].mass, loss: self.within[cluster] }
    }

    pub fn overall_mean(&self) -> Result<Centres> {
        let mass: f64 = self.stats.iter().map(|stats| stats.mass).sum();
        let mut mean = Centres::zeros(1, self.centres.dim())?;
        for (centre, stats) in self.centres.iter().zip(&self.stats) {
            mean[0].iter_mut().zip(centre).for_each(|(mean, x)| *mean += x * (stats.mass / mass));
        }
        Ok(mean)
    }
}

/// Takes a sum of squares about the clusters' `means` to that about the `overall` one, which saves a pass. `None`
/// where they lie so far out that their rounding would show.
pub fn with_scatter_of_means(
    isa: Isa,
    within: f64,
    means: &Centres,
    stats: &[ClusterStats],
    overall: &[f64],
) -> Option<f64> {
    let about = |point: &[f64]| -> f64 {
        means.iter().zip(stats).map(|(mean, stats)| stats.mass * quick_distance(isa, mean, point)).sum()
    };
    Some(within + about(overall)).filter(|total| about(&vec![0.0; overall.len()]) <= 1e3 * total)
}

/// Each centre's sum of the weighted losses of the rows that `label` gives it, if any.
pub fn losses<R: Rows, F: Family<R>>(
    rows: &R,
    centres: &Centres,
    label: impl Fn(usize) -> usize + Sync,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let index = F::Index::new(runtime.isa, rows, centres)?;
    let chunk = (CHUNK_VALUES / rows.width()).max(16 * centres.count());
    let nanos = rows.count() * (2 + rows.width() / 3);
    let parts = runtime.map((0..rows.count()).step_by(chunk), nanos, |first| {
        let mut sums = vec![0.0; centres.count()];
        let labelled = (first..rows.count().min(first + chunk)).map(|row| (row, label(row)));
        add_losses::<R, F>(rows, &index, labelled, &mut sums);
        Ok(sums)
    })?;
    Ok((0..centres.count()).map(|cluster| parts.iter().map(|part| part[cluster]).sum()).collect())
}

/// As an argument of a function of its own, `sums` is known not to overlap the rest.
#[inline(never)]
fn add_losses<R: Rows, F: Family<R>>(
    rows: &R,
    index: &F::Index,
    labelled: impl Iterator<Item = (usize, usize)>,
    sums: &mut [f64],
) {
    for (row, label) in labelled {
        if let Some(sum) = sums.get_mut(label) {
            *sum += rows.weight(row) * F::loss(index.quick(rows, row, label));
        }
    }
}

/// Adds with twice the digits and rounds once, so that the order does not matter in practice. R's
/// `sum()` has the same effect from long doubles.
pub fn accurate_sum(values: &[f64]) -> f64 {
    let (mut sum, mut lost) = (0.0_f64, 0.0);
    for &value in values {
        let next = sum + value;
        lost += (sum.max(value) - next) + sum.min(value);
        sum = next;
    }
    sum + lost
}
