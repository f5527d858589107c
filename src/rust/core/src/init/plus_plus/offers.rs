//! Brackets the rows' distances from a step's *points*: the latest seed, and then each candidate.

use super::bracket::Bracket;
use super::envelope::batch_size;
use super::pool::Pool;
use super::seed_distances::{Chunk, SeedDistances};
use crate::Result;
use crate::data::{CentreIndex, Rows};
use crate::kernel::screen::Panels;
use crate::kernel::{BATCH, Scores};
use crate::nearest::{consecutive, screening_nanos};
use crate::random::Generator;
use crate::simd::Isa;

/// From this many seeds on, it pays to pack the rows for the screen once.
const WORTH_PACKING: usize = 5;

/// The choice changes no seed.
pub enum Screening {
    EveryStep(Option<Panels>),
    Ahead(Pool),
}

pub enum Offers<'a, T> {
    Unscored(T, Option<&'a Panels>),
    /// With each point's place in the pool.
    Pooled(&'a Pool, Vec<usize>),
}

impl Screening {
    pub fn new<R: Rows, T: CentreIndex<R>>(
        distances: &SeedDistances<R, T>,
        clusters: usize,
        candidates: usize,
    ) -> Result<Self> {
        let screen = distances.latest.dense_screen(distances.rows).filter(|_| clusters > 2);
        if let Some(pool) = screen.and_then(|_| Pool::new(distances.rows.dim(), clusters, candidates)) {
            return Ok(Self::Ahead(pool));
        }
        let panels = screen
            .filter(|_| clusters >= WORTH_PACKING)
            .map(|(screen, data)| Panels::new(screen.transform(), data, distances.runtime));
        Ok(Self::EveryStep(panels.transpose()?))
    }

    /// `generator` is the one that will draw the candidates of later steps.
    pub fn offers<R: Rows, T: CentreIndex<R>>(
        &mut self,
        distances: &SeedDistances<R, T>,
        candidates: &[u32],
        generator: &Generator,
    ) -> Result<Offers<'_, T>> {
        let points = [&distances.seeds[distances.seeds.len() - 1..], candidates].concat();
        Ok(match self {
            Self::EveryStep(panels) => Offers::Unscored(distances.index_of(&points)?, panels.as_ref()),
            Self::Ahead(pool) => {
                let places = pool.admit(distances, points, generator)?;
                Offers::Pooled(pool, places)
            }
        })
    }
}

impl<T> Offers<'_, T> {
    /// A rough time to visit all chunks.
    pub fn nanos<R: Rows>(&self, rows: &R) -> usize
    where
        T: CentreIndex<R>,
    {
        match self {
            Self::Unscored(index, _) => rows.count() * screening_nanos(rows, index.count()) / 2,
            Self::Pooled(pool, places) => 30 * places.iter().map(|&place| pool.brackets_of(place)).sum::<usize>(),
        }
    }

    /// Calls `take` with each point that may be nearer to some row of a batch, with that batch's number in the chunk,
    /// and with the point's bracket. For each batch, the points come in order.
    #[inline(always)]
    pub fn visit<R: Rows, B: AsRef<[Bracket]>>(
        &self,
        isa: Isa,
        rows: &R,
        chunk: &mut Chunk<B>,
        mut take: impl FnMut(&mut B, usize, usize, &Bracket),
    ) -> Result<()>
    where
        T: CentreIndex<R>,
    {
        let Chunk { number, first, so_far } = chunk;
        match self {
            Self::Unscored(index, panels) => {
                let (mut scores, mut bracket, mut rivals) = (Scores::new(index.count())?, Bracket::far(0), Vec::new());
                for (batch, start) in (*first..).step_by(BATCH).take(so_far.as_ref().len()).enumerate() {
                    match index.dense_screen(rows).zip(*panels) {
                        Some(((screen, _), panels)) => screen.score(isa, panels.batch(start), &mut scores),
                        None => {
                            let size = batch_size(rows.count(), start / BATCH);
                            index.score(rows, &consecutive(start)[..size], &mut scores);
                        }
                    }
                    so_far.as_ref()[batch].list_rivals(isa, &scores, &mut rivals);
                    for &point in &rivals {
                        bracket.read(isa, &scores, point);
                        take(so_far, point, batch, &bracket);
                    }
                }
            }
            Self::Pooled(pool, places) => {
                for (point, &place) in places.iter().enumerate() {
                    for (batch, bracket) in pool.brackets(*number, place) {
                        take(so_far, point, *batch, bracket);
                    }
                }
            }
        }
        Ok(())
    }
}
