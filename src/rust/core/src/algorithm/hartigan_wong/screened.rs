//! Filters the optimal pass with the screen, a batch of rows at a time.

use super::confirm::confirm;
use super::cost_bounds::CostBounds;
use super::optimal::{Contenders, Halt, OptimalFilter, is_eligible};
use super::state::State;
use crate::data::{CentreIndex, Rows};
use crate::kernel::{BATCH, Ranking, Scores};
use crate::nearest::{consecutive, screening_nanos, task_rows};
use crate::{Result, Runtime};

pub struct Screened {
    scores: Scores,
    ranking: Ranking,
    cost_bounds: CostBounds,
    between_checks: usize,
}

impl Screened {
    pub fn new<R: Rows>(state: &State<R>) -> Result<Self> {
        let (rows, clusters) = (state.partition.rows, state.activity.len());
        Ok(Self {
            scores: Scores::new(clusters)?,
            ranking: Ranking::default(),
            cost_bounds: CostBounds::new(clusters),
            between_checks: task_rows(rows.count(), screening_nanos(rows, clusters)),
        })
    }
}

impl<R: Rows> OptimalFilter<R> for Screened {
    fn begin_pass(&mut self, _: &mut State<R>) {
        self.cost_bounds.forget();
    }

    #[inline(always)]
    fn advance(&mut self, state: &mut State<R>, from: usize, runtime: &Runtime) -> Result<Halt> {
        let rows = state.partition.rows;
        let first = from / BATCH * BATCH;
        let end = rows.count().min(first + BATCH);
        if from == first {
            if first.is_multiple_of(self.between_checks) {
                runtime.check()?;
            }
            let batch = &consecutive(first)[..end - first];
            self.cost_bounds.prepare(state, batch);
            state.partition.means.score(rows, batch, &mut self.scores);
            self.ranking.rank_scaled(runtime.isa, &self.scores, &self.cost_bounds.factors);
        }
        let (labels, runners_up) = (&state.partition.labels[first..end], &mut state.runners_up[first..end]);
        let widening = self.cost_bounds.widening(&state.partition);
        let row = first + confirm(runtime.isa, &self.ranking, widening, labels, runners_up, from - first);
        Ok(Halt { row, is_in_doubt: row < end })
    }

    #[inline(always)]
    fn list_contenders(&self, state: &State<R>, row: usize, contenders: &mut Contenders) {
        let Self { scores, ranking, cost_bounds, .. } = self;
        let (partition, rows, lane) = (&state.partition, state.partition.rows, row % BATCH);
        let (own, runner_up) = (partition.labels[row] as usize, state.runners_up[row] as usize);
        let ranked = [ranking.nearest[lane] as usize, ranking.runner_up[lane] as usize];

        // Any eligible cluster sets a cost that the cheapest cannot exceed.
        let favourite = ranked[usize::from(ranked[0] == own)];
        let pilot = if favourite != own && is_eligible(state, row, favourite) { favourite } else { runner_up };
        let distance = partition.means.quick(rows, row, pilot);
        let cost = distance * state.join_factor(pilot, rows.weight(row));
        let limit = (cost.sqrt() * partition.means.unit()) as f32 / cost_bounds.shrink;
        contenders.push((pilot, distance));

        let mut consider = |j: usize| {
            let ruled_out = scores.rules_out(lane, j, cost_bounds.factors[j], limit + partition.strayed[j]);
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
    }

    #[inline(always)]
    fn note_transfer(&mut self, state: &State<R>, clusters: [usize; 2]) {
        for cluster in clusters {
            self.cost_bounds.note_change(cluster, state.partition.masses[cluster]);
        }
    }
}
