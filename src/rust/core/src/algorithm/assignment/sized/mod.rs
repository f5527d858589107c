//! The cheapest labels under limits on the clusters' sizes (Bradley, Bennett and Demiriz 2000,
//! "Constrained k-means clustering").
//!
//! That is a transport problem with only k sinks, and its dual is a price for each cluster: labels are
//! optimal if every row takes the cluster whose loss plus price is least, only full clusters charge, and
//! only those at their minimum pay. A step starts from the prices of the one before, and trusts each to
//! move within some reach. Few rows can change sides within that reach, and only those enter the
//! [`Transport`] problem. If a price goes further, the step tries again with a longer reach.

mod pricing;
mod transport;

use self::pricing::{Pricing, Workspace};
use self::transport::{Choice, Transport};
use super::{Assignment, Changes, Step};
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::kernel::BATCH;
use crate::nearest::{self, screening_nanos, task_rows};
use crate::{Centres, Result, Runtime, buffer};

/// The first prices come from every fourth row, where that leaves a cluster this many.
const COARSE_STEP: usize = 4;
const COARSE_ROWS: usize = 4;

/// From this many rows on, those rows also foretell how the prices change at every later step.
const LONG: usize = 1 << 15;

/// Costs that differ by less than this share are tied, and a row then stays where it is.
const TIED: f64 = 1e-13;

/// How many rows every cluster must have, and may have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SizeLimits {
    pub min: usize,
    pub max: usize,
}

impl SizeLimits {
    pub fn equal(rows: usize, clusters: usize) -> Self {
        Self { min: rows / clusters, max: rows.div_ceil(clusters) }
    }

    pub fn allow(self, rows: usize, clusters: usize) -> bool {
        self.min.max(1).saturating_mul(clusters) <= rows && rows <= self.max.saturating_mul(clusters)
    }

    /// The limits for a sample of `part` of all rows. They allow it if these allow all rows.
    pub fn for_sample(self, part: usize, all: usize) -> Self {
        Self { min: self.min * part / all, max: (self.max.min(all) * part).div_ceil(all) }
    }
}

pub struct WithinLimits<R> {
    limits: SizeLimits,
    labels: Vec<u32>,
    prices: Vec<f64>,
    reach: Vec<f64>,
    /// Some of the rows, with a problem of their own.
    coarse: Option<Box<(R, Self)>>,
}

impl<R: Rows, F: Family<R>> Assignment<R, F> for WithinLimits<R> {
    fn step(&mut self, rows: &R, step: Step, runtime: &Runtime) -> Result<Changes> {
        let before = buffer::collect(self.labels.iter().copied())?;
        self.solve::<F>(rows, &step.centres, runtime)?;
        Ok(Changes::between(&before, &self.labels))
    }

    fn overrule(&mut self, _: u32, _: u32) {
        unreachable!("labels within limits leave no cluster empty and no row in doubt");
    }

    fn current(&self) -> &[u32] {
        &self.labels
    }

    fn finish(self: Box<Self>) -> Vec<u32> {
        self.labels
    }
}

impl<R: Rows> WithinLimits<R> {
    pub fn new(limits: SizeLimits) -> Self {
        let limits = SizeLimits { min: limits.min.max(1), ..limits };
        Self { limits, labels: Vec::new(), prices: Vec::new(), reach: Vec::new(), coarse: None }
    }

    fn solve<F: Family<R>>(&mut self, rows: &R, centres: &Centres, runtime: &Runtime) -> Result<()> {
        let index = F::Index::new(runtime.isa, rows, centres)?;
        if self.labels.is_empty() {
            self.begin::<F>(rows, centres, &index, runtime)?;
        } else if let Some((some, coarse)) = self.coarse.as_deref_mut() {
            let before = coarse.prices.clone();
            coarse.solve::<F>(some, centres, runtime)?;
            self.prices.iter_mut().zip(&coarse.prices).zip(before).for_each(|((price, new), old)| *price += new - old);
        }
        loop {
            let choices = self.list_choices::<F>(rows, &index, runtime)?;
            let beyond_reach = 4.0 * self.reach.iter().fold(0.0, |most, &reach| reach.max(most));
            let transport = Transport::new(&choices, &mut self.labels, &self.prices, self.limits)?;
            let (is_solved, mut changes) = transport.solve(beyond_reach, runtime)?;
            // Only differences of prices matter, so changes are counted from the middle one.
            let middle = *changes.clone().select_nth_unstable_by(centres.count() / 2, f64::total_cmp).1;
            changes.iter_mut().for_each(|change| *change -= middle);
            let free_price =
                changes.pop().expect("the last is the price of free room").clamp(-beyond_reach, beyond_reach);
            let is_trusted = changes.iter().zip(&self.reach).all(|(change, &reach)| change.abs() <= reach);
            // Prices that balance the rows within reach are mostly near the right ones, even if untrusted.
            let leeway = if is_solved { 10.0 } else { 1.0 };
            for ((price, reach), change) in self.prices.iter_mut().zip(&mut self.reach).zip(changes) {
                *price += change.clamp(-leeway * *reach, leeway * *reach) - free_price;
                *reach = match (is_solved && is_trusted, change.abs() > *reach || is_trusted) {
                    (true, _) => (2.5 * change.abs()).max(0.7 * *reach).max(f64::MIN_POSITIVE),
                    (false, true) => 2.0 * *reach,
                    (false, false) => *reach,
                };
            }
            if is_solved && is_trusted {
                return Ok(());
            }
        }
    }

    /// Sets first labels, prices and reaches. Any would do, and good ones save time.
    fn begin<F: Family<R>>(&mut self, rows: &R, centres: &Centres, index: &F::Index, runtime: &Runtime) -> Result<()> {
        self.labels = nearest::labels(rows, index, runtime)?;
        let some = buffer::collect((0..rows.count() as u32).step_by(COARSE_STEP))?;
        let cost = |&row: &u32| {
            rows.weight(row as usize) * F::loss(index.quick(rows, row as usize, self.labels[row as usize] as usize))
        };
        let typical = some.iter().map(cost).sum::<f64>() / some.len() as f64;
        let typical = if typical > 0.0 { typical } else { F::loss(index.unit().powi(-2)) };
        (self.prices, self.reach) = (vec![0.0; centres.count()], vec![typical; centres.count()]);
        if some.len() >= COARSE_ROWS * centres.count() {
            let mut coarse = Self::new(self.limits.for_sample(some.len(), rows.count()));
            let some = rows.select(&some, rows.weights().select(&some)?)?;
            coarse.solve::<F>(&some, centres, runtime)?;
            (self.prices, self.reach) = (coarse.prices.clone(), coarse.reach.iter().map(|reach| reach / 4.0).collect());
            self.coarse = (rows.count() >= LONG).then(|| Box::new((some, coarse)));
        }
        Ok(())
    }

    /// Gives every row the cluster that is cheapest at these prices. Returns the choices of the rows
    /// that have several within reach, row by row.
    fn list_choices<F: Family<R>>(&mut self, rows: &R, index: &F::Index, runtime: &Runtime) -> Result<Vec<Choice>> {
        let pricing = Pricing::<R, F> { rows, index, prices: &self.prices, reach: &self.reach };
        let nanos = 10 + screening_nanos(rows, index.count()) + index.count();
        let height = task_rows(rows.count(), nanos);
        let (tasks, space) = (self.labels.chunks_mut(height).enumerate(), || Workspace::new(index.count()));
        let parts = runtime.map_with(tasks, nanos * rows.count(), space, |space, (task, labels)| {
            let mut choices = Vec::new();
            for (labels, first) in labels.chunks_mut(BATCH).zip((task * height..).step_by(BATCH)) {
                pricing.choose(runtime.isa, first, labels, space, &mut choices);
            }
            Ok(choices)
        })?;
        let mut choices = buffer::with_capacity(parts.iter().map(Vec::len).sum())?;
        parts.into_iter().for_each(|part| choices.extend(part));
        Ok(choices)
    }
}
