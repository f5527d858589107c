//! A short text may share no word with any seed. It is then as far from one as from another, and all
//! such rows would crowd into the first cluster and drag its centre away.

use rand::RngExt;

use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::nearest::map_each_row;
use crate::random::generator;
use crate::sums::Move;
use crate::{Centres, Result, Runtime};

/// The moves that spread those rows over all clusters. `labels` are the nearest seeds.
pub fn spread_ties<R: Rows, F: Family<R>>(
    rows: &R,
    seeds: &Centres,
    labels: &[u32],
    runtime: &Runtime,
) -> Result<Vec<Move>> {
    let index = F::Index::new(runtime.isa, rows, seeds)?;
    let is_tied = map_each_row(rows, runtime, |row| {
        let to_nearest = index.quick(rows, row, labels[row] as usize);
        let is_as_far = |seed| index.quick(rows, row, seed) <= to_nearest * (1.0 + 1e-12);
        F::shares_nothing(to_nearest) && (0..seeds.count()).all(is_as_far)
    })?;
    let step = |row: usize| Move { row: row as u32, from: labels[row], to: scattered_label(rows, row, seeds.count()) };
    Ok((0..rows.count()).filter(|&row| is_tied[row]).map(step).collect())
}

/// A label that looks random, but depends only on the columns that a row has. So it is the same for
/// equal rows, dense or sparse, in memory or in any shard.
pub fn scattered_label(rows: &impl Rows, row: usize, clusters: usize) -> u32 {
    let columns = rows.entries(row).filter(|&(_, x)| x != 0.0);
    let seed = columns.fold(0, |seed, (column, _)| generator(seed, column as u64).random());
    generator(seed, 0).random_range(0..clusters as u32)
}
