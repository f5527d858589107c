//! Rows as their family sees them, and the way between the user's units and theirs.

use ndarray::{Array2, ArrayView2};

use super::{Distance, Geometry, Moments, cells};
use crate::data::{Borrowed, Dense, Frame, Loaded, Rows, Sparse, Weights};
use crate::family::Family;
use crate::kernel::scan::Extent;
use crate::{Centres, Error, Result, Runtime, with_rows};

/// Mahalanobis distance takes the square of this in memory, and its cube in time.
const MOST_WHITENED_COLUMNS: usize = 4096;

/// The one working copy of the data.
pub struct Prepared {
    pub geometry: Geometry,
    pub rows: Loaded,
}

/// Evaluates the body with the rows of a [`Prepared`], and with a name for the type of their family.
macro_rules! with_family {
    ($prepared:expr, |$rows:ident, $family:ident| $body:expr) => {{
        use $crate::distance::Distance as D;
        use $crate::family::{Cosine, Euclidean, Jaccard, KullbackLeibler, Manhattan, PresentCells};
        macro_rules! run {
            ($type:ty) => {{
                type $family = $type;
                $crate::with_rows!(&$prepared.rows, |$rows| $body)
            }};
            ($type:ty, only $kind:ident) => {{
                type $family = $type;
                let $crate::data::Loaded::$kind($rows) = &$prepared.rows else { unreachable!("preparing checks the kind") };
                $body
            }};
        }
        match $prepared.geometry.distance() {
            D::Euclidean | D::Mahalanobis => run!(Euclidean),
            D::Cosine | D::Hellinger => run!(Cosine),
            D::KullbackLeibler => run!(KullbackLeibler),
            D::Jaccard => run!(Jaccard),
            D::Manhattan | D::Wasserstein => run!(Manhattan, only Dense),
            D::PresentCells => run!(PresentCells, only Sparse),
        }
    }};
}
pub(crate) use with_family;

impl Prepared {
    pub fn new(data: &Borrowed, weights: Weights, geometry: Geometry, runtime: &Runtime) -> Result<Self> {
        Self::covering(data, weights, geometry, None, runtime)
    }

    /// Like [`Self::new`], in a frame that also suits some `points`: centres that a few new rows are
    /// measured against, or the ends of the columns over all shards.
    pub fn covering(
        data: &Borrowed,
        weights: Weights,
        mut geometry: Geometry,
        points: Option<ArrayView2<f64>>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (distance, dim) = (geometry.distance(), data.dim());
        check(distance, data)?;
        let keeps_scale = geometry.keeps_scale();
        let frame_for = |extents: &[Extent]| {
            // A shift would change angles and overlaps.
            let mut extents = if keeps_scale { extents.to_vec() } else { vec![Extent { min: -1.0, max: 1.0 }; dim] };
            for ((_, column), &x) in points.iter().filter(|_| keeps_scale).flat_map(|points| points.indexed_iter()) {
                extents[column].include(Extent::at(x));
            }
            Frame::covering(&extents)
        };
        let rows = match data {
            _ if distance == Distance::PresentCells => Loaded::Sparse(cells::load(data, weights, frame_for, runtime)?),
            Borrowed::Dense(table) => {
                let prepare = |values: &mut [f64], extents: &[Extent]| {
                    if distance == Distance::Mahalanobis && geometry.moments().is_none() {
                        geometry = Geometry::mahalanobis(Moments::of_rows(values, extents, runtime)?, runtime)?;
                    }
                    if !keeps_scale {
                        let tasks = values.chunks_mut(dim * (1_usize << 15).div_ceil(dim));
                        runtime.map_with(
                            tasks,
                            4 * data.count() * dim,
                            || Ok(Vec::new()),
                            |scratch, rows| {
                                rows.chunks_mut(dim).for_each(|row| geometry.transform(row, scratch));
                                Ok(())
                            },
                        )?;
                    }
                    Ok(frame_for(extents))
                };
                Loaded::Dense(Dense::load_with(table, weights, prepare, runtime)?)
            }
            Borrowed::Sparse(table) => {
                let mut rows = Sparse::load_with(table, weights, frame_for, runtime)?;
                rows.rows_mut().for_each(|row| geometry.transform(row, &mut Vec::new()));
                Loaded::Sparse(rows)
            }
        };
        Ok(Self { geometry, rows })
    }

    pub fn count(&self) -> usize {
        with_rows!(&self.rows, |rows| rows.count())
    }

    pub(crate) fn frame(&self) -> &Frame {
        with_rows!(&self.rows, |rows| rows.frame())
    }

    /// Takes centres from the user's units to those of the rows.
    pub(crate) fn enter(&self, centres: ArrayView2<f64>) -> Result<Centres> {
        let (mut centres, mut scratch) = (Centres::from_view(centres)?, Vec::new());
        centres.iter_mut().for_each(|centre| self.geometry.transform(centre, &mut scratch));
        self.frame().enter_rows(centres.values_mut());
        Ok(centres)
    }

    pub(crate) fn leave(&self, centres: &Centres) -> Result<Array2<f64>> {
        let mut centres = self.frame().leave(centres)?;
        for centre in centres.rows_mut() {
            self.geometry.restore(centre.into_slice().expect("centres are row-major"));
        }
        Ok(centres)
    }

    /// Takes a weighted sum of losses back to the user's units.
    pub(crate) fn leave_loss(&self, loss: f64) -> f64 {
        let (loss, frame) = (with_rows!(&self.rows, |rows| rows.weights().restore(loss)), self.frame());
        if with_family!(self, |_rows, F| loss_is_squared::<_, F>(_rows)) {
            frame.leave_squared(loss)
        } else {
            frame.leave_distance(loss)
        }
    }
}

fn loss_is_squared<R: Rows, F: Family<R>>(_: &R) -> bool {
    F::LOSS_IS_SQUARED
}

fn check(distance: Distance, data: &Borrowed) -> Result<()> {
    if matches!(data, Borrowed::Sparse(_)) && !distance.keeps_sparsity() {
        return Err(Error::Invalid("this distance needs dense rows"));
    }
    if distance == Distance::Mahalanobis && data.dim() > MOST_WHITENED_COLUMNS {
        return Err(Error::Invalid("Mahalanobis distance takes at most 4,096 columns"));
    }
    if distance == Distance::Cosine && data.mark_rows(|x| u8::from(!x.is_finite()))?.contains(&1) {
        return Err(Error::NotFinite);
    }
    let is_choosy = matches!(distance, Distance::Cosine | Distance::PresentCells) || distance.takes_distributions();
    let first =
        is_choosy.then(|| distance.measurable_rows(data)).transpose()?.and_then(|mut rows| rows.position(|is| !is));
    first.map_or(Ok(()), |first| Err(Error::UnmeasurableRows { first }))
}
