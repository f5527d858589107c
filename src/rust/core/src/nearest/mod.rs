//! Exact nearest centres, by way of the screen.

mod surveyor;

use std::array;

pub use self::surveyor::Surveyor;
use crate::data::{CentreIndex, Rows};
use crate::kernel::quantised::Contender;
use crate::kernel::row::{exact_distance, quick_distance, quick_error};
use crate::kernel::{BATCH, Ranking, Scores};
use crate::simd::Isa;
use crate::{Centres, Result, Runtime, buffer};

/// A row's two nearest centres and its squared distances from them. A tie goes to the lower index.
#[derive(Debug, Clone, Copy)]
pub struct TwoNearest {
    pub nearest: u32,
    pub runner_up: u32,
    pub to_nearest: f64,
    pub to_runner_up: f64,
}

impl TwoNearest {
    /// `candidates` must ascend. The order is exact, though the distances may be quick ones.
    #[inline(always)]
    pub fn among<R, T: CentreIndex<R>>(
        rows: &R,
        index: &T,
        row: usize,
        candidates: impl Iterator<Item = u32> + Clone,
    ) -> Self {
        let (quick, exact) = (|centre| index.quick(rows, row, centre), |centre| index.exact(rows, row, centre));
        Self::by_either(candidates, quick, index.quick_error(), exact)
    }

    /// The same for a dense row and the contenders that the quantised screen has left it.
    pub fn among_contenders(isa: Isa, row: &[f64], centres: &Centres, contenders: &[Contender]) -> Self {
        let mut candidates: Vec<u32> = contenders.iter().map(|contender| contender.centre).collect();
        candidates.sort_unstable();
        let quick = |centre: usize| quick_distance(isa, row, &centres[centre]);
        let exact = |centre: usize| exact_distance(row, &centres[centre]);
        Self::by_either(candidates.iter().copied(), quick, quick_error(row.len()), exact)
    }

    /// The first two of `contenders` in their true order, as far as the screen was asked for it.
    #[inline(always)]
    pub fn in_order(isa: Isa, row: &[f64], centres: &Centres, contenders: &[Contender], is_certain: bool) -> [u32; 2] {
        if is_certain {
            return [contenders[0].centre, contenders[1.min(contenders.len() - 1)].centre];
        }
        let Self { nearest, runner_up, .. } = Self::among_contenders(isa, row, centres, contenders);
        [nearest, runner_up]
    }

    #[inline(always)]
    fn by_either(
        candidates: impl Iterator<Item = u32> + Clone,
        quick: impl Fn(usize) -> f64,
        quick_error: f64,
        exact: impl Fn(usize) -> f64,
    ) -> Self {
        let (two_nearest, to_third) = Self::by(candidates.clone(), quick);
        let widen = 1.0 + quick_error;
        if two_nearest.to_nearest * widen > two_nearest.to_runner_up || two_nearest.to_runner_up * widen > to_third {
            return Self::by(candidates, exact).0;
        }
        two_nearest
    }

    #[inline(always)]
    fn by(candidates: impl Iterator<Item = u32>, distance: impl Fn(usize) -> f64) -> (Self, f64) {
        let mut ranked = [(f64::INFINITY, 0); 2];
        let mut to_third = f64::INFINITY;
        for (position, centre) in candidates.enumerate() {
            let entry = (distance(centre as usize), centre);
            to_third = to_third.min(entry.0.max(ranked[1].0));
            if position == 0 || entry.0 < ranked[0].0 {
                ranked = [entry, ranked[0]];
            } else if position == 1 || entry.0 < ranked[1].0 {
                ranked[1] = entry;
            }
        }
        let [(to_nearest, nearest), (to_runner_up, runner_up)] = ranked;
        (Self { nearest, runner_up, to_nearest, to_runner_up }, to_third)
    }
}

/// One thread's working space for screening batches.
pub struct Finder {
    isa: Isa,
    pub scores: Scores,
    pub ranking: Ranking,
}

impl Finder {
    pub fn new(isa: Isa, centres: usize) -> Result<Self> {
        Ok(Self { isa, scores: Scores::new(centres)?, ranking: Ranking::default() })
    }

    pub fn screen<R>(&mut self, rows: &R, index: &impl CentreIndex<R>, batch: &[u32]) {
        index.score(rows, batch, &mut self.scores);
        self.ranking.rank(self.isa, &self.scores);
    }

    /// Screens the rows from `first` on, and writes what `pick` makes of each row and its lane.
    #[inline(always)]
    pub fn fill<R, U>(
        &mut self,
        rows: &R,
        index: &impl CentreIndex<R>,
        first: usize,
        out: &mut [U],
        pick: impl Fn(&Self, usize, usize) -> U,
    ) {
        for (out, first) in out.chunks_mut(BATCH).zip((first..).step_by(BATCH)) {
            self.screen(rows, index, &consecutive(first)[..out.len()]);
            out.iter_mut().zip(0..BATCH).for_each(|(out, lane)| *out = pick(self, first + lane, lane));
        }
    }

    /// The nearest centre, if the screen leaves no doubt.
    #[inline(always)]
    pub fn certain(&self, lane: usize) -> Option<u32> {
        let ranking = &self.ranking;
        (ranking.nearest_at_most[lane] < ranking.runner_up_at_least[lane]).then_some(ranking.nearest[lane])
    }

    #[inline(always)]
    pub fn nearest<R>(&self, rows: &R, index: &impl CentreIndex<R>, row: usize, lane: usize) -> u32 {
        let limit = self.ranking.nearest_at_most[lane];
        self.certain(lane).unwrap_or_else(|| self.settle(rows, index, row, lane, limit).nearest)
    }

    #[inline(always)]
    pub fn two_nearest<R>(&self, rows: &R, index: &impl CentreIndex<R>, row: usize, lane: usize) -> [u32; 2] {
        let limit = self.ranking.runner_up_at_most[lane];
        match self.certain(lane) {
            Some(nearest) if limit < self.ranking.rest_at_least[lane] => [nearest, self.ranking.runner_up[lane]],
            _ => {
                let two_nearest = self.settle(rows, index, row, lane, limit);
                [two_nearest.nearest, two_nearest.runner_up]
            }
        }
    }

    /// Ranks the centres that may be within `limit`.
    #[inline(never)]
    pub fn settle<R>(&self, rows: &R, index: &impl CentreIndex<R>, row: usize, lane: usize, limit: f32) -> TwoNearest {
        let (a, b) = (self.ranking.nearest[lane], self.ranking.runner_up[lane]);
        if limit < self.ranking.rest_at_least[lane] {
            TwoNearest::among(rows, index, row, [a.min(b), a.max(b)].into_iter())
        } else {
            TwoNearest::among(rows, index, row, self.scores.contenders(lane, limit))
        }
    }
}

/// A batch of rows that starts at `first`.
#[inline(always)]
pub fn consecutive(first: usize) -> [u32; BATCH] {
    array::from_fn(|lane| (first + lane) as u32)
}

/// Cuts scattered rows into batches, and has each fetched while the one before is worked on.
pub fn batches<'a>(rows: &'a impl Rows, listed: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    listed.chunks(BATCH).enumerate().map(move |(number, batch)| {
        listed.iter().skip((number + 1) * BATCH).take(BATCH).for_each(|&row| rows.prefetch(row as usize));
        batch
    })
}

/// Roughly how many nanoseconds it takes to screen one row.
pub fn screening_nanos(rows: &impl Rows, centres: usize) -> usize {
    nanos_per_row(rows.width(), centres)
}

pub fn nanos_per_row(width: usize, centres: usize) -> usize {
    3 + width / 4 + centres * (width + 6) / 100
}

/// How many rows to give a task: enough to repay it, and few enough to share and to interrupt.
pub fn task_rows(count: usize, nanos_per_row: usize) -> usize {
    let rows = count.div_ceil(16).max(20_000 / nanos_per_row).min(4_000_000 / nanos_per_row);
    rows.clamp(1, 1 << 14).next_multiple_of(BATCH)
}

/// What `pick` makes of each row, given a finder that has screened it, the row and its lane.
pub fn map_rows<R: Rows, U: bytemuck::Zeroable + Send>(
    rows: &R,
    index: &impl CentreIndex<R>,
    runtime: &Runtime,
    pick: impl Fn(&Finder, usize, usize) -> U + Sync,
) -> Result<Vec<U>> {
    let mut picks = buffer::zeroed(rows.count())?;
    let nanos = screening_nanos(rows, index.count());
    let height = task_rows(rows.count(), nanos);
    let finder = || Finder::new(runtime.isa, index.count());
    runtime.map_with(picks.chunks_mut(height).enumerate(), nanos * rows.count(), finder, |finder, (task, picks)| {
        finder.fill(rows, index, task * height, picks, &pick);
        Ok(())
    })?;
    Ok(picks)
}

/// Each row's nearest centre.
pub fn labels<R: Rows>(rows: &R, index: &impl CentreIndex<R>, runtime: &Runtime) -> Result<Vec<u32>> {
    let surveyed = surveyor::map_rows(rows, index, 1, runtime, |[nearest, _]| nearest)?;
    surveyed
        .map_or_else(|| map_rows(rows, index, runtime, |finder, row, lane| finder.nearest(rows, index, row, lane)), Ok)
}

/// Each row's nearest centre and runner-up.
pub fn pairs<R: Rows>(rows: &R, index: &impl CentreIndex<R>, runtime: &Runtime) -> Result<Vec<[u32; 2]>> {
    let surveyed = surveyor::map_rows(rows, index, 2, runtime, |pair| pair)?;
    surveyed.map_or_else(
        || map_rows(rows, index, runtime, |finder, row, lane| finder.two_nearest(rows, index, row, lane)),
        Ok,
    )
}

/// A value for each row, that takes about one distance to find.
pub fn map_each_row<U: bytemuck::Zeroable + Send>(
    rows: &impl Rows,
    runtime: &Runtime,
    value: impl Fn(usize) -> U + Sync,
) -> Result<Vec<U>> {
    let mut values = buffer::zeroed(rows.count())?;
    let nanos = 3 + rows.width() / 2;
    let height = task_rows(rows.count(), nanos);
    runtime.map(values.chunks_mut(height).enumerate(), nanos * rows.count(), |(task, values)| {
        values.iter_mut().zip(task * height..).for_each(|(out, row)| *out = value(row));
        Ok(())
    })?;
    Ok(values)
}
