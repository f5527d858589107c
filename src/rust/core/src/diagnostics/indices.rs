//! Indices that need only the centres. Each is NaN where it is not defined, as for one cluster.

use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::solution::Solution;
use crate::{Result, Runtime};

/// Rows between looks for an interrupt.
const CHUNK: usize = 1 << 12;

/// Caliński and Harabasz (1974), "A dendrite method for cluster analysis": the variance between
/// clusters over that within them.
pub fn calinski_harabasz<R: Rows, F: Family<R>>(rows: &R, solution: &Solution, runtime: &Runtime) -> Result<f64> {
    let (count, clusters) =
        (solution.stats.iter().map(|stats| stats.size as f64).sum::<f64>(), solution.centres.count() as f64);
    if solution.total == 0.0 {
        return Ok(f64::NAN);
    }
    let between = solution.undivided_total::<R, F>(rows, runtime)? - solution.total;
    Ok(between / solution.total * (count - clusters) / (clusters - 1.0))
}

/// Davies and Bouldin (1979), "A cluster separation measure": the mean over clusters of the worst
/// ratio of two clusters' radii to the distance between their centres. That must be a metric.
pub fn davies_bouldin<R: Rows, F: Family<R>>(rows: &R, solution: &Solution, runtime: &Runtime) -> Result<f64> {
    let Solution { labels, centres, stats, .. } = solution;
    let index = F::Index::new(runtime.isa, rows, centres)?;
    let mut radii = vec![0.0; centres.count()];
    for (chunk, labels) in labels.chunks(CHUNK).enumerate() {
        runtime.check()?;
        for (row, cluster) in (chunk * CHUNK..)
            .zip(labels.iter().map(|&label| label as usize))
            .filter(|&(_, cluster)| cluster < stats.len())
        {
            radii[cluster] += rows.weight(row) / stats[cluster].mass * index.quick(rows, row, cluster).sqrt();
        }
    }
    let worst = runtime.map(0..radii.len(), radii.len() * centres.values().len() / 4, |a| {
        let ratio = |b: usize| (radii[a] + radii[b]) / F::drift(runtime.isa, &centres[a], &centres[b]);
        Ok((0..radii.len()).filter(|&b| b != a).map(ratio).fold(f64::NAN, f64::max))
    })?;
    Ok(worst.iter().sum::<f64>() / worst.len() as f64)
}
