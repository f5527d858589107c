//! k-means proper: Euclidean distance, and the mean.

use super::Family;
use crate::data::Rows;
use crate::kernel::row;
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{Centres, Result, Runtime};

pub struct Euclidean;

impl<R: Rows> Family<R> for Euclidean {
    type CentreIndex = R::Means;

    const FOLLOWS_KMEANS: bool = true;

    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64 {
        row::quick_distance(isa, from, to).sqrt()
    }

    fn centres(_: &R, _: &[u32], sums: &Sums, _: &Runtime) -> Result<Centres> {
        sums.means()
    }
}
