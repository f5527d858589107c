//! Every row's nearest centre, kept up to date as the centres move.

use bytemuck::Zeroable;

use super::pass::{Block, Pass, Workspace};
use crate::algorithm::odometers::{Odometers, DUE};
use crate::data::{Rows, Targets};
use crate::family::Family;
use crate::nearest::{screening_nanos, task_rows};
use crate::sums::Move;
use crate::{buffer, Centres, Result, Runtime};

/// Why a row keeps its label. Most close calls are between two centres, so the runner-up has a
/// slack of its own, which only those two can erode.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bound {
    pub nearest: u32,
    pub runner_up: u32,
    /// The lead over the runner-up, plus both odometers.
    pub pair: f32,
    /// The lead over all other centres, plus the own and the fastest odometer.
    pub rest: f32,
}

// SAFETY: all fields are numbers. Zeros make a bound that is due.
unsafe impl Zeroable for Bound {}

/// What an assignment step did. The first step, which labels every row, lists no moves.
#[derive(Debug, Default)]
pub struct Changes {
    pub moves: Vec<Move>,
    /// Rows that were left as they were, because the centres are too uncertain to decide them.
    pub doubtful: Vec<u32>,
    /// How many rows went through the screen.
    pub(super) screened: usize,
}

pub struct Assignment {
    labels: Vec<u32>,
    bounds: Vec<Bound>,
    alarms: Vec<f32>,
    odometers: Odometers,
    centres: Option<Centres>,
    screened: usize,
}

impl Assignment {
    pub fn new(rows: usize, clusters: usize) -> Result<Self> {
        Ok(Self {
            labels: buffer::zeroed(rows)?,
            bounds: buffer::zeroed(rows)?,
            alarms: buffer::zeroed(rows)?,
            odometers: Odometers::new(clusters),
            centres: None,
            screened: rows,
        })
    }

    /// Labels every row with the nearest of `centres`, each of which may be `uncertainty` off.
    pub fn assign<R: Rows, F: Family<R>>(
        &mut self,
        rows: &R,
        centres: Centres,
        uncertainty: f64,
        runtime: &Runtime,
    ) -> Result<Changes> {
        let targets = F::Targets::new(runtime.isa, rows, &centres)?;
        let allowance = uncertainty * targets.unit();
        let mut afresh = true;
        if let Some(previous) = &self.centres {
            let drift = |(from, to)| F::drift(runtime.isa, from, to) * targets.unit();
            let drifts: Vec<f64> = previous.iter().zip(centres.iter()).map(drift).collect();
            let longest = drifts.iter().copied().fold(0.0, f64::max);
            let blunt = self.odometers.dwarf(longest) && self.screened > rows.count() / 4;
            afresh = blunt || longest > 1e15;
            if afresh {
                self.odometers = Odometers::new(centres.count());
            }
            self.odometers.advance(drifts.into_iter().map(|drift| if afresh { 0.0 } else { drift }), allowance);
        }

        let is_first = self.centres.is_none();
        let pass = Pass::new(rows, &targets, &self.odometers, allowance, is_first, afresh);
        let nanos = screening_nanos(rows, centres.count());
        let height = task_rows(rows.count(), nanos);
        let blocks = (self.labels.chunks_mut(height).zip(self.bounds.chunks_mut(height)))
            .zip(self.alarms.chunks_mut(height))
            .enumerate()
            .map(|(task, ((labels, bounds), alarms))| Block { first: task * height, labels, bounds, alarms });
        let parts = runtime.map_with(
            blocks,
            2 * nanos * self.screened + rows.count() / 2,
            || Workspace::new(runtime.isa, centres.count()),
            |workspace, block| Ok(pass.run(block, workspace)),
        )?;

        let mut changes = Changes::default();
        changes.moves = buffer::with_capacity(parts.iter().map(|part| part.moves.len()).sum())?;
        for mut part in parts {
            changes.moves.append(&mut part.moves);
            changes.doubtful.append(&mut part.doubtful);
            changes.screened += part.screened;
        }
        self.screened = changes.screened;
        self.centres = Some(centres);
        Ok(changes)
    }

    /// Overrules a row's label until the next step.
    pub fn relabel(&mut self, row: u32, label: u32) {
        self.labels[row as usize] = label;
        self.bounds[row as usize] = Bound { nearest: label, runner_up: label, pair: DUE, rest: DUE };
        self.alarms[row as usize] = DUE;
    }

    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Every change made through this must be followed by [`Self::relabel`].
    pub(super) fn labels_mut(&mut self) -> &mut [u32] {
        &mut self.labels
    }

    pub fn into_labels(self) -> Vec<u32> {
        self.labels
    }
}
