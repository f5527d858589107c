//! Measures new rows against fitted centres, under any distance.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use super::check_centres;
use crate::data::{Borrowed, CentreIndex, Rows, Weights};
use crate::distance::{Distance, Geometry, Prepared, with_family};
use crate::family::Family;
use crate::predict::Predictor;
use crate::{Result, Runtime, nearest};

/// All that prediction needs of a model.
#[derive(Clone, Copy)]
pub struct Assigner<'a> {
    pub centres: ArrayView2<'a, f64>,
    pub geometry: &'a Geometry,
}

impl Assigner<'_> {
    /// Writes `encode` of each row's nearest centre, which is `None` for a row that cannot be measured.
    pub fn labels<T: Send>(
        self,
        data: &Borrowed,
        out: &mut [T],
        encode: impl Fn(Option<u32>) -> T + Sync,
        runtime: &Runtime,
    ) -> Result<()> {
        check_centres(self.centres, self.geometry.distance(), data.dim())?;
        match (self.geometry.distance(), data) {
            (Distance::Euclidean, Borrowed::Dense(table)) => {
                Predictor::dense(table, self.centres, runtime)?.labels(out, encode, runtime)
            }
            (Distance::Euclidean, Borrowed::Sparse(table)) => {
                Predictor::sparse(table, self.centres, runtime)?.labels(out, encode, runtime)
            }
            _ => {
                out.fill_with(|| encode(None));
                let Some((data, positions)) = self.prepare(data, runtime)? else { return Ok(()) };
                let labels = self.nearest(&data, runtime)?;
                positions.iter().zip(labels).for_each(|(&row, label)| out[row as usize] = encode(Some(label)));
                Ok(())
            }
        }
    }

    /// Writes each row's distances from the centres that `choose` gives for it and a column of `out`,
    /// which is column-major. A row that cannot be measured, or has no such centre, gets `missing`.
    pub fn distances(
        self,
        data: &Borrowed,
        mut out: ArrayViewMut2<f64>,
        choose: impl Fn(usize, usize) -> Option<usize> + Sync,
        missing: f64,
        runtime: &Runtime,
    ) -> Result<()> {
        check_centres(self.centres, self.geometry.distance(), data.dim())?;
        match (self.geometry.distance(), data) {
            (Distance::Euclidean, Borrowed::Dense(table)) => {
                Predictor::dense(table, self.centres, runtime)?.distances(out, choose, missing, runtime)
            }
            (Distance::Euclidean, Borrowed::Sparse(table)) => {
                Predictor::sparse(table, self.centres, runtime)?.distances(out, choose, missing, runtime)
            }
            _ => {
                out.fill(missing);
                let Some((data, positions)) = self.prepare(data, runtime)? else { return Ok(()) };
                with_family!(data, |rows, F| self.measure::<_, F>(&data, rows, &positions, out, &choose, runtime))
            }
        }
    }

    /// The rows that can be measured and their positions, if there are any.
    fn prepare(self, data: &Borrowed, runtime: &Runtime) -> Result<Option<(Prepared, Vec<u32>)>> {
        let measurable = self.geometry.distance().measurable_rows(data)?;
        let positions: Vec<u32> =
            (0..).zip(measurable).filter_map(|(row, is_measurable)| is_measurable.then_some(row)).collect();
        if positions.is_empty() {
            return Ok(None);
        }
        let some = (positions.len() < data.count()).then(|| data.keeping(&positions)).transpose()?;
        let data = some.as_ref().unwrap_or(data);
        Ok(Some((
            Prepared::covering(data, Weights::EQUAL, self.geometry.clone(), Some(self.centres), runtime)?,
            positions,
        )))
    }

    fn nearest(self, data: &Prepared, runtime: &Runtime) -> Result<Vec<u32>> {
        fn in_family<R: Rows, F: Family<R>>(rows: &R, centres: &crate::Centres, runtime: &Runtime) -> Result<Vec<u32>> {
            nearest::labels(rows, &F::Index::new(runtime.isa, rows, centres)?, runtime)
        }
        with_family!(data, |rows, F| in_family::<_, F>(rows, &data.enter(self.centres)?, runtime))
    }

    fn measure<R: Rows, F: Family<R>>(
        self,
        data: &Prepared,
        rows: &R,
        positions: &[u32],
        mut out: ArrayViewMut2<f64>,
        choose: &(dyn Fn(usize, usize) -> Option<usize> + Sync),
        runtime: &Runtime,
    ) -> Result<()> {
        let index = F::Index::new(runtime.isa, rows, &data.enter(self.centres)?)?;
        let nanos = out.ncols() * (3 + rows.width() / 2);
        let height = nearest::task_rows(out.nrows(), nanos).min(256);
        runtime.map(
            out.axis_chunks_iter_mut(Axis(0), height).enumerate(),
            nanos * rows.count(),
            |(task, mut out)| {
                let [first, end] =
                    [task, task + 1].map(|task| positions.partition_point(|&at| (at as usize) < task * height));
                for (row, position) in (first..end).map(|row| (row, positions[row] as usize)) {
                    for (column, distance) in out.row_mut(position - task * height).iter_mut().enumerate() {
                        if let Some(centre) = choose(position, column) {
                            *distance = rows.frame().leave_distance(F::distance(index.quick(rows, row, centre)));
                        }
                    }
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}
