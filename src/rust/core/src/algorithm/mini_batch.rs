//! Sculley (2010), "Web-scale k-means clustering": centres follow small random batches of rows.
//!
//! Sculley weighs all past batches alike, so a centre soon stops wherever it is. Here old batches
//! fade, and centres keep moving until a fixed sample of rows shows no more gain. His batches are
//! uniform, and would lose a few far rows that make up most of the total. Ours come from a
//! `Sample` that favours them.
//!
//! A run takes a few hundred batches. Where the data is only a few batches long, it is quicker to make
//! every batch of all rows, as bounds then carry over from one to the next.

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use super::Observer;
use super::assignment::NearestCentre;
use super::refill::refill;
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::random::{Generator, generator};
use crate::sample::{Repeats, Sample};
use crate::solution::Solution;
use crate::solution::{Convergence, Refined};
use crate::sums::Sums;
use crate::{Centres, Result, Runtime, buffer, nearest};

const BATCHES_PER_ITERATION: usize = 10;
const BATCHES_IN_POOL: usize = 64;

/// The share of a centre's past mass that outlasts a batch.
const MEMORY: f64 = 0.4;

/// The run stops after `PATIENCE` iterations that do not lower the sample's loss by this share. A
/// centre can take that long to creep from one group to the next.
const TOLERANCE: f64 = 3e-4;
const PATIENCE: u32 = 10;

/// The noise that this leaves in the centres costs about 0.3 % after the last pass.
fn batch_size(clusters: usize) -> usize {
    (64 * clusters).max(2048)
}

/// Whether batches are drawn from the rows. Otherwise each is all of them.
pub fn draws_batches(rows: usize, clusters: usize) -> bool {
    rows > BATCHES_IN_POOL * batch_size(clusters)
}

/// The observer sees the labels of the last pass alone.
pub fn run<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Centres,
    limit: u32,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Refined> {
    let refined = if draws_batches(rows.count(), start.count()) {
        on_drawn_batches::<R, F>(rows, start, limit, runtime)?
    } else {
        on_all_rows::<R, F>(rows, start, limit, runtime)?
    };
    observer(&refined.labels)?;
    Ok(refined)
}

/// Lloyd's algorithm, until few rows still move. As ever, an iteration is several batches.
fn on_all_rows<R: Rows, F: Family<R>>(rows: &R, start: &Centres, limit: u32, runtime: &Runtime) -> Result<Refined> {
    // In few columns, centres can creep a long way while few rows move.
    let few = rows.count() / if rows.dim() < 32 { 1000 } else { 100 };
    let (clusters, mut assignment) = (start.count(), NearestCentre::new(rows.count())?);
    assignment.assign::<R, F>(rows, start.try_clone()?, 0.0, runtime)?;
    let mut sums = Sums::of(rows, assignment.labels(), clusters, runtime)?;
    let (mut batches, mut has_settled, mut refills) = (1, false, 0);
    loop {
        if sums.has_empty_cluster() {
            let mut labels = buffer::collect(assignment.labels().iter().copied())?;
            let refilled = refill::<R, F>(rows, &mut labels, &mut sums, runtime)?;
            refilled.iter().for_each(|step| assignment.relabel(step.row, step.to));
            // Rows that are too close to tell apart may leave their clusters for ever.
            has_settled &= refills > clusters;
            refills += refilled.len();
        }
        if has_settled || batches == limit as usize * BATCHES_PER_ITERATION {
            let finished = has_settled.then(|| batches.div_ceil(BATCHES_PER_ITERATION) as u32);
            let convergence = Convergence::new(finished, limit, refills);
            return Ok(Refined { labels: assignment.into_labels(), centres: None, convergence });
        }
        let centres = F::centres(rows, assignment.labels(), &sums, runtime)?;
        let moves = assignment.assign::<R, F>(rows, centres, 0.0, runtime)?.moves;
        sums.apply(rows, &moves, runtime)?;
        if sums.is_worn() {
            sums = Sums::of(rows, assignment.labels(), clusters, runtime)?;
        }
        (batches, has_settled) = (batches + 1, moves.len() <= few);
    }
}

fn on_drawn_batches<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Centres,
    limit: u32,
    runtime: &Runtime,
) -> Result<Refined> {
    let clusters = start.count();
    // A fixed stream, as given centres must cost the caller's generator nothing.
    let generator = &mut generator(0, 0);
    let label_all = |centres: &Centres| nearest::labels(rows, &F::Index::new(runtime.isa, rows, centres)?, runtime);
    let first = Solution::of_labels::<R, F>(rows, label_all(start)?, Some(start.try_clone()?), clusters, runtime)?;
    let batch_size = batch_size(clusters);
    let pool = Sample::draw::<R, F>(rows, &first, BATCHES_IN_POOL * batch_size, Repeats::Allowed, generator, runtime)?;
    drop(first);
    let sample = pool.copy_some(rows, 4 * batch_size, generator)?;
    let mut learner = Learner { centres: start.try_clone()?, masses: vec![0.0; clusters], is_alive: Vec::new() };
    let (mut lowest, mut idle, mut finished, mut refills) = (f64::INFINITY, 0, None, 0);
    for iteration in 1..=limit {
        learner.is_alive = vec![false; clusters];
        for _ in 0..BATCHES_PER_ITERATION {
            learner.learn::<R, F>(&pool.copy_some(rows, batch_size, generator)?, runtime)?;
        }
        let losses = learner.losses::<R, F>(&sample, runtime)?;
        refills += learner.revive(&sample, &losses, generator)?;
        let loss: f64 = losses.iter().sum();
        (lowest, idle) = if loss < lowest * (1.0 - TOLERANCE) { (loss, 0) } else { (lowest, idle + 1) };
        if idle == PATIENCE {
            finished = Some(iteration);
            break;
        }
    }

    let mut labels = label_all(&learner.centres)?;
    if !uses_every_label(&labels, clusters) {
        let mut sums = Sums::of(rows, &labels, clusters, runtime)?;
        refills += refill::<R, F>(rows, &mut labels, &mut sums, runtime)?.len();
    }
    Ok(Refined { labels, centres: None, convergence: Convergence::new(finished, limit, refills) })
}

fn uses_every_label(labels: &[u32], clusters: usize) -> bool {
    let mut is_used = vec![false; clusters];
    let is_new = |&&label: &&u32| !std::mem::replace(&mut is_used[label as usize], true);
    labels.iter().filter(is_new).take(clusters).count() == clusters
}

struct Learner {
    centres: Centres,
    /// The faded weight of the rows that each centre is the mean of.
    masses: Vec<f64>,
    /// Whether a centre has been nearest to any row in this iteration.
    is_alive: Vec<bool>,
}

impl Learner {
    fn learn<R: Rows, F: Family<R>>(&mut self, batch: &R, runtime: &Runtime) -> Result<()> {
        let labels = nearest::labels(batch, &F::Index::new(runtime.isa, batch, &self.centres)?, runtime)?;
        let Sums { totals, stats, .. } = Sums::of(batch, &labels, self.masses.len(), runtime)?;
        for (cluster, stats) in stats.iter().enumerate().filter(|(_, stats)| stats.size > 0) {
            // A small cluster keeps the mass of several rows, or its centre would jump from row to row.
            let past = self.masses[cluster] * MEMORY.powf((stats.size as f64 / 32.0).min(1.0));
            let mass = past + stats.mass;
            self.centres[cluster].iter_mut().zip(&totals[cluster]).for_each(|(c, sum)| *c = (*c * past + sum) / mass);
            F::centre_from_mean(&mut self.centres[cluster]);
            (self.masses[cluster], self.is_alive[cluster]) = (mass, true);
        }
        Ok(())
    }

    /// Each row's weighted loss at its nearest centre.
    fn losses<R: Rows, F: Family<R>>(&mut self, sample: &R, runtime: &Runtime) -> Result<Vec<f64>> {
        let index = F::Index::new(runtime.isa, sample, &self.centres)?;
        let labels = nearest::labels(sample, &index, runtime)?;
        labels.iter().for_each(|&label| self.is_alive[label as usize] = true);
        let loss =
            |(row, &label): (usize, &u32)| sample.weight(row) * F::loss(index.quick(sample, row, label as usize));
        buffer::collect(labels.iter().enumerate().map(loss))
    }

    /// Moves each dead centre onto a row, drawn as k-means++ would. Returns how many it moved.
    fn revive(&mut self, sample: &impl Rows, losses: &[f64], generator: &mut Generator) -> Result<usize> {
        let dead: Vec<usize> = (0..self.masses.len()).filter(|&cluster| !self.is_alive[cluster]).collect();
        // There is no such row where the whole sample lies on centres.
        let Some(chances) = (!dead.is_empty()).then(|| WeightedIndex::new(losses).ok()).flatten() else { return Ok(0) };
        for &cluster in &dead {
            let row = generator.sample(&chances) as u32;
            self.centres[cluster].copy_from_slice(&sample.centres_at(&[row])?[0]);
            self.masses[cluster] = 0.0;
        }
        Ok(dead.len())
    }
}
