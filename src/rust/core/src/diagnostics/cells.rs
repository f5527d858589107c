//! Sums of distances from a row to every cluster of several partitions at once.
//!
//! Rows that share a cluster in every partition form a cell. Distances are summed cell by cell, so
//! each is computed once, however many partitions there are.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::data::Rows;
use crate::diagnostics::pairwise::{Echo, PANEL, Panel, Strip};
use crate::diagnostics::products::Tile;
use crate::family::Dissimilarity;
use crate::{Partition, Result, Runtime, buffer};

/// A panel looks for an interrupt once it has met about this many values.
const STRETCH_VALUES: usize = 1 << 18;

pub struct Cells<R> {
    /// The rows, cell after cell.
    pub rows: R,
    /// Where each of them was in the data.
    pub order: Vec<u32>,
    ends: Vec<usize>,
    /// The clusters of all partitions are numbered through. Each cell has a slot for each partition.
    slots: Vec<u32>,
    /// Each partition's slots.
    pub spans: Vec<Range<usize>>,
    /// The rows in each slot.
    pub sizes: Vec<usize>,
    /// Their total weight, on the scale of the rows' own.
    pub masses: Vec<f64>,
}

/// One thread's working space.
pub struct Tally {
    panel: Panel,
    tile: Tile,
    /// A strip for each slot.
    pub sums: Vec<Strip>,
}

impl<R: Rows> Cells<R> {
    pub fn new(rows: &R, partitions: &[Partition], runtime: &Runtime) -> Result<Self> {
        let mut order = buffer::collect(0..rows.count() as u32)?;
        let (mut spans, mut sizes, mut masses) = (Vec::new(), Vec::new(), Vec::new());
        for partition in partitions {
            runtime.check()?;
            order = partition.sort(order.into_iter())?.0;
            spans.push(sizes.len()..sizes.len() + partition.clusters);
            sizes.extend(partition.sizes());
            masses.extend(partition.masses(rows.weights()));
        }
        let together = |&a: &u32, &b: &u32| partitions.iter().all(|by| by.labels[a as usize] == by.labels[b as usize]);
        let cells = || order.chunk_by(together).flat_map(|cell| cell.chunks(stretch(rows)));
        let mut ends = buffer::with_capacity(cells().count())?;
        let mut slots = buffer::with_capacity(ends.capacity() * partitions.len())?;
        for cell in cells() {
            runtime.check()?;
            ends.push(ends.last().unwrap_or(&0) + cell.len());
            slots.extend(
                partitions.iter().zip(&spans).map(|(by, span)| span.start as u32 + by.labels[cell[0] as usize]),
            );
        }
        Ok(Self {
            rows: rows.select(&order, rows.weights().select(&order)?)?,
            order,
            ends,
            slots,
            spans,
            sizes,
            masses,
        })
    }

    /// A rough time to measure that many rows against all.
    pub fn nanos(&self, measured: usize) -> usize {
        measured.saturating_mul(self.rows.count() * (self.rows.width() + 4)) / PANEL
    }

    pub fn tally(&self, distance: Dissimilarity, runtime: &Runtime) -> Result<Tally> {
        let panel = Panel::new(runtime.isa, &self.rows, distance)?;
        Ok(Tally { tile: panel.tile()?, panel, sums: buffer::zeroed(self.sizes.len())? })
    }

    /// Starts a tally afresh for up to [`PANEL`] of [`Self::rows`].
    pub fn begin(&self, tally: &mut Tally, chosen: impl Iterator<Item = usize>) {
        tally.panel.hold(&self.rows, chosen);
        tally.sums.fill(Strip::zeroed());
    }

    /// Adds the distances from a range of [`Self::rows`], each times that row's weight.
    pub fn add(&self, tally: &mut Tally, range: Range<usize>, runtime: &Runtime) -> Result<()> {
        self.add_both_ways(tally, range, &mut [], runtime)
    }

    /// Like [`Self::add`], and also adds them to an echo for each row of the range.
    pub fn add_both_ways(
        &self,
        tally: &mut Tally,
        range: Range<usize>,
        echoes: &mut [Echo],
        runtime: &Runtime,
    ) -> Result<()> {
        let (mut start, mut checked) = (range.start, range.start);
        let mut cell = self.ends.partition_point(|&end| end <= start);
        while start < range.end {
            let end = self.ends[cell].min(range.end);
            let slots = &self.slots[cell * self.spans.len()..][..self.spans.len()];
            let echoes = echoes.get_mut(start - range.start..).unwrap_or_default();
            tally.panel.add_distances(&self.rows, start..end, slots, &mut tally.sums, echoes, &mut tally.tile);
            if end - checked >= stretch(&self.rows) {
                runtime.check()?;
                checked = end;
            }
            (start, cell) = (end, cell + 1);
        }
        Ok(())
    }
}

fn stretch(rows: &impl Rows) -> usize {
    STRETCH_VALUES.div_ceil(rows.width() + 4)
}
