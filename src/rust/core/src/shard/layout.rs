//! What all shards must agree on before any row is measured.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use ndarray::{Array2, ArrayView2, Axis};

use super::{Parcel, Shard};
use crate::data::{Borrowed, Column, Dense, Frame, Loaded, Rows, Sparse, Weights};
use crate::distance::{Distance, Geometry, Moments, Prepared, with_family};
use crate::family::{Family, FromMeans};
use crate::model::with_table;
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{Centres, Error, Result, Runtime, buffer, report, with_rows};

/// What is learned from a first read of some rows, in their own units.
#[derive(Debug, Clone)]
pub struct Summary {
    /// Each column's least value above its greatest.
    pub ranges: Array2<f64>,
    /// With correlations, where the distance needs them.
    pub moments: Option<Moments>,
}

impl Summary {
    pub fn of(data: &Borrowed, distance: Distance, runtime: &Runtime) -> Result<Self> {
        let prepare = |distance: Distance| Prepared::new(data, Weights::EQUAL, distance.into(), runtime);
        let ranges = with_rows!(&prepare(Distance::Euclidean)?.rows, |rows| report::ranges(rows, runtime))?;
        let whitened = (distance == Distance::Mahalanobis).then(|| prepare(distance)).transpose()?;
        Ok(Self { ranges, moments: whitened.and_then(|rows| rows.geometry.moments().cloned()) })
    }

    /// A hash of all stored values in their order, which tells whether a second read gave the same.
    pub fn fingerprint(data: &Borrowed) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        match data {
            Borrowed::Dense(table) => table.columns.iter().for_each(|column| match *column {
                Column::Real(values) => hasher.write(bytemuck::cast_slice(values)),
                Column::Integer(values) => hasher.write(bytemuck::cast_slice(values)),
            }),
            Borrowed::Sparse(table) => table.columns.iter().for_each(|&(rows, values)| {
                hasher.write(bytemuck::cast_slice(rows));
                hasher.write(bytemuck::cast_slice(values));
            }),
        }
        hasher.finish()
    }
}

/// What is known of all shards together, in the units in which they are read.
#[derive(Debug, Clone)]
pub struct Layout {
    pub geometry: Geometry,
    /// Each column's least value above its greatest.
    pub ranges: Array2<f64>,
    pub rows: u64,
    /// If any shard is sparse, the values that all of them store.
    pub sparse_values: Option<f64>,
    /// The greatest weight, which is 1 where there are none.
    pub heaviest: f64,
}

impl Layout {
    /// A kept row is there twice while it arrives, and has a weight, a label and bounds.
    pub(super) fn bytes_per_kept_row(&self) -> f64 {
        let dense = 8.0 * self.ranges.ncols() as f64;
        2.0 * self.sparse_values.map_or(dense, |values| 8.0 + 12.0 * values / self.rows as f64) + 32.0
    }

    /// The power of two in which weights are counted, so that their sums cannot overflow.
    pub fn weight_unit(&self) -> f64 {
        Weights::new(vec![self.heaviest]).restore(1.0)
    }

    pub(super) fn prepare(&self, data: &Borrowed, weights: Weights, runtime: &Runtime) -> Result<Prepared> {
        Prepared::covering(data, weights, self.geometry.clone(), Some(self.ranges.view()), runtime)
    }
}

/// The coordinates that all shards share: the distance's transform, and then one frame.
pub struct Space<'a> {
    pub(super) layout: &'a Layout,
    /// One row, prepared as every shard is, which stands for them where only their frame and family matter.
    pub(super) template: Prepared,
    isa: Isa,
}

impl<'a> Space<'a> {
    pub fn new(layout: &'a Layout, runtime: &Runtime) -> Result<Self> {
        let distance = layout.geometry.distance();
        if distance.has_medians() || distance == Distance::PresentCells {
            return Err(Error::Invalid("shards need centres that follow from sums"));
        }
        // The row must not widen the frame, which only Euclidean distance takes from the rows.
        let least = layout.ranges.row(0).insert_axis(Axis(0));
        let row = least.mapv(|x| if distance == Distance::Euclidean { x } else { 1.0 });
        let template = with_table(row.view(), |data| layout.prepare(data, Weights::EQUAL, runtime))?;
        Ok(Self { layout, template, isa: runtime.isa })
    }

    pub fn frame(&self) -> &Frame {
        self.template.frame()
    }

    pub fn enter(&self, points: ArrayView2<f64>) -> Result<Centres> {
        self.template.enter(points)
    }

    pub(super) fn leave_loss(&self, loss: f64) -> f64 {
        self.template.leave_loss(loss * self.layout.weight_unit())
    }

    /// The parcel's rows, ready to be measured. It must have some.
    pub(super) fn unpack(&self, parcel: Parcel) -> Result<Shard> {
        let Parcel { values, weights, columns, lengths } = parcel;
        if weights.is_empty() {
            return Err(ROWS_CHANGED);
        }
        let weights = if weights.iter().all(|&weight| weight == 1.0) { Weights::EQUAL } else { Weights::new(weights) };
        let (frame, packs_sparse) = (self.frame().clone(), self.layout.sparse_values.is_some());
        let rows = if packs_sparse {
            let mut starts: Vec<usize> = buffer::zeroed(lengths.len() + 1)?;
            lengths.iter().enumerate().for_each(|(row, &length)| starts[row + 1] = starts[row] + length as usize);
            Loaded::Sparse(Sparse::from_rows(starts, columns, values, weights, frame))
        } else {
            Loaded::Dense(Dense::from_rows(&values, weights, frame)?)
        };
        Ok(Shard::new(Prepared { geometry: self.layout.geometry.clone(), rows }, 1.0, packs_sparse))
    }

    pub(super) fn centres(&self, sums: &Sums) -> Result<Centres> {
        fn in_family<R: Rows, F: Family<R>>(_: &R, sums: &Sums) -> Result<Centres> {
            FromMeans::of::<R, F>(sums)
        }
        with_family!(self.template, |rows, F| in_family::<_, F>(rows, sums))
    }

    /// The two longest drifts between two sets of centres, the longest first.
    pub(super) fn longest_drifts(&self, from: &Centres, to: &Centres) -> [f64; 2] {
        fn in_family<R: Rows, F: Family<R>>(_: &R) -> fn(Isa, &[f64], &[f64]) -> f64 {
            F::drift
        }
        let drift = with_family!(self.template, |rows, F| in_family::<_, F>(rows));
        let drifts = from.iter().zip(to.iter()).map(|(from, to)| drift(self.isa, from, to));
        drifts.fold([0.0; 2], |[first, second], next| [first.max(next), second.max(first.min(next))])
    }
}

pub(super) const ROWS_CHANGED: Error = Error::Invalid("the rows changed from one pass to the next");
