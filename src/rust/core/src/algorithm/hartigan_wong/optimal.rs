//! The optimal pass: each row in turn finds the cluster that is cheapest to join.

use super::outlook::Outlook;
use super::state::{State, NEVER};
use crate::data::{Rows, Targets};
use crate::kernel::confirm::confirm;
use crate::kernel::{Ranking, Scores, BATCH};
use crate::nearest::{consecutive, screening_nanos, task_rows};
use crate::{Result, Runtime};

pub struct OptimalPass {
    scores: Scores,
    ranking: Ranking,
    outlook: Outlook,
    /// The clusters that may be cheapest for the current row, each with its squared distance.
    contenders: Vec<(usize, f64)>,
    between_checks: usize,
}

impl OptimalPass {
    pub fn new<R: Rows>(state: &State<R>) -> Result<Self> {
        let (rows, clusters) = (state.partition.rows, state.activity.len());
        Ok(Self {
            scores: Scores::new(clusters)?,
            ranking: Ranking::default(),
            outlook: Outlook::new(clusters),
            contenders: Vec::new(),
            between_checks: task_rows(rows.count(), screening_nanos(rows, clusters)),
        })
    }

    /// Returns whether the fit has converged, which may happen in mid-pass.
    pub fn run<R: Rows>(&mut self, state: &mut State<R>, runtime: &Runtime) -> Result<bool> {
        let rows = state.partition.rows;
        state.activity.iter_mut().for_each(|activity| activity.changed_at = NEVER);
        state.seeks_gain = true;
        self.outlook.forget();
        for first in (0..rows.count()).step_by(BATCH) {
            if first % self.between_checks == 0 {
                runtime.check()?;
            }
            let batch = &consecutive(first)[..BATCH.min(rows.count() - first)];
            self.outlook.prepare(state, batch);
            state.partition.means.score(rows, batch, &mut self.scores);
            self.ranking.rank_scaled(runtime.isa, &self.scores, &self.outlook.factors);
            let mut lane = 0;
            loop {
                // Confirming a row beyond the point of convergence only touches its runner-up.
                let (labels, runners_up) = (&state.partition.labels[first..], &mut state.runners_up[first..]);
                let (widening, size) = (self.outlook.widening(&state.partition), batch.len());
                lane = confirm(runtime.isa, &self.ranking, widening, &labels[..size], &mut runners_up[..size], lane);
                if state.steps_before + (first + lane) as i64 >= state.converges_at {
                    return Ok(true);
                }
                if lane == size {
                    break;
                }
                self.weigh(state, first + lane, lane);
                lane += 1;
            }
        }
        state.steps_before += rows.count() as i64;
        Ok(false)
    }

    /// Takes a row's step with `f64` distances.
    #[inline(always)]
    fn weigh<R: Rows>(&mut self, state: &mut State<R>, row: usize, lane: usize) {
        let rows = state.partition.rows;
        let own = state.partition.labels[row] as usize;
        if state.partition.is_alone(own, rows.weight(row)) {
            return;
        }
        self.list_contenders(state, row, lane);
        let means = &state.partition.means;
        let mut verdict = self.judge(state, row, means.quick(rows, row, own));
        if verdict.is_close {
            self.contenders.iter_mut().for_each(|(j, distance)| *distance = means.exact(rows, row, *j));
            verdict = self.judge(state, row, means.exact(rows, row, own));
        }
        let Verdict { cheapest, saving, cost, .. } = verdict;
        if cost < saving {
            let n = rows.count() as i64;
            let step = state.steps_before + row as i64;
            state.transfer(row, cheapest, [saving, cost], row as i64 - n, step + n);
            state.converges_at = step + 1 + n;
            for cluster in [own, cheapest] {
                self.outlook.note_change(cluster, state.partition.masses[cluster]);
            }
        } else {
            state.runners_up[row] = cheapest as u32;
        }
    }

    /// Lists the eligible clusters that the screen cannot rule out, in the order in which they are
    /// weighed: the runner-up, and then the others by index.
    #[inline(always)]
    fn list_contenders<R: Rows>(&mut self, state: &State<R>, row: usize, lane: usize) {
        let Self { scores, ranking, outlook, contenders, .. } = self;
        let (partition, rows) = (&state.partition, state.partition.rows);
        let (own, runner_up) = (partition.labels[row] as usize, state.runners_up[row] as usize);
        let ranked = [ranking.nearest[lane] as usize, ranking.runner_up[lane] as usize];

        // Any eligible cluster sets a cost that the cheapest cannot exceed.
        let favourite = ranked[usize::from(ranked[0] == own)];
        let pilot = if favourite != own && is_eligible(state, row, favourite) { favourite } else { runner_up };
        let distance = partition.means.quick(rows, row, pilot);
        let cost = distance * state.join_factor(pilot, rows.weight(row));
        let limit = (cost.sqrt() * partition.means.unit()) as f32 / outlook.shrink;
        contenders.clear();
        contenders.push((pilot, distance));

        let mut consider = |j: usize| {
            let ruled_out = scores.rules_out(lane, j, outlook.factors[j], limit + partition.strayed[j]);
            if !ruled_out && j != own && j != pilot && is_eligible(state, row, j) {
                contenders.push((j, partition.means.quick(rows, row, j)));
            }
        };
        if limit + partition.furthest < ranking.rest_at_least[lane] && ranked.contains(&own) && pilot == favourite {
            return;
        }
        if limit < ranking.rest_at_least[lane] {
            ranked.into_iter().for_each(&mut consider);
            if limit + partition.furthest >= ranking.rest_at_least[lane] {
                partition.adrift.iter().map(|&j| j as usize).filter(|j| !ranked.contains(j)).for_each(consider);
            }
        } else {
            (0..partition.masses.len()).for_each(consider);
        }
        contenders.sort_unstable_by_key(|&(j, _)| (j != runner_up, j));
    }

    #[inline(always)]
    fn judge<R: Rows>(&self, state: &State<R>, row: usize, to_own: f64) -> Verdict {
        let (own, weight) = (state.partition.labels[row] as usize, state.partition.rows.weight(row));
        let error = state.partition.means.quick_error();
        let close = |a: f64, b: f64| (a - b).abs() < error * a;
        let (mut cheapest, distance) = self.contenders[0];
        let mut cost = distance * state.join_factor(cheapest, weight);
        let mut is_close = false;
        for &(cluster, distance) in &self.contenders[1..] {
            let join_factor = state.join_factor(cluster, weight);
            is_close |= close(distance, cost / join_factor);
            if distance < cost / join_factor {
                (cheapest, cost) = (cluster, distance * join_factor);
            }
        }
        let saving = to_own * state.leave_factor(own, weight);
        Verdict { cheapest, saving, cost, is_close: is_close | close(saving, cost) }
    }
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
fn is_eligible<R: Rows>(state: &State<R>, row: usize, cluster: usize) -> bool {
    let is_live = |cluster: usize| state.steps_before + (row as i64) < state.activity[cluster].live_until;
    (state.runners_up[row] as usize == cluster) | is_live(cluster) | is_live(state.partition.labels[row] as usize)
}
