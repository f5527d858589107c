//! A distance's transform of rows and centres.

use super::whitening::Whitening;
use super::{Distance, Moments};
use crate::family::cosine::normalise;
use crate::{Result, Runtime};

/// A distance, with what it has learned from the rows that were clustered.
#[derive(Debug, Clone, Default)]
pub struct Geometry {
    distance: Distance,
    whitening: Option<Whitening>,
}

impl From<Distance> for Geometry {
    /// Mahalanobis distance then learns its covariance from the first rows that it prepares.
    fn from(distance: Distance) -> Self {
        Self { distance, whitening: None }
    }
}

impl Geometry {
    /// Mahalanobis distance under a known covariance.
    pub fn mahalanobis(moments: Moments, runtime: &Runtime) -> Result<Self> {
        Ok(Self { distance: Distance::Mahalanobis, whitening: Some(Whitening::new(moments, runtime)?) })
    }

    pub fn distance(&self) -> Distance {
        self.distance
    }

    /// What Mahalanobis distance has learned.
    pub fn moments(&self) -> Option<&Moments> {
        self.whitening.as_ref().map(Whitening::moments)
    }

    /// Whether rows keep the user's own scale. All others have values of about 1.
    pub(super) fn keeps_scale(&self) -> bool {
        matches!(self.distance, Distance::Euclidean | Distance::Manhattan | Distance::PresentCells)
    }

    /// Turns a row or centre that the distance can measure into one of its family. Zeros may be left
    /// out where it [keeps sparsity](Distance::keeps_sparsity).
    pub(super) fn transform(&self, row: &mut [f64], scratch: &mut Vec<f64>) {
        match self.distance {
            Distance::Euclidean | Distance::Manhattan | Distance::Jaccard | Distance::PresentCells => {}
            Distance::Cosine => _ = normalise(row),
            Distance::Mahalanobis => self.learned().whiten(row, scratch),
            Distance::Hellinger => {
                to_shares(row);
                row.iter_mut().for_each(|p| *p = p.sqrt());
            }
            Distance::KullbackLeibler => to_shares(row),
            Distance::Wasserstein => {
                to_shares(row);
                (1..row.len()).for_each(|bin| row[bin] += row[bin - 1]);
                // The last sum is 1 but for rounding, which must not tell equal distributions apart.
                let total = row[row.len() - 1];
                row.iter_mut().for_each(|sum| *sum /= total);
            }
        }
    }

    /// Takes a centre of the family back to the user's terms.
    pub(super) fn restore(&self, centre: &mut [f64]) {
        match self.distance {
            Distance::Mahalanobis => self.learned().restore(centre),
            Distance::Hellinger => centre.iter_mut().for_each(|root| *root *= *root),
            // Medians of rising sums rise too, so no share is negative.
            Distance::Wasserstein => (1..centre.len()).rev().for_each(|bin| centre[bin] -= centre[bin - 1]),
            _ => {}
        }
    }

    fn learned(&self) -> &Whitening {
        self.whitening.as_ref().expect("the covariance is learned when rows are prepared")
    }
}

fn to_shares(row: &mut [f64]) {
    let mut sum: f64 = row.iter().sum();
    if sum.is_infinite() {
        row.iter_mut().for_each(|x| *x *= f64::EPSILON);
        sum = row.iter().sum();
    }
    row.iter_mut().for_each(|x| *x /= sum);
}
