//! Finds the few centres that come within a limit of each row, where no bounds are kept.

use super::centres::{GroupedCentres, PANEL};
use super::points::{Points, ROUNDING};
use super::tile::{MOST_ROWS, RowScores, Scan, Visitor};
use crate::kernel::BATCH;
use crate::kernel::scan::set_bits;
use crate::simd::Precision;
use crate::simd::lanes::Lanes;
use crate::{Centres, Result, Runtime};

/// How many panels make a group.
const PANELS: usize = 2;

/// Centres that are grouped as they come.
pub struct FewCentres(pub GroupedCentres);

impl FewCentres {
    pub fn new(rows: &Points, centres: &Centres, precision: Precision, runtime: &Runtime) -> Result<Self> {
        let order: Vec<u32> = (0..centres.count() as u32).collect();
        GroupedCentres::in_order(rows, centres, |_| 1.0, &order, PANELS, precision, runtime).map(Self)
    }

    /// Lists each row of a batch with each centre whose squared distance may be within the row's limit.
    /// Rows count from `first`. Every point must be trusted.
    pub fn list_within(&self, rows: &Points, first: usize, limits: &[f32], found: &mut Vec<[u32; 2]>) {
        let (&GroupedCentres { isa, precision, .. }, scratch) = (&self.0, &mut [0; MOST_ROWS * PANELS * PANEL]);
        let all = &std::array::from_fn::<u32, BATCH, _>(|lane| lane as u32)[..limits.len()];
        found.clear();
        for group in &self.0.groups {
            let visitor = Within { members: &group.members, error: group.error, limits, found };
            isa.run_products(
                precision,
                Scan { rows: rows.plane(precision), first, listed: all, group, scratch, visitor },
            );
        }
    }
}

struct Within<'a> {
    members: &'a [u32],
    error: f32,
    limits: &'a [f32],
    found: &'a mut Vec<[u32; 2]>,
}

impl Visitor for Within<'_> {
    #[inline(always)]
    fn visit<S: Lanes>(&mut self, at: usize, scores: RowScores<S>) {
        let (simd, reach) = (scores.simd, self.limits[at].sqrt() + (scores.scale.error + self.error));
        let limit = simd.splat_f32s(reach * reach * (1.0 + 32.0 * ROUNDING));
        scores.for_each(
            #[inline(always)]
            |first, line| {
                for lane in set_bits(u64::from(simd.not_above(line, limit))) {
                    self.found.push([at as u32, self.members[first + lane]]);
                }
            },
        );
    }
}
