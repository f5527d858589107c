//! A start for mini-batches. They only ever nudge a centre, so misplaced ones must be moved before.

use crate::algorithm::mini_batch;
use crate::data::{distinct, Rows};
use crate::family::Euclidean;
use crate::init::{generator, Start};
use crate::search::{self, TO_CONVERGENCE};
use crate::{Centres, Result, Runtime};

/// Seeds on a sample of the rows and, given any effort, fits and searches on that sample.
pub fn on_sample<R: Rows>(
    rows: &R,
    start: &Start,
    clusters: usize,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Centres> {
    let sample = mini_batch::draw(rows, (100 * clusters).max(4000), &mut generator(seed, 1))?;
    let sample = if distinct::require(&sample, clusters).is_ok() { &sample } else { rows };
    // Rows that were drawn are numbered among all rows.
    let source = if matches!(start, Start::Rows(_)) { rows } else { sample };
    let seeds = start.centres::<R, Euclidean>(source, clusters, runtime)?;
    if effort == 0.0 || clusters == 1 {
        return Ok(seeds);
    }
    let fitted = search::converge(sample, &seeds, TO_CONVERGENCE, runtime)?;
    Ok(search::improve(sample, &fitted, effort, seed, runtime)?.unwrap_or(fitted).centres)
}
