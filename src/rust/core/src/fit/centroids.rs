//! K-centroids analysis (Leisch 2006, "A toolbox for k-centroids cluster analysis"): Lloyd's
//! algorithm in any family, from several starts.

use std::sync::Mutex;

use crate::algorithm::lloyd;
use crate::data::{CentreIndex, Dense, Frame, Rows};
use crate::family::Dissimilarity;
use crate::family::{Angle, Euclidean, Family, Jaccard, Manhattan};
use crate::init::Start;
use crate::nearest::{screening_nanos, task_rows};
use crate::solution::accurate_sum;
use crate::solution::{Convergence, Refined};
use crate::sums::Sums;
use crate::{buffer, Centres, Result, Runtime};

/// A family whose own distance is reported.
pub trait Reported<R: Rows>: Family<R> {
    /// The distance between two rows, up to a constant factor.
    const BETWEEN_ROWS: Dissimilarity;

    /// The family's distance in the user's units, from the square that its index measure.
    fn distance(frame: &Frame, squared: f64) -> f64 {
        frame.leave_distance(squared.sqrt())
    }

    /// What the best start has the least of.
    fn loss(squared: f64) -> f64 {
        squared.sqrt()
    }

    /// Makes given centres fit for the family. Returns the first labels, if only it can tell them.
    fn adopt(_: &R, _: &mut Centres, _: &Runtime) -> Result<Option<Vec<u32>>> {
        Ok(None)
    }
}

impl<R: Rows> Reported<R> for Euclidean {
    const BETWEEN_ROWS: Dissimilarity = Dissimilarity::Euclidean;

    fn loss(squared: f64) -> f64 {
        squared
    }
}

impl<R: Rows> Reported<R> for Angle {
    const BETWEEN_ROWS: Dissimilarity = Dissimilarity::Squared;

    fn distance(_: &Frame, squared: f64) -> f64 {
        squared / 2.0
    }

    fn loss(squared: f64) -> f64 {
        squared
    }

    fn adopt(rows: &R, centres: &mut Centres, runtime: &Runtime) -> Result<Option<Vec<u32>>> {
        Self::adopt(rows, centres, runtime)
    }
}

impl Reported<Dense> for Manhattan {
    const BETWEEN_ROWS: Dissimilarity = Dissimilarity::Manhattan;
}

impl<R: Rows> Reported<R> for Jaccard {
    const BETWEEN_ROWS: Dissimilarity = Dissimilarity::Jaccard;
}

pub struct Centroids {
    pub labels: Vec<u32>,
    /// Those of the labels.
    pub centres: Centres,
    pub convergence: Convergence,
}

impl Centroids {
    /// The first of the starts that end with the least loss.
    pub fn best_of<R: Rows, F: Reported<R>>(
        rows: &R,
        starts: &[Start],
        clusters: usize,
        limit: u32,
        runtime: &Runtime,
    ) -> Result<Self> {
        if let [start] = starts {
            return Self::from_start::<R, F>(rows, start, clusters, limit, runtime);
        }
        runtime.plan(starts.len());
        let leader: Mutex<Option<((f64, usize), Self)>> = Mutex::new(None);
        let nanos = starts.len().saturating_mul(10 * rows.count() * screening_nanos(rows, clusters));
        runtime.map(starts.iter().enumerate(), nanos, |(number, start)| {
            let found = Self::from_start::<R, F>(rows, start, clusters, limit, runtime)?;
            let rank = (found.loss::<R, F>(rows, runtime)?, number);
            let mut leader = leader.lock().expect("no start panicked");
            if leader.as_ref().is_none_or(|(best, _)| rank < *best) {
                *leader = Some((rank, found));
            }
            runtime.advance(1);
            Ok(())
        })?;
        Ok(leader.into_inner().expect("no start panicked").expect("there is a start").1)
    }

    /// Starts from the centres of labels that leave no cluster empty.
    pub fn from_labels<R: Rows, F: Family<R>>(
        rows: &R,
        labels: Vec<u32>,
        clusters: usize,
        limit: u32,
        runtime: &Runtime,
    ) -> Result<Self> {
        let centres = centres_of::<R, F>(rows, &labels, clusters, runtime)?;
        if limit == 0 {
            return Ok(Self { labels, centres, convergence: Convergence { converged: false, ..Convergence::AT_ONCE } });
        }
        let mut found = Self::from_centres::<R, F>(rows, &centres, limit, runtime)?;
        // The first pass has then confirmed the labels.
        if found.labels == labels && found.convergence.iterations <= 2 {
            found.convergence = Convergence { refills: found.convergence.refills, ..Convergence::AT_ONCE };
        }
        Ok(found)
    }

    fn from_start<R: Rows, F: Reported<R>>(
        rows: &R,
        start: &Start,
        clusters: usize,
        limit: u32,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut centres = start.centres::<R, F>(rows, clusters, runtime)?;
        let first = if matches!(start, Start::Given(_)) { F::adopt(rows, &mut centres, runtime)? } else { None };
        let Some(labels) = first else { return Self::from_centres::<R, F>(rows, &centres, limit, runtime) };
        let mut found = Self::from_labels::<R, F>(rows, labels, clusters, limit - 1, runtime)?;
        found.convergence.iterations += 1;
        Ok(found)
    }

    fn from_centres<R: Rows, F: Family<R>>(rows: &R, start: &Centres, limit: u32, runtime: &Runtime) -> Result<Self> {
        let Refined { labels, convergence, .. } = lloyd::run::<R, F>(rows, start, limit, &mut |_| Ok(()), runtime)?;
        Ok(Self { centres: centres_of::<R, F>(rows, &labels, start.count(), runtime)?, labels, convergence })
    }

    fn loss<R: Rows, F: Reported<R>>(&self, rows: &R, runtime: &Runtime) -> Result<f64> {
        let index = F::CentreIndex::new(runtime.isa, rows, &self.centres)?;
        let losses = for_each_row(rows, runtime, |row| {
            rows.weight(row) * F::loss(index.quick(rows, row, self.labels[row] as usize))
        })?;
        Ok(accurate_sum(&losses))
    }
}

pub(crate) fn centres_of<R: Rows, F: Family<R>>(
    rows: &R,
    labels: &[u32],
    clusters: usize,
    runtime: &Runtime,
) -> Result<Centres> {
    F::centres(rows, labels, &Sums::of(rows, labels, clusters, runtime)?, runtime)
}

/// A value for each row, that takes about one distance to find.
pub(crate) fn for_each_row(
    rows: &impl Rows,
    runtime: &Runtime,
    value: impl Fn(usize) -> f64 + Sync,
) -> Result<Vec<f64>> {
    let mut values: Vec<f64> = buffer::zeroed(rows.count())?;
    let nanos = 3 + rows.width() / 2;
    let height = task_rows(rows.count(), nanos);
    runtime.map(values.chunks_mut(height).enumerate(), nanos * rows.count(), |(task, values)| {
        values.iter_mut().zip(task * height..).for_each(|(out, row)| *out = value(row));
        Ok(())
    })?;
    Ok(values)
}
