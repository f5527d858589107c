//! A family is a distance together with its centre rule. All families share one iteration and one
//! seeding.

mod angle;
mod euclidean;
mod jaccard;
mod manhattan;

pub use angle::Angle;
pub use euclidean::Euclidean;
pub use jaccard::{jaccard, Jaccard};
pub use manhattan::Manhattan;

use crate::data::{CentreIndex, Rows};
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{Centres, Result, Runtime};

pub trait Family<R: Rows>: Sync {
    /// Measures the square of the family's distance, or of one that ranks centres alike.
    type CentreIndex: CentreIndex<R>;

    /// Whether close calls are settled as `kmeans()` would, with means taken in row order.
    const FOLLOWS_KMEANS: bool = false;

    /// How much any row's unsquared distance can change when a centre moves. It is infinite where
    /// the triangle inequality does not hold.
    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64;

    /// The centre of each cluster, none of which is empty.
    fn centres(rows: &R, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres>;
}

/// How two rows are compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dissimilarity {
    Euclidean,
    Squared,
    /// `(unit * Euclidean)^power`, where the unit keeps high powers within range.
    Power {
        power: f64,
        unit: f64,
    },
    Manhattan,
    Jaccard,
}
