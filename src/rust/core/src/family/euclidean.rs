//! k-means proper: squared Euclidean distance, and the mean.

use super::{Cluster, Family, FromMeans};
use crate::data::Rows;
use crate::kernel::row::quick_distance;
use crate::simd::Isa;

pub struct Euclidean;

impl<R: Rows> Family<R> for Euclidean {
    type Index = R::Means;
    type CentreRule = FromMeans;

    const IS_KMEANS: bool = true;
    const LOSS_IS_SQUARED: bool = true;

    #[inline(always)]
    fn loss(squared: f64) -> f64 {
        squared
    }

    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64 {
        quick_distance(isa, from, to).sqrt()
    }

    fn merger_cost(isa: Isa, [a, b]: [Cluster; 2]) -> Option<f64> {
        Some(a.mass * b.mass / (a.mass + b.mass) * quick_distance(isa, a.centre, b.centre))
    }
}
