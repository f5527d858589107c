//! Rows divided into clusters, however that came about.

use crate::data::Weights;
use crate::{Result, buffer};

/// The label of a row that belongs to no cluster.
pub const LEFT_OUT: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
pub struct Partition<'a> {
    pub labels: &'a [u32],
    pub clusters: usize,
}

impl<'a> Partition<'a> {
    /// A partition with as many clusters as the highest label needs.
    pub fn new(labels: &'a [u32]) -> Self {
        Self { labels, clusters: labels.iter().max().map_or(0, |&highest| highest as usize + 1) }
    }

    /// The rows that are not left out, each with its cluster.
    pub fn labelled(&self) -> impl Iterator<Item = (u32, usize)> + use<'a> {
        (0..).zip(self.labels).filter(|&(_, &label)| label != LEFT_OUT).map(|(row, &label)| (row, label as usize))
    }

    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.clusters];
        self.labelled().for_each(|(_, cluster)| sizes[cluster] += 1);
        sizes
    }

    /// Each cluster's total weight.
    pub fn masses(&self, weights: &Weights) -> Vec<f64> {
        let mut masses = vec![0.0; self.clusters];
        self.labelled().for_each(|(row, cluster)| masses[cluster] += weights.get(row as usize));
        masses
    }

    /// The rows of each cluster.
    pub fn members(&self) -> Result<Vec<Vec<u32>>> {
        let mut members = self.sizes().into_iter().map(buffer::with_capacity).collect::<Result<Vec<Vec<u32>>>>()?;
        self.labelled().for_each(|(row, cluster)| members[cluster].push(row));
        Ok(members)
    }

    /// Sorts all rows by cluster, keeping their order within each. Also returns where each cluster ends.
    pub fn sort(&self, rows: impl Iterator<Item = u32>) -> Result<(Vec<u32>, Vec<usize>)> {
        let mut next = self.sizes();
        next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        let mut sorted = buffer::zeroed(self.labels.len())?;
        for row in rows {
            let place = &mut next[self.labels[row as usize] as usize];
            sorted[*place] = row;
            *place += 1;
        }
        Ok((sorted, next))
    }
}

/// The `count` rows with the greatest distances, in no order. Of rows that tie, the later are further.
pub fn furthest(distances: &[f64], count: usize) -> Result<Vec<u32>> {
    // Distances are not negative, so their bits order as they do.
    let mut keys = buffer::collect(distances.iter().enumerate().map(|(row, x)| (x.abs().to_bits(), row as u32)))?;
    let kept = keys.len() - count;
    if count > 0 {
        keys.select_nth_unstable(kept);
    }
    buffer::collect(keys[kept..].iter().map(|&(_, row)| row))
}
