//! How two partitions of the same rows meet, in time and memory that are linear in the rows.

use crate::data::Weights;
use crate::{Partition, Result};

/// Some rows, by their weights.
#[derive(Debug, Clone, Copy, Default)]
pub struct Group {
    pub mass: f64,
    /// The sum of the products of two different rows' weights.
    pub pairs: f64,
}

impl Group {
    fn add(&mut self, weight: f64) {
        self.pairs += self.mass * weight;
        self.mass += weight;
    }
}

/// Each cluster as a whole.
pub fn groups(partition: Partition, weights: &Weights) -> Vec<Group> {
    let mut groups = vec![Group::default(); partition.clusters];
    partition.labelled().for_each(|(row, cluster)| groups[cluster].add(weights.get(row as usize)));
    groups
}

/// Visits each cluster of `first` with each of `second` that shares rows with it, and with those rows.
pub fn for_each(
    first: Partition,
    second: Partition,
    weights: &Weights,
    mut visit: impl FnMut(usize, usize, Group),
) -> Result<()> {
    let (mut shared, mut met) = (vec![Group::default(); second.clusters], Vec::new());
    for (cluster, members) in first.members()?.into_iter().enumerate() {
        for row in members {
            let other = second.labels[row as usize] as usize;
            let Some(group) = shared.get_mut(other) else { continue };
            if group.mass == 0.0 {
                met.push(other);
            }
            group.add(weights.get(row as usize));
        }
        met.drain(..).for_each(|other| visit(cluster, other, std::mem::take(&mut shared[other])));
    }
    Ok(())
}
