//! Takes a block's shortlists down to their winners, and puts the other contenders back under the bounds.

use super::{CROWD, Contender, NOBODY, Shortlists};
use crate::Result;
use crate::kernel::quantised::Interval;
use crate::simd::Precision;

impl Shortlists<'_> {
    /// Calls `decide` with each due row and its contenders, which start with the least lower bound, and
    /// with whether the wanted ones are certain. If `decide` returns a centre, the bounds leave it out.
    #[inline(always)]
    pub fn settle(
        &mut self,
        bounds: &mut [f32],
        mut decide: impl FnMut(usize, &[Contender], bool) -> Option<u32>,
    ) -> Result<()> {
        let height = Self::height(self.count);
        // The rows that bytes leave open are taken last, so that their shorts can be fetched ahead.
        let mut open = std::mem::take(&mut self.listed);
        open.clear();
        for position in 0..self.due.len() {
            let at = self.due[position] as usize;
            let is_certain = !self.lists[at].is_crowded && self.prune(at, &mut bounds[at..], height);
            if !is_certain && (self.centres.precision == Precision::Byte || self.lists[at].is_crowded) {
                open.push(at as u32);
            } else {
                let kept = decide(at, &self.lists[at].contenders, is_certain);
                self.release(at, kept, &mut bounds[at..], height);
            }
        }
        for (position, at) in open.iter().map(|&at| at as usize).enumerate() {
            open.get(position + 2).inspect(|&&later| self.rows.prefetch(Precision::Short, self.first + later as usize));
            if self.lists[at].is_crowded {
                self.runtime.check()?;
            }
            self.sharpen(at, &mut bounds[at..], height);
            let is_certain = self.prune(at, &mut bounds[at..], height);
            let kept = decide(at, &self.lists[at].contenders, is_certain);
            self.release(at, kept, &mut bounds[at..], height);
        }
        self.listed = open;
        Ok(())
    }

    /// Drops the contenders that are out of reach, sorts the rest, and returns whether the order of the
    /// wanted ones is certain. `bounds` start at the row's first.
    #[inline(always)]
    fn prune(&mut self, at: usize, bounds: &mut [f32], height: usize) -> bool {
        let (contenders, reach) = (&mut self.lists[at].contenders, self.reaches[at]);
        if contenders.len() == 1 {
            return true;
        }
        contenders.retain(|contender| {
            let is_out = contender.distance.low > reach;
            if is_out {
                self.centres.cover(contender.centre, contender.distance.low, bounds, height);
            }
            !is_out
        });
        contenders.sort_unstable_by(|a, b| a.distance.low.total_cmp(&b.distance.low));
        let is_apart = |pair: &[Contender]| pair[0].distance.high + self.goal.margin < pair[1].distance.low;
        contenders.windows(2).take(self.goal.wanted).all(is_apart)
    }

    /// Hands over each row that has contenders, with the `bounds` of the block. They start with the least
    /// lower bound, and may include known centres.
    #[inline(always)]
    pub fn drain(&mut self, bounds: &mut [f32], mut take: impl FnMut(usize, &[Contender], &mut [f32])) -> Result<()> {
        for position in 0..self.due.len() {
            let at = self.due[position] as usize;
            if self.lists[at].is_crowded {
                self.runtime.check()?;
                self.admit_crowd(at, &mut bounds[at..], Self::height(self.count));
            }
            let list = &mut self.lists[at];
            if !list.contenders.is_empty() {
                list.contenders.sort_unstable_by(|a, b| a.distance.low.total_cmp(&b.distance.low));
                take(at, &list.contenders, bounds);
            }
            list.contenders.clear();
            list.contenders.shrink_to(CROWD);
        }
        Ok(())
    }

    /// Puts every centre on the list of a crowded row.
    fn admit_crowd(&mut self, at: usize, bounds: &mut [f32], height: usize) {
        if self.lists[at].is_crowded {
            let contender = |centre| Contender { centre, distance: Interval::UNKNOWN };
            self.lists[at].contenders = (0..self.centres.count() as u32).map(contender).collect();
            bounds.iter_mut().step_by(height).for_each(|bound| *bound = f32::INFINITY);
            self.reaches[at] = f32::INFINITY;
        }
    }

    /// Measures a row's contenders with shorts.
    fn sharpen(&mut self, at: usize, bounds: &mut [f32], height: usize) {
        self.admit_crowd(at, bounds, height);
        let (list, reach) = (&mut self.lists[at], &mut self.reaches[at]);
        list.highs = [f32::INFINITY; 2];
        for position in 0..list.contenders.len() {
            let contender = &mut list.contenders[position];
            let distance = self.centres.distance(self.rows, self.first + at, contender.centre);
            contender.distance = distance;
            *reach = list.tighten(distance.high, self.goal, *reach);
        }
    }

    /// Puts all contenders but the one that is `kept` under their groups' bounds.
    #[inline(always)]
    fn release(&mut self, at: usize, kept: Option<u32>, bounds: &mut [f32], height: usize) {
        let list = &mut self.lists[at];
        for contender in list.contenders.iter().filter(|contender| contender.centre != kept.unwrap_or(NOBODY)) {
            self.centres.cover(contender.centre, contender.distance.low, bounds, height);
        }
        if list.is_crowded {
            list.contenders = Vec::new();
        }
    }
}
