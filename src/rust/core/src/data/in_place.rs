//! Measures the caller's columns where they lie. That suits a single pass over consecutive rows.

use std::ops::Range;

use super::dense::typical_row;
use super::{CentreIndex, Frame, Table};
use crate::kernel::screen::{ByColumn, Screen, ScreenTransform};
use crate::kernel::{BATCH, Scores};
use crate::simd::Isa;
use crate::{Centres, Result};

/// How many columns ahead to prefetch, going on into later batches.
const AHEAD: usize = 16;

/// A table in a frame that has no shifts. Its values need not be finite.
pub struct InPlace<'a> {
    pub table: &'a Table<'a>,
    pub frame: Frame,
}

impl InPlace<'_> {
    /// A row's values, in the frame.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        (0..self.frame.dim()).map(move |column| self.table.value(row, column) * self.frame.factor())
    }

    /// Puts `rows` one after another in `out`. Returns whether they are all finite; if not, `out` is empty.
    pub fn copy_rows(&self, isa: Isa, rows: Range<usize>, out: &mut Vec<f64>) -> bool {
        let length = rows.len() * self.frame.dim();
        out.clear();
        out.reserve(length);
        if self.table.transpose(isa, rows, &mut out.spare_capacity_mut()[..length]).is_none() {
            return false;
        }
        // SAFETY: a transposition that succeeds has written every value.
        unsafe { out.set_len(length) };
        if !self.frame.is_identity() {
            self.frame.enter_rows(out);
        }
        true
    }
}

pub struct InPlaceMeans {
    isa: Isa,
    pub centres: Centres,
    screen: Screen,
}

impl InPlaceMeans {
    pub fn transform(&self) -> &ScreenTransform {
        self.screen.transform()
    }
}

impl CentreIndex<InPlace<'_>> for InPlaceMeans {
    fn new(isa: Isa, rows: &InPlace, centres: &Centres) -> Result<Self> {
        let transform = ScreenTransform::new(&typical_row(centres.values(), centres.dim()), rows.frame.screen_unit());
        Ok(Self { isa, centres: centres.try_clone()?, screen: Screen::new(isa, &transform, centres)? })
    }

    fn count(&self) -> usize {
        self.centres.count()
    }

    fn unit(&self) -> f64 {
        self.screen.unit()
    }

    /// The batch must be consecutive.
    fn score(&self, rows: &InPlace, batch: &[u32], scores: &mut Scores) {
        let (table, factor, first) = (rows.table, rows.frame.factor(), batch[0] as usize);
        let (count, dim) = (batch.len(), self.centres.dim());
        let (columns_ahead, from) = (AHEAD % dim, first + AHEAD / dim * BATCH);
        let reader = ByColumn::new(
            count,
            #[inline(always)]
            |column: usize, buffer: &mut [f64; BATCH]| {
                let (later, from) = match column + columns_ahead {
                    later if later < dim => (later, from),
                    later => (later - dim, from + BATCH),
                };
                table.prefetch(later, from..from + BATCH);
                let borrowed = table.borrow(column, first..first + BATCH).filter(|_| factor == 1.0);
                if borrowed.is_none() {
                    table.convert(column, first, &mut buffer[..count]);
                    buffer.iter_mut().for_each(|x| *x *= factor);
                }
                borrowed.and_then(|values| values.try_into().ok())
            },
        );
        self.screen.score(self.isa, reader, scores);
    }

    fn exact(&self, rows: &InPlace, row: usize, centre: usize) -> f64 {
        rows.row(row).zip(&self.centres[centre]).map(|(x, c)| (x - c) * (x - c)).sum()
    }
}
