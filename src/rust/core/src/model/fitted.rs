//! A finished fit, in the user's units.

use ndarray::{Array2, ArrayView2};

use super::{Assigner, with_table};
use crate::distance::{Geometry, Prepared};
use crate::fit::{Fit, Snapshot};
use crate::solution::Convergence;
use crate::{Result, Runtime, buffer};

/// Every loss is a weighted sum over rows of what the [`Distance`](crate::Distance) says.
#[derive(Debug, Clone)]
pub struct Model {
    /// Each row's cluster, from 0, or [`LEFT_OUT`](crate::LEFT_OUT) if it was trimmed.
    pub labels: Vec<u32>,
    /// A row for each cluster.
    pub centres: Array2<f64>,
    pub sizes: Vec<u64>,
    /// Each cluster's loss.
    pub within: Vec<f64>,
    pub total: f64,
    /// The loss about one centre for all rows, and how much of that the clusters save.
    pub undivided_total: f64,
    pub between: f64,
    pub convergence: Convergence,
    /// NaN, as is `gain`, if the one start was given up for the optimum of a long column.
    pub start_totals: Vec<f64>,
    /// How far the search lowered the best start's total.
    pub gain: f64,
    /// The seeds, and then the state after each iteration.
    pub history: Vec<Snapshot<Array2<f64>>>,
    pub geometry: Geometry,
}

impl Model {
    pub(crate) fn new(data: &Prepared, fit: Fit, undivided: f64, snapshots: Vec<Snapshot>) -> Result<Self> {
        let Fit { solution, start_totals, winner } = fit;
        let leave_all = |losses: &[f64]| losses.iter().map(|&loss| data.leave_loss(loss)).collect();
        let leave_snapshot = |Snapshot { centres, labels, moved, total }| {
            Ok(Snapshot { centres: data.leave(&centres)?, labels, moved, total: data.leave_loss(total) })
        };
        Ok(Self {
            centres: data.leave(&solution.centres)?,
            sizes: solution.stats.iter().map(|stats| stats.size as u64).collect(),
            within: leave_all(&solution.within),
            total: data.leave_loss(solution.total),
            undivided_total: data.leave_loss(undivided),
            between: data.leave_loss(undivided - solution.total),
            convergence: solution.convergence,
            gain: data.leave_loss(start_totals[winner] - solution.total),
            start_totals: leave_all(&start_totals),
            history: snapshots.into_iter().map(leave_snapshot).collect::<Result<_>>()?,
            geometry: data.geometry.clone(),
            labels: solution.labels,
        })
    }

    /// Each row's nearest centre, or `None` for a row that the distance cannot measure.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Result<Vec<Option<u32>>> {
        let mut labels = buffer::filled(rows.nrows(), None)?;
        if !labels.is_empty() {
            let assigner = Assigner { centres: self.centres.view(), geometry: &self.geometry };
            with_table(rows, |data| assigner.labels(data, &mut labels, |label| label, &Runtime::default()))?;
        }
        Ok(labels)
    }
}
