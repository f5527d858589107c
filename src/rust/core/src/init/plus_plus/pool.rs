//! Screens the likely candidates of many steps at once, as a pass over wide rows takes little longer for
//! many points than for a few.
//!
//! Distances from the seeds only shrink, so a proposal that would be rejected now will be rejected later.
//! The others are the pool.

use super::bracket::Bracket;
use super::offers::Offers;
use super::seed_distances::{Chunk, SeedDistances};
use crate::data::{CentreIndex, Dense, Rows};
use crate::kernel::BATCH;
use crate::kernel::quantised::{FewCentres, Interval, Points};
use crate::random::Generator;
use crate::simd::Precision;
use crate::{Result, buffer};

const FEWEST_COLUMNS: usize = 48;

/// After this many seeds, a candidate is nearer to so few rows that the quantised screen pays, if as many are to come.
const SEEDS_BEFORE_ROUNDING: usize = 20;

/// Covers the rounding of the squares of an interval.
const ROUNDING: f32 = 1e-6;

/// The batches of a chunk that a point may be nearer to, each with its bracket.
type Brackets = Vec<(usize, Bracket)>;

pub struct Pool {
    clusters: usize,
    /// How many points it may have. Their brackets take half the memory of the rows, at most.
    room: usize,
    points: Vec<u32>,
    /// For each chunk and point.
    brackets: Vec<Vec<Brackets>>,
    are_bytes_too_coarse: bool,
}

impl Pool {
    /// `None` where it would not pay.
    pub fn new(dim: usize, clusters: usize, candidates: usize) -> Option<Self> {
        let room = (dim / 64 * 16).clamp(24, 96);
        let pays = dim >= FEWEST_COLUMNS && 2 * (candidates + 1) <= room;
        pays.then(|| Self { clusters, room, points: Vec::new(), brackets: Vec::new(), are_bytes_too_coarse: false })
    }

    pub fn brackets(&self, chunk: usize, place: usize) -> &[(usize, Bracket)] {
        &self.brackets[chunk][place]
    }

    pub fn brackets_of(&self, place: usize) -> usize {
        self.brackets.iter().map(|of_chunk| of_chunk[place].len()).sum()
    }

    /// The places of a step's points. If one is not in the pool, that is filled anew.
    pub fn admit<R: Rows, T: CentreIndex<R>>(
        &mut self,
        distances: &SeedDistances<R, T>,
        points: Vec<u32>,
        generator: &Generator,
    ) -> Result<Vec<usize>> {
        let places = points.iter().map(|point| self.points.iter().position(|pooled| pooled == point));
        if let Some(places) = places.collect() {
            return Ok(places);
        }
        let (count, steps_left) = (points.len(), self.clusters - distances.seeds.len());
        let wanted = self.room.min(count + (steps_left - 1) * (count - 1) * 3 / 2);
        self.points = points;
        self.points.extend(distances.foresee(generator.clone(), wanted - count)?);
        while self.brackets.len() < distances.chunks().len() {
            let batches = distances.chunks().next().map_or(0, |chunk| chunk.so_far.len());
            self.brackets.push((0..wanted).map(|_| buffer::with_capacity(batches)).collect::<Result<_>>()?);
        }
        self.brackets.iter_mut().flatten().for_each(Vec::clear);
        match self.rounded_rows(distances)? {
            Some((rows, rounded)) => self.fill_by_rounded(distances, rows, rounded)?,
            None => self.fill(distances)?,
        }
        Ok((0..count).collect())
    }

    fn fill<R: Rows, T: CentreIndex<R>>(&mut self, distances: &SeedDistances<R, T>) -> Result<()> {
        let (rows, isa) = (distances.rows, distances.runtime.isa);
        let offers = Offers::Unscored(distances.index_of(&self.points)?, None);
        distances.runtime.map(
            distances.chunks().zip(&mut self.brackets),
            offers.nanos(rows),
            |(mut chunk, kept)| {
                offers.visit(isa, rows, &mut chunk, |_, point, batch, bracket| kept[point].push((batch, *bracket)))
            },
        )?;
        Ok(())
    }

    /// `None` where the `f32` screen is quicker.
    fn rounded_rows<'a, R: Rows, T: CentreIndex<R>>(
        &self,
        distances: &SeedDistances<'a, R, T>,
    ) -> Result<Option<(&'a Dense, &'a Points)>> {
        let (runtime, dim) = (distances.runtime, distances.rows.dim());
        let pays = distances.seeds.len() >= SEEDS_BEFORE_ROUNDING
            && self.clusters >= 2 * SEEDS_BEFORE_ROUNDING
            && (64..=Points::MOST_COLUMNS).contains(&dim)
            && runtime.isa.product_rate(Points::coarsest_for(runtime.isa, dim)) > 1;
        let Some(rows) = T::euclidean_rows(distances.rows).filter(|_| pays) else { return Ok(None) };
        let rounded = rows.points(runtime)?;
        Ok((0..rows.count()).all(|row| rounded.is_trusted(row)).then_some((rows, rounded)))
    }

    /// The coarsest precision finds the rows that may be nearer to a point, and shorts bracket those.
    fn fill_by_rounded<R: Rows, T: CentreIndex<R>>(
        &mut self,
        distances: &SeedDistances<R, T>,
        rows: &Dense,
        rounded: &Points,
    ) -> Result<()> {
        let has_bytes = rounded.has(Precision::Byte) && !self.are_bytes_too_coarse;
        let precision = if has_bytes { Precision::Byte } else { Precision::Short };
        let few = FewCentres::new(rounded, &rows.centres_at(&self.points)?, precision, distances.runtime)?;
        let nanos = rows.count() * few.0.nanos_per_scan() * few.0.groups().len();
        let tasks = distances.chunks().zip(&mut self.brackets);
        let false_alarms = distances.runtime.map(tasks, nanos, |(Chunk { first, so_far, .. }, kept)| {
            let (mut found, mut false_alarms) = (Vec::new(), 0);
            for ((batch, so_far), start) in so_far.iter().enumerate().zip((first..).step_by(BATCH)) {
                let limits = &so_far.high.0[..BATCH.min(rows.count() - start)];
                few.list_within(rounded, start, limits, &mut found);
                found.iter().for_each(|&[lane, _]| rounded.prefetch(Precision::Short, start + lane as usize));
                for (lane, point) in found.iter().map(|&[lane, point]| (lane as usize, point)) {
                    let Interval { low, high } = few.0.distance(rounded, start + lane, point);
                    let (low, kept) = (low.max(0.0).powi(2) * (1.0 - ROUNDING), &mut kept[point as usize]);
                    if low >= limits[lane] {
                        false_alarms += 1;
                        continue;
                    }
                    if kept.last().is_none_or(|last| last.0 != batch) {
                        kept.push((batch, Bracket::far(BATCH)));
                    }
                    let (_, bracket) = kept.last_mut().expect("it was just added");
                    (bracket.low.0[lane], bracket.high.0[lane]) = (low, high.powi(2) * (1.0 + ROUNDING));
                }
            }
            Ok(false_alarms)
        })?;
        self.are_bytes_too_coarse |= false_alarms.iter().sum::<usize>() > rows.count() * self.points.len() / 16;
        Ok(())
    }
}
