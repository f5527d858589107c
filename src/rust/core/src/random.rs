//! Sources of randomness: the engine's own generator, and whatever the caller draws starts with.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::Result;

pub type Generator = Pcg64Mcg;

/// One of many independent generators that belong to a seed.
pub fn generator(seed: u64, stream: u64) -> Generator {
    Generator::seed_from_u64(seed ^ stream.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The caller's source of randomness.
pub trait Sampler {
    /// `size` different numbers below `population`.
    fn sample(&mut self, population: usize, size: usize) -> Result<Vec<u32>>;

    fn seed(&mut self) -> Result<u64> {
        let mut half = || Ok(u64::from(self.sample(i32::MAX as usize, 1)?[0]));
        Ok(half()? << 32 | half()?)
    }
}

impl Sampler for Generator {
    fn sample(&mut self, population: usize, size: usize) -> Result<Vec<u32>> {
        Ok(sample(population, size, |bound| self.random_range(0..bound)))
    }
}

/// `size` different numbers below `population`, where `below` draws one below a bound. The last of
/// the remaining numbers takes the place of each that is drawn. Only such replacements are stored.
pub fn sample(population: usize, size: usize, mut below: impl FnMut(u32) -> u32) -> Vec<u32> {
    let mut replaced = HashMap::with_capacity_and_hasher(size, foldhash::fast::FixedState::default());
    let draw = |last: u32| {
        let place = below(last + 1);
        let replacement = replaced.get(&last).copied().unwrap_or(last);
        replaced.insert(place, replacement).unwrap_or(place)
    };
    (0..population as u32).rev().take(size).map(draw).collect()
}
