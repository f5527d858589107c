//! Looks for a lower sum of squares than a converged fit has, by moving its misplaced centres.
//!
//! The search takes the same path whatever the effort, which only says where to stop. Every stop
//! is a Hartigan-Wong optimum that is lower than the one before, so more effort is never worse.

mod climb;
mod exact_1d;
mod move_costs;
mod relocate;
mod trial;

use self::climb::climb;
use self::move_costs::Split;
use crate::algorithm::hartigan_wong;
use crate::data::Rows;
use crate::random::{generator, Generator};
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

pub const TO_CONVERGENCE: u32 = i32::MAX as u32;

/// A solution that is better than `start`, if the search finds one.
pub fn improve<R: Rows>(
    rows: &R,
    start: &Solution,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    let clusters = start.centres.count();
    if clusters == 1 || start.total == 0.0 || effort == 0.0 {
        return Ok(None);
    }
    if rows.dim() == 1 {
        let labels = exact_1d::optimum(rows, clusters, start.total, runtime)?;
        let optimum = Solution::of_labels(rows, labels, None, clusters, runtime)?;
        return Ok(is_better(&optimum, start).then_some(optimum));
    }
    let generator = &mut generator(seed, 0);
    if is_well_apart(start, runtime.isa) {
        // The first unit of effort would all but surely be wasted.
        return climb(rows, start, effort - 1.0, generator, runtime);
    }
    if rows.count() <= 2 * Sample::size_for(clusters) {
        return climb(rows, start, effort, generator, runtime);
    }
    // On long data, the first unit of effort goes to samples.
    let best = improve_by_samples(rows, start, generator, runtime)?;
    Ok(climb(rows, best.as_ref().unwrap_or(start), effort - 1.0, generator, runtime)?.or(best))
}

/// Whether merging any two clusters would cost twice what any split could gain, which is at
/// most the whole sum of squares of a cluster.
fn is_well_apart(solution: &Solution, isa: Isa) -> bool {
    let most_gain = solution.within.iter().fold(0.0, |most, &within| within.max(most));
    (1..solution.within.len()).all(|a| (0..a).all(|b| solution.merger_cost(a, b, isa) > 2.0 * most_gain))
}

fn improve_by_samples<R: Rows>(
    rows: &R,
    start: &Solution,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    let mut best = None;
    loop {
        let current = best.as_ref().unwrap_or(start);
        let size = Sample::size_for(current.centres.count());
        let sample = Sample::draw(rows, current, size, Repeats::Merged, generator, runtime)?.copy(rows)?;
        let before = converge(&sample, &current.centres, TO_CONVERGENCE, runtime)?;
        let after = climb(&sample, &before, 1.0, generator, runtime)?;
        let Some(after) = after.filter(|after| after.total < before.total * (1.0 - CONVINCING)) else {
            return Ok(best);
        };
        let found = converge(rows, &after.centres, TO_CONVERGENCE, runtime)?;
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
pub fn grow<R: Rows>(rows: &R, solution: &Solution, limit: u32, runtime: &Runtime) -> Result<Solution> {
    let members = move_costs::members(solution)?;
    let splits = runtime.map(members.iter().enumerate(), Split::nanos(rows), |(cluster, members)| {
        let Split { gain, halves } = Split::new(rows, members, solution.within[cluster], cluster as u64, runtime)?;
        Ok(halves.map(|halves| (cluster, gain, halves)))
    })?;
    let distinct = solution.centres.count();
    let best = splits.into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
    let (cluster, _, halves) = best.ok_or(Error::TooFewRows { clusters: distinct + 1, distinct })?;
    let mut centres = solution.centres.try_clone()?;
    centres[cluster].copy_from_slice(&halves[0]);
    centres.push(&halves[1]);
    converge(rows, &centres, limit, runtime)
}

fn is_better(found: &Solution, known: &Solution) -> bool {
    found.total < known.total * (1.0 - BETTER)
}

/// Hartigan-Wong, for at most `limit` iterations.
pub fn converge<R: Rows>(rows: &R, start: &Centres, limit: u32, runtime: &Runtime) -> Result<Solution> {
    let refined = hartigan_wong::run(rows, start, limit, &mut |_| Ok(()), runtime)?;
    Solution::new(rows, refined, start.count(), runtime)
}
