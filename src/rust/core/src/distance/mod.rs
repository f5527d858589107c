//! The distances that users choose from. Each is a family, or loss with its centre rule, on transformed rows.

mod cells;
mod geometry;
mod moments;
mod prepared;
mod whitening;

pub use geometry::Geometry;
pub use moments::Moments;
pub use prepared::Prepared;
pub(crate) use prepared::with_family;

use crate::Result;
use crate::data::Borrowed;
use crate::family::Dissimilarity;

/// What a row loses at a centre `c`. Below, `p` is the row divided by its sum.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Distance {
    /// The sum of `(x - c)²`.
    #[default]
    Euclidean,
    /// The sum of `|x - c|`. Centres are medians.
    Manhattan,
    /// One minus the cosine. Centres have unit length.
    Cosine,
    /// The squared distance under the pseudo-inverse of all rows' covariance.
    Mahalanobis,
    /// One minus the sum of `sqrt(p c)`.
    Hellinger,
    /// The sum of `p log(p / c)`.
    KullbackLeibler,
    /// The sum of `|cumsum(p) - cumsum(c)|`.
    Wasserstein,
    /// One minus the intersection over the union, for values from 0 to 1. Centres are means.
    Jaccard,
    /// The sum of `(x - c)²` over the cells that are present. Those that are not finite are missing.
    PresentCells,
}

impl Distance {
    /// Whether it is squared Euclidean distance, if need be after a linear map.
    pub fn is_kmeans(self) -> bool {
        matches!(self, Self::Euclidean | Self::Mahalanobis)
    }

    pub fn has_medians(self) -> bool {
        matches!(self, Self::Manhattan | Self::Wasserstein)
    }

    pub fn keeps_sparsity(self) -> bool {
        !self.has_medians() && self != Self::Mahalanobis
    }

    fn takes_distributions(self) -> bool {
        matches!(self, Self::Hellinger | Self::KullbackLeibler | Self::Wasserstein)
    }

    /// How the silhouette compares two rows, up to a constant factor, and the distance that prepares
    /// them for it. The divergence between two rows is one-sided and mostly infinite, so Hellinger's,
    /// to which it is proportional nearby, stands in.
    pub fn between_rows(self) -> (Dissimilarity, Self) {
        match self {
            Self::Euclidean | Self::Mahalanobis | Self::PresentCells => (Dissimilarity::Euclidean, self),
            Self::Manhattan | Self::Wasserstein => (Dissimilarity::Manhattan, self),
            Self::Cosine | Self::Hellinger => (Dissimilarity::Squared, self),
            Self::KullbackLeibler => (Dissimilarity::Squared, Self::Hellinger),
            Self::Jaccard => (Dissimilarity::Jaccard, self),
        }
    }

    /// Whether it can measure each row. Most need all its values to be finite.
    pub fn measurable_rows(self, data: &Borrowed) -> Result<impl Iterator<Item = bool> + use<>> {
        const POSITIVE: u8 = 1;
        const NEGATIVE: u8 = 2;
        const NOT_FINITE: u8 = 4;
        const FINITE: u8 = 8;
        let counts_zeros = self == Self::PresentCells;
        let mark = |x: f64| {
            (u8::from(x > 0.0) * POSITIVE)
                | (u8::from(x < 0.0) * NEGATIVE)
                | (u8::from(!x.is_finite()) * NOT_FINITE)
                | (u8::from(counts_zeros & x.is_finite()) * FINITE)
        };
        Ok(data.mark_rows(mark)?.into_iter().map(move |marks| match self {
            _ if self.takes_distributions() => marks == POSITIVE,
            Self::PresentCells => marks & FINITE != 0,
            Self::Cosine => marks != 0 && marks < NOT_FINITE,
            _ => marks < NOT_FINITE,
        }))
    }
}
