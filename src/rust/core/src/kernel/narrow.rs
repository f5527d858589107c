//! Tests every row against its own two centres as they are now. With few columns and centres that
//! takes a fraction of a nanosecond a row, and less than any bookkeeping that could avoid it.

use super::isa::{Isa, Kernel};
use super::lanes::{load, load_or_zeros, Lanes, REGISTER_ENTRIES};
use super::margins::Found;
use super::screen::Panels;
use super::BATCH;

/// Coordinates are off by 2^-24 of their norms. With |c| <= |x| + d, a squared distance d² is then
/// right to within `RELATIVE * d² + PER_NORM * |x|²`, with room to spare.
const RELATIVE: f32 = 1.0 / (1 << 12) as f32;
const PER_NORM: f32 = 1.0 / (1_u64 << 28) as f32;

pub type Column = [f32; REGISTER_ENTRIES];

pub struct Narrow<'a> {
    pub panels: &'a Panels,
    /// The centres in screen units, column by column.
    pub centres: &'a [Column],
    pub inverse_masses: &'a Column,
    pub count: usize,
    pub own: &'a [u32],
    pub other: &'a [u32],
    /// Padded to whole batches. `None` if all are 1.
    pub weights: Option<&'a [f32]>,
}

impl Narrow<'_> {
    /// The first rows, from `from` on, for which joining the other cluster may cost less than
    /// leaving their own gains.
    #[inline(always)]
    pub fn next_tempted(self, isa: Isa, from: usize) -> Option<Found> {
        isa.run(Next { narrow: self, from })
    }
}

struct Next<'a> {
    narrow: Narrow<'a>,
    from: usize,
}

impl Kernel for Next<'_> {
    type Output = Option<Found>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Option<Found> {
        let Narrow { panels, centres, inverse_masses, count, own, other, weights } = self.narrow;
        let mut first = self.from / S::F32_LANES * S::F32_LANES;
        let mut wanted = u32::MAX << (self.from - first);
        while first < own.len() {
            let (lines, lane) = (panels.lines(first), first % BATCH);
            let (own_index, other_index) = (load_or_zeros(simd, &own[first..]), load_or_zeros(simd, &other[first..]));
            let (mut near, mut far) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
            for (line, column) in lines.iter().zip(centres) {
                let x = load(&line.0[lane..]);
                let gap = simd.sub_f32s(x, simd.look_up(column, count, own_index));
                near = simd.multiply_add(gap, gap, near);
                let gap = simd.sub_f32s(x, simd.look_up(column, count, other_index));
                far = simd.multiply_add(gap, gap, far);
            }
            let norm = load(&lines[lines.len() - 1].0[lane..]);
            let error = simd.multiply_add(norm, simd.splat_f32s(PER_NORM), simd.splat_f32s(1e-30));
            let weight = match weights {
                Some(weights) => load(&weights[first..]),
                None => simd.splat_f32s(1.0),
            };
            // One over the leave factor, and one over the join factor.
            let own_share = simd.mul_f32s(weight, simd.look_up(inverse_masses, count, own_index));
            let leaving = simd.sub_f32s(simd.splat_f32s(1.0 - 2.0 * RELATIVE), own_share);
            let other_inverse = simd.look_up(inverse_masses, count, other_index);
            let joining = simd.multiply_add(weight, other_inverse, simd.splat_f32s(1.0));
            let cost = simd.mul_f32s(far, leaving);
            let saving = simd.mul_f32s(simd.add_f32s(near, error), joining);
            let lanes = simd.not_above(cost, simd.mul_f32s(saving, simd.splat_f32s(1.0 + 2.0 * RELATIVE))) & wanted;
            let end = own.len().min(first + S::F32_LANES);
            let lanes = u64::from(lanes) & ((1 << (end - first)) - 1);
            if lanes != 0 {
                return Some(Found { first, end, lanes });
            }
            (first, wanted) = (end, u32::MAX);
        }
        None
    }
}
