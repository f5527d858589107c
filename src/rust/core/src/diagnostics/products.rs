//! Squared distances between wide rows as |x|² + |y|² - 2 x·y, which takes two operations a column
//! and not three. The origin is one of the panel's rows, so that little cancels.

use bytemuck::Zeroable;

use super::pairwise::{Strip, VECTORS};
use crate::kernel::row::SquaredDistance;
use crate::simd::Kernel;
use crate::simd::lanes::{Lanes, load, prefetch};
use crate::{Result, buffer};

/// With fewer columns, moving each row to the origin costs what the products save.
pub const FEWEST_COLUMNS: usize = 48;

/// A squared distance below this share of the squared lengths would show their rounding.
const LEAST_SHARE: f64 = 1.0 / 256.0;

/// A panel about its first row.
pub struct Centred {
    origin: Vec<f64>,
    /// Times -2.
    doubled: Vec<Strip>,
    norms: Strip,
}

impl Centred {
    pub fn new(dim: usize) -> Result<Self> {
        Ok(Self { origin: buffer::zeroed(dim)?, doubled: buffer::zeroed(dim)?, norms: Strip::zeroed() })
    }

    /// Takes over the first `count` lanes of `columns`.
    pub fn hold(&mut self, columns: &[Strip], count: usize) {
        self.norms = Strip::zeroed();
        for ((origin, doubled), Strip(values)) in self.origin.iter_mut().zip(&mut self.doubled).zip(columns) {
            (*origin, *doubled) = (values[0], Strip::zeroed());
            for ((doubled, norm), x) in doubled.0.iter_mut().zip(&mut self.norms.0).zip(&values[..count]) {
                *doubled = -2.0 * (x - *origin);
                *norm += (x - *origin).powi(2);
            }
        }
    }

    /// Writes a row about the origin into `out`, and returns its squared length there.
    #[inline(always)]
    pub fn enter<S: Lanes>(&self, simd: S, row: &[f64], out: &mut [f64]) -> f64 {
        out.iter_mut().zip(row).zip(&self.origin).for_each(|((out, x), origin)| *out = x - origin);
        SquaredDistance(row, &self.origin).run(simd)
    }

    /// The squared distances of `N` rows that have been entered, from the lanes that start at `first`.
    /// Those that have cancelled are taken from `differenced`, given the row's position. Meanwhile it
    /// fetches the `N` rows at `upcoming`, for which a third of the time would otherwise be spent waiting.
    #[inline(always)]
    pub fn squared_distances<S: Lanes, const N: usize>(
        &self,
        simd: S,
        first: usize,
        rows: &[f64],
        norms: [f64; N],
        upcoming: *const f64,
        differenced: impl Fn(usize) -> [S::f64s; VECTORS],
    ) -> [[S::f64s; VECTORS]; N] {
        let dim = self.doubled.len();
        let mut entered = [&[][..]; N];
        for (row, values) in entered.iter_mut().enumerate() {
            *values = &rows[row * dim..][..dim];
        }
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; N];
        for (column, doubled) in self.doubled.iter().enumerate() {
            prefetch(upcoming.wrapping_add(N * column));
            let held: [S::f64s; VECTORS] = load(&doubled.0[first..]);
            for row in 0..N {
                for v in 0..VECTORS {
                    sums[row][v] =
                        simd.add_f64s(sums[row][v], simd.mul_f64s(simd.splat_f64s(entered[row][column]), held[v]));
                }
            }
        }
        let held_norms: [S::f64s; VECTORS] = load(&self.norms.0[first..]);
        for (row, sums) in sums.iter_mut().enumerate() {
            let mut floors = held_norms;
            for v in 0..VECTORS {
                let both = simd.add_f64s(held_norms[v], simd.splat_f64s(norms[row]));
                (sums[v], floors[v]) =
                    (simd.add_f64s(both, sums[v]), simd.mul_f64s(both, simd.splat_f64s(LEAST_SHARE)));
            }
            mend_below(
                simd,
                sums,
                floors,
                #[inline(always)]
                || differenced(row),
            );
        }
        sums
    }
}

/// Replaces the sums that lie below their floors, if there are any, by those of a slower way.
#[inline(always)]
pub fn mend_below<S: Lanes>(
    simd: S,
    sums: &mut [S::f64s; VECTORS],
    floors: [S::f64s; VECTORS],
    slower: impl FnOnce() -> [S::f64s; VECTORS],
) {
    let mut least = simd.splat_f64s(0.0);
    for v in 0..VECTORS {
        least = simd.min_f64s(least, simd.sub_f64s(sums[v], floors[v]));
    }
    if simd.reduce_min_f64s(least) < 0.0 {
        let mended = slower();
        for v in 0..VECTORS {
            sums[v] = simd.select_f64s(simd.less_than_f64s(sums[v], floors[v]), mended[v], sums[v]);
        }
    }
}
