//! Tibshirani, Walther and Hastie (2001), "Estimating the number of clusters in a data set via the
//! gap statistic".
//!
//! A partition's dispersion W is half the sum, over its clusters, of a power of the distance within
//! each pair of rows, divided by the cluster's size.

use rand::RngExt;

use super::cells::Cells;
use crate::data::{Dense, Rows, Table, Weights};
use crate::diagnostics::pairwise::PANEL;
use crate::family::{Dissimilarity, Euclidean};
use crate::fit::Sweep;
use crate::random::{Generator, generator};
use crate::solution::Solution;
use crate::{Partition, Result, Runtime, buffer};

/// Each partition's log W, in the user's units.
pub fn log_dispersions<R: Rows>(rows: &R, partitions: &[Partition], power: f64, runtime: &Runtime) -> Result<Vec<f64>> {
    if power == 2.0 {
        let of_partition = |partition: &Partition| {
            let labels = buffer::collect(partition.labels.iter().copied())?;
            Ok(log_half_scatter(
                rows,
                &Solution::of_labels::<R, Euclidean>(rows, labels, None, partition.clusters, runtime)?,
            ))
        };
        return partitions.iter().map(of_partition).collect();
    }
    let unit = if power == 1.0 { 1.0 } else { rows.frame().screen_unit() / f64::from(1 << 30) };
    let distance = if power == 1.0 { Dissimilarity::Euclidean } else { Dissimilarity::Power { power, unit } };
    let to_user_units = power * (rows.frame().leave_distance(1.0).ln() - unit.ln());
    Ok(pair_dispersions(rows, partitions, distance, runtime)?.iter().map(|w| w.ln() + to_user_units).collect())
}

/// With squared distances, W is half the sum of squares, and needs no pairs.
fn log_half_scatter(rows: &impl Rows, solution: &Solution) -> f64 {
    (solution.total / 2.0).ln() + 2.0 * rows.frame().leave_distance(1.0).ln()
}

fn pair_dispersions<R: Rows>(
    rows: &R,
    partitions: &[Partition],
    distance: Dissimilarity,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let (cells, count) = (Cells::new(rows, partitions, runtime)?, rows.count());
    let tally = || cells.tally(distance, runtime);
    let parts = runtime.map_with((0..count).step_by(PANEL), cells.nanos(count / 2), tally, |tally, first| {
        let own = first..count.min(first + PANEL);
        cells.begin(tally, own.clone());
        // Pairs within the panel are met from both sides, and those with later rows from this one.
        cells.add(tally, own.clone(), runtime)?;
        tally.sums.iter_mut().flat_map(|strip| &mut strip.0).for_each(|sum| *sum /= 2.0);
        cells.add(tally, own.end..count, runtime)?;
        let shares = partitions.iter().zip(&cells.spans).map(|(partition, span)| {
            let slots =
                cells.order[own.clone()].iter().map(|&row| span.start + partition.labels[row as usize] as usize);
            slots.enumerate().map(|(lane, slot)| tally.sums[slot].0[lane] / cells.sizes[slot] as f64).sum()
        });
        Ok(shares.collect::<Vec<f64>>())
    })?;
    Ok((0..partitions.len()).map(|at| parts.iter().map(|part| part[at]).sum::<f64>() / 2.0).collect())
}

/// Data with no clusters: rows that are uniform on a box. Distances do not depend on where the box
/// lies or how it is turned, so its sides describe it.
pub struct Reference<'a> {
    pub rows: usize,
    pub sides: &'a [f64],
    pub seed: u64,
}

impl Reference<'_> {
    /// For each of that many reference sets, the log W of every fit of the sweep.
    pub fn log_dispersions(&self, sets: usize, sweep: &Sweep, power: f64, runtime: &Runtime) -> Result<Vec<Vec<f64>>> {
        runtime.plan(sets * sweep.steps());
        runtime.map(0..sets, usize::MAX, |set| {
            let mut generator = generator(self.seed, set as u64);
            let rows = self.draw(&mut generator, runtime)?;
            let fits = sweep.run::<_, Euclidean>(&sweep.plans(&rows, &mut generator, runtime)?, &rows, runtime)?;
            if power == 2.0 {
                return Ok(fits.iter().map(|fit| log_half_scatter(&rows, &fit.solution)).collect());
            }
            let partitions: Vec<_> = fits.iter().map(|fit| fit.solution.partition()).collect();
            log_dispersions(&rows, &partitions, power, runtime)
        })
    }

    fn draw(&self, generator: &mut Generator, runtime: &Runtime) -> Result<Dense> {
        let mut values = buffer::with_capacity(self.rows * self.sides.len())?;
        for side in self.sides {
            runtime.check()?;
            values.extend((0..self.rows).map(|_| side * generator.random::<f64>()));
        }
        Dense::load(&Table::of_matrix(&values, self.rows), Weights::EQUAL, runtime)
    }
}
