//! Squared distances between wide rows as |x|² + |y|² - 2 x·y, which takes two operations a column
//! and not three. The origin is one of the panel's rows, so that little cancels.

use std::ops::Range;

use bytemuck::Zeroable;

use super::pairwise::{PANEL, Strip, VECTORS};
use crate::data::Rows;
use crate::kernel::row::SquaredDistance;
use crate::simd::Kernel;
use crate::simd::lanes::{Lanes, load, prefetch, store};
use crate::{Result, buffer};

/// With fewer columns, moving each row to the origin costs what the products save.
pub const FEWEST_COLUMNS: usize = 48;

/// A squared distance below this share of the squared lengths would show their rounding.
const LEAST_SHARE: f64 = 1.0 / 256.0;

/// A wide panel does not fit the nearest cache. So a slab of its columns meets a whole tile of rows before the next.
const SLAB: usize = 32;
pub const TILE: usize = 24;

/// Up to [`TILE`] rows about a panel's origin, and their products with it.
pub struct Tile {
    values: Vec<f64>,
    norms: [f64; TILE],
    products: [Strip; TILE],
}

impl Tile {
    pub fn new(dim: usize) -> Result<Self> {
        Ok(Self { values: buffer::zeroed(TILE * dim)?, norms: [0.0; TILE], products: Zeroable::zeroed() })
    }
}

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

    /// Fills `tile` with a run of `rows`, and meanwhile fetches those that follow.
    #[inline(always)]
    pub fn multiply<S: Lanes>(&self, simd: S, rows: &impl Rows, run: Range<usize>, tile: &mut Tile) {
        let (dim, count) = (self.origin.len(), run.len());
        for (at, out) in tile.values.chunks_mut(dim).take(count).enumerate() {
            let row = rows.stored(run.start + at);
            out.iter_mut().zip(row).zip(&self.origin).for_each(|((out, x), origin)| *out = x - origin);
            (tile.norms[at], tile.products[at]) = (SquaredDistance(row, &self.origin).run(simd), Strip::zeroed());
        }
        let mut upcoming = rows.stored(run.end - 1).as_ptr_range().end;
        for (slab, column) in self.doubled.chunks(SLAB).zip((0..).step_by(SLAB)) {
            let mut at = 0;
            while at < count {
                let (values, products) = (&tile.values[at * dim + column..], &mut tile.products[at..]);
                // As many rows at once as the registers hold.
                let done = match count - at {
                    6.. if S::REGISTER_COUNT >= 32 => add_products::<S, 6>(simd, slab, values, dim, products),
                    2.. => add_products::<S, 2>(simd, slab, values, dim, products),
                    _ => add_products::<S, 1>(simd, slab, values, dim, products),
                };
                (0..done * slab.len()).step_by(8).for_each(|offset| prefetch(upcoming.wrapping_add(offset)));
                (at, upcoming) = (at + done, upcoming.wrapping_add(done * slab.len()));
            }
        }
    }

    /// The squared distances of a tile's row from the lanes that start at `first`. Those that have cancelled are
    /// taken from `differenced`.
    #[inline(always)]
    pub fn squared_distances<S: Lanes>(
        &self,
        simd: S,
        first: usize,
        tile: &Tile,
        row: usize,
        differenced: impl FnOnce() -> [S::f64s; VECTORS],
    ) -> [S::f64s; VECTORS] {
        let mut sums: [S::f64s; VECTORS] = load(&tile.products[row].0[first..]);
        let mut floors: [S::f64s; VECTORS] = load(&self.norms.0[first..]);
        for v in 0..VECTORS {
            let both = simd.add_f64s(floors[v], simd.splat_f64s(tile.norms[row]));
            (sums[v], floors[v]) = (simd.add_f64s(both, sums[v]), simd.mul_f64s(both, simd.splat_f64s(LEAST_SHARE)));
        }
        mend_below(simd, &mut sums, floors, differenced);
        sums
    }
}

/// Adds a slab's share to the `products` of `N` rows, whose `values` start `dim` apart. Returns `N`.
#[inline(always)]
fn add_products<S: Lanes, const N: usize>(
    simd: S,
    slab: &[Strip],
    values: &[f64],
    dim: usize,
    products: &mut [Strip],
) -> usize {
    let mut rows = [&[][..]; N];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = &values[at * dim..][..slab.len()];
    }
    for first in (0..PANEL).step_by(VECTORS * S::F64_LANES) {
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; N];
        for at in 0..N {
            sums[at] = load(&products[at].0[first..]);
        }
        for (column, doubled) in slab.iter().enumerate() {
            let held: [S::f64s; VECTORS] = load(&doubled.0[first..]);
            for at in 0..N {
                for v in 0..VECTORS {
                    sums[at][v] = simd.add_f64s(sums[at][v], simd.mul_f64s(simd.splat_f64s(rows[at][column]), held[v]));
                }
            }
        }
        for at in 0..N {
            store(&mut products[at].0[first..], sums[at]);
        }
    }
    N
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
