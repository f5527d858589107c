//! Every row's squared distance from the nearest seed so far. Brackets decide what they can, and `f64`
//! distances the rest, so that the seeds are the same on every instruction set.

use std::iter::once;
use std::sync::OnceLock;

use super::bracket::{Bracket, Gain};
use super::envelope::{Envelope, batch_size};
use super::offers::Offers;
use crate::data::{CentreIndex, Rows};
use crate::kernel::scan::set_bits;
use crate::kernel::scores::{BATCH, Line};
use crate::nearest::{Finder, TwoNearest, batches, screening_nanos, task_rows};
use crate::random::Generator;
use crate::simd::Isa;
use crate::{Result, Runtime, buffer};

/// Covers the `f32` roundings in a batch's sum of savings.
const ROUNDING: f64 = 4e-6;

/// Two candidates that win only each other gain alike. Rounding, which differs for sparse rows, must not part them.
const TIE: f64 = 1e-10;

/// A row's nearest seed among those up to the second number.
type Known = [u32; 2];

/// The rows of one task.
pub struct Chunk<B> {
    pub number: usize,
    pub first: usize,
    /// The bracket of each batch.
    pub so_far: B,
}

pub struct SeedDistances<'a, R, T> {
    pub rows: &'a R,
    pub runtime: &'a Runtime<'a>,
    pub seeds: Vec<u32>,
    pub latest: T,
    /// Made on first need.
    all: OnceLock<T>,
    /// For each batch. They take in the latest seed along with the next candidates, which saves a pass.
    brackets: Vec<Bracket>,
    /// Brought up to date only for the rows that need it.
    known: Vec<Known>,
    envelope: Envelope,
    /// The rows of a chunk. They depend on the data alone, as sums run over chunks.
    height: usize,
}

impl<'a, R: Rows, T: CentreIndex<R>> SeedDistances<'a, R, T> {
    pub fn new(rows: &'a R, first: u32, candidates: usize, runtime: &'a Runtime) -> Result<Self> {
        let far = |batch| Bracket::far(batch_size(rows.count(), batch));
        let mut distances = Self {
            rows,
            runtime,
            seeds: vec![first],
            latest: T::new(runtime.isa, rows, &rows.centres_at(&[first])?)?,
            all: OnceLock::new(),
            brackets: buffer::collect((0..rows.count().div_ceil(BATCH)).map(far))?,
            known: buffer::zeroed(rows.count())?,
            envelope: Envelope::new(0, Vec::new())?,
            height: task_rows(rows.count(), screening_nanos(rows, candidates)),
        };
        distances.tighten_envelope()?;
        Ok(distances)
    }

    pub fn admit(&mut self, seed: u32) -> Result<()> {
        self.seeds.push(seed);
        (self.latest, self.all) = (self.index_of(&[seed])?, OnceLock::new());
        Ok(())
    }

    pub fn index_of(&self, points: &[u32]) -> Result<T> {
        T::new(self.runtime.isa, self.rows, &self.rows.centres_at(points)?)
    }

    fn all(&self) -> Result<&T> {
        match self.all.get() {
            Some(all) => Ok(all),
            None if self.seeds.len() == 1 => Ok(&self.latest),
            None => self.index_of(&self.seeds).map(|all| self.all.get_or_init(|| all)),
        }
    }

    pub fn chunks(&self) -> impl DoubleEndedIterator<Item = Chunk<&[Bracket]>> + ExactSizeIterator + Send {
        let (height, chunks) = (self.height, self.brackets.chunks(self.height / BATCH).enumerate());
        chunks.map(move |(number, so_far)| Chunk { number, first: number * height, so_far })
    }

    pub fn draw(&mut self, generator: &mut Generator) -> Result<u32> {
        while self.envelope.has_area() {
            match self.envelope.draw(generator, |row, level| self.is_above(row, level))? {
                Some(row) => return Ok(row),
                None => self.tighten_envelope()?,
            }
        }
        // The rows that are left differ from the seeds by less than a distance can show.
        let is_new = |&row: &usize| self.seeds.iter().all(|&seed| !self.rows.same(row, seed as usize));
        Ok((0..self.rows.count()).find(is_new).unwrap_or(0) as u32)
    }

    /// Up to `count` rows that would be drawn if no seed were added.
    pub fn foresee(&self, mut generator: Generator, count: usize) -> Result<Vec<u32>> {
        let draw = || self.envelope.draw(&mut generator, |row, level| self.is_above(row, level)).transpose();
        std::iter::from_fn(draw).take(count).collect()
    }

    /// Whether a row's weighted distance is above `level`.
    fn is_above(&self, row: usize, level: f64) -> Result<bool> {
        let (level, Bracket { low, high }) = (level / self.rows.weight(row), &self.brackets[row / BATCH]);
        let in_screen_units = level * self.latest.unit() * self.latest.unit();
        if in_screen_units >= f64::from(high.0[row % BATCH]) || level >= self.latest.quick(self.rows, row, 0) {
            return Ok(false);
        }
        if in_screen_units < f64::from(low.0[row % BATCH]) {
            return Ok(true);
        }
        let all = self.all()?;
        Ok((0..all.count()).all(|seed| level < all.quick(self.rows, row, seed)))
    }

    fn tighten_envelope(&mut self) -> Result<()> {
        let mut known = std::mem::take(&mut self.known);
        let (rows, all, height) = (self.rows, self.all()?, self.height);
        let (tasks, nanos) = (known.chunks_mut(height).enumerate(), rows.count() * screening_nanos(rows, all.count()));
        let heights = self.runtime.map(tasks, nanos, |(chunk, known)| {
            let (first, mut heights) = (chunk * height, vec![0.0_f64; known.len().div_ceil(BATCH)]);
            let listed = first as u32..(first + known.len()) as u32;
            for (row, distance) in measure(self.runtime.isa, rows, all, first, known, listed)? {
                let (height, share) = (&mut heights[(row - first) / BATCH], rows.weight(row) * distance);
                *height = if share > *height { share } else { *height };
            }
            Ok(heights)
        })?;
        (self.known, self.envelope) = (known, Envelope::new(rows.count(), heights.concat())?);
        Ok(())
    }

    /// The first candidate that gains most.
    pub fn best(&mut self, candidates: &[u32], offers: &Offers<T>) -> Result<u32> {
        let gains = self.bracket_gains(candidates.len(), offers)?;
        // This covers the weights that are too small for `f32`.
        let underflow = 1e-17 * self.rows.count() as f64;
        let to_beat = gains.iter().fold(0.0, |best, gain| gain.least.max(best)) * (1.0 - ROUNDING) - underflow;
        let mut contenders: Vec<usize> = Vec::new();
        for (at, gain) in gains.iter().enumerate() {
            let is_beaten = gain.most * (1.0 + ROUNDING) < to_beat;
            let is_twin = |&earlier: &usize| self.rows.same(candidates[earlier] as usize, candidates[at] as usize);
            if !is_beaten && !contenders.iter().any(is_twin) {
                contenders.push(at);
            }
        }
        if let [only] = contenders[..] {
            return Ok(candidates[only]);
        }
        let gains = self.exact_gains(candidates, &contenders, offers)?;
        let best = (0..gains.len()).fold(0, |best, at| if gains[at] > gains[best] * (1.0 + TIE) { at } else { best });
        Ok(candidates[contenders[best]])
    }

    /// Also takes the latest seed into the brackets.
    fn bracket_gains(&mut self, candidates: usize, offers: &Offers<T>) -> Result<Vec<Gain>> {
        let (rows, isa, height) = (self.rows, self.runtime.isa, self.height);
        let tasks = self.brackets.chunks_mut(height / BATCH).enumerate();
        let parts = self.runtime.map(tasks, offers.nanos(rows), |(number, so_far)| {
            let (first, mut gains) = (number * height, vec![Gain::default(); candidates]);
            let (mut weights, mut weighed) = (Line([1.0; BATCH]), usize::MAX);
            offers.visit(isa, rows, &mut Chunk { number, first, so_far }, |brackets, point, batch, offer| {
                let Some(candidate) = point.checked_sub(1) else { return brackets[batch].lower(isa, offer) };
                if !rows.weights().are_equal() && std::mem::replace(&mut weighed, batch) != batch {
                    let lanes = weights.0.iter_mut().zip(first + batch * BATCH..rows.count());
                    lanes.for_each(|(weight, row)| *weight = rows.weight(row) as f32);
                }
                brackets[batch].add_savings(isa, offer, &weights, &mut gains[candidate]);
            })?;
            Ok(gains)
        })?;
        let add = |sum: Gain, part: Gain| Gain { least: sum.least + part.least, most: sum.most + part.most };
        Ok((0..candidates).map(|at| parts.iter().map(|part| part[at]).fold(Gain::default(), add)).collect())
    }

    /// Those of the candidates at some positions.
    fn exact_gains(&mut self, candidates: &[u32], positions: &[usize], offers: &Offers<T>) -> Result<Vec<f64>> {
        let mut known = std::mem::take(&mut self.known);
        let (rows, isa, all) = (self.rows, self.runtime.isa, self.all()?);
        let index = self.index_of(&positions.iter().map(|&at| candidates[at]).collect::<Vec<_>>())?;
        let (tasks, nanos) = (self.chunks().zip(known.chunks_mut(self.height)), offers.nanos(rows) + 4 * rows.count());
        let parts = self.runtime.map(tasks, nanos, |(mut chunk, known)| {
            let (first, mut nearer) = (chunk.first, vec![Vec::new(); positions.len()]);
            offers.visit(isa, rows, &mut chunk, |brackets, point, batch, offer| {
                if let Some(slot) = positions.iter().position(|&at| at + 1 == point) {
                    let lanes = set_bits(brackets[batch].undercut_by(isa, offer));
                    nearer[slot].extend(lanes.map(|lane| (first + batch * BATCH + lane) as u32));
                }
            })?;
            let gain = |(slot, nearer): (usize, &Vec<u32>)| {
                let saving = |(row, before): (usize, f64)| rows.weight(row) * (before - index.quick(rows, row, slot));
                let savings = measure(isa, rows, all, first, known, nearer.iter().copied())?.map(saving);
                Ok(savings.filter(|&saving| saving > 0.0).sum())
            };
            nearer.iter().enumerate().map(gain).collect::<Result<Vec<f64>>>()
        })?;
        self.known = known;
        Ok((0..positions.len()).map(|slot| parts.iter().map(|part| part[slot]).sum()).collect())
    }
}

/// Each of the `listed` rows with its distance from the nearest of `seeds`. `known` starts at row `first`.
#[inline(always)]
fn measure<'a, R: Rows>(
    isa: Isa,
    rows: &'a R,
    seeds: &'a impl CentreIndex<R>,
    first: usize,
    known: &'a mut [Known],
    listed: impl Iterator<Item = u32> + Clone + 'a,
) -> Result<impl Iterator<Item = (usize, f64)> + 'a> {
    let (last, mut to_screen) = (seeds.count() as u32 - 1, Vec::new());
    for row in listed.clone().take_while(|_| last > 0) {
        let [nearest, seen] = known[row as usize - first];
        if last - seen > last / 8 {
            to_screen.push(row);
        } else if seen < last {
            let nearest = TwoNearest::among(rows, seeds, row as usize, once(nearest).chain(seen + 1..=last)).nearest;
            known[row as usize - first] = [nearest, last];
        }
    }
    if !to_screen.is_empty() {
        let mut finder = Finder::new(isa, seeds.count())?;
        for batch in batches(rows, &to_screen) {
            finder.screen(rows, seeds, batch);
            for (lane, row) in batch.iter().map(|&row| row as usize).enumerate() {
                known[row - first] = [finder.nearest(rows, seeds, row, lane), last];
            }
        }
    }
    let nearest = move |row: usize| if last > 0 { known[row - first][0] as usize } else { 0 };
    Ok(listed.map(|row| row as usize).map(move |row| (row, seeds.quick(rows, row, nearest(row)))))
}
