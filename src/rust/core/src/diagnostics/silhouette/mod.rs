//! Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation of cluster
//! analysis".

mod halved;

use bytemuck::Zeroable;

use super::cells::Cells;
use crate::data::Rows;
use crate::diagnostics::pairwise::PANEL;
use crate::family::Dissimilarity;
use crate::{Partition, Result, Runtime, buffer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Width {
    /// The other cluster that is nearest on average. A tie goes to the lower label.
    pub neighbour: u32,
    pub width: f64,
}

// SAFETY: both fields are numbers.
unsafe impl Zeroable for Width {}

/// The widths of the `scored` rows, each measured against all rows: for one row after another, a
/// width for each partition. A partition must have two clusters or more, and no empty one.
///
/// A weight counts as that many copies. A row is compared with its cluster less one copy of itself, or
/// less all of itself if it weighs under 1.
pub fn widths<R: Rows>(
    rows: &R,
    partitions: &[Partition],
    distance: Dissimilarity,
    scored: &[u32],
    runtime: &Runtime,
) -> Result<Vec<Width>> {
    let cells = Cells::new(rows, partitions, runtime)?;
    let mut positions: Vec<u32> = buffer::zeroed(rows.count())?;
    cells.order.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);

    if let [partition] = partitions
        && scored.len() == rows.count()
        && rows.count() >= 2 * PANEL * partition.clusters
        && rows.weights().are_equal()
    {
        let widths = halved::widths(&cells, distance, runtime)?;
        return buffer::collect(scored.iter().map(|&row| widths[positions[row as usize] as usize]));
    }

    let mut widths = buffer::zeroed(scored.len() * partitions.len())?;
    let panels = scored.chunks(PANEL).zip(widths.chunks_mut(PANEL * partitions.len()));
    runtime.plan(panels.len());
    let tally = || cells.tally(distance, runtime);
    runtime.map_with(panels, cells.nanos(scored.len()), tally, |tally, (scored, widths)| {
        cells.begin(tally, scored.iter().map(|&row| positions[row as usize] as usize));
        cells.add(tally, 0..rows.count(), runtime)?;
        for (lane, (&row, widths)) in scored.iter().zip(widths.chunks_mut(partitions.len())).enumerate() {
            let copy = rows.weight(row as usize).min(1.0 / rows.weights().restore(1.0));
            let to_itself = copy * distance.reflexive(rows.entries(row as usize));
            for ((width, partition), span) in widths.iter_mut().zip(partitions).zip(&cells.spans) {
                let (own, masses) = (partition.labels[row as usize] as usize, &cells.masses[span.clone()]);
                let mut view = View::BLANK;
                tally.sums[span.clone()]
                    .iter()
                    .enumerate()
                    .for_each(|(cluster, sums)| view.meet(cluster, sums.0[lane], own, masses));
                *width = view.width(masses[own] - copy, to_itself);
            }
        }
        runtime.advance(1);
        Ok(())
    })?;
    Ok(widths)
}

/// What a row has seen of the clusters so far.
#[derive(Clone, Copy)]
struct View {
    own_sum: f64,
    /// The mean distance from the nearest other cluster, and that cluster.
    nearest: (f64, u32),
}

impl View {
    const BLANK: Self = Self { own_sum: 0.0, nearest: (f64::INFINITY, u32::MAX) };

    /// `sum` is the row's total distance from another cluster, or from part of its `own`.
    fn meet(&mut self, cluster: usize, sum: f64, own: usize, masses: &[f64]) {
        let seen = (sum / masses[cluster], cluster as u32);
        if cluster == own {
            self.own_sum += sum;
        } else if seen < self.nearest {
            self.nearest = seen;
        }
    }

    /// `fellows` is the weight of the rest of its cluster.
    fn width(self, fellows: f64, to_itself: f64) -> Width {
        let (between, neighbour) = self.nearest;
        let within = (self.own_sum - to_itself).max(0.0) / fellows;
        let is_undecided = fellows <= 0.0 || within == between;
        Width { neighbour, width: if is_undecided { 0.0 } else { (between - within) / within.max(between) } }
    }
}
