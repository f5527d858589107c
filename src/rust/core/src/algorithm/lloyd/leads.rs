//! Adds the odometers to a batch's leads, ready to be stored.

use crate::kernel::{Lookup, BATCH};
use crate::simd::lanes::{load, store, Lanes};
use crate::simd::{Isa, Kernel};

/// Each row's two nearest centres, and its leads over the second and over the rest.
#[repr(C, align(64))]
pub struct Leads {
    pub nearest: [u32; BATCH],
    pub runner_up: [u32; BATCH],
    pub pair: [f32; BATCH],
    pub rest: [f32; BATCH],
}

impl Leads {
    /// Adds both centres' odometers to `pair`, and the nearest's and `fastest` to `rest`, for the
    /// first `count` rows. Returns a bit for each whose `pair` was not above `clear`.
    pub fn book(&mut self, isa: Isa, count: usize, odometers: &Lookup, fastest: f32, clear: f32) -> u64 {
        isa.run(Book { leads: self, count, odometers, fastest, clear }) & u64::MAX >> (BATCH - count)
    }
}

struct Book<'a> {
    leads: &'a mut Leads,
    count: usize,
    odometers: &'a Lookup,
    fastest: f32,
    clear: f32,
}

impl Kernel for Book<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> u64 {
        let Self { leads, count, odometers, fastest, clear } = self;
        let mut unclear = 0;
        for lane in (0..count.min(BATCH)).step_by(S::F32_LANES) {
            let own = odometers.at(simd, load(&leads.nearest[lane..]));
            let other = odometers.at(simd, load(&leads.runner_up[lane..]));
            let (pair, rest) = (load(&leads.pair[lane..]), load(&leads.rest[lane..]));
            unclear |= u64::from(simd.not_above(pair, simd.splat_f32s(clear))) << lane;
            store(&mut leads.pair[lane..], simd.add_f32s(simd.add_f32s(pair, own), other));
            store(&mut leads.rest[lane..], simd.add_f32s(simd.add_f32s(rest, own), simd.splat_f32s(fastest)));
        }
        unclear
    }
}
