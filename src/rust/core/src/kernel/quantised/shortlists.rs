//! Finds the centres that may be nearest to each row of a block.
//!
//! A row has a lower bound for each group, as in Ding et al. (2015), "Yinyang k-means", and a *reach*
//! within which the centres that it wants must lie. Every centre is at all times either under the
//! bound of its group, or on the row's shortlist, or known to the caller. A group is scanned if its
//! bound is within reach. Its centres within reach then go on the shortlist, and the others make the
//! new bound.

use super::centres::{Group, GroupedCentres, PANEL};
use super::erosion::{Erosion, MOVER_PANELS};
use super::points::{Interval, Plane, Points, ROUNDING};
use super::tile::{RowScores, Scan, Visitor, MOST_ROWS};
use crate::buffer::Aligned;
use crate::kernel::scan::set_bits;
use crate::simd::lanes::{load, store, Lanes};
use crate::simd::{Kernel, Precision};
use crate::{Result, Runtime};

/// The most rows in a block. Their words stay in the L2 cache while the groups pass by.
pub const BLOCK: usize = 512;

/// A row with so many contenders is given up, and all centres count as such.
const CROWD: usize = 256;

/// The reach of a row that takes no part in scans.
const NOWHERE: f32 = f32::NEG_INFINITY;

const NOBODY: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
pub struct Contender {
    pub centre: u32,
    pub distance: Interval,
}

#[derive(Clone, Default)]
struct Shortlist {
    contenders: Vec<Contender>,
    /// The two least upper bounds, of different centres.
    highs: [f32; 2],
    /// The group that is scanned first.
    home: u32,
    is_crowded: bool,
}

impl Shortlist {
    /// Takes in an upper bound, and returns the reach that it leaves.
    #[inline(always)]
    fn tighten(&mut self, high: f32, goal: Goal, reach: f32) -> f32 {
        let [first, second] = self.highs;
        self.highs = [lesser(first, high), lesser(second, if high > first { high } else { first })];
        lesser(reach, self.highs[goal.wanted - 1] + goal.margin)
    }
}

#[derive(Clone, Copy)]
struct Goal {
    /// How many of the nearest centres are wanted, in order: 1 or 2.
    wanted: usize,
    /// Distances that differ by no more than this count as tied.
    margin: f32,
}

/// One thread's working space. The `bounds` of a block hold, for each group, one for each of as many
/// rows as `height` says.
pub struct Shortlists<'a> {
    rows: &'a Points,
    centres: &'a GroupedCentres,
    runtime: &'a Runtime<'a>,
    goal: Goal,
    first: usize,
    count: usize,
    reaches: Vec<f32>,
    lists: Vec<Shortlist>,
    /// The rows that may need a scan.
    due: Vec<u32>,
    listed: Vec<u32>,
    scratch: Aligned<u32>,
    /// How many times a group was scanned for a row.
    pub scans: usize,
}

impl<'a> Shortlists<'a> {
    /// For finding the `wanted` nearest centres, and all that are within `margin` of the last of them.
    pub fn new(
        rows: &'a Points,
        centres: &'a GroupedCentres,
        wanted: usize,
        margin: f32,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        Ok(Self {
            rows,
            centres,
            runtime,
            goal: Goal { wanted, margin },
            first: 0,
            count: 0,
            reaches: Vec::new(),
            lists: Vec::new(),
            due: Vec::new(),
            listed: Vec::new(),
            scratch: Aligned::zeroed(MOST_ROWS * centres.groups[0].terms.len().max(MOVER_PANELS) * PANEL)?,
            scans: 0,
        })
    }

    /// How many bounds each group has in a block of `count` rows.
    pub fn height(count: usize) -> usize {
        count.next_multiple_of(64)
    }

    /// The rows, counted within the block, whose nearest centres are in question.
    pub fn due(&self) -> &[u32] {
        &self.due
    }

    fn begin(&mut self, first: usize, count: usize) {
        (self.first, self.count) = (first, count);
        self.reaches.clear();
        self.reaches.resize(Self::height(count), NOWHERE);
        self.lists.resize(count.max(self.lists.len()), Shortlist::default());
        self.due.clear();
    }

    /// Makes the shortlists of `count` rows from `first` on, of which nothing is known, and all their bounds.
    pub fn survey(&mut self, first: usize, count: usize, bounds: &mut [f32]) -> Result<()> {
        self.begin(first, count);
        self.due.extend(0..count as u32);
        self.lists.iter_mut().for_each(|list| (list.highs, list.home) = ([f32::INFINITY; 2], 0));
        let (centres, rows, height) = (self.centres, self.rows.plane(self.centres.precision), Self::height(count));
        for ((group, bounds), number) in centres.groups.iter().zip(bounds.chunks_mut(height)).zip(0..) {
            let visitor = Survey { group, number, goal: self.goal, lists: &mut self.lists, bounds };
            let scan = Scan { rows, first, listed: &self.due, group, scratch: &mut self.scratch, visitor };
            centres.isa.run_products(centres.precision, scan);
            self.count_scans(count)?;
        }
        for (reach, list) in self.reaches[..count].iter_mut().zip(&self.lists) {
            *reach = list.highs[self.goal.wanted - 1] + self.goal.margin;
        }
        self.scan_due(bounds)
    }

    /// Makes the shortlists of the rows from `first` on whose `labels` may no longer be nearest. `uppers`
    /// bound their distances from those centres, which `bounds` leave out.
    pub fn revisit(
        &mut self,
        first: usize,
        labels: &[u32],
        uppers: &[f32],
        erosion: &Erosion,
        bounds: &mut [f32],
    ) -> Result<()> {
        self.begin(first, labels.len());
        self.reaches.iter_mut().zip(uppers).for_each(|(reach, upper)| *reach = upper + self.goal.margin);
        self.listed.clear();
        self.listed.extend(0..labels.len() as u32);
        erosion.apply(self.rows, self.centres, first, &self.listed, bounds, &mut self.scratch);
        self.centres.isa.run(AnyWithinReach { reaches: &self.reaches, bounds, due: &mut self.due });
        for &at in &self.due {
            self.lists[at as usize].home = self.centres.group_of(labels[at as usize]) as u32;
            if !erosion.reads_rows() {
                self.rows.prefetch(self.centres.precision, first + at as usize);
            }
        }
        self.scan_due(bounds)
    }

    /// Scans each due row's home, as that shortens its reach most, and then what is still within reach.
    fn scan_due(&mut self, bounds: &mut [f32]) -> Result<()> {
        let mut by_home = Vec::with_capacity(self.due.len());
        for &at in &self.due {
            let list = &mut self.lists[at as usize];
            list.contenders.clear();
            (list.highs, list.is_crowded) = ([f32::INFINITY; 2], !self.rows.is_trusted(self.first + at as usize));
            if list.is_crowded {
                self.reaches[at as usize] = NOWHERE;
            } else {
                by_home.push(list.home * BLOCK as u32 + at);
            }
        }
        by_home.sort_unstable();
        let height = Self::height(self.count);
        for run in by_home.chunk_by(|a, b| a / BLOCK as u32 == b / BLOCK as u32) {
            let group = run[0] as usize / BLOCK;
            self.listed.clear();
            self.listed.extend(run.iter().map(|key| key % BLOCK as u32));
            self.scan(group, &mut bounds[group * height..][..height])?;
        }
        for (group, bounds) in bounds.chunks_mut(height).enumerate().filter(|_| !by_home.is_empty()) {
            self.centres.isa.run(WithinReach { reaches: &self.reaches, bounds, listed: &mut self.listed });
            self.scan(group, bounds)?;
        }
        Ok(())
    }

    fn scan(&mut self, group: usize, bounds: &mut [f32]) -> Result<()> {
        let Self { centres, first, goal, .. } = *self;
        let (rows, group) = (self.rows.plane(centres.precision), &centres.groups[group]);
        let members = group.points.plane(centres.precision);
        let (reaches, lists) = (&mut self.reaches[..], &mut self.lists[..]);
        let visitor = Collect { group, members, goal, reaches, lists, bounds };
        let scan = Scan { rows, first, listed: &self.listed, group, scratch: &mut self.scratch, visitor };
        centres.isa.run_products(centres.precision, scan);
        self.count_scans(self.listed.len())
    }

    /// Looks out for an interrupt about once a millisecond.
    fn count_scans(&mut self, scans: usize) -> Result<()> {
        let (before, between_checks) = (self.scans, 1 + 1_000_000 / self.centres.nanos_per_scan());
        self.scans += scans;
        if self.scans / between_checks > before / between_checks {
            self.runtime.check()?;
        }
        Ok(())
    }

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
                contender.join(self.centres, bounds, height);
            }
            !is_out
        });
        contenders.sort_unstable_by(|a, b| a.distance.low.total_cmp(&b.distance.low));
        let is_apart = |pair: &[Contender]| pair[0].distance.high + self.goal.margin < pair[1].distance.low;
        contenders.windows(2).take(self.goal.wanted).all(is_apart)
    }

    /// Measures a row's contenders with shorts.
    fn sharpen(&mut self, at: usize, bounds: &mut [f32], height: usize) {
        let (list, reach) = (&mut self.lists[at], &mut self.reaches[at]);
        if list.is_crowded {
            let distance = Interval { low: 0.0, high: f32::INFINITY };
            list.contenders = (0..self.centres.count() as u32).map(|centre| Contender { centre, distance }).collect();
            bounds.iter_mut().step_by(height).for_each(|bound| *bound = f32::INFINITY);
            *reach = f32::INFINITY;
        }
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
            contender.join(self.centres, bounds, height);
        }
        if list.is_crowded {
            list.contenders = Vec::new();
        }
    }
}

impl Contender {
    /// Lowers its group's bound to cover it.
    #[inline(always)]
    fn join(&self, centres: &GroupedCentres, bounds: &mut [f32], height: usize) {
        let bound = &mut bounds[centres.group_of(self.centre) * height];
        *bound = lesser(*bound, self.distance.low.max(0.0));
    }
}

/// `min` without its care for NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b {
        a
    } else {
        b
    }
}

/// Sets a group's bounds, and notes which group is nearest.
struct Survey<'a> {
    group: &'a Group,
    number: u32,
    goal: Goal,
    lists: &'a mut [Shortlist],
    bounds: &'a mut [f32],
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
struct Collect<'a> {
    group: &'a Group,
    members: &'a Plane,
    goal: Goal,
    reaches: &'a mut [f32],
    lists: &'a mut [Shortlist],
    bounds: &'a mut [f32],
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
        if self.goal.wanted == 1 {
            reach = lesser(reach, nearest.high + self.goal.margin);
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
                    let member = self.members.scales[position];
                    let distance = Interval::of_score(score, scale.norm + member.norm, scale.error + member.error);
                    if distance.low > reach {
                        bound = lesser(bound, distance.low);
                    } else {
                        list.contenders.push(Contender { centre: self.group.members[position], distance });
                        reach = list.tighten(distance.high, self.goal, reach);
                    }
                }
            },
        );
        self.bounds[at] = lesser(bound, Interval::of_score(simd.reduce_min_f32s(others), norms, errors).low);
        list.is_crowded = list.contenders.len() >= CROWD;
        self.reaches[at] = if list.is_crowded { NOWHERE } else { reach };
    }
}

/// Lists the rows that have any bound within their reach.
struct AnyWithinReach<'a> {
    reaches: &'a [f32],
    bounds: &'a [f32],
    due: &'a mut Vec<u32>,
}

impl Kernel for AnyWithinReach<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { reaches, bounds, due } = self;
        let mut least = [f32::INFINITY; BLOCK];
        for bounds in bounds.chunks_exact(reaches.len()) {
            for (bounds, least) in bounds.chunks_exact(S::F32_LANES).zip(least.chunks_exact_mut(S::F32_LANES)) {
                store(least, simd.min_f32s(load(least), load(bounds)));
            }
        }
        WithinReach { reaches, bounds: &least, listed: due }.run(simd);
    }
}

/// Lists the rows whose bound is within their reach.
struct WithinReach<'a> {
    reaches: &'a [f32],
    bounds: &'a [f32],
    listed: &'a mut Vec<u32>,
}

impl Kernel for WithinReach<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        self.listed.clear();
        for ((bounds, reaches), first) in self.bounds.chunks_exact(64).zip(self.reaches.chunks_exact(64)).zip(0..) {
            let mut bits = 0;
            for lane in (0..64).step_by(S::F32_LANES) {
                bits |= u64::from(simd.not_above(load(&bounds[lane..]), load(&reaches[lane..]))) << lane;
            }
            simd.push_positions(bits, 64 * first, self.listed);
        }
    }
}
