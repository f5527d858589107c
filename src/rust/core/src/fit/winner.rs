//! Keeps the best start as the starts finish, in any order: the first with the lowest total.

use crate::data::{Order, Rows};
use crate::solution::{Solution, accurate_sum};
use crate::sums::Sums;
use crate::{Result, Runtime};

/// Totals that are closer than this share are compared as `kmeans()` would have rounded them.
const CLOSE: f64 = 1e-10;

/// How the `kmeans()` that is being followed rounds a total. That decides among starts which reach equally good
/// partitions, or one partition under different labels. The default is R's on x86-64.
#[derive(Debug, Clone, Copy, Default)]
pub struct Arithmetic {
    /// Whether the clusters' sums are added in plain doubles, so that their order matters, as on Apple Silicon.
    pub is_plain: bool,
    /// Whether each square is added with one rounding, as compilers arrange on aarch64.
    pub is_fused: bool,
}

pub struct Entrant {
    pub start: usize,
    pub solution: Solution,
    /// Whether the centres are running means, which `kmeans()` does not take afresh.
    running: bool,
    /// Whether it ended with a cluster that cannot keep a row.
    is_stuck: bool,
    ordered_within: Option<Vec<f64>>,
}

impl Entrant {
    pub fn new(start: usize, solution: Solution, running: bool, limit: u32) -> Self {
        let is_stuck = !solution.convergence.converged && solution.convergence.iterations <= limit;
        Self { start, solution, running, is_stuck, ordered_within: None }
    }

    /// Takes the lead if it has earned it. `rounding` is that of `kmeans()`, where that is followed.
    pub fn challenge<R: Rows>(
        mut self,
        leader: &mut Option<Self>,
        rows: &R,
        rounding: Option<(Order, Arithmetic)>,
    ) -> Result<()> {
        if let Some(leader) = leader {
            let (mut ours, mut theirs) = (self.solution.total, leader.solution.total);
            if let Some((order, arithmetic)) = rounding.filter(|_| (ours - theirs).abs() <= CLOSE * theirs) {
                (ours, theirs) = self.rounded_totals(leader, rows, order, arithmetic)?;
            }
            if (self.is_stuck, ours, self.start) >= (leader.is_stuck, theirs, leader.start) {
                return Ok(());
            }
        }
        *leader = Some(self);
        Ok(())
    }

    /// Both totals, or numbers that compare as they do in `kmeans()`. A relabelling takes no pass of its own.
    fn rounded_totals<R: Rows>(
        &mut self,
        other: &mut Self,
        rows: &R,
        order: Order,
        Arithmetic { is_plain, is_fused }: Arithmetic,
    ) -> Result<(f64, f64)> {
        if let Some(twins) = self.twins_in(other) {
            if !is_plain {
                return Ok((self.solution.total, other.solution.total));
            }
            let theirs = other.ordered_within(rows, order, is_fused)?;
            self.ordered_within = Some(twins.into_iter().map(|twin| theirs[twin]).collect());
        }
        let sum = |within: &[f64]| if is_plain { within.iter().sum() } else { accurate_sum(within) };
        Ok((sum(self.ordered_within(rows, order, is_fused)?), sum(other.ordered_within(rows, order, is_fused)?)))
    }

    /// The other's label for each of our clusters, if the two differ in nothing else.
    fn twins_in(&self, other: &Self) -> Option<Vec<usize>> {
        let (ours, theirs) = (&self.solution, &other.solution);
        let mut twins = vec![0; ours.within.len()];
        let pairs = || ours.labels.iter().zip(&theirs.labels).map(|(&a, &b)| (a as usize, b as usize));
        pairs().for_each(|(a, b)| twins[a] = b);
        let are_same = pairs().all(|(a, b)| twins[a] == b)
            && (0..twins.len()).all(|a| ours.centres[a] == theirs.centres[twins[a]]);
        are_same.then_some(twins)
    }

    /// Runs on one thread, because the caller holds a lock that a borrowed thread might wait for.
    fn ordered_within<R: Rows>(&mut self, rows: &R, order: Order, is_fused: bool) -> Result<&[f64]> {
        if let Some(ref within) = self.ordered_within {
            return Ok(within);
        }
        let Solution { labels, centres, within, .. } = &self.solution;
        let afresh = || Sums::in_row_order(rows, labels, centres.count(), &Runtime::default())?.means();
        let centres = if self.running { centres } else { &afresh()? };
        let ordered = rows.ordered_scatter(labels, centres, order, is_fused).unwrap_or_else(|| within.clone());
        Ok(self.ordered_within.insert(ordered))
    }
}
