//! The course of a fit, iteration by iteration.

use std::marker::PhantomData;

use crate::algorithm::assignment::Rule;
use crate::data::Rows;
use crate::family::Family;
use crate::solution::Solution;
use crate::{Centres, Result, Runtime, buffer};

/// The state after one iteration.
#[derive(Debug, Clone)]
pub struct Snapshot<C = Centres> {
    pub centres: C,
    /// Kept only on request.
    pub labels: Option<Vec<u32>>,
    /// Rows whose label differs from the snapshot before.
    pub moved: usize,
    pub total: f64,
}

pub struct Recorder<'a, R, F> {
    family: PhantomData<F>,
    rows: &'a R,
    keeps_labels: bool,
    latest: Vec<u32>,
    pub snapshots: Vec<Snapshot>,
}

impl<'a, R: Rows, F: Family<R>> Recorder<'a, R, F> {
    /// Records the seeds, each with the rows that the rule gives it.
    pub fn new(rows: &'a R, seeds: &Centres, rule: Rule, keeps_labels: bool, runtime: &Runtime) -> Result<Self> {
        let labels = rule.labels::<R, F>(rows, seeds, runtime)?;
        let mut recorder =
            Self { family: PhantomData, rows, keeps_labels, latest: labels.clone(), snapshots: Vec::new() };
        recorder.push(labels, Some(seeds.try_clone()?), seeds.count(), runtime)?;
        Ok(recorder)
    }

    pub fn record(&mut self, labels: &[u32], runtime: &Runtime) -> Result<()> {
        let clusters = self.snapshots[0].centres.count();
        self.push(buffer::collect(labels.iter().copied())?, None, clusters, runtime)
    }

    /// Records the final labels, unless the last snapshot has them.
    pub fn finish(mut self, labels: &[u32], runtime: &Runtime) -> Result<Vec<Snapshot>> {
        if self.latest != labels {
            self.record(labels, runtime)?;
        }
        Ok(self.snapshots)
    }

    fn push(&mut self, labels: Vec<u32>, centres: Option<Centres>, clusters: usize, runtime: &Runtime) -> Result<()> {
        let Solution { labels, centres, total, .. } =
            Solution::of_labels::<R, F>(self.rows, labels, centres, clusters, runtime)?;
        let moved = labels.iter().zip(&self.latest).filter(|(now, before)| now != before).count();
        self.latest.copy_from_slice(&labels);
        self.snapshots.push(Snapshot { centres, labels: self.keeps_labels.then_some(labels), moved, total });
        Ok(())
    }
}
