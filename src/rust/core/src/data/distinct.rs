//! Finds the rows that differ from all before them.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use super::Rows;
use crate::simd::prefetch;
use crate::{Error, Result, Runtime, buffer};

const CHUNK: usize = 1 << 14;

/// The first occurrence of every row, in order.
pub fn all(rows: &impl Rows, runtime: &Runtime) -> Result<Vec<u32>> {
    let mut hashes: Vec<u32> = buffer::zeroed(rows.count())?;
    let nanos = rows.count() * (rows.width() + 2);
    runtime.map(hashes.chunks_mut(CHUNK).enumerate(), nanos, |(chunk, hashes)| {
        hashes.iter_mut().zip(chunk * CHUNK..).for_each(|(slot, row)| *slot = hash(rows, row));
        Ok(())
    })?;
    let mut seen = Seen::new(rows.count())?;
    let mut distinct = buffer::with_capacity(rows.count())?;
    for row in 0..rows.count() {
        if row % CHUNK == 0 {
            runtime.check()?;
        }
        hashes.get(row + 16).inspect(|&&hash| prefetch(&seen.slots[seen.home(hash)]));
        if seen.insert(hashes[row], row, |other| hashes[other] == hashes[row] && rows.same(other, row)) {
            distinct.push(row as u32);
        }
    }
    Ok(distinct)
}

/// How many of `candidates` are distinct. Counting stops at `enough`.
pub fn count_up_to(rows: &impl Rows, candidates: impl Iterator<Item = usize>, enough: usize) -> Result<usize> {
    let mut seen = Seen::new(enough.min(rows.count()))?;
    let is_new = |&row: &usize| seen.insert(hash(rows, row), row, |other| rows.same(other, row));
    Ok(candidates.filter(is_new).take(enough).count())
}

/// Fails unless there are rows enough for that many clusters.
pub fn require(rows: &impl Rows, clusters: usize) -> Result<()> {
    match count_up_to(rows, 0..rows.count(), clusters)? {
        distinct if distinct < clusters => Err(Error::TooFewRows { clusters, distinct }),
        _ => Ok(()),
    }
}

fn hash(rows: &impl Rows, row: usize) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    rows.hash(row, &mut hasher);
    (hasher.finish() >> 32) as u32
}

/// An open-addressed set of rows. Unlike a `HashSet` it can be prefetched, which more than halves
/// the time on long data.
struct Seen {
    /// A row plus one, or zero.
    slots: Vec<u32>,
}

impl Seen {
    fn new(capacity: usize) -> Result<Self> {
        Ok(Self { slots: buffer::zeroed((2 * capacity + 1).next_power_of_two())? })
    }

    fn home(&self, hash: u32) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// Returns whether the row is new.
    fn insert(&mut self, hash: u32, row: usize, equals: impl Fn(usize) -> bool) -> bool {
        let mut at = self.home(hash);
        while self.slots[at] != 0 {
            if equals(self.slots[at] as usize - 1) {
                return false;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = row as u32 + 1;
        true
    }
}
