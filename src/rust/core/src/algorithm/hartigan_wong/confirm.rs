//! Picks out the rows whose turn in Hartigan-Wong's optimal pass needs no `f64` distance.

use crate::kernel::{Lookup, Ranking};
use crate::simd::lanes::{Lanes, load, load_or_zeros, store_lanes};
use crate::simd::{Isa, Kernel};

/// How the costs in a ranking may have changed since it was made. Each is the root of a cost.
pub struct Widening<'a> {
    pub strayed: &'a Lookup,
    pub furthest: f32,
    /// Turns an upper bound from the ranking into one on the cost of joining a cluster.
    pub joining: &'a Lookup,
    /// The same for the gain from leaving it.
    pub leaving: &'a Lookup,
    /// Turns any lower bound from the ranking into one on the cost of joining.
    pub shrink: f32,
    /// Above zero for a cluster that stays live throughout the batch.
    pub live: &'a Lookup,
}

/// Confirms the rows of a batch, from lane `from` on, that certainly stay in their cluster with the
/// ranking's runner-up as the cheapest of the others, and stores that runner-up. Returns the first
/// lane that it cannot confirm, which is the length of the batch if there is none.
#[inline(always)]
pub fn confirm(
    isa: Isa,
    ranking: &Ranking,
    widening: Widening,
    labels: &[u32],
    runners_up: &mut [u32],
    from: usize,
) -> usize {
    isa.run(Confirm { ranking, widening, labels, runners_up, from })
}

struct Confirm<'a> {
    ranking: &'a Ranking,
    widening: Widening<'a>,
    labels: &'a [u32],
    runners_up: &'a mut [u32],
    from: usize,
}

impl Kernel for Confirm<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> usize {
        let Self { ranking, widening, labels, runners_up, from } = self;
        let Widening { strayed, furthest, joining, leaving, shrink, live } = widening;
        let (shrink, zero) = (simd.splat_f32s(shrink), simd.splat_f32s(0.0));
        for first in (from / S::F32_LANES * S::F32_LANES..labels.len()).step_by(S::F32_LANES) {
            let (own, other) = (load(&ranking.nearest[first..]), load(&ranking.runner_up[first..]));
            let other_strayed = strayed.at(simd, other);
            let own_at_most = simd.add_f32s(load(&ranking.nearest_at_most[first..]), strayed.at(simd, own));
            let other_at_least = simd.sub_f32s(load(&ranking.runner_up_at_least[first..]), other_strayed);
            let other_at_most = simd.add_f32s(load(&ranking.runner_up_at_most[first..]), other_strayed);
            let rest_at_least = simd.sub_f32s(load(&ranking.rest_at_least[first..]), simd.splat_f32s(furthest));
            let stays = simd.less_than_f32s(
                simd.mul_f32s(own_at_most, leaving.at(simd, own)),
                simd.mul_f32s(other_at_least, shrink),
            );
            let is_cheapest = simd.less_than_f32s(
                simd.mul_f32s(other_at_most, joining.at(simd, other)),
                simd.mul_f32s(rest_at_least, shrink),
            );

            let known = load_or_zeros(simd, &runners_up[first..]);
            let is_live = simd.greater_than_f32s(simd.add_f32s(live.at(simd, own), live.at(simd, other)), zero);
            let is_eligible = simd.or_m32s(is_live, simd.equal_u32s(known, other));
            let is_own = simd.equal_u32s(load_or_zeros(simd, &labels[first..]), own);
            let confirmed = simd.and_m32s(simd.and_m32s(stays, is_cheapest), simd.and_m32s(is_own, is_eligible));

            let doubted = simd.not_above(simd.select_f32s(confirmed, simd.splat_f32s(1.0), zero), zero);
            let start = from.saturating_sub(first) as u32;
            let stop = (doubted >> start << start | 1 << S::F32_LANES).trailing_zeros();
            store_lanes(simd, &mut runners_up[first..], known, other, start..stop);
            if stop < S::F32_LANES as u32 {
                return labels.len().min(first + stop as usize);
            }
        }
        labels.len()
    }
}
