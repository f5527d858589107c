//! Rows that store every column. This is the one working copy of the data.

mod means;
mod rounded;

use std::mem::MaybeUninit;
use std::sync::OnceLock;

use self::rounded::Rounded;
use super::{Frame, Order, Rows, Table, Weights};
use crate::buffer::{self, Aligned};
use crate::kernel::row;
use crate::kernel::scan::Extent;
use crate::kernel::screen::{PADDING, ScreenTransform};
use crate::simd::{Isa, prefetch};
use crate::{Centres, Error, Result, Runtime};

/// The most values that one task loads, so that an interrupt is soon seen.
const TASK_VALUES: usize = 1 << 22;

pub struct Dense {
    /// Row-major, and padded for the screen.
    values: Aligned<f64>,
    count: usize,
    dim: usize,
    weights: Weights,
    frame: Frame,
    transform: ScreenTransform,
    /// Boxed, so that the compiler knows the other fields to be constant, and keeps them in registers.
    derived: Box<Derived>,
}

/// What is worked out on first need.
#[derive(Default)]
struct Derived {
    row_constants: OnceLock<Vec<f64>>,
    rounded: Rounded,
}

impl Dense {
    /// Copies a table into the frame that suits it.
    pub fn load(table: &Table, weights: Weights, runtime: &Runtime) -> Result<Self> {
        Self::load_with(table, weights, |_, extents| Ok(Frame::covering(extents)), runtime)
    }

    /// Copies a table into the frame that `prepare` returns. `prepare` gets the rows, which it may
    /// change, and each column's extent.
    pub fn load_with(
        table: &Table,
        weights: Weights,
        prepare: impl FnOnce(&mut [f64], &[Extent]) -> Result<Frame>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (count, dim) = (table.count(), table.columns.len());
        // Every task pays a little for each column, so short tables are cut less.
        let tasks = runtime.free_threads() * if count > 2048 { 2 } else { 1 };
        let height = count.div_ceil(tasks).min(TASK_VALUES / dim).max(32);
        let mut extents = buffer::filled(dim, Extent::EMPTY)?;
        let transpose = |rows: &mut [MaybeUninit<f64>]| {
            let parts = runtime.map(rows.chunks_mut(height * dim).enumerate(), count * dim, |(part, out)| {
                let range = part * height..part * height + out.len() / dim;
                table.transpose(runtime.isa, range, out).ok_or(Error::NotFinite)
            })?;
            for part in parts {
                extents.iter_mut().zip(part).for_each(|(extent, part)| extent.include(part));
            }
            Ok(())
        };
        // SAFETY: the parts cover all rows, and each is written in full unless it fails.
        let mut values = unsafe { Aligned::written(count * dim, PADDING, transpose) }?;
        let rows = &mut values[..count * dim];
        let frame = prepare(rows, &extents)?;
        if !frame.is_identity() {
            runtime.map(rows.chunks_mut(height * dim), count * dim, |rows| {
                frame.enter_rows(rows);
                Ok(())
            })?;
        }
        Ok(Self::new(values, count, weights, frame))
    }

    fn new(values: Aligned<f64>, count: usize, weights: Weights, frame: Frame) -> Self {
        let dim = frame.dim();
        let transform = ScreenTransform::new(&typical_row(&values[..count * dim], dim), frame.screen_unit());
        Self { values, count, dim, weights, frame, transform, derived: Box::default() }
    }

    /// All rows, one after another.
    pub fn values(&self) -> &[f64] {
        &self.values[..self.count * self.dim]
    }

    pub fn transform(&self) -> &ScreenTransform {
        &self.transform
    }

    /// Copies rows that lie one after another, and are in the frame already.
    pub(crate) fn from_rows(rows: &[f64], weights: Weights, frame: Frame) -> Result<Self> {
        let mut values = Aligned::zeroed(rows.len() + PADDING)?;
        values[..rows.len()].copy_from_slice(rows);
        Ok(Self::new(values, rows.len() / frame.dim(), weights, frame))
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim..][..self.dim]
    }
}

/// A point amid the rows, since the screen is sharpest near its origin. It is the median of three
/// small means, so that an outlier cannot drag it away.
pub(super) fn typical_row(values: &[f64], dim: usize) -> Vec<f64> {
    const EACH: usize = 8;
    let count = values.len() / dim;
    let mut means = [vec![0.0; dim], vec![0.0; dim], vec![0.0; dim]];
    for pick in (0..3 * EACH).filter(|_| count > 0) {
        let row = &values[(2 * pick + 1) * count / (6 * EACH) * dim..][..dim];
        means[pick % 3].iter_mut().zip(row).for_each(|(mean, x)| *mean += x / EACH as f64);
    }
    let [a, b, c] = means;
    (0..dim).map(|j| a[j].max(b[j]).min(c[j]).max(a[j].min(b[j]))).collect()
}

impl Rows for Dense {
    type Means = means::DenseMeans;

    fn count(&self) -> usize {
        self.count
    }

    fn dim(&self) -> usize {
        self.dim
    }

    fn width(&self) -> usize {
        self.dim
    }

    fn frame(&self) -> &Frame {
        &self.frame
    }

    #[inline(always)]
    fn weights(&self) -> &Weights {
        &self.weights
    }

    fn row_constants(&self) -> &OnceLock<Vec<f64>> {
        &self.derived.row_constants
    }

    #[inline(always)]
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.row(row).iter().copied().enumerate()
    }

    #[inline(always)]
    fn stored(&self, row: usize) -> &[f64] {
        self.row(row)
    }

    #[inline(always)]
    fn add_to(&self, isa: Isa, sum: &mut [f64], factor: f64, row: usize) -> f64 {
        row::accumulate(isa, sum, factor, self.row(row))
    }

    /// The hardware takes over after the first lines of a long row.
    #[inline(always)]
    fn prefetch(&self, row: usize) {
        let start = self.values.as_ptr().wrapping_add(row * self.dim);
        prefetch(start);
        if 8 % self.dim != 0 {
            let length = self.dim.min(64);
            (8..length).step_by(8).for_each(|at| prefetch(start.wrapping_add(at)));
            prefetch(start.wrapping_add(length - 1));
        }
    }

    fn select(&self, chosen: &[u32], weights: Weights) -> Result<Self> {
        let copy = |values: &mut [MaybeUninit<f64>]| {
            for ((copy, &row), at) in values.chunks_mut(self.dim).zip(chosen).zip(2..) {
                chosen.get(at).inspect(|&&later| self.prefetch(later as usize));
                copy.iter_mut().zip(self.row(row as usize)).for_each(|(copy, &x)| *copy = MaybeUninit::new(x));
            }
            Ok(())
        };
        // SAFETY: every chosen row is written in full.
        let values = unsafe { Aligned::written(chosen.len() * self.dim, PADDING, copy) }?;
        let (frame, transform) = (self.frame.clone(), self.transform.clone());
        Ok(Self { values, count: chosen.len(), dim: self.dim, weights, frame, transform, derived: Box::default() })
    }

    fn ordered_scatter(&self, labels: &[u32], centres: &Centres, order: Order, is_fused: bool) -> Option<Vec<f64>> {
        let mut scatter = vec![0.0; centres.count()];
        let mut add = |row: usize, column: usize| {
            let cluster = labels[row] as usize;
            let gap = self.row(row)[column] - centres[cluster][column];
            let (weight, sum) = (self.weight(row), scatter[cluster]);
            scatter[cluster] = if is_fused { (weight * gap).mul_add(gap, sum) } else { sum + weight * (gap * gap) };
        };
        let (rows, columns) = (0..self.count, 0..self.dim);
        match order {
            Order::RowByRow => rows.for_each(|row| columns.clone().for_each(|column| add(row, column))),
            Order::ColumnByColumn => columns.for_each(|column| rows.clone().for_each(|row| add(row, column))),
        }
        Some(scatter)
    }
}
