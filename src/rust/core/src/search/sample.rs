//! A weighted sample that stands in for long data.

use rand::Rng;

use crate::data::{Rows, Targets, Weights};
use crate::fit::Solution;
use crate::init::Generator;
use crate::{buffer, Result, Runtime};

const CHUNK: usize = 1 << 13;

fn size(clusters: usize) -> usize {
    (100 * clusters).max(2000)
}

pub fn is_worthwhile(rows: usize, clusters: usize) -> bool {
    rows > 2 * size(clusters)
}

/// Half of the sample goes to the clusters in equal parts, and half to the rows in proportion to
/// their squared distances, so that neither small clusters nor outliers are missed. Weights undo
/// that bias. Within a cluster the picks are evenly spaced, and every cluster gets some.
pub fn draw<R: Rows>(rows: &R, solution: &Solution, generator: &mut Generator, runtime: &Runtime) -> Result<R> {
    let clusters = solution.centres.count();
    let half = size(clusters) as f64 / 2.0;
    let means = R::Means::new(runtime.isa, rows, &solution.centres)?;
    let mut chances: Vec<f32> = buffer::zeroed(rows.count())?;
    let per_mass: Vec<f64> = solution.accounts.iter().map(|account| half / clusters as f64 / account.mass).collect();
    runtime.map(chances.chunks_mut(CHUNK).enumerate(), rows.count() * (2 + rows.width() / 3), |(task, chances)| {
        for (chance, row) in chances.iter_mut().zip(task * CHUNK..) {
            let cluster = solution.labels[row] as usize;
            let per_weight = per_mass[cluster] + half * (means.quick(rows, row, cluster) / solution.total);
            *chance = (rows.weight(row) * per_weight).min(1.0) as f32;
        }
        Ok(())
    })?;
    let mut credits: Vec<f64> = (0..clusters).map(|_| generator.random()).collect();
    let (mut chosen, mut weights) = (Vec::new(), Vec::new());
    for (row, (&chance, &cluster)) in chances.iter().zip(&solution.labels).enumerate() {
        let credit = &mut credits[cluster as usize];
        *credit += f64::from(chance);
        if *credit >= 1.0 {
            *credit -= 1.0;
            chosen.push(row as u32);
            weights.push(rows.weight(row) / f64::from(chance));
        }
    }
    rows.select(&chosen, Weights::new(weights))
}
