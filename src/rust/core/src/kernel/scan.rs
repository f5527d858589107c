//! Passes over long vectors.

use super::BATCH;
use crate::simd::lanes::{Lanes, load};
use crate::simd::{Isa, Kernel};

/// The positions of the ones, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let position = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// A bit for each lane in which two batches differ.
pub fn differences(isa: Isa, a: &[u32; BATCH], b: &[u32; BATCH]) -> u64 {
    isa.run(Differences(a, b))
}

struct Differences<'a>(&'a [u32; BATCH], &'a [u32; BATCH]);

impl Kernel for Differences<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> u64 {
        let (zero, mut bits) = (simd.splat_f32s(0.0), 0);
        for lane in (0..BATCH).step_by(S::F32_LANES) {
            let is_same = simd.equal_u32s(load(&self.0[lane..]), load(&self.1[lane..]));
            bits |= u64::from(simd.not_above(simd.select_f32s(is_same, simd.splat_f32s(1.0), zero), zero)) << lane;
        }
        bits
    }
}

/// The least and the greatest of some values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    pub min: f64,
    pub max: f64,
}

impl Extent {
    pub const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };

    pub fn at(value: f64) -> Self {
        Self { min: value, max: value }
    }

    /// `None` if a value is not finite.
    pub fn of(isa: Isa, values: &[f64]) -> Option<Self> {
        isa.run(Measure(values))
    }

    pub fn include(&mut self, other: Self) {
        *self = Self { min: self.min.min(other.min), max: self.max.max(other.max) };
    }

    /// Half the range, which cannot overflow.
    pub fn radius(self) -> f64 {
        let range = self.max - self.min;
        if range.is_finite() {
            (range / 2.0).max(range.min(f64::MIN_POSITIVE))
        } else {
            self.max / 2.0 - self.min / 2.0
        }
    }
}

struct Measure<'a>(&'a [f64]);

impl Kernel for Measure<'_> {
    type Output = Option<Extent>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Option<Extent> {
        let vectors = self.0.chunks_exact(S::F64_LANES);
        let tail = vectors.remainder();
        let (mut min, mut max) = (simd.splat_f64s(f64::INFINITY), simd.splat_f64s(f64::NEG_INFINITY));
        // Zero times a value is NaN just where the value is not finite.
        let zero = simd.splat_f64s(0.0);
        let mut zeros = zero;
        for values in vectors {
            let x = load(values);
            (min, max) = (simd.min_f64s(min, x), simd.max_f64s(max, x));
            zeros = simd.add_f64s(zeros, simd.mul_f64s(x, zero));
        }
        let mut extent = Extent { min: simd.reduce_min_f64s(min), max: simd.reduce_max_f64s(max) };
        let mut finite = simd.reduce_sum_f64s(zeros) == 0.0;
        for &x in tail {
            extent.include(Extent::at(x));
            finite &= x.is_finite();
        }
        finite.then_some(extent)
    }
}
