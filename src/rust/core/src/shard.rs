//! One piece of data that is clustered together with others, which may lie on other machines.
//!
//! These are the steps of k-means|| and of Lloyd's algorithm that need the rows. Each gives the same
//! answer whether the shard has been kept, with its bounds, or loaded again.

use std::cmp::Ordering;

use rand::Rng;

use crate::algorithm::assignment::NearestCentre;
use crate::algorithm::refill::Leavers;
use crate::data::{CentreIndex, Rows};
use crate::family::Euclidean;
use crate::random::Generator;
use crate::shortlist::{Candidate, Shortlist};
use crate::solution::losses;
use crate::sums::{ClusterStats, Sums};
use crate::{buffer, nearest, Centres, Result, Runtime};

/// Its rows must be in the frame that all shards share.
pub struct Shard<R> {
    pub rows: R,
    /// Set by [`Self::assign`], with the number of centres.
    assignment: Option<(usize, NearestCentre)>,
}

/// A row that may become a seed. Those with the highest priorities, over all shards, do.
#[derive(Debug, Clone, Copy)]
pub struct Nominee {
    pub row: u32,
    pub priority: f64,
}

impl Candidate for Nominee {
    fn order(&self, other: &Self) -> Ordering {
        other.priority.total_cmp(&self.priority).then(self.row.cmp(&other.row))
    }
}

impl<R: Rows> Shard<R> {
    pub fn new(rows: R) -> Self {
        Self { rows, assignment: None }
    }

    /// Up to `count` rows, drawn in proportion to their squared distances from `seeds`, or evenly if
    /// there are none. Priorities (Duffield, Lund and Thorup 2007) save the pass that would find the
    /// total of those distances.
    pub fn nominate(
        &self,
        seeds: Option<&Centres>,
        count: usize,
        generator: &mut Generator,
        runtime: &Runtime,
    ) -> Result<Vec<Nominee>> {
        let rows = &self.rows;
        let distances = match seeds {
            None => buffer::filled(rows.count(), 1.0)?,
            Some(seeds) => {
                let means = R::Means::new(runtime.isa, rows, seeds)?;
                nearest::map_rows(rows, &means, runtime, |finder, row, lane| {
                    means.quick(rows, row, finder.nearest(rows, &means, row, lane) as usize)
                })?
            }
        };
        let mut shortlist = Shortlist::<Nominee>::new(count)?;
        for (distance, row) in distances.into_iter().zip(0..) {
            let priority = distance / (1.0 - generator.random::<f64>());
            if priority > shortlist.bar().map_or(0.0, |last| last.priority) {
                shortlist.offer(Nominee { row, priority });
            }
        }
        Ok(shortlist.finish())
    }

    /// Labels each row with its nearest centre, but for the `exceptions`, which are rows with labels.
    pub fn assign(&mut self, centres: Centres, exceptions: &[[u32; 2]], runtime: &Runtime) -> Result<()> {
        let clusters = centres.count();
        // Taken out, so that an interrupted step leaves no stale bounds behind.
        let mut assignment = match self.assignment.take() {
            Some((known, assignment)) if known == clusters => assignment,
            _ => NearestCentre::new(self.rows.count(), clusters)?,
        };
        assignment.assign::<R, Euclidean>(&self.rows, centres, 0.0, runtime)?;
        exceptions.iter().for_each(|&[row, label]| assignment.relabel(row, label));
        self.assignment = Some((clusters, assignment));
        Ok(())
    }

    pub fn labels(&self) -> &[u32] {
        self.assigned().1.labels()
    }

    /// They are taken afresh: running sums would round differently in a shard that was kept.
    pub fn sums(&self, runtime: &Runtime) -> Result<Sums> {
        Sums::of(&self.rows, self.labels(), self.assigned().0, runtime)
    }

    /// The greatest gain that a row has from leaving its cluster, and that row. The means and
    /// statistics are those over all shards.
    pub fn best_leaver(&self, means: &Centres, stats: &[ClusterStats], runtime: &Runtime) -> Result<(f64, usize)> {
        Leavers::new(self.rows.count(), means.count())?.best::<R, Euclidean>(
            &self.rows,
            self.labels(),
            means,
            stats,
            runtime,
        )
    }

    /// This shard's part of each cluster's sum of squares.
    pub fn scatter(&self, means: &Centres, runtime: &Runtime) -> Result<Vec<f64>> {
        let labels = self.labels();
        losses::<R, Euclidean>(&self.rows, means, |row| labels[row] as usize, runtime)
    }

    fn assigned(&self) -> &(usize, NearestCentre) {
        self.assignment.as_ref().expect("the rows have been assigned")
    }
}
