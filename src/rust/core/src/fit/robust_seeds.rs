//! Seeds for a trimmed fit. k-means++ would seek out the outliers, and random rows would hit some.

use crate::algorithm::assignment::trimmed_count;
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::init::Start;
use crate::partition::furthest;
use crate::random::{Sampler, generator};
use crate::{Centres, Result, Runtime, buffer, nearest};

/// Random rows for each cluster, of which a typical row has two close by.
const PROBES_PER_CLUSTER: usize = 10;

/// Makes the start on the rows that are not lonely, by their distance from the second nearest probe.
/// The nearest may be the row itself.
pub fn among_inliers<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Start,
    clusters: usize,
    share: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Centres> {
    let (count, generator) = (rows.count(), &mut generator(seed, 1));
    let lonely = trimmed_count(count, share).min(count - clusters);
    if lonely == 0 {
        return start.centres::<R, F>(rows, clusters, runtime);
    }
    let probes = generator.sample(count, count.min(PROBES_PER_CLUSTER * (clusters + 2)))?;
    let index = F::Index::new(runtime.isa, rows, &rows.centres_at(&probes)?)?;
    let pairs = nearest::pairs(rows, &index, runtime)?;
    let distances = nearest::map_each_row(rows, runtime, |row| index.quick(rows, row, pairs[row][1] as usize))?;
    let mut is_inlier = buffer::filled(count, true)?;
    furthest(&distances, lonely)?.into_iter().for_each(|row| is_inlier[row as usize] = false);
    let inliers: Vec<u32> = (0..count as u32).filter(|&row| is_inlier[row as usize]).collect();
    let inliers = rows.select(&inliers, rows.weights().select(&inliers)?)?;
    match start {
        Start::Rows(_) => inliers.centres_at(&generator.sample(inliers.count(), clusters)?),
        _ => start.centres::<R, F>(&inliers, clusters, runtime),
    }
}
