//! `f64` arithmetic on single rows. Nothing here is fused or reordered by instruction set, so
//! every result is the same on every machine.

use crate::simd::lanes::{Lanes, load, store};
use crate::simd::{Isa, Kernel};

/// Sums run in this many lanes, whatever the vector width. Shorter rows are summed in order.
const LANES: usize = 8;

/// Evaluates `$short` with a constant `$n` for a row shorter than `LANES`, so that its loops are
/// unrolled, and else `$long`.
macro_rules! by_length {
    ($length:expr, $n:ident => $short:expr, _ => $long:expr) => {
        by_length!($length, $n, $short, $long, 1 2 3 4 5 6 7)
    };
    ($length:expr, $n:ident, $short:expr, $long:expr, $($each:literal)*) => {
        match $length {
            $($each => { const $n: usize = $each; $short })*
            _ => $long,
        }
    };
}

/// The squared distance as `kmeans()` computes it: in column order. It decides every close call.
#[inline(always)]
pub fn exact_distance(a: &[f64], b: &[f64]) -> f64 {
    // Adding to -0 changes nothing, so the compiler can leave it out.
    a.iter().zip(b).fold(-0.0, |sum, (a, b)| sum + (a - b) * (a - b))
}

/// The squared distance, within [`quick_error`] of the exact one.
#[inline(always)]
pub fn quick_distance(isa: Isa, a: &[f64], b: &[f64]) -> f64 {
    by_length!(a.len(), N => exact_distance(&a[..N], &b[..N]), _ => isa.run(SquaredDistance(a, b)))
}

/// Two quick distances that differ by more than this share are in their exact order.
pub fn quick_error(dim: usize) -> f64 {
    if dim < LANES { 0.0 } else { 4.0 * dim as f64 * f64::EPSILON }
}

/// Adds `factor * row` to `sum`, and returns the sum of the row's magnitudes.
#[inline(always)]
pub fn accumulate(isa: Isa, sum: &mut [f64], factor: f64, row: &[f64]) -> f64 {
    by_length!(
        row.len(),
        N => Accumulate { sum: &mut sum[..N], factor, row: &row[..N] }.finish(0, -0.0),
        _ => isa.run(Accumulate { sum, factor, row })
    )
}

/// How a mean follows a row that joins or leaves. The forms differ only in their rounding.
#[derive(Debug, Clone, Copy)]
pub enum Form {
    /// `(mean * mass + weight * row) / (mass + weight)`, as in Hartigan-Wong.
    Total,
    /// `mean + (row - mean) * weight / (mass + weight)`, as in MacQueen.
    Increment,
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub form: Form,
    pub mass: f64,
    /// Negative for a row that leaves.
    pub weight: f64,
}

#[inline(always)]
pub fn follow(isa: Isa, mean: &mut [f64], row: &[f64], step: Step) {
    by_length!(
        row.len(),
        N => Follow { mean: &mut mean[..N], row: &row[..N], step }.update(),
        _ => isa.run(Follow { mean, row, step })
    );
}

/// `LANES` running sums, in as many vectors as that takes.
struct LaneSums<S: Lanes>([S::f64s; LANES / 2]);

impl<S: Lanes> LaneSums<S> {
    const VECTORS: usize = LANES / S::F64_LANES;

    #[inline(always)]
    fn new(simd: S) -> Self {
        Self([simd.splat_f64s(0.0); LANES / 2])
    }

    #[inline(always)]
    fn total(&self) -> f64 {
        let lanes: [f64; LANES] = load(bytemuck::cast_slice::<_, f64>(&self.0));
        let half = [lanes[0] + lanes[4], lanes[1] + lanes[5], lanes[2] + lanes[6], lanes[3] + lanes[7]];
        (half[0] + half[2]) + (half[1] + half[3])
    }
}

pub(crate) struct SquaredDistance<'a>(pub &'a [f64], pub &'a [f64]);

impl Kernel for SquaredDistance<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let ((a, a_tail), (b, b_tail)) = (self.0.as_chunks::<LANES>(), self.1[..self.0.len()].as_chunks::<LANES>());
        let tail = exact_distance(a_tail, b_tail);
        let mut sums = LaneSums::new(simd);
        for (a, b) in a.iter().zip(b) {
            for v in 0..LaneSums::<S>::VECTORS {
                let gap = simd.sub_f64s(load(&a[v * S::F64_LANES..]), load(&b[v * S::F64_LANES..]));
                sums.0[v] = simd.add_f64s(sums.0[v], simd.mul_f64s(gap, gap));
            }
        }
        sums.total() + tail
    }
}

struct Accumulate<'a> {
    sum: &'a mut [f64],
    factor: f64,
    row: &'a [f64],
}

impl Accumulate<'_> {
    #[inline(always)]
    fn finish(self, from: usize, mut magnitude: f64) -> f64 {
        for (sum, x) in self.sum[from..].iter_mut().zip(&self.row[from..]) {
            *sum += self.factor * x;
            magnitude += x.abs();
        }
        magnitude
    }
}

impl Kernel for Accumulate<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let factor = simd.splat_f64s(self.factor);
        let mut magnitudes = LaneSums::new(simd);
        for (sum, row) in self.sum.as_chunks_mut::<LANES>().0.iter_mut().zip(self.row.as_chunks::<LANES>().0) {
            for v in 0..LaneSums::<S>::VECTORS {
                let (sum, x) = (&mut sum[v * S::F64_LANES..], load(&row[v * S::F64_LANES..]));
                store(sum, simd.add_f64s(load(sum), simd.mul_f64s(factor, x)));
                magnitudes.0[v] = simd.add_f64s(magnitudes.0[v], simd.abs_f64s(x));
            }
        }
        let whole = self.row.len() / LANES * LANES;
        self.finish(whole, magnitudes.total())
    }
}

struct Follow<'a> {
    mean: &'a mut [f64],
    row: &'a [f64],
    step: Step,
}

impl Follow<'_> {
    #[inline(always)]
    fn update(self) {
        let Step { form, mass, weight } = self.step;
        let pairs = self.mean.iter_mut().zip(self.row);
        match form {
            Form::Total => pairs.for_each(|(c, x)| *c = (*c * mass + weight * x) / (mass + weight)),
            Form::Increment => pairs.for_each(|(c, x)| *c += (x - *c) * weight / (mass + weight)),
        }
    }
}

impl Kernel for Follow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        self.update();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_distances_keep_within_their_error() {
        for dim in [2, 7, 8, 9, 64, 1001] {
            // After a leading 1, each square is half a unit in the last place, and is lost in column order.
            let mut row = vec![0.999 * (f64::EPSILON / 2.0).sqrt(); dim];
            row[0] = 1.0;
            let (zeros, mut first) = (vec![0.0; dim], None);
            for isa in Isa::available() {
                let quick = quick_distance(isa, &row, &zeros);
                assert!((quick - exact_distance(&row, &zeros)).abs() <= quick_error(dim) / 2.0);
                assert_eq!(*first.get_or_insert(quick), quick);
            }
        }
    }
}
