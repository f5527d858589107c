//! The quick stage: rows swap with their runners-up, cycling until a whole round makes no move.
//!
//! The rounds are cut into legs. A leg visits only the watched rows of a window, and ends early
//! when a centre strays beyond the budget for which they were listed.

use super::state::State;
use super::watch::{Watch, Watched};
use crate::algorithm::odometers::is_safe;
use crate::data::{Rows, Targets};
use crate::{Result, Runtime};

/// Rounds without a real gain after which the stage is taken to be cycling on ties.
const PATIENCE: i64 = 50;

const SHORTEST_WINDOW: usize = 512;

pub struct QuickStage {
    watch: Watch,
    /// How far a centre may stray within a leg, in screen units.
    budget: f32,
    window: usize,
    /// The step of the last move.
    last_move: i64,
}

impl QuickStage {
    pub fn new<R: Rows>(state: &State<R>) -> Result<Self> {
        let watch = Watch::new(state.runners_up.len(), state.activity.len())?;
        Ok(Self { watch, budget: 0.0, window: SHORTEST_WINDOW, last_move: -1 })
    }

    /// Returns whether the stage came to rest, and was not given up as cycling.
    pub fn run<R: Rows>(&mut self, state: &mut State<R>, runtime: &Runtime) -> Result<bool> {
        let n = state.runners_up.len() as i64;
        self.budget = self.budget.max(4.0 * state.partition.furthest);
        self.watch.reset(state);
        self.last_move = -1;
        let (mut step, mut last_gain) = (0, 0);
        while step <= self.last_move + n {
            if step - last_gain > (PATIENCE + 1) * n {
                return Ok(false);
            }
            let first = step % n;
            let length = (self.window as i64).min(n - first).min(self.last_move + n + 1 - step);
            let gains = state.gains;
            state.seeks_gain = true;
            self.watch.list(state, first as usize..(first + length) as usize, self.budget, runtime)?;
            let (stopped_at, watched) = self.sweep(state, step - first);
            step = stopped_at.map_or(step + length, |last| last + 1);
            if state.gains > gains {
                last_gain = step;
            }
            self.adapt(state.partition.furthest, watched, length as usize, n as usize);
            self.watch.end_leg(state);
        }
        Ok(true)
    }

    /// Aims at a budget that is seldom broken, and a window that keeps the list short. Neither
    /// changes any move.
    fn adapt(&mut self, furthest: f32, watched: usize, length: usize, rows: usize) {
        self.budget = (2.0 * furthest).max(0.7 * self.budget);
        if watched > length / 4 {
            self.window = (self.window / 2).max(SHORTEST_WINDOW);
        } else if watched < length / 12 {
            self.window = (self.window * 2).min(rows);
        }
    }

    /// Visits the watched rows, in the round that starts at step `round`. Returns the step after
    /// which the list ceased to hold, if it did, and the length of the list.
    fn sweep<R: Rows>(&mut self, state: &mut State<R>, round: i64) -> (Option<i64>, usize) {
        let (mut stopped_at, mut length) = (None, 0);
        for part in 0..self.watch.parts() {
            let watched = self.watch.take(part);
            length += watched.len();
            if stopped_at.is_none() {
                let last = watched.iter().find(|&&entry| !self.visit(state, entry, round + i64::from(entry.row)));
                stopped_at = last.map(|entry| round + i64::from(entry.row));
            }
            self.watch.give_back(part, watched);
        }
        (stopped_at, length)
    }

    /// Takes a row's step. Returns whether the list still holds.
    #[inline(always)]
    fn visit<R: Rows>(&mut self, state: &mut State<R>, entry: Watched, step: i64) -> bool {
        let (row, own, other) = (entry.row as usize, entry.own as usize, entry.runner_up as usize);
        let (partition, rows) = (&state.partition, state.partition.rows);
        if is_safe(entry.margin - partition.strayed[own] - partition.strayed[other]) {
            return true;
        }
        let (n, weight) = (rows.count() as i64, rows.weight(row));
        let changed_at = state.activity[own].changed_at.max(state.activity[other].changed_at);
        if step - changed_at >= n || partition.is_alone(own, weight) {
            return true;
        }
        let (leave_factor, join_factor) = (state.leave_factor(own, weight), state.join_factor(other, weight));
        let means = &partition.means;
        let (mut saving, mut distance) = (means.quick(rows, row, own) * leave_factor, means.quick(rows, row, other));
        if (saving / join_factor - distance).abs() < means.quick_error() * distance {
            (saving, distance) = (means.exact(rows, row, own) * leave_factor, means.exact(rows, row, other));
        }
        if distance >= saving / join_factor {
            return true;
        }
        state.transfer(row, other, [saving, distance * join_factor], step, state.steps_before + n);
        state.converges_at = state.steps_before + n;
        self.last_move = step;
        self.watch.note_move(state, row, own) && state.partition.furthest <= self.budget
    }
}
