//! Euclidean distances from sparse rows, in time that grows with a row's entries alone.

use super::Sparse;
use crate::data::{CentreIndex, MovingIndex, Rows};
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::kernel::row::Step;
use crate::kernel::Scores;
use crate::simd::Isa;
use crate::{Centres, Result};

/// A centre is its stored vector times a scale, so that following a row touches only that row's
/// columns.
#[derive(Debug, Clone, Copy)]
struct Lazy {
    scale: f64,
    /// The stored vector's squared length.
    norm: f64,
    /// The length of its path since it was anchored.
    path: f64,
}

pub struct SparseMeans {
    vectors: ColumnMajorCentres,
    lazy: Vec<Lazy>,
    unit: f64,
}

impl CentreIndex<Sparse> for SparseMeans {
    fn new(isa: Isa, rows: &Sparse, centres: &Centres) -> Result<Self> {
        let vectors = ColumnMajorCentres::new(isa, centres)?;
        // Summed in column order, as `exact` does, so that a row which covers a centre cancels it.
        let mut norms = vec![0.0; centres.count()];
        for column in 0..centres.dim() {
            norms.iter_mut().enumerate().for_each(|(centre, norm)| *norm += vectors.get(column, centre).powi(2));
        }
        let lazy = norms.into_iter().map(|norm| Lazy { scale: 1.0, norm, path: 0.0 }).collect();
        Ok(Self { vectors, lazy, unit: rows.frame.screen_unit() })
    }

    fn count(&self) -> usize {
        self.lazy.len()
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn score(&self, rows: &Sparse, batch: &[u32], scores: &mut Scores) {
        scores.fill(batch.len(), self.unit, |lane, distances| {
            let entries = rows.entries(batch[lane] as usize);
            let norm: f64 = entries.clone().map(|(_, x)| x * x).sum();
            self.vectors.sum::<Product>(entries.clone(), distances);
            for (distance, Lazy { scale, norm: stored, .. }) in distances.iter_mut().zip(&self.lazy) {
                *distance = (norm + scale * (scale * stored - 2.0 * *distance)).max(0.0);
            }
            // A centre that is near enough to matter is about as long as the row.
            16.0 * (entries.count() + 4) as f64 * f64::EPSILON * norm
        });
    }

    /// The row's own columns are differenced. What is left of the centre's length covers the rest.
    fn exact(&self, rows: &Sparse, row: usize, centre: usize) -> f64 {
        let Lazy { scale, norm, .. } = self.lazy[centre];
        let (mut distance, mut covered) = (0.0, 0.0);
        for (column, x) in rows.entries(row) {
            let stored = self.vectors.get(column, centre);
            distance += (x - scale * stored).powi(2);
            covered += stored * stored;
        }
        distance + scale * scale * (norm - covered).max(0.0)
    }
}

impl MovingIndex<Sparse> for SparseMeans {
    fn follow(&mut self, rows: &Sparse, row: usize, centre: usize, step: Step) {
        let share = step.weight / (step.mass + step.weight);
        let stride = share.abs() * self.exact(rows, row, centre).sqrt();
        let lazy = &mut self.lazy[centre];
        lazy.scale *= step.mass / (step.mass + step.weight);
        for (column, x) in rows.entries(row) {
            let stored = self.vectors.get_mut(column, centre);
            let before = std::mem::replace(stored, *stored + share * x / lazy.scale);
            lazy.norm += (*stored - before) * (*stored + before);
        }
        lazy.path += stride;
    }

    fn drift(&self, centre: usize) -> f64 {
        self.lazy[centre].path
    }

    fn anchor(&mut self, centre: usize) {
        self.lazy[centre].path = 0.0;
    }

    fn into_centres(self) -> Result<Centres> {
        let mut centres = Centres::zeros(self.count(), self.vectors.dim())?;
        for (index, centre) in centres.iter_mut().enumerate() {
            let scale = self.lazy[index].scale;
            centre.iter_mut().enumerate().for_each(|(column, x)| *x = scale * self.vectors.get(column, index));
        }
        Ok(centres)
    }
}
