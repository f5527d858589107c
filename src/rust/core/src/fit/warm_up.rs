//! A start for mini-batches. They only ever nudge a centre, so misplaced ones must be moved before.

use crate::algorithm::assignment::Rule;
use crate::algorithm::mini_batch;
use crate::data::{Rows, distinct};
use crate::family::Family;
use crate::init::{Start, plus_plus};
use crate::random::generator;
use crate::sample::{Repeats, Sample};
use crate::search::{self, TO_CONVERGENCE};
use crate::solution::Solution;
use crate::{Centres, Result, Runtime};

/// How many of the costliest clusters are split on trial.
const SUSPECTS: usize = 8;

/// A cluster that loses this share of its loss by being split is likely to hold two groups.
const TELLING_GAIN: f64 = 0.3;

/// Whether a search is likely to gain more than a percent or two.
fn shows_misplaced_centres<R: Rows, F: Family<R>>(rows: &R, solution: &Solution, runtime: &Runtime) -> Result<bool> {
    let mut suspects: Vec<usize> = (0..solution.within.len()).collect();
    suspects.sort_by(|&a, &b| solution.within[b].total_cmp(&solution.within[a]));
    let members = solution.partition().members()?;
    for &cluster in suspects.iter().take(SUSPECTS) {
        let members = rows.select(&members[cluster], rows.weights().select(&members[cluster])?)?;
        if distinct::require(&members, 2).is_err() {
            continue;
        }
        let seeds = members.centres_at(&plus_plus::choose::<R, F>(&members, 2, 3, &mut generator(0, 0), runtime)?)?;
        let halves = search::converge::<R, F>(&members, &seeds, Rule::Nearest, 2, runtime)?;
        if halves.total < (1.0 - TELLING_GAIN) * solution.within[cluster] {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Seeds on a sample of the rows and, given any effort, fits and searches on that sample.
pub fn on_sample<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Start,
    clusters: usize,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Centres> {
    if !mini_batch::draws_batches(rows.count(), clusters) {
        return on_all_rows::<R, F>(rows, start.centres::<R, F>(rows, clusters, runtime)?, effort, seed, runtime);
    }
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

/// A sample of short data would be most of it, and a full search as slow as that of the default.
fn on_all_rows<R: Rows, F: Family<R>>(
    rows: &R,
    seeds: Centres,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Centres> {
    if effort == 0.0 || seeds.count() == 1 {
        return Ok(seeds);
    }
    let refined = mini_batch::run::<R, F>(rows, &seeds, 100, &mut |_| Ok(()), runtime)?;
    let fitted = Solution::new::<R, F>(rows, refined, seeds.count(), runtime)?;
    if !shows_misplaced_centres::<R, F>(rows, &fitted, runtime)? {
        return Ok(fitted.centres);
    }
    Ok(search::improve::<R, F>(rows, &fitted, Rule::Nearest, effort / 3.0, seed, runtime)?.unwrap_or(fitted).centres)
}
