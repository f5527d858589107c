//! Two bounds for each row, which serve every family and every kind of rows.

use super::Step;
use super::pass::{Block, Pass, Workspace};
use crate::algorithm::assignment::Changes;
use crate::algorithm::drift::{CumulativeDrift, DUE};
use crate::buffer::Aligned;
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::nearest::{screening_nanos, task_rows};
use crate::{Result, Runtime};

/// Most close calls are between two centres, so a row's margin over its runner-up is kept apart from
/// its margin over the rest. Only those two centres can erode the former.
pub struct TwoMargins {
    runners_up: Aligned<u32>,
    /// Each row's margin over its runner-up, plus both cumulative drifts.
    pair_margins: Aligned<f32>,
    /// Each row's margin over all other centres, plus its own and the fastest cumulative drift.
    rest_margins: Aligned<f32>,
    cumulative: CumulativeDrift,
    /// How many rows the last step looked at.
    pub screened: usize,
    is_new: bool,
}

impl TwoMargins {
    pub fn new(rows: usize, clusters: usize) -> Result<Self> {
        Ok(Self {
            runners_up: Aligned::zeroed(rows)?,
            pair_margins: Aligned::zeroed(rows)?,
            rest_margins: Aligned::zeroed(rows)?,
            cumulative: CumulativeDrift::new(clusters),
            screened: rows,
            is_new: true,
        })
    }

    pub fn assign<R: Rows, F: Family<R>>(
        &mut self,
        rows: &R,
        Step { previous, centres, uncertainty }: Step,
        labels: &mut [u32],
        runtime: &Runtime,
    ) -> Result<Changes> {
        let index = F::Index::new(runtime.isa, rows, centres)?;
        let allowance = uncertainty * index.unit();
        let mut afresh = true;
        if let Some(previous) = previous.filter(|_| !self.is_new) {
            let drift = |(from, to)| F::drift(runtime.isa, from, to) * index.unit();
            let drifts: Vec<f64> = previous.iter().zip(centres.iter()).map(drift).collect();
            let longest = drifts.iter().copied().fold(0.0, f64::max);
            let blunt = self.cumulative.dwarf(longest) && self.screened > rows.count() / 4;
            afresh = blunt || longest > 1e15;
            if afresh {
                self.cumulative = CumulativeDrift::new(centres.count());
            }
            self.cumulative.advance(drifts.into_iter().map(|drift| if afresh { 0.0 } else { drift }), allowance);
        }

        let (clear_margin, lists_moves) = ((2.01 * allowance) as f32, previous.is_some());
        let (isa, cumulative) = (runtime.isa, &self.cumulative);
        let pass = Pass { isa, rows, index: &index, cumulative, clear_margin, lists_moves, afresh };
        let nanos = screening_nanos(rows, centres.count());
        let height = task_rows(rows.count(), nanos);
        let centres_of_rows = labels.chunks_mut(height).zip(self.runners_up.chunks_mut(height));
        let margins = self.pair_margins.chunks_mut(height).zip(self.rest_margins.chunks_mut(height));
        let blocks = centres_of_rows.zip(margins).enumerate().map(|(task, ((labels, runners_up), (pair, rest)))| {
            Block { first: task * height, labels, runners_up, pair_margins: pair, rest_margins: rest }
        });
        let parts = runtime.map_with(
            blocks,
            2 * nanos * self.screened + rows.count() / 2,
            || Workspace::new(runtime.isa, centres.count()),
            |workspace, block| Ok(pass.run(block, workspace)),
        )?;

        let changes = Changes::join(parts)?;
        (self.screened, self.is_new) = (changes.screened, false);
        Ok(changes)
    }

    pub fn forget(&mut self, row: usize) {
        self.rest_margins[row] = DUE;
    }
}
