//! What the two stages share.

use crate::algorithm::running_means::RunningMeans;
use crate::data::{CentreIndex, Rows};
use crate::kernel::row::Form;
use crate::{Centres, Result, Runtime, buffer, nearest};

/// Longer ago than any step.
pub const NEVER: i64 = i64::MIN / 2;

/// When a cluster last changed. A row need not be weighed against clusters that have not changed
/// since its last turn, n steps ago.
#[derive(Debug, Clone, Copy)]
pub struct Activity {
    /// The first optimal step at which the cluster is no longer live.
    pub live_until: i64,
    /// The step of the current quick stage at which it changed. The optimal pass before the stage
    /// counts as steps -n to -1.
    pub changed_at: i64,
}

pub struct State<'a, R: Rows> {
    pub partition: RunningMeans<'a, R>,
    pub runners_up: Vec<u32>,
    pub activity: Vec<Activity>,
    /// Optimal steps taken before the current or coming pass.
    pub steps_before: i64,
    /// The optimal step at which the fit has converged, unless a row moves before it.
    pub converges_at: i64,
    /// Grows while moves gain more than rounding can explain.
    pub gains: u64,
    /// Whether a real gain is being looked for. One is enough, and the test costs a little.
    pub seeks_gain: bool,
}

impl<'a, R: Rows> State<'a, R> {
    /// Also returns how many clusters had to be refilled.
    pub fn new(rows: &'a R, start: &Centres, runtime: &Runtime) -> Result<(Self, usize)> {
        let pairs = nearest::pairs(rows, &R::Means::new(runtime.isa, rows, start)?, runtime)?;
        let labels = buffer::collect(pairs.iter().map(|pair| pair[0]))?;
        let mut runners_up = buffer::collect(pairs.into_iter().map(|pair| pair[1]))?;
        let (partition, refilled) = RunningMeans::new(rows, labels, start.count(), Form::Total, runtime)?;
        refilled.iter().for_each(|step| runners_up[step.row as usize] = step.from);
        let n = rows.count() as i64;
        let activity = vec![Activity { live_until: n, changed_at: NEVER }; start.count()];
        let state =
            Self { partition, runners_up, activity, steps_before: 0, converges_at: n, gains: 0, seeks_gain: true };
        Ok((state, refilled.len()))
    }

    /// What a row's squared distance is multiplied by to give the cost of joining a cluster.
    #[inline(always)]
    pub fn join_factor(&self, cluster: usize, weight: f64) -> f64 {
        let mass = self.partition.masses[cluster];
        mass / (mass + weight)
    }

    /// What a row's squared distance is multiplied by to give the gain from leaving its cluster.
    #[inline(always)]
    pub fn leave_factor(&self, cluster: usize, weight: f64) -> f64 {
        let mass = self.partition.masses[cluster];
        mass / (mass - weight)
    }

    /// Moves a row, which gains `saving` by leaving and costs `cost` by joining. `step` counts as
    /// [`Activity::changed_at`] does.
    #[inline(always)]
    pub fn transfer(&mut self, row: usize, to: usize, [saving, cost]: [f64; 2], step: i64, live_until: i64) {
        if self.seeks_gain && self.is_real_gain(row, saving, cost) {
            self.gains += 1;
            self.seeks_gain = false;
        }
        let from = self.partition.labels[row];
        self.runners_up[row] = from;
        self.partition.transfer(row, to);
        for cluster in [from as usize, to] {
            self.activity[cluster] = Activity { live_until, changed_at: step };
        }
    }

    /// A move leaves each mean off by a few epsilons of the row's magnitude.
    fn is_real_gain(&self, row: usize, saving: f64, cost: f64) -> bool {
        let magnitude: f64 = self.partition.rows.entries(row).map(|(_, x)| x.abs()).sum();
        saving.sqrt() - cost.sqrt() > 1e-13 * (magnitude + saving.sqrt())
    }
}
