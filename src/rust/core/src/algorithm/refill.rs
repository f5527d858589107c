//! Gives a cluster that has no rows the row that gains most by leaving its own.

use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::sums::{ClusterStats, Move, Sums};
use crate::{Centres, LEFT_OUT, Result, Runtime, buffer};

const CHUNK: usize = 1 << 13;

/// Fills every empty cluster, and returns the moves that did it.
pub fn refill<R: Rows, F: Family<R>>(
    rows: &R,
    labels: &mut [u32],
    sums: &mut Sums,
    runtime: &Runtime,
) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    if !sums.has_empty_cluster() {
        return Ok(moves);
    }
    let clusters = sums.stats.len();
    let mut leavers = Leavers::new(rows.count(), clusters)?;
    fill_empty_clusters(sums, |sums, to| {
        let centres = F::centres(rows, labels, sums, runtime)?;
        let (_, row) = leavers.best::<R, F>(rows, labels, &centres, &sums.stats, runtime)?;
        let step = Move { row: row as u32, from: labels[row], to };
        labels[row] = to;
        leavers.outdated[step.from as usize] = true;
        moves.push(step);
        sums.apply(rows, &[step], runtime)
    })?;
    *sums = Sums::in_row_order(rows, labels, clusters, runtime)?;
    Ok(moves)
}

/// Calls `give_best_leaver` for each empty cluster in turn, which must bring the sums up to date.
pub fn fill_empty_clusters(
    sums: &mut Sums,
    mut give_best_leaver: impl FnMut(&mut Sums, u32) -> Result<()>,
) -> Result<()> {
    for cluster in 0..sums.stats.len() {
        if sums.stats[cluster].size == 0 {
            give_best_leaver(sums, cluster as u32)?;
        }
    }
    Ok(())
}

/// Each row's loss, kept from one refill to the next.
pub struct Leavers {
    losses: Vec<f64>,
    /// The clusters whose centres have moved since.
    outdated: Vec<bool>,
}

impl Leavers {
    pub fn new(rows: usize, clusters: usize) -> Result<Self> {
        Ok(Self { losses: buffer::zeroed(rows)?, outdated: vec![true; clusters] })
    }

    /// The greatest gain that a row has from leaving its cluster, and the first row that has it.
    pub fn best<R: Rows, F: Family<R>>(
        &mut self,
        rows: &R,
        labels: &[u32],
        centres: &Centres,
        stats: &[ClusterStats],
        runtime: &Runtime,
    ) -> Result<(f64, usize)> {
        let index = F::Index::new(runtime.isa, rows, centres)?;
        let tasks = self.losses.chunks_mut(CHUNK).zip(labels.chunks(CHUNK)).enumerate();
        let leaders = runtime.map(tasks, 4 * rows.count(), |(task, (losses, labels))| {
            let gains = losses.iter_mut().zip(labels).zip(task * CHUNK..).map(|((loss, &label), row)| {
                if label == LEFT_OUT {
                    return (-1.0, row);
                }
                if self.outdated[label as usize] {
                    *loss = F::loss(index.quick(rows, row, label as usize));
                }
                let (stats, weight) = (stats[label as usize], rows.weight(row));
                let leave_factor = stats.mass / (stats.mass - weight).max(1e-9 * stats.mass);
                (if stats.size > 1 { weight * *loss * leave_factor } else { -1.0 }, row)
            });
            Ok(first_greatest(gains))
        })?;
        self.outdated.fill(false);
        Ok(first_greatest(leaders.into_iter()))
    }
}

fn first_greatest(gains: impl Iterator<Item = (f64, usize)>) -> (f64, usize) {
    gains.reduce(|best, next| if next.0 > best.0 { next } else { best }).expect("there are rows")
}
