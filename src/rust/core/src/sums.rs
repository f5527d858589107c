//! The sum of each cluster's rows, from which its mean follows.

use std::ops::Range;

use crate::data::Rows;
use crate::simd::Isa;
use crate::{Centres, Result, Runtime};

/// Rows are summed in chunks of at least this many. The cut depends on the data alone, so results
/// do not depend on threads.
const CHUNK: usize = 1 << 15;

/// How many rows ahead to prefetch.
const AHEAD: usize = 8;

/// A row's change of cluster.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Move {
    pub row: u32,
    pub from: u32,
    pub to: u32,
}

/// What a cluster holds, and what has passed through its sum.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClusterStats {
    pub size: i64,
    pub mass: f64,
    additions: u64,
    /// The weights, and the weighted magnitudes, of all rows ever added or taken away.
    gross_mass: f64,
    gross_magnitude: f64,
}

impl ClusterStats {
    pub fn new(size: i64, mass: f64) -> Self {
        Self { size, mass, ..Self::default() }
    }
}

#[derive(Debug, Clone)]
pub struct Sums {
    pub totals: Centres,
    pub stats: Vec<ClusterStats>,
    /// Whether each total was added up from nothing in row order, as `kmeans()` does it.
    in_row_order: bool,
}

impl Sums {
    pub fn empty(clusters: usize, dim: usize) -> Result<Self> {
        let stats = vec![ClusterStats::default(); clusters];
        Ok(Self { totals: Centres::zeros(clusters, dim)?, stats, in_row_order: true })
    }

    /// Sums with the very rounding of `kmeans()`.
    pub fn in_row_order(rows: &impl Rows, labels: &[u32], clusters: usize, runtime: &Runtime) -> Result<Self> {
        Self::of_range(rows, labels, 0..labels.len(), clusters, runtime)
    }

    /// Sums that threads can share out by rows.
    pub fn of(rows: &impl Rows, labels: &[u32], clusters: usize, runtime: &Runtime) -> Result<Self> {
        // The partial sums stay far smaller than the rows that they cover.
        let chunk = CHUNK.max(64 * clusters * rows.dim() / rows.width());
        let nanos = labels.len() * (2 + rows.width() / 2);
        let parts = runtime.map((0..labels.len()).step_by(chunk), nanos, |first| {
            Self::of_range(rows, labels, first..labels.len().min(first + chunk), clusters, runtime)
        })?;
        let merged = parts.into_iter().reduce(|mut sums, part| {
            sums.merge(&part);
            sums
        });
        merged.map_or_else(|| Self::empty(clusters, rows.dim()), Ok)
    }

    fn of_range(
        rows: &impl Rows,
        labels: &[u32],
        range: Range<usize>,
        clusters: usize,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut sums = Self::empty(clusters, rows.dim())?;
        sums.share_out(rows, range.len(), runtime, |offset, totals, stats| {
            for first in range.clone().step_by(CHUNK) {
                runtime.check()?;
                let changes = labels[first..range.end.min(first + CHUNK)].iter().zip(first..);
                add(runtime.isa, rows, changes.map(|(&label, row)| (row, [(label, 1)])), offset, totals, stats);
            }
            Ok(())
        })?;
        Ok(sums)
    }

    /// Carries out moves, in order.
    pub fn apply(&mut self, rows: &impl Rows, moves: &[Move], runtime: &Runtime) -> Result<()> {
        self.in_row_order &= moves.is_empty();
        self.share_out(rows, 2 * moves.len(), runtime, |offset, totals, stats| {
            let changes = moves.iter().zip(AHEAD..).map(|(&Move { row, from, to }, later)| {
                moves.get(later).inspect(|later| rows.prefetch(later.row as usize));
                (row as usize, [(from, -1), (to, 1)])
            });
            add(runtime.isa, rows, changes, offset, totals, stats);
            Ok(())
        })
    }

    /// Gives each thread some of the clusters, which keeps every sum in order. All threads then
    /// read all labels, so this only pays for wide rows.
    fn share_out<R: Rows>(
        &mut self,
        rows: &R,
        additions: usize,
        runtime: &Runtime,
        work: impl Fn(usize, &mut [f64], &mut [ClusterStats]) -> Result<()> + Sync,
    ) -> Result<()> {
        let nanos = additions * rows.width() / 2;
        let shared = rows.width() >= 24 && nanos > 100_000;
        let each = self.stats.len().div_ceil(if shared { runtime.free_threads() } else { 1 });
        let totals = self.totals.values_mut().chunks_mut(each * rows.dim());
        let parts = totals.zip(self.stats.chunks_mut(each)).enumerate();
        runtime.map(parts, nanos, |(part, (totals, stats))| work(part * each, totals, stats))?;
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) {
        self.in_row_order = false;
        self.totals.values_mut().iter_mut().zip(other.totals.values()).for_each(|(sum, x)| *sum += x);
        for (stats, other) in self.stats.iter_mut().zip(&other.stats) {
            stats.size += other.size;
            stats.mass += other.mass;
            stats.additions += other.additions + 1;
            stats.gross_mass += other.gross_mass;
            stats.gross_magnitude += other.gross_magnitude;
        }
    }

    /// An empty cluster's mean is taken as zero.
    pub fn means(&self) -> Result<Centres> {
        let mut means = self.totals.try_clone()?;
        for (mean, stats) in means.iter_mut().zip(&self.stats) {
            let divisor = if stats.size > 0 { stats.mass } else { f64::INFINITY };
            mean.iter_mut().for_each(|x| *x /= divisor);
        }
        Ok(means)
    }

    /// How far, at worst, any of these means lies from the mean taken in row order.
    ///
    /// Each addition, here or there, errs by at most half an epsilon of the gross magnitude. The
    /// same goes for the mass, whose relative error carries over to the whole mean.
    pub fn uncertainty(&self) -> f64 {
        if self.in_row_order {
            return 0.0;
        }
        let of_cluster = |stats: &ClusterStats| {
            let mass = stats.mass.max(0.0);
            let rounding = (stats.additions + 2) as f64 * f64::EPSILON;
            rounding * stats.gross_magnitude / mass * (1.0 + stats.gross_mass / mass)
        };
        self.stats.iter().map(of_cluster).fold(0.0, f64::max)
    }

    /// Whether so much weight has come and gone that what is left has lost its digits.
    pub fn is_worn(&self) -> bool {
        self.stats.iter().any(|stats| stats.size > 0 && stats.mass < 1e-6 * stats.gross_mass)
    }

    pub fn has_empty_cluster(&self) -> bool {
        self.stats.iter().any(|stats| stats.size == 0)
    }
}

/// Adds rows to clusters, each with a sign. `totals` and `stats` are those of a run of clusters from `offset` on.
///
/// As arguments of a function of its own, they are known not to overlap the rows.
#[inline(never)]
fn add<const N: usize>(
    isa: Isa,
    rows: &impl Rows,
    changes: impl Iterator<Item = (usize, [(u32, i64); N])>,
    offset: usize,
    totals: &mut [f64],
    stats: &mut [ClusterStats],
) {
    for (row, clusters) in changes {
        let (weight, dim) = (rows.weight(row), rows.dim());
        for (cluster, sign) in clusters {
            let index = (cluster as usize).wrapping_sub(offset);
            let Some(stats) = stats.get_mut(index) else { continue };
            let magnitude = rows.add_to(isa, &mut totals[index * dim..][..dim], sign as f64 * weight, row);
            stats.size += sign;
            stats.mass += sign as f64 * weight;
            stats.additions += 1;
            stats.gross_mass += weight;
            stats.gross_magnitude += weight * magnitude;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Dense, Table, Weights};

    /// The sums of one column after the `leavers` have gone from cluster 0 to 1, and how far the mean of the
    /// rest then lies from that taken afresh.
    fn after_moves(values: &[f64], weights: Weights, leavers: Range<usize>) -> (Sums, f64) {
        let runtime = Runtime::default();
        let rows = Dense::load(&Table::of_matrix(values, values.len()), weights, &runtime).unwrap();
        let mut labels = vec![0; values.len()];
        let mut sums = Sums::of(&rows, &labels, 2, &runtime).unwrap();
        let moves: Vec<_> = leavers.clone().map(|row| Move { row: row as u32, from: 0, to: 1 }).collect();
        sums.apply(&rows, &moves, &runtime).unwrap();
        labels[leavers].fill(1);
        let afresh = Sums::in_row_order(&rows, &labels, 2, &runtime).unwrap();
        let error = (sums.means().unwrap()[0][0] - afresh.means().unwrap()[0][0]).abs();
        (sums, error)
    }

    #[test]
    fn the_uncertainty_covers_rows_that_were_lost_beside_a_large_one() {
        let mut values = vec![0.999 * f64::EPSILON / 2.0; 1000];
        values[0] = 1.0;
        let (sums, error) = after_moves(&values, Weights::EQUAL, 0..1);
        let of_the_rest = Sums { stats: sums.stats[..1].to_vec(), ..sums }.uncertainty();
        assert!(error <= of_the_rest && error > of_the_rest / 10.0);
    }

    #[test]
    fn sums_are_worn_before_a_heavy_row_takes_their_digits_with_it() {
        for exponent in 0..30 {
            let weights = Weights::new(vec![1.1 * 10_f64.powi(exponent), 0.3, 0.7]);
            let (sums, error) = after_moves(&[0.9, 0.1, 0.4], weights, 0..1);
            assert!(sums.is_worn() || error < 1e-9, "a weight of 1e{exponent}");
            assert!(!sums.is_worn() || exponent > 4);
        }
    }
}
