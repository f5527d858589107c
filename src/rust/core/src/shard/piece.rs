//! One shard in memory, and its answers. It keeps nothing between them, so they are the same whether it
//! was held or read again.

use rand::RngExt;

use super::{Labelling, Layout, Parcel, Reply, Request, Task};
use crate::algorithm::assignment::spread_ties;
use crate::algorithm::refill::Leavers;
use crate::data::{Borrowed, CentreIndex, Rows, Weights};
use crate::distance::{Prepared, with_family};
use crate::family::Family;
use crate::nearest::{self, Finder};
use crate::random::{Generator, generator};
use crate::solution::losses;
use crate::sums::{ClusterStats, Sums};
use crate::{Centres, LEFT_OUT, Result, Runtime, buffer, with_rows};

pub struct Shard {
    pub(super) data: Prepared,
    /// Takes these rows' weights to the unit that all shards share.
    weight_factor: f64,
    packs_sparse: bool,
}

impl Shard {
    pub fn open(data: &Borrowed, weights: Weights, layout: &Layout, runtime: &Runtime) -> Result<Self> {
        Ok(Self::new(layout.prepare(data, weights, runtime)?, layout.weight_unit(), layout.sparse_values.is_some()))
    }

    pub(super) fn new(data: Prepared, weight_unit: f64, packs_sparse: bool) -> Self {
        let weight_factor = with_rows!(&data.rows, |rows| rows.weights().restore(1.0)) / weight_unit;
        Self { data, weight_factor, packs_sparse }
    }

    /// Shards draw independently if each has its own `number`.
    pub fn answer(&self, request: &Request, number: u64, runtime: &Runtime) -> Result<Reply> {
        let mut reply = Reply { height: self.data.count(), ..Reply::default() };
        let (labelling, task) = match request {
            Request::Label(labelling, task) => (labelling, task),
            &Request::Pick { share, seed } => {
                reply.rows = self.pack(&draw(reply.height, |_| share, generator(seed, number)))?;
                return Ok(reply);
            }
        };
        let Labelling { centres, .. } = labelling;
        let mut labels = match *task {
            Task::Sift { margin, .. } if margin > 0.0 => self.settled_labels(centres, margin, runtime)?,
            _ => self.labels(labelling, runtime)?,
        };
        match task {
            Task::Draw { by_cluster, sure_loss, seed, .. } => {
                let mut chance = self.row_losses(centres, &labels, runtime)?;
                for (row, loss) in chance.iter_mut().enumerate() {
                    *loss = (self.weight(row) * (by_cluster[labels[row] as usize] + *loss / sure_loss)).min(1.0);
                }
                let chosen = draw(reply.height, |row| chance[row], generator(*seed, number));
                reply.rows = self.pack(&chosen)?;
                reply.rows.weights.iter_mut().zip(chosen).for_each(|(weight, row)| *weight /= chance[row as usize]);
            }
            &Task::Sift { most, .. } => {
                let close = (0..).zip(&labels).filter(|&(_, &label)| label == LEFT_OUT).map(|(row, _)| row);
                reply.rows = self.pack(&close.take(most + 1).collect::<Vec<_>>())?;
                reply.sums = Some(self.sums(&labels, centres.count(), runtime)?);
                reply.losses = self.losses(centres, |row| labels[row] as usize, runtime)?;
            }
            Task::Leavers { means, stats, count } => {
                reply.positions = self.leavers(&mut labels, means, stats, *count, runtime)?;
                reply.rows = self.pack(&reply.positions)?;
            }
            Task::Finish { means, overall, with_labels } => {
                reply.losses = self.losses(means, |row| labels[row] as usize, runtime)?;
                reply.losses.extend(self.losses(overall, |_| 0, runtime)?);
                reply.labels = if *with_labels { labels } else { Vec::new() };
            }
        }
        Ok(reply)
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        with_rows!(&self.data.rows, |rows| rows.weight(row)) * self.weight_factor
    }

    pub(super) fn labels(&self, labelling: &Labelling, runtime: &Runtime) -> Result<Vec<u32>> {
        fn in_family<R: Rows, F: Family<R>>(rows: &R, labelling: &Labelling, runtime: &Runtime) -> Result<Vec<u32>> {
            let mut labels = nearest::labels(rows, &F::Index::new(runtime.isa, rows, &labelling.centres)?, runtime)?;
            if labelling.spreads_ties {
                let spread = spread_ties::<R, F>(rows, &labelling.centres, &labels, runtime)?;
                spread.iter().for_each(|step| labels[step.row as usize] = step.to);
            }
            Ok(labels)
        }
        with_family!(self.data, |rows, F| in_family::<_, F>(rows, labelling, runtime))
    }

    /// The nearest centre of each row that has at least this margin over the others, and else [`LEFT_OUT`].
    fn settled_labels(&self, centres: &Centres, margin: f64, runtime: &Runtime) -> Result<Vec<u32>> {
        fn in_family<R: Rows, F: Family<R>>(
            rows: &R,
            centres: &Centres,
            margin: f64,
            runtime: &Runtime,
        ) -> Result<Vec<u32>> {
            let index = F::Index::new(runtime.isa, rows, centres)?;
            nearest::map_rows(rows, &index, runtime, |finder, row, lane| {
                // The screen only spares exact distances, so the split is the same on every instruction set.
                let (near, far) = (finder.ranking.nearest_at_most[lane], finder.ranking.runner_up_at_least[lane]);
                if f64::from(far.min(1e18)) * 0.9999 - f64::from(near) > margin * index.unit() {
                    return finder.ranking.nearest[lane];
                }
                let (label, [near, far]) = two_distances(rows, &index, finder, row, lane);
                if far - near >= margin { label } else { LEFT_OUT }
            })
        }
        with_family!(self.data, |rows, F| in_family::<_, F>(rows, centres, margin, runtime))
    }

    /// Each row's distances from its two nearest centres, in the terms of [`Family::drift`].
    pub(super) fn distances(&self, centres: &Centres, runtime: &Runtime) -> Result<Vec<[f64; 2]>> {
        fn in_family<R: Rows, F: Family<R>>(rows: &R, centres: &Centres, runtime: &Runtime) -> Result<Vec<[f64; 2]>> {
            let index = F::Index::new(runtime.isa, rows, centres)?;
            nearest::map_rows(rows, &index, runtime, |finder, row, lane| {
                two_distances(rows, &index, finder, row, lane).1
            })
        }
        with_family!(self.data, |rows, F| in_family::<_, F>(rows, centres, runtime))
    }

    fn row_losses(&self, centres: &Centres, labels: &[u32], runtime: &Runtime) -> Result<Vec<f64>> {
        fn in_family<R: Rows, F: Family<R>>(
            rows: &R,
            centres: &Centres,
            labels: &[u32],
            runtime: &Runtime,
        ) -> Result<Vec<f64>> {
            let index = F::Index::new(runtime.isa, rows, centres)?;
            nearest::map_each_row(rows, runtime, |row| F::loss(index.quick(rows, row, labels[row] as usize)))
        }
        with_family!(self.data, |rows, F| in_family::<_, F>(rows, centres, labels, runtime))
    }

    pub(super) fn sums(&self, labels: &[u32], clusters: usize, runtime: &Runtime) -> Result<Sums> {
        with_rows!(&self.data.rows, |rows| Sums::of(rows, labels, clusters, runtime))
            .map(|sums| self.in_shared_unit(sums))
    }

    pub(super) fn in_shared_unit(&self, mut sums: Sums) -> Sums {
        sums.totals.values_mut().iter_mut().for_each(|total| *total *= self.weight_factor);
        sums.stats.iter_mut().for_each(|stats| stats.mass *= self.weight_factor);
        sums
    }

    pub(super) fn losses(
        &self,
        centres: &Centres,
        label: impl Fn(usize) -> usize + Sync,
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        let label: &(dyn Fn(usize) -> usize + Sync) = &label;
        let losses = with_family!(self.data, |rows, F| losses::<_, F>(rows, centres, label, runtime))?;
        Ok(losses.into_iter().map(|loss| loss * self.weight_factor).collect())
    }

    /// The rows, in order, that gain most by leaving. Their labels become [`LEFT_OUT`].
    pub(super) fn leavers(
        &self,
        labels: &mut [u32],
        means: &Centres,
        stats: &[ClusterStats],
        count: usize,
        runtime: &Runtime,
    ) -> Result<Vec<u32>> {
        let stats: Vec<_> =
            stats.iter().map(|stats| ClusterStats::new(stats.size, stats.mass / self.weight_factor)).collect();
        let (mut leavers, mut best) = (Leavers::new(labels.len(), means.count())?, Vec::new());
        for _ in 0..count {
            let (gain, row) =
                with_family!(self.data, |rows, F| leavers.best::<_, F>(rows, labels, means, &stats, runtime))?;
            if gain < 0.0 {
                break;
            }
            labels[row] = LEFT_OUT;
            best.push(row as u32);
        }
        best.sort_unstable();
        Ok(best)
    }

    pub(super) fn pack(&self, chosen: &[u32]) -> Result<Parcel> {
        let chosen = || chosen.iter().map(|&row| row as usize);
        let mut parcel =
            Parcel { weights: buffer::collect(chosen().map(|row| self.weight(row)))?, ..Parcel::default() };
        with_rows!(&self.data.rows, |rows| {
            let entries = |row| rows.entries(row).filter(|&(_, x)| x != 0.0 || !self.packs_sparse);
            let stored = chosen().map(|row| entries(row).count());
            parcel.values = buffer::with_capacity(stored.clone().sum())?;
            chosen().for_each(|row| parcel.values.extend(entries(row).map(|(_, x)| x)));
            if self.packs_sparse {
                parcel.lengths = buffer::collect(stored.map(|length| length as u32))?;
                parcel.columns = buffer::with_capacity(parcel.values.len())?;
                parcel.columns.extend(chosen().flat_map(entries).map(|(column, _)| column as u32));
            }
        });
        Ok(parcel)
    }
}

fn draw(rows: usize, chance: impl Fn(usize) -> f64, mut generator: Generator) -> Vec<u32> {
    (0..rows as u32).filter(|&row| generator.random::<f64>() < chance(row as usize)).collect()
}

/// A screened row's nearest centre, and its exact distances from that and from the runner-up.
fn two_distances<R>(
    rows: &R,
    index: &impl CentreIndex<R>,
    finder: &Finder,
    row: usize,
    lane: usize,
) -> (u32, [f64; 2]) {
    let pair = finder.two_nearest(rows, index, row, lane);
    (pair[0], pair.map(|centre| index.exact(rows, row, centre as usize).sqrt()))
}
