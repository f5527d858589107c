//! Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation of cluster
//! analysis".

use bytemuck::Zeroable;

use super::cells::Cells;
use crate::data::Rows;
use crate::kernel::panel::{Distance, PANEL};
use crate::{buffer, Partition, Result, Runtime};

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
pub fn widths<R: Rows>(
    rows: &R,
    partitions: &[Partition],
    distance: Distance,
    scored: &[u32],
    runtime: &Runtime,
) -> Result<Vec<Width>> {
    let cells = Cells::new(rows, partitions, runtime)?;
    let mut positions: Vec<u32> = buffer::zeroed(rows.count())?;
    cells.order.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);

    let mut widths = buffer::zeroed(scored.len() * partitions.len())?;
    let panels = scored.chunks(PANEL).zip(widths.chunks_mut(PANEL * partitions.len()));
    runtime.plan(panels.len());
    let tally = || cells.tally(distance, runtime);
    runtime.map_with(panels, cells.nanos(scored.len()), tally, |tally, (scored, widths)| {
        cells.begin(tally, scored.iter().map(|&row| positions[row as usize] as usize));
        cells.add(tally, 0..rows.count(), runtime)?;
        for (lane, (&row, widths)) in scored.iter().zip(widths.chunks_mut(partitions.len())).enumerate() {
            let to_itself = distance.reflexive(rows.entries(row as usize));
            for ((width, partition), span) in widths.iter_mut().zip(partitions).zip(&cells.spans) {
                let sum = |cluster: usize| tally.sums[span.start + cluster].0[lane];
                *width =
                    Width::new(partition.labels[row as usize] as usize, &cells.sizes[span.clone()], sum, to_itself);
            }
        }
        runtime.advance(1);
        Ok(())
    })?;
    Ok(widths)
}

impl Width {
    /// `sum` gives the row's total distance from a cluster.
    fn new(own: usize, sizes: &[usize], sum: impl Fn(usize) -> f64, to_itself: f64) -> Self {
        let others = (0..sizes.len()).filter(|&cluster| cluster != own);
        let means = others.map(|cluster| (cluster, sum(cluster) / sizes[cluster] as f64));
        let nearest = means.reduce(|best, next| if next.1 < best.1 { next } else { best });
        let (neighbour, between) = nearest.expect("there is another cluster");
        let within = (sum(own) - to_itself).max(0.0) / (sizes[own] - 1) as f64;
        let is_undecided = sizes[own] == 1 || within == between;
        let width = if is_undecided { 0.0 } else { (between - within) / within.max(between) };
        Self { neighbour: neighbour as u32, width }
    }
}
