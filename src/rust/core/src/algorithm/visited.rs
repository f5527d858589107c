//! Notices labels that come round again. The loss never rises, so only rounding can have moved rows since, between
//! centres that are equally near.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::sums::Move;

#[derive(Default)]
pub struct Visited {
    /// Of how the labels differ from the first ones.
    fingerprint: u64,
    earlier: HashSet<u64>,
}

impl Visited {
    pub fn follow(&mut self, moves: &[Move]) {
        let hash = |row: u32, label: u32| FixedState::default().hash_one((row, label));
        moves.iter().for_each(|step| self.fingerprint ^= hash(step.row, step.from) ^ hash(step.row, step.to));
    }

    /// Ends an iteration.
    pub fn are_labels_new(&mut self) -> bool {
        self.earlier.insert(self.fingerprint)
    }
}
