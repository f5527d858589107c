//! Merges neighbouring values into blocks, and proves of most blocks that no optimal cut falls in them.
//!
//! Give each block whole to the optimal centre that is nearest to its mean. A block of mass m and
//! width h, whose values had centres up to s apart, then costs at most s m h / 2 more. These spans
//! add up to no more than the range of the data. So the optimum has a twin that cuts only between
//! blocks, at an end of each block that it cut, and costs at most range * max(m h) / 2 more.

use std::ops::Range;

use super::costs::{Costs, Point};
use super::{best_runs, penalised};
use crate::{Result, Runtime, buffer};

/// Fewer values than this are solved as they are.
const FEWEST: usize = 2048;

/// The twin may cost this many times the total over the number of values more. That balances the
/// number of blocks against the values in those that stay open.
const SLACK: f64 = 4.0;

/// Covers the rounding of the blocks' means and of the totals, as a share of the total.
const ROUNDING: f64 = 1e-6;

/// Runs of `points`, such that an optimal clustering divides none.
pub(super) fn undivided(
    points: &[Point],
    clusters: usize,
    known_total: f64,
    runtime: &Runtime,
) -> Result<Vec<Range<usize>>> {
    let singly = |run: Range<usize>| run.map(|at| at..at + 1);
    let slack = SLACK * known_total / points.len() as f64;
    let blocks = if points.len() < FEWEST { Vec::new() } else { blocks(points, slack)? };
    if blocks.len() <= clusters || blocks.len() > points.len() / 2 {
        return buffer::collect(singly(0..points.len()));
    }
    let means = merged(points, &blocks)?;
    let mirrored = Costs::new(&buffer::collect(means.iter().rev().map(|&(x, weight)| (-x, weight)))?, runtime)?;
    let costs = Costs::new(&means, runtime)?;
    // At any price for a run, the twin's cuts all lie on a way through that costs no more than this.
    let (best, price) = best_runs(&costs, clusters, known_total, runtime)?;
    let limit = (best.total + price * clusters as f64) * (1.0 + ROUNDING) + slack;
    let totals = runtime.map([&costs, &mirrored].into_iter(), 60 * blocks.len(), |costs| {
        Ok(penalised::cheapest(costs, price, runtime)?.totals)
    })?;
    let may_cut = |edge: usize| totals[0][edge] + totals[1][blocks.len() - edge] <= limit;
    let is_open = |block: usize| may_cut(block) || may_cut(block + 1);
    let count = (0..blocks.len()).map(|block| if is_open(block) { blocks[block].len() } else { 1 }).sum();
    let mut runs = buffer::with_capacity(count)?;
    for (block, run) in blocks.iter().cloned().enumerate() {
        if is_open(block) {
            runs.extend(singly(run));
        } else {
            runs.push(run);
        }
    }
    Ok(runs)
}

/// The longest runs that keep the twin's extra cost within `slack`.
fn blocks(points: &[Point], slack: f64) -> Result<Vec<Range<usize>>> {
    let most = 2.0 * slack / (points[points.len() - 1].0 - points[0].0);
    let (mut blocks, mut start, mut mass) = (buffer::with_capacity(points.len())?, 0, 0.0);
    for (at, &(x, weight)) in points.iter().enumerate() {
        mass += weight;
        if mass * (x - points[start].0) > most {
            blocks.push(start..at);
            (start, mass) = (at, weight);
        }
    }
    blocks.push(start..points.len());
    Ok(blocks)
}

/// Each run as one point at its mean. That lowers the total of every clustering by the same amount.
pub(super) fn merged(points: &[Point], runs: &[Range<usize>]) -> Result<Vec<Point>> {
    buffer::collect(runs.iter().map(|run| {
        let (first, last) = (points[run.start].0, points[run.end - 1].0);
        let add = |(sum, mass), &(x, weight): &Point| (sum + weight * (x - first), mass + weight);
        let (sum, mass): (f64, f64) = points[run.clone()].iter().fold((0.0, 0.0), add);
        ((first + sum / mass).min(last), mass)
    }))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::generator;

    #[test]
    fn blocks_lose_nothing_of_the_optimum() {
        let (runtime, mut random, mut pruned) = (Runtime::default(), generator(1, 0), 0);
        let shapes: [fn(f64) -> f64; 5] = [
            |u| u,
            |u| -u.ln(),
            |u| u.powf(-0.4),
            |u| (9.0 * u).floor() + (9.0 * u).fract().powi(3) / 2.0,
            |u| 1e5 + u * u,
        ];
        for trial in 0..60 {
            let mut draw = || {
                (shapes[trial % 5](random.random()), if trial % 3 == 0 { random.random::<f64>().exp() } else { 1.0 })
            };
            let mut points: Vec<Point> = (0..6000).map(|_| draw()).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (clusters, costs) = (2 + trial / 4, Costs::new(&points, &runtime).unwrap());
            let best = best_runs(&costs, clusters, 1.0, &runtime).unwrap().0;
            let runs = undivided(&points, clusters, best.total * (1.0 + trial as f64 / 20.0), &runtime).unwrap();
            assert!(
                best.bounds[..clusters].iter().all(|&cut| runs.iter().any(|run| run.start == cut)),
                "trial {trial}"
            );
            pruned += usize::from(runs.len() < points.len() / 2);
        }
        assert!(pruned >= 15, "only {pruned} cases were pruned");
    }
}
