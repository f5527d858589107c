//! Rows that store only their non-zero columns.

mod means;
mod square_sum;
mod table;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use table::SparseTable;

use super::{Frame, Order, Rows, Weights};
use crate::kernel::scan::Extent;
use crate::simd::{Isa, prefetch};
use crate::{Centres, Error, Result, Runtime, buffer};

pub struct Sparse {
    /// Where each row begins, and where the last one ends.
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    weights: Weights,
    row_constants: OnceLock<Vec<f64>>,
    frame: Frame,
    variables: Arc<[u32]>,
}

impl Sparse {
    /// Copies a table into the frame that suits it. That shifts no column which has a zero.
    pub fn load(table: &SparseTable, weights: Weights, runtime: &Runtime) -> Result<Self> {
        Self::load_with(table, weights, Frame::covering, runtime)
    }

    /// Copies a table into the frame that `choose` makes of the columns' extents.
    pub fn load_with(
        table: &SparseTable,
        weights: Weights,
        choose: impl FnOnce(&[Extent]) -> Frame,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (count, positions) = (table.count(), table.positions()?);
        let mut starts: Vec<usize> = buffer::zeroed(count + 1)?;
        let mut extents = buffer::filled(table.columns.len(), Extent::EMPTY)?;
        for (column, extent) in extents.iter_mut().enumerate() {
            runtime.check()?;
            let mut stored = 0;
            for (row, x) in table.entries(column, &positions) {
                if !x.is_finite() {
                    return Err(Error::NotFinite);
                }
                extent.include(Extent::at(x));
                starts[row + 1] += 1;
                stored += 1;
            }
            if stored < count {
                extent.include(Extent::at(0.0));
            }
        }
        (0..count).for_each(|row| starts[row + 1] += starts[row]);

        let frame = choose(&extents);
        let (mut columns, mut values) = (buffer::zeroed(starts[count])?, buffer::zeroed(starts[count])?);
        let mut next = buffer::collect(starts.iter().copied())?;
        for column in 0..table.columns.len() {
            runtime.check()?;
            for (row, x) in table.entries(column, &positions) {
                (columns[next[row]], values[next[row]]) = (column as u32, frame.enter_value(column, x));
                next[row] += 1;
            }
        }
        Ok(Self {
            starts,
            columns,
            values,
            weights,
            row_constants: OnceLock::new(),
            frame,
            variables: table.variables.as_deref().unwrap_or_default().into(),
        })
    }

    /// As in [`SparseTable::variables`], and otherwise empty.
    pub fn variables(&self) -> &[u32] {
        &self.variables
    }

    /// Takes compressed rows that are in the frame already.
    pub(crate) fn from_rows(
        starts: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<f64>,
        weights: Weights,
        frame: Frame,
    ) -> Self {
        Self { starts, columns, values, weights, row_constants: OnceLock::new(), frame, variables: Arc::default() }
    }

    /// Each row's stored values, to be rescaled within the frame.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        let mut rest = &mut self.values[..];
        self.starts.windows(2).map(move |ends| {
            let (row, later) = std::mem::take(&mut rest).split_at_mut(ends[1] - ends[0]);
            rest = later;
            row
        })
    }

    #[inline(always)]
    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }
}

impl Rows for Sparse {
    type Means = means::SparseMeans;

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn dim(&self) -> usize {
        self.frame.dim()
    }

    /// An entry costs about as much as eight dense values, as it is read out of order.
    fn width(&self) -> usize {
        8 * (1 + self.values.len() / self.starts.len())
    }

    fn frame(&self) -> &Frame {
        &self.frame
    }

    #[inline(always)]
    fn weights(&self) -> &Weights {
        &self.weights
    }

    fn row_constants(&self) -> &OnceLock<Vec<f64>> {
        &self.row_constants
    }

    #[inline(always)]
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.columns[self.span(row)].iter().zip(&self.values[self.span(row)]).map(|(&column, &x)| (column as usize, x))
    }

    fn stored(&self, row: usize) -> &[f64] {
        &self.values[self.span(row)]
    }

    fn add_to(&self, _: Isa, sum: &mut [f64], factor: f64, row: usize) -> f64 {
        self.entries(row).fold(0.0, |magnitude, (column, x)| {
            sum[column] += factor * x;
            magnitude + x.abs()
        })
    }

    fn prefetch(&self, row: usize) {
        prefetch(self.columns.as_ptr().wrapping_add(self.starts[row]));
        prefetch(self.values.as_ptr().wrapping_add(self.starts[row]));
    }

    fn select(&self, chosen: &[u32], weights: Weights) -> Result<Self> {
        let spans = || chosen.iter().map(|&row| self.span(row as usize));
        let stored = spans().map(|span| span.len()).sum();
        let (mut columns, mut values) = (buffer::with_capacity(stored)?, buffer::with_capacity(stored)?);
        let mut starts = buffer::with_capacity(chosen.len() + 1)?;
        starts.push(0);
        for span in spans() {
            columns.extend_from_slice(&self.columns[span.clone()]);
            values.extend_from_slice(&self.values[span]);
            starts.push(values.len());
        }
        Ok(Self {
            starts,
            columns,
            values,
            weights,
            row_constants: OnceLock::new(),
            frame: self.frame.clone(),
            variables: self.variables.clone(),
        })
    }

    /// That would take as long as for dense rows.
    fn ordered_scatter(&self, _: &[u32], _: &Centres, _: Order, _: bool) -> Option<Vec<f64>> {
        None
    }
}
