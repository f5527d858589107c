//! Finds the few rows that the quick stage has to look at, like a neighbour list in molecular
//! dynamics.
//!
//! A row's margin is how far its two centres must move, together, before it could change sides.
//! Margins are kept against odometers, and measured again only once those have used them up.

use std::ops::Range;

use super::state::State;
use crate::algorithm::odometers::{is_safe, slack, Odometers, DUE};
use crate::data::{Rows, Targets};
use crate::kernel::scan;
use crate::{buffer, Result, Runtime};

/// Margins hold while every cluster keeps this share of its mass.
const FLOOR: f64 = 0.6;

/// The most rows in one task.
const TASK_ROWS: usize = 1 << 14;

/// How many rows ahead to prefetch.
const AHEAD: usize = 8;

#[derive(Debug, Clone, Copy, Default)]
pub struct Watched {
    pub row: u32,
    pub own: u32,
    pub runner_up: u32,
    /// As of the anchors, in screen units.
    pub margin: f32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Cluster {
    /// One over the least mass that margins allow for.
    inverse_floor: f64,
    /// How far the centre went in the last leg, as a guess at the next.
    pace: f32,
}

/// One task's lists.
#[derive(Default)]
struct Lists {
    alarmed: Vec<u32>,
    stale: Vec<u32>,
    watched: Vec<Watched>,
}

pub struct Watch {
    /// Each row's margin plus its two odometers.
    margins: Vec<f32>,
    alarms: Vec<f32>,
    odometers: Odometers,
    clusters: Vec<Cluster>,
    lists: Vec<Lists>,
    tasks: usize,
    /// The share of rows that the last listing had to measure.
    stale_share: f32,
}

impl Watch {
    pub fn new(rows: usize, clusters: usize) -> Result<Self> {
        Ok(Self {
            margins: buffer::zeroed(rows)?,
            alarms: buffer::zeroed(rows)?,
            odometers: Odometers::new(clusters),
            clusters: vec![Cluster::default(); clusters],
            lists: Vec::new(),
            tasks: 0,
            stale_share: 1.0,
        })
    }

    /// Forgets all margins, and anchors the centres.
    pub fn reset<R: Rows>(&mut self, state: &mut State<R>) {
        state.partition.anchor();
        self.margins.fill(DUE);
        self.alarms.fill(DUE);
        self.odometers = Odometers::new(self.clusters.len());
        for (cluster, mass) in self.clusters.iter_mut().zip(&state.partition.masses) {
            *cluster = Cluster { inverse_floor: 1.0 / (FLOOR * mass), pace: 0.0 };
        }
        self.stale_share = 1.0;
    }

    /// Books the centres' travel, and anchors them.
    pub fn end_leg<R: Rows>(&mut self, state: &mut State<R>) {
        let partition = &mut state.partition;
        if self.odometers.dwarf(f64::from(partition.furthest)) && partition.furthest > 0.0 && self.stale_share > 0.25 {
            return self.reset(state);
        }
        self.odometers.advance(partition.strayed.iter().map(|&strayed| f64::from(strayed)), 0.0);
        self.clusters.iter_mut().zip(&partition.strayed).for_each(|(cluster, &strayed)| cluster.pace = strayed);
        partition.anchor();
    }

    /// Takes in that a row has left `from`. Returns whether the list still holds.
    #[inline(always)]
    pub fn note_move<R: Rows>(&mut self, state: &State<R>, row: usize, from: usize) -> bool {
        (self.margins[row], self.alarms[row]) = (DUE, DUE);
        let holds = state.partition.masses[from] * self.clusters[from].inverse_floor >= 1.0;
        if !holds {
            self.lower_floor(state, from);
        }
        holds
    }

    #[cold]
    fn lower_floor<R: Rows>(&mut self, state: &State<R>, cluster: usize) {
        self.clusters[cluster].inverse_floor = 1.0 / (FLOOR * state.partition.masses[cluster]);
        let pairs = state.partition.labels.iter().zip(&state.runners_up);
        for ((margin, alarm), (&own, &runner_up)) in self.margins.iter_mut().zip(&mut self.alarms).zip(pairs) {
            let concerned = (own == cluster as u32) | (runner_up == cluster as u32);
            (*margin, *alarm) = if concerned { (DUE, DUE) } else { (*margin, *alarm) };
        }
    }

    /// Lists the rows of `window` that could move while no centre strays further than `budget`.
    pub fn list<R: Rows>(
        &mut self,
        state: &State<R>,
        window: Range<usize>,
        budget: f32,
        runtime: &Runtime,
    ) -> Result<()> {
        let per_stale_row = 6 + state.partition.rows.width() / 2;
        let nanos = (window.len() as f32 * (0.1 + self.stale_share * per_stale_row as f32)) as usize;
        let height = window.len().div_ceil((nanos / 15_000).clamp(1, 8 * runtime.free_threads())).min(TASK_ROWS);
        self.tasks = window.len().div_ceil(height);
        self.lists.resize_with(self.lists.len().max(self.tasks), Lists::default);

        let survey = Survey { state, odometers: &self.odometers, clusters: &self.clusters, reach: 2.0 * budget };
        let tasks = (self.margins[window.clone()].chunks_mut(height))
            .zip(self.alarms[window.clone()].chunks_mut(height))
            .zip(&mut self.lists[..self.tasks])
            .enumerate();
        runtime.map(tasks, nanos, |(task, ((margins, alarms), lists))| {
            scan::not_above(runtime.isa, alarms, survey.odometers.clock().high + survey.reach, &mut lists.alarmed);
            survey.run(window.start + task * height, margins, alarms, lists);
            Ok(())
        })?;
        let stale: usize = self.lists[..self.tasks].iter().map(|lists| lists.stale.len()).sum();
        self.stale_share = stale as f32 / window.len() as f32;
        Ok(())
    }

    /// How many parts the list has. They are in row order.
    pub fn parts(&self) -> usize {
        self.tasks
    }

    /// Lends out a part of the list, so that moves can be noted while it is read.
    pub fn take(&mut self, part: usize) -> Vec<Watched> {
        std::mem::take(&mut self.lists[part].watched)
    }

    pub fn give_back(&mut self, part: usize, watched: Vec<Watched>) {
        self.lists[part].watched = watched;
    }
}

struct Survey<'a, R: Rows> {
    state: &'a State<'a, R>,
    odometers: &'a Odometers,
    clusters: &'a [Cluster],
    /// The greatest margin that is watched.
    reach: f32,
}

impl<R: Rows> Survey<'_, R> {
    /// No branch here depends on the row, as it could not be predicted.
    fn run(&self, first: usize, margins: &mut [f32], alarms: &mut [f32], lists: &mut Lists) {
        let Lists { alarmed, stale, watched } = lists;
        let (partition, rows) = (&self.state.partition, self.state.partition.rows);
        let (labels, runners_up) = (&partition.labels[first..], &self.state.runners_up[first..]);
        let (readings, clock) = (&self.odometers.readings, self.odometers.clock());
        stale.resize(alarmed.len(), 0);
        watched.resize(alarmed.len(), Watched::default());

        let (mut stale_count, mut near_count) = (0, 0);
        for &at in alarmed.iter() {
            let at = at as usize;
            let (own, runner_up) = (labels[at], runners_up[at]);
            let margin = margins[at] - readings[own as usize].high - readings[runner_up as usize].high;
            alarms[at] = margin + clock.low;
            let expected = self.clusters[own as usize].pace + self.clusters[runner_up as usize].pace;
            let is_stale = !is_safe(margin - expected);
            watched[near_count] = Watched { row: (first + at) as u32, own, runner_up, margin };
            stale[stale_count] = near_count as u32;
            stale_count += usize::from(is_stale);
            near_count += usize::from(is_stale | !is_safe(margin - self.reach));
        }
        stale.truncate(stale_count);
        watched.truncate(near_count);

        let to_screen_units = partition.means.unit() * partition.means.unit();
        for (position, &entry) in stale.iter().enumerate() {
            stale.get(position + AHEAD).inspect(|&&later| rows.prefetch(watched[later as usize].row as usize));
            let entry = &mut watched[entry as usize];
            let (row, own, runner_up) = (entry.row as usize, entry.own as usize, entry.runner_up as usize);
            // At most the runner-up's join factor over the own leave factor.
            let inverse_floors = self.clusters[own].inverse_floor + self.clusters[runner_up].inverse_floor;
            let ratio = 1.0 - rows.weight(row) * inverse_floors;
            let near = partition.means.quick(rows, row, own) * to_screen_units;
            let far = partition.means.quick(rows, row, runner_up) * to_screen_units * ratio;
            // A negative ratio makes this NaN, which is always due.
            entry.margin = slack(near, far);
            margins[row - first] = entry.margin + readings[own].low + readings[runner_up].low;
            alarms[row - first] = entry.margin + clock.low;
        }

        let mut kept = 0;
        for position in 0..watched.len() {
            let entry = watched[position];
            watched[kept] = entry;
            kept += usize::from(!is_safe(entry.margin - self.reach));
        }
        watched.truncate(kept);
    }
}
