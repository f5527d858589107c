//! Rows divided into clusters, however that came about.

use crate::{buffer, Result};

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

    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.clusters];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        sizes
    }

    /// The rows of each cluster.
    pub fn members(&self) -> Result<Vec<Vec<u32>>> {
        let mut members = self.sizes().into_iter().map(buffer::with_capacity).collect::<Result<Vec<Vec<u32>>>>()?;
        self.labels.iter().zip(0..).for_each(|(&label, row)| members[label as usize].push(row));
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
