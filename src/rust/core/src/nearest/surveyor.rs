//! A single pass behind the quantised screen. Rows are rounded a block at a time, unless they already are.

use super::TwoNearest;
use crate::buffer::{self, Aligned};
use crate::data::{CentreIndex, Dense, Rows};
use crate::kernel::quantised::{BLOCK, Goal, GroupedCentres, Points, Shortlists, Usage, probes};
use crate::kernel::screen::ScreenTransform;
use crate::{Centres, Result, Runtime};

pub struct Surveyor<'a> {
    centres: &'a Centres,
    grouped: GroupedCentres,
    transform: &'a ScreenTransform,
}

impl<'a> Surveyor<'a> {
    /// For `count` rows, which `read` gives one by one. `None` where the `f32` screen is quicker.
    pub fn new<I: Iterator<Item = f64>>(
        count: usize,
        read: impl Fn(usize) -> I,
        transform: &'a ScreenTransform,
        centres: &'a Centres,
        runtime: &Runtime,
    ) -> Result<Option<Self>> {
        if !Usage::OnePass.pays(runtime.isa, count, centres.dim(), centres.count()) {
            return Ok(None);
        }
        let values: Vec<f64> = probes(count).flat_map(read).collect();
        let probes = Points::new(transform, &values, Points::coarsest_for(runtime.isa, centres.dim()), runtime)?;
        let grouped = GroupedCentres::new(&probes, centres, Usage::OnePass, runtime)?;
        Ok(grouped.map(|grouped| Self { centres, grouped, transform }))
    }

    /// How many rows make a block, and roughly how many nanoseconds a row takes.
    pub fn pace(&self) -> (usize, usize) {
        let height = ((1 << 18) / self.centres.dim()).clamp(48, BLOCK) / 48 * 48;
        (height, self.grouped.groups().len() * self.grouped.nanos_per_scan() + self.centres.dim())
    }

    /// Writes `pick` of the `wanted` nearest centres of each row in a block of row-major `values`.
    /// `rounded` may have those rows, from the place that it gives.
    pub fn fill<U>(
        &self,
        values: &[f64],
        rounded: Option<(&Points, usize)>,
        wanted: usize,
        out: &mut [U],
        pick: impl Fn([u32; 2]) -> U,
        runtime: &Runtime,
    ) -> Result<()> {
        let fresh;
        let (points, first) = match rounded {
            Some(rounded) => rounded,
            None => {
                fresh = Points::new(self.transform, values, self.grouped.precision(), runtime)?;
                (&fresh, 0)
            }
        };
        let dim = points.dim();
        let mut bounds = Aligned::zeroed(Shortlists::height(out.len()) * self.grouped.groups().len())?;
        let mut shortlists = Shortlists::new(points, &self.grouped, Goal::nearest(wanted), runtime)?;
        shortlists.survey(first, out.len(), &mut bounds)?;
        shortlists.settle(&mut bounds, |at, contenders, is_certain| {
            out[at] = pick(TwoNearest::in_order(
                runtime.isa,
                &values[at * dim..][..dim],
                self.centres,
                contenders,
                is_certain,
            ));
            None
        })
    }
}

/// `pick` of each row's `wanted` nearest centres, if the quantised screen suits the rows.
pub fn map_rows<R, T: CentreIndex<R>, U: bytemuck::Zeroable + Send>(
    rows: &R,
    index: &T,
    wanted: usize,
    runtime: &Runtime,
    pick: impl Fn([u32; 2]) -> U + Sync,
) -> Result<Option<Vec<U>>> {
    let Some((rows, centres)) = T::euclidean_rows(rows).zip(index.dense_centres()) else { return Ok(None) };
    let read = |row| Dense::row(rows, row).iter().copied();
    let Some(surveyor) = Surveyor::new(rows.count(), read, rows.transform(), centres, runtime)? else {
        return Ok(None);
    };
    let (mut picks, (height, nanos)) = (buffer::zeroed(rows.count())?, surveyor.pace());
    let points = rows.points_so_far().filter(|points| points.has(surveyor.grouped.precision()));
    let blocks = picks.chunks_mut(height).zip(rows.values().chunks(height * rows.dim())).enumerate();
    runtime.map(blocks, nanos * rows.count(), |(block, (picks, values))| {
        surveyor.fill(values, points.map(|points| (points, block * height)), wanted, picks, &pick, runtime)
    })?;
    Ok(Some(picks))
}
