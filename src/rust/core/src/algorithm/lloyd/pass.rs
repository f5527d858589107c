//! One assignment step over a block of rows. Each stage passes on only what it cannot settle:
//! the odometers, then a row's two nearest centres or the screen, then exact distances.

use super::assignment::Changes;
use crate::algorithm::odometers::{slack, Odometers, DUE};
use crate::data::{Rows, Targets};
use crate::kernel::margins::{Margins, Rest};
use crate::kernel::rivals::Rivals;
use crate::kernel::scan::set_bits;
use crate::kernel::{Isa, BATCH};
use crate::nearest::{batches, Finder, Podium};
use crate::sums::Move;
use crate::Result;

/// The state of the rows from `first` on.
pub(super) struct Block<'a> {
    pub first: usize,
    pub labels: &'a mut [u32],
    pub runners_up: &'a mut [u32],
    pub pair_leads: &'a mut [f32],
    pub rest_leads: &'a mut [f32],
}

/// A row's nearest centres, and its leads as they are now.
#[derive(Clone, Copy)]
struct Standing {
    nearest: u32,
    runner_up: u32,
    pair_lead: f32,
    rest_lead: f32,
}

pub(super) struct Workspace {
    isa: Isa,
    finder: Finder,
    rivals: Rivals,
    to_screen: Vec<u32>,
    to_compare: Vec<u32>,
}

impl Workspace {
    pub fn new(isa: Isa, centres: usize) -> Result<Self> {
        let finder = Finder::new(isa, centres)?;
        Ok(Self { isa, finder, rivals: Rivals::default(), to_screen: Vec::new(), to_compare: Vec::new() })
    }
}

pub(super) struct Pass<'a, R, T> {
    pub rows: &'a R,
    pub targets: &'a T,
    pub odometers: &'a Odometers,
    /// A lead that the uncertainty of two centres cannot overturn.
    pub clear_lead: f32,
    /// Whether the rows have labels yet.
    pub lists_moves: bool,
    /// Whether to ignore the stored leads.
    pub afresh: bool,
}

impl<R: Rows, T: Targets<R>> Pass<'_, R, T> {
    pub fn run(&self, mut block: Block, workspace: &mut Workspace) -> Changes {
        let Workspace { isa, finder, rivals, to_screen, to_compare } = workspace;
        if self.afresh {
            to_screen.clear();
            to_screen.extend(block.first as u32..(block.first + block.labels.len()) as u32);
        } else {
            let Odometers { high: odometers, fastest, .. } = self.odometers;
            let margins = Margins { own: block.labels, other: block.runners_up, stored: block.pair_leads, odometers };
            let rest = Rest { stored: block.rest_leads, fastest: fastest.high };
            margins.list_either_due(*isa, rest, block.first, to_compare, to_screen);
        }
        let mut changes = Changes { screened: to_screen.len() + to_compare.len(), ..Changes::default() };
        for batch in batches(self.rows, to_screen) {
            finder.screen(self.rows, self.targets, batch);
            self.adopt_ranking(&mut block, finder, batch, &mut changes);
        }
        for batch in batches(self.rows, to_compare) {
            rivals.choose(batch, block.first, block.labels, block.runners_up);
            self.targets.measure_rivals(self.rows, rivals);
            self.adopt_rivals(&mut block, rivals, &mut changes);
        }
        // In row order, the sums do not depend on which stage found a move.
        changes.moves.sort_by_key(|step| step.row);
        changes
    }

    fn adopt_ranking(&self, block: &mut Block, finder: &Finder, batch: &[u32], changes: &mut Changes) {
        let ranking = &finder.ranking;
        let standing = |lane: usize| Standing {
            nearest: ranking.nearest[lane],
            runner_up: ranking.runner_up[lane],
            pair_lead: ranking.runner_up_at_least[lane] - ranking.nearest_at_most[lane],
            rest_lead: ranking.rest_at_least[lane] - ranking.nearest_at_most[lane],
        };
        for lane in set_bits(self.record_clear(block, batch, changes, standing)) {
            let limit = ranking.nearest_at_most[lane] + self.clear_lead;
            let podium = finder.settle(self.rows, self.targets, batch[lane] as usize, lane, limit);
            let rest_lead = if limit < ranking.rest_at_least[lane] { standing(lane).rest_lead } else { DUE };
            self.decide(block, batch[lane], podium, rest_lead, changes);
        }
    }

    /// Settles rows whose other centres are still out of reach.
    fn adopt_rivals(&self, block: &mut Block, rivals: &Rivals, changes: &mut Changes) {
        let batch = &rivals.rows[..rivals.count];
        let mut rest_leads = [0.0; BATCH];
        for ((lead, &row), &own) in rest_leads.iter_mut().zip(batch).zip(&rivals.centres[0]) {
            let travel = self.odometers.high[own as usize] + self.odometers.fastest.high;
            *lead = block.rest_leads[row as usize - block.first] - travel;
        }
        let standing = |lane: usize| {
            let near = usize::from(rivals.distances[1][lane] < rivals.distances[0][lane]);
            Standing {
                nearest: rivals.centres[near][lane],
                runner_up: rivals.centres[1 - near][lane],
                pair_lead: slack(rivals.distances[near][lane], rivals.distances[1 - near][lane]),
                rest_lead: rest_leads[lane],
            }
        };
        for lane in set_bits(self.record_clear(block, batch, changes, standing)) {
            let (a, b) = (rivals.centres[0][lane], rivals.centres[1][lane]);
            let podium = Podium::among(self.rows, self.targets, batch[lane] as usize, [a.min(b), a.max(b)].into_iter());
            self.decide(block, batch[lane], podium, rest_leads[lane], changes);
        }
    }

    /// Records the rows whose lead is clear, and returns a bit for each of the others.
    #[inline(always)]
    fn record_clear(
        &self,
        block: &mut Block,
        batch: &[u32],
        changes: &mut Changes,
        standing: impl Fn(usize) -> Standing,
    ) -> u64 {
        // Whether a row moved cannot be predicted, so that is no branch.
        let (mut before, mut moved, mut unclear) = ([0; BATCH], 0, 0);
        for (lane, &row) in batch.iter().enumerate().take(BATCH) {
            let standing = standing(lane);
            if standing.pair_lead > self.clear_lead {
                before[lane] = self.record(block, row, standing);
                moved |= u64::from(before[lane] != standing.nearest) << lane;
            } else {
                unclear |= 1 << lane;
            }
        }
        if self.lists_moves {
            let step = |lane: usize| Move { row: batch[lane], from: before[lane], to: standing(lane).nearest };
            changes.moves.extend(set_bits(moved).map(step));
        }
        unclear
    }

    fn decide(&self, block: &mut Block, row: u32, podium: Podium, rest_lead: f32, changes: &mut Changes) {
        let Podium { nearest, runner_up, to_nearest, to_runner_up } = podium;
        let (near, far) = (to_nearest.sqrt() * self.targets.unit(), to_runner_up.sqrt() * self.targets.unit());
        let lead_at_least = far * (1.0 - 1e-12 - self.targets.quick_error()) - near;
        if self.clear_lead > 0.0 && lead_at_least <= f64::from(self.clear_lead) {
            changes.doubtful.push(row);
            return;
        }
        let from = self.record(
            block,
            row,
            Standing { nearest, runner_up, pair_lead: slack(near as f32, far as f32), rest_lead },
        );
        if from != nearest && self.lists_moves {
            changes.moves.push(Move { row, from, to: nearest });
        }
    }

    /// Stores a row's standing, and returns its former label.
    #[inline(always)]
    fn record(&self, block: &mut Block, row: u32, standing: Standing) -> u32 {
        let (at, Odometers { low, fastest, .. }) = (row as usize - block.first, self.odometers);
        let own = low[standing.nearest as usize];
        block.pair_leads[at] = standing.pair_lead + own + low[standing.runner_up as usize];
        block.rest_leads[at] = standing.rest_lead + own + fastest.low;
        block.runners_up[at] = standing.runner_up;
        std::mem::replace(&mut block.labels[at], standing.nearest)
    }
}
