//! The register-blocked product of some rows and a group of centres.

use pulp::Simd;

use super::centres::{Group, PANEL};
use super::points::{Plane, Scale};
use crate::simd::lanes::{Lanes, load};
use crate::simd::products::{ProductKernel, Products, Words};

/// The most rows in a tile, on any instruction set.
pub(super) const MOST_ROWS: usize = 12;

/// A row's scores for a group, which are worked out from its products as they are read.
#[derive(Clone, Copy)]
pub(super) struct RowScores<'a, S> {
    pub simd: S,
    pub scale: Scale,
    group: &'a Group,
    products: &'a [u32],
    bias: u32,
}

impl<S: Lanes> RowScores<'_, S> {
    /// Calls `read` with the first lane of each vector, and its scores.
    #[inline(always)]
    pub fn for_each(self, mut read: impl FnMut(usize, S::f32s)) {
        let Self { simd, scale, group, products, bias } = self;
        let (bias, norm, step) = (simd.splat_u32s(bias), simd.splat_f32s(scale.norm), simd.splat_f32s(scale.step));
        for (panel, (products, terms)) in products.as_chunks::<PANEL>().0.iter().zip(&group.terms).enumerate() {
            for lane in (0..PANEL).step_by(S::F32_LANES) {
                let product = simd.to_floats(simd.sub_u32s(load(&products[lane..]), bias));
                let norms = simd.multiply_add(load(&terms.factors[lane..]), norm, load(&terms.norms[lane..]));
                let scores = simd.multiply_add(simd.mul_f32s(product, step), load(&terms.steps[lane..]), norms);
                read(panel * PANEL + lane, scores);
            }
        }
    }

    #[inline(always)]
    pub fn least(self) -> f32 {
        let mut least = self.simd.splat_f32s(f32::INFINITY);
        self.for_each(
            #[inline(always)]
            |_, scores| least = self.simd.min_f32s(least, scores),
        );
        self.simd.reduce_min_f32s(least)
    }
}

/// What is done with a row's scores.
pub(super) trait Visitor {
    /// `at` is the row as it was listed.
    fn visit<S: Lanes>(&mut self, at: usize, scores: RowScores<S>);
}

/// Scores the `listed` rows, which count from `first`.
pub(super) struct Scan<'a, V> {
    pub rows: &'a Plane,
    pub first: usize,
    pub listed: &'a [u32],
    pub group: &'a Group,
    /// Room for the products of [`MOST_ROWS`].
    pub scratch: &'a mut [u32],
    pub visitor: V,
}

impl<V: Visitor> ProductKernel for Scan<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<P: Products, const ROWS: usize, const VECTORS: usize>(self, products: P) {
        let Self { rows, first, listed, group, scratch, mut visitor } = self;
        let (simd, panels) = (products.simd(), group.terms.len());
        let (lanes, words, scales) = (panels * PANEL, &rows.words[first * rows.stride..], &rows.scales[first..]);
        let last = listed.iter().fold(0, |last, &at| at.max(last)) as usize;
        assert!((last + 1) * rows.stride <= words.len(), "the rows exist");
        for listed in listed.chunks(ROWS) {
            let mut tile = Tile { products, rows: [words.as_ptr(); ROWS], width: rows.stride, group };
            for (row, &at) in tile.rows.iter_mut().zip(listed) {
                *row = row.wrapping_add(at as usize * rows.stride);
            }
            // Where a panel is one vector, the registers have room for two.
            let paired = if VECTORS == 1 { panels / 2 * 2 } else { 0 };
            // SAFETY: every row of the tile was seen to exist.
            unsafe {
                for panel in (0..paired).step_by(2) {
                    tile.multiply::<VECTORS, 2>(panel, scratch);
                }
                for panel in paired..panels {
                    tile.multiply::<VECTORS, 1>(panel, scratch);
                }
            }
            for (&at, products) in listed.iter().zip(scratch.chunks_exact(lanes)) {
                let scale = scales[at as usize];
                let bias = scale.sum.wrapping_mul(P::BIAS) as u32;
                visitor.visit(at as usize, RowScores { simd, scale, group, products, bias });
            }
        }
    }
}

struct Tile<'a, P, const ROWS: usize> {
    products: P,
    rows: [*const u32; ROWS],
    width: usize,
    group: &'a Group,
}

impl<P: Products, const ROWS: usize> Tile<'_, P, ROWS> {
    /// Writes each row's products with `PANELS` panels from `first` on.
    ///
    /// # Safety
    /// Each row must have `width` words.
    #[inline(always)]
    unsafe fn multiply<const VECTORS: usize, const PANELS: usize>(&self, first: usize, out: &mut [u32]) {
        unsafe {
            let Self { products, rows, width, group } = *self;
            let panels = group.panels[first * width * PANEL..][..PANELS * width * PANEL].as_ptr();
            let mut sums = [[[products.zeros(); VECTORS]; PANELS]; ROWS];
            for word in 0..width {
                let mut centres = [[products.simd().splat_u32s(0); VECTORS]; PANELS];
                for (p, centres) in centres.iter_mut().enumerate() {
                    *centres = panels.add((p * width + word) * PANEL).cast::<[Words<P>; VECTORS]>().read_unaligned();
                }
                for i in 0..ROWS {
                    let row = products.simd().splat_u32s(*rows[i].add(word));
                    for p in 0..PANELS {
                        for v in 0..VECTORS {
                            sums[i][p][v] = products.add(sums[i][p][v], row, centres[p][v]);
                        }
                    }
                }
            }
            let lanes = group.terms.len() * PANEL;
            let out = out[first * PANEL..][..(ROWS - 1) * lanes + PANELS * PANEL].as_mut_ptr();
            for (i, sums) in sums.iter().enumerate() {
                for (at, &sums) in sums.as_flattened().iter().enumerate() {
                    out.add(i * lanes).cast::<Words<P>>().add(at).write_unaligned(products.totals(sums));
                }
            }
        }
    }
}
