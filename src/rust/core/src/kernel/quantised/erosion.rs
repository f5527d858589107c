//! What the centres' moves do to the groups' lower bounds.
//!
//! A bound loses the longest drift in its group, so one centre that jumps would spoil it for all its
//! neighbours. The centres that moved furthest are therefore measured afresh for every row, and a
//! bound becomes the least of those distances and of what the other drifts leave of it.

use super::centres::{GroupedCentres, PANEL};
use super::points::{Points, ROUNDING};
use super::tile::{RowScores, Scan, Visitor};
use crate::kernel::row::quick_distance;
use crate::simd::lanes::{Lanes, MAX_LANES, load, store};
use crate::simd::{Isa, Kernel};
use crate::{Centres, Result, Runtime};

/// How many panels of movers are measured together.
pub(super) const MOVER_PANELS: usize = 2;

/// For how many rows: a multiple of every tile's height and vector's width.
const ROWS: usize = 240;

/// What moves can have done to a distance, times the root of its factor: it is at least `ratio` times
/// what it was, less `drift`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wear {
    ratio: f32,
    pub drift: f32,
}

impl Wear {
    pub const NONE: Self = Self { ratio: 1.0, drift: 0.0 };

    /// The ratio is lowered by enough to cover its own roundings, and those of [`Self::apply`].
    pub fn new(ratio: f32, drift: f32) -> Self {
        if ratio >= 1.0 && drift == 0.0 {
            return Self::NONE;
        }
        Self { ratio: ratio.min(1.0) * (1.0 - 16.0 * ROUNDING), drift }
    }

    /// How far a centre has moved, at most, in screen units. It is 0 only if it has not.
    pub fn drift_between(isa: Isa, from: &[f64], to: &[f64], unit: f64) -> f32 {
        let drift = (quick_distance(isa, from, to).sqrt() * unit) as f32 * (1.0 + 16.0 * ROUNDING);
        if drift == 0.0 && from == to { 0.0 } else { drift + 1e-15 }
    }

    /// That of both, one after the other.
    pub fn then(self, next: Self) -> Self {
        Self::new(self.ratio * next.ratio, (self.drift + next.drift) * (1.0 + 4.0 * ROUNDING))
    }

    /// That of either.
    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        Self { ratio: self.ratio.min(other.ratio), drift: self.drift.max(other.drift) }
    }

    #[inline(always)]
    pub fn apply(self, bound: f32) -> f32 {
        bound * self.ratio - self.drift
    }
}

pub struct Erosion {
    /// The worst wear in each group, the movers apart.
    wears: Vec<Wear>,
    movers: Option<GroupedCentres>,
    /// Roughly how long the next pass takes, as a share of one that scans everything.
    pub share: f32,
}

impl Erosion {
    /// `wears` has that of each of `centres`. `slack` holds, for a few rows, how far each
    /// group's bound is beyond their reach, and tells how many movers repay their measuring.
    pub fn new(
        rows: &Points,
        grouped: &GroupedCentres,
        centres: &Centres,
        wears: &[Wear],
        slack: &[f32],
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut order: Vec<u32> = (0..wears.len() as u32).filter(|&j| wears[j as usize] != Wear::NONE).collect();
        order.sort_unstable_by(|&a, &b| wears[b as usize].drift.total_cmp(&wears[a as usize].drift));
        let (groups, size) = (grouped.groups.len(), grouped.groups[0].members.len());
        let (mut worst, mut end) = (vec![Wear::NONE; groups], order.len());
        let mut best = (usize::MAX, 0, Vec::new());
        // From all movers down to none, by about two thirds at a time.
        loop {
            let due = slack.iter().zip(worst.iter().cycle()).filter(|(slack, wear)| **slack <= wear.drift).count();
            let cost = due * (size + 8) + end.next_multiple_of(PANEL) * slack.len() / groups * 3 / 2;
            if cost <= best.0 {
                best = (cost, end, worst.clone());
            }
            if end == 0 {
                break;
            }
            let next = 2 * end / 3 / PANEL * PANEL;
            for &centre in &order[next..end] {
                let worst = &mut worst[grouped.group_of(centre)];
                *worst = worst.or(wears[centre as usize]);
            }
            end = next;
        }
        let (cost, count, wears) = best;
        let share = cost as f32 / (slack.len() * (size + 8)) as f32;
        let lay_out = || {
            GroupedCentres::in_order(
                rows,
                centres,
                |j| grouped.factor(j),
                &order[..count],
                MOVER_PANELS,
                grouped.precision,
                runtime,
            )
        };
        Ok(Self { wears, share, movers: (count > 0).then(lay_out).transpose()? })
    }

    /// Whether [`Self::apply`] brings all rows into cache.
    pub(super) fn reads_rows(&self) -> bool {
        self.movers.is_some()
    }

    /// Lowers the `bounds` of a block. `all` lists its rows, which count from `first`.
    pub(super) fn apply(
        &self,
        rows: &Points,
        grouped: &GroupedCentres,
        first: usize,
        all: &[u32],
        bounds: &mut [f32],
        scratch: &mut [u32],
    ) {
        let (isa, height) = (grouped.isa, bounds.len() / self.wears.len());
        isa.run(Subtract { wears: &self.wears, bounds });
        let Some(movers) = &self.movers else { return };
        let (rows, mut lows) = (rows.plane(grouped.precision), [[0.0; MOVER_PANELS * PANEL]; ROWS]);
        for group in &movers.groups {
            let starts: Vec<usize> = group.members.iter().map(|&centre| grouped.group_of(centre) * height).collect();
            let mut errors = [0.0; MOVER_PANELS * PANEL];
            let scales = &group.points.plane(grouped.precision).scales;
            errors.iter_mut().zip(scales).for_each(|(error, scale)| *error = scale.error);
            for (listed, from) in all.chunks(ROWS).zip((0..).step_by(ROWS)) {
                let visitor = Measure { errors: &errors, from, lows: &mut lows };
                isa.run_products(grouped.precision, Scan { rows, first, listed, group, scratch, visitor });
                let lows = &lows[..listed.len().next_multiple_of(MAX_LANES)];
                isa.run(Cover { lows, starts: &starts, bounds: &mut bounds[from..] });
            }
        }
    }
}

/// Applies each group's wear to its bounds.
pub(super) struct Subtract<'a> {
    pub wears: &'a [Wear],
    pub bounds: &'a mut [f32],
}

impl Kernel for Subtract<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let groups = self.bounds.chunks_exact_mut(self.bounds.len() / self.wears.len()).zip(self.wears);
        for (bounds, wear) in groups.filter(|&(_, &wear)| wear != Wear::NONE) {
            for bounds in bounds.chunks_exact_mut(S::F32_LANES) {
                let bound = simd.multiply_add(load(bounds), simd.splat_f32s(wear.ratio), simd.splat_f32s(-wear.drift));
                store(bounds, simd.max_f32s(bound, simd.splat_f32s(0.0)));
            }
        }
    }
}

/// Notes a lower bound on each row's distance from each mover.
struct Measure<'a> {
    errors: &'a [f32],
    from: usize,
    lows: &'a mut [[f32; MOVER_PANELS * PANEL]],
}

impl Visitor for Measure<'_> {
    #[inline(always)]
    fn visit<S: Lanes>(&mut self, at: usize, scores: RowScores<S>) {
        let (simd, lows) = (scores.simd, &mut self.lows[at - self.from]);
        let (error, zero) = (simd.splat_f32s(scores.scale.error), simd.splat_f32s(0.0));
        scores.for_each(
            #[inline(always)]
            |lane, scores| {
                let errors = simd.add_f32s(error, load(&self.errors[lane..]));
                let low = simd.sub_f32s(simd.sqrt_f32s(simd.max_f32s(scores, zero)), errors);
                store(&mut lows[lane..], simd.max_f32s(low, zero));
            },
        );
    }
}

/// Lowers each group's bounds to cover its movers. `starts` says where they are for each mover.
struct Cover<'a> {
    lows: &'a [[f32; MOVER_PANELS * PANEL]],
    starts: &'a [usize],
    bounds: &'a mut [f32],
}

impl Kernel for Cover<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        for (lows, row) in self.lows.chunks_exact(S::F32_LANES).zip((0..).step_by(S::F32_LANES)) {
            for (starts, lane) in self.starts.chunks(S::F32_LANES).zip((0..).step_by(S::F32_LANES)) {
                let mut tile = [simd.splat_f32s(0.0); MAX_LANES];
                for i in 0..S::F32_LANES {
                    tile[i] = load(&lows[i][lane..]);
                }
                for (&start, lows) in starts.iter().zip(simd.transpose(tile)) {
                    let bounds = &mut self.bounds[start + row..];
                    store(bounds, simd.min_f32s(load(bounds), lows));
                }
            }
        }
    }
}
