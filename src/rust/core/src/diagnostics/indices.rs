//! Indices that need only the centres. Each is NaN where it is not defined, as for one cluster.

use crate::data::{CentreIndex, Rows};
use crate::kernel::row;
use crate::solution::Solution;
use crate::{Result, Runtime};

/// Rows between looks for an interrupt.
const CHUNK: usize = 1 << 12;

/// Caliński and Harabasz (1974), "A dendrite method for cluster analysis": the variance between
/// clusters over that within them.
pub fn calinski_harabasz<R: Rows>(rows: &R, solution: &Solution, runtime: &Runtime) -> Result<f64> {
    let (count, clusters) = (rows.count() as f64, solution.centres.count() as f64);
    if solution.total == 0.0 {
        return Ok(f64::NAN);
    }
    let between = solution.total_scatter(rows, runtime)? - solution.total;
    Ok(between / solution.total * (count - clusters) / (clusters - 1.0))
}

/// Davies and Bouldin (1979), "A cluster separation measure": the mean over clusters of the worst
/// ratio of two clusters' radii to the distance between their centres.
pub fn davies_bouldin<R: Rows>(rows: &R, solution: &Solution, runtime: &Runtime) -> Result<f64> {
    let Solution { labels, centres, stats, .. } = solution;
    let means = R::Means::new(runtime.isa, rows, centres)?;
    let mut radii = vec![0.0; centres.count()];
    for (chunk, labels) in labels.chunks(CHUNK).enumerate() {
        runtime.check()?;
        for (row, cluster) in (chunk * CHUNK..).zip(labels.iter().map(|&label| label as usize)) {
            radii[cluster] += rows.weight(row) / stats[cluster].mass * means.quick(rows, row, cluster).sqrt();
        }
    }
    let worst = runtime.map(0..radii.len(), radii.len() * centres.values().len() / 4, |a| {
        let ratio =
            |b: usize| (radii[a] + radii[b]) / row::quick_distance(runtime.isa, &centres[a], &centres[b]).sqrt();
        Ok((0..radii.len()).filter(|&b| b != a).map(ratio).fold(f64::NAN, f64::max))
    })?;
    Ok(worst.iter().sum::<f64>() / worst.len() as f64)
}
