//! Picks each row's two nearest centres from its scores, with bounds on the distances.

use bytemuck::cast;

use super::isa::{Isa, Kernel};
use super::lanes::{load, store, Lanes};
use super::scores::{Scores, BATCH};

/// Stands in for a centre that does not exist: 2^127, with index 0.
const NOBODY: i32 = 0x7f00_0000;

/// The order is that of the scores, and is only certain where the bounds do not overlap. Bounds
/// are unsquared, in screen units, and may be NaN: test them so that NaN means "not certain".
#[repr(C, align(64))]
pub struct Ranking {
    pub nearest: [u32; BATCH],
    pub runner_up: [u32; BATCH],
    pub nearest_at_most: [f32; BATCH],
    pub runner_up_at_least: [f32; BATCH],
    pub runner_up_at_most: [f32; BATCH],
    /// Holds for all other centres.
    pub rest_at_least: [f32; BATCH],
}

impl Default for Ranking {
    fn default() -> Self {
        Self {
            nearest: [0; BATCH],
            runner_up: [0; BATCH],
            nearest_at_most: [0.0; BATCH],
            runner_up_at_least: [0.0; BATCH],
            runner_up_at_most: [0.0; BATCH],
            rest_at_least: [0.0; BATCH],
        }
    }
}

impl Ranking {
    pub fn rank(&mut self, isa: Isa, scores: &Scores) {
        isa.run(Rank::<false> { ranking: self, scores, factors: &[] });
    }

    /// Ranks squared distances times a factor of at most 1 for each centre.
    pub fn rank_scaled(&mut self, isa: Isa, scores: &Scores, factors: &[f32]) {
        isa.run(Rank::<true> { ranking: self, scores, factors });
    }
}

struct Rank<'a, const SCALED: bool> {
    ranking: &'a mut Ranking,
    scores: &'a Scores,
    factors: &'a [f32],
}

impl<const SCALED: bool> Kernel for Rank<'_, SCALED> {
    type Output = ();

    /// A score carries its centre's index in its low bits, and positive floats order as integers
    /// do, so the best three take five instructions a centre. Negative scores come out in reverse
    /// order, which is harmless: all of them get the bounds of a zero.
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { ranking, scores, factors } = self;
        let mask = simd.splat_u32s(scores.index_mask());
        let (keep, one) = (simd.not_u32s(mask), simd.splat_u32s(1));
        for lane in (0..scores.rows).step_by(S::F32_LANES) {
            let [mut first, mut second, mut third] = [simd.splat_i32s(NOBODY); 3];
            let mut index = simd.splat_u32s(0);
            for (centre, line) in scores.lines.iter().enumerate() {
                let mut score: S::f32s = load(&line.0[lane..]);
                if SCALED {
                    score = simd.mul_f32s(score, simd.splat_f32s(factors[centre]));
                }
                let key: S::i32s = cast(simd.or_u32s(simd.and_u32s(cast(score), keep), index));
                third = simd.min_i32s(third, simd.max_i32s(second, key));
                second = simd.min_i32s(second, simd.max_i32s(first, key));
                first = simd.min_i32s(first, key);
                index = simd.add_u32s(index, one);
            }
            let error = Margin { simd, relative: scores.relative, absolute: load(&scores.absolute.0[lane..]) };
            store(&mut ranking.nearest[lane..], simd.and_u32s(cast(first), mask));
            store(&mut ranking.runner_up[lane..], simd.and_u32s(cast(second), mask));
            store(&mut ranking.nearest_at_most[lane..], error.at_most(first));
            store(&mut ranking.runner_up_at_least[lane..], error.at_least(second));
            store(&mut ranking.runner_up_at_most[lane..], error.at_most(second));
            store(&mut ranking.rest_at_least[lane..], error.at_least(third));
        }
    }
}

struct Margin<S: Lanes> {
    simd: S,
    relative: f32,
    absolute: S::f32s,
}

impl<S: Lanes> Margin<S> {
    #[inline(always)]
    fn at_most(&self, key: S::i32s) -> S::f32s {
        let simd = self.simd;
        let score = cast(simd.max_i32s(key, simd.splat_i32s(0)));
        simd.sqrt_f32s(simd.multiply_add(score, simd.splat_f32s(1.0 + self.relative), self.absolute))
    }

    #[inline(always)]
    fn at_least(&self, key: S::i32s) -> S::f32s {
        let simd = self.simd;
        let score = simd.mul_f32s(cast(key), simd.splat_f32s(1.0 - self.relative));
        simd.sqrt_f32s(simd.max_f32s(simd.sub_f32s(score, self.absolute), simd.splat_f32s(0.0)))
    }
}
