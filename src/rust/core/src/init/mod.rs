//! Ways to choose starting centres.

pub mod partition;
pub mod plus_plus;
pub mod random;

use rand::Rng;

use crate::data::{Rows, distinct};
use crate::family::Family;
use crate::random::{Generator, Sampler, generator};
use crate::sums::Sums;
use crate::{Centres, Result, Runtime, buffer};

/// The recipe for one start. It gives the same centres whenever, and on whichever thread, it runs.
#[derive(Debug, Clone)]
pub enum Start {
    Given(Centres),
    /// The centres of labels that leave no cluster empty.
    Labels(Vec<u32>),
    Rows(Vec<u32>),
    PlusPlus {
        generator: Generator,
        candidates: usize,
    },
    Partition {
        generator: Generator,
    },
}

impl Start {
    /// A seed for further random choices, which then cost the caller's generator nothing. Given
    /// centres and labels have none, as they are to be honoured.
    pub fn fingerprint(&self) -> Option<u64> {
        match self {
            Self::Given(_) | Self::Labels(_) => None,
            Self::Rows(chosen) => Some(chosen.iter().fold(0, |seed, &row| generator(seed, row.into()).next_u64())),
            Self::PlusPlus { generator, .. } | Self::Partition { generator } => Some(generator.clone().next_u64()),
        }
    }

    pub fn centres<R: Rows, F: Family<R>>(&self, rows: &R, clusters: usize, runtime: &Runtime) -> Result<Centres> {
        match self.clone() {
            Self::Given(centres) => Ok(centres),
            Self::Labels(labels) => F::centres(rows, &labels, &Sums::of(rows, &labels, clusters, runtime)?, runtime),
            Self::Rows(chosen) => rows.centres_at(&chosen),
            Self::PlusPlus { mut generator, candidates } => {
                let chosen = plus_plus::choose::<R, F>(rows, clusters, candidates, &mut generator, runtime)?;
                rows.centres_at(&chosen)
            }
            Self::Partition { mut generator } => partition::centres::<R, F>(rows, clusters, &mut generator, runtime),
        }
    }
}

/// How starts are to be made.
#[derive(Debug, Clone, Copy)]
pub enum Seeding {
    Random,
    PlusPlus {
        /// `None` for the greedy default.
        candidates: Option<usize>,
    },
    Partition,
}

/// Makes starts for one set of rows, for any number of clusters.
pub struct Seeder<'a, R> {
    rows: &'a R,
    seeding: Seeding,
    /// Found on first need.
    distinct: Option<Vec<u32>>,
}

impl<'a, R: Rows> Seeder<'a, R> {
    pub fn new(rows: &'a R, seeding: Seeding) -> Self {
        Self { rows, seeding, distinct: None }
    }

    /// Fails if there are fewer distinct rows than clusters.
    pub fn starts(
        &mut self,
        clusters: usize,
        count: usize,
        sampler: &mut dyn Sampler,
        runtime: &Runtime,
    ) -> Result<Vec<Start>> {
        distinct::require(self.rows, clusters)?;
        let mut from_streams = |start: &dyn Fn(Generator) -> Start| {
            let seed = sampler.seed()?;
            buffer::collect((0..count).map(|stream| start(generator(seed, stream as u64))))
        };
        match self.seeding {
            Seeding::PlusPlus { candidates } => {
                let candidates = candidates.unwrap_or(plus_plus::greedy_candidates(clusters));
                from_streams(&|generator| Start::PlusPlus { generator, candidates })
            }
            Seeding::Partition => from_streams(&|generator| Start::Partition { generator }),
            Seeding::Random => random::starts(self.rows, &mut self.distinct, clusters, count, sampler, runtime),
        }
    }
}
