//! Finds the rows that might move by testing every row against the centres as they are now, where
//! the data is small enough for that. It serves both stages.

use std::ops::Range;

use super::narrow::{Column, Doubt, Narrow};
use super::optimal::{is_eligible, Contenders, Halt, OptimalFilter};
use super::quick::QuickFilter;
use super::state::State;
use crate::data::{CentreIndex, MovingIndex, Rows};
use crate::kernel::margins::Found;
use crate::kernel::screen::{Panels, ScreenTransform};
use crate::kernel::BATCH;
use crate::simd::Isa;
use crate::{Result, Runtime};

const MOST_COLUMNS: usize = 16;

/// The packed rows should stay in the L2 cache.
const MOST_VALUES: usize = 1 << 18;

/// The optimal pass weighs every centre again after each move, so there may be no more than this
/// many coordinates of centres.
const MOST_COORDINATES: usize = 128;

pub struct FullScan {
    panels: Panels,
    transform: ScreenTransform,
    centres: Vec<Column>,
    inverse_masses: Column,
    join_factors: Column,
    /// The first row of this pass for which a cluster is not live.
    live_until: Column,
    weights: Option<Vec<f32>>,
    /// The cheapest cluster for the row in doubt, if that is certain.
    favourite: Option<usize>,
}

impl FullScan {
    /// `None` where margins are the quicker way.
    pub fn new<R: Rows>(state: &State<R>, runtime: &Runtime) -> Result<Option<Self>> {
        let (rows, clusters) = (state.partition.rows, state.activity.len());
        let suits = rows.dim() <= MOST_COLUMNS
            && rows.count() * (rows.dim() + 3) <= MOST_VALUES
            && (clusters <= runtime.isa.register_entries() || rows.count() * rows.dim() <= 2048 && clusters <= 64);
        let Some((screen, data)) = state.partition.means.dense_screen(rows).filter(|_| suits) else { return Ok(None) };
        let padded = (0..rows.count().next_multiple_of(BATCH)).map(|row| rows.weight(row.min(rows.count() - 1)) as f32);
        Ok(Some(Self {
            panels: Panels::new(screen.transform(), data, runtime)?,
            transform: screen.transform().clone(),
            centres: vec![[0.0; 64]; rows.dim()],
            inverse_masses: [0.0; 64],
            join_factors: [0.0; 64],
            live_until: [0.0; 64],
            // Tiny weights are raised, so that their products with huge inverses err on the safe side.
            weights: (!rows.weights().are_equal())
                .then(|| padded.map(|weight| weight.max(f32::MIN_POSITIVE)).collect()),
            favourite: None,
        }))
    }

    /// Whether it also suits the optimal pass.
    pub fn suits_optimal_pass(&self, clusters: usize) -> bool {
        self.weights.is_none() && clusters * self.centres.len() <= MOST_COORDINATES
    }

    #[inline(always)]
    fn place<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        let centre = state.partition.means.dense_centre(cluster).expect("the rows are dense");
        for (index, (column, &x)) in self.centres.iter_mut().zip(centre).enumerate() {
            column[cluster] = self.transform.convert(index, x);
        }
        self.inverse_masses[cluster] = 1.0 / state.partition.masses[cluster] as f32;
    }

    #[inline(always)]
    fn place_for_pass<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        self.place(state, cluster);
        let mass = state.partition.masses[cluster] as f32;
        self.join_factors[cluster] = mass / (mass + 1.0);
        self.live_until[cluster] = (state.activity[cluster].live_until - state.steps_before) as f32;
    }

    #[inline(always)]
    fn narrow<'a>(&'a self, count: usize, own: &'a [u32]) -> Narrow<'a> {
        Narrow { panels: &self.panels, centres: &self.centres, inverse_masses: &self.inverse_masses, count, own }
    }
}

impl<R: Rows> OptimalFilter<R> for FullScan {
    fn begin_pass(&mut self, state: &mut State<R>) {
        (0..state.activity.len()).for_each(|cluster| self.place_for_pass(state, cluster));
    }

    #[inline(always)]
    fn advance(&mut self, state: &mut State<R>, from: usize, runtime: &Runtime) -> Result<Halt> {
        let end = state.runners_up.len().min((state.converges_at - state.steps_before) as usize);
        let narrow = self.narrow(state.activity.len(), &state.partition.labels[..end]);
        let runners_up = &mut state.runners_up[..end];
        let doubt = narrow.next_doubt(runtime.isa, &self.join_factors, &self.live_until, runners_up, from);
        let Some(Doubt { row, favourite }) = doubt else { return Ok(Halt { row: end, is_in_doubt: false }) };
        self.favourite = favourite;
        Ok(Halt { row, is_in_doubt: true })
    }

    #[inline(always)]
    fn list_contenders(&self, state: &State<R>, row: usize, contenders: &mut Contenders) {
        let measure = |cluster: usize| (cluster, state.partition.means.quick(state.partition.rows, row, cluster));
        let is_open = |&j: &usize| j != state.partition.labels[row] as usize && is_eligible(state, row, j);
        match self.favourite {
            Some(favourite) => contenders.push(measure(favourite)),
            None => contenders.extend((0..state.activity.len()).filter(is_open).map(measure)),
        }
    }

    #[inline(always)]
    fn note_transfer(&mut self, state: &State<R>, [from, to]: [usize; 2]) {
        self.place_for_pass(state, from);
        self.place_for_pass(state, to);
    }
}

impl<R: Rows> QuickFilter<R> for FullScan {
    fn begin(&mut self, state: &mut State<R>) {
        (0..state.activity.len()).for_each(|cluster| self.place(state, cluster));
    }

    #[inline(always)]
    fn next(&self, isa: Isa, state: &State<R>, rows: Range<usize>) -> Option<Found> {
        let narrow = self.narrow(state.activity.len(), &state.partition.labels[..rows.end]);
        narrow.next_tempted(isa, &state.runners_up[..rows.end], self.weights.as_deref(), rows.start)
    }

    #[inline(always)]
    fn note_move(&mut self, state: &State<R>, _: usize, [from, to]: [usize; 2]) {
        self.place(state, from);
        self.place(state, to);
    }
}
