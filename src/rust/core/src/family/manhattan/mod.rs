//! k-medians: Manhattan distance, and the median of each column.

mod medians;

use self::medians::Medians;
use super::Family;
use crate::data::{CentreIndex, Dense, Rows};
use crate::kernel::Scores;
use crate::kernel::column_major::{AbsoluteGap, ColumnMajorCentres};
use crate::simd::Isa;
use crate::{Centres, Result};

pub struct Manhattan;

impl Family<Dense> for Manhattan {
    type Index = ManhattanIndex;
    type CentreRule = Medians;

    #[inline(always)]
    fn loss(squared: f64) -> f64 {
        squared.sqrt()
    }

    fn drift(_: Isa, from: &[f64], to: &[f64]) -> f64 {
        distance(from, to)
    }
}

pub struct ManhattanIndex {
    centres: Centres,
    column_major: ColumnMajorCentres,
    unit: f64,
}

impl CentreIndex<Dense> for ManhattanIndex {
    fn new(isa: Isa, rows: &Dense, centres: &Centres) -> Result<Self> {
        Ok(Self {
            centres: centres.try_clone()?,
            column_major: ColumnMajorCentres::new(isa, centres)?,
            unit: rows.frame().screen_unit(),
        })
    }

    fn count(&self) -> usize {
        self.centres.count()
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn score(&self, rows: &Dense, batch: &[u32], scores: &mut Scores) {
        scores.fill(batch.len(), self.unit, |lane, distances| {
            self.column_major.sum::<AbsoluteGap>(rows.entries(batch[lane] as usize), distances);
            distances.iter_mut().for_each(|distance| *distance *= *distance);
            0.0
        });
    }

    fn exact(&self, rows: &Dense, row: usize, centre: usize) -> f64 {
        distance(rows.row(row), &self.centres[centre]).powi(2)
    }

    /// Four sums, as one would wait on each addition.
    #[inline(always)]
    fn quick(&self, rows: &Dense, row: usize, centre: usize) -> f64 {
        let ((row, row_tail), (centre, centre_tail)) =
            (rows.row(row).as_chunks::<4>(), self.centres[centre].as_chunks::<4>());
        let mut sums = [distance(row_tail, centre_tail), 0.0, 0.0, 0.0];
        row.iter().zip(centre).for_each(|(x, c)| (0..4).for_each(|lane| sums[lane] += (x[lane] - c[lane]).abs()));
        ((sums[0] + sums[2]) + (sums[1] + sums[3])).powi(2)
    }

    /// Squaring doubles the error of a sum of that many terms.
    fn quick_error(&self) -> f64 {
        8.0 * self.centres.dim() as f64 * f64::EPSILON
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + (a - b).abs())
}
