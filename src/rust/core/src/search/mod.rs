//! Looks for a lower total than a converged fit has, by moving its misplaced centres.
//!
//! The search takes the same path whatever the effort, which only says where to stop. Every stop
//! is an optimum of the family's refiner that is lower than the one before, so more effort is never worse.

mod climb;
mod exact_1d;
mod move_costs;
mod relocate;
mod sized;
mod trial;
mod trimmed;

use self::climb::climb;
use self::move_costs::Split;
use crate::algorithm::assignment::Rule;
use crate::algorithm::hartigan_wong::{self, Stamina};
use crate::algorithm::lloyd;
use crate::data::Rows;
use crate::family::Family;
use crate::random::{Generator, generator};
use crate::sample::{Repeats, Sample};
use crate::simd::Isa;
use crate::solution::Solution;
use crate::{Centres, Error, Result, Runtime};

/// A total counts as better only if it is lower by this share.
const BETTER: f64 = 1e-10;

/// A gain on a sample below this share may be chance, and does not repay a run on all rows.
const CONVINCING: f64 = 0.005;

/// After a gain of this share, a sample no longer reflects what matters, and a new one is drawn.
const TRANSFORMING: f64 = 0.2;

const MANY_CENTRES: usize = 128;
const MANY_COLUMNS: usize = 96;

pub const TO_CONVERGENCE: u32 = i32::MAX as u32;

/// Lloyd's algorithm can cycle where centres do not minimise the loss.
const MOST_LLOYD_ITERATIONS: u32 = 1000;

/// Whether the search ends at the proven optimum, wherever it starts.
pub fn is_exact<R: Rows, F: Family<R>>(rows: &R, rule: Rule) -> bool {
    is_kmeans::<R, F>(rule) && rows.dim() == 1
}

/// Whether this is the problem that `kmeans()` solves.
pub fn is_kmeans<R: Rows, F: Family<R>>(rule: Rule) -> bool {
    F::IS_KMEANS && rule == Rule::Nearest
}

/// Whether there are many centres in many columns. Rows then lie almost as near to several other centres, so
/// that a centre is missed less than it seems. Sparse rows count as dense, so that both take one path.
fn is_codebook<R: Rows, F: Family<R>>(rows: &R, clusters: usize) -> bool {
    F::IS_KMEANS && clusters >= MANY_CENTRES && rows.dim() >= MANY_COLUMNS
}

/// A solution that is better than `start`, if the search finds one.
pub fn improve<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Solution,
    rule: Rule,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    let clusters = start.centres.count();
    if clusters == 1 || start.total == 0.0 || effort == 0.0 {
        return Ok(None);
    }
    if is_exact::<R, F>(rows, rule) {
        let labels = exact_1d::optimum(rows, start, runtime)?;
        let optimum = Solution::of_labels::<R, F>(rows, labels, None, clusters, runtime)?;
        return Ok(is_better(&optimum, start).then_some(optimum));
    }
    let generator = &mut generator(seed, 0);
    match rule {
        Rule::Nearest => {}
        Rule::Trimmed(_) => return trimmed::improve::<R, F>(rows, start, rule, effort, generator, runtime),
        Rule::Sized(_) | Rule::EqualSizes => {
            return sized::improve::<R, F>(rows, start, rule, effort, generator, runtime);
        }
    }
    if is_well_apart::<R, F>(start, runtime.isa) {
        // The first unit of effort would all but surely be wasted.
        return climb::<R, F>(rows, start, rule, effort - 1.0, generator, runtime);
    }
    if rows.count() <= if is_codebook::<R, F>(rows, clusters) { 8 } else { 2 } * Sample::size_for(clusters) {
        return climb::<R, F>(rows, start, rule, effort, generator, runtime);
    }
    // On long data, the first unit of effort goes to samples.
    let best = improve_by_samples::<R, F>(rows, start, generator, runtime)?;
    Ok(climb::<R, F>(rows, best.as_ref().unwrap_or(start), rule, effort - 1.0, generator, runtime)?.or(best))
}

/// Whether merging any two clusters would cost twice what any split could gain, which is at
/// most the whole loss of a cluster.
fn is_well_apart<R: Rows, F: Family<R>>(solution: &Solution, isa: Isa) -> bool {
    let most_gain = solution.within.iter().fold(0.0, |most, &within| within.max(most));
    let merger_cost = |a, b| F::merger_cost(isa, [solution.cluster(a), solution.cluster(b)]);
    (1..solution.within.len()).all(|a| (0..a).all(|b| merger_cost(a, b).is_some_and(|cost| cost > 2.0 * most_gain)))
}

fn improve_by_samples<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Solution,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    let mut best = None;
    loop {
        let current = best.as_ref().unwrap_or(start);
        let size = Sample::size_for(current.centres.count());
        let sample = Sample::draw::<R, F>(rows, current, size, Repeats::Merged, generator, runtime)?.copy(rows)?;
        let before = converge::<R, F>(&sample, &current.centres, Rule::Nearest, TO_CONVERGENCE, runtime)?;
        // A search on a small share of the rows costs next to nothing.
        let effort = if rows.count() >= 16 * size { 2.0 } else { 1.0 };
        let after = climb::<R, F>(&sample, &before, Rule::Nearest, effort, generator, runtime)?;
        let Some(after) = after.filter(|after| after.total < before.total * (1.0 - CONVINCING)) else {
            return Ok(best);
        };
        let found = converge::<R, F>(rows, &after.centres, Rule::Nearest, TO_CONVERGENCE, runtime)?;
        let is_transformed = found.total > 0.0 && found.total < current.total * (1.0 - TRANSFORMING);
        if is_better(&found, current) {
            best = Some(found);
        }
        if !is_transformed {
            return Ok(best);
        }
    }
}

/// A solution with one more cluster, and a total that is no higher. The rows must have more
/// distinct values than `solution` has clusters.
pub fn grow<R: Rows, F: Family<R>>(
    rows: &R,
    solution: &Solution,
    rule: Rule,
    limit: u32,
    runtime: &Runtime,
) -> Result<Solution> {
    let members = solution.partition().members()?;
    let splits = runtime.map(members.iter().enumerate(), Split::nanos(rows), |(cluster, members)| {
        let Split { gain, halves } =
            Split::new::<R, F>(rows, members, solution.within[cluster], cluster as u64, runtime)?;
        Ok(halves.map(|halves| (cluster, gain, halves)))
    })?;
    let distinct = solution.centres.count();
    let best = splits.into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
    let (cluster, _, halves) = best.ok_or(Error::TooFewRows { clusters: distinct + 1, distinct })?;
    let mut centres = solution.centres.try_clone()?;
    centres[cluster].copy_from_slice(&halves[0]);
    centres.push(&halves[1]);
    converge::<R, F>(rows, &centres, rule, limit, runtime)
}

fn is_better(found: &Solution, known: &Solution) -> bool {
    found.convergence.converged && found.total < known.total * (1.0 - BETTER)
}

/// The family's own refiner, for at most `limit` iterations.
pub fn converge<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Centres,
    rule: Rule,
    limit: u32,
    runtime: &Runtime,
) -> Result<Solution> {
    let refined = if is_kmeans::<R, F>(rule) {
        hartigan_wong::run(rows, start, (limit, Stamina::CarryOn), &mut |_| Ok(()), runtime)?
    } else {
        lloyd::run::<R, F>(rows, start, rule, limit.min(MOST_LLOYD_ITERATIONS), &mut |_| Ok(()), runtime)?
    };
    Solution::new::<R, F>(rows, refined, start.count(), runtime)
}

/// Refines about as far as that many iterations of Hartigan-Wong get, each with its quick stage.
fn refine_briefly<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Centres,
    rule: Rule,
    iterations: u32,
    runtime: &Runtime,
) -> Result<Solution> {
    converge::<R, F>(rows, start, rule, if is_kmeans::<R, F>(rule) { iterations } else { 4 * iterations }, runtime)
}
