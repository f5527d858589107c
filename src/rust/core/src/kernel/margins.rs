//! Finds the rows whose stored margins the cumulative drifts have used up.

use super::Lookup;
use crate::simd::lanes::{Lanes, load, load_or_zeros};
use crate::simd::{Isa, Kernel};

/// Rows from `first` on, as the bits of `lanes`. The rows before `end` that have no bit are clear.
#[derive(Debug, Clone, Copy)]
pub struct Found {
    pub first: usize,
    pub end: usize,
    pub lanes: u64,
}

/// A row is due unless `stored - cumulative[own] - cumulative[other]` is above zero.
#[derive(Clone, Copy)]
pub struct Margins<'a> {
    pub own: &'a [u32],
    pub other: &'a [u32],
    pub stored: &'a [f32],
    pub cumulative: &'a Lookup,
}

/// A second margin, which is due unless `stored - cumulative[own] - fastest` is above zero.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    pub stored: &'a [f32],
    pub fastest: f32,
}

impl Margins<'_> {
    /// Lists the rows that are due, numbered from `first`.
    pub fn list_due(self, isa: Isa, first: usize, due: &mut Vec<u32>) {
        isa.run(List::<false> {
            margins: self,
            rest: Rest { stored: self.stored, fastest: 0.0 },
            first,
            due,
            rest_due: &mut Vec::new(),
        });
    }

    /// Lists the rows whose second margin is due and, of the others, those whose first is.
    pub fn list_either_due(self, isa: Isa, rest: Rest, first: usize, due: &mut Vec<u32>, rest_due: &mut Vec<u32>) {
        isa.run(List::<true> { margins: self, rest, first, due, rest_due });
    }

    /// The first rows that are due, from `from` on.
    #[inline(always)]
    pub fn next_due(self, isa: Isa, from: usize) -> Option<Found> {
        isa.run(Next { margins: self, from })
    }

    /// A bit for each of up to 64 rows from `first` on, for either margin.
    #[inline(always)]
    fn word<S: Lanes, const REST: bool>(self, simd: S, rest: Rest, first: usize) -> [u64; 2] {
        let (own, other, stored) = (&self.own[first..], &self.other[first..], &self.stored[first..]);
        let rest_stored = &rest.stored[first..];
        let mut bits = [0; 2];
        if stored.len() >= 64 {
            let (own, other, rest_stored) = (&own[..64], &other[..64], &rest_stored[..64]);
            for at in (0..64).step_by(S::F32_LANES) {
                let (centres, stored) =
                    ([load(&own[at..]), load(&other[at..])], [load(&stored[at..]), load(&rest_stored[at..])]);
                self.judge::<S, REST>(simd, centres, stored, rest.fastest, at, &mut bits);
            }
            return bits;
        }
        for at in (0..stored.len()).step_by(S::F32_LANES) {
            let centres = [load_or_zeros(simd, &own[at..]), load_or_zeros(simd, &other[at..])];
            let stored = [load_or_zeros(simd, &stored[at..]), load_or_zeros(simd, &rest_stored[at..])];
            self.judge::<S, REST>(simd, centres, stored, rest.fastest, at, &mut bits);
        }
        let valid = (1 << stored.len()) - 1;
        [bits[0] & valid, bits[1] & valid]
    }

    #[inline(always)]
    fn judge<S: Lanes, const REST: bool>(
        self,
        simd: S,
        [own, other]: [S::u32s; 2],
        stored: [S::f32s; 2],
        fastest: f32,
        lane: usize,
        bits: &mut [u64; 2],
    ) {
        let own = self.cumulative.at(simd, own);
        bits[0] |= u64::from(simd.not_above(stored[0], simd.add_f32s(own, self.cumulative.at(simd, other)))) << lane;
        if REST {
            bits[1] |= u64::from(simd.not_above(stored[1], simd.add_f32s(own, simd.splat_f32s(fastest)))) << lane;
        }
    }
}

struct List<'a, const REST: bool> {
    margins: Margins<'a>,
    rest: Rest<'a>,
    first: usize,
    due: &'a mut Vec<u32>,
    rest_due: &'a mut Vec<u32>,
}

impl<const REST: bool> Kernel for List<'_, REST> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { margins, rest, first, due, rest_due } = self;
        due.clear();
        rest_due.clear();
        for at in (0..margins.stored.len()).step_by(64) {
            let [bits, rest_bits] = margins.word::<S, REST>(simd, rest, at);
            simd.push_positions(bits & !rest_bits, (first + at) as u32, due);
            if REST {
                simd.push_positions(rest_bits, (first + at) as u32, rest_due);
            }
        }
    }
}

struct Next<'a> {
    margins: Margins<'a>,
    from: usize,
}

impl Kernel for Next<'_> {
    type Output = Option<Found>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Option<Found> {
        let Self { margins, from } = self;
        let (count, rest) = (margins.stored.len(), Rest { stored: margins.stored, fastest: 0.0 });
        // Whole words keep the loads aligned.
        let (mut first, mut wanted) = (from / 64 * 64, u64::MAX << (from % 64));
        while first < count {
            let lanes = margins.word::<S, false>(simd, rest, first)[0] & wanted;
            if lanes != 0 {
                return Some(Found { first, end: count.min(first + 64), lanes });
            }
            (first, wanted) = (first + 64, u64::MAX);
        }
        None
    }
}
