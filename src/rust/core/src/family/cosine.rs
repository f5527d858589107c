//! Spherical k-means: rows of unit length, one minus their dot product, and the normalised mean.
//!
//! Between unit vectors that loss is half the squared Euclidean distance, so the Euclidean screen and
//! bounds serve as they are.

use super::{Cluster, Euclidean, Family, FromMeans};
use crate::data::Rows;
use crate::kernel::row::quick_distance;
use crate::simd::Isa;

pub struct Cosine;

impl<R: Rows> Family<R> for Cosine {
    type Index = R::Means;
    type CentreRule = FromMeans;

    #[inline(always)]
    fn loss(squared: f64) -> f64 {
        squared / 2.0
    }

    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64 {
        <Euclidean as Family<R>>::drift(isa, from, to)
    }

    fn centre_from_mean(mean: &mut [f64]) {
        // Where the rows cancel, every direction is as good as any other.
        if !normalise(mean) {
            mean[0] = 1.0;
        }
    }

    /// A cluster's loss is its mass less the length of its sum.
    fn merger_cost(isa: Isa, clusters: [Cluster; 2]) -> Option<f64> {
        let [a, b] = clusters.map(|cluster| (cluster.mass - cluster.loss).max(f64::MIN_POSITIVE));
        let shortfall = a * b * quick_distance(isa, clusters[0].centre, clusters[1].centre);
        Some(shortfall / (a + b + ((a + b).powi(2) - shortfall).max(0.0).sqrt()))
    }

    fn shares_nothing(squared: f64) -> bool {
        (squared - 2.0).abs() < 1e-12
    }
}

/// Gives a vector unit length, and returns whether it has a direction.
pub fn normalise(values: &mut [f64]) -> bool {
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
