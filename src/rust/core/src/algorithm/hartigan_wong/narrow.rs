//! Finds the quick stage's candidates by testing every row, where the data is small enough for that.

use std::ops::Range;

use super::quick::Lookout;
use super::state::State;
use crate::data::{MovingTargets, Rows, Targets};
use crate::kernel::margins::Found;
use crate::kernel::narrow::{Column, Narrow};
use crate::kernel::screen::{Panels, Viewpoint};
use crate::kernel::{Isa, BATCH};
use crate::{Result, Runtime};

const MOST_COLUMNS: usize = 16;

/// The packed rows should stay in the L2 cache.
const MOST_VALUES: usize = 1 << 18;

pub struct Everyone {
    panels: Panels,
    viewpoint: Viewpoint,
    centres: Vec<Column>,
    inverse_masses: Column,
    weights: Option<Vec<f32>>,
}

impl Everyone {
    /// `None` where margins are the quicker way.
    pub fn new<R: Rows>(state: &State<R>, runtime: &Runtime) -> Result<Option<Self>> {
        let (rows, clusters) = (state.partition.rows, state.activity.len());
        let suits = rows.dim() <= MOST_COLUMNS
            && rows.count() * (rows.dim() + 3) <= MOST_VALUES
            && (clusters <= runtime.isa.register_entries() || rows.count() * rows.dim() <= 2048 && clusters <= 64);
        let Some((screen, data)) = state.partition.means.dense_screen(rows).filter(|_| suits) else { return Ok(None) };
        let padded = (0..rows.count().next_multiple_of(BATCH)).map(|row| rows.weight(row.min(rows.count() - 1)) as f32);
        Ok(Some(Self {
            panels: Panels::new(screen.viewpoint(), data, runtime)?,
            viewpoint: screen.viewpoint().clone(),
            centres: vec![[0.0; 64]; rows.dim()],
            inverse_masses: [0.0; 64],
            // Tiny weights are raised, so that their products with huge inverses err on the safe side.
            weights: (!rows.weights().are_equal())
                .then(|| padded.map(|weight| weight.max(f32::MIN_POSITIVE)).collect()),
        }))
    }

    #[inline(always)]
    fn place<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        let centre = state.partition.means.dense_centre(cluster).expect("the rows are dense");
        for (index, (column, &x)) in self.centres.iter_mut().zip(centre).enumerate() {
            column[cluster] = self.viewpoint.convert(index, x);
        }
        self.inverse_masses[cluster] = 1.0 / state.partition.masses[cluster] as f32;
    }
}

impl<R: Rows> Lookout<R> for Everyone {
    fn begin(&mut self, state: &mut State<R>) {
        (0..state.activity.len()).for_each(|cluster| self.place(state, cluster));
    }

    #[inline(always)]
    fn next(&self, isa: Isa, state: &State<R>, rows: Range<usize>) -> Option<Found> {
        let narrow = Narrow {
            panels: &self.panels,
            centres: &self.centres,
            inverse_masses: &self.inverse_masses,
            count: state.activity.len(),
            own: &state.partition.labels[..rows.end],
            other: &state.runners_up[..rows.end],
            weights: self.weights.as_deref(),
        };
        narrow.next_tempted(isa, rows.start)
    }

    #[inline(always)]
    fn note_move(&mut self, state: &State<R>, _: usize, [from, to]: [usize; 2]) {
        self.place(state, from);
        self.place(state, to);
    }
}
