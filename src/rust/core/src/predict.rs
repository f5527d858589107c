//! Measures new rows against fitted centres. A dense table is never copied.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use crate::data::{CentreIndex, Frame, InPlace, InPlaceMeans, Rows, Sparse, SparseTable, Table, Weights};
use crate::nearest::{Finder, Surveyor, nanos_per_row, task_rows};
use crate::{Result, Runtime};

/// Rows that can be measured against centres, though they need not be finite.
pub trait Source: Sync + Sized {
    type Means: CentreIndex<Self>;

    /// The number of rows, and what one costs, as in [`Rows::width`].
    fn shape(&self) -> (usize, usize);

    fn coordinates(&self) -> &Frame;

    fn is_finite(&self, row: usize) -> bool;

    /// Itself and its centres, if it is a dense table. The quantised screen can then serve it.
    fn in_place<'a>(&'a self, _means: &'a Self::Means) -> Option<(&'a InPlace<'a>, &'a InPlaceMeans)> {
        None
    }

    /// Writes the squared distances of the rows from `first` on, each from the centre that
    /// `centre` gives for its position.
    fn measure(&self, means: &Self::Means, first: usize, centre: impl Fn(usize) -> usize, out: &mut [f64]);
}

pub struct Predictor<S: Source> {
    source: S,
    means: S::Means,
}

impl<'a> Predictor<InPlace<'a>> {
    pub fn dense(table: &'a Table<'a>, centres: ArrayView2<f64>, runtime: &Runtime) -> Result<Self> {
        Self::new(InPlace { table, frame: Frame::around(centres) }, centres, runtime)
    }
}

impl Predictor<Sparse> {
    pub fn sparse(table: &SparseTable, centres: ArrayView2<f64>, runtime: &Runtime) -> Result<Self> {
        Self::new(Sparse::load_with(table, Weights::EQUAL, |_| Frame::around(centres), runtime)?, centres, runtime)
    }
}

impl<S: Source> Predictor<S> {
    fn new(source: S, centres: ArrayView2<f64>, runtime: &Runtime) -> Result<Self> {
        Ok(Self { means: CentreIndex::new(runtime.isa, &source, &source.coordinates().enter(centres)?)?, source })
    }

    /// Writes `encode` of each row's nearest centre, which is `None` for a row that is not finite.
    pub fn labels<T: Send>(
        &self,
        out: &mut [T],
        encode: impl Fn(Option<u32>) -> T + Sync,
        runtime: &Runtime,
    ) -> Result<()> {
        let Self { source, means } = self;
        let screen = |finder: &mut Finder, first: usize, out: &mut [T]| {
            let settle =
                |finder: &Finder, row, lane| source.is_finite(row).then(|| finder.nearest(source, means, row, lane));
            finder.fill(source, means, first, out, |finder, row, lane| {
                encode(finder.certain(lane).or_else(|| settle(finder, row, lane)))
            });
        };
        let finder = || Finder::new(runtime.isa, means.count());
        if let Some((table, means)) = source.in_place(means) {
            let count = out.len();
            if let Some(surveyor) =
                Surveyor::new(count, |row| table.row(row), means.transform(), &means.centres, runtime)?
            {
                let (height, nanos) = surveyor.pace();
                let blocks = out.chunks_mut(height).zip((0..count).step_by(height));
                runtime.map_with(
                    blocks,
                    nanos * count,
                    || Ok(Vec::new()),
                    |values, (out, first)| {
                        if table.copy_rows(runtime.isa, first..first + out.len(), values) {
                            return surveyor.fill(values, None, 1, out, |[nearest, _]| encode(Some(nearest)), runtime);
                        }
                        finder().map(|mut finder| screen(&mut finder, first, out))
                    },
                )?;
                return Ok(());
            }
        }
        let (height, nanos) = self.pace(1);
        runtime.map_with(out.chunks_mut(height).enumerate(), nanos, finder, |finder, (task, out)| {
            screen(finder, task * height, out);
            Ok(())
        })?;
        Ok(())
    }

    /// Writes each row's distances from the centres that `choose` gives for it and a column of
    /// `out`, which is column-major. A row that is not finite, or has no such centre, gets `missing`.
    pub fn distances(
        &self,
        mut out: ArrayViewMut2<f64>,
        choose: impl Fn(usize, usize) -> Option<usize> + Sync,
        missing: f64,
        runtime: &Runtime,
    ) -> Result<()> {
        let (height, nanos) = self.pace(8);
        let height = height.min(256);
        runtime.map(out.axis_chunks_iter_mut(Axis(0), height).enumerate(), nanos, |(task, mut out)| {
            let first = task * height;
            for (column, distances) in out.columns_mut().into_iter().enumerate() {
                let distances = distances.into_slice().expect("the output is column-major");
                self.source.measure(&self.means, first, |at| choose(first + at, column).unwrap_or(0), distances);
                distances.iter_mut().for_each(|x| *x = self.source.coordinates().leave_distance(x.sqrt()));
                for (distance, row) in distances.iter_mut().zip(first..) {
                    if choose(row, column).is_none() || !(distance.is_finite() || self.source.is_finite(row)) {
                        *distance = missing;
                    }
                }
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Rows for each task, and the time for all, where a row takes `screenings` times a screening.
    fn pace(&self, screenings: usize) -> (usize, usize) {
        let (count, width) = self.source.shape();
        let nanos = screenings * nanos_per_row(width, self.means.count());
        (task_rows(count, nanos), nanos * count)
    }
}

impl Source for InPlace<'_> {
    type Means = InPlaceMeans;

    fn shape(&self) -> (usize, usize) {
        (self.table.count(), self.frame.dim())
    }

    fn coordinates(&self) -> &Frame {
        &self.frame
    }

    fn is_finite(&self, row: usize) -> bool {
        (0..self.frame.dim()).all(|column| self.table.value(row, column).is_finite())
    }

    fn in_place<'a>(&'a self, means: &'a InPlaceMeans) -> Option<(&'a InPlace<'a>, &'a InPlaceMeans)> {
        Some((self, means))
    }

    fn measure(&self, means: &InPlaceMeans, first: usize, centre: impl Fn(usize) -> usize, out: &mut [f64]) {
        let (factor, mut staging) = (self.frame.factor(), vec![0.0; out.len()]);
        let shared = (0..out.len()).all(|at| centre(at) == centre(0)).then(|| &means.centres[centre(0)]);
        out.fill(0.0);
        for column in 0..self.frame.dim() {
            let values = self.table.read(column, first..first + out.len(), &mut staging);
            let pairs = out.iter_mut().zip(values);
            match shared {
                Some(centre) => pairs.for_each(|(sum, x)| *sum += (x * factor - centre[column]).powi(2)),
                None => pairs
                    .zip(0..)
                    .for_each(|((sum, x), at)| *sum += (x * factor - means.centres[centre(at)][column]).powi(2)),
            }
        }
    }
}

impl Source for Sparse {
    type Means = <Self as Rows>::Means;

    fn shape(&self) -> (usize, usize) {
        (self.count(), self.width())
    }

    fn coordinates(&self) -> &Frame {
        self.frame()
    }

    /// Loading refuses all others.
    fn is_finite(&self, _: usize) -> bool {
        true
    }

    fn measure(&self, means: &Self::Means, first: usize, centre: impl Fn(usize) -> usize, out: &mut [f64]) {
        out.iter_mut().enumerate().for_each(|(at, out)| *out = means.quick(self, first + at, centre(at)));
    }
}
