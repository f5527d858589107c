//! When the quantised screen is quicker than the one in `f32`, and how to set it up. The numbers come
//! from timings, and change no result.

use super::centres::PANEL;
use super::points::Points;
use crate::simd::{Isa, Precision};

const PROBES: usize = 24;

/// Fewer do not repay rounding the centres.
const LEAST_ROWS: usize = 1500;

/// A few evenly spaced rows, which stand in for all `count`.
pub fn probes(count: usize) -> impl ExactSizeIterator<Item = usize> {
    (0..PROBES).map(move |probe| (2 * probe + 1) * count / (2 * PROBES))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Usage {
    /// Every row meets every centre, once.
    OnePass,
    /// Rows keep a bound for each group from one pass to the next.
    Bounds,
    /// The same, while centres follow single rows. The `f32` screen then has only one thread.
    Sweeps,
}

impl Usage {
    /// Whether the screen is likely to pay, provided that the coarsest precision suits the data.
    pub fn pays(self, isa: Isa, rows: usize, dim: usize, centres: usize) -> bool {
        let rate = isa.product_rate(Points::coarsest_for(isa, dim));
        rows >= LEAST_ROWS && dim <= Points::MOST_COLUMNS && self.pays_at(rate, rows, dim, centres)
    }

    /// The screen has a higher fixed cost for each row, which its products or its fewer bytes must make up for.
    pub(super) fn pays_at(self, rate: usize, rows: usize, dim: usize, centres: usize) -> bool {
        // The build that rechecks every bound is slow, so there small inputs must reach the screen.
        let (dim, centres) = if cfg!(feature = "recheck") { (4 * dim, 4 * centres) } else { (dim, centres) };
        let is_held_up_by_memory = dim >= 192 && rows * dim >= 1 << 22;
        match (self, rate) {
            (_, 0) | (Self::OnePass, 1) => false,
            (Self::OnePass, 2) => dim >= 96 && centres.saturating_sub(64) * dim >= 100_000,
            (Self::OnePass, _) => dim >= 64 && centres.saturating_sub(64) * dim >= 50_000,
            (Self::Bounds | Self::Sweeps, 1) => centres >= 256 && centres * (dim + 10) >= 50_000,
            (Self::Bounds | Self::Sweeps, _) if is_held_up_by_memory && centres >= 6 => true,
            (Self::Sweeps, _) => centres >= 32 && centres * (dim + 10) >= 12_000,
            (Self::Bounds, _) => centres >= 32 && centres * (dim + 10) >= 25_000,
        }
    }

    /// How many panels to give a group. Small groups rule out more, but a scan has a fixed cost, and
    /// bounds take memory: with the rounded rows, under three quarters of a copy of the data, or 16 MB.
    pub(super) fn panels(self, rows: &Points, precision: Precision, centres: usize) -> usize {
        let most_groups = match self {
            Self::OnePass => 256,
            Self::Bounds | Self::Sweeps => {
                let rest = if self == Self::Bounds { 32 } else { 100 };
                let room = (11 * rows.dim() / 2).saturating_sub(rows.size_of_point() + rest);
                (room.max((16 << 20) / rows.count()) / size_of::<f32>()).max(4)
            }
        };
        let is_short = rows.plane(precision).stride < 64;
        let least = if (is_short || self == Self::OnePass) && centres >= 16 * PANEL { 2 } else { 1 };
        centres.div_ceil(PANEL * most_groups).next_multiple_of(least)
    }
}

/// The coarsest precision that leaves the rows few enough contenders. There is none if even shorts are
/// too coarse, or a centre is too far out.
pub(super) fn precision_for(isa: Isa, rows: &Points, centres: &Points) -> Option<Precision> {
    if !(0..centres.count()).all(|centre| centres.is_trusted(centre)) {
        return None;
    }
    let has_bytes = rows.has(Precision::Byte) && isa.product_rate(Precision::Byte) > 0;
    let coarsest = if has_bytes { Precision::Byte } else { Precision::Short };
    let (mut rivals, mut distances) = ([0; 2], Vec::new());
    for row in probes(rows.count()).filter(|&row| rows.is_trusted(row)) {
        distances.clear();
        distances.extend((0..centres.count()).map(|centre| rows.distance(isa, row, centres, centre).low));
        for (rivals, precision) in rivals.iter_mut().zip([coarsest, Precision::Short]) {
            let error = rows.plane(precision).scales[row].error;
            let pairs = distances.iter().zip(&centres.plane(precision).scales);
            let least = pairs.clone().fold(f32::INFINITY, |least, (distance, scale)| least.min(distance + scale.error));
            *rivals +=
                pairs.filter(|&(distance, scale)| distance - scale.error <= least + 2.0 * error).count().max(1) - 1;
        }
    }
    // A rival costs a single distance at the next precision, which takes as long as scanning many centres.
    if has_bytes && rivals[0] * 128 <= PROBES * (centres.count() + 64) {
        return Some(Precision::Byte);
    }
    (rivals[1] * 256 <= PROBES * (centres.count() + 64)).then_some(Precision::Short)
}
