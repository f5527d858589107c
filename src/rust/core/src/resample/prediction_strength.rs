//! Tibshirani and Walther (2005), "Cluster validation by prediction strength".

use super::{Part, overlaps};
use crate::data::{Rows, Weights};
use crate::family::Family;
use crate::fit::Sweep;
use crate::random::{Sampler, generator};
use crate::{Partition, Result, Runtime};

/// A half of long data has no more rows than this, or than the next for each of the most clusters.
const HALF_ROWS: usize = 10_000;
const HALF_ROWS_PER_CLUSTER: usize = 100;

/// For each of that many random splits, the strength at each number of clusters. It is NaN where a half has too few
/// distinct rows, or under two rows for each cluster.
pub fn prediction_strengths<R: Rows, F: Family<R>>(
    rows: &R,
    sweep: &Sweep,
    splits: usize,
    seed: u64,
    runtime: &Runtime,
) -> Result<Vec<Vec<f64>>> {
    let most = sweep.clusters.iter().copied().max().unwrap_or(1);
    let used = rows.count().min(2 * HALF_ROWS.max(HALF_ROWS_PER_CLUSTER * most));
    let undecided = Vec::from_iter(sweep.clusters.iter().map(|&clusters| if clusters == 1 { 1.0 } else { f64::NAN }));
    if used < 2 {
        return Ok(vec![undecided; splits]);
    }
    runtime.plan(2 * splits * sweep.steps());
    runtime.map(0..splits, usize::MAX, |split| {
        let generator = &mut generator(seed, split as u64);
        let shuffled = generator.sample(rows.count(), used)?;
        let mut half = |chosen: &[u32]| -> Result<_> {
            let allowed = |most: usize| sweep.clusters.iter().copied().filter(|&k| k <= most.min(used / 4)).collect();
            let part = Part::new(rows, chosen, sweep, allowed)?;
            Ok((part.fit::<F>(generator, runtime)?, part))
        };
        let halves = [half(&shuffled[..used / 2])?, half(&shuffled[used / 2..])?];
        let mut strengths = undecided.clone();
        for (strength, &clusters) in strengths.iter_mut().zip(&sweep.clusters).filter(|&(_, &clusters)| clusters > 1) {
            let solutions = halves.each_ref().map(|(fits, part)| {
                part.sweep.clusters.iter().position(|&fitted| fitted == clusters).map(|at| &fits[at].solution)
            });
            let [Some(first), Some(second)] = solutions else { continue };
            *strength = 0.0;
            for ((_, part), [own, other]) in halves.iter().zip([[first, second], [second, first]]) {
                let labels = &part.sweep.method.rule.labels::<R, F>(&part.rows, &other.centres, runtime)?;
                *strength += least_kept(own.partition(), Partition { labels, clusters }, part.rows.weights())? / 2.0;
            }
        }
        Ok(strengths)
    })
}

/// The least share, over its `own` clusters, of the pairs of rows that are also `predicted` to be together.
fn least_kept(own: Partition, predicted: Partition, weights: &Weights) -> Result<f64> {
    let mut kept = vec![0.0; own.clusters];
    overlaps::for_each(own, predicted, weights, |cluster, _, shared| kept[cluster] += shared.pairs)?;
    let clusters = overlaps::groups(own, weights).into_iter().zip(kept).filter(|(all, _)| all.pairs > 0.0);
    Ok(clusters.map(|(all, kept)| kept / all.pairs).fold(1.0, f64::min))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weakest_cluster_counts_and_a_single_row_does_not() {
        let (own, predicted) = ([0, 0, 0, 0, 1, 1, 1, 2], [1, 1, 1, 0, 2, 2, 2, 1]);
        let kept = |weights| least_kept(Partition::new(&own), Partition::new(&predicted), &weights).unwrap();
        assert_eq!(kept(Weights::EQUAL), 3.0 / 6.0);
        assert_eq!(kept(Weights::new(vec![1.0, 1.0, 1.0, 3.0, 1.0, 1.0, 1.0, 1.0])), 3.0 / 12.0);
    }
}
