//! Cuesta-Albertos, Gordaliza and Matrán (1997), "Trimmed k-means: an attempt to robustify quantizers".

use super::{Assignment, Changes, NearestCentre, Step};
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::nearest::map_each_row;
use crate::partition::{LEFT_OUT, furthest};
use crate::{Result, Runtime, buffer};

/// How many rows a share is, rounded down. The margin keeps 0.29 of 100 rows from being 28.
pub fn trimmed_count(rows: usize, share: f64) -> usize {
    (rows as f64 * share + 1e-9) as usize
}

pub struct Trimmed {
    nearest: NearestCentre,
    left_out: usize,
    labels: Vec<u32>,
}

impl Trimmed {
    pub fn new(rows: usize, clusters: usize, share: f64) -> Result<Self> {
        let left_out = trimmed_count(rows, share).min(rows.saturating_sub(clusters));
        Ok(Self { nearest: NearestCentre::new(rows)?, left_out, labels: Vec::new() })
    }
}

impl<R: Rows, F: Family<R>> Assignment<R, F> for Trimmed {
    fn step(&mut self, rows: &R, step: Step, runtime: &Runtime) -> Result<Changes> {
        let index = F::Index::new(runtime.isa, rows, &step.centres)?;
        let mut labels = if step.centres.count() == 1 {
            buffer::zeroed(rows.count())?
        } else {
            self.nearest.assign::<R, F>(rows, step.centres, 0.0, runtime)?;
            buffer::collect(self.nearest.labels().iter().copied())?
        };
        let distances = map_each_row(rows, runtime, |row| index.quick(rows, row, labels[row] as usize))?;
        furthest(&distances, self.left_out)?.into_iter().for_each(|row| labels[row as usize] = LEFT_OUT);
        let changes = Changes::between(&self.labels, &labels);
        self.labels = labels;
        Ok(changes)
    }

    fn overrule(&mut self, row: u32, label: u32) {
        self.labels[row as usize] = label;
    }

    fn current(&self) -> &[u32] {
        &self.labels
    }

    fn finish(self: Box<Self>) -> Vec<u32> {
        self.labels
    }
}
