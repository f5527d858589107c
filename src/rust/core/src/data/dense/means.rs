//! Euclidean distances from dense rows.

use super::Dense;
use crate::data::{CentreIndex, MovingIndex};
use crate::kernel::Scores;
use crate::kernel::pair_distances::PairDistances;
use crate::kernel::row::{self, Step};
use crate::kernel::screen::{ByRow, Screen};
use crate::simd::Isa;
use crate::{Centres, Result};

pub struct DenseMeans {
    isa: Isa,
    centres: Centres,
    /// Where the screen has the centres. Made when one first moves.
    anchors: Option<Centres>,
    screen: Screen,
}

impl CentreIndex<Dense> for DenseMeans {
    fn new(isa: Isa, rows: &Dense, centres: &Centres) -> Result<Self> {
        let screen = Screen::new(isa, &rows.transform, centres)?;
        Ok(Self { isa, centres: centres.try_clone()?, anchors: None, screen })
    }

    fn count(&self) -> usize {
        self.centres.count()
    }

    #[inline(always)]
    fn unit(&self) -> f64 {
        self.screen.unit()
    }

    fn score(&self, rows: &Dense, batch: &[u32], scores: &mut Scores) {
        self.screen.score(self.isa, ByRow { data: &rows.values, rows: batch }, scores);
    }

    fn measure_pairs(&self, rows: &Dense, pairs: &mut PairDistances) {
        pairs.measure(self.isa, &rows.values, self.centres.values(), rows.dim, self.unit());
    }

    fn dense_screen<'a>(&'a self, rows: &'a Dense) -> Option<(&'a Screen, &'a [f64])> {
        Some((&self.screen, &rows.values))
    }

    fn euclidean_rows(rows: &Dense) -> Option<&Dense> {
        Some(rows)
    }

    fn dense_centres(&self) -> Option<&Centres> {
        Some(&self.centres)
    }

    #[inline(always)]
    fn exact(&self, rows: &Dense, row: usize, centre: usize) -> f64 {
        row::exact_distance(rows.row(row), &self.centres[centre])
    }

    #[inline(always)]
    fn quick(&self, rows: &Dense, row: usize, centre: usize) -> f64 {
        row::quick_distance(self.isa, rows.row(row), &self.centres[centre])
    }

    #[inline(always)]
    fn quick_error(&self) -> f64 {
        row::quick_error(self.centres.dim())
    }
}

impl MovingIndex<Dense> for DenseMeans {
    #[inline(always)]
    fn follow(&mut self, rows: &Dense, row: usize, centre: usize, step: Step) {
        self.anchors.get_or_insert_with(|| self.centres.clone());
        row::follow(self.isa, &mut self.centres[centre], rows.row(row), step);
    }

    #[inline(always)]
    fn drift(&self, centre: usize) -> f64 {
        let anchors = self.anchors.as_ref().unwrap_or(&self.centres);
        row::quick_distance(self.isa, &self.centres[centre], &anchors[centre]).sqrt()
    }

    fn anchor(&mut self, centre: usize) {
        if let Some(anchors) = &mut self.anchors {
            anchors[centre].copy_from_slice(&self.centres[centre]);
            self.screen.place(self.isa, centre, &self.centres[centre]);
        }
    }

    #[inline(always)]
    fn dense_centre(&self, centre: usize) -> Option<&[f64]> {
        Some(&self.centres[centre])
    }

    fn into_centres(self) -> Result<Centres> {
        Ok(self.centres)
    }
}
