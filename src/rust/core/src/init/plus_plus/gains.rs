//! Estimates what each k-means++ candidate would gain, from its scores.

use crate::kernel::scores::{Scores, BATCH};
use crate::simd::lanes::{load, Lanes};
use crate::simd::{Isa, Kernel};

/// A weighted sum of savings, in screen units.
#[derive(Debug, Clone, Copy, Default)]
pub struct Gain {
    pub estimate: f64,
    /// The true sum is within this of the estimate.
    pub error: f64,
}

/// Adds a batch's savings to each candidate's gain, and appends a word for each candidate with a
/// bit for each row that may be closer to it. `limits` holds the rows' squared distances so far,
/// rounded up, and minus infinity in unused lanes.
pub fn add(
    isa: Isa,
    scores: &Scores,
    limits: &[f32; BATCH],
    weights: &[f32; BATCH],
    gains: &mut [Gain],
    closer: &mut Vec<u64>,
) {
    isa.run(Add { scores, limits, weights, gains, closer });
}

struct Add<'a> {
    scores: &'a Scores,
    limits: &'a [f32; BATCH],
    weights: &'a [f32; BATCH],
    gains: &'a mut [Gain],
    closer: &'a mut Vec<u64>,
}

impl Kernel for Add<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { scores, limits, weights, gains, closer } = self;
        let (zero, relative) = (simd.splat_f32s(0.0), simd.splat_f32s(4.0 * scores.relative));
        for (line, gain) in scores.lines.iter().zip(gains) {
            let (mut bits, mut estimate, mut error) = (0, zero, zero);
            for lane in (0..BATCH).step_by(S::F32_LANES) {
                let (limit, weight) = (load(&limits[lane..]), load(&weights[lane..]));
                // A score that matters is about the limit or less, and the headroom in `relative`
                // covers the roundings here.
                let doubt = simd.multiply_add(
                    limit,
                    relative,
                    simd.mul_f32s(load(&scores.absolute.0[lane..]), simd.splat_f32s(3.0)),
                );
                let excess = simd.sub_f32s(load(&line.0[lane..]), limit);
                bits |= u64::from(simd.not_above(excess, doubt)) << lane;
                let matters = simd.less_than_or_equal_f32s(excess, doubt);
                let saving = simd.select_f32s(simd.less_than_f32s(excess, zero), excess, zero);
                estimate = simd.sub_f32s(estimate, simd.mul_f32s(weight, saving));
                error = simd.multiply_add(weight, simd.select_f32s(matters, doubt, zero), error);
            }
            bits &= u64::MAX >> (BATCH - scores.rows);
            closer.push(bits);
            if bits != 0 {
                gain.estimate += f64::from(simd.reduce_sum_f32s(estimate));
                gain.error += f64::from(simd.reduce_sum_f32s(error));
            }
        }
    }
}
