//! Spherical k-means: rows of unit length, one minus their dot product, and the normalised mean.
//!
//! Between unit vectors that distance is half the squared Euclidean one, so the Euclidean screen and
//! bounds serve as they are.

use super::{Euclidean, Family};
use crate::data::{Dense, Frame, Rows, Sparse, SparseTable, Table, Weights};
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::kernel::scan::Extent;
use crate::nearest::{screening_nanos, task_rows};
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{buffer, Centres, Error, Partition, Result, Runtime};

pub struct Angle;

impl<R: Rows> Family<R> for Angle {
    type CentreIndex = R::Means;

    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64 {
        <Euclidean as Family<R>>::drift(isa, from, to)
    }

    fn centres(rows: &R, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres> {
        let mut centres = sums.means()?;
        for (centre, cluster) in centres.iter_mut().zip(0..) {
            // Where the rows cancel, every direction is as good as that of the first.
            if !normalise(centre) {
                if let Some(first) = labels.iter().position(|&label| label == cluster) {
                    rows.add_to(runtime.isa, centre, 1.0, first);
                }
            }
        }
        Ok(centres)
    }
}

impl Angle {
    pub fn load_dense(table: &Table, weights: Weights, runtime: &Runtime) -> Result<Dense> {
        let dim = table.columns.len();
        let prepare = |values: &mut [f64], _: &[Extent]| {
            normalise_rows(values.chunks_exact_mut(dim), runtime)?;
            Ok(unit_frame(dim))
        };
        Dense::load_with(table, weights, prepare, runtime)
    }

    pub fn load_sparse(table: &SparseTable, weights: Weights, runtime: &Runtime) -> Result<Sparse> {
        let mut rows = Sparse::load_with(table, weights, |extents| unit_frame(extents.len()), runtime)?;
        normalise_rows(rows.rows_mut(), runtime)?;
        Ok(rows)
    }

    /// Gives starting centres unit length. If their lengths differed, it also returns the labels
    /// under the dot products with the centres as they were, unless those leave a cluster empty.
    pub fn adopt(rows: &impl Rows, centres: &mut Centres, runtime: &Runtime) -> Result<Option<Vec<u32>>> {
        let column_major = ColumnMajorCentres::new(runtime.isa, centres)?;
        let lengths: Vec<f64> = centres.iter().map(|centre| centre.iter().map(|x| x * x).sum()).collect();
        normalise_rows(centres.iter_mut(), runtime)?;
        if lengths.iter().all(|length| (length - lengths[0]).abs() <= 1e-12 * length) {
            return Ok(None);
        }
        let mut labels: Vec<u32> = buffer::zeroed(rows.count())?;
        let nanos = 4 * screening_nanos(rows, lengths.len());
        let height = task_rows(rows.count(), nanos);
        runtime.map(labels.chunks_mut(height).enumerate(), nanos * rows.count(), |(task, labels)| {
            let mut products = vec![0.0; lengths.len()];
            for (label, row) in labels.iter_mut().zip(task * height..) {
                column_major.sum::<Product>(rows.entries(row), &mut products);
                let greater = |best: usize, next: usize| if products[next] > products[best] { next } else { best };
                *label = (1..products.len()).fold(0, greater) as u32;
            }
            Ok(())
        })?;
        let sizes = Partition { labels: &labels, clusters: lengths.len() }.sizes();
        Ok((!sizes.contains(&0)).then_some(labels))
    }
}

/// The frame that leaves values between -1 and 1 as they are. A shift would change angles and overlaps.
pub(super) fn unit_frame(dim: usize) -> Frame {
    Frame::covering(&vec![Extent { min: -1.0, max: 1.0 }; dim])
}

fn normalise_rows<'a>(rows: impl Iterator<Item = &'a mut [f64]>, runtime: &Runtime) -> Result<()> {
    for (row, values) in rows.enumerate() {
        if row % 256 == 0 {
            runtime.check()?;
        }
        if !normalise(values) {
            return Err(Error::ZeroRow { row });
        }
    }
    Ok(())
}

/// Returns whether the vector has a direction.
fn normalise(values: &mut [f64]) -> bool {
    let largest = values.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    if largest == 0.0 {
        return false;
    }
    // This keeps the squares within range, and makes exact multiples of one row equal.
    values.iter_mut().for_each(|x| *x /= largest);
    let length = values.iter().map(|x| x * x).sum::<f64>().sqrt();
    values.iter_mut().for_each(|x| *x /= length);
    true
}
