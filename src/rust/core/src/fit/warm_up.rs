//! A start for mini-batches. They only ever nudge a centre, so misplaced ones must be moved before.

use crate::algorithm::assignment::Rule;
use crate::data::{distinct, Rows};
use crate::family::Family;
use crate::init::Start;
use crate::random::generator;
use crate::sample::{Repeats, Sample};
use crate::search::{self, TO_CONVERGENCE};
use crate::solution::Solution;
use crate::{Centres, Result, Runtime};

/// Seeds on a sample of the rows and, given any effort, fits and searches on that sample.
pub fn on_sample<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Start,
    clusters: usize,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Centres> {
    let whole = Solution::of_all::<R, F>(rows, runtime)?;
    let (size, generator) = (2 * Sample::size_for(clusters), &mut generator(seed, 1));
    let sample = Sample::draw::<R, F>(rows, &whole, size, Repeats::Merged, generator, runtime)?.copy(rows)?;
    let sample = if distinct::require(&sample, clusters).is_ok() { &sample } else { rows };
    // Rows that were drawn are numbered among all rows.
    let source = if matches!(start, Start::Rows(_)) { rows } else { sample };
    let seeds = start.centres::<R, F>(source, clusters, runtime)?;
    if effort == 0.0 || clusters == 1 {
        return Ok(seeds);
    }
    let fitted = search::converge::<R, F>(sample, &seeds, Rule::Nearest, TO_CONVERGENCE, runtime)?;
    Ok(search::improve::<R, F>(sample, &fitted, Rule::Nearest, effort, seed, runtime)?.unwrap_or(fitted).centres)
}
