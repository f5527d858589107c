//! The optimal pass: each row in turn finds the cluster that is cheapest to join.

use super::recheck::Recheck;
use super::state::{NEVER, State};
use crate::data::{CentreIndex, Rows};
use crate::{Result, Runtime};

/// The clusters that may be cheapest for a row, each with its squared distance.
pub type Contenders = Vec<(usize, f64)>;

/// Takes the steps of the rows that certainly stay, which only set their runners-up.
pub trait OptimalFilter<R: Rows> {
    /// Starts a pass. Any row may have moved since the last.
    fn begin_pass(&mut self, state: &mut State<R>);

    /// Takes such steps from row `from` on, and says where it stopped.
    fn advance(&mut self, state: &mut State<R>, from: usize, runtime: &Runtime) -> Result<Halt>;

    /// Lists the eligible clusters that it cannot rule out for the row in doubt, in any order.
    fn list_contenders(&self, state: &State<R>, row: usize, contenders: &mut Contenders);

    fn note_transfer(&mut self, state: &State<R>, clusters: [usize; 2]);
}

/// The first row whose step is still to be taken.
pub struct Halt {
    pub row: usize,
    /// Otherwise the filter has merely paused.
    pub is_in_doubt: bool,
}

/// Returns whether the fit has converged, which may happen in mid-pass.
pub fn run<R: Rows>(state: &mut State<R>, filter: &mut impl OptimalFilter<R>, runtime: &Runtime) -> Result<bool> {
    let count = state.runners_up.len();
    state.activity.iter_mut().for_each(|activity| activity.changed_at = NEVER);
    state.seeks_gain = true;
    filter.begin_pass(state);
    let recheck = Recheck::begin_pass(state);
    let (mut from, mut contenders) = (0, Vec::new());
    while from < count {
        // A step beyond the point of convergence only touches a runner-up.
        let Halt { row, is_in_doubt } = filter.advance(state, from, runtime)?;
        recheck.passed_over(state, from..row);
        if state.steps_before + row as i64 >= state.converges_at {
            return Ok(true);
        }
        if is_in_doubt {
            weigh(state, filter, row, &mut contenders);
        }
        from = row + usize::from(is_in_doubt);
    }
    state.steps_before += count as i64;
    Ok(state.steps_before >= state.converges_at)
}

/// Takes a row's step with `f64` distances.
#[inline(always)]
fn weigh<R: Rows>(state: &mut State<R>, filter: &mut impl OptimalFilter<R>, row: usize, contenders: &mut Contenders) {
    let (rows, means) = (state.partition.rows, &state.partition.means);
    let (own, runner_up) = (state.partition.labels[row] as usize, state.runners_up[row] as usize);
    if state.partition.is_alone(own, rows.weight(row)) {
        return;
    }
    contenders.clear();
    filter.list_contenders(state, row, contenders);
    // The runner-up is weighed first, and then the others by index.
    contenders.sort_unstable_by_key(|&(j, _)| (j != runner_up, j));
    let mut verdict = judge(state, row, contenders, means.quick(rows, row, own));
    if verdict.is_close {
        contenders.iter_mut().for_each(|(j, distance)| *distance = means.exact(rows, row, *j));
        verdict = judge(state, row, contenders, means.exact(rows, row, own));
    }
    let Verdict { cheapest, saving, cost, .. } = verdict;
    if cost < saving {
        let n = rows.count() as i64;
        let step = state.steps_before + row as i64;
        state.transfer(row, cheapest, [saving, cost], row as i64 - n, step + n);
        state.converges_at = step + 1 + n;
        filter.note_transfer(state, [own, cheapest]);
    } else {
        state.runners_up[row] = cheapest as u32;
    }
}

#[inline(always)]
fn judge<R: Rows>(state: &State<R>, row: usize, contenders: &Contenders, to_own: f64) -> Verdict {
    let (own, weight) = (state.partition.labels[row] as usize, state.partition.rows.weight(row));
    let error = state.partition.means.quick_error();
    let close = |a: f64, b: f64| (a - b).abs() < error * a;
    let (mut cheapest, distance) = contenders[0];
    let mut cost = distance * state.join_factor(cheapest, weight);
    let mut is_close = false;
    for &(cluster, distance) in &contenders[1..] {
        let join_factor = state.join_factor(cluster, weight);
        is_close |= close(distance, cost / join_factor);
        if distance < cost / join_factor {
            (cheapest, cost) = (cluster, distance * join_factor);
        }
    }
    let saving = to_own * state.leave_factor(own, weight);
    Verdict { cheapest, saving, cost, is_close: is_close | close(saving, cost) }
}

struct Verdict {
    cheapest: usize,
    saving: f64,
    cost: f64,
    /// Whether exact distances might have decided otherwise.
    is_close: bool,
}

/// A cluster other than the runner-up is passed over unless it or the row's own cluster is live.
#[inline(always)]
pub fn is_eligible<R: Rows>(state: &State<R>, row: usize, cluster: usize) -> bool {
    let is_live = |cluster: usize| state.steps_before + (row as i64) < state.activity[cluster].live_until;
    (state.runners_up[row] as usize == cluster) | is_live(cluster) | is_live(state.partition.labels[row] as usize)
}
