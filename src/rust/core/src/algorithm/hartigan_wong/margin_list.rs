//! Finds the quick stage's candidates by their margins, like a neighbour list in molecular dynamics.
//!
//! A row's margin is how far its two centres must move, together, before it could change sides.
//! Margins are kept against cumulative drifts. Before each window of rows, threads measure afresh those
//! that are about to be used up, so that the serial sweep meets few.

use std::ops::Range;

use super::quick::QuickFilter;
use super::state::State;
use crate::algorithm::drift::{CumulativeDrift, DUE, margin_between};
use crate::buffer::Aligned;
use crate::data::{CentreIndex, Rows};
use crate::kernel::Lookup;
use crate::kernel::margins::{Found, Margins};
use crate::kernel::pair_distances::PairDistances;
use crate::nearest::batches;
use crate::simd::Isa;
use crate::{Result, Runtime};

/// Margins hold while every cluster keeps this share of its mass.
const FLOOR: f64 = 0.6;

/// The most rows in one task.
const TASK_ROWS: usize = 1 << 14;

/// Data of this size tends to stay in cache, where looking ahead for rows to fetch does not pay.
const CACHED_VALUES: usize = 3 << 20;

const SHORTEST_WINDOW: usize = 1024;

pub struct MarginList {
    /// Each row's margin plus its two cumulative drifts.
    margins: Aligned<f32>,
    cumulative: CumulativeDrift,
    /// The cumulative drifts, with how far each centre has strayed since.
    current_drift: Lookup,
    /// One over the least mass that margins allow for.
    inverse_floors: Vec<f64>,
    window: usize,
    /// The share of its rows that the last window had to measure.
    stale_share: f64,
    /// The rows swept since then.
    swept: usize,
    /// The rows that were due when the sweep came to the current stretch.
    upcoming: Vec<u32>,
}

impl MarginList {
    pub fn new(rows: usize, clusters: usize) -> Result<Self> {
        Ok(Self {
            margins: Aligned::zeroed(rows)?,
            cumulative: CumulativeDrift::new(clusters),
            current_drift: Lookup::new(clusters),
            inverse_floors: vec![0.0; clusters],
            window: 4 * SHORTEST_WINDOW,
            stale_share: 1.0,
            swept: 0,
            upcoming: Vec::new(),
        })
    }

    #[cold]
    fn lower_floor<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        self.inverse_floors[cluster] = 1.0 / (FLOOR * state.partition.masses[cluster]);
        for ((margin, &own), &other) in self.margins.iter_mut().zip(&state.partition.labels).zip(&state.runners_up) {
            *margin = if (own == cluster as u32) | (other == cluster as u32) { DUE } else { *margin };
        }
    }

    /// Longer windows let the centres stray further, so the sweep meets more false alarms. Shorter
    /// ones add more jitter to the cumulative drifts. Neither changes any move.
    fn adapt(&mut self, false_alarms: usize) {
        let measured = (self.stale_share * self.swept as f64) as usize;
        if false_alarms > measured / 3 + 64 {
            self.window = (self.window / 2).max(SHORTEST_WINDOW);
        } else if false_alarms < measured / 8 + 16 {
            self.window = (self.window * 2).min(self.margins.len());
        }
    }

    /// Books the centres' travel and anchors them. Each is expected to go as far again.
    fn end_leg<R: Rows>(&mut self, state: &mut State<R>) {
        let partition = &mut state.partition;
        if partition.furthest > 0.0 && self.cumulative.dwarf(f64::from(partition.furthest)) && self.stale_share > 0.25 {
            return self.begin(state);
        }
        self.cumulative.advance(partition.strayed.iter().map(|&strayed| f64::from(strayed)), 0.0);
        for ((reading, high), strayed) in
            self.current_drift.iter_mut().zip(&*self.cumulative.high).zip(&*partition.strayed)
        {
            *reading = high + strayed;
        }
        partition.anchor();
    }

    /// Measures the margins that `current_drift` have used up, and returns how many there were.
    fn measure<R: Rows>(&mut self, state: &State<R>, window: Range<usize>, runtime: &Runtime) -> Result<usize> {
        let (partition, rows) = (&state.partition, state.partition.rows);
        let nanos = (window.len() as f64 * (0.2 + self.stale_share * (4 + rows.width() / 3) as f64)) as usize;
        let height = window.len().div_ceil((nanos / 15_000).clamp(1, 4 * runtime.free_threads())).min(TASK_ROWS);
        let tasks = self.margins[window.clone()].chunks_mut(height).enumerate();
        let scratch = || Ok((Vec::new(), PairDistances::default()));
        let counts = runtime.map_with(tasks, nanos, scratch, |(stale, pairs), (task, margins)| {
            let first = window.start + task * height;
            let (own, other) =
                (&partition.labels[first..][..margins.len()], &state.runners_up[first..][..margins.len()]);
            Margins { own, other, stored: margins, cumulative: &self.current_drift }.list_due(
                runtime.isa,
                first,
                stale,
            );
            for batch in batches(rows, stale) {
                pairs.choose(batch, first, own, other);
                partition.means.measure_pairs(rows, pairs);
                for (lane, &row) in batch.iter().enumerate() {
                    let (own, other) = (pairs.centres[0][lane] as usize, pairs.centres[1][lane] as usize);
                    // At most the root of the other's join factor over the own leave factor.
                    let loss = rows.weight(row as usize) * (self.inverse_floors[own] + self.inverse_floors[other]);
                    let ratio = (1.0 - loss * (0.5 + 0.5 * loss)) as f32;
                    let margin = margin_between(pairs.distances[0][lane], pairs.distances[1][lane] * ratio);
                    margins[row as usize - first] = margin + self.cumulative.low[own] + self.cumulative.low[other];
                }
            }
            Ok(stale.len())
        })?;
        Ok(counts.into_iter().sum())
    }
}

impl<R: Rows> QuickFilter<R> for MarginList {
    const STRETCH: usize = 1024;
    const NEEDS_DRIFT: bool = true;

    fn begin(&mut self, state: &mut State<R>) {
        state.partition.anchor();
        self.margins.fill(DUE);
        self.cumulative = CumulativeDrift::new(self.inverse_floors.len());
        self.current_drift.fill(0.0);
        self.inverse_floors.iter_mut().zip(&state.partition.masses).for_each(|(at, mass)| *at = 1.0 / (FLOOR * mass));
        (self.stale_share, self.swept) = (1.0, 0);
    }

    fn open_window(
        &mut self,
        state: &mut State<R>,
        wanted: Range<usize>,
        false_alarms: &mut usize,
        runtime: &Runtime,
    ) -> Result<usize> {
        runtime.check()?;
        let count = self.margins.len();
        // Near the end, a whole round meets so few rows that measuring them ahead would cost more.
        let is_quiet = self.swept >= count && *false_alarms * (20 + state.partition.rows.width()) < count / 4;
        if !is_quiet && self.swept > 0 {
            self.adapt(std::mem::take(false_alarms));
            self.end_leg(state);
        }
        let window = wanted.start..wanted.end.min(wanted.start + self.window);
        if !is_quiet {
            self.stale_share = self.measure(state, window.clone(), runtime)? as f64 / window.len() as f64;
            self.current_drift.copy_from_slice(&self.cumulative.high);
            self.swept = window.len();
        }
        Ok(window.end)
    }

    fn approach(&mut self, isa: Isa, state: &State<R>, rows: Range<usize>) -> Option<usize> {
        if self.margins.len() * state.partition.rows.width() < CACHED_VALUES {
            return Some(rows.start);
        }
        let (own, other) = (&state.partition.labels[rows.clone()], &state.runners_up[rows.clone()]);
        let margins = Margins { own, other, stored: &self.margins[rows.clone()], cumulative: &self.current_drift };
        margins.list_due(isa, rows.start, &mut self.upcoming);
        self.upcoming.iter().for_each(|&row| state.partition.rows.prefetch(row as usize));
        self.upcoming.first().map(|&row| row as usize)
    }

    #[inline(always)]
    fn next(&mut self, isa: Isa, state: &State<R>, rows: Range<usize>) -> Option<Found> {
        let (own, other) = (&state.partition.labels[..rows.end], &state.runners_up[..rows.end]);
        Margins { own, other, stored: &self.margins[..rows.end], cumulative: &self.current_drift }
            .next_due(isa, rows.start)
    }

    #[inline(always)]
    fn note_move(&mut self, state: &State<R>, row: usize, [from, to]: [usize; 2]) {
        self.margins[row] = DUE;
        for cluster in [from, to] {
            self.current_drift[cluster] = self.cumulative.high[cluster] + state.partition.strayed[cluster];
        }
        if state.partition.masses[from] * self.inverse_floors[from] < 1.0 {
            self.lower_floor(state, from);
        }
    }
}
