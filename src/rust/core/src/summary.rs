//! Each column's mean in each cluster, read in place from the caller's table.

use crate::data::{Borrowed, Weights, power_of_two};
use crate::{Partition, Result, Runtime};

/// What the labelled rows hold in one column. Values that are not finite are missing.
#[derive(Debug, Clone)]
pub struct ColumnSummary {
    /// For each cluster, the share of its weight that has a value, and the mean of those values.
    pub present: Vec<f64>,
    pub means: Vec<f64>,
    pub overall: f64,
    /// The root of the mean squared difference from `overall`, to which a missing value adds nothing.
    pub deviation: f64,
}

/// A summary of each column. A mean of no values is NaN.
pub fn of_columns(
    data: &Borrowed,
    partition: Partition,
    weights: &Weights,
    runtime: &Runtime,
) -> Result<Vec<ColumnSummary>> {
    let mut totals = vec![Tally::default(); partition.clusters];
    partition.labelled().for_each(|(row, cluster)| totals[cluster].add(weights.get(row as usize)));
    let clusters = Clusters { labels: partition.labels, weights, totals };
    match data {
        Borrowed::Dense(table) => runtime.map(0..data.dim(), 4 * data.count() * data.dim(), |column| {
            Ok(clusters.summarise(|| (0..table.count()).map(|row| (row, table.value(row, column)))))
        }),
        Borrowed::Sparse(table) => {
            let (positions, stored) = (table.positions()?, table.columns.iter().map(|(rows, _)| rows.len()));
            let nanos = 8 * (stored.sum::<usize>() + partition.clusters * data.dim());
            runtime.map(0..data.dim(), nanos, |column| Ok(clusters.summarise(|| table.entries(column, &positions))))
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    mass: f64,
}

impl Tally {
    fn add(&mut self, weight: f64) {
        self.count += 1;
        self.mass += weight;
    }

    /// The mass that is left without some rows. Counting makes it exactly 0 where none is left.
    fn without(self, some: &[Self]) -> f64 {
        let (count, mass) = some.iter().fold((0, 0.0), |(count, mass), part| (count + part.count, mass + part.mass));
        if count == self.count { 0.0 } else { (self.mass - mass).max(0.0) }
    }
}

struct Clusters<'a> {
    labels: &'a [u32],
    weights: &'a Weights,
    totals: Vec<Tally>,
}

impl Clusters<'_> {
    /// `entries` gives rows and values. The rows that it leaves out hold 0.
    fn summarise<I: Iterator<Item = (usize, f64)>>(&self, entries: impl Fn() -> I) -> ColumnSummary {
        let clusters = self.totals.len();
        let labelled = || {
            let cells = entries().map(|(row, x)| (self.labels[row] as usize, self.weights.get(row), x));
            cells.filter(|&(cluster, ..)| cluster < clusters)
        };
        let finite = || labelled().filter(|(.., x)| x.is_finite());
        // The unit keeps squares within range. Counting from a value keeps the digits of a column with a large offset.
        let unit = power_of_two(finite().fold(0.0, |most, (.., x)| if x.abs() > most { x.abs() } else { most }), 0);
        let is_full = entries().size_hint().0 == self.labels.len();
        let origin = finite().next().filter(|_| is_full).map_or(0.0, |(.., x)| x * unit);

        let (mut sums, mut seen) = (vec![0.0; clusters], vec![[Tally::default(); 2]; clusters]);
        for (cluster, weight, x) in labelled() {
            seen[cluster][usize::from(x.is_finite())].add(weight);
            sums[cluster] += if x.is_finite() { weight * (x * unit - origin) } else { 0.0 };
        }
        let zeros = Vec::from_iter(self.totals.iter().zip(&seen).map(|(all, seen)| all.without(seen)));
        let masses = Vec::from_iter(seen.iter().zip(&zeros).map(|([_, stored], zeros)| stored.mass + zeros));
        let overall = sums.iter().sum::<f64>() / masses.iter().sum::<f64>();
        let squares = finite().map(|(_, weight, x)| weight * (x * unit - origin - overall).powi(2)).sum::<f64>()
            + zeros.iter().sum::<f64>() * overall.powi(2);
        ColumnSummary {
            present: masses.iter().zip(&self.totals).map(|(mass, all)| mass / all.mass).collect(),
            means: sums.iter().zip(&masses).map(|(sum, mass)| (origin + sum / mass) / unit).collect(),
            overall: (origin + overall) / unit,
            deviation: (squares / self.totals.iter().map(|all| all.mass).sum::<f64>()).sqrt() / unit,
        }
    }
}
