//! The search for a trimmed fit.
//!
//! The ordinary search, on the rows that are kept, mends all but two faults: a centre that sits on an
//! outlier, which it could never drop, and a group that is left out whole, which it cannot see. Both
//! show once no row's loss counts for more than that of the furthest row kept, since beyond that the
//! row would be left out (Grunau and Rozhoň 2022, "Adapting k-means algorithms for outliers").

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use super::{TO_CONVERGENCE, converge, is_better};
use crate::algorithm::assignment::Rule;
use crate::data::{CentreIndex, Rows, distinct};
use crate::family::Family;
use crate::random::Generator;
use crate::solution::Solution;
use crate::{Centres, LEFT_OUT, Result, Runtime, buffer, nearest};

/// The rows that are tried as a new centre.
const CANDIDATES: usize = 24;

/// The ordinary search runs again after a gain of this share, as other rows are then kept.
const WORTH_REPEATING: f64 = 0.01;

pub fn improve<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Solution,
    rule: Rule,
    effort: f64,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    let mut best = start.clone();
    let adopt = |best: &mut Solution, centres: Option<Centres>| -> Result<bool> {
        let found =
            centres.map(|centres| converge::<R, F>(rows, &centres, rule, TO_CONVERGENCE, runtime)).transpose()?;
        Ok(found.filter(|found| is_better(found, best)).map(|found| *best = found).is_some())
    };
    loop {
        let before = best.total;
        loop {
            let swapped = best_swap::<R, F>(rows, &best, generator, runtime)?;
            if !adopt(&mut best, swapped)? {
                break;
            }
        }
        let searched = search_kept_rows::<R, F>(rows, &best, effort, generator.random(), runtime)?;
        adopt(&mut best, searched)?;
        if best.total >= before * (1.0 - WORTH_REPEATING) {
            return Ok(is_better(&best, start).then_some(best));
        }
    }
}

fn search_kept_rows<R: Rows, F: Family<R>>(
    rows: &R,
    solution: &Solution,
    effort: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Option<Centres>> {
    let kept: Vec<u32> = solution.partition().labelled().map(|(row, _)| row).collect();
    let clusters = solution.centres.count();
    // Trimming can leave too few distinct rows, at a total that only rounding keeps above zero.
    if distinct::count_up_to(rows, kept.iter().map(|&row| row as usize), clusters)? < clusters {
        return Ok(None);
    }
    let labels = buffer::collect(kept.iter().map(|&row| solution.labels[row as usize]))?;
    let kept = rows.select(&kept, rows.weights().select(&kept)?)?;
    let start = Solution::of_labels::<R, F>(&kept, labels, None, clusters, runtime)?;
    Ok(super::improve::<R, F>(&kept, &start, Rule::Nearest, effort, seed, runtime)?.map(|found| found.centres))
}

/// The centres after moving the one that is least missed onto the candidate that gains most, if that
/// lowers the capped losses.
fn best_swap<R: Rows, F: Family<R>>(
    rows: &R,
    solution: &Solution,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Option<Centres>> {
    let index = F::Index::new(runtime.isa, rows, &solution.centres)?;
    let pairs = nearest::pairs(rows, &index, runtime)?;
    let losses = nearest::map_each_row(rows, runtime, |row| {
        pairs[row].map(|centre| F::loss(index.quick(rows, row, centre as usize)))
    })?;
    let kept = losses.iter().zip(&solution.labels).filter(|&(_, &label)| label != LEFT_OUT);
    let cap = kept.fold(0.0, |cap, ([nearest, _], _)| nearest.max(cap));
    let capped = |row: usize, loss: f64| rows.weight(row) * loss.min(cap);

    let mut drop_costs = vec![0.0; index.count()];
    for (row, (&[nearest, runner_up], pair)) in losses.iter().zip(&pairs).enumerate() {
        drop_costs[pair[0] as usize] += capped(row, runner_up) - capped(row, nearest);
    }
    let Ok(chances) = WeightedIndex::new((0..rows.count()).map(|row| capped(row, losses[row][0]))) else {
        return Ok(None);
    };
    let candidates = rows.centres_at(&[(); CANDIDATES].map(|()| generator.sample(&chances) as u32))?;
    let index = F::Index::new(runtime.isa, rows, &candidates)?;
    let gains = runtime.map(0..CANDIDATES, CANDIDATES * rows.count() * (3 + rows.width() / 2), |candidate| {
        let gain = |row: usize| capped(row, losses[row][0]) - capped(row, F::loss(index.quick(rows, row, candidate)));
        Ok((0..rows.count()).map(|row| gain(row).max(0.0)).sum::<f64>())
    })?;
    let dropped =
        (0..drop_costs.len()).min_by(|&a, &b| drop_costs[a].total_cmp(&drop_costs[b])).expect("there are centres");
    let added = (0..CANDIDATES).max_by(|&a, &b| gains[a].total_cmp(&gains[b])).expect("there are candidates");
    let mut centres = solution.centres.try_clone()?;
    centres[dropped].copy_from_slice(&candidates[added]);
    Ok((gains[added] > drop_costs[dropped]).then_some(centres))
}
