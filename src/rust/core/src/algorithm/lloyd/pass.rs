//! One assignment step over a block of rows. Each stage passes on only what it cannot settle:
//! the odometers, then a row's two nearest centres or the screen, then exact distances.

use std::array;

use super::assignment::Changes;
use super::leads::Leads;
use crate::algorithm::odometers::{slack, Odometers, DUE};
use crate::data::{Rows, Targets};
use crate::kernel::margins::{Margins, Rest};
use crate::kernel::rivals::Rivals;
use crate::kernel::scan::{differences, set_bits};
use crate::kernel::BATCH;
use crate::nearest::{batches, Finder, Podium};
use crate::simd::Isa;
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

impl Block<'_> {
    /// Stores the leads of a batch, and returns its former labels.
    #[inline(always)]
    fn store(&mut self, batch: &[u32], leads: &Leads) -> [u32; BATCH] {
        // With one length for all, a row is checked once.
        let (count, mut before) = (self.labels.len(), [0; BATCH]);
        let (runners_up, pair, rest) =
            (&mut self.runners_up[..count], &mut self.pair_leads[..count], &mut self.rest_leads[..count]);
        for (&row, lane) in batch.iter().zip(0..BATCH) {
            let at = row as usize - self.first;
            before[lane] = std::mem::replace(&mut self.labels[at], leads.nearest[lane]);
            (runners_up[at], pair[at], rest[at]) = (leads.runner_up[lane], leads.pair[lane], leads.rest[lane]);
        }
        before
    }
}

pub(super) struct Workspace {
    finder: Finder,
    rivals: Rivals,
    to_screen: Vec<u32>,
    to_compare: Vec<u32>,
}

impl Workspace {
    pub fn new(isa: Isa, centres: usize) -> Result<Self> {
        let finder = Finder::new(isa, centres)?;
        Ok(Self { finder, rivals: Rivals::default(), to_screen: Vec::new(), to_compare: Vec::new() })
    }
}

pub(super) struct Pass<'a, R, T> {
    pub isa: Isa,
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
        let Workspace { finder, rivals, to_screen, to_compare } = workspace;
        if self.afresh {
            to_screen.clear();
            to_screen.extend(block.first as u32..(block.first + block.labels.len()) as u32);
        } else {
            let Odometers { high: odometers, fastest, .. } = self.odometers;
            let margins = Margins { own: block.labels, other: block.runners_up, stored: block.pair_leads, odometers };
            let rest = Rest { stored: block.rest_leads, fastest: fastest.high };
            margins.list_either_due(self.isa, rest, block.first, to_compare, to_screen);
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
        let lead_over = |others: &[f32; BATCH], lane: usize| others[lane] - ranking.nearest_at_most[lane];
        let mut leads = Leads {
            nearest: ranking.nearest,
            runner_up: ranking.runner_up,
            pair: array::from_fn(|lane| lead_over(&ranking.runner_up_at_least, lane)),
            rest: array::from_fn(|lane| lead_over(&ranking.rest_at_least, lane)),
        };
        for lane in set_bits(self.record_clear(block, batch, &mut leads, changes)) {
            let limit = ranking.nearest_at_most[lane] + self.clear_lead;
            let podium = finder.settle(self.rows, self.targets, batch[lane] as usize, lane, limit);
            let rest = &ranking.rest_at_least;
            let rest_lead = if limit < rest[lane] { lead_over(rest, lane) } else { DUE };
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
        let Rivals { centres: [own, other], distances: [to_own, to_other], .. } = rivals;
        let mut leads = Leads { nearest: *own, runner_up: *other, pair: [0.0; BATCH], rest: rest_leads };
        for lane in 0..BATCH {
            let swaps = to_other[lane] < to_own[lane];
            let (near, far) = if swaps { (to_other[lane], to_own[lane]) } else { (to_own[lane], to_other[lane]) };
            leads.pair[lane] = slack(near, far);
            leads.nearest[lane] = if swaps { other[lane] } else { own[lane] };
            leads.runner_up[lane] = if swaps { own[lane] } else { other[lane] };
        }
        for lane in set_bits(self.record_clear(block, batch, &mut leads, changes)) {
            let (a, b) = (own[lane], other[lane]);
            let podium = Podium::among(self.rows, self.targets, batch[lane] as usize, [a.min(b), a.max(b)].into_iter());
            self.decide(block, batch[lane], podium, rest_leads[lane], changes);
        }
    }

    /// Records the rows whose lead is clear, and returns a bit for each of the others.
    fn record_clear(&self, block: &mut Block, batch: &[u32], leads: &mut Leads, changes: &mut Changes) -> u64 {
        let Odometers { low, fastest, .. } = self.odometers;
        let unclear = leads.book(self.isa, batch.len(), low, fastest.low, self.clear_lead);
        let before = block.store(batch, leads);
        set_bits(unclear).for_each(|lane| block.labels[batch[lane] as usize - block.first] = before[lane]);
        if self.lists_moves {
            let moved = differences(self.isa, &before, &leads.nearest) & !unclear & u64::MAX >> (BATCH - batch.len());
            let step = |lane: usize| Move { row: batch[lane], from: before[lane], to: leads.nearest[lane] };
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
        let (at, Odometers { low, fastest, .. }) = (row as usize - block.first, self.odometers);
        block.pair_leads[at] = slack(near as f32, far as f32) + low[nearest as usize] + low[runner_up as usize];
        block.rest_leads[at] = rest_lead + low[nearest as usize] + fastest.low;
        block.runners_up[at] = runner_up;
        let from = std::mem::replace(&mut block.labels[at], nearest);
        if from != nearest && self.lists_moves {
            changes.moves.push(Move { row, from, to: nearest });
        }
    }
}
