//! The vector code that turns a group's scores into bounds and contenders, and finds the rows that are due.

use super::{BLOCK, CROWD, Contender, Goal, KNOWN, NOBODY, NOWHERE, Shortlist, lesser};
use crate::kernel::quantised::centres::Group;
use crate::kernel::quantised::points::{Interval, Plane, ROUNDING};
use crate::kernel::quantised::tile::{RowScores, Visitor};
use crate::kernel::scan::set_bits;
use crate::simd::Kernel;
use crate::simd::lanes::{Lanes, load, store};

/// Sets a group's bounds, and notes which group is nearest.
pub(super) struct Survey<'a> {
    pub group: &'a Group,
    pub number: u32,
    pub goal: Goal,
    pub lists: &'a mut [Shortlist],
    pub bounds: &'a mut [f32],
}

impl Visitor for Survey<'_> {
    #[inline(always)]
    fn visit<S: Lanes>(&mut self, at: usize, scores: RowScores<S>) {
        let (scale, least, list) = (scores.scale, scores.least(), &mut self.lists[at]);
        let Interval { low, high } =
            Interval::of_score(least, scale.norm + self.group.norm, scale.error + self.group.error);
        self.bounds[at] = if low > 0.0 { low } else { 0.0 };
        list.home = if high < list.highs[0] { self.number } else { list.home };
        list.tighten(high, self.goal, 0.0);
    }
}

/// Puts the centres within reach on the shortlists, and sets the group's bounds from the others.
pub(super) struct Collect<'a> {
    pub group: &'a Group,
    pub members: &'a Plane,
    pub goal: Goal,
    pub reaches: &'a mut [f32],
    pub lists: &'a mut [Shortlist],
    pub bounds: &'a mut [f32],
}

impl Visitor for Collect<'_> {
    #[inline(always)]
    fn visit<S: Lanes>(&mut self, at: usize, scores: RowScores<S>) {
        let (simd, scale, least, mut reach) = (scores.simd, scores.scale, scores.least(), self.reaches[at]);
        let (norms, errors) = (scale.norm + self.group.norm, scale.error + self.group.error);
        let nearest = Interval::of_score(least, norms, errors);
        if nearest.low > reach {
            self.bounds[at] = nearest.low;
            return;
        }
        let (known, tightens) = self.lists[at].known.unwrap_or(([NOBODY; KNOWN], true));
        if self.goal.wanted == 1 && known[0] == NOBODY {
            reach = lesser(reach, self.goal.reach(nearest.high));
        }
        // Any higher score has a lower bound that is out of reach, so the group is not scanned twice.
        let limit = simd.splat_f32s(lesser((reach + errors) * (reach + errors) * (1.0 + 32.0 * ROUNDING), f32::MAX));
        let (list, mut bound) = (&mut self.lists[at], f32::INFINITY);
        let mut others = simd.splat_f32s(f32::INFINITY);
        scores.for_each(
            #[inline(always)]
            |first, line| {
                others = simd.select_f32s(simd.greater_than_f32s(line, limit), simd.min_f32s(others, line), others);
                for lane in set_bits(u64::from(simd.not_above(line, limit))) {
                    let (position, score) = (first + lane, bytemuck::cast_slice(&[line])[lane]);
                    let (centre, member) = (self.group.members[position], self.members.scales[position]);
                    if known.iter().fold(false, |is_known, &known| is_known | (known == centre)) {
                        continue;
                    }
                    let distance = Interval::of_score(score, scale.norm + member.norm, scale.error + member.error);
                    if distance.low > reach {
                        bound = lesser(bound, distance.low);
                    } else {
                        list.contenders.push(Contender { centre, distance });
                        reach = if tightens { list.tighten(distance.high, self.goal, reach) } else { reach };
                    }
                }
            },
        );
        self.bounds[at] = lesser(bound, Interval::of_score(simd.reduce_min_f32s(others), norms, errors).low);
        list.is_crowded = list.contenders.len() >= CROWD;
        self.reaches[at] = if list.is_crowded { NOWHERE } else { reach };
    }
}

pub(super) struct Least<'a> {
    pub bounds: &'a [f32],
    pub height: usize,
}

impl Kernel for Least<'_> {
    type Output = [f32; BLOCK];

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Self::Output {
        let mut least = [f32::INFINITY; BLOCK];
        for bounds in self.bounds.chunks_exact(self.height) {
            for (bounds, least) in bounds.chunks_exact(S::F32_LANES).zip(least.chunks_exact_mut(S::F32_LANES)) {
                store(least, simd.min_f32s(load(least), load(bounds)));
            }
        }
        least
    }
}

/// Lists the rows whose bound is within their reach.
pub(super) struct WithinReach<'a> {
    pub reaches: &'a [f32],
    pub bounds: &'a [f32],
    pub listed: &'a mut Vec<u32>,
}

impl Kernel for WithinReach<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        self.listed.clear();
        let (bounds, reaches) = (self.bounds.as_chunks::<64>().0, self.reaches.as_chunks::<64>().0);
        for ((bounds, reaches), first) in bounds.iter().zip(reaches).zip(0..) {
            let mut bits = 0;
            for lane in (0..64).step_by(S::F32_LANES) {
                bits |= u64::from(simd.not_above(load(&bounds[lane..]), load(&reaches[lane..]))) << lane;
            }
            simd.push_positions(bits, 64 * first, self.listed);
        }
    }
}
