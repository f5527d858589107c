//! Whether clusters come back when the rows are drawn again. Every refit runs the one driver on a part of the rows.

mod bootstrap;
mod overlaps;
mod prediction_strength;

pub(crate) use bootstrap::bootstrap;
pub use bootstrap::{Recovery, Stability};
pub(crate) use prediction_strength::prediction_strengths;

use crate::algorithm::assignment::Rule;
use crate::data::{Rows, distinct};
use crate::family::Family;
use crate::fit::{Fit, Sweep};
use crate::random::Generator;
use crate::{Result, Runtime, SizeLimits};

/// A copy of some rows, with a sweep that suits them.
struct Part<R> {
    rows: R,
    sweep: Sweep,
}

impl<R: Rows> Part<R> {
    /// `clusters` gets the most that the chosen rows can make, and says which numbers to fit.
    fn new(all: &R, chosen: &[u32], sweep: &Sweep, clusters: impl FnOnce(usize) -> Vec<usize>) -> Result<Self> {
        let rows = all.select(chosen, all.weights().select(chosen)?)?;
        let most = sweep.clusters.iter().copied().max().unwrap_or(1);
        let mut sweep =
            Sweep { clusters: clusters(distinct::count_up_to(&rows, 0..rows.count(), most)?), ..sweep.clone() };
        if let Rule::Sized(limits) = &mut sweep.method.rule {
            let SizeLimits { min, max } = limits.for_sample(rows.count(), all.count());
            let fewest = sweep.clusters.iter().copied().min().unwrap_or(1);
            *limits = SizeLimits { min, max: max.max(rows.count().div_ceil(fewest)) };
        }
        Ok(Self { rows, sweep })
    }

    fn fit<F: Family<R>>(&self, generator: &mut Generator, runtime: &Runtime) -> Result<Vec<Fit>> {
        self.sweep.run::<R, F>(&self.sweep.plans(&self.rows, generator, runtime)?, &self.rows, runtime)
    }
}
