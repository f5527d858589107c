//! The quick stage: rows swap with their runners-up, cycling until a whole round makes no move.

use std::ops::Range;

use super::Stamina;
use super::state::State;
use crate::data::{CentreIndex, Rows};
use crate::kernel::margins::Found;
use crate::kernel::scan::set_bits;
use crate::simd::Isa;
use crate::{Result, Runtime};

/// Rounds without a real gain after which the stage is taken to be cycling on ties.
const PATIENCE: i64 = 50;

/// Rounds after which a stage may be given up.
const STAMINA: i64 = 4;

#[derive(Clone, Copy)]
pub enum Ending {
    AtRest,
    Cycling,
    GivenUp,
}

/// Names the rows that might move. It may name too many, but never misses one.
pub trait QuickFilter<R: Rows> {
    /// Rows whose candidates are fetched together.
    const STRETCH: usize;

    /// Whether it reads how far the centres have strayed.
    const NEEDS_DRIFT: bool;

    /// Starts a stage. Any row may have moved since the last.
    fn begin(&mut self, state: &mut State<R>);

    /// Gets ready for some of the `wanted` rows, from their start, and returns where they end.
    /// `false_alarms` counts the rows that were named and stayed, and is the filter's to reset.
    fn open_window(
        &mut self,
        _state: &mut State<R>,
        wanted: Range<usize>,
        _false_alarms: &mut usize,
        _runtime: &Runtime,
    ) -> Result<usize> {
        Ok(wanted.end)
    }

    /// Has the likely candidates among `rows` fetched. Returns a row before which none can move,
    /// unless none of them can.
    fn approach(&mut self, _isa: Isa, _state: &State<R>, rows: Range<usize>) -> Option<usize> {
        Some(rows.start)
    }

    /// The first of `rows` that might move, with the centres as they are now.
    fn next(&mut self, isa: Isa, state: &State<R>, rows: Range<usize>) -> Option<Found>;

    fn note_move(&mut self, state: &State<R>, row: usize, clusters: [usize; 2]);
}

pub fn run<R: Rows, F: QuickFilter<R>>(
    state: &mut State<R>,
    filter: &mut F,
    stamina: Stamina,
    runtime: &Runtime,
) -> Result<Ending> {
    if F::NEEDS_DRIFT || !state.partition.tracks_drift {
        return sweep(state, filter, stamina, runtime);
    }
    state.partition.tracks_drift = false;
    let ending = sweep(state, filter, stamina, runtime);
    state.partition.resume_tracking();
    ending
}

#[inline(never)]
fn sweep<R: Rows, F: QuickFilter<R>>(
    state: &mut State<R>,
    filter: &mut F,
    stamina: Stamina,
    runtime: &Runtime,
) -> Result<Ending> {
    let n = state.runners_up.len() as i64;
    let (mut step, mut last_move, mut last_gain, mut false_alarms) = (0, -1, 0, 0);
    filter.begin(state);
    while step <= last_move + n {
        if step - last_gain > (PATIENCE + 1) * n {
            return Ok(Ending::Cycling);
        }
        // Every filter's windows end with a round, so the stage ends at the same step under all.
        if step == STAMINA * n && stamina == Stamina::GiveUp {
            return Ok(Ending::GivenUp);
        }
        let round = step / n * n;
        let wanted = (step - round) as usize..n.min(last_move + n + 1 - round) as usize;
        let (start, gains) = (wanted.start, state.gains);
        let end = filter.open_window(state, wanted, &mut false_alarms, runtime)?;
        state.seeks_gain = true;
        for stretch in (start..end).step_by(F::STRETCH).map(|first| first..end.min(first + F::STRETCH)) {
            let mut unseen = stretch.start;
            let Some(mut from) = filter.approach(runtime.isa, state, stretch.clone()) else {
                recheck(state, stretch, round);
                continue;
            };
            if stretch.start / F::STRETCH % 16 == 1 {
                runtime.check()?;
            }
            while let Some(found) = filter.next(runtime.isa, state, from..stretch.end) {
                from = found.end;
                for row in set_bits(found.lanes).map(|lane| found.first + lane) {
                    recheck(state, std::mem::replace(&mut unseen, row + 1)..row, round);
                    if let Some(clusters) = visit(state, row, round + row as i64) {
                        filter.note_move(state, row, clusters);
                        (from, last_move) = (row + 1, round + row as i64);
                        break;
                    }
                    false_alarms += 1;
                }
            }
            recheck(state, unseen..stretch.end, round);
        }
        step = round + end as i64;
        if state.gains > gains {
            last_gain = step;
        }
    }
    Ok(Ending::AtRest)
}

/// Makes sure, in the build that does so, that none of the rows which the filter passed over would move.
#[inline(always)]
fn recheck<R: Rows>(state: &State<R>, skipped: Range<usize>, round: i64) {
    if cfg!(feature = "recheck") {
        skipped.for_each(|row| assert_eq!(temptation(state, row, round + row as i64), None, "row {row} would move"));
    }
}

/// Takes a row's step. Returns the clusters that it left and joined, if it moved.
#[inline(always)]
fn visit<R: Rows>(state: &mut State<R>, row: usize, step: i64) -> Option<[usize; 2]> {
    let saving_and_cost = temptation(state, row, step)?;
    let (own, other) = (state.partition.labels[row] as usize, state.runners_up[row] as usize);
    state.converges_at = state.steps_before + state.runners_up.len() as i64;
    state.transfer(row, other, saving_and_cost, step, state.converges_at);
    Some([own, other])
}

/// What a row saves by leaving its cluster and pays for joining its runner-up, if it is to move.
#[inline(always)]
fn temptation<R: Rows>(state: &State<R>, row: usize, step: i64) -> Option<[f64; 2]> {
    let (partition, rows) = (&state.partition, state.partition.rows);
    let (own, other) = (partition.labels[row] as usize, state.runners_up[row] as usize);
    let (n, weight) = (rows.count() as i64, rows.weight(row));
    let changed_at = state.activity[own].changed_at.max(state.activity[other].changed_at);
    if step - changed_at >= n || partition.is_alone(own, weight) {
        return None;
    }
    let (leave_factor, join_factor) = (state.leave_factor(own, weight), state.join_factor(other, weight));
    let means = &partition.means;
    let (mut saving, mut distance) = (means.quick(rows, row, own) * leave_factor, means.quick(rows, row, other));
    if (saving / join_factor - distance).abs() < means.quick_error() * distance {
        (saving, distance) = (means.exact(rows, row, own) * leave_factor, means.exact(rows, row, other));
    }
    (distance < saving / join_factor).then_some([saving, distance * join_factor])
}
