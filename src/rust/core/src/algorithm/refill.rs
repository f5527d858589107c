//! Gives a cluster that has no rows the row that gains most by leaving its own.

use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::sums::{ClusterStats, Move, Sums};
use crate::{buffer, Result, Runtime};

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
    for to in 0..clusters {
        if sums.stats[to].size > 0 {
            continue;
        }
        let index = F::CentreIndex::new(runtime.isa, rows, &F::centres(rows, labels, sums, runtime)?)?;
        let (_, row) = leavers.best(rows, labels, &index, &sums.stats, runtime)?;
        let step = Move { row: row as u32, from: labels[row], to: to as u32 };
        labels[row] = step.to;
        sums.apply(rows, &[step], runtime)?;
        leavers.outdated[step.from as usize] = true;
        moves.push(step);
    }
    *sums = Sums::in_row_order(rows, labels, clusters, runtime)?;
    Ok(moves)
}

/// Each row's squared distance from its own centre, kept from one refill to the next.
pub struct Leavers {
    distances: Vec<f64>,
    /// The clusters whose centres have moved since.
    outdated: Vec<bool>,
}

impl Leavers {
    pub fn new(rows: usize, clusters: usize) -> Result<Self> {
        Ok(Self { distances: buffer::zeroed(rows)?, outdated: vec![true; clusters] })
    }

    /// The greatest gain that a row has from leaving its cluster, and the first row that has it.
    pub fn best<R: Rows>(
        &mut self,
        rows: &R,
        labels: &[u32],
        index: &impl CentreIndex<R>,
        stats: &[ClusterStats],
        runtime: &Runtime,
    ) -> Result<(f64, usize)> {
        let tasks = self.distances.chunks_mut(CHUNK).zip(labels.chunks(CHUNK)).enumerate();
        let leaders = runtime.map(tasks, 4 * rows.count(), |(task, (distances, labels))| {
            let gains = distances.iter_mut().zip(labels).zip(task * CHUNK..).map(|((distance, &label), row)| {
                if self.outdated[label as usize] {
                    *distance = index.quick(rows, row, label as usize);
                }
                let (stats, weight) = (stats[label as usize], rows.weight(row));
                let leave_factor = stats.mass / (stats.mass - weight).max(1e-9 * stats.mass);
                (if stats.size > 1 { weight * *distance * leave_factor } else { -1.0 }, row)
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
