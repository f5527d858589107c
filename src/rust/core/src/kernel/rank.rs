//! Picks each row's two nearest centres from its scores, with bounds on the distances.

use bytemuck::cast;

use super::scores::{BATCH, Line, Scores};
use crate::simd::lanes::{LANE_NUMBERS, Lanes, load, store};
use crate::simd::{Isa, Kernel};

/// Stands in for a centre that does not exist: 2^127, with index 0.
pub(crate) const NOBODY: i32 = 0x7f00_0000;

/// From this many centres on, it pays to rank groups of them first.
const GROUPED_FROM: usize = 192;
const GROUP: usize = 8;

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

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let mask = simd.splat_u32s(self.scores.index_mask());
        let groups = if self.scores.lines.len() >= GROUPED_FROM { Some(self.best_groups(simd)) } else { None };
        for lane in (0..self.scores.rows).step_by(S::F32_LANES) {
            let [first, second, third] = match &groups {
                Some(groups) => self.within_groups(simd, lane, groups[lane / S::F32_LANES].keys),
                None => self.one_by_one(simd, lane),
            };
            let (ranking, error) = (&mut *self.ranking, Margin::new(simd, self.scores, lane));
            store(&mut ranking.nearest[lane..], simd.and_u32s(cast(first), mask));
            store(&mut ranking.runner_up[lane..], simd.and_u32s(cast(second), mask));
            store(&mut ranking.nearest_at_most[lane..], error.at_most(first));
            store(&mut ranking.runner_up_at_least[lane..], error.at_least(cast(second)));
            store(&mut ranking.runner_up_at_most[lane..], error.at_most(second));
            store(&mut ranking.rest_at_least[lane..], error.at_least(cast(third)));
        }
    }
}

impl<const SCALED: bool> Rank<'_, SCALED> {
    #[inline(always)]
    fn one_by_one<S: Lanes>(&self, simd: S, lane: usize) -> [S::i32s; 3] {
        let mut best = BestThree::new(simd, self.scores);
        let mut index = simd.splat_u32s(0);
        for (centre, line) in self.scores.lines.iter().enumerate() {
            best.offer(self.score(simd, line, centre, lane), index);
            index = simd.add_u32s(index, simd.splat_u32s(1));
        }
        best.keys
    }

    /// The best three centres lie in the three groups whose least scores are best. Finding those
    /// takes one instruction a centre.
    #[inline(always)]
    fn best_groups<S: Lanes>(&self, simd: S) -> [BestThree<S>; BATCH / 4] {
        let mut groups = [BestThree::new(simd, self.scores); BATCH / 4];
        // All lanes at once, since the scores no longer fit the L1 cache.
        for (lines, first) in self.scores.lines.as_chunks::<GROUP>().0.iter().zip((0..).step_by(GROUP)) {
            for (best, lane) in groups.iter_mut().zip((0..BATCH).step_by(S::F32_LANES)) {
                let mut least = simd.splat_i32s(i32::MAX);
                for (line, centre) in lines.iter().zip(first..) {
                    least = simd.min_i32s(least, self.score(simd, line, centre, lane));
                }
                best.offer(least, simd.splat_u32s(first as u32));
            }
        }
        groups
    }

    #[inline(always)]
    fn within_groups<S: Lanes>(&self, simd: S, lane: usize, groups: [S::i32s; 3]) -> [S::i32s; 3] {
        let mask = simd.splat_u32s(self.scores.index_mask());
        let mut best = BestThree::new(simd, self.scores);
        let (all, lanes) = (bytemuck::cast_slice(&self.scores.lines), load(&LANE_NUMBERS));
        for key in groups {
            for offset in 0..GROUP as u32 {
                let index = simd.add_u32s(simd.and_u32s(cast(key), mask), simd.splat_u32s(offset));
                let start = simd.add_u32s(simd.mul_u32s(index, simd.splat_u32s(BATCH as u32)), lanes);
                let mut score = simd.look_up(&all[lane..], usize::MAX, start);
                if SCALED {
                    score = simd.mul_f32s(score, simd.look_up(self.factors, usize::MAX, index));
                }
                best.offer(cast(score), index);
            }
        }
        for (centre, line) in self.scores.lines.iter().enumerate().skip(self.scores.lines.len() / GROUP * GROUP) {
            best.offer(self.score(simd, line, centre, lane), simd.splat_u32s(centre as u32));
        }
        best.keys
    }

    /// A score's bits. Positive floats order as integers do. Negative ones come out in reverse
    /// order, which is harmless: all of them get the bounds of a zero.
    #[inline(always)]
    fn score<S: Lanes>(&self, simd: S, line: &Line, centre: usize, lane: usize) -> S::i32s {
        let score: S::f32s = load(&line.0[lane..]);
        cast(if SCALED { simd.mul_f32s(score, simd.splat_f32s(self.factors[centre])) } else { score })
    }
}

/// A key is a score with its centre's index in the low bits, so an offer takes seven instructions.
#[derive(Clone, Copy)]
struct BestThree<S: Lanes> {
    simd: S,
    score_bits: S::u32s,
    keys: [S::i32s; 3],
}

impl<S: Lanes> BestThree<S> {
    #[inline(always)]
    fn new(simd: S, scores: &Scores) -> Self {
        Self { simd, score_bits: simd.splat_u32s(!scores.index_mask()), keys: [simd.splat_i32s(NOBODY); 3] }
    }

    #[inline(always)]
    fn offer(&mut self, score: S::i32s, index: S::u32s) {
        let Self { simd, score_bits, keys: [first, second, third] } = *self;
        let key = cast(simd.or_u32s(simd.and_u32s(cast(score), score_bits), index));
        self.keys = [
            simd.min_i32s(first, key),
            simd.min_i32s(second, simd.max_i32s(first, key)),
            simd.min_i32s(third, simd.max_i32s(second, key)),
        ];
    }
}

/// Turns the scores of a vector of rows into bounds.
struct Margin<S: Lanes> {
    simd: S,
    relative: f32,
    absolute: S::f32s,
}

impl<S: Lanes> Margin<S> {
    #[inline(always)]
    fn new(simd: S, scores: &Scores, lane: usize) -> Self {
        Self { simd, relative: scores.relative, absolute: load(&scores.absolute.0[lane..]) }
    }

    #[inline(always)]
    fn at_most(&self, key: S::i32s) -> S::f32s {
        let simd = self.simd;
        let score = cast(simd.max_i32s(key, simd.splat_i32s(0)));
        simd.sqrt_f32s(simd.multiply_add(score, simd.splat_f32s(1.0 + self.relative), self.absolute))
    }

    #[inline(always)]
    fn at_least(&self, score: S::f32s) -> S::f32s {
        let simd = self.simd;
        let score = simd.mul_f32s(score, simd.splat_f32s(1.0 - self.relative));
        simd.sqrt_f32s(simd.max_f32s(simd.sub_f32s(score, self.absolute), simd.splat_f32s(0.0)))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::generator;

    /// Ranks random batches, and hands over each lane with its true distances, factors included.
    fn for_each_lane(gap: f64, check: impl Fn(&Ranking, usize, &[f64])) {
        let mut random = generator(1, 0);
        let counts = [1, 2, 3, 8, 63, GROUPED_FROM - 1, GROUPED_FROM, 199, 256, 1001];
        for (count, is_scaled) in counts.into_iter().flat_map(|count| [(count, false), (count, true)]) {
            let factors: Vec<f32> =
                (0..count).map(|_| if is_scaled { random.random_range(0.5..1.0) } else { 1.0 }).collect();
            let mut draw = |lane: usize| {
                let least = random.random_range(-20.0..20.0_f64).exp();
                let mut costs: Vec<f64> =
                    (0..count).map(|_| least * (1.0 + gap * random.random_range(4.0..9.0))).collect();
                // The best three lie anywhere, within one group, or after the last whole group.
                let from = [0, random.random_range(0..count) / GROUP * GROUP, count.saturating_sub(5)][lane % 3];
                let places = if lane.is_multiple_of(3) { count } else { GROUP.min(count - from) };
                (0..3).for_each(|place| {
                    costs[from + random.random_range(0..places)] = least * (1.0 + gap * f64::from(place))
                });
                costs
            };
            let costs: Vec<Vec<f64>> = (0..BATCH - 3).map(&mut draw).collect();
            let mut scores = Scores::new(count).unwrap();
            scores.fill(costs.len(), 1.0, |lane, distances| {
                (0..count).for_each(|j| distances[j] = costs[lane][j] / f64::from(factors[j]));
                0.0
            });
            for isa in Isa::available() {
                let mut ranking = Ranking::default();
                if is_scaled {
                    ranking.rank_scaled(isa, &scores, &factors);
                } else {
                    ranking.rank(isa, &scores);
                }
                for (lane, costs) in costs.iter().enumerate() {
                    check(&ranking, lane, &costs.iter().map(|cost| cost.sqrt()).collect::<Vec<_>>());
                }
            }
        }
    }

    fn least_but(distances: &[f64], left_out: &[u32]) -> f64 {
        distances
            .iter()
            .zip(0..)
            .filter(|(_, j)| !left_out.contains(j))
            .fold(f64::INFINITY, |least, (x, _)| x.min(least))
    }

    #[test]
    fn bounds_hold_however_close_the_scores_are() {
        for gap in [0.0, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 0.1] {
            for_each_lane(gap, |ranking, lane, distances| {
                let best = [ranking.nearest[lane], ranking.runner_up[lane]];
                assert!(f64::from(ranking.nearest_at_most[lane]) >= distances[best[0] as usize]);
                assert!(f64::from(ranking.runner_up_at_most[lane]) >= distances[best[1] as usize]);
                assert!(f64::from(ranking.runner_up_at_least[lane]) <= least_but(distances, &best[..1]));
                assert!(f64::from(ranking.rest_at_least[lane]) <= least_but(distances, &best));
            });
        }
    }

    #[test]
    fn clear_leaders_are_found_with_sharp_bounds() {
        for_each_lane(0.1, |ranking, lane, distances| {
            let best = [ranking.nearest[lane], ranking.runner_up[lane]];
            assert!(f64::from(ranking.nearest_at_most[lane]) < 1.001 * least_but(distances, &[]));
            if distances.len() > 2 {
                assert!(f64::from(ranking.runner_up_at_most[lane]) < 1.001 * least_but(distances, &best[..1]));
                assert!(f64::from(ranking.rest_at_least[lane]) > 0.999 * least_but(distances, &best));
            }
        });
    }
}
