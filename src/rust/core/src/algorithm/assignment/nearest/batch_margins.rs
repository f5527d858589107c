//! Adds the cumulative drifts to a batch's margins, ready to be stored.

use crate::kernel::{BATCH, Lookup};
use crate::simd::lanes::{Lanes, load, store};
use crate::simd::{Isa, Kernel};

/// Each row's two nearest centres, and its margins over the second and over the rest.
#[repr(C, align(64))]
pub struct BatchMargins {
    pub nearest: [u32; BATCH],
    pub runner_up: [u32; BATCH],
    pub pair: [f32; BATCH],
    pub rest: [f32; BATCH],
}

impl BatchMargins {
    /// Adds both centres' cumulative drifts to `pair`, and the nearest's and `fastest` to `rest`, for the
    /// first `count` rows. Returns a bit for each whose `pair` was not above `clear`.
    pub fn book(&mut self, isa: Isa, count: usize, cumulative: &Lookup, fastest: f32, clear: f32) -> u64 {
        isa.run(Book { margins: self, count, cumulative, fastest, clear }) & u64::MAX >> (BATCH - count)
    }
}

struct Book<'a> {
    margins: &'a mut BatchMargins,
    count: usize,
    cumulative: &'a Lookup,
    fastest: f32,
    clear: f32,
}

impl Kernel for Book<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> u64 {
        let Self { margins, count, cumulative, fastest, clear } = self;
        let mut unclear = 0;
        for lane in (0..count.min(BATCH)).step_by(S::F32_LANES) {
            let own = cumulative.at(simd, load(&margins.nearest[lane..]));
            let other = cumulative.at(simd, load(&margins.runner_up[lane..]));
            let (pair, rest) = (load(&margins.pair[lane..]), load(&margins.rest[lane..]));
            unclear |= u64::from(simd.not_above(pair, simd.splat_f32s(clear))) << lane;
            store(&mut margins.pair[lane..], simd.add_f32s(simd.add_f32s(pair, own), other));
            store(&mut margins.rest[lane..], simd.add_f32s(simd.add_f32s(rest, own), simd.splat_f32s(fastest)));
        }
        unclear
    }
}
