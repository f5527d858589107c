//! What the centres' moves do to the groups' lower bounds.
//!
//! A bound loses the longest drift in its group, so one centre that jumps would spoil it for all its
//! neighbours. The centres that moved furthest are therefore measured afresh for every row, and a
//! bound becomes the least of those distances and of what the other drifts leave of it.

use super::centres::{GroupedCentres, PANEL};
use super::points::{Points, ROUNDING};
use super::tile::{RowScores, Scan, Visitor};
use crate::simd::lanes::{load, store, Lanes, MAX_LANES};
use crate::simd::Kernel;
use crate::{Centres, Result, Runtime};

/// How many panels of movers are measured together.
pub(super) const MOVER_PANELS: usize = 2;

/// For how many rows: a multiple of every tile's height and vector's width.
const ROWS: usize = 240;

pub struct Erosion {
    /// The longest drift in each group, the movers apart.
    drifts: Vec<f32>,
    movers: Option<GroupedCentres>,
    /// Roughly how long the next pass takes, as a share of one that scans everything.
    pub share: f32,
}

impl Erosion {
    /// `drifts` bound how far each of `centres` has moved. `slack` holds, for a few rows, how far each
    /// group's bound is beyond their reach, and tells how many movers repay their measuring.
    pub fn new(
        rows: &Points,
        grouped: &GroupedCentres,
        centres: &Centres,
        drifts: &[f32],
        slack: &[f32],
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut order: Vec<u32> = (0..drifts.len() as u32).filter(|&centre| drifts[centre as usize] > 0.0).collect();
        order.sort_unstable_by(|&a, &b| drifts[b as usize].total_cmp(&drifts[a as usize]));
        let (groups, size) = (grouped.groups.len(), grouped.groups[0].members.len());
        let (mut longest, mut end) = (vec![0.0_f32; groups], order.len());
        let mut best = (usize::MAX, 0, Vec::new());
        // From all movers down to none, by about two thirds at a time.
        loop {
            let due = slack.iter().zip(longest.iter().cycle()).filter(|(slack, drift)| slack <= drift).count();
            let cost = due * (size + 8) + end.next_multiple_of(PANEL) * slack.len() / groups * 3 / 2;
            if cost <= best.0 {
                best = (cost, end, longest.clone());
            }
            if end == 0 {
                break;
            }
            let next = 2 * end / 3 / PANEL * PANEL;
            for &centre in order[next..end].iter().rev() {
                longest[grouped.group_of(centre)] = drifts[centre as usize];
            }
            end = next;
        }
        let (cost, count, drifts) = best;
        let share = cost as f32 / (slack.len() * (size + 8)) as f32;
        let lay_out =
            || GroupedCentres::in_order(rows, centres, &order[..count], MOVER_PANELS, grouped.precision, runtime);
        Ok(Self { drifts, share, movers: (count > 0).then(lay_out).transpose()? })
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
        let (isa, height) = (grouped.isa, bounds.len() / self.drifts.len());
        isa.run(Subtract { drifts: &self.drifts, bounds });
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

struct Subtract<'a> {
    drifts: &'a [f32],
    bounds: &'a mut [f32],
}

impl Kernel for Subtract<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let (shrink, zero) = (simd.splat_f32s(1.0 - 4.0 * ROUNDING), simd.splat_f32s(0.0));
        let groups = self.bounds.chunks_exact_mut(self.bounds.len() / self.drifts.len()).zip(self.drifts);
        for (bounds, &drift) in groups.filter(|(_, &drift)| drift > 0.0) {
            for bounds in bounds.chunks_exact_mut(S::F32_LANES) {
                let bound = simd.mul_f32s(simd.sub_f32s(load(bounds), simd.splat_f32s(drift)), shrink);
                store(bounds, simd.max_f32s(bound, zero));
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
