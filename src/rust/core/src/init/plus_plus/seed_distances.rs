//! Every row's squared distance from the nearest seed so far.

use rand::Rng;

use super::gains::{self, Gain};
use super::rounded::RoundedRows;
use crate::data::{CentreIndex, Rows};
use crate::kernel::scan::set_bits;
use crate::kernel::screen::Panels;
use crate::kernel::{Scores, BATCH};
use crate::nearest::{consecutive, screening_nanos};
use crate::random::Generator;
use crate::{buffer, Result, Runtime};

/// From this many seeds on, it pays to pack the rows for the screen once.
const WORTH_PACKING: usize = 5;

/// Sums run over batches, and then over chunks that depend on the data alone.
pub struct SeedDistances<'a, R> {
    rows: &'a R,
    runtime: &'a Runtime<'a>,
    /// The rows as a screen needs them, where that pays. At most one is set.
    panels: Option<Panels>,
    rounded: Option<RoundedRows<'a>>,
    batches: Vec<BatchDistances>,
    /// How many batches make a chunk.
    chunk: usize,
    /// Each chunk's sum of weighted distances.
    potentials: Vec<f64>,
    /// The distances in screen units, rounded up.
    limits: Vec<[f32; BATCH]>,
}

#[derive(Clone, Copy)]
struct BatchDistances {
    distances: [f64; BATCH],
    potential: f64,
}

/// What each candidate would gain in one chunk, and from which rows.
pub struct CandidateGains {
    pub gains: Vec<Gain>,
    /// A word of bits for each batch and candidate.
    pub closer: Vec<u64>,
}

impl<'a, R: Rows> SeedDistances<'a, R> {
    /// Before the first seed, all rows count as equally far.
    pub fn new(rows: &'a R, runtime: &'a Runtime) -> Result<Self> {
        let chunk = (1024 / rows.width()).clamp(1, 64).max((rows.count() / 2048).min(6));
        let batch = |number: usize| {
            let mut batch = BatchDistances { distances: [0.0; BATCH], potential: 0.0 };
            batch.distances[..size(rows, number)].fill(1.0);
            batch.add_up(rows, number);
            batch
        };
        let batches = buffer::collect((0..rows.count().div_ceil(BATCH)).map(batch))?;
        let potentials = batches.chunks(chunk).map(potential).collect();
        let limits = buffer::filled(batches.len(), [f32::NEG_INFINITY; BATCH])?;
        Ok(Self { rows, runtime, panels: None, rounded: None, batches, chunk, potentials, limits })
    }

    /// Gets the rows ready for being screened once for each of `seeds`.
    pub fn pack<T: CentreIndex<R>>(&mut self, index: &T, seeds: usize) -> Result<()> {
        let rounded = T::euclidean_rows(self.rows).map(|rows| RoundedRows::new(rows, seeds, self.runtime));
        self.rounded = rounded.transpose()?.flatten();
        let screen = index.dense_screen(self.rows).filter(|_| seeds >= WORTH_PACKING && self.rounded.is_none());
        self.panels = screen.map(|(screen, data)| Panels::new(screen.transform(), data, self.runtime)).transpose()?;
        Ok(())
    }

    pub fn draw(&self, generator: &mut Generator, seeds: &[u32]) -> u32 {
        let point = &mut (generator.random::<f64>() * self.potentials.iter().sum::<f64>());
        let mut find = || {
            let first = self.chunk * locate(self.potentials.iter().copied(), point)?;
            let number =
                first + locate(self.batches[first..].iter().take(self.chunk).map(|batch| batch.potential), point)?;
            let share = |lane: usize| self.rows.weight(number * BATCH + lane) * self.batches[number].distances[lane];
            Some(number * BATCH + locate((0..size(self.rows, number)).map(share), point)?)
        };
        // Failing that, the rows that are left differ from the seeds by less than a distance can show.
        let is_new = |&row: &usize| seeds.iter().all(|&seed| !self.rows.same(row, seed as usize));
        find().or_else(|| (0..self.rows.count()).find(is_new)).unwrap_or(0) as u32
    }

    pub fn candidate_gains(&mut self, index: &impl CentreIndex<R>) -> Result<Vec<CandidateGains>> {
        if let Some((rounded, candidates)) = self.rounded.as_mut().zip(index.dense_centres()) {
            return rounded.candidate_gains(candidates, self.limits.as_flattened(), self.chunk, self.runtime);
        }
        let (rows, runtime, candidates) = (self.rows, self.runtime, index.count());
        let nanos = rows.count() * screening_nanos(rows, candidates) / 2;
        let packed = index.dense_screen(rows).zip(self.panels.as_ref());
        let tasks = self.limits.chunks(self.chunk).enumerate();
        runtime.map_with(
            tasks,
            nanos,
            || Scores::new(candidates),
            |scores, (chunk, limits)| {
                let mut gains = vec![Gain::default(); candidates];
                let mut closer = Vec::with_capacity(limits.len() * candidates);
                let mut weights = [1.0; BATCH];
                for (limits, number) in limits.iter().zip(chunk * self.chunk..) {
                    let (first, size) = (number * BATCH, size(rows, number));
                    match packed {
                        Some(((screen, _), panels)) => screen.score(runtime.isa, panels.batch(first), scores),
                        None => index.score(rows, &consecutive(first)[..size], scores),
                    }
                    if !rows.weights().are_equal() {
                        (0..size).for_each(|lane| weights[lane] = rows.weight(first + lane) as f32);
                    }
                    gains::add(runtime.isa, scores, limits, &weights, &mut gains, &mut closer);
                }
                Ok(CandidateGains { gains, closer })
            },
        )
    }

    /// The first candidate that gains most. Where the screen cannot tell, `f64` distances do, so
    /// that the winner is the same on every instruction set.
    pub fn best(&self, index: &impl CentreIndex<R>, offered: &[CandidateGains]) -> Result<usize> {
        // This covers the weights that are too small for `f32`.
        let underflow = 1e-17 * self.rows.count() as f64;
        let range = |candidate: usize| {
            let gains = offered.iter().map(|offered| offered.gains[candidate]);
            let (estimate, error) =
                gains.fold((0.0, underflow), |sum, gain| (sum.0 + gain.estimate, sum.1 + gain.error));
            (estimate - error, estimate + error)
        };
        let ranges: Vec<(f64, f64)> = (0..index.count()).map(range).collect();
        let to_beat = ranges.iter().fold(0.0, |best, range| range.0.max(best));
        let is_beaten = |candidate: usize| ranges[candidate].1 < to_beat;
        let contenders: Vec<usize> = (0..index.count()).filter(|&candidate| !is_beaten(candidate)).collect();
        if let [only] = contenders[..] {
            return Ok(only);
        }
        let mut best = (0, f64::NEG_INFINITY);
        for candidate in contenders {
            let gain = self.gain(index, candidate, offered)?;
            best = if gain > best.1 { (candidate, gain) } else { best };
        }
        Ok(best.0)
    }

    fn gain(&self, index: &impl CentreIndex<R>, candidate: usize, offered: &[CandidateGains]) -> Result<f64> {
        let gains = self.runtime.map(offered.iter().enumerate(), self.rows.count(), |(chunk, offered)| {
            let mut gain = 0.0;
            for (closer, number) in offered.closer.chunks(index.count()).zip(chunk * self.chunk..) {
                for (lane, row) in set_bits(closer[candidate]).map(|lane| (lane, number * BATCH + lane)) {
                    let saving = self.batches[number].distances[lane] - index.quick(self.rows, row, candidate);
                    gain += self.rows.weight(row) * saving.max(0.0);
                }
            }
            Ok(gain)
        })?;
        Ok(gains.iter().sum())
    }

    /// Makes a seed of a candidate. Without its gains it is the first, and nearest to every row.
    pub fn admit(
        &mut self,
        index: &impl CentreIndex<R>,
        candidate: usize,
        offered: Option<&[CandidateGains]>,
    ) -> Result<()> {
        let (rows, size_of_chunk) = (self.rows, self.chunk);
        let to_screen_units = index.unit() * index.unit() * (1.0 + 2e-7);
        let chunks = self.batches.chunks_mut(size_of_chunk).zip(self.limits.chunks_mut(size_of_chunk));
        let nanos = rows.count() * (2 + rows.width() / 3) / if offered.is_some() { 6 } else { 1 };
        self.runtime.map(
            chunks.zip(&mut self.potentials).enumerate(),
            nanos,
            |(chunk, ((batches, limits), sum))| {
                let first = chunk * size_of_chunk;
                let closer = |at: usize| match offered {
                    Some(offered) => offered[chunk].closer.get(at * index.count() + candidate).copied().unwrap_or(0),
                    None => u64::MAX >> (BATCH - size(rows, first + at)),
                };
                for (at, (batch, limits)) in batches.iter_mut().zip(limits).enumerate() {
                    if offered.is_some() {
                        set_bits(closer(at + 1)).for_each(|lane| rows.prefetch((first + at + 1) * BATCH + lane));
                    }
                    for lane in set_bits(closer(at)) {
                        let distance = index.quick(rows, (first + at) * BATCH + lane, candidate);
                        let nearest = &mut batch.distances[lane];
                        *nearest = if offered.is_some() && *nearest < distance { *nearest } else { distance };
                        limits[lane] = (*nearest * to_screen_units) as f32;
                    }
                    if closer(at) != 0 {
                        batch.add_up(rows, first + at);
                    }
                }
                *sum = potential(batches);
                Ok(())
            },
        )?;
        Ok(())
    }
}

impl BatchDistances {
    fn add_up(&mut self, rows: &impl Rows, number: usize) {
        let mut shares = self.distances;
        if !rows.weights().are_equal() {
            (0..size(rows, number)).for_each(|lane| shares[lane] *= rows.weight(number * BATCH + lane));
        }
        // Eight sums, as one would wait on each addition.
        let mut sums = [0.0; 8];
        shares.chunks_exact(8).for_each(|shares| sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share));
        self.potential = sums.iter().sum();
    }
}

/// How many rows a batch has.
fn size(rows: &impl Rows, batch: usize) -> usize {
    BATCH.min(rows.count() - batch * BATCH)
}

fn potential(batches: &[BatchDistances]) -> f64 {
    batches.iter().map(|batch| batch.potential).sum()
}

/// The share in which `point` falls, which is never an empty one. `point` becomes the place within it.
fn locate(shares: impl Iterator<Item = f64>, point: &mut f64) -> Option<usize> {
    let mut last = None;
    for (position, share) in shares.enumerate().filter(|&(_, share)| share > 0.0) {
        last = Some(position);
        if *point < share {
            break;
        }
        *point -= share;
    }
    last
}
