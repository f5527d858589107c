//! A weighted sample that stands in for long data.
//!
//! Half of it goes to the clusters of some solution in equal parts, and half to the rows in
//! proportion to their losses, so that neither small clusters nor outliers are missed.
//! Weights undo that bias (Bachem, Lucic and Krause 2018, "Scalable k-means clustering via
//! lightweight coresets").

use rand::RngExt;

use crate::data::{CentreIndex, Rows, Weights};
use crate::family::Family;
use crate::random::Generator;
use crate::solution::Solution;
use crate::{Result, Runtime, buffer};

const CHUNK: usize = 1 << 13;

/// Whether a row that deserves several places gets them, or one with all its weight.
#[derive(Clone, Copy)]
pub enum Repeats {
    Allowed,
    Merged,
}

pub struct Sample {
    rows: Vec<u32>,
    weights: Weights,
}

impl Sample {
    /// A size that is enough to fit and search on.
    pub fn size_for(clusters: usize) -> usize {
        (100 * clusters).max(2000)
    }

    /// About `size` rows. Within a cluster the picks are evenly spaced, and every cluster gets some.
    pub fn draw<R: Rows, F: Family<R>>(
        rows: &R,
        solution: &Solution,
        size: usize,
        repeats: Repeats,
        generator: &mut Generator,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (clusters, half) = (solution.centres.count(), size as f64 / 2.0);
        let most = if matches!(repeats, Repeats::Allowed) { half } else { 1.0 };
        let index = F::Index::new(runtime.isa, rows, &solution.centres)?;
        let mut chances: Vec<f32> = buffer::zeroed(rows.count())?;
        let per_mass: Vec<f64> = solution.stats.iter().map(|stats| half / clusters as f64 / stats.mass).collect();
        let total = solution.total.max(f64::MIN_POSITIVE);
        runtime.map(
            chances.chunks_mut(CHUNK).enumerate(),
            rows.count() * (2 + rows.width() / 3),
            |(task, chances)| {
                for (chance, row) in chances.iter_mut().zip(task * CHUNK..) {
                    let cluster = solution.labels[row] as usize;
                    let per_weight = per_mass[cluster] + half * (F::loss(index.quick(rows, row, cluster)) / total);
                    *chance = (rows.weight(row) * per_weight).min(most) as f32;
                }
                Ok(())
            },
        )?;
        let mut credits: Vec<f64> = (0..clusters).map(|_| generator.random()).collect();
        let (mut chosen, mut weights) =
            (buffer::with_capacity(size + clusters)?, buffer::with_capacity(size + clusters)?);
        for (row, (&chance, &cluster)) in chances.iter().zip(&solution.labels).enumerate() {
            let credit = &mut credits[cluster as usize];
            *credit += f64::from(chance);
            while *credit >= 1.0 {
                *credit -= 1.0;
                chosen.push(row as u32);
                weights.push(rows.weight(row) / f64::from(chance));
            }
        }
        Ok(Self { rows: chosen, weights: Weights::new(weights) })
    }

    /// A copy of the sampled rows.
    pub fn copy<R: Rows>(self, rows: &R) -> Result<R> {
        rows.select(&self.rows, self.weights)
    }

    /// A copy of `size` of the sampled rows, drawn at random.
    pub fn copy_some<R: Rows>(&self, rows: &R, size: usize, generator: &mut Generator) -> Result<R> {
        let places = buffer::collect((0..size).map(|_| generator.random_range(0..self.rows.len() as u32)))?;
        let chosen = buffer::collect(places.iter().map(|&place| self.rows[place as usize]))?;
        rows.select(&chosen, self.weights.select(&places)?)
    }
}
