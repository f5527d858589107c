//! Euclidean distances from dense rows.

use super::Dense;
use crate::data::{MovingTargets, Targets};
use crate::kernel::row::{self, Step};
use crate::kernel::screen::Screen;
use crate::kernel::{Isa, Scores};
use crate::{Centres, Result};

pub struct DenseMeans {
    isa: Isa,
    centres: Centres,
    /// Where the screen has the centres. Made when one first moves.
    anchors: Option<Centres>,
    screen: Screen,
}

impl Targets<Dense> for DenseMeans {
    fn new(isa: Isa, rows: &Dense, centres: &Centres) -> Result<Self> {
        let mut screen = Screen::new(&rows.viewpoint, centres.count())?;
        centres.iter().enumerate().for_each(|(index, centre)| screen.place(isa, index, centre));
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
        self.screen.score(self.isa, &rows.values, batch, scores);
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

impl MovingTargets<Dense> for DenseMeans {
    #[inline(always)]
    fn follow(&mut self, rows: &Dense, row: usize, centre: usize, step: Step) -> f64 {
        let anchors = self.anchors.get_or_insert_with(|| self.centres.clone());
        row::follow(self.isa, &mut self.centres[centre], rows.row(row), step, &anchors[centre]).sqrt()
    }

    fn anchor(&mut self, centre: usize) {
        if let Some(anchors) = &mut self.anchors {
            anchors[centre].copy_from_slice(&self.centres[centre]);
            self.screen.place(self.isa, centre, &self.centres[centre]);
        }
    }

    fn into_centres(self) -> Result<Centres> {
        Ok(self.centres)
    }
}
