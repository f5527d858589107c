//! Keeps the best start as the starts finish, in any order: the first with the lowest total.

use crate::data::{Order, Rows};
use crate::solution::{accurate_sum, Solution};
use crate::sums::Sums;
use crate::{Result, Runtime};

/// Totals that are closer than this share are compared as `kmeans()` would have rounded them.
const CLOSE: f64 = 1e-10;

pub struct Entrant {
    pub start: usize,
    pub solution: Solution,
    /// Whether the centres are running means, which `kmeans()` does not take afresh.
    running: bool,
    /// Whether it ended with a cluster that cannot keep a row.
    is_stuck: bool,
    ordered_total: Option<f64>,
}

impl Entrant {
    pub fn new(start: usize, solution: Solution, running: bool, limit: u32) -> Self {
        let is_stuck = !solution.convergence.converged && solution.convergence.iterations <= limit;
        Self { start, solution, running, is_stuck, ordered_total: None }
    }

    /// Takes the lead if it has earned it. `order` is that of `kmeans()`, where that is followed.
    pub fn challenge<R: Rows>(mut self, leader: &mut Option<Self>, rows: &R, order: Option<Order>) -> Result<()> {
        if let Some(leader) = leader {
            let (mut ours, mut theirs) = (self.solution.total, leader.solution.total);
            let is_close = (ours - theirs).abs() <= CLOSE * theirs;
            if let Some(order) = order.filter(|_| is_close && !self.is_relabelling_of(leader)) {
                (ours, theirs) = (self.ordered_total(rows, order)?, leader.ordered_total(rows, order)?);
            }
            if (self.is_stuck, ours, self.start) >= (leader.is_stuck, theirs, leader.start) {
                return Ok(());
            }
        }
        *leader = Some(self);
        Ok(())
    }

    fn is_relabelling_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.solution, &other.solution);
        let mut twins = vec![0; ours.within.len()];
        let pairs = || ours.labels.iter().zip(&theirs.labels).map(|(&a, &b)| (a as usize, b as usize));
        pairs().for_each(|(a, b)| twins[a] = b);
        pairs().all(|(a, b)| twins[a] == b) && (0..twins.len()).all(|a| ours.centres[a] == theirs.centres[twins[a]])
    }

    /// Runs on one thread, because the caller holds a lock that a borrowed thread might wait for.
    fn ordered_total<R: Rows>(&mut self, rows: &R, order: Order) -> Result<f64> {
        if let Some(total) = self.ordered_total {
            return Ok(total);
        }
        let Solution { labels, centres, total, .. } = &self.solution;
        let afresh = || Sums::in_row_order(rows, labels, centres.count(), &Runtime::default())?.means();
        let centres = if self.running { centres } else { &afresh()? };
        let ordered = rows.ordered_scatter(labels, centres, order).map_or(*total, |within| accurate_sum(&within));
        Ok(*self.ordered_total.insert(ordered))
    }
}
