//! The expectation-based Jaccard family, for values from 0 to 1: one minus the intersection over
//! the union, and the mean.

use super::{Family, FromMeans};
use crate::data::{CentreIndex, Rows};
use crate::kernel::Scores;
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::simd::Isa;
use crate::{Centres, Result};

/// Two rows whose union is smaller than this count as both empty, and so as equal.
const EMPTY_UNION: f64 = 1.0 / (1 << 26) as f64;

/// The Jaccard distance of two rows, from their dot product and the sum of all their values.
#[inline(always)]
pub fn jaccard(shared: f64, both: f64) -> f64 {
    let union = both - shared;
    if union < EMPTY_UNION { 0.0 } else { 1.0 - shared / union }
}

pub struct Jaccard;

impl<R: Rows> Family<R> for Jaccard {
    type Index = Shares;
    type CentreRule = FromMeans;

    const MINIMISES_LOSS: bool = false;

    #[inline(always)]
    fn loss(squared: f64) -> f64 {
        squared.sqrt()
    }

    fn drift(_: Isa, _: &[f64], _: &[f64]) -> f64 {
        f64::INFINITY
    }

    /// Running sums of fractions can end just below zero.
    fn centre_from_mean(mean: &mut [f64]) {
        mean.iter_mut().for_each(|x| *x = x.clamp(0.0, 1.0));
    }

    fn shares_nothing(squared: f64) -> bool {
        squared == 1.0
    }
}

/// For each centre, the share of its rows that have each column.
pub struct Shares {
    column_major: ColumnMajorCentres,
    sizes: Vec<f64>,
}

impl<R: Rows> CentreIndex<R> for Shares {
    fn new(isa: Isa, _: &R, centres: &Centres) -> Result<Self> {
        let sizes = centres.iter().map(|centre| centre.iter().sum()).collect();
        Ok(Self { column_major: ColumnMajorCentres::new(isa, centres)?, sizes })
    }

    fn count(&self) -> usize {
        self.sizes.len()
    }

    fn unit(&self) -> f64 {
        1.0
    }

    fn score(&self, rows: &R, batch: &[u32], scores: &mut Scores) {
        scores.fill(batch.len(), 1.0, |lane, distances| {
            let entries = rows.entries(batch[lane] as usize);
            let size = entries.clone().fold(0.0, |size, (_, x)| size + x);
            self.column_major.sum::<Product>(entries, distances);
            distances.iter_mut().zip(&self.sizes).for_each(|(x, other)| *x = jaccard(*x, size + other).powi(2));
            0.0
        });
    }

    fn exact(&self, rows: &R, row: usize, centre: usize) -> f64 {
        let add = |(shared, size), (column, x)| (shared + x * self.column_major.get(column, centre), size + x);
        let (shared, size) = rows.entries(row).fold((0.0, 0.0), add);
        jaccard(shared, size + self.sizes[centre]).powi(2)
    }
}
