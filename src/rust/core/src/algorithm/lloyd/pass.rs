//! One assignment step over a block of rows. Each stage passes on only what it cannot settle:
//! alarms, then odometers, then the screen, then `f64` distances.

use super::assignment::{Bound, Changes};
use crate::algorithm::odometers::{is_safe, slack, Odometers, DUE};
use crate::data::{Rows, Targets};
use crate::kernel::{scan, Isa, BATCH};
use crate::nearest::{Finder, Podium};
use crate::sums::Move;
use crate::Result;

/// How many rows ahead to prefetch.
const AHEAD: usize = 4;

/// The state of the rows from `first` on.
pub(super) struct Block<'a> {
    pub first: usize,
    pub labels: &'a mut [u32],
    pub bounds: &'a mut [Bound],
    pub alarms: &'a mut [f32],
}

pub(super) struct Workspace {
    isa: Isa,
    finder: Finder,
    to_screen: Vec<u32>,
    to_compare: Vec<u32>,
}

impl Workspace {
    pub fn new(isa: Isa, centres: usize) -> Result<Self> {
        Ok(Self { isa, finder: Finder::new(isa, centres)?, to_screen: Vec::new(), to_compare: Vec::new() })
    }
}

pub(super) struct Pass<'a, R, T> {
    rows: &'a R,
    targets: &'a T,
    odometers: &'a Odometers,
    /// A lead that the uncertainty of two centres cannot overturn.
    clear_lead: f32,
    is_first: bool,
    /// Whether to ignore the bounds.
    afresh: bool,
    /// Whether two `f64` distances cost much less than screening a row.
    compares_pairs: bool,
}

impl<'a, R: Rows, T: Targets<R>> Pass<'a, R, T> {
    pub fn new(
        rows: &'a R,
        targets: &'a T,
        odometers: &'a Odometers,
        allowance: f64,
        is_first: bool,
        afresh: bool,
    ) -> Self {
        let compares_pairs = targets.count() * (rows.width() + 6) > 16 * rows.width() + 800;
        Self { rows, targets, odometers, clear_lead: (2.01 * allowance) as f32, is_first, afresh, compares_pairs }
    }

    pub fn run(&self, mut block: Block, workspace: &mut Workspace) -> Changes {
        self.triage(&mut block, workspace);
        let Workspace { finder, to_screen, to_compare, .. } = workspace;
        let mut changes = Changes { screened: to_screen.len(), ..Changes::default() };
        for batch in to_screen.chunks(BATCH) {
            finder.screen(self.rows, self.targets, batch);
            self.adopt(&mut block, finder, batch, &mut changes);
        }
        for (position, &row) in to_compare.iter().enumerate() {
            to_compare.get(position + AHEAD).inspect(|&&later| self.rows.prefetch(later as usize));
            self.compare_pair(&mut block, row, &mut changes);
        }
        // In row order, the sums do not depend on which stage found a move.
        changes.moves.sort_by_key(|step| step.row);
        changes
    }

    /// Lists the rows that are due, and sets new alarms for those that only seemed so.
    fn triage(&self, block: &mut Block, workspace: &mut Workspace) {
        let Workspace { isa, to_screen, to_compare, .. } = workspace;
        to_compare.clear();
        if self.afresh {
            to_screen.clear();
            to_screen.extend(block.first as u32..(block.first + block.labels.len()) as u32);
            return;
        }
        let clock = self.odometers.clock();
        scan::not_above(*isa, block.alarms, clock.high, to_screen);
        to_compare.resize(to_screen.len(), 0);
        // No branch here depends on the row, as it could not be predicted.
        let (mut screens, mut comparisons) = (0, 0);
        for position in 0..to_screen.len() {
            let at = to_screen[position] as usize;
            let (pair, rest) = self.leads(block.bounds[at]);
            block.alarms[at] = lesser(pair, rest) + clock.low;
            let row = (block.first + at) as u32;
            (to_screen[screens], to_compare[comparisons]) = (row, row);
            screens += usize::from(!is_safe(rest) | (!is_safe(pair) & !self.compares_pairs));
            comparisons += usize::from(is_safe(rest) & !is_safe(pair) & self.compares_pairs);
        }
        to_screen.truncate(screens);
        to_compare.truncate(comparisons);
    }

    /// What is left of a row's leads over the runner-up and over the rest.
    #[inline(always)]
    fn leads(&self, bound: Bound) -> (f32, f32) {
        let readings = &self.odometers.readings;
        let own = readings[bound.nearest as usize].high;
        (bound.pair - own - readings[bound.runner_up as usize].high, bound.rest - own - self.odometers.fastest.high)
    }

    fn adopt(&self, block: &mut Block, finder: &Finder, batch: &[u32], changes: &mut Changes) {
        let ranking = &finder.ranking;
        let mut moves = [Move { row: 0, from: 0, to: 0 }; BATCH];
        let mut moved = 0;
        for (lane, &row) in batch.iter().enumerate().take(BATCH) {
            let at_most = ranking.nearest_at_most[lane];
            let (pair, rest) = (ranking.runner_up_at_least[lane] - at_most, ranking.rest_at_least[lane] - at_most);
            if pair > self.clear_lead {
                let lead = Bound { nearest: ranking.nearest[lane], runner_up: ranking.runner_up[lane], pair, rest };
                moves[moved] = self.record(block, row, lead);
                moved += usize::from(moves[moved].from != lead.nearest);
            } else {
                let limit = at_most + self.clear_lead;
                let podium = finder.settle(self.rows, self.targets, row as usize, lane, limit);
                self.decide(block, row, podium, if limit < ranking.rest_at_least[lane] { rest } else { DUE }, changes);
            }
        }
        if !self.is_first {
            changes.moves.extend_from_slice(&moves[..moved]);
        }
    }

    /// Settles a row whose other centres are still out of reach.
    #[inline(always)]
    fn compare_pair(&self, block: &mut Block, row: u32, changes: &mut Changes) {
        let bound = block.bounds[row as usize - block.first];
        let pair = [bound.nearest.min(bound.runner_up), bound.nearest.max(bound.runner_up)];
        let podium = Podium::among(self.rows, self.targets, row as usize, pair.into_iter());
        self.decide(block, row, podium, self.leads(bound).1, changes);
    }

    #[inline(always)]
    fn decide(&self, block: &mut Block, row: u32, podium: Podium, rest: f32, changes: &mut Changes) {
        let unit = self.targets.unit();
        let (near, far) = (podium.to_nearest * unit * unit, podium.to_runner_up * unit * unit);
        let pair = slack(near, far);
        let is_clear = pair > self.clear_lead
            || self.clear_lead == 0.0
            || far.sqrt() * (1.0 - 1e-12 - self.targets.quick_error()) - near.sqrt() > f64::from(self.clear_lead);
        if !is_clear {
            changes.doubtful.push(row);
            return;
        }
        let step = self.record(block, row, Bound { nearest: podium.nearest, runner_up: podium.runner_up, pair, rest });
        if step.from != step.to && !self.is_first {
            changes.moves.push(step);
        }
    }

    /// Stores a row's label with its leads as they are now.
    #[inline(always)]
    fn record(&self, block: &mut Block, row: u32, lead: Bound) -> Move {
        let at = row as usize - block.first;
        let readings = &self.odometers.readings;
        let own = readings[lead.nearest as usize].low;
        let pair = lead.pair + own + readings[lead.runner_up as usize].low;
        block.bounds[at] = Bound { pair, rest: lead.rest + own + self.odometers.fastest.low, ..lead };
        block.alarms[at] = lesser(lead.pair, lead.rest) + self.odometers.clock().low;
        Move { row, from: std::mem::replace(&mut block.labels[at], lead.nearest), to: lead.nearest }
    }
}

/// One instruction, where `f32::min` takes four.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b {
        a
    } else {
        b
    }
}
