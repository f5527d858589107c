//! The linear map after which Euclidean distance is Mahalanobis distance.
//!
//! The correlations are factored as L Lᵀ by Cholesky's method with pivoting, which stops at their rank.
//! Working on correlations makes that rank independent of the columns' units.

use std::sync::Arc;

use super::Moments;
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::{Centres, Result, Runtime};

/// A column is redundant once the others leave less than this share of its variance.
const REDUNDANT: f64 = 1e-11;

/// A column is constant if its deviation is within the rounding of its mean.
const CONSTANT: f64 = 1e-14;

#[derive(Debug, Clone)]
pub struct Whitening {
    moments: Moments,
    /// The columns of L.
    factor: Vec<Vec<f64>>,
    /// For each whitened coordinate, its coefficients on the standardised columns.
    axes: Arc<ColumnMajorCentres>,
}

impl Whitening {
    pub fn new(mut moments: Moments, runtime: &Runtime) -> Result<Self> {
        for (deviation, mean) in moments.deviations.iter_mut().zip(&moments.means) {
            *deviation *= f64::from(*deviation > CONSTANT * mean.abs());
        }
        let dim = moments.means.len();
        let (factor, pivots) = factorise(&moments, runtime)?;
        // Forward substitution, on all columns at once.
        let mut axes = Centres::zeros(dim, dim)?;
        for (step, &pivot) in pivots.iter().enumerate() {
            runtime.check()?;
            let mut axis = vec![0.0; dim];
            axis[pivot] = 1.0;
            (0..step).for_each(|earlier| subtract(&mut axis, factor[earlier][pivot], &axes[earlier]));
            axes[step].iter_mut().zip(axis).for_each(|(out, x)| *out = x / factor[step][pivot]);
        }
        ignore_null_space(&mut axes, &factor, &pivots, &moments.deviations, runtime)?;
        Ok(Self { axes: ColumnMajorCentres::new(runtime.isa, &axes)?.into(), moments, factor })
    }

    pub fn moments(&self) -> &Moments {
        &self.moments
    }

    /// Coordinates beyond the rank become 0.
    pub fn whiten(&self, row: &mut [f64], standardised: &mut Vec<f64>) {
        let Moments { means, deviations, .. } = &self.moments;
        let standardise = |((x, mean), &deviation)| if deviation > 0.0 { (x - mean) / deviation } else { 0.0 };
        standardised.clear();
        standardised.extend(row.iter().zip(means).zip(deviations).map(standardise));
        self.axes.sum::<Product>(standardised.iter().copied().enumerate(), row);
    }

    pub fn restore(&self, centre: &mut [f64]) {
        let mut standardised = vec![0.0; centre.len()];
        self.factor.iter().zip(&*centre).for_each(|(column, &y)| subtract(&mut standardised, -y, column));
        let Moments { means, deviations, .. } = &self.moments;
        centre
            .iter_mut()
            .enumerate()
            .for_each(|(column, x)| *x = means[column] + deviations[column] * standardised[column]);
    }
}

/// The columns of L, and the data's column that each one settles.
fn factorise(moments: &Moments, runtime: &Runtime) -> Result<(Vec<Vec<f64>>, Vec<usize>)> {
    let varies: Vec<f64> = moments.deviations.iter().map(|&deviation| f64::from(deviation > 0.0)).collect();
    let (mut unexplained, mut factor, mut pivots) = (varies.clone(), Vec::<Vec<f64>>::new(), Vec::new());
    loop {
        runtime.check()?;
        let pivot =
            (0..varies.len()).fold(0, |best, next| if unexplained[next] > unexplained[best] { next } else { best });
        if unexplained[pivot] < REDUNDANT {
            return Ok((factor, pivots));
        }
        let mut column: Vec<f64> =
            moments.correlations.row(pivot).iter().zip(&varies).map(|(r, varies)| r * varies).collect();
        factor.iter().for_each(|earlier| subtract(&mut column, earlier[pivot], earlier));
        let length = unexplained[pivot].sqrt();
        for (x, unexplained) in column.iter_mut().zip(&mut unexplained) {
            *x /= length;
            *unexplained -= *x * *x;
        }
        unexplained[pivot] = 0.0;
        factor.push(column);
        pivots.push(pivot);
    }
}

/// Makes the axes blind to the directions in which no row varies, as the pseudo-inverse is. That only
/// matters for new rows, and is orthogonal in the data's own units.
fn ignore_null_space(
    axes: &mut Centres,
    factor: &[Vec<f64>],
    pivots: &[usize],
    deviations: &[f64],
    runtime: &Runtime,
) -> Result<()> {
    let least = deviations.iter().copied().filter(|&deviation| deviation > 0.0).fold(f64::INFINITY, f64::min);
    let metric: Vec<f64> =
        deviations.iter().map(|&deviation| if deviation > 0.0 { (least / deviation).powi(2) } else { 0.0 }).collect();
    let remove = |vector: &mut [f64], basis: &[Vec<f64>]| {
        for direction in basis {
            let dot =
                |other: &[f64]| other.iter().zip(direction).zip(&metric).map(|((a, b), m)| a * b * m).sum::<f64>();
            subtract(vector, dot(vector) / dot(direction).max(f64::MIN_POSITIVE), direction);
        }
    };
    let mut basis = Vec::new();
    for redundant in (0..deviations.len()).filter(|column| deviations[*column] > 0.0 && !pivots.contains(column)) {
        runtime.check()?;
        // The column, less what the others say that it is.
        let mut relation = vec![0.0; deviations.len()];
        relation[redundant] = 1.0;
        factor.iter().zip(axes.iter()).for_each(|(column, axis)| subtract(&mut relation, column[redundant], axis));
        remove(&mut relation, &basis);
        basis.push(relation);
    }
    axes.iter_mut().take(pivots.len()).try_for_each(|axis| runtime.check().map(|()| remove(axis, &basis)))
}

fn subtract(vector: &mut [f64], factor: f64, other: &[f64]) {
    vector.iter_mut().zip(other).for_each(|(x, y)| *x -= factor * y);
}
