//! The engine's coordinates. They are the user's, unless those would lose digits or overflow.

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::kernel::scan::Extent;
use crate::{Centres, Result, buffer};

/// A column is shifted once it lies this many ranges from zero. The subtraction is then exact.
const FAR: f64 = 1e6;

/// Radii within these bounds have squares, and sums of squares, that `f64` holds in full.
const SAFE_RADII: std::ops::Range<f64> = 1e-90..1e120;

/// `(x - shift) * factor`, where `factor` is a power of two.
#[derive(Debug, Clone)]
pub struct Frame {
    shift: Vec<f64>,
    factor: f64,
    /// Half the greatest range of any column, in the engine's coordinates.
    radius: f64,
}

impl Frame {
    pub fn covering(extents: &[Extent]) -> Self {
        let is_far = |extent: &Extent| (extent.min / 4.0 + extent.max / 4.0).abs() / FAR > extent.radius();
        let shift = extents.iter().map(|extent| if is_far(extent) { extent.min } else { 0.0 }).collect();
        let radius = extents.iter().fold(0.0, |radius, extent| extent.radius().max(radius));
        let safe = radius == 0.0 || SAFE_RADII.contains(&radius);
        // Aiming high leaves the most room for small differences.
        let factor = if safe { 1.0 } else { power_of_two(radius, 390) };
        Self { shift, factor, radius: radius * factor }
    }

    /// A frame for measuring distances from centres in the user's coordinates. Differences lose no
    /// digits to an offset, so it has no shifts.
    pub fn around(centres: ArrayView2<f64>) -> Self {
        let extent = |column: ArrayView1<f64>| {
            column.fold(Extent::EMPTY, |Extent { min, max }, &x| Extent { min: min.min(x), max: max.max(x) })
        };
        let mut extents: Vec<Extent> = centres.columns().into_iter().map(extent).collect();
        if extents.iter().all(|extent| extent.radius() == 0.0) {
            // A single centre has no range, so its size must stand in.
            extents.iter_mut().for_each(|extent| extent.include(Extent::at(0.0)));
        }
        let frame = Self::covering(&extents);
        // Unshifted, a constant column must still fit once it is rescaled.
        let largest = extents.iter().fold(0.0, |largest: f64, extent| largest.max(extent.max).max(-extent.min));
        let factor = frame.factor.min(power_of_two(largest, 1000).max(1.0));
        Self { shift: vec![0.0; extents.len()], factor, radius: frame.radius / frame.factor * factor }
    }

    /// The same frame about another origin.
    pub fn shifted_to(self, origin: Vec<f64>) -> Self {
        Self { shift: origin, ..self }
    }

    pub fn dim(&self) -> usize {
        self.shift.len()
    }

    pub fn shift(&self) -> &[f64] {
        &self.shift
    }

    pub fn factor(&self) -> f64 {
        self.factor
    }

    pub fn radius(&self) -> f64 {
        self.radius
    }

    pub fn is_identity(&self) -> bool {
        self.factor == 1.0 && self.shift.iter().all(|&shift| shift == 0.0)
    }

    /// The power of two that puts distances in the middle of `f32`'s range.
    pub fn screen_unit(&self) -> f64 {
        power_of_two(self.radius, 30)
    }

    #[inline(always)]
    pub fn enter_value(&self, column: usize, value: f64) -> f64 {
        (value - self.shift[column]) * self.factor
    }

    /// Converts rows that lie one after another.
    pub fn enter_rows(&self, values: &mut [f64]) {
        for row in values.chunks_exact_mut(self.dim()) {
            row.iter_mut().enumerate().for_each(|(column, x)| *x = self.enter_value(column, *x));
        }
    }

    pub fn enter(&self, centres: ArrayView2<f64>) -> Result<Centres> {
        let mut centres = Centres::from_view(centres)?;
        self.enter_rows(centres.values_mut());
        Ok(centres)
    }

    pub fn leave(&self, centres: &Centres) -> Result<Array2<f64>> {
        let mut values = buffer::with_capacity(centres.values().len())?;
        for centre in centres.iter() {
            values.extend(centre.iter().zip(&self.shift).map(|(x, shift)| x / self.factor + shift));
        }
        Ok(Array2::from_shape_vec((centres.count(), self.dim()), values).expect("centres are whole"))
    }

    pub fn leave_distance(&self, distance: f64) -> f64 {
        distance / self.factor
    }

    pub fn leave_squared(&self, squared: f64) -> f64 {
        squared / self.factor / self.factor
    }
}

/// The power of two that brings `magnitude` to about 2^`exponent`, as far as `f64` allows.
pub(crate) fn power_of_two(magnitude: f64, exponent: i64) -> f64 {
    if magnitude == 0.0 {
        return 1.0;
    }
    let current = (magnitude.to_bits() >> 52) as i64 - 1023;
    f64::from_bits((((exponent - current).clamp(-1022, 1023) + 1023) as u64) << 52)
}
