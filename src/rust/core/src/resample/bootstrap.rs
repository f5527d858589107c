//! Hennig (2007), "Cluster-wise assessment of cluster stability".

use std::sync::Mutex;

use rand::RngExt;

use super::{Part, overlaps};
use crate::data::{Rows, Weights};
use crate::family::Family;
use crate::fit::Sweep;
use crate::random::{Generator, generator};
use crate::{LEFT_OUT, Partition, Result, Runtime, buffer};

/// How a partition fares on bootstrap samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Stability {
    /// For each sample, each cluster's [`Recovery::jaccard`].
    pub jaccard: Vec<Vec<f64>>,
    /// For each row, how many samples drew it, and in how many of those it [stayed](Recovery::stays).
    pub drawn: Vec<u32>,
    pub stayed: Vec<u32>,
}

/// How well one refit finds the clusters again.
pub struct Recovery {
    /// Each cluster's Jaccard similarity to the refitted cluster that is most like it, or NaN if it has no rows here.
    pub jaccard: Vec<f64>,
    /// Each cluster's successor: that refitted cluster, unless it is more like another.
    successors: Vec<Option<u32>>,
}

impl Recovery {
    /// Compares two partitions of the same rows.
    pub fn new(original: Partition, refitted: Partition, weights: &Weights) -> Result<Self> {
        let (ours, theirs) = (original.masses(weights), refitted.masses(weights));
        let mut forward = vec![(0.0, usize::MAX); original.clusters];
        let mut backward = vec![(0.0, usize::MAX); refitted.clusters];
        overlaps::for_each(original, refitted, weights, |a, b, shared| {
            let jaccard = shared.mass / (ours[a] + (theirs[b] - shared.mass));
            for (best, other) in [(&mut forward[a], b), (&mut backward[b], a)] {
                if jaccard > best.0 {
                    *best = (jaccard, other);
                }
            }
        })?;
        let successor = |(a, &(_, b)): (usize, &(f64, usize))| (backward.get(b)?.1 == a).then_some(b as u32);
        Ok(Self {
            jaccard: forward.iter().zip(ours).map(|(best, mass)| if mass > 0.0 { best.0 } else { f64::NAN }).collect(),
            successors: forward.iter().enumerate().map(successor).collect(),
        })
    }

    /// Whether a row with these labels is in its cluster's successor, or is left out once more.
    pub fn stays(&self, original: u32, refitted: u32) -> bool {
        self.successors.get(original as usize).map_or(refitted == LEFT_OUT, |&successor| successor == Some(refitted))
    }
}

/// Refits `original` on that many samples, side by side. The sweep has its one number of clusters.
pub fn bootstrap<R: Rows, F: Family<R>>(
    rows: &R,
    original: Partition,
    sweep: &Sweep,
    samples: usize,
    seed: u64,
    runtime: &Runtime,
) -> Result<Stability> {
    let counts: Mutex<[Vec<u32>; 2]> = Mutex::new([buffer::zeroed(rows.count())?, buffer::zeroed(rows.count())?]);
    runtime.plan(samples * sweep.steps());
    let jaccard = runtime.map(0..samples, usize::MAX, |sample| {
        let generator = &mut generator(seed, sample as u64);
        let chosen = draw(rows.count(), generator)?;
        let part = Part::new(rows, &chosen, sweep, |most| vec![most])?;
        let refitted = part.fit::<F>(generator, runtime)?.remove(0).solution;
        let labels = buffer::collect(chosen.iter().map(|&row| original.labels[row as usize]))?;
        let recovery =
            Recovery::new(Partition { labels: &labels, ..original }, refitted.partition(), part.rows.weights())?;
        let [drawn, stayed] = &mut *counts.lock().expect("no sample panicked");
        for ((&row, &before), &after) in chosen.iter().zip(&labels).zip(&refitted.labels) {
            drawn[row as usize] += 1;
            stayed[row as usize] += u32::from(recovery.stays(before, after));
        }
        Ok(recovery.jaccard)
    })?;
    let [drawn, stayed] = counts.into_inner().expect("no sample panicked");
    Ok(Stability { jaccard, drawn, stayed })
}

/// The rows that `count` draws with replacement meet, in order. Repeats would pass for tiny clusters.
fn draw(count: usize, generator: &mut Generator) -> Result<Vec<u32>> {
    let mut is_drawn = buffer::filled(count, false)?;
    (0..count).for_each(|_| is_drawn[generator.random_range(0..count as u32) as usize] = true);
    let (mut chosen, mut length) = (buffer::zeroed(count)?, 0);
    // A branch here would be mispredicted at every third row.
    for (row, is_drawn) in (0..).zip(is_drawn) {
        chosen[length] = row;
        length += usize::from(is_drawn);
    }
    chosen.truncate(length);
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_cluster_succeeds_only_the_one_that_it_is_most_like() {
        let original = Partition { labels: &[0, 0, 0, 1, 1, 2, 2, 2, LEFT_OUT, LEFT_OUT], clusters: 4 };
        let refitted = Partition { labels: &[2, 2, 2, 2, 2, 0, 0, 1, 0, LEFT_OUT], clusters: 3 };
        let recovery = Recovery::new(original, refitted, &Weights::EQUAL).unwrap();
        assert_eq!(recovery.jaccard[..3], [0.6, 0.4, 0.5]);
        assert!(recovery.jaccard[3].is_nan());
        let stays = original.labels.iter().zip(refitted.labels).map(|(&a, &b)| u8::from(recovery.stays(a, b)));
        assert_eq!(Vec::from_iter(stays), [1, 1, 1, 0, 0, 1, 1, 0, 0, 1]);
    }

    #[test]
    fn a_sample_has_about_63_percent_of_the_rows_once_each() {
        let chosen = draw(100_000, &mut generator(1, 0)).unwrap();
        assert!(chosen.windows(2).all(|pair| pair[0] < pair[1]));
        assert!(chosen.len().abs_diff(63_212) < 400);
    }
}
