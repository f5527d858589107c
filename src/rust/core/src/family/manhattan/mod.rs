//! k-medians: Manhattan distance, and the median of each column.

mod medians;

use self::medians::Medians;
use super::Family;
use crate::data::{CentreIndex, Dense, Rows};
use crate::kernel::column_major::{AbsoluteGap, ColumnMajorCentres};
use crate::kernel::Scores;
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
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + (a - b).abs())
}
