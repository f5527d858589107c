//! Ways to refine starting centres into a clustering. Any of them combines with any seeding.

pub mod hartigan_wong;
pub mod lloyd;
pub mod macqueen;
pub mod mini_batch;
mod odometers;
pub(crate) mod refill;
mod running_means;

use crate::{Centres, Result};

/// Sees the labels after each iteration.
pub type Observer<'a> = &'a mut dyn FnMut(&[u32]) -> Result<()>;

/// Where an algorithm ended. No cluster is empty.
pub struct Refined {
    pub labels: Vec<u32>,
    /// Set where the centres are not simply to be taken afresh from the labels.
    pub centres: Option<Centres>,
    pub course: Course,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Course {
    /// One more than the limit if the limit cut the run short.
    pub iterations: u32,
    pub converged: bool,
    /// How often a centre had no rows and was moved.
    pub refills: usize,
}

impl Course {
    /// The course of a clustering that needs no iterating.
    pub const AT_ONCE: Self = Self { iterations: 1, converged: true, refills: 0 };

    /// `finished` is the iteration that converged, if any did.
    fn new(finished: Option<u32>, limit: u32, refills: usize) -> Self {
        Self { iterations: finished.unwrap_or(limit + 1), converged: finished.is_some(), refills }
    }
}
