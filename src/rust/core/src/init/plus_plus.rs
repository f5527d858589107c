//! Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding".
//!
//! Each seed is drawn with a chance in proportion to its weight times its squared distance from
//! the seeds so far. The greedy form draws several candidates and keeps the one that gains most.

use rand::Rng;

use super::Generator;
use crate::data::{Rows, Targets};
use crate::family::Family;
use crate::kernel::scan::set_bits;
use crate::kernel::{Scores, BATCH};
use crate::nearest::{consecutive, screening_nanos};
use crate::{buffer, Centres, Result, Runtime};

pub fn greedy_candidates(clusters: usize) -> usize {
    2 + (clusters as f64).ln() as usize
}

/// The seeds' rows, in the order drawn.
pub fn choose<R: Rows, F: Family<R>>(
    rows: &R,
    clusters: usize,
    candidates: usize,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Vec<u32>> {
    let mut field = Field::new(rows)?;
    let mut seeds = Vec::with_capacity(clusters);
    while seeds.len() < clusters {
        let tries = if seeds.is_empty() { 1 } else { candidates };
        let drawn: Vec<u32> = (0..tries).map(|_| field.draw(generator, &seeds)).collect();
        if tries == 1 && seeds.len() + 1 == clusters {
            seeds.push(drawn[0]);
            break;
        }
        let targets = F::Targets::new(runtime.isa, rows, &Centres::at_rows(rows, &drawn)?)?;
        let winner = field.admit_best(&targets, seeds.is_empty(), runtime)?;
        seeds.push(drawn[winner]);
    }
    Ok(seeds)
}

/// Every row's squared distance from the nearest seed, in chunks that depend on the data alone.
struct Field<'a, R> {
    rows: &'a R,
    chunk: usize,
    distances: Vec<f64>,
    /// The distances in screen units, rounded up, batch by batch.
    limits: Vec<[f32; BATCH]>,
    /// Each chunk's sum of weighted distances.
    potentials: Vec<f64>,
}

/// What each candidate would gain in one chunk, and from which rows.
struct Offers {
    gains: Vec<f64>,
    /// A word of bits for each batch and candidate.
    closer: Vec<u64>,
}

impl<'a, R: Rows> Field<'a, R> {
    /// Before the first seed, all rows count as equally far.
    fn new(rows: &'a R) -> Result<Self> {
        let chunk = (32_768 / rows.width()).clamp(1, 2048).next_multiple_of(BATCH);
        let distances = buffer::filled(rows.count(), 1.0)?;
        let potentials = distances.chunks(chunk).enumerate().map(|(at, part)| potential(rows, at * chunk, part));
        let limits = buffer::zeroed(rows.count().div_ceil(BATCH))?;
        Ok(Self { rows, chunk, potentials: potentials.collect(), distances, limits })
    }

    fn draw(&self, generator: &mut Generator, seeds: &[u32]) -> u32 {
        let mut point = generator.random::<f64>() * self.potentials.iter().sum::<f64>();
        let Some(chunk) = locate(self.potentials.iter().copied(), &mut point) else {
            // The rows that are left differ from the seeds by less than a distance can show.
            let is_new = |&row: &usize| seeds.iter().all(|&seed| !self.rows.same(row, seed as usize));
            return (0..self.rows.count()).find(is_new).unwrap_or(0) as u32;
        };
        let first = chunk * self.chunk;
        let rows = first..self.rows.count().min(first + self.chunk);
        let offset = locate(rows.map(|row| self.rows.weight(row) * self.distances[row]), &mut point);
        (first + offset.expect("the chunk has potential")) as u32
    }

    /// Makes a seed of the candidate that gains most, and returns its index.
    fn admit_best(&mut self, targets: &impl Targets<R>, is_first: bool, runtime: &Runtime) -> Result<usize> {
        let (rows, chunk, candidates) = (self.rows, self.chunk, targets.count());
        let nanos = rows.count() * screening_nanos(rows, candidates);
        let mut offers = Vec::new();
        let mut winner = 0;
        if !is_first {
            let scores = || Scores::new(candidates);
            offers = runtime.map_with((0..rows.count()).step_by(chunk), nanos, scores, |scores, first| {
                Ok(self.offers(targets, first, scores, runtime))
            })?;
            let gain = |candidate: usize| offers.iter().map(|offers| offers.gains[candidate]).sum::<f64>();
            winner = (1..candidates).fold(0, |best, next| if gain(next) > gain(best) { next } else { best });
        }

        let to_screen_units = targets.unit() * targets.unit() * (1.0 + 1e-6);
        let chunks = self.distances.chunks_mut(chunk).zip(self.limits.chunks_mut(chunk / BATCH));
        runtime.map(chunks.zip(&mut self.potentials).enumerate(), nanos / 4, |(at, ((distances, limits), sum))| {
            let mut changed = false;
            for (batch, (distances, limits)) in distances.chunks_mut(BATCH).zip(limits).enumerate() {
                let all = u64::MAX >> (BATCH - distances.len());
                for lane in set_bits(if is_first { all } else { offers[at].closer[batch * candidates + winner] }) {
                    distances[lane] = targets.quick(rows, at * chunk + batch * BATCH + lane, winner);
                    limits[lane] = (distances[lane] * to_screen_units) as f32;
                    changed = true;
                }
            }
            if changed {
                *sum = potential(rows, at * chunk, distances);
            }
            Ok(())
        })?;
        Ok(winner)
    }

    /// The screen only says where to look. Gains come from `f64` distances, so that the winner is
    /// the same on every instruction set.
    fn offers(&self, targets: &impl Targets<R>, first: usize, scores: &mut Scores, runtime: &Runtime) -> Offers {
        let (rows, end) = (self.rows, self.rows.count().min(first + self.chunk));
        let mut gains = vec![0.0; targets.count()];
        let mut closer = Vec::with_capacity(self.chunk / BATCH * gains.len());
        for first in (first..end).step_by(BATCH) {
            targets.score(rows, &consecutive(first)[..BATCH.min(end - first)], scores);
            for (candidate, gain) in gains.iter_mut().enumerate() {
                let mut bits = 0;
                for lane in set_bits(scores.within(runtime.isa, candidate, &self.limits[first / BATCH])) {
                    let saving = self.distances[first + lane] - targets.quick(rows, first + lane, candidate);
                    if saving > 0.0 {
                        *gain += rows.weight(first + lane) * saving;
                        bits |= 1 << lane;
                    }
                }
                closer.push(bits);
            }
        }
        Offers { gains, closer }
    }
}

fn potential(rows: &impl Rows, first: usize, distances: &[f64]) -> f64 {
    // Four sums, as one would wait on each addition.
    let mut sums = [0.0; 4];
    for (at, four) in distances.chunks(4).enumerate() {
        for (lane, distance) in four.iter().enumerate() {
            sums[lane] += rows.weight(first + 4 * at + lane) * distance;
        }
    }
    sums.iter().sum()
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
