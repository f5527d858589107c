//! Measures new rows against fitted centres. A dense table is read block by block, and never copied.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use crate::data::{Dense, Frame, Rows, Sparse, SparseTable, Table, Targets, Weights};
use crate::kernel::Isa;
use crate::nearest::{screening_nanos, task_rows, Finder};
use crate::{Centres, Result, Runtime};

/// A block of dense rows has about this many values, and stays in cache.
const BLOCK_VALUES: usize = 1 << 16;

/// A table that hands out its rows in blocks.
pub trait Source: Sync {
    type Rows: Rows;

    fn count(&self) -> usize;

    /// Rows in the right coordinates, to lay centres out for.
    fn prototype(&self) -> &Self::Rows;

    fn block_rows(&self) -> usize;

    /// Rows that hold `range`, with the position at which it starts in them. `buffer` is the
    /// calling thread's own.
    fn block<'a>(
        &'a self,
        isa: Isa,
        range: Range<usize>,
        buffer: &'a mut Option<Self::Rows>,
    ) -> Result<(&'a Self::Rows, usize)>;
}

pub struct Predictor<S: Source> {
    source: S,
    means: <S::Rows as Rows>::Means,
}

pub struct Streamed<'a> {
    table: &'a Table<'a>,
    prototype: Dense,
}

impl<'a> Predictor<Streamed<'a>> {
    pub fn dense(table: &'a Table<'a>, centres: ArrayView2<f64>, runtime: &Runtime) -> Result<Self> {
        let frame = Frame::around(centres);
        let centres = frame.enter(centres)?;
        Self::new(Streamed { table, prototype: Dense::empty(&frame, &centres) }, &centres, runtime)
    }
}

impl Predictor<Sparse> {
    pub fn sparse(table: &SparseTable, centres: ArrayView2<f64>, runtime: &Runtime) -> Result<Self> {
        let rows = Sparse::load_with(table, Weights::EQUAL, |_| Frame::around(centres), runtime)?;
        let centres = rows.frame().enter(centres)?;
        Self::new(rows, &centres, runtime)
    }
}

impl<S: Source> Predictor<S> {
    fn new(source: S, centres: &Centres, runtime: &Runtime) -> Result<Self> {
        Ok(Self { means: Targets::new(runtime.isa, source.prototype(), centres)?, source })
    }

    /// Writes `encode` of each row's nearest centre, which is `None` for a row that is not finite.
    pub fn labels<T: Send>(
        &self,
        out: &mut [T],
        encode: impl Fn(Option<u32>) -> T + Sync,
        runtime: &Runtime,
    ) -> Result<()> {
        let (height, nanos) = self.pace(1);
        let scratch = || Ok((None, Finder::new(runtime.isa, self.means.count())?));
        runtime.map_with(out.chunks_mut(height).enumerate(), nanos, scratch, |(buffer, finder), (task, out)| {
            let (rows, first) = self.source.block(runtime.isa, task * height..task * height + out.len(), buffer)?;
            finder.for_each(rows, &self.means, first..first + out.len(), |finder, row, lane| {
                let settle = || is_finite(rows, row).then(|| finder.nearest(rows, &self.means, row, lane));
                out[row - first] = encode(finder.certain(lane).or_else(settle));
            });
            Ok(())
        })?;
        Ok(())
    }

    /// Writes each row's distances from the centres that `choose` gives for it and a column of
    /// `out`. A row that is not finite, or has no such centre, gets `missing`.
    pub fn distances(
        &self,
        mut out: ArrayViewMut2<f64>,
        choose: impl Fn(usize, usize) -> Option<usize> + Sync,
        missing: f64,
        runtime: &Runtime,
    ) -> Result<()> {
        let (height, nanos) = self.pace(4);
        let tasks = out.axis_chunks_iter_mut(Axis(0), height).enumerate();
        runtime.map_with(
            tasks,
            nanos,
            || Ok(None),
            |buffer, (task, mut out)| {
                let start = task * height;
                let (rows, first) = self.source.block(runtime.isa, start..start + out.nrows(), buffer)?;
                for (column, mut distances) in out.columns_mut().into_iter().enumerate() {
                    for (at, distance) in distances.iter_mut().enumerate() {
                        let squared =
                            choose(start + at, column).map(|centre| self.means.quick(rows, first + at, centre));
                        let known = squared.filter(|squared| squared.is_finite() || is_finite(rows, first + at));
                        *distance = known.map_or(missing, |squared| rows.frame().leave_distance(squared.sqrt()));
                    }
                }
                Ok(())
            },
        )?;
        Ok(())
    }

    /// Rows for each task, and the time for all, where a row takes `screenings` times a screening.
    fn pace(&self, screenings: usize) -> (usize, usize) {
        let nanos = screenings * screening_nanos(self.source.prototype(), self.means.count());
        (task_rows(self.source.count(), nanos).min(self.source.block_rows()), nanos * self.source.count())
    }
}

fn is_finite(rows: &impl Rows, row: usize) -> bool {
    rows.entries(row).all(|(_, x)| x.is_finite())
}

impl Source for Streamed<'_> {
    type Rows = Dense;

    fn count(&self) -> usize {
        self.table.count()
    }

    fn prototype(&self) -> &Dense {
        &self.prototype
    }

    fn block_rows(&self) -> usize {
        (BLOCK_VALUES / self.prototype.dim()).clamp(1, 4096).next_multiple_of(64)
    }

    fn block<'a>(&self, isa: Isa, range: Range<usize>, buffer: &'a mut Option<Dense>) -> Result<(&'a Dense, usize)> {
        let rows = match buffer {
            Some(rows) => rows,
            None => buffer.insert(self.prototype.select(&[], Weights::EQUAL)?),
        };
        rows.refill(isa, self.table, range);
        Ok((rows, 0))
    }
}

impl Source for Sparse {
    type Rows = Self;

    fn count(&self) -> usize {
        Rows::count(self)
    }

    fn prototype(&self) -> &Self {
        self
    }

    fn block_rows(&self) -> usize {
        1024
    }

    fn block(&self, _: Isa, range: Range<usize>, _: &mut Option<Self>) -> Result<(&Self, usize)> {
        Ok((self, range.start))
    }
}
