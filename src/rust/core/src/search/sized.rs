//! The search under size limits.
//!
//! The limits tie distant clusters together, so a local trial costs about as much as a whole run and
//! finds less. The first unit of effort therefore goes to fresh starts.

use rand::RngExt;

use super::climb::climb;
use super::{CONVINCING, TO_CONVERGENCE, converge, is_better};
use crate::algorithm::assignment::Rule;
use crate::data::Rows;
use crate::family::Family;
use crate::random::{Generator, Sampler, generator};
use crate::sample::Sample;
use crate::solution::Solution;
use crate::{Result, Runtime};

const FRESH_STARTS: usize = 2;

pub fn improve<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Solution,
    rule: Rule,
    effort: f64,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    let clusters = start.centres.count();
    let size = 4 * Sample::size_for(clusters);
    let found = if rows.count() <= 2 * size {
        Some(best_fresh_start::<R, F>(rows, clusters, rule, generator.random(), runtime)?)
    } else {
        // Sizes count rows, so the sample is an even one.
        let chosen = Sampler::sample(generator, rows.count(), size)?;
        let sample = rows.select(&chosen, rows.weights().select(&chosen)?)?;
        let scaled =
            if let Rule::Sized(limits) = rule { Rule::Sized(limits.for_sample(size, rows.count())) } else { rule };
        let before = converge::<R, F>(&sample, &start.centres, scaled, TO_CONVERGENCE, runtime)?;
        let after = best_fresh_start::<R, F>(&sample, clusters, scaled, generator.random(), runtime)?;
        let is_convincing = after.total < before.total * (1.0 - CONVINCING);
        is_convincing.then(|| converge::<R, F>(rows, &after.centres, rule, TO_CONVERGENCE, runtime)).transpose()?
    };
    let best = found.filter(|found| is_better(found, start));
    Ok(climb::<R, F>(rows, best.as_ref().unwrap_or(start), rule, effort - 1.0, generator, runtime)?.or(best))
}

/// Random rows lie where sizes want the centres. Those of k-means++ lie far out, and take five times as long.
fn best_fresh_start<R: Rows, F: Family<R>>(
    rows: &R,
    clusters: usize,
    rule: Rule,
    seed: u64,
    runtime: &Runtime,
) -> Result<Solution> {
    let solutions = runtime.map(0..FRESH_STARTS, 1000 * rows.count(), |stream| {
        let seeds = Sampler::sample(&mut generator(seed, stream as u64), rows.count(), clusters)?;
        converge::<R, F>(rows, &rows.centres_at(&seeds)?, rule, TO_CONVERGENCE, runtime)
    })?;
    Ok(solutions.into_iter().min_by(|a, b| a.total.total_cmp(&b.total)).expect("there are starts"))
}
