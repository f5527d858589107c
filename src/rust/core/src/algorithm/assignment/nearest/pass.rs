//! One assignment step over a block of rows. Each stage passes on only what it cannot settle:
//! the cumulative drifts, then a row's two nearest centres or the screen, then exact distances.

use std::array;

use super::batch_margins::BatchMargins;
use crate::Result;
use crate::algorithm::assignment::Changes;
use crate::algorithm::drift::{CumulativeDrift, DUE, margin_between, margin_left};
use crate::data::{CentreIndex, Rows};
use crate::kernel::BATCH;
use crate::kernel::margins::{Margins, Rest};
use crate::kernel::pair_distances::PairDistances;
use crate::kernel::scan::{differences, set_bits};
use crate::nearest::{Finder, TwoNearest, batches};
use crate::simd::Isa;
use crate::sums::Move;

/// The state of the rows from `first` on.
pub(super) struct Block<'a> {
    pub first: usize,
    pub labels: &'a mut [u32],
    pub runners_up: &'a mut [u32],
    pub pair_margins: &'a mut [f32],
    pub rest_margins: &'a mut [f32],
}

impl Block<'_> {
    /// Stores the margins of a batch, and returns its former labels.
    #[inline(always)]
    fn store(&mut self, batch: &[u32], margins: &BatchMargins) -> [u32; BATCH] {
        // With one length for all, a row is checked once.
        let (count, mut before) = (self.labels.len(), [0; BATCH]);
        let (runners_up, pair, rest) =
            (&mut self.runners_up[..count], &mut self.pair_margins[..count], &mut self.rest_margins[..count]);
        for (&row, lane) in batch.iter().zip(0..BATCH) {
            let at = row as usize - self.first;
            before[lane] = std::mem::replace(&mut self.labels[at], margins.nearest[lane]);
            (runners_up[at], pair[at], rest[at]) = (margins.runner_up[lane], margins.pair[lane], margins.rest[lane]);
        }
        before
    }
}

pub(super) struct Workspace {
    finder: Finder,
    pairs: PairDistances,
    to_screen: Vec<u32>,
    to_compare: Vec<u32>,
}

impl Workspace {
    pub fn new(isa: Isa, centres: usize) -> Result<Self> {
        let finder = Finder::new(isa, centres)?;
        Ok(Self { finder, pairs: PairDistances::default(), to_screen: Vec::new(), to_compare: Vec::new() })
    }
}

pub(super) struct Pass<'a, R, T> {
    pub isa: Isa,
    pub rows: &'a R,
    pub index: &'a T,
    pub cumulative: &'a CumulativeDrift,
    /// A margin that the uncertainty of two centres cannot overturn.
    pub clear_margin: f32,
    /// Whether the rows have labels yet.
    pub lists_moves: bool,
    /// Whether to ignore the stored margins.
    pub afresh: bool,
}

impl<R: Rows, T: CentreIndex<R>> Pass<'_, R, T> {
    pub fn run(&self, mut block: Block, workspace: &mut Workspace) -> Changes {
        let Workspace { finder, pairs, to_screen, to_compare } = workspace;
        if self.afresh {
            to_screen.clear();
            to_screen.extend(block.first as u32..(block.first + block.labels.len()) as u32);
        } else {
            let CumulativeDrift { high: cumulative, fastest, .. } = self.cumulative;
            let margins =
                Margins { own: block.labels, other: block.runners_up, stored: block.pair_margins, cumulative };
            let rest = Rest { stored: block.rest_margins, fastest: fastest.high };
            margins.list_either_due(self.isa, rest, block.first, to_compare, to_screen);
        }
        let mut changes = Changes { screened: to_screen.len() + to_compare.len(), ..Changes::default() };
        for batch in batches(self.rows, to_screen) {
            finder.screen(self.rows, self.index, batch);
            self.adopt_ranking(&mut block, finder, batch, &mut changes);
        }
        for batch in batches(self.rows, to_compare) {
            pairs.choose(batch, block.first, block.labels, block.runners_up);
            self.index.measure_pairs(self.rows, pairs);
            self.adopt_pairs(&mut block, pairs, &mut changes);
        }
        // In row order, the sums do not depend on which stage found a move.
        changes.moves.sort_by_key(|step| step.row);
        if cfg!(feature = "recheck") {
            let decided = (0..block.labels.len()).filter(|at| !changes.doubtful.contains(&((block.first + at) as u32)));
            decided.for_each(|at| self.recheck(&block, at));
        }
        changes
    }

    /// Holds a row's label, and what is left of its margins, to the exact distances.
    fn recheck(&self, block: &Block, at: usize) {
        let (row, own, other) = (block.first + at, block.labels[at] as usize, block.runners_up[at] as usize);
        let CumulativeDrift { high, fastest, .. } = self.cumulative;
        let left = |stored: f32, travel: f32| f64::from(stored) - f64::from(high[own]) - f64::from(travel);
        let (pair, rest) = (left(block.pair_margins[at], high[other]), left(block.rest_margins[at], fastest.high));
        let to_own = self.index.exact(self.rows, row, own);
        for centre in (0..self.index.count()).filter(|&centre| centre != own) {
            let distance = self.index.exact(self.rows, row, centre);
            assert!((to_own, own) < (distance, centre), "row {row} is nearer to centre {centre}");
            let claimed = if centre == other && rest > 0.0 { pair } else { rest };
            let is_overstated = claimed > (distance.sqrt() - to_own.sqrt()) * self.index.unit();
            assert!(!is_overstated, "row {row} has less of a margin over centre {centre}");
        }
    }

    fn adopt_ranking(&self, block: &mut Block, finder: &Finder, batch: &[u32], changes: &mut Changes) {
        let ranking = &finder.ranking;
        let margin_over = |others: &[f32; BATCH], lane: usize| others[lane] - ranking.nearest_at_most[lane];
        let mut margins = BatchMargins {
            nearest: ranking.nearest,
            runner_up: ranking.runner_up,
            pair: array::from_fn(|lane| margin_over(&ranking.runner_up_at_least, lane)),
            rest: array::from_fn(|lane| margin_over(&ranking.rest_at_least, lane)),
        };
        for lane in set_bits(self.record_clear(block, batch, &mut margins, changes)) {
            let limit = ranking.nearest_at_most[lane] + self.clear_margin;
            let two_nearest = finder.settle(self.rows, self.index, batch[lane] as usize, lane, limit);
            let rest = &ranking.rest_at_least;
            let rest_margin = if limit < rest[lane] { margin_over(rest, lane) } else { DUE };
            self.decide(block, batch[lane], two_nearest, rest_margin, changes);
        }
    }

    /// Settles rows whose other centres are still out of reach.
    fn adopt_pairs(&self, block: &mut Block, pairs: &PairDistances, changes: &mut Changes) {
        let batch = &pairs.rows[..pairs.count];
        let mut rest_margins = [0.0; BATCH];
        for ((margin, &row), &own) in rest_margins.iter_mut().zip(batch).zip(&pairs.centres[0]) {
            let travel = self.cumulative.high[own as usize] + self.cumulative.fastest.high;
            *margin = margin_left(block.rest_margins[row as usize - block.first], travel);
        }
        let PairDistances { centres: [own, other], distances: [to_own, to_other], .. } = pairs;
        let mut margins = BatchMargins { nearest: *own, runner_up: *other, pair: [0.0; BATCH], rest: rest_margins };
        for lane in 0..BATCH {
            let swaps = to_other[lane] < to_own[lane];
            let (near, far) = if swaps { (to_other[lane], to_own[lane]) } else { (to_own[lane], to_other[lane]) };
            margins.pair[lane] = margin_between(near, far);
            margins.nearest[lane] = if swaps { other[lane] } else { own[lane] };
            margins.runner_up[lane] = if swaps { own[lane] } else { other[lane] };
        }
        for lane in set_bits(self.record_clear(block, batch, &mut margins, changes)) {
            let (a, b) = (own[lane], other[lane]);
            let two_nearest =
                TwoNearest::among(self.rows, self.index, batch[lane] as usize, [a.min(b), a.max(b)].into_iter());
            self.decide(block, batch[lane], two_nearest, rest_margins[lane], changes);
        }
    }

    /// Records the rows whose margin is clear, and returns a bit for each of the others.
    fn record_clear(&self, block: &mut Block, batch: &[u32], margins: &mut BatchMargins, changes: &mut Changes) -> u64 {
        let CumulativeDrift { low, fastest, .. } = self.cumulative;
        let unclear = margins.book(self.isa, batch.len(), low, fastest.low, self.clear_margin);
        let before = block.store(batch, margins);
        set_bits(unclear).for_each(|lane| block.labels[batch[lane] as usize - block.first] = before[lane]);
        if self.lists_moves {
            let moved = differences(self.isa, &before, &margins.nearest) & !unclear & u64::MAX >> (BATCH - batch.len());
            let step = |lane: usize| Move { row: batch[lane], from: before[lane], to: margins.nearest[lane] };
            changes.moves.extend(set_bits(moved).map(step));
        }
        unclear
    }

    fn decide(&self, block: &mut Block, row: u32, two_nearest: TwoNearest, rest_margin: f32, changes: &mut Changes) {
        let TwoNearest { nearest, runner_up, to_nearest, to_runner_up } = two_nearest;
        let (near, far) = (to_nearest.sqrt() * self.index.unit(), to_runner_up.sqrt() * self.index.unit());
        let margin_at_least = far * (1.0 - 1e-12 - self.index.quick_error()) - near;
        if self.clear_margin > 0.0 && margin_at_least <= f64::from(self.clear_margin) {
            changes.doubtful.push(row);
            return;
        }
        let (at, CumulativeDrift { low, fastest, .. }) = (row as usize - block.first, self.cumulative);
        block.pair_margins[at] =
            margin_between(near as f32, far as f32) + low[nearest as usize] + low[runner_up as usize];
        block.rest_margins[at] = rest_margin + low[nearest as usize] + fastest.low;
        block.runners_up[at] = runner_up;
        let from = std::mem::replace(&mut block.labels[at], nearest);
        if from != nearest && self.lists_moves {
            changes.moves.push(Move { row, from, to: nearest });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Dense, Table, Weights};
    use crate::{Centres, Runtime};

    #[test]
    fn a_margin_that_is_stored_again_and_again_never_grows() {
        let runtime = Runtime::default();
        let rows = Dense::load(&Table::of_matrix(&[0.0, 1.0], 2), Weights::EQUAL, &runtime).unwrap();
        // The first row lies midway between two centres, so it is compared with both at every step.
        let centres = Centres::new(vec![-0.25, 0.25, 1.0], 1);
        let (isa, index) = (runtime.isa, &<Dense as Rows>::Means::new(runtime.isa, &rows, &centres).unwrap());
        let mut workspace = Workspace::new(isa, 3).unwrap();
        // Each of two drifts of 0.6 units in the last place is rounded up, and their sum down.
        let mut cumulative = CumulativeDrift::new(3);
        cumulative.advance([0.3 * f64::from(f32::EPSILON) * index.unit(); 3].into_iter(), 0.0);
        let (labels, runners_up, pair_margins, rest_margins) = (&mut [0], &mut [0], &mut [0.0], &mut [0.0]);
        for step in 0..200 {
            let afresh = step == 0;
            let pass =
                Pass { isa, rows: &rows, index, cumulative: &cumulative, clear_margin: 0.0, lists_moves: true, afresh };
            pass.run(Block { first: 0, labels, runners_up, pair_margins, rest_margins }, &mut workspace);
            pass.recheck(&Block { first: 0, labels, runners_up, pair_margins, rest_margins }, 0);
        }
    }
}
