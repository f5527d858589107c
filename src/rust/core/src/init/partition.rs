//! The centres of a random partition.

use rand::RngExt;

use crate::data::Rows;
use crate::family::Family;
use crate::random::{Generator, Sampler};
use crate::sums::Sums;
use crate::{Centres, Result, Runtime, buffer};

pub(super) fn centres<R: Rows, F: Family<R>>(
    rows: &R,
    clusters: usize,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Centres> {
    let mut labels = buffer::collect((0..rows.count()).map(|_| generator.random_range(0..clusters as u32)))?;
    // One row for each cluster, so that none is empty.
    for (cluster, row) in Sampler::sample(generator, rows.count(), clusters)?.into_iter().enumerate() {
        labels[row as usize] = cluster as u32;
    }
    F::centres(rows, &labels, &Sums::of(rows, &labels, clusters, runtime)?, runtime)
}
