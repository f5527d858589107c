//! Estimates the candidates' gains behind the quantised screen, which reads a quarter of the memory.
//!
//! Bytes find the rows that may be closer to a candidate, and shorts bound what each of those saves.

use super::gains::Gain;
use super::seed_distances::CandidateGains;
use crate::data::{Dense, Rows};
use crate::kernel::quantised::{FewCentres, Interval, Points};
use crate::kernel::BATCH;
use crate::simd::Precision;
use crate::{Centres, Result, Runtime};

/// Where bytes prove too coarse, shorts take this many steps before bytes get another try.
const STEPS_IN_SHORTS: usize = 15;

/// Covers the rounding of a row's limit, and of the squares of its interval.
const ROUNDING: f64 = 1e-6;

pub struct RoundedRows<'a> {
    rows: &'a Dense,
    points: &'a Points,
    steps_in_shorts: usize,
}

impl<'a> RoundedRows<'a> {
    /// `None` where the `f32` screen is quicker. It is without bytes, as candidates fill half a panel.
    pub fn new(rows: &'a Dense, seeds: usize, runtime: &Runtime) -> Result<Option<Self>> {
        let has_bytes = Points::coarsest_for(runtime.isa, rows.dim()) == Precision::Byte;
        let is_large = seeds >= 32 && rows.values().len() >= if cfg!(feature = "recheck") { 1 << 16 } else { 1 << 20 };
        if !has_bytes || !is_large || !(64..=Points::MOST_COLUMNS).contains(&rows.dim()) {
            return Ok(None);
        }
        let points = rows.points(runtime)?;
        let is_usable = points.has(Precision::Byte) && (0..rows.count()).all(|row| points.is_trusted(row));
        Ok(is_usable.then_some(Self { rows, points, steps_in_shorts: 0 }))
    }

    /// The gains in each chunk of `batches`. `limits` holds the rows' squared distances so far, rounded up.
    pub fn candidate_gains(
        &mut self,
        candidates: &Centres,
        limits: &[f32],
        batches: usize,
        runtime: &Runtime,
    ) -> Result<Vec<CandidateGains>> {
        let Self { rows, points, .. } = *self;
        let precision = if self.steps_in_shorts > 0 { Precision::Short } else { Precision::Byte };
        let (few, count) = (FewCentres::new(points, candidates, precision, runtime)?, candidates.count());
        let chunks = limits[..rows.count()].chunks(batches * BATCH).zip((0..rows.count()).step_by(batches * BATCH));
        let all: Vec<u32> = (0..(batches * BATCH) as u32).collect();
        let nanos = rows.count() * few.0.nanos_per_scan() * few.0.groups().len();
        let parts = runtime.map_with(
            chunks,
            nanos,
            || Ok(Vec::new()),
            |found, (limits, first)| {
                few.list_within(points, first, &all[..limits.len()], limits, found);
                let mut gains = vec![Gain::default(); count];
                let (mut closer, mut false_alarms) = (vec![0; limits.len().div_ceil(BATCH) * count], 0);
                for (position, &[at, candidate]) in found.iter().enumerate() {
                    found
                        .get(position + 4)
                        .inspect(|later| points.prefetch(Precision::Short, first + later[0] as usize));
                    let (at, Interval { low, high }) =
                        (at as usize, few.0.distance(points, first + at as usize, candidate));
                    let (limit, weight) = (f64::from(limits[at]), rows.weight(first + at));
                    let most = limit * (1.0 + ROUNDING) - f64::from(low.max(0.0)).powi(2);
                    let least = (limit * (1.0 - ROUNDING) - f64::from(high).powi(2)).max(0.0);
                    if most < 0.0 {
                        false_alarms += 1;
                        continue;
                    }
                    closer[at / BATCH * count + candidate as usize] |= 1 << (at % BATCH);
                    gains[candidate as usize].estimate += weight * (most + least) / 2.0;
                    gains[candidate as usize].error += weight * (most - least) / 2.0;
                }
                Ok((CandidateGains { gains, closer }, false_alarms))
            },
        )?;
        let is_too_coarse = parts.iter().map(|part| part.1).sum::<usize>() > rows.count() / 3;
        self.steps_in_shorts = if is_too_coarse { STEPS_IN_SHORTS } else { self.steps_in_shorts.saturating_sub(1) };
        Ok(parts.into_iter().map(|part| part.0).collect())
    }
}
