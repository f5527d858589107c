//! Finds the rows that might move by testing every row against the centres as they are now, where
//! the data is small enough for that. It serves both stages.

mod band;
mod scout;

use std::ops::Range;

use self::band::Band;
use self::scout::Scout;
use super::narrow::{Column, Doubt, Narrow, Pairs};
use super::optimal::{Contenders, Halt, OptimalFilter, is_eligible};
use super::quick::QuickFilter;
use super::state::State;
use crate::data::{CentreIndex, MovingIndex, Rows};
use crate::kernel::BATCH;
use crate::kernel::margins::Found;
use crate::kernel::screen::{Panels, ScreenTransform};
use crate::simd::{Isa, prefetch};
use crate::{Result, Runtime};

const MOST_COLUMNS: usize = 32;

/// The packed rows and their labels take 32 MB at most. Beyond the caches, margins are as quick and need no copy.
const MOST_VALUES: usize = 1 << 23;

/// Fewer rows than this are scanned as soon as a band is made.
const FEWEST_FOR_BAND: usize = 2048;

/// The optimal pass weighs every centre again after each move, so there may be no more than this
/// many coordinates of centres.
const MOST_COORDINATES: usize = 128;

/// The rows and the centres in screen units.
struct Packed {
    panels: Panels,
    centres: Vec<Column>,
    inverse_masses: Column,
    clusters: usize,
    weights: Option<Vec<f32>>,
}

impl Packed {
    #[inline(always)]
    fn narrow<'a>(&'a self, own: &'a [u32]) -> Narrow<'a> {
        let Self { panels, centres, inverse_masses, clusters, .. } = self;
        Narrow { panels, centres, inverse_masses, count: *clusters, own }
    }

    #[inline(always)]
    fn pairs<'a, R: Rows>(&'a self, state: &'a State<R>) -> Pairs<'a> {
        Pairs {
            narrow: self.narrow(&state.partition.labels),
            other: &state.runners_up,
            weights: self.weights.as_deref(),
        }
    }
}

pub struct FullScan {
    packed: Packed,
    transform: ScreenTransform,
    join_factors: Column,
    /// The first row of this pass for which a cluster is not live.
    live_until: Column,
    /// The cheapest cluster for the row in doubt, if that is certain.
    favourite: Option<usize>,
    band: Option<Box<Band>>,
    scout: Scout,
}

impl FullScan {
    /// `None` where margins are the quicker way.
    pub fn new<R: Rows>(state: &State<R>, runtime: &Runtime) -> Result<Option<Self>> {
        let (rows, clusters) = (state.partition.rows, state.activity.len());
        let (dim, in_registers) = (rows.dim(), runtime.isa.register_entries());
        // Each column looks up two centres, which costs more once they no longer fit the registers.
        let is_quick = clusters <= in_registers || dim <= in_registers / 4 || rows.count() * dim <= 2048;
        let suits = is_quick && clusters <= 64 && dim <= MOST_COLUMNS && rows.count() * (dim + 3) <= MOST_VALUES;
        let Some((screen, data)) = state.partition.means.dense_screen(rows).filter(|_| suits) else { return Ok(None) };
        let padded = (0..rows.count().next_multiple_of(BATCH)).map(|row| rows.weight(row.min(rows.count() - 1)) as f32);
        // Tiny weights are raised, so that their products with huge inverses err on the safe side.
        let weights =
            (!rows.weights().are_equal()).then(|| padded.map(|weight| weight.max(f32::MIN_POSITIVE)).collect());
        let panels = Panels::new(screen.transform(), data, runtime)?;
        Ok(Some(Self {
            packed: Packed {
                panels,
                centres: vec![[0.0; 64]; rows.dim()],
                inverse_masses: [0.0; 64],
                clusters,
                weights,
            },
            transform: screen.transform().clone(),
            join_factors: [0.0; 64],
            live_until: [0.0; 64],
            favourite: None,
            scout: Scout::new(rows.count() * rows.dim()),
            band: (rows.count() >= FEWEST_FOR_BAND).then(|| Band::new(rows.dim()).into()),
        }))
    }

    /// Whether it also suits the optimal pass.
    pub fn suits_optimal_pass(&self, clusters: usize) -> bool {
        self.packed.weights.is_none() && clusters * self.packed.centres.len() <= MOST_COORDINATES
    }

    #[inline(always)]
    fn place<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        let centre = state.partition.means.dense_centre(cluster).expect("the rows are dense");
        for (index, (column, &x)) in self.packed.centres.iter_mut().zip(centre).enumerate() {
            column[cluster] = self.transform.convert(index, x);
        }
        self.packed.inverse_masses[cluster] = 1.0 / state.partition.masses[cluster] as f32;
    }

    #[inline(always)]
    fn place_for_pass<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        self.place(state, cluster);
        let mass = state.partition.masses[cluster] as f32;
        self.join_factors[cluster] = mass / (mass + 1.0);
        self.live_until[cluster] = (state.activity[cluster].live_until - state.steps_before) as f32;
    }
}

impl<R: Rows> OptimalFilter<R> for FullScan {
    fn begin_pass(&mut self, state: &mut State<R>) {
        (0..state.activity.len()).for_each(|cluster| self.place_for_pass(state, cluster));
        self.scout.start_over();
    }

    #[inline(always)]
    fn advance(&mut self, state: &mut State<R>, from: usize, runtime: &Runtime) -> Result<Halt> {
        let end = state.runners_up.len().min((state.converges_at - state.steps_before) as usize);
        let fetch = |row| state.partition.rows.prefetch(row);
        let end = self.scout.look_ahead(runtime.isa, self.packed.pairs(state), from, fetch).min(end);
        let narrow = self.packed.narrow(&state.partition.labels[..end]);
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
    const STRETCH: usize = usize::MAX / 2;
    const NEEDS_DRIFT: bool = false;

    fn begin(&mut self, state: &mut State<R>) {
        (0..state.activity.len()).for_each(|cluster| self.place(state, cluster));
        self.band.iter_mut().for_each(|band| band.begin_stage());
    }

    fn open_window(
        &mut self,
        state: &mut State<R>,
        wanted: Range<usize>,
        _: &mut usize,
        runtime: &Runtime,
    ) -> Result<usize> {
        self.scout.start_over();
        if let Some(band) = self.band.as_mut().filter(|_| wanted.start == 0) {
            runtime.check()?;
            band.begin_round(runtime.isa, self.packed.pairs(state))?;
        }
        Ok(wanted.end)
    }

    #[inline(always)]
    fn next(&mut self, isa: Isa, state: &State<R>, rows: Range<usize>) -> Option<Found> {
        let (all, fetch) = (self.packed.pairs(state), |row| state.partition.rows.prefetch(row));
        let Some(band) = self.band.as_mut().filter(|band| band.holds) else {
            return self.scout.next_tempted(isa, all, rows, fetch);
        };
        let fetch = |row| {
            fetch(row);
            prefetch(&state.partition.labels[row]);
            prefetch(&state.runners_up[row]);
        };
        let row = band.next(isa, all.narrow, rows, &mut self.scout, fetch)?;
        Some(Found { first: row, end: row + 1, lanes: 1 })
    }

    #[inline(always)]
    fn note_move(&mut self, state: &State<R>, _: usize, [from, to]: [usize; 2]) {
        self.place(state, from);
        self.place(state, to);
        if let Some(band) = &mut self.band
            && band.note_move(&self.packed.centres, &self.packed.inverse_masses, [from, to])
        {
            self.scout.start_over();
        }
    }
}
