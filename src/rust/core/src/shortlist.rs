//! Keeps the best `n` of a stream of candidates, in constant time for each on average.

use std::cmp::Ordering;

use crate::{Result, buffer};

pub trait Candidate: Copy {
    /// A total order in which better candidates come first.
    fn order(&self, other: &Self) -> Ordering;
}

pub struct Shortlist<T> {
    n: usize,
    /// Fills up to `2 * n`, and is then cut back to the best `n`.
    kept: Vec<T>,
    last: Option<T>,
}

impl<T: Candidate> Shortlist<T> {
    pub fn new(n: usize) -> Result<Self> {
        assert!(n > 0, "a shortlist has room");
        Ok(Self { n, kept: buffer::with_capacity(2 * n)?, last: None })
    }

    /// A candidate that is worse than this one need not be offered.
    pub fn bar(&self) -> Option<&T> {
        self.last.as_ref()
    }

    pub fn offer(&mut self, candidate: T) {
        self.kept.push(candidate);
        if self.kept.len() == 2 * self.n {
            self.last = Some(*self.kept.select_nth_unstable_by(self.n - 1, T::order).1);
            self.kept.truncate(self.n);
        }
    }

    /// The best first.
    pub fn finish(mut self) -> Vec<T> {
        self.kept.sort_unstable_by(T::order);
        self.kept.truncate(self.n);
        self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Candidate for u32 {
        fn order(&self, other: &Self) -> Ordering {
            self.cmp(other)
        }
    }

    #[test]
    fn agrees_with_a_full_sort() {
        for n in [1, 2, 7, 50, 101, 300] {
            let mut shortlist = Shortlist::new(n).unwrap();
            for value in (1..=101u32).map(|i| i * 37 % 101) {
                if shortlist.bar().is_none_or(|&bar| value < bar) {
                    shortlist.offer(value);
                }
            }
            assert_eq!(shortlist.finish(), (0..101).take(n).collect::<Vec<u32>>());
        }
    }
}
