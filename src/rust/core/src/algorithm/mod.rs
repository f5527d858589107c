//! Ways to refine starting centres into a clustering. Any of them combines with any seeding.

pub mod assignment;
mod drift;
pub mod hartigan_wong;
pub mod lloyd;
pub mod macqueen;
pub mod mini_batch;
pub(crate) mod refill;
mod running_means;
mod visited;

use crate::Result;

/// Sees the labels after each iteration.
pub type Observer<'a> = &'a mut dyn FnMut(&[u32]) -> Result<()>;
