//! Centres, laid out for measuring their distances from rows.

use super::Dense;
use crate::kernel::Scores;
use crate::kernel::pair_distances::PairDistances;
use crate::kernel::row::Step;
use crate::kernel::screen::Screen;
use crate::simd::Isa;
use crate::{Centres, Result};

/// All distances here are squared.
pub trait CentreIndex<R>: Sync + Sized {
    fn new(isa: Isa, rows: &R, centres: &Centres) -> Result<Self>;

    fn count(&self) -> usize;

    /// What an unsquared distance is multiplied by to be in screen units.
    fn unit(&self) -> f64;

    /// Scores a batch of rows against every centre.
    fn score(&self, rows: &R, batch: &[u32], scores: &mut Scores);

    /// The distance that has the last word.
    fn exact(&self, rows: &R, row: usize, centre: usize) -> f64;

    #[inline(always)]
    fn quick(&self, rows: &R, row: usize, centre: usize) -> f64 {
        self.exact(rows, row, centre)
    }

    /// Each row's unsquared distances from two centres of its own, in screen units.
    fn measure_pairs(&self, rows: &R, pairs: &mut PairDistances) {
        pairs.fill(self.unit(), |row, centre| self.quick(rows, row, centre));
    }

    /// The dense screen with its row-major data, where the scores come from one.
    fn dense_screen<'a>(&'a self, _rows: &'a R) -> Option<(&'a Screen, &'a [f64])> {
        None
    }

    /// The rows, if they are dense and the distance is Euclidean. The quantised screen can then stand
    /// in for the index.
    fn euclidean_rows(_rows: &R) -> Option<&Dense> {
        None
    }

    /// The centres, where they are stored as such.
    fn dense_centres(&self) -> Option<&Centres> {
        None
    }

    /// Two quick distances that differ by more than this share are in their exact order.
    fn quick_error(&self) -> f64 {
        0.0
    }
}

/// Means that follow single rows from cluster to cluster.
///
/// Distances always see the centres as they are. Scores may see them as they were when anchored.
pub trait MovingIndex<R>: CentreIndex<R> + Send {
    fn follow(&mut self, rows: &R, row: usize, centre: usize, step: Step);

    /// A bound on a centre's unsquared distance from its anchor.
    fn drift(&self, centre: usize) -> f64;

    /// Anchors a centre where it is now.
    fn anchor(&mut self, centre: usize);

    /// A centre's values, where they are stored as such.
    fn dense_centre(&self, _centre: usize) -> Option<&[f64]> {
        None
    }

    fn into_centres(self) -> Result<Centres>;
}
