//! Case weights.

use super::frame::power_of_two;
use crate::{Error, Result, buffer};

/// Positive weights, rescaled by a power of two so that their sums cannot overflow.
#[derive(Debug, Clone)]
pub struct Weights {
    /// `None` where every row counts once.
    values: Option<Vec<f64>>,
    factor: f64,
}

impl Weights {
    pub const EQUAL: Self = Self { values: None, factor: 1.0 };

    /// The caller's weights for that many rows, if any.
    pub fn checked(weights: Option<&[f64]>, count: usize) -> Result<Self> {
        let Some(weights) = weights else { return Ok(Self::EQUAL) };
        if weights.len() != count || !weights.iter().all(|weight| weight.is_finite() && *weight > 0.0) {
            return Err(Error::Invalid("each row needs one weight, which must be finite and positive"));
        }
        Ok(Self::new(buffer::collect(weights.iter().copied())?))
    }

    pub fn new(mut values: Vec<f64>) -> Self {
        let factor = power_of_two(values.iter().fold(0.0, |max, &w| w.max(max)), 0);
        // The floor keeps a weight positive, and products with it clear of underflow.
        values.iter_mut().for_each(|weight| *weight = (*weight * factor).max(1e-100));
        Self { values: Some(values), factor }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> f64 {
        self.values.as_ref().map_or(1.0, |values| values[row])
    }

    pub fn are_equal(&self) -> bool {
        self.values.is_none()
    }

    /// The weights of the chosen rows, on the same scale.
    pub fn select(&self, chosen: &[u32]) -> Result<Self> {
        let pick = |values: &Vec<f64>| buffer::collect(chosen.iter().map(|&row| values[row as usize]));
        Ok(Self { values: self.values.as_ref().map(pick).transpose()?, factor: self.factor })
    }

    /// Takes a weighted sum back to the user's scale.
    pub fn restore(&self, sum: f64) -> f64 {
        sum / self.factor
    }
}
