//! Tests every row against the centres as they are now. With few columns and centres that takes a
//! fraction of a nanosecond a row, and less than any bookkeeping that could avoid it.

use std::ops::Range;

use bytemuck::cast;

use crate::kernel::BATCH;
use crate::kernel::margins::Found;
use crate::kernel::rank::NOBODY;
use crate::kernel::scores::Line;
use crate::kernel::screen::Panels;
use crate::simd::lanes::{Lanes, REGISTER_ENTRIES, load, load_or_zeros, prefetch, store_lanes};
use crate::simd::{Isa, Kernel};

/// Coordinates are off by 2^-24 of their norms. With |c| <= |x| + d, a squared distance d² is then
/// right to within `RELATIVE * d² + PER_NORM * |x|²`, with room to spare.
const RELATIVE: f32 = 1.0 / (1 << 14) as f32;
const PER_NORM: f32 = 1.0 / (1_u64 << 28) as f32;

/// How many lines ahead to prefetch. The hardware sees no pattern in the order in which they are read.
const AHEAD: usize = 48;

pub type Column = [f32; REGISTER_ENTRIES];

/// How far each centre may move, and one over the least mass that its cluster may have.
pub struct Skins {
    pub radii: Column,
    pub inverse_floors: Column,
}

impl Skins {
    #[inline(always)]
    pub fn covers(&self, cluster: usize, squared_shift: f32, inverse_mass: f32) -> bool {
        squared_shift <= self.radii[cluster].powi(2) * (1.0 - RELATIVE) && inverse_mass <= self.inverse_floors[cluster]
    }
}

#[derive(Clone, Copy)]
pub struct Narrow<'a> {
    pub panels: &'a Panels,
    /// The centres in screen units, column by column.
    pub centres: &'a [Column],
    pub inverse_masses: &'a Column,
    pub count: usize,
    pub own: &'a [u32],
}

/// A row that the optimal pass must weigh.
pub struct Doubt {
    pub row: usize,
    /// The cheapest cluster to join, if that is certain and eligible.
    pub favourite: Option<usize>,
}

impl Narrow<'_> {
    /// Gives each row from `from` on its cheapest other cluster as runner-up, up to the first that
    /// may move or whose cheapest is not certain. All weights are 1.
    #[inline(always)]
    pub fn next_doubt(
        self,
        isa: Isa,
        join_factors: &Column,
        live_until: &Column,
        runners_up: &mut [u32],
        from: usize,
    ) -> Option<Doubt> {
        isa.run(Weigh { narrow: self, join_factors, live_until, runners_up, from })
    }
}

#[inline(always)]
fn fetch_ahead(lines: &[Line], lane: usize) {
    lines.iter().for_each(|line| prefetch(std::ptr::from_ref(&line.0[lane]).wrapping_add(AHEAD * BATCH)));
}

/// The absolute error in the squared distances of a vector of rows.
#[inline(always)]
fn error<S: Lanes>(simd: S, lines: &[Line], lane: usize) -> S::f32s {
    let norm = load(&lines[lines.len() - 1].0[lane..]);
    simd.multiply_add(norm, simd.splat_f32s(PER_NORM), simd.splat_f32s(1e-30))
}

/// At least what a squared distance, or a share of one, may be.
#[inline(always)]
fn raised<S: Lanes>(simd: S, squared: S::f32s, error: S::f32s) -> S::f32s {
    simd.mul_f32s(simd.add_f32s(squared, error), simd.splat_f32s(1.0 + 2.0 * RELATIVE))
}

struct Weigh<'a> {
    narrow: Narrow<'a>,
    join_factors: &'a Column,
    live_until: &'a Column,
    runners_up: &'a mut [u32],
    from: usize,
}

impl Kernel for Weigh<'_> {
    type Output = Option<Doubt>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Option<Doubt> {
        let Self { narrow, join_factors, live_until, runners_up, from } = self;
        let Narrow { panels, centres, inverse_masses, count, own } = narrow;
        let (index_bits, nobody) = (simd.splat_u32s(REGISTER_ENTRIES as u32 - 1), simd.splat_i32s(NOBODY));
        for first in (from / S::F32_LANES * S::F32_LANES..own.len()).step_by(S::F32_LANES) {
            let (lines, lane, own_index) = (panels.lines(first), first % BATCH, load_or_zeros(simd, &own[first..]));
            fetch_ahead(lines, lane);
            // Costs carry their cluster's index in their low bits, as in a ranking.
            let (mut to_own, mut cheapest, mut second) = (simd.splat_f32s(0.0), nobody, nobody);
            for cluster in 0..count.min(REGISTER_ENTRIES) {
                let mut distance = simd.splat_f32s(0.0);
                for (line, column) in lines.iter().zip(centres) {
                    let gap = simd.sub_f32s(load(&line.0[lane..]), simd.splat_f32s(column[cluster]));
                    distance = simd.multiply_add(gap, gap, distance);
                }
                let (index, cost) = (simd.splat_u32s(cluster as u32), simd.splat_f32s(join_factors[cluster]));
                let cost = simd.and_u32s(cast(simd.mul_f32s(distance, cost)), simd.not_u32s(index_bits));
                let is_own = simd.equal_u32s(own_index, index);
                let key = simd.select_i32s(is_own, nobody, cast(simd.or_u32s(cost, index)));
                to_own = simd.select_f32s(is_own, distance, to_own);
                second = simd.min_i32s(second, simd.max_i32s(cheapest, key));
                cheapest = simd.min_i32s(cheapest, key);
            }
            let (favourite, error) = (simd.and_u32s(cast(cheapest), index_bits), error(simd, lines, lane));
            let own_share = simd.look_up(inverse_masses, count, own_index);
            let cost = simd.mul_f32s(cast(cheapest), simd.sub_f32s(simd.splat_f32s(1.0 - 2.0 * RELATIVE), own_share));
            let may_move = simd.not_above(cost, raised(simd, to_own, error));
            let is_close = simd.not_above(cast(second), raised(simd, cast(cheapest), error));

            let known = load_or_zeros(simd, &runners_up[first..]);
            let live_until =
                simd.max_f32s(simd.look_up(live_until, count, own_index), simd.look_up(live_until, count, favourite));
            let last_row = simd.splat_f32s((first + S::F32_LANES - 1) as f32);
            let live_until = simd.select_f32s(simd.equal_u32s(known, favourite), cast(nobody), live_until);
            let unsure = is_close | simd.not_above(live_until, last_row);

            let start = from.saturating_sub(first) as u32;
            let stop = ((may_move | unsure) >> start << start | 1 << S::F32_LANES).trailing_zeros();
            store_lanes(simd, &mut runners_up[first..], known, favourite, start..stop);
            let row = first + stop as usize;
            if stop < S::F32_LANES as u32 && row < own.len() {
                let favourites: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&favourite));
                let favourite = if unsure >> stop & 1 == 0 { Some(favourites[stop as usize] as usize) } else { None };
                return Some(Doubt { row, favourite });
            }
        }
        None
    }
}

/// Rows with the other cluster that each might join.
#[derive(Clone, Copy)]
pub struct Pairs<'a> {
    pub narrow: Narrow<'a>,
    pub other: &'a [u32],
    /// Padded to whole batches, and `None` if all are 1.
    pub weights: Option<&'a [f32]>,
}

impl Pairs<'_> {
    /// The first of `rows` that are tempted: joining the other cluster may cost less than leaving their own gains.
    #[inline(always)]
    pub fn next_tempted(mut self, isa: Isa, rows: Range<usize>) -> Option<Found> {
        self.narrow.own = &self.narrow.own[..rows.end];
        isa.run(Next { pairs: self, from: rows.start })
    }

    /// Lists those of `rows` that are tempted, or may come to be while the centres keep within their `skins`.
    /// They start on a batch.
    pub fn list_tempted(self, isa: Isa, rows: Range<usize>, skins: Option<&Skins>, tempted: &mut Vec<u32>) {
        isa.run(List { pairs: self, rows, skins, tempted });
    }

    /// A bit for each of a vector of rows that might move, now or while the centres keep within their `skins`.
    #[inline(always)]
    fn tempted<S: Lanes>(&self, simd: S, first: usize, skins: Option<&Skins>) -> u64 {
        let Self { narrow: Narrow { panels, centres, inverse_masses, count, own }, other, weights } = *self;
        let (lines, lane) = (panels.lines(first), first % BATCH);
        let (own_index, other_index) = (load_or_zeros(simd, &own[first..]), load_or_zeros(simd, &other[first..]));
        fetch_ahead(lines, lane);
        let (mut near, mut far) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
        for (line, column) in lines.iter().zip(centres) {
            let x = load(&line.0[lane..]);
            let gap = simd.sub_f32s(x, simd.look_up(column, count, own_index));
            near = simd.multiply_add(gap, gap, near);
            let gap = simd.sub_f32s(x, simd.look_up(column, count, other_index));
            far = simd.multiply_add(gap, gap, far);
        }
        if let Some(Skins { radii, .. }) = skins {
            let at_most = simd.add_f32s(simd.sqrt_f32s(near), simd.look_up(radii, count, own_index));
            let shrunk = simd.mul_f32s(simd.sqrt_f32s(far), simd.splat_f32s(1.0 - RELATIVE));
            let at_least = simd.sub_f32s(shrunk, simd.look_up(radii, count, other_index));
            let at_least = simd.max_f32s(at_least, simd.splat_f32s(0.0));
            (near, far) = (simd.mul_f32s(at_most, at_most), simd.mul_f32s(at_least, at_least));
        }
        let inverse_masses = skins.map_or(inverse_masses, |skins| &skins.inverse_floors);
        let weight = match weights {
            Some(weights) => load(&weights[first..]),
            None => simd.splat_f32s(1.0),
        };
        // One over the leave factor, and one over the join factor.
        let own_share = simd.mul_f32s(weight, simd.look_up(inverse_masses, count, own_index));
        let leaving = simd.sub_f32s(simd.splat_f32s(1.0 - 2.0 * RELATIVE), own_share);
        let joining = simd.multiply_add(weight, simd.look_up(inverse_masses, count, other_index), simd.splat_f32s(1.0));
        let saving = simd.mul_f32s(raised(simd, near, error(simd, lines, lane)), joining);
        let lanes = u64::from(simd.not_above(simd.mul_f32s(far, leaving), saving));
        lanes & ((1 << S::F32_LANES.min(own.len() - first)) - 1)
    }
}

struct Next<'a> {
    pairs: Pairs<'a>,
    from: usize,
}

impl Kernel for Next<'_> {
    type Output = Option<Found>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Option<Found> {
        let (count, mut first) = (self.pairs.narrow.own.len(), self.from / S::F32_LANES * S::F32_LANES);
        let mut wanted = u64::MAX << (self.from - first);
        while first < count {
            let (lanes, end) = (self.pairs.tempted(simd, first, None) & wanted, first + S::F32_LANES);
            if lanes != 0 {
                return Some(Found { first, end: count.min(end), lanes });
            }
            (first, wanted) = (end, u64::MAX);
        }
        None
    }
}

struct List<'a> {
    pairs: Pairs<'a>,
    rows: Range<usize>,
    skins: Option<&'a Skins>,
    tempted: &'a mut Vec<u32>,
}

impl Kernel for List<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { pairs, rows, skins, tempted } = self;
        tempted.clear();
        for batch in rows.clone().step_by(BATCH) {
            let mut bits = 0;
            for first in (batch..rows.end.min(batch + BATCH)).step_by(S::F32_LANES) {
                bits |= pairs.tempted(simd, first, skins) << (first - batch);
            }
            simd.push_positions(bits, batch as u32, tempted);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Runtime;
    use crate::kernel::row::exact_distance;
    use crate::kernel::screen::{PADDING, ScreenTransform};
    use crate::random::generator;

    #[test]
    fn a_row_that_gains_by_a_hair_is_never_passed_over() {
        let mut random = generator(1, 0);
        for trial in 0..3000 {
            // Far from the origin, rounding the coordinates is nearly all of the error.
            let (dim, offset) = (1 + trial % 16, random.random_range(0.0..18.0_f64).exp());
            let [mut row, own] =
                [(); 2].map(|()| (0..dim).map(|_| offset + random.random::<f64>()).collect::<Vec<_>>());
            // With 100 rows in each cluster, a row moves if its other centre is under 101 / 99 times as far, squared.
            let stretch = (101.0_f64 / 99.0).sqrt() * (1.0 - 1e-6);
            let other: Vec<f64> = row.iter().zip(&own).map(|(x, c)| x + (x - c) * stretch).collect();
            if exact_distance(&row, &other) / 101.0 >= exact_distance(&row, &own) / 99.0 {
                continue;
            }
            let transform = ScreenTransform::new(&vec![0.0; dim], 1.0);
            let mut centres = vec![[0.0; REGISTER_ENTRIES]; dim];
            (0..dim).for_each(|j| centres[j][..2].copy_from_slice(&[own[j] as f32, other[j] as f32]));
            row.extend([0.0; PADDING]);
            let panels = &Panels::new(&transform, &row, &Runtime::default()).unwrap();
            let narrow = || Narrow { panels, centres: &centres, inverse_masses: &[0.01; 64], count: 2, own: &[0] };
            for isa in Isa::available() {
                assert!(
                    Pairs { narrow: narrow(), other: &[1], weights: None }.next_tempted(isa, 0..1).is_some(),
                    "trial {trial}"
                );
                assert!(
                    narrow().next_doubt(isa, &[100.0 / 101.0; 64], &[1e9; 64], &mut [1], 0).is_some(),
                    "trial {trial}"
                );
            }
        }
    }
}
