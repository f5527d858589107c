//! Takes again, with exact distances, the steps of the optimal pass that a filter took by bounds.
//! It does nothing unless the crate is built with the feature `recheck`.

use std::ops::Range;

use super::state::State;
use crate::data::{CentreIndex, Rows};

pub struct Recheck {
    /// Each row's runner-up before the pass.
    runners_up: Vec<u32>,
}

impl Recheck {
    pub fn begin_pass<R: Rows>(state: &State<R>) -> Self {
        Self { runners_up: if cfg!(feature = "recheck") { state.runners_up.clone() } else { Vec::new() } }
    }

    /// No row may have moved since the filter passed over these.
    #[inline(always)]
    pub fn passed_over<R: Rows>(&self, state: &State<R>, rows: Range<usize>) {
        if cfg!(feature = "recheck") {
            rows.for_each(|row| self.step(state, row));
        }
    }

    fn step<R: Rows>(&self, state: &State<R>, row: usize) {
        let (partition, weight) = (&state.partition, state.partition.rows.weight(row));
        let (own, known) = (partition.labels[row] as usize, self.runners_up[row] as usize);
        let distance = |cluster: usize| partition.means.exact(partition.rows, row, cluster);
        let is_live = |cluster: usize| state.steps_before + (row as i64) < state.activity[cluster].live_until;
        let (mut cheapest, mut cost) = (known, distance(known) * state.join_factor(known, weight));
        if !partition.is_alone(own, weight) {
            for cluster in (0..state.activity.len()).filter(|&j| j != own && j != known && (is_live(j) || is_live(own)))
            {
                let (distance, join_factor) = (distance(cluster), state.join_factor(cluster, weight));
                if distance < cost / join_factor {
                    (cheapest, cost) = (cluster, distance * join_factor);
                }
            }
            assert!(cost >= distance(own) * state.leave_factor(own, weight), "row {row} would move");
        }
        assert_eq!(state.runners_up[row] as usize, cheapest, "the runner-up of row {row}");
    }
}
